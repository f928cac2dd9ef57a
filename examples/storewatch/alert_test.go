package main

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/examples/storewatch/internal/tracker"
	"github.com/botiquette/botiquette/shopify/shopifytest"
)

const hookURL = "https://hook.example/secret"

// A webhook keeps every alert that it is sent. It answers with each of statuses in turn, and then with 204.
type webhook struct {
	got      []tracker.Alert
	statuses []int
}

func (w *world) webhook(statuses ...int) *webhook {
	h := &webhook{statuses: statuses}
	w.web.Set("hook.example", "/*", http.HandlerFunc(func(out http.ResponseWriter, req *http.Request) {
		var alert tracker.Alert
		assert.NoError(w.t, json.UnmarshalRead(req.Body, &alert))
		assert.Equal(w.t, alert.ID, req.Header.Get("Webhook-Id"))
		status := http.StatusNoContent
		if h.got = append(h.got, alert); len(h.got) <= len(h.statuses) {
			status = h.statuses[len(h.got)-1]
		}
		out.Header().Set("Location", "/elsewhere")
		out.WriteHeader(status)
	}))
	return h
}

func TestRulesChooseTheirChanges(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.open("a.example", shop{Products: simple(5)}), w.open("b.example", shop{Products: simple(5)})
		w.must(0, "read", "a.example", "b.example")
		hook, second := w.webhook(), shopifytest.Product(2)
		for _, rule := range [][]string{
			{"--store", "www.b.example"},
			{"--kind", "restocked", "--product", "https://a.example/collections/all/products/" + second.Handle + "?variant=21"},
			{"--below", "20"},
			{"--above", "20", "--product", "1"},
			{"--below", "30", "--kind", "sold_out", "--product", second.Title},
		} {
			w.must(0, append([]string{"alert", "add", hookURL}, rule...)...)
		}
		for _, edit := range []func(*shop){
			func(s *shop) { s.Variant(11).Price, s.Variant(21).Available = price("19.99"), false },
			func(s *shop) { s.Variant(11).Price, s.Variant(21).Available = price("15.00"), true },
			func(s *shop) {
				s.Variant(11).Price = price("24.00")
				b.Change(func(s *shop) { s.Variant(51).Available = false })
			},
		} {
			a.Change(edit)
			time.Sleep(week)
			w.must(0, "run", "--once", "--workers", "1")
		}
		var got []string
		for _, alert := range hook.got {
			got = append(got, fmt.Sprint(alert.Rule, " ", tracker.Short(alert.Store), " ", brief(alert.Event)))
		}
		assert.ElementsMatch(t, []string{
			"3 a.example price_changed 1/11 24.00 19.99", "5 a.example sold_out 2/21 24.00", "2 a.example restocked 2/21 24.00",
			"4 a.example price_changed 1/11 15.00 24.00", "1 b.example sold_out 5/51 24.00",
		}, got)

		w.must(0, "forget", "b.example")
		w.must(0, "alert", "remove", "3")
		assert.Len(t, decodeLines[ruleRow](t, w.must(0, "alert", "list", "--json")), 3)
	})
}

func TestAlertsKeepTheirOrderAndIDsThroughFailuresAndRestarts(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		store := w.open("shop.example", shop{Products: simple(3)})
		w.read(0, "shop.example")
		hook := w.webhook(200, 500, 302)
		w.must(0, "alert", "add", hookURL)
		soldOut := func(variants ...int64) {
			for _, id := range variants {
				store.Change(func(s *shop) { s.Variant(id).Available = false })
			}
			time.Sleep(2 * time.Hour)
			w.read(0, "shop.example")
		}

		soldOut(11, 21)
		failed := w.exec("run", "--once")
		assert.Equal(t, 2, failed.code)
		rules := w.must(0, "alert", "--csv")
		assert.Contains(t, rules, "1,hook.example,any change in any store,1,the webhook at hook.example answered 500")
		assert.NotContains(t, rules+failed.stderr, "secret")
		w.must(0, "run", "--once")
		assert.Len(t, hook.got, 2, "it is too soon to try again")

		soldOut(31)
		w.must(2, "run", "--once")
		time.Sleep(2 * time.Minute)
		w.must(0, "run", "--once")
		var variants []int64
		for _, alert := range hook.got {
			variants = append(variants, alert.VariantID)
		}
		require.Equal(t, []int64{11, 21, 21, 21, 31}, variants)
		assert.Equal(t, hook.got[1], hook.got[3])
		assert.NotEqual(t, hook.got[0].ID, hook.got[1].ID)
		assert.Contains(t, w.must(0, "alert", "--csv"), "any store,0,\n")
	})
}
