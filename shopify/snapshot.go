package shopify

import (
	"time"

	"github.com/shopspring/decimal"
)

// A Snapshot is what one read of a catalogue saw, without the descriptions and
// images that make up most of the feed. [Snapshot.Update] turns the first one
// into a running record of the catalogue. It can be stored as JSON.
type Snapshot struct {
	// Time is when the read began. It is zero if nothing has been read.
	Time time.Time `json:"time,omitzero"`
	// Currency is that of the prices, or "" if it is unknown.
	Currency string `json:"currency,omitzero"`
	// Complete says that the read reached the end of the feed. In a running
	// record it says that some read did.
	Complete bool              `json:"complete"`
	Products map[int64]Listing `json:"products"`
}

// A Listing is the part of a product that a [Snapshot] keeps.
type Listing struct {
	Title       string    `json:"title"`
	Handle      string    `json:"handle"`
	PublishedAt time.Time `json:"published_at,omitzero"`
	Offers      []Offer   `json:"offers"`
	// Currency is that of the offers in a running record. It lags behind the
	// snapshot's for a product that no read has seen since a change of currency.
	Currency string `json:"currency,omitzero"`
	// Missing marks a product that the last complete read lacked. Pages are
	// offsets, so it may only have slipped between two of them.
	Missing bool `json:"missing,omitzero"`
}

// An Offer is the part of a variant that a [Snapshot] keeps.
type Offer struct {
	ID        int64           `json:"id"`
	Title     string          `json:"title,omitzero"` // "" for a product's only form
	Price     decimal.Decimal `json:"price"`
	CompareAt decimal.Decimal `json:"compare_at,omitzero"` // zero for none
	Available bool            `json:"available"`
}

// Add puts a product in the snapshot.
func (s *Snapshot) Add(p Product) {
	offers := make([]Offer, len(p.Variants))
	for i, v := range p.Variants {
		offers[i] = Offer{ID: v.ID, Price: v.Price, CompareAt: v.CompareAtPrice.Decimal, Available: v.Available}
		if v.Title != "Default Title" {
			offers[i].Title = v.Title
		}
	}
	if s.Products == nil {
		s.Products = map[int64]Listing{}
	}
	s.Products[p.ID] = Listing{Title: p.Title, Handle: p.Handle, PublishedAt: p.PublishedAt, Offers: offers}
}

// FormatPrice writes a price with two decimals, or more if it has more.
func FormatPrice(d decimal.Decimal) string {
	if d.Equal(d.Truncate(2)) {
		return d.StringFixed(2)
	}
	return d.String()
}
