package shopify

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"

	"github.com/shopspring/decimal"
)

// A market is what a price depends on besides the product: its currency, and the
// country that Shopify took the client to be in. "" is unknown.
type market struct{ currency, country string }

var (
	currencyCode  = regexp.MustCompile(`^[A-Z]{3}$`)
	countryCode   = regexp.MustCompile(`^[A-Z]{2}$`)
	countryTiming = regexp.MustCompile(`(?:^|,)\s*country;desc="?([A-Z]{2})\b`)
)

// marketOf returns what a reply's cookies and Server-Timing header say.
func marketOf(resp *http.Response) (m market) {
	for _, cookie := range resp.Cookies() {
		switch {
		case cookie.Name == "cart_currency" && currencyCode.MatchString(cookie.Value):
			m.currency = cookie.Value
		case cookie.Name == "localization" && countryCode.MatchString(cookie.Value):
			m.country = cookie.Value
		}
	}
	if match := countryTiming.FindStringSubmatch(strings.Join(resp.Header.Values("Server-Timing"), ",")); match != nil {
		m.country = match[1]
	}
	return m
}

// or fills in what m leaves unknown.
func (m market) or(other market) market {
	return market{cmp.Or(m.currency, other.currency), cmp.Or(m.country, other.country)}
}

// conflicts reports whether the two are known to differ.
func (m market) conflicts(other market) bool { return m.or(other) != other.or(m) }

// proves reports whether m is known to be the same market as other.
func (m market) proves(other market) bool { return m == other && m.currency != "" }

func (s *Snapshot) market() market { return market{s.Currency, s.Country} }
func (l *Listing) market() market  { return market{l.Currency, l.Country} }

func (l Listing) in(m market) Listing {
	l.Currency, l.Country = m.currency, m.country
	return l
}

// A priceCheck is what a read's prices show of its market. Where the market is
// not named, they are the only evidence: a new currency changes most of them.
type priceCheck struct {
	same, differ int  // prices that were read in a market not proved to be their old one
	products     int  // with such a price that differs
	named        bool // one side has a currency, and the other none
	leap         bool // such a price is over maxEdit times its old one, or the other way round
	abroad       bool // some price differs between two countries, in one currency
}

// MostPricesDiffer reports whether most of read's prices differ from those of s,
// leaving out any that are known to be in the same market or in another. That is
// how an unnamed new currency shows, and also a store-wide sale. Ask before
// [Snapshot.Update] if you can tell them apart later, such as from the homepage.
func (s *Snapshot) MostPricesDiffer(read Snapshot) bool { return s.checkPrices(read).mostDiffer() }

func (c priceCheck) mostDiffer() bool { return c.differ > c.same }

func (s *Snapshot) checkPrices(read Snapshot) (c priceCheck) {
	for id, now := range read.Products {
		old, known := s.Products[id]
		was, is := old.market(), now.market().or(read.market())
		if !known || was.proves(is) {
			continue
		}
		same, differ, leap := countPrices(old.Offers, now.Offers)
		if assumed := is.or(s.market()); was.conflicts(assumed) {
			c.abroad = c.abroad || differ > 0 && cmp.Or(was.currency, assumed.currency) == assumed.currency
			continue
		}
		c.same, c.differ, c.products = c.same+same, c.differ+differ, c.products+min(differ, 1)
		c.named, c.leap = c.named || was.currency != is.currency, c.leap || leap
	}
	return c
}

// doubtful reports whether the prices may be those of another market. In a store
// with one product every edit changes most prices, so there it takes more: a
// currency that has come or gone with the change, or a leap.
func (c priceCheck) doubtful() bool {
	return c.mostDiffer() && (c.products > 1 || c.named || c.leap)
}

// maxEdit is the largest factor by which a merchant is taken to move a price: a sale at 75% off, or its end.
var maxEdit = decimal.NewFromInt(4)

// countPrices compares the offers in both lists. Zero is zero in any currency.
func countPrices(old, now []Offer) (same, differ int, leap bool) {
	before := offersByID(old)
	for _, o := range now {
		switch was := before[o.ID].Price; {
		case was.IsZero():
		case was.Equal(o.Price):
			same++
		default:
			low, high := decimal.Min(was, o.Price), decimal.Max(was, o.Price)
			differ, leap = differ+1, leap || !low.IsZero() && high.GreaterThan(low.Mul(maxEdit))
		}
	}
	return same, differ, leap
}

func offersByID(offers []Offer) map[int64]Offer {
	byID := make(map[int64]Offer, len(offers))
	for _, o := range offers {
		byID[o.ID] = o
	}
	return byID
}
