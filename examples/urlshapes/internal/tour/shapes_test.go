package tour

import (
	"context"
	"flag"
	"io"
	"net/http"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/examples/urlshapes/internal/saved"
	"github.com/botiquette/botiquette/examples/urlshapes/internal/shape"
	"github.com/botiquette/botiquette/examples/urlshapes/internal/teststore"
	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/fetch/browser"
	"github.com/botiquette/botiquette/fetch/fetchtest"
	"github.com/botiquette/botiquette/fetch/policy"
)

var inChromium = flag.Bool("chromium", false, "tour the test stores in Chromium, which takes minutes")

const origin = "http://shop.example"

// plain stands in for Chromium on stores whose pages need no script, and is told where the search box leads.
type plain struct {
	client   *http.Client
	store    teststore.Store
	page     *browser.Page
	failures []*browser.RequestError
}

func (p *plain) Load(_ context.Context, address string) (*browser.Page, error) {
	resp, err := p.client.Get(address)
	if err != nil {
		p.failures = append(p.failures, &browser.RequestError{Method: http.MethodGet, URL: address, Err: err})
		return nil, p.failures[len(p.failures)-1]
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	p.page = &browser.Page{URL: resp.Request.URL.String(), Status: resp.StatusCode, HTML: string(body)}
	return p.page, err
}

func (p *plain) Search(ctx context.Context, term string) (*browser.Page, error) {
	return p.Load(ctx, origin+p.store.SearchAddress(term))
}

func (p *plain) Failures() (all []*browser.RequestError) {
	all, p.failures = p.failures, nil
	return all
}

func (p *plain) Do(context.Context, string) (*browser.Page, error) { return p.page, nil }
func (p *plain) Screenshot(context.Context) ([]byte, error)        { return nil, nil }
func (p *plain) Close() error                                      { return nil }

// visit tours a site, and returns the visit as it reads back from its folder.
func visit(t *testing.T, store teststore.Store, site fetchtest.Site, maxPages int) (*saved.Visit, fetchtest.Log, error) {
	pol, err := policy.Load("../../bot.yaml")
	require.NoError(t, err)
	pol.Pace.Host = policy.Limit{Every: time.Microsecond}
	web := fetchtest.New(t, fetchtest.Sites{"shop.example": site})
	bot, err := fetch.New(pol, fetch.Config{BrowserUserAgent: "Mozilla/5.0", AllowPrivate: true, Base: web.Transport()})
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, saved.Prepare(dir))
	_, stopped := Tour{
		Bot: bot, Site: &url.URL{Scheme: "http", Host: "shop.example", Path: "/"}, Dir: dir, MaxPages: maxPages, Progress: t.Logf,
		Open: func(ctx context.Context, v *fetch.Visit) (Browser, error) {
			if *inChromium {
				return browser.Start(ctx, v, browser.Config{Quiet: 100 * time.Millisecond})
			}
			return &plain{client: v.Client(), store: store}, nil
		},
	}.Run(t.Context())
	v, err := saved.Read(dir)
	require.NoError(t, err)
	return v, web.Log(), stopped
}

func TestUnseenAddresses(t *testing.T) {
	for _, store := range slices.Concat(teststore.Known, teststore.Invented) {
		t.Run(store.Name, func(t *testing.T) {
			t.Parallel()
			for _, c := range []struct {
				maxPages int
				bare     bool
			}{{24, false}, {12, false}, {24, true}} {
				maxPages := c.maxPages
				store.Bare = c.bare
				v, _, err := visit(t, store, fetchtest.Site{"/robots.txt": store, "/*": store}, maxPages)
				require.NoError(t, err)
				patterns := shape.Learn(v)
				for _, p := range patterns.Patterns {
					t.Logf("%-8s %3d %3d %s", p.Kind, p.Rank, p.Examples, p.Template)
				}
				cases, wrong := store.Cases(), 0
				for _, c := range cases {
					r := patterns.Classify(origin + c.Address)
					if got := (teststore.Case{Address: c.Address, Kind: string(r.Kind), Term: r.Term, ID: r.ID}); got != c {
						if wrong++; wrong < 6 {
							t.Logf("WRONG: got %v, want %v", got, c)
						}
					}
				}
				t.Logf("%+v: %d of %d right", c, len(cases)-wrong, len(cases))
				assert.Zero(t, wrong)
			}
		})
	}
}
