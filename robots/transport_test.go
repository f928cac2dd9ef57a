package robots_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/fetch/fetchtest"
	"github.com/botiquette/botiquette/internal/layer"
	"github.com/botiquette/botiquette/robots"
)

const (
	home = "https://shop.example/"
	cart = "https://shop.example/cart"
	day  = 24 * time.Hour
)

var (
	noCart  = fetchtest.Text("User-agent: *", "Disallow: /cart", "Crawl-delay: 2")
	nothing = fetchtest.Text("User-agent: *", "Disallow: /")
)

// A world is shop.example, whatever other sites a test adds, and a Transport.
type world struct {
	*fetchtest.Web
	tr *robots.Transport
}

// scenario runs test in simulated time, with and without a State: a Transport
// must behave the same either way.
func scenario(t *testing.T, robotsTxt func() http.Handler, test func(t *testing.T, w world)) {
	for _, shared := range []bool{false, true} {
		t.Run(fmt.Sprint("shared=", shared), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := newWorld(t, robotsTxt())
				if shared {
					w.tr.State = new(robots.MemoryState)
				}
				test(t, w)
			})
		})
	}
}

func newWorld(t *testing.T, robotsTxt http.Handler) world {
	web := fetchtest.New(t, fetchtest.Sites{"shop.example": {"/robots.txt": robotsTxt, "/*": fetchtest.HTML("page")}})
	return world{web, &robots.Transport{Base: web.Transport(), Names: bot}}
}

func always(h http.Handler) func() http.Handler { return func() http.Handler { return h } }

func inTurn(h ...http.Handler) func() http.Handler {
	return func() http.Handler { return fetchtest.Sequence(h...) }
}

func (w world) get(t *testing.T, address, userAgent string) error {
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	require.NoError(t, err)
	if userAgent != "" {
		req.Header.Set("User-Agent", userAgent)
	}
	resp, err := (&http.Client{Transport: w.tr}).Do(req)
	if err == nil {
		resp.Body.Close()
	}
	return err
}

func TestSiteSeesOnlyAllowedRequests(t *testing.T) {
	scenario(t, always(noCart), func(t *testing.T, w world) {
		w.Set("shop.example", "/go", fetchtest.Redirect("/cart"))
		require.NoError(t, w.get(t, "https://SHOP.example.:443/x/../%61", ""))
		for _, path := range []string{"cart", "a/../cart", "a/%2E%2e/cart", "%63art", "go"} {
			err := w.get(t, home+path, "")
			assert.Equal(t, 2, refusal(t, err, robots.ByRule).Decision.Line)
			assert.True(t, layer.Refused(err))
		}
		assert.Equal(t, []string{home + "robots.txt", home + "a", home + "go"}, w.Log().URLs())
		assert.Equal(t, "StoreWatch", w.Log()[0].Header.Get("User-Agent"))

		for _, address := range []string{home + "a/../cart", home + "a/%2e%2e/cart", "https://Shop.Example:443/cart"} {
			assert.EqualError(t, check(t, w.tr, address),
				`robots: https://shop.example/cart is disallowed by line 2, "Disallow: /cart", in the group for *`)
		}
	})
}

func TestEachOriginHasItsOwnFile(t *testing.T) {
	scenario(t, always(noCart), func(t *testing.T, w world) {
		for _, address := range []string{home, "http://shop.example/", "https://shop.example:8443/"} {
			permit(t, w.tr, address)
		}
		assert.Equal(t, []string{home + "robots.txt", "http://shop.example/robots.txt", "https://shop.example:8443/robots.txt"}, w.Log().URLs())
	})
}

func TestNameFromUserAgent(t *testing.T) {
	for userAgent, name := range map[string]string{
		"":                                  "Go-http-client",
		"Reader":                            "Reader",
		"Reader/1.0 (+https://bot.example)": "Reader",
		"Shop2Bot/1.0":                      "Shop2Bot",
		"Mozilla/5.0 (compatible; Reader/1.0; +https://bot.example)":                                   "Reader",
		"Mozilla/5.0 (Compatible;Reader)":                                                              "Reader",
		"Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; Reader/2) Chrome/140":          "Reader",
		"Mozilla/5.0 (X11; Linux x86_64) Chrome/140.0 Safari/537.36 Reader/1.0 (+https://bot.example)": "Reader",
		"Mozilla/5.0 (compatible; MSIE 9.0; Windows NT 6.1) Reader/1.0":                                "Reader",
	} {
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(t, fetchtest.Text("User-agent: "+name, "Disallow: /"))
			w.tr.Names = nil
			assert.Equal(t, name, refusal(t, w.get(t, home, userAgent), robots.ByRule).Decision.Group)
			if userAgent != "" {
				assert.Equal(t, userAgent, w.Log()[0].Header.Get("User-Agent"))
			}
			assert.NoError(t, w.get(t, home, "Other/1.0"), "another name must not get these rules")
		})
	}
}

type closeCounter struct {
	io.Reader
	closed int
}

func (c *closeCounter) Close() error { c.closed++; return nil }

func TestRefusalClosesTheBodyAndRequestIsUnchanged(t *testing.T) {
	tr := &robots.Transport{Base: serving(noCart.Body)}
	for address, host := range map[string]string{cart: "", "https://me:secret@shop.example/": "", "ftp://shop.example/": "", home: "other.example"} {
		body := new(closeCounter)
		_, err := tr.RoundTrip(&http.Request{Method: http.MethodPost, URL: parse(address), Host: host, Body: body})
		assert.True(t, layer.Refused(err), "%s: %v", address, err)
		assert.NotContains(t, err.Error(), "secret")
		assert.Equal(t, 1, body.closed)
	}
	req := &http.Request{URL: parse("https://SHOP.example/a/../b")}
	_, err := tr.RoundTrip(req)
	require.NoError(t, err)
	assert.Equal(t, &http.Request{URL: parse("https://SHOP.example/a/../b")}, req)
}

func TestOutcomes(t *testing.T) {
	challenge := func(status int) http.Handler { return fetchtest.Status(status).With("Cf-Mitigated", "challenge") }
	status := fetchtest.Status
	for reason, replies := range map[robots.Reason]map[string]http.Handler{
		"": {
			"empty": status(200), "204": status(204), "400": status(400), "404": fetchtest.Page{Status: 404, Body: nothing.Body}, "410": status(410),
			"empty br": status(200).With("Content-Encoding", "br"), "402": status(402), "404 cut off": fetchtest.Truncated(fetchtest.Page{Status: 404, Body: "gone"}),
			"410 not gzip": fetchtest.Page{Status: 410, Body: "gone"}.With("Content-Encoding", "gzip"),
		},
		robots.ByRule: {
			"200": nothing, "203": fetchtest.Page{Status: 203, Body: nothing.Body}, "gzip": fetchtest.Gzipped(nothing),
			"list": fetchtest.Page{Header: http.Header{"Content-Encoding": {"gzip", "br, zstd"}}, Body: pack(nothing.Body, "gzip", "br", "zstd")},
			"cookie wall": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				page := fetchtest.Redirect("/robots\t.txt").With("Set-Cookie", "seen=1")
				if r.Header.Get("Cookie") == "seen=1" {
					page = nothing
				}
				page.ServeHTTP(w, r)
			}),
			"endless": fetchtest.Text(nothing.Body, strings.Repeat("#", 2*robots.MaxSize)),
		},
		robots.Withheld: {
			"toll": status(402).With("Crawler-Price", "USD 1"), "401": status(401), "403": status(403), "sign-in": fetchtest.Redirect("/login"), "no location": status(302),
			"not http": fetchtest.Redirect("ftp://shop.example/robots.txt"), "loop": fetchtest.RedirectLoop(),
			"challenge 200": challenge(200), "challenge 202": challenge(202), "challenge 405": challenge(405),
			"challenge 429": challenge(429), "challenge in the body": fetchtest.Page{Status: 503, Body: "window._cf_chl_opt={}"},
		},
		robots.Unreachable: {
			"429": status(429), "430": status(430), "500": status(500), "503": status(503), "304 unasked": status(304),
			"dropped": fetchtest.Dropped(), "hung": fetchtest.Hung(), "cut off": fetchtest.Truncated(noCart),
			"slow body": fetchtest.SlowBody(time.Hour, noCart), "brotli": noCart.With("Content-Encoding", "br"),
			"unknown encoding": noCart.With("Content-Encoding", "lzma"), "undeclared": fetchtest.Page{Body: pack(noCart.Body, "zstd")},
		},
	} {
		for name, reply := range replies {
			t.Run(name, func(t *testing.T) {
				scenario(t, always(reply), func(t *testing.T, w world) {
					start := time.Now()
					err := check(t, w.tr, home)
					assert.LessOrEqual(t, time.Since(start), 30*time.Second)
					if reason == "" {
						require.NoError(t, err)
					} else {
						d := refusal(t, err, reason)
						assert.Equal(t, strings.HasPrefix(name, "challenge"), d.Challenge == "Cloudflare")
						assert.Equal(t, reason == robots.Unreachable, !d.RetryAt.IsZero())
					}

					asked := len(w.Log())
					if reason == robots.Unreachable {
						synctest.Sleep(59 * time.Second)
					} else {
						synctest.Sleep(day - time.Second)
					}
					assert.Equal(t, fmt.Sprint(err), fmt.Sprint(check(t, w.tr, home)))
					assert.Len(t, w.Log(), asked)

					w.Set("shop.example", "/robots.txt", noCart)
					synctest.Sleep(time.Second)
					permit(t, w.tr, home)
					assert.Len(t, w.Log(), asked+1)
				})
			})
		}
	}
}

func TestOptions(t *testing.T) {
	scenario(t, always(fetchtest.Status(403)), func(t *testing.T, w world) {
		w.tr.AllowWithheld = true
		assert.True(t, permit(t, w.tr, home).Decision.Allowed)
	})
	scenario(t, always(fetchtest.Text(noCart.Body, "User-agent: StoreWatch", "Allow: /")), func(t *testing.T, w world) {
		w.tr.BothGroups = true
		refused(t, check(t, w.tr, cart), robots.ByRule)
	})
	scenario(t, always(noCart), func(t *testing.T, w world) {
		w.tr.Refresh = 7 * day
		assert.Equal(t, day, time.Until(permit(t, w.tr, home).Expires))
	})
}

func TestUsesBindWhateverReadsTheRules(t *testing.T) {
	allowAll := func([]byte, []string, bool) robots.Matcher { return new(robots.Rules) }
	for _, reader := range []robots.Reader{nil, allowAll} {
		scenario(t, always(fetchtest.Text(noCart.Body, "Content-Signal: /blog ai-train=no")), func(t *testing.T, w world) {
			w.tr.Reader, w.tr.Uses = reader, []string{"ai-train"}
			refused(t, w.get(t, home+"blog", ""), robots.ByUse)
			require.NoError(t, w.get(t, home, ""))
			assert.Equal(t, []string{"/robots.txt", "/"}, w.Log().Paths())
			assert.Equal(t, reader != nil, check(t, w.tr, cart) == nil, "the reader still decides by the rules")
		})
	}
}

func TestFailuresBackOff(t *testing.T) {
	scenario(t, always(fetchtest.Status(500)), func(t *testing.T, w world) {
		pause := func() float64 {
			d := time.Until(refusal(t, check(t, w.tr, home), robots.Unreachable).RetryAt)
			synctest.Sleep(d)
			return d.Minutes()
		}
		for _, want := range []float64{1, 2, 4, 8, 16, 32, 60, 60} {
			assert.Equal(t, want, pause())
		}
		assert.Len(t, w.Log(), 8)

		w.Set("shop.example", "/robots.txt", noCart)
		permit(t, w.tr, home)
		synctest.Sleep(day)
		w.Set("shop.example", "/robots.txt", fetchtest.Sequence(fetchtest.Status(500), fetchtest.Throttled(3*time.Hour), fetchtest.Throttled(99*day)))
		assert.Equal(t, 1.0, pause(), "a success starts the count again, and its copy does not outlive the day")
		assert.Equal(t, 180.0, pause())
		assert.Equal(t, day.Minutes(), pause())
	})
}

// queued holds each request for d before it goes to rt.
func queued(d time.Duration, rt http.RoundTripper) roundTripper {
	return func(req *http.Request) (*http.Response, error) {
		select {
		case <-time.After(d):
			return rt.RoundTrip(req)
		case <-req.Context().Done():
			return nil, req.Context().Err()
		}
	}
}

func TestCopyAgesFromWhenItsRequestLeft(t *testing.T) {
	scenario(t, always(fetchtest.Slow(time.Minute, noCart)), func(t *testing.T, w world) {
		w.tr.Fetcher, w.tr.Refresh = queued(5*time.Hour, w.Transport()), time.Hour
		p := permit(t, w.tr, home)
		arrived := w.Log()[0].Start
		assert.Equal(t, time.Hour, p.Expires.Sub(arrived))
		assert.Equal(t, time.Minute, p.Fetched.Sub(arrived))
		assert.Equal(t, 2*time.Second, p.CrawlDelay)
	})
}

func TestReplyOlderThanRefreshAllowsNothing(t *testing.T) {
	scenario(t, always(fetchtest.Slow(2*time.Second, noCart)), func(t *testing.T, w world) {
		w.tr.Refresh = time.Second
		refused(t, check(t, w.tr, home), robots.Unreachable)
		assert.Len(t, w.Log(), 1)
	})
}

func TestQueueInBaseIsNotATimeout(t *testing.T) {
	scenario(t, always(noCart), func(t *testing.T, w world) {
		w.tr.Base = queued(5*time.Minute, w.Transport())
		permit(t, w.tr, home)
	})
	scenario(t, always(noCart), func(t *testing.T, w world) {
		w.tr.Base = queued(day, w.Transport())
		assert.ErrorIs(t, refusal(t, check(t, w.tr, home), robots.Unreachable), context.DeadlineExceeded)
	})
}

func TestRevalidation(t *testing.T) {
	const date = "Sat, 01 Jan 2000 00:00:00 GMT"
	for _, v := range [][3]string{{"ETag", "If-None-Match", `W/"1"`}, {"Last-Modified", "If-Modified-Since", date}} {
		same := fetchtest.Status(304)
		scenario(t, inTurn(noCart.With(v[0], v[2]), same, same, fetchtest.Status(200)), func(t *testing.T, w world) {
			for range 3 {
				refused(t, check(t, w.tr, cart), robots.ByRule)
				if w.tr.State != nil {
					refused(t, check(t, w.peer(), cart), robots.ByRule)
				}
				synctest.Sleep(day)
			}
			permit(t, w.tr, cart)
			if w.tr.State != nil {
				permit(t, w.peer(), cart)
			}
			synctest.Sleep(day)
			permit(t, w.tr, cart)

			var sent []string
			for _, r := range w.Log() {
				sent = append(sent, r.Header.Get(v[1]))
			}
			assert.Equal(t, []string{"", v[2], v[2], v[2], ""}, sent)
		})
	}
}

func TestValidatorGoesOnlyToItsOwnURL(t *testing.T) {
	scenario(t, always(fetchtest.Redirect("/en/robots.txt")), func(t *testing.T, w world) {
		w.Set("shop.example", "/en/robots.txt", fetchtest.Sequence(noCart.With("ETag", `"1"`), fetchtest.Status(304)))
		permit(t, w.tr, home)
		synctest.Sleep(day)
		refused(t, check(t, w.tr, cart), robots.ByRule)
		assert.Empty(t, w.Log()[2].Header.Get("If-None-Match"))
		assert.Equal(t, `"1"`, w.Log()[3].Header.Get("If-None-Match"))
	})
}

func TestOneFetchOutlivesItsFirstCaller(t *testing.T) {
	type key struct{}
	scenario(t, always(fetchtest.Slow(10*time.Second, noCart)), func(t *testing.T, w world) {
		w.tr.Fetcher = roundTripper(func(req *http.Request) (*http.Response, error) {
			_, hasDeadline := req.Context().Deadline()
			assert.False(t, hasDeadline)
			assert.Equal(t, "first", req.Context().Value(key{}))
			return w.Transport().RoundTrip(req)
		})
		ctx, cancel := context.WithTimeout(context.WithValue(t.Context(), key{}, "first"), time.Second)
		defer cancel()
		ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { t.Error("the caller's hook ran") }})

		var wg sync.WaitGroup
		wg.Go(func() {
			_, err := w.tr.Check(ctx, parse(home))
			assert.ErrorIs(t, err, context.DeadlineExceeded)
		})
		synctest.Wait()
		for range 50 {
			wg.Go(func() { assert.NoError(t, check(t, w.tr, home)) })
		}
		wg.Wait()
		assert.Len(t, w.Log(), 1)
	})
}

func TestImpatientCallersHaveASlowFileFetchedOnce(t *testing.T) {
	scenario(t, always(fetchtest.Slow(10*time.Second, noCart)), func(t *testing.T, w world) {
		var err error
		for range 20 {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			_, err = w.tr.Check(ctx, parse(home))
			cancel()
		}
		assert.NoError(t, err)
		assert.Len(t, w.Log(), 1)
	})
}

func TestCloseIdleConnectionsEndsAFetchThatNobodyWaitsFor(t *testing.T) {
	scenario(t, inTurn(fetchtest.Hung(), noCart), func(t *testing.T, w world) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := w.tr.Check(ctx, parse(home))
		require.ErrorIs(t, err, context.DeadlineExceeded)
		w.tr.CloseIdleConnections()
		synctest.Wait()
		assert.False(t, w.Log()[0].End.IsZero(), "the request is still open")

		start := time.Now()
		permit(t, w.tr, home)
		assert.Zero(t, time.Since(start))
	})
}

// holding refuses the requests whose URL has part in it, while on is set.
func holding(part string, on *atomic.Bool, rt http.RoundTripper) roundTripper {
	on.Store(true)
	return func(req *http.Request) (*http.Response, error) {
		if on.Load() && strings.Contains(req.URL.String(), part) {
			return nil, errHeld
		}
		return rt.RoundTrip(req)
	}
}

func TestHeldBackFetchIsNotRemembered(t *testing.T) {
	scenario(t, always(noCart), func(t *testing.T, w world) {
		var on atomic.Bool
		w.tr.Fetcher = holding("shop", &on, w.Transport())
		assert.Equal(t, errHeld, check(t, w.tr, home))
		on.Store(false)
		permit(t, w.tr, home)
	})
}

func TestHeldBackHopIsAFailure(t *testing.T) {
	for _, target := range []string{"https://cdn.example/robots.txt", "https://cdn.example/shop/robots.txt"} {
		scenario(t, always(fetchtest.Redirect(target)), func(t *testing.T, w world) {
			w.SetSite("cdn.example", fetchtest.Site{"/*": noCart})
			var on atomic.Bool
			w.tr.Fetcher = holding("cdn", &on, w.Transport())
			for _, pause := range []time.Duration{time.Minute, 2 * time.Minute, 4 * time.Minute} {
				d := refusal(t, check(t, w.tr, home), robots.Unreachable)
				require.ErrorContains(t, d, "held back")
				require.Equal(t, pause, time.Until(d.RetryAt))
				asked := len(w.Log())
				synctest.Sleep(pause - time.Second)
				refused(t, check(t, w.tr, home), robots.Unreachable)
				assert.Len(t, w.Log(), asked)
				synctest.Sleep(time.Second)
			}
			on.Store(false)
			permit(t, w.tr, home)
		})
	}
}

func TestFiveRedirects(t *testing.T) {
	for _, pattern := range []string{"https://shop.example/%d/robots.txt", "https://h%d.example/robots.txt"} {
		for _, hops := range []int{5, 6} {
			scenario(t, always(fetchtest.Redirect(fmt.Sprintf(pattern, 1))), func(t *testing.T, w world) {
				for i := 1; i <= hops; i++ {
					u, page := parse(fmt.Sprintf(pattern, i)), fetchtest.Redirect(fmt.Sprintf(pattern, i+1))
					if i == hops {
						page = noCart
					}
					if u.Host == "shop.example" {
						w.Set(u.Host, u.Path, page)
					} else {
						w.SetSite(u.Host, fetchtest.Site{u.Path: page})
					}
				}
				var bodies []*closeCounter
				w.tr.Fetcher = roundTripper(func(req *http.Request) (*http.Response, error) {
					before := 0
					for via := req.Response; via != nil; via = via.Request.Response {
						assert.Equal(t, 1, bodies[before].closed)
						before++
					}
					assert.Len(t, bodies, before, "each hop carries the replies that led to it")
					resp, err := w.Transport().RoundTrip(req)
					require.NoError(t, err)
					defer resp.Body.Close()
					text, err := io.ReadAll(resp.Body)
					bodies = append(bodies, &closeCounter{Reader: strings.NewReader(string(text))})
					resp.Body = bodies[before]
					return resp, err
				})
				refused(t, check(t, w.tr, cart), map[int]robots.Reason{5: robots.ByRule, 6: robots.Withheld}[hops])
				assert.Len(t, w.Log(), 6)
			})
		}
	}
}

func TestMayFollow(t *testing.T) {
	scenario(t, always(fetchtest.Redirect("/rules")), func(t *testing.T, w world) {
		w.Set("shop.example", "/rules", noCart)
		w.tr.MayFollow = func(u *url.URL) bool { return u.Path == "/rules" }
		refused(t, check(t, w.tr, cart), robots.ByRule)
	})
}

const www = "https://www.shop.example/"

func TestRedirectServesBothOrigins(t *testing.T) {
	moved := always(fetchtest.Redirect(www + "robots.txt"))
	scenario(t, moved, func(t *testing.T, w world) {
		w.SetSite("www.shop.example", fetchtest.Site{"/robots.txt": fetchtest.Slow(time.Second, noCart)})
		var wg sync.WaitGroup
		for _, address := range []string{cart, www + "cart"} {
			wg.Go(func() { assert.ErrorContains(t, check(t, w.tr, address), "Disallow: /cart") })
		}
		wg.Wait()
		assert.ElementsMatch(t, []string{home + "robots.txt", www + "robots.txt"}, w.Log().URLs())
	})

	// The two copies are half a day apart, and each is still asked for once a day.
	scenario(t, moved, func(t *testing.T, w world) {
		w.SetSite("www.shop.example", fetchtest.Site{"/robots.txt": fetchtest.Sequence(noCart, nothing)})
		first := permit(t, w.tr, www)
		synctest.Sleep(day / 2)
		assert.Equal(t, first.Expires, permit(t, w.tr, home).Expires)
		for range 48 {
			synctest.Sleep(day / 2)
			refused(t, check(t, w.tr, home), robots.ByRule)
		}
		for _, site := range []string{"shop.example", "www.shop.example"} {
			gaps := w.Log().Host(site).Gaps()
			require.Len(t, gaps, 24)
			for _, gap := range gaps {
				assert.Equal(t, day, gap)
			}
		}
	})
}

func TestOriginsThatRedirectToEachOther(t *testing.T) {
	scenario(t, always(fetchtest.Slow(time.Second, fetchtest.Redirect(www+"robots.txt"))), func(t *testing.T, w world) {
		w.SetSite("www.shop.example", fetchtest.Site{"/robots.txt": fetchtest.Slow(time.Second, fetchtest.Redirect(home+"robots.txt"))})
		var wg sync.WaitGroup
		for _, address := range []string{home, www} {
			wg.Go(func() { assert.ErrorContains(t, check(t, w.tr, address), "withheld (more than 5 redirects)") })
		}
		wg.Wait()
		assert.Len(t, w.Log(), 2)
		require.NoError(t, w.tr.Forget(t.Context(), "shop.example"))
	})
}

func TestForget(t *testing.T) {
	scenario(t, always(nothing), func(t *testing.T, w world) {
		w.SetSite("www.shop.example", fetchtest.Site{"/robots.txt": nothing})
		origins := []string{home, "http://shop.example:8080/"}
		for _, address := range append(origins, www) {
			refused(t, check(t, w.tr, address), robots.ByRule)
		}
		w.Set("shop.example", "/robots.txt", noCart)
		require.NoError(t, w.tr.Forget(t.Context(), "Shop.Example."))
		for _, address := range origins {
			permit(t, w.tr, address)
		}
		refused(t, check(t, w.tr, www), robots.ByRule)
		assert.Len(t, w.Log().Host("www.shop.example"), 1)
		assert.ErrorContains(t, w.tr.Forget(t.Context(), home), "not a host name")
	})
}

func TestForgetBeatsAFetchInFlight(t *testing.T) {
	scenario(t, inTurn(fetchtest.SlowBody(5*time.Second, noCart), nothing), func(t *testing.T, w world) {
		time.AfterFunc(time.Second, func() { assert.NoError(t, w.tr.Forget(t.Context(), "shop.example")) })
		refused(t, check(t, w.tr, home), robots.ByRule)
		synctest.Sleep(time.Minute)
		refused(t, check(t, w.tr, home), robots.ByRule)
		assert.Len(t, w.Log(), 2)
	})
}

func TestForgetFollowsARedirect(t *testing.T) {
	scenario(t, always(fetchtest.Redirect(www+"robots.txt")), func(t *testing.T, w world) {
		w.SetSite("www.shop.example", fetchtest.Site{"/robots.txt": fetchtest.Sequence(nothing, noCart)})
		refused(t, check(t, w.tr, home), robots.ByRule)
		forgetter := w.tr
		if w.tr.State != nil {
			forgetter = w.peer()
		}
		require.NoError(t, forgetter.Forget(t.Context(), "shop.example"))
		synctest.Sleep(time.Second)
		permit(t, w.tr, home)
	})
}

func TestSitemaps(t *testing.T) {
	listing := fetchtest.Text(nothing.Body, "Sitemap: /a.xml", "Sitemap: "+www+"a.xml", "Sitemap: file:///b", "Sitemap: https://cdn.example/c?from=1")
	scenario(t, always(fetchtest.Redirect(www+"robots.txt")), func(t *testing.T, w world) {
		w.SetSite("www.shop.example", fetchtest.Site{"/robots.txt": listing})
		urls, err := w.tr.Sitemaps(t.Context(), parse(home))
		require.NoError(t, err)
		assert.Equal(t, []string{www + "a.xml", "https://cdn.example/c?from=1"}, urls)
	})
	scenario(t, always(fetchtest.Status(500)), func(t *testing.T, w world) {
		_, err := w.tr.Sitemaps(t.Context(), parse(home))
		refused(t, err, robots.Unreachable)
	})
}

func TestTextOfAFileThatWasReadWithoutIt(t *testing.T) {
	scenario(t, always(nothing), func(t *testing.T, w world) {
		refused(t, check(t, w.tr, home), robots.ByRule)
		for range 2 {
			text, found, err := w.tr.Text(t.Context(), parse("https://Shop.Example/a"))
			require.NoError(t, err)
			assert.True(t, found)
			assert.Equal(t, nothing.Body, text)
		}
		assert.Len(t, w.Log(), map[bool]int{false: 2, true: 1}[w.tr.State != nil], "the State has the text, if there is one")
	})
}

func TestCachedCheckAllocatesNothing(t *testing.T) {
	tr := &robots.Transport{Names: bot, Base: serving(noCart.Body)}
	ctx, u := t.Context(), at("/products.json?page=2")
	permit(t, tr, home)
	var err error
	assert.Zero(t, testing.AllocsPerRun(100, func() { _, err = tr.Check(ctx, u) }))
	assert.NoError(t, err)
}

func TestCacheIsBoundedAndKeepsWhatIsUsed(t *testing.T) {
	const limit = 512 << 10
	for name, fetcher := range map[string]roundTripper{
		"files":    serving("User-agent: *\n" + strings.Repeat("Disallow: /collections/*sort\n", 40)),
		"empty":    serving(""),
		"failures": func(*http.Request) (*http.Response, error) { return nil, errors.New("no such host") },
	} {
		synctest.Test(t, func(t *testing.T) {
			asked := 0
			tr := &robots.Transport{Names: bot, MaxBytes: limit, Fetcher: roundTripper(func(req *http.Request) (*http.Response, error) {
				if req.Host == "shop.example" {
					asked++
				}
				return fetcher(req)
			})}
			before := heap()
			for i := range 2000 {
				_ = check(t, tr, home)
				_ = check(t, tr, fmt.Sprintf("https://h%d.example/%s", i, strings.Repeat("x", 1000)))
			}
			assert.Less(t, heap()-before, int64(limit+limit/10), name)
			assert.Equal(t, 1, asked)
			runtime.KeepAlive(tr)
		})
	}
}

type idleCounter struct {
	http.RoundTripper
	calls int
}

func (c *idleCounter) CloseIdleConnections() { c.calls++ }

func TestCloseIdleConnections(t *testing.T) {
	var base, fetcher idleCounter
	(&http.Client{Transport: &robots.Transport{Base: &base, Fetcher: &fetcher}}).CloseIdleConnections()
	assert.Equal(t, []int{1, 1}, []int{base.calls, fetcher.calls})
}
