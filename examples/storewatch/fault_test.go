package main

import (
	"errors"
	"io"
	"net/http"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/examples/internal/queue"
	"github.com/botiquette/botiquette/examples/storewatch/internal/tracker"
	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/shopify/shopifytest"
)

// A brokenState fails the requests for one target as a fault of the state does, until a time.
type brokenState struct {
	base   http.RoundTripper
	target string
	inBody bool
	until  time.Time
}

func (o brokenState) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.RequestURI() != o.target || !time.Now().Before(o.until) {
		return o.base.RoundTrip(req)
	}
	fault := &fetch.RefusedError{Rule: fetch.RuleState, Detail: "the state is full", Err: errors.New("OOM")}
	if o.inBody {
		return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Request: req, Body: io.NopCloser(iotest.ErrReader(fault))}, nil
	}
	return nil, fault
}

func TestAReadGoesOnAfterAFaultOfTheState(t *testing.T) {
	for name, inBody := range map[string]bool{"before the request": false, "in the body": true} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				store := w.open("shop.example", shop{Products: shopifytest.Products(251)})
				w.config.Base = brokenState{w.web.Transport(), page2, inBody, time.Now().Add(time.Minute)}
				w.must(0, "add", "shop.example")
				got := w.exec("run", "--once")
				assert.Zero(t, got.code)
				assert.Contains(t, got.stderr, "waiting for the state")
				assert.Contains(t, got.stderr, "251 products")
				assert.Len(t, store.Targets(), 5, "no page comes twice")
			})
		})
	}
}

func TestALongFaultOfTheStateIsNotTheStores(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		for _, host := range []string{"a.example", "b.example"} {
			w.open(host, shop{Products: shopifytest.Products(251)})
			w.must(0, "add", host)
		}
		w.config.Base = brokenState{w.web.Transport(), page2, false, time.Now().Add(time.Hour)}
		got := w.exec("run", "--once", "--workers", "1")
		assert.Equal(t, 2, got.code)
		assert.Contains(t, got.stderr, "the state is full")
		stores := w.list()
		assert.Equal(t, []any{tracker.Interrupted, 250, tracker.Unread}, []any{stores[0].Status, stores[0].Catalogue.Products, stores[1].Status})

		time.Sleep(2 * time.Hour)
		w.must(0, "run", "--once")
	})
}

func TestAReadOutlastsABusyDatabase(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		store := w.open("shop.example", shop{})
		w.must(0, "add", "shop.example")
		w.track(func(daemon *tracker.Tracker) {
			store.OnRequest = func(r shopifytest.Request) {
				if r.Target == page2 {
					busy := make(chan struct{})
					go daemon.Queue().Update(t.Context(), func(*queue.Tx) error { //nolint:errcheck // it writes nothing
						close(busy)
						time.Sleep(10 * time.Minute)
						return nil
					})
					<-busy
				}
			}
			require.NoError(t, daemon.Queue().RunDue(t.Context(), daemon.Workers(func(_ tracker.Result, err error) { assert.NoError(t, err) })))
		})
		assert.Equal(t, tracker.OK, w.list()[0].Status)
	})
}

// SQLite ends a transaction by itself on some errors, such as a full disk. A statement after that would be saved alone.
func TestASaveThatFailsPartWaySavesNothing(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		store := w.open("shop.example", shop{})
		before := w.read(0, "shop.example")
		store.Change(func(s *shop) { s.Variant(11).Available = false })
		execute(t, w.db, `CREATE TRIGGER full BEFORE INSERT ON point BEGIN SELECT RAISE(ROLLBACK, 'the disk is full'); END`)
		time.Sleep(2 * time.Hour)
		got := w.exec("read", "shop.example")
		assert.Equal(t, 2, got.code)
		assert.Contains(t, got.stderr, "the disk is full")
		assert.Equal(t, before.Catalogue, w.list()[0].Catalogue)
		assert.Empty(t, w.history("shop.example"))

		execute(t, w.db, `DROP TRIGGER full`)
		time.Sleep(2 * time.Hour)
		w.read(0, "shop.example")
		assert.Equal(t, []string{"day 1 sold_out 1/11 24.00"}, w.history("shop.example"))
	})
}
