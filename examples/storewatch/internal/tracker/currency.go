package tracker

import (
	"cmp"
	"maps"
	"time"

	"github.com/botiquette/botiquette/shopify"
)

// A Doubt is open while it is not known which currency a store's prices are in.
//
// The feed does not name its currency, and the homepage that does is read far
// less often. A new currency therefore first shows as a change of most prices,
// which is also how a store-wide sale looks. From that read on, prices are
// saved with no currency and their changes are held back. The homepage is read
// as soon as the policy allows, and shows whether they were changes at all.
type Doubt struct {
	Since    time.Time `json:"since"`
	Currency string    `json:"currency"` // of the prices before
	// Again says that most prices changed again meanwhile. The currency may have
	// changed and changed back, so the homepage proves nothing about those between.
	Again bool `json:"again,omitzero"`
}

// holds reports whether an event is kept from everyone until the doubt is settled.
func (d *Doubt) holds(e Event) bool {
	return d != nil && e.Time.UnixMilli() >= d.Since.UnixMilli() && (e.Kind == shopify.PriceChanged || e.Kind == shopify.CompareAtChanged)
}

// differAgain reports whether most of the prices that were read under the doubt have changed again.
func differAgain(record, read shopify.Snapshot) bool {
	record.Products = maps.Clone(record.Products)
	maps.DeleteFunc(record.Products, func(_ int64, l shopify.Listing) bool { return l.Currency != "" })
	return record.MostPricesDiffer(read)
}

// unlabel takes the currency from the record, and from the listings that a
// doubtful read is about to replace. The others keep theirs, with their prices.
func (d *Doubt) unlabel(record *shopify.Snapshot, read shopify.Snapshot) {
	record.Currency = ""
	for id := range read.Products {
		if listing := record.Products[id]; listing.Currency == d.Currency {
			listing.Currency = ""
			record.Products[id] = listing
		}
	}
}

// verdict returns the currency that a visit has shown, and whether the doubt
// ends. It ends with none if the homepage cannot say: it names no currency, is
// blocked, or has failed for a week.
func (d *Doubt) verdict(v visit) (currency string, ends bool) {
	switch {
	case v.snapshot.Currency != "" && !v.feed.start.Before(d.Since):
		return v.snapshot.Currency, true
	case v.front == nil || v.front.start.Before(d.Since) || v.front.status == TooSoon || v.front.status == Excluded:
		return "", false
	case v.identity.Homepage != nil && v.identity.Homepage.Locale == "": // a locale has a currency of its own
		return v.identity.Homepage.Currency, true
	}
	return "", v.front.status == OK || v.front.status == Locale || v.front.status == Blocked || time.Since(d.Since) >= weekly
}

// settleDoubt ends a store's doubt if the visit can. It takes the visit's own
// changes, and returns them after the changes that were held back, or after one
// change of currency in their place.
func (tx txn) settleDoubt(s *Store, v visit, changes []Event) []Event {
	d := s.Doubt
	currency, ends := d.verdict(v)
	if !ends {
		return changes
	}
	s.Doubt, s.Summary.Currency = nil, currency

	// What was saved without a currency gets this one.
	record, stored, err := loadCatalogue(tx.ctx, tx, *s)
	tx.check(err)
	for id, listing := range record.Products {
		listing.Currency = cmp.Or(listing.Currency, currency)
		record.Products[id] = listing
	}
	tx.saveCatalogue(s.ID, record, stored)
	if !d.Again {
		const set = ` SET currency = $1 WHERE store = $2 AND at >= $3 AND currency = ''`
		tx.exec(`UPDATE point`+set, currency, s.ID, d.Since.UnixMilli())
		tx.exec(`UPDATE event`+set+` AND kind <> 'theme_changed' AND NOT `+appMoves, currency, s.ID, d.Since.UnixMilli())
		for i, e := range changes {
			if e.ProductID != 0 {
				changes[i].Currency = currency
			}
		}
	}

	if currency == "" || currency == d.Currency {
		held := tx.all((*Event).columns, selectEvents+`WHERE store = $1 AND held ORDER BY at, event.id`, s.ID)
		tx.exec(`UPDATE event SET held = FALSE WHERE store = $1 AND held`, s.ID)
		return append(held, changes...)
	}
	tx.exec(`DELETE FROM event WHERE store = $1 AND held`, s.ID)
	return append(tx.record(s, d.Since, currency, []shopify.Change{{Kind: shopify.CurrencyChanged, Old: d.Currency, New: currency}}), changes...)
}
