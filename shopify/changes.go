package shopify

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
)

// A ChangeKind says what changed.
type ChangeKind string

// The kinds of change.
const (
	ProductAdded     ChangeKind = "product_added"
	ProductRemoved   ChangeKind = "product_removed"
	VariantAdded     ChangeKind = "variant_added"
	VariantRemoved   ChangeKind = "variant_removed"
	SoldOut          ChangeKind = "sold_out"
	Restocked        ChangeKind = "restocked"
	PriceChanged     ChangeKind = "price_changed"
	CompareAtChanged ChangeKind = "compare_at_changed"
	CurrencyChanged  ChangeKind = "currency_changed"
	AppAdded         ChangeKind = "app_added"
	AppRemoved       ChangeKind = "app_removed"
	ThemeChanged     ChangeKind = "theme_changed"
)

// A Change is one difference between two readings of a store.
type Change struct {
	Kind      ChangeKind `json:"kind"`
	ProductID int64      `json:"product_id,omitzero"`
	VariantID int64      `json:"variant_id,omitzero"`
	Title     string     `json:"title,omitzero"`   // of the product or app
	Variant   string     `json:"variant,omitzero"` // the variant's title
	Path      string     `json:"path,omitzero"`    // of the product's page, with the variant selected

	// Old and New are the prices, currencies or themes before and after; ""
	// is none. For a variant that came, went, sold out or was restocked, New is its price.
	Old string `json:"old,omitzero"`
	New string `json:"new,omitzero"`
}

// Update brings s up to date with a later read and returns what changed, in
// the order of product IDs. It reports only what the reads prove:
//
//   - The first read is a baseline, with no changes. Until a read has been
//     complete, an unknown product is new only if it was published since.
//   - A product is removed once two complete reads in a row lack it. After
//     one it is [Listing.Missing]. An incomplete read removes nothing.
//   - Prices in two currencies are not compared. A read whose currency is
//     unknown is taken to be in that of s.
//
// Update replaces listings and never edits their offers, so a clone of
// s.Products keeps the earlier state.
func (s *Snapshot) Update(read Snapshot) []Change {
	if !read.Complete && len(read.Products) == 0 {
		return nil
	}
	baseline := !s.Complete && len(s.Products) == 0
	if s.Products == nil {
		s.Products = make(map[int64]Listing, len(read.Products))
	}

	var changes []Change
	if s.Currency != "" && read.Currency != "" && s.Currency != read.Currency {
		changes = append(changes, Change{Kind: CurrencyChanged, Old: s.Currency, New: read.Currency})
	}
	for id, old := range s.Products {
		// A listing that this read lacks keeps its prices, and so their currency.
		old.Currency = cmp.Or(old.Currency, s.Currency)
		s.Products[id] = old
	}
	s.Currency = cmp.Or(read.Currency, s.Currency)

	for id, now := range read.Products {
		now.Currency = s.Currency
		old, known := s.Products[id]
		switch {
		case known:
			changes = compareOffers(changes, id, old, &now, read.Complete)
		case s.Complete, !baseline && !s.Time.IsZero() && now.PublishedAt.After(s.Time):
			changes = append(changes, now.change(ProductAdded, id))
		}
		s.Products[id] = now
	}
	if read.Complete {
		changes = s.sweep(changes, read)
	}
	s.Time, s.Complete = read.Time, s.Complete || read.Complete

	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.ProductID, b.ProductID), cmp.Compare(a.VariantID, b.VariantID))
	})
	return changes
}

// sweep deals with the products that a complete read lacks.
func (s *Snapshot) sweep(changes []Change, read Snapshot) []Change {
	for id, old := range s.Products {
		if _, seen := read.Products[id]; seen {
			continue
		}
		if old.Missing {
			changes = append(changes, old.change(ProductRemoved, id))
			delete(s.Products, id)
		} else {
			old.Missing = true
			s.Products[id] = old
		}
	}
	return changes
}

// compareOffers appends the changes within one product. After an incomplete
// read, now also keeps the offers that it lacks.
func compareOffers(changes []Change, id int64, old Listing, now *Listing, complete bool) []Change {
	report := func(kind ChangeKind, o Offer, before, after string) {
		changes = append(changes, Change{
			Kind: kind, ProductID: id, VariantID: o.ID, Title: now.Title, Variant: o.Title,
			Path: ProductPath(now.Handle, o.ID), Old: before, New: after,
		})
	}
	unseen := make(map[int64]Offer, len(old.Offers))
	for _, o := range old.Offers {
		unseen[o.ID] = o
	}
	sameCurrency := old.Currency == "" || old.Currency == now.Currency
	done := make(map[int64]bool, len(now.Offers))
	for _, o := range slices.Backward(now.Offers) {
		was, known := unseen[o.ID]
		if done[o.ID] {
			continue
		}
		done[o.ID] = true
		delete(unseen, o.ID)
		if !known {
			report(VariantAdded, o, "", FormatPrice(o.Price))
			continue
		}
		if was.Available && !o.Available {
			report(SoldOut, o, "", FormatPrice(o.Price))
		}
		if !was.Available && o.Available {
			report(Restocked, o, "", FormatPrice(o.Price))
		}
		if sameCurrency && !was.Price.Equal(o.Price) {
			report(PriceChanged, o, FormatPrice(was.Price), FormatPrice(o.Price))
		}
		if sameCurrency && !was.CompareAt.Equal(o.CompareAt) {
			report(CompareAtChanged, o, priceOrNone(was.CompareAt), priceOrNone(o.CompareAt))
		}
	}
	for _, variant := range slices.Sorted(maps.Keys(unseen)) {
		if o := unseen[variant]; complete {
			report(VariantRemoved, o, "", FormatPrice(o.Price))
		} else {
			now.Offers = append(slices.Clip(now.Offers), o)
		}
	}
	return changes
}

func (l Listing) change(kind ChangeKind, id int64) Change {
	return Change{Kind: kind, ProductID: id, Title: l.Title, Path: ProductPath(l.Handle, 0)}
}

func priceOrNone(d decimal.Decimal) string {
	if d.IsZero() {
		return ""
	}
	return FormatPrice(d)
}

// CompareHomepages returns the apps that came and went between two readings,
// and a change of theme. A merchant's new name for the same theme is no change,
// nor is an unlisted app's new ID if its name or a trace shows it to be the same app.
// Unless both pages are Shopify's there is nothing to compare.
func CompareHomepages(old, now Homepage) []Change {
	if !old.Shopify || !now.Shopify {
		return nil
	}
	var changes []Change
	if before, after := themeLabel(old.Theme), themeLabel(now.Theme); before != after {
		changes = append(changes, Change{Kind: ThemeChanged, Old: before, New: after})
	}
	only := func(kind ChangeKind, these, others []App) {
		for _, app := range appsLacking(these, others) {
			changes = append(changes, Change{Kind: kind, Title: cmp.Or(app.Name, app.ID)})
		}
	}
	only(AppAdded, now.Apps, old.Apps)
	only(AppRemoved, old.Apps, now.Apps)
	return changes
}

func themeLabel(t Theme) string {
	return strings.TrimSpace(cmp.Or(t.Base, t.Name) + " " + t.Version)
}
