// Package report draws the readings as self-contained HTML pages: they have no
// script, and load nothing.
package report

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"html/template"
	"slices"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/botiquette/botiquette/examples/internal/queue"
	"github.com/botiquette/botiquette/examples/storewatch/internal/tracker"
	"github.com/botiquette/botiquette/internal/cli"
	"github.com/botiquette/botiquette/shopify"
)

const (
	shownChanges  = 100
	shownProducts = 9
)

//go:embed *.html
var templates embed.FS

var pages = template.Must(template.New("").Funcs(template.FuncMap{
	"text":   cli.Text, // escaping would let a title turn the direction of what follows it
	"when":   func(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04") },
	"number": func(n int) string { return humanize.Comma(int64(n)) },
}).ParseFS(templates, "*.html"))

type view struct {
	tracker.Store
	Name, Status, Detail string
	Back                 string

	Stock, Price *chart
	Products     []productChart
	Changes      []tracker.Event // the latest, newest first
	AllChanges   int
}

type productChart struct {
	Title, URL, Now string
	Chart           *chart
}

// Page returns the page for a store. back is the address of the overview, or "" if there is none.
func Page(ctx context.Context, db *tracker.DB, s tracker.Store, back string) ([]byte, error) {
	v := view{Store: s, Back: back, Name: tracker.Short(s.Origin)}
	if status, detail := s.Outcome(); status != tracker.OK {
		v.Status, v.Detail = string(status), detail
	}
	points, err1 := db.Points(ctx, s)
	catalogue, err2 := db.Catalogue(ctx, s)
	events, err3 := queue.Collect(db.History(ctx, s, time.Time{}))
	if err := cmp.Or(err1, err2, err3); err != nil {
		return nil, err
	}

	var stock, median []step
	var since time.Time // of the prices that are in today's currency; earlier ones do not belong on the same axis
	for _, p := range points {
		stock = append(stock, step{at: p.Time, value: strconv.Itoa(p.Available)})
		if since = cmp.Or(since, p.Time); cmp.Or(p.Currency, catalogue.Currency) != catalogue.Currency {
			median, since = nil, time.Time{}
		} else if p.Median != "" {
			median = append(median, step{at: p.Time, value: p.Median})
		}
	}
	if v.Stock = newChart(stock, s.Feed.Read, wide); s.Doubt == nil && !since.IsZero() {
		v.Price, v.Products = newChart(median, s.Feed.Read, wide), productCharts(s, catalogue, events, since)
	}
	v.AllChanges, v.Changes = len(events), events[max(len(events)-shownChanges, 0):]
	slices.Reverse(v.Changes)

	var out bytes.Buffer
	err := pages.ExecuteTemplate(&out, "page.html", v)
	return out.Bytes(), err
}

// productCharts draws the products that changed most since a time, each by
// its variant that changed most.
func productCharts(s tracker.Store, catalogue shopify.Snapshot, events []tracker.Event, since time.Time) []productChart {
	moves := map[int64][]tracker.Event{} // by variant
	added := map[[2]int64]time.Time{}    // by product and variant; 0 is all of them
	for _, e := range events {
		if e.Time.Before(since) {
			continue
		}
		switch e.Kind {
		case shopify.PriceChanged, shopify.SoldOut, shopify.Restocked:
			moves[e.VariantID] = append(moves[e.VariantID], e)
		case shopify.ProductAdded, shopify.VariantAdded:
			added[[2]int64{e.ProductID, e.VariantID}] = e.Time
		}
	}

	type busiest struct {
		product int64
		offer   shopify.Offer
	}
	byMoves := func(a, b shopify.Offer) int {
		return cmp.Or(len(moves[b.ID])-len(moves[a.ID]), cmp.Compare(a.ID, b.ID))
	}
	var ranked []busiest
	for id, listing := range catalogue.Products {
		if len(listing.Offers) == 0 {
			continue
		}
		if offer := slices.MinFunc(listing.Offers, byMoves); len(moves[offer.ID]) > 0 {
			ranked = append(ranked, busiest{id, offer})
		}
	}
	slices.SortFunc(ranked, func(a, b busiest) int { return byMoves(a.offer, b.offer) })

	var charts []productChart
	for _, b := range ranked[:min(len(ranked), shownProducts)] {
		listing := catalogue.Products[b.product]
		start := slices.MaxFunc([]time.Time{since, added[[2]int64{b.product, 0}], added[[2]int64{b.product, b.offer.ID}]}, time.Time.Compare)
		now := shopify.FormatPrice(b.offer.Price) + " " + listing.Currency
		if soldOut(b.offer) {
			now += ", sold out"
		}
		charts = append(charts, productChart{
			Title: tracker.Event{Title: listing.Title, Variant: b.offer.Title}.Subject(),
			URL:   s.Origin + shopify.ProductPath(listing.Handle, b.offer.ID),
			Now:   now,
			Chart: newChart(offerSteps(b.offer, moves[b.offer.ID], start), s.Feed.Read, narrow),
		})
	}
	return charts
}

func soldOut(o shopify.Offer) bool { return !o.Available && !o.StockUnknown }

// offerSteps works back from a variant as it is now, undoing each change.
func offerSteps(o shopify.Offer, moves []tracker.Event, start time.Time) []step {
	state := step{value: shopify.FormatPrice(o.Price), soldOut: soldOut(o)}
	var steps []step
	for _, e := range slices.Backward(moves) {
		if !e.Time.After(start) {
			break
		}
		if !state.at.Equal(e.Time) { // one read's changes are one step
			state.at = e.Time
			steps = append(steps, state)
		}
		if e.Kind == shopify.PriceChanged {
			state.value = e.Old
		} else {
			state.soldOut = e.Kind == shopify.Restocked
		}
	}
	state.at = start
	steps = append(steps, state)
	slices.Reverse(steps)
	return steps
}
