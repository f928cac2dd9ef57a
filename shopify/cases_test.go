package shopify_test

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/fetch/fetchtest"
	"github.com/botiquette/botiquette/internal/need"
	"github.com/botiquette/botiquette/shopify"
)

// A replay serves one case of the corpus: the replies of a store's reads, in
// which a page has 2 products. Replies for one URL are successive attempts.
type replay struct {
	t      *testing.T
	web    *fetchtest.Web
	client *shopify.Client
	reads  [][]struct {
		URL     string            `json:"url"`
		Status  int               `json:"status"`
		Headers map[string]string `json:"headers"`
		Body    jsontext.Value    `json:"body"`
	}
	record shopify.Snapshot
	seen   int
}

func caseFile(t *testing.T, name string) []byte {
	data, err := os.ReadFile(need.Corpus(t, "shopify", "cases", name))
	require.NoError(t, err)
	return data
}

func replayCase(t *testing.T, name string, f func(*testing.T, *replay)) {
	data := caseFile(t, name+".json")
	bubble(t, name, func(t *testing.T) {
		r := &replay{t: t, web: fetchtest.New(t, fetchtest.Sites{})}
		var file map[string]jsontext.Value
		require.NoError(t, json.Unmarshal(data, &file))
		require.NoError(t, json.Unmarshal(file["reads"], &r.reads))
		r.client = shopify.NewClient(newBot(t, r.web))
		f(t, r)
	})
}

// next puts the replies of the next read in place, two hours on.
func (r *replay) next() *shopify.Store {
	time.Sleep(2 * time.Hour)
	attempts := map[url.URL][]http.Handler{}
	for _, reply := range r.reads[0] {
		page := fetchtest.Page{Status: reply.Status, Body: string(reply.Body)}
		if reply.Body.Kind() == '"' {
			require.NoError(r.t, json.Unmarshal(reply.Body, &page.Body))
		}
		for name, value := range reply.Headers {
			page = page.With(name, value)
		}
		u, err := url.Parse(reply.URL)
		require.NoError(r.t, err)
		attempts[*u] = append(attempts[*u], page)
		r.web.SetSite(u.Host, fetchtest.Site{})
	}
	for u, pages := range attempts {
		r.web.Set(u.Host, u.RequestURI(), fetchtest.Sequence(pages...))
	}
	r.reads, r.seen = r.reads[1:], len(r.web.Log())
	return open(r.t, r.client, "shop.example")
}

// log returns the requests of the current read, without robots.txt.
func (r *replay) log() fetchtest.Log {
	return r.web.Log()[r.seen:].Filter(func(req fetchtest.Request) bool { return req.URL.Path != "/robots.txt" })
}

type result struct {
	products []shopify.Product
	complete bool
	changes  []shopify.Change
	err      error
}

func (r *replay) read(store *shopify.Store) (got result) {
	catalogue := store.Catalogue()
	catalogue.PageSize = 2
	for p, err := range catalogue.All(r.t.Context()) {
		if got.err = err; err == nil {
			got.products = append(got.products, p)
		}
	}
	got.complete = catalogue.Complete()
	got.changes = r.record.Update(snapshotOf(got.complete, got.products...))
	return got
}

// expect makes the next read, which must be complete.
func (r *replay) expect(products int, changes ...string) result {
	r.t.Helper()
	got := r.read(r.next())
	require.NoError(r.t, got.err)
	assert.True(r.t, got.complete)
	require.Len(r.t, got.products, products)
	assert.Equal(r.t, changes, brief(got.changes))
	return got
}

// fails reads a store, which must fail and change nothing.
func (r *replay) fails(store *shopify.Store, want error, products int) error {
	r.t.Helper()
	got := r.read(store)
	assert.ErrorIs(r.t, got.err, want)
	assert.False(r.t, got.complete)
	assert.Len(r.t, got.products, products)
	assert.Empty(r.t, got.changes)
	return got.err
}

func TestCasesOfFeeds(t *testing.T) {
	replayCase(t, "01-cap", func(t *testing.T, r *replay) {
		for _, c := range []struct {
			pages int
			want  error
		}{{100, shopify.ErrTruncated}, {1, shopify.ErrStatus}} {
			store := r.next()
			for page := range c.pages {
				var ids []string
				for i := range 250 {
					ids = append(ids, fmt.Sprintf(`{"id":%d}`, page*250+i+1))
				}
				r.web.Set("shop.example", fmt.Sprint("/products.json?limit=250&page=", page+1), fetchtest.JSON(`{"products":[`+strings.Join(ids, ",")+`]}`))
			}
			snapshot, err := store.Catalogue().Snapshot(t.Context())
			assert.ErrorIs(t, err, c.want)
			assert.Equal(t, c.pages*250, len(snapshot.Products))
			assert.False(t, snapshot.Complete)
			assert.Len(t, r.log(), c.pages+1)
			assert.Empty(t, r.record.Update(snapshot))
		}
	})
	replayCase(t, "02-no-images", func(t *testing.T, r *replay) {
		got := r.expect(2)
		assert.Len(t, got.products[0].Images, 1)
		assert.Empty(t, got.products[1].Images)
	})
	replayCase(t, "03-nulls", func(t *testing.T, r *replay) {
		p := r.expect(1).products[0]
		assert.Equal(t, []any{int64(9007199254740993), "", "té-®", "/products/t%C3%A9-%C2%AE"}, []any{p.ID, p.BodyHTML, p.Handle, p.Path()})
		var got []string
		for _, v := range p.Variants {
			got = append(got, fmt.Sprintf("%q %s %v %v", v.SKU, shopify.FormatPrice(v.Price), v.Available, v.Discounted()))
		}
		assert.Equal(t, []string{`"" 0.00 true false`, `"" 12.50 false false`}, got)
	})
	replayCase(t, "13-price-units", func(t *testing.T, r *replay) {
		catalogue := r.next().Catalogue()
		catalogue.PageSize = 2
		snapshot, err := catalogue.Snapshot(t.Context())
		require.NoError(t, err)
		assert.Equal(t, "19.99", snapshot.Products[1].Offers[0].Price.String())
		assert.Empty(t, snapshot.Currency)
	})
}

func TestCasesOfChanges(t *testing.T) {
	replayCase(t, "04-updated-at", func(_ *testing.T, r *replay) {
		r.expect(1)
		r.expect(1)
		r.expect(1, "sold_out 1/10 10.00")
	})
	replayCase(t, "08-throttled-midway", func(t *testing.T, r *replay) {
		r.expect(3)
		r.expect(3)
		page := func(n int) string { return fmt.Sprint("/products.json?limit=2&page=", n) }
		require.Equal(t, []string{page(1), page(2), page(2), page(3)}, r.log().Paths())
		assert.GreaterOrEqual(t, r.log().Gaps()[1], 2*time.Second)
		assert.Error(t, r.fails(r.next(), shopify.ErrThrottled, 2))
		assert.Equal(t, []string{page(1), page(2), page(2)}, r.log().Paths())
		assert.False(t, r.record.Products[3].Missing)
	})
	replayCase(t, "11-page-shift", func(t *testing.T, r *replay) {
		r.expect(5)
		r.expect(5)
		r.expect(5, "product_added 6/0")
		assert.True(t, r.record.Products[4].Missing)
		r.expect(5)
		assert.False(t, r.record.Products[4].Missing)
		assert.True(t, r.record.Products[6].Missing)
	})
	replayCase(t, "12-first-read", func(_ *testing.T, r *replay) {
		r.expect(2)
		r.expect(3, "product_added 3/0")
	})
	replayCase(t, "14-one-variant", func(t *testing.T, r *replay) {
		r.expect(1)
		got := r.expect(1, "restocked 1/11 24.00")
		assert.Equal(t, "/products/item-1?variant=11", got.changes[0].Path)
	})
}

func TestCasesOfRefusals(t *testing.T) {
	replayCase(t, "05-password", func(t *testing.T, r *replay) {
		store := r.next()
		_, err := store.Identify(t.Context())
		assert.ErrorIs(t, err, shopify.ErrPassword)
		assert.True(t, store.IsShopify())
		assert.Error(t, r.fails(store, shopify.ErrPassword, 0))
		assert.Equal(t, []string{"/"}, r.log().Paths())
		assert.ErrorContains(t, r.fails(open(t, r.client, "shop.example"), shopify.ErrPassword, 0), "status 401")
	})
	replayCase(t, "06-not-a-catalogue", func(t *testing.T, r *replay) {
		assert.ErrorContains(t, r.fails(r.next(), shopify.ErrNoCatalogue, 0), `status 200, "text/html`)
		assert.ErrorContains(t, r.fails(r.next(), shopify.ErrNoCatalogue, 0), `status 200, "application/json`)
		r.expect(0)
	})
	replayCase(t, "07-challenge", func(t *testing.T, r *replay) {
		assert.NotErrorIs(t, r.fails(r.next(), shopify.ErrChallenged, 0), shopify.ErrThrottled)
		assert.Len(t, r.log(), 1)
	})
	replayCase(t, "09-limit-spans-stores", func(t *testing.T, r *replay) {
		r.next()
		for _, host := range []string{"a.example", "b.example"} {
			store := open(t, r.client, host)
			store.AssumeShopify()
			assert.Error(t, r.fails(store, shopify.ErrThrottled, 0))
		}
		assert.GreaterOrEqual(t, r.web.Log().Host("b.example")[0].Start.Sub(r.log()[0].Start), time.Minute)
	})
	replayCase(t, "10-feed-refused", func(t *testing.T, r *replay) {
		store := r.next()
		id, err := store.Identify(t.Context())
		require.NoError(t, err)
		assert.True(t, id.Homepage.Shopify && id.Homepage.Headless)
		assert.Zero(t, id.Homepage.Theme)
		assert.ErrorContains(t, r.fails(store, shopify.ErrNoCatalogue, 0), "status 404")
		assert.ErrorContains(t, r.fails(r.next(), shopify.ErrForbidden, 0), "status 403")
		assert.Len(t, r.web.Log().Host("shop.example"), len(r.web.Log()))
	})
}

func TestCasesOfInputs(t *testing.T) {
	for line := range strings.Lines(string(caseFile(t, "15-store-inputs.txt"))) {
		bubble(t, "15-store-inputs", func(t *testing.T) {
			web := fetchtest.New(t, fetchtest.Sites{"*": {"/products.json": fetchtest.JSON(`{"products":[]}`)}})
			_, err := open(t, shopify.NewClient(newBot(t, web)), line).Catalogue().Snapshot(t.Context())
			require.NoError(t, err)
			assert.Equal(t, []string{"https://shop.example/robots.txt", "https://shop.example" + page1}, web.Log().URLs())
		})
	}

	home, err := shopify.ParseHomepage(strings.NewReader(string(caseFile(t, "16-shop-pay-elsewhere.html"))), nil)
	require.NoError(t, err)
	assert.Zero(t, home)
}
