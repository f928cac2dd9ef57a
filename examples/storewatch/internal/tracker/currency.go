package tracker

import (
	"context"
	"time"

	"github.com/botiquette/botiquette/examples/internal/queue"
	"github.com/botiquette/botiquette/shopify"
)

// The feed does not name its currency, and the homepage that does is read far
// less often. A new currency therefore first shows as a change of nearly every
// price, which is also how a store-wide sale looks. The tracker records those
// changes, reads the homepage as soon as it may, and takes them back if the
// currency turns out to be new.

// sweeping reports whether nine in ten of a read's prices changed. Zero is
// zero in any currency.
func sweeping(changes []shopify.Change, read shopify.Snapshot) bool {
	prices, changed := 0, 0
	for _, listing := range read.Products {
		for _, o := range listing.Offers {
			if !o.Price.IsZero() {
				prices++
			}
		}
	}
	for _, c := range changes {
		switch c.Kind {
		case shopify.PriceChanged:
			changed++
		case shopify.VariantAdded:
			prices--
		case shopify.ProductAdded:
			prices -= len(read.Products[c.ProductID].Offers)
		}
	}
	return changed > 0 && changed*10 >= prices*9
}

// settleRepricing rules on a sweeping change of prices, once the homepage has been tried.
func settleRepricing(ctx context.Context, tx *queue.Tx, s *Store, v visit) error {
	at, home := s.Repriced, v.identity.Homepage
	if at.IsZero() || v.front.status == TooSoon || v.front.status.passes() {
		return nil
	}
	s.Repriced = time.Time{}
	old := s.Summary.Currency
	if home == nil || home.Currency == "" || old == "" || home.Currency == old {
		return nil
	}

	record, stored, err := loadCatalogue(ctx, tx, *s)
	if err != nil {
		return err
	}
	for id, listing := range record.Products {
		if !listing.Missing {
			listing.Currency = home.Currency
			record.Products[id] = listing
		}
	}
	if err := saveCatalogue(ctx, tx, s.ID, record, stored); err != nil {
		return err
	}
	s.Summary.Currency = home.Currency

	if _, err := tx.ExecContext(ctx, `DELETE FROM event WHERE store = $1 AND at = $2 AND kind IN ($3, $4)`,
		s.ID, at.UnixMilli(), string(shopify.PriceChanged), string(shopify.CompareAtChanged)); err != nil {
		return err
	}
	for _, table := range []string{"event", "point"} {
		if _, err := tx.ExecContext(ctx, `UPDATE `+table+` SET currency = $1 WHERE store = $2 AND at >= $3 AND currency = $4`,
			home.Currency, s.ID, at.UnixMilli(), old); err != nil {
			return err
		}
	}
	change := shopify.Change{Kind: shopify.CurrencyChanged, Old: old, New: home.Currency}
	return insertEvents(ctx, tx, s.ID, s.events(at, home.Currency, []shopify.Change{change}))
}
