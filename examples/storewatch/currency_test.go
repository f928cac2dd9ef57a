package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/botiquette/botiquette/examples/storewatch/internal/tracker"
	"github.com/botiquette/botiquette/fetch/fetchtest"
	"github.com/botiquette/botiquette/shopify"
	"github.com/botiquette/botiquette/shopify/shopifytest"
)

// simple returns n products with one variant each, at 24.00.
func simple(n int) []shopify.Product {
	products := shopifytest.Products(n)
	for i := range products {
		products[i].Variants = products[i].Variants[:1]
		products[i].Variants[0].Price = price("24.00")
	}
	return products
}

func reprice(store *shopifytest.Store, currency, amount string) {
	store.Change(func(s *shop) {
		s.Currency = currency
		for i := range s.Products {
			s.Products[i].Variants[0].Price = price(amount)
		}
	})
}

// told runs the daemon once, and returns the changes that it printed.
func (w *world) told() (changes []string) {
	for line := range strings.Lines(w.exec("run", "--once").stdout) {
		changes = append(changes, strings.TrimSpace(strings.SplitN(line, "  ", 3)[2]))
	}
	return changes
}

func TestAChangeOfCurrencyIsNeverToldAsAChangeOfPrice(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		store := w.open("shop.example", shop{Products: simple(3)})
		w.read(0, "shop.example")
		reprice(store, "EUR", "22.00")
		store.Change(func(s *shop) { s.Variant(11).Available, s.Variant(31).Price = false, price("24.00") })

		time.Sleep(2 * time.Hour) // too soon for the homepage
		got := w.read(0, "shop.example")
		assert.Len(t, got.Changes, 1)
		assert.Empty(t, got.Catalogue.Currency)
		assert.NotZero(t, got.HeldSince)
		assert.Equal(t, []string{"day 1 sold_out 1/11 22.00"}, w.history("shop.example"))
		for _, command := range []string{"read", "report"} {
			assert.Contains(t, w.must(0, command, "shop.example"), "held back", command)
		}
		assert.NotContains(t, w.must(0, "export")+w.must(0, "export", "--products"), "USD")

		time.Sleep(22 * time.Hour)
		assert.Equal(t, []string{"currency USD → EUR"}, w.told())
		assert.Equal(t, []string{"day 1 sold_out 1/11 22.00", "day 1 currency_changed USD EUR"}, w.history("shop.example"))
		assert.Contains(t, w.must(0, "export"), ",22.00,EUR\n")

		reprice(store, "JPY", "3600")
		time.Sleep(week)
		assert.Equal(t, []string{"currency EUR → JPY"}, append(w.told(), w.told()...), "a scheduled read has no homepage; the next has")

		reprice(store, "USD", "24.00")
		time.Sleep(day)
		assert.Zero(t, w.read(0, "shop.example").HeldSince, "a look-up has")
		assert.Equal(t, []string{"day 9 currency_changed EUR JPY", "day 10 currency_changed JPY USD"}, w.history("shop.example")[2:])
		w.audit()
	})
}

func TestASaleIsToldOnceItIsConfirmed(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		store := w.open("shop.example", shop{Products: simple(1)})
		w.read(0, "shop.example")
		for _, amount := range []string{"12.00", "24.00"} { // it is over before the homepage may be read
			reprice(store, "USD", amount)
			time.Sleep(2 * time.Hour)
			assert.Empty(t, w.read(0, "shop.example").Changes)
		}
		time.Sleep(20 * time.Hour)
		assert.Equal(t, []string{"Clay Merino Jacket (S): price 24.00 → 12.00", "Clay Merino Jacket (S): price 12.00 → 24.00"}, w.told())
		time.Sleep(week)
		assert.Empty(t, w.told())
		assert.Equal(t, []string{"day 1 price_changed 1/11 24.00 12.00", "day 1 price_changed 1/11 12.00 24.00"}, w.history("shop.example"))
		w.audit()
	})
}

func TestOnlyAConfirmedPriceGetsACurrency(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		sale, fickle := w.open("sale.example", shop{Products: simple(1)}), w.open("fickle.example", shop{Products: simple(1)})
		w.must(0, "read", "sale.example", "fickle.example")
		reprice(sale, "USD", "12.00")
		reprice(fickle, "JPY", "3600")
		time.Sleep(2 * time.Hour)
		w.must(0, "read", "sale.example", "fickle.example")
		reprice(fickle, "USD", "24.00")
		w.pass(day)
		assert.Contains(t, w.must(0, "history", "sale.example"), "price 24.00 → 12.00 USD\n")
		assert.Regexp(t, `^.*price 24.00 → 3600.00\n.*price 3600.00 → 24.00\n$`, w.must(0, "history", "fickle.example"))
		assert.Equal(t, "USD", w.list()[0].Catalogue.Currency)
	})
}

func TestANewCurrencySeenByAnIncompleteRead(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		store := w.open("shop.example", shop{Products: simple(251)})
		w.read(0, "shop.example")
		reprice(store, "JPY", "3600")
		w.web.Set("shop.example", page2, fetchtest.Status(500))
		w.pass(85 * time.Hour)
		w.web.Set("shop.example", page2, nil)
		w.pass(day)
		assert.Equal(t, 251, w.list()[0].Catalogue.Products)
		assert.Equal(t, []string{"day 4 currency_changed USD JPY"}, w.history("shop.example"))
	})
}

func TestPricesAreNotHeldForAHomepageThatCannotSay(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		homepages := []http.Handler{nil, fetchtest.HTML("<p>No currency here"), fetchtest.Status(500)}
		host := func(i int) string { return fmt.Sprint("shop", i, ".example") }
		for i, homepage := range homepages {
			store := w.open(host(i), shop{Products: simple(1)})
			w.read(0, host(i))
			reprice(store, "USD", "12.00")
			if w.web.Set(host(i), "/", homepage); homepage == nil {
				block(store, "StoreWatch", "/$")
			}
		}
		w.pass(5 * day)
		assert.Empty(t, w.history(host(2)), "a failure may pass")
		assert.Len(t, append(w.history(host(0)), w.history(host(1))...), 2)
		w.pass(2 * week)
		for i := range homepages {
			changes := decodeLines[tracker.Event](t, w.must(0, "history", host(i), "--json"))
			if assert.Len(t, changes, 1, host(i)) {
				assert.Equal(t, "price 24.00 → 12.00", changes[0].What())
			}
		}
		w.audit()
	})
}

func TestOneProductWhoseCurrencyIsNeverShown(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		store := w.open("shop.example", shop{Products: simple(1)})
		w.web.Set("shop.example", "/", fetchtest.HTML("<p>No currency here").With("Powered-By", "Shopify"))
		w.read(0, "shop.example")
		for _, to := range [][2]string{{"USD", "19.00"}, {"JPY", "2850"}} {
			reprice(store, to[0], to[1])
			time.Sleep(2 * time.Hour)
			w.read(0, "shop.example")
		}
		assert.Regexp(t, `^.*price 24.00 → 19.00\n.*most prices differ, perhaps only by currency\n$`, w.must(0, "history", "shop.example"))
	})
}
