package tracker

import (
	"cmp"
	"context"
	"iter"
	"strings"
	"time"

	"github.com/botiquette/botiquette/examples/internal/queue"
	"github.com/botiquette/botiquette/shopify"
)

// An Event is a change, with the time of the read that found it.
type Event struct {
	Store string    `json:"store"`
	Time  time.Time `json:"time"`
	shopify.Change
	Currency string `json:"currency,omitzero"`
}

// What says in words what happened, without naming the product or app.
func (e Event) What() string {
	money := func(amount string) string {
		switch {
		case amount == "":
			return "none"
		case e.Currency == "":
			return amount
		}
		return amount + " " + e.Currency
	}
	switch e.Kind {
	case shopify.PriceChanged:
		return "price " + e.Old + " → " + money(e.New)
	case shopify.CompareAtChanged:
		return "compare-at price " + money(e.Old) + " → " + money(e.New)
	case shopify.CurrencyChanged:
		return "currency " + e.Old + " → " + e.New
	case shopify.Repriced:
		if e.Old != "" {
			return "prices differ, as the store now takes the bot to be in " + e.New + " and not " + e.Old
		}
		return "most prices differ, perhaps only by currency"
	case shopify.ThemeChanged:
		return "theme " + cmp.Or(e.Old, "none") + " → " + cmp.Or(e.New, "none")
	}
	return strings.ReplaceAll(string(e.Kind), "_", " ")
}

// Subject names the product, variant or app that changed, if one did.
func (e Event) Subject() string {
	if e.Variant == "" {
		return e.Title
	}
	return e.Title + " (" + e.Variant + ")"
}

// History yields a store's changes from a time on, oldest first, without those
// that a [Doubt] holds back.
func (db *DB) History(ctx context.Context, s Store, since time.Time) iter.Seq2[Event, error] {
	return queue.Rows(ctx, db.queue.DB(), (*Event).columns, selectEvents+`WHERE store = $1 AND at >= $2 AND NOT held ORDER BY at, event.id`, s.ID, since.UnixMilli())
}

const selectEvents = `SELECT at, currency, event.body, origin FROM event JOIN store ON store.id = event.store `

func (e *Event) columns() []any {
	return []any{(*queue.Time)(&e.Time), &e.Currency, decoded{&e.Change}, &e.Store}
}

// record saves a store's changes, and returns those that may be told now.
func (tx txn) record(s *Store, at time.Time, currency string, changes []shopify.Change) (told []Event) {
	for _, c := range changes {
		e := Event{Store: s.Origin, Time: at.UTC().Truncate(time.Millisecond), Change: c, Currency: currency}
		tx.exec(`INSERT INTO event (store, at, kind, currency, body, held) VALUES ($1, $2, $3, $4, $5, $6)`,
			s.ID, at.UnixMilli(), string(c.Kind), currency, tx.encode(c), s.Doubt.holds(e))
		if !s.Doubt.holds(e) {
			told = append(told, e)
		}
	}
	return told
}

// A Point is a catalogue's figures from a time until the next point.
type Point struct {
	Time time.Time
	Summary
}

// The currency is scanned after the body, since a settled [Doubt] sets only the column.
const selectPoints = `SELECT at, body, currency FROM point WHERE store = $1 ORDER BY id`

func (p *Point) columns() []any {
	return []any{(*queue.Time)(&p.Time), decoded{&p.Summary}, &p.Currency}
}

// Points returns how a store's figures moved, oldest first.
func (db *DB) Points(ctx context.Context, s Store) ([]Point, error) {
	return queue.All(ctx, db.queue.DB(), (*Point).columns, selectPoints, s.ID)
}

// insertPoint saves p unless its figures are those of the last point.
func (tx txn) insertPoint(store int64, p Point) {
	if last := tx.all((*Point).columns, selectPoints+` DESC LIMIT 1`, store); len(last) == 0 || last[0].Summary != p.Summary {
		tx.exec(`INSERT INTO point (store, at, currency, body) VALUES ($1, $2, $3, $4)`, store, p.Time.UnixMilli(), p.Currency, tx.encode(p.Summary))
	}
}
