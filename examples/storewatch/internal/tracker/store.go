package tracker

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/botiquette/botiquette/shopify"
)

// A Store is what the tracker knows of one store, besides its products and history.
type Store struct {
	ID     int64     `json:"-"`
	Origin string    `json:"-"`
	Due    time.Time `json:"-"` // of the next read; zero if it is off the schedule

	Shopify  bool     `json:"shopify"`
	Added    bool     `json:"added,omitzero"` // by the operator, not only looked up
	Interest Interest `json:"interest"`
	// Pinned is the interval that the operator has set in place of that of interest, or zero.
	Pinned time.Duration `json:"pinned,omitzero"`
	// Excluded says that the store was excluded by name, or that an exclusion stopped its last read.
	Excluded bool `json:"excluded,omitzero"`
	// MovedTo is the origin of another tracked store that this one now redirects to.
	MovedTo string `json:"moved_to,omitzero"`

	Front    Part              `json:"front"` // how reads of the homepage went
	Homepage *shopify.Homepage `json:"homepage,omitzero"`
	Meta     *shopify.Meta     `json:"meta,omitzero"`
	// KnownApps is the number of apps on the last homepage that had any.
	KnownApps int `json:"known_apps,omitzero"`

	Feed    Part     `json:"feed"`             // how reads of the catalogue went
	Summary *Summary `json:"summary,omitzero"` // of the last that gave one
	// Country is where the store took the bot to be, if it said.
	Country string `json:"country,omitzero"`
	// Baseline is true once a read of the catalogue has been complete.
	Baseline bool `json:"baseline,omitzero"`
	// Doubt is set while changes of price are held back.
	Doubt *Doubt `json:"doubt,omitzero"`
}

// Short returns an origin as people write it.
func Short(origin string) string { return strings.TrimPrefix(origin, "https://") }

// A Part is how the reads of one of a store's paths went.
type Part struct {
	Status Status `json:"status,omitzero"` // of the last attempt that robots.txt did not block
	Detail string `json:"detail,omitzero"`
	Block  string `json:"block,omitzero"` // what robots.txt says, if it blocks the path

	Checked  time.Time `json:"checked,omitzero"`  // when the last attempt ended, sent or not
	Sent     time.Time `json:"sent,omitzero"`     // when the last that reached the store began
	Read     time.Time `json:"read,omitzero"`     // when the last that gave a reading began
	RetryAt  time.Time `json:"retry_at,omitzero"` // when the bot said to come back
	Failures int       `json:"failures,omitzero"` // in a row, of the temporary kind
}

// Outcome returns the part's status, with a block before all else, and the reason for it.
func (p Part) Outcome() (Status, string) {
	if p.Block != "" {
		return Blocked, p.Block
	}
	return cmp.Or(p.Status, Unread), p.Detail
}

// Outcome returns the store's status and the reason for it.
func (s Store) Outcome() (Status, string) {
	status, detail := s.Feed.Outcome()
	switch {
	case s.MovedTo != "":
		return Moved, "to " + s.MovedTo
	case s.Excluded:
		return Excluded, "by the operator"
	case status == Blocked && s.Front.Block == "":
		return CatalogueBlocked, detail
	}
	return status, detail
}

// Shop returns the store's myshopify domain, if it is known.
func (s Store) Shop() string {
	if s.Homepage != nil && s.Homepage.Shop != "" {
		return s.Homepage.Shop
	}
	if s.Meta != nil {
		return s.Meta.MyshopifyDomain
	}
	return ""
}

// Platform says in words what the store runs on, or returns "" if that is not known.
func (s Store) Platform() string {
	words := "Shopify"
	switch {
	case !s.Shopify && s.Homepage != nil:
		return "not Shopify"
	case !s.Shopify:
		return ""
	case s.Homepage != nil && s.Homepage.Headless:
		words += ", headless"
	}
	if shop := s.Shop(); shop != "" {
		words += " (" + shop + ")"
	}
	return words
}

// Theme says in words which theme the store uses, or returns "".
func (s Store) Theme() string {
	if s.Homepage == nil {
		return ""
	}
	t := s.Homepage.Theme
	words := strings.TrimSpace(cmp.Or(t.Base, t.Name) + " " + t.Version)
	if t.Base != "" && t.Name != "" && t.Name != t.Base {
		words += `, which the merchant calls "` + t.Name + `"`
	}
	return words
}

// A Summary is a catalogue in figures. Prices are strings, to stay exact in JSON.
type Summary struct {
	Complete   bool   `json:"complete"`
	Products   int    `json:"products"`
	Variants   int    `json:"variants"`
	Available  int    `json:"available"`              // variants
	Unknown    int    `json:"stock_unknown,omitzero"` // variants whose stock the store has never given
	Discounted int    `json:"discounted"`             // variants
	Currency   string `json:"currency"`
	MinPrice   string `json:"min_price"`
	Median     string `json:"median_price"` // the lower of two in the middle
	MaxPrice   string `json:"max_price"`
}

// Summarise counts a catalogue.
func Summarise(s shopify.Snapshot) Summary {
	sum := Summary{Complete: s.Complete, Products: len(s.Products), Currency: s.Currency}
	var prices []decimal.Decimal
	for _, listing := range s.Products {
		for _, o := range listing.Offers {
			sum.Variants++
			if o.Available {
				sum.Available++
			} else if o.StockUnknown {
				sum.Unknown++
			}
			if o.CompareAt.GreaterThan(o.Price) {
				sum.Discounted++
			}
			if listing.Currency == "" || listing.Currency == s.Currency {
				prices = append(prices, o.Price)
			}
		}
	}
	if n := len(prices); n > 0 {
		slices.SortFunc(prices, decimal.Decimal.Cmp)
		sum.MinPrice, sum.Median, sum.MaxPrice = shopify.FormatPrice(prices[0]), shopify.FormatPrice(prices[(n-1)/2]), shopify.FormatPrice(prices[n-1])
	}
	return sum
}
