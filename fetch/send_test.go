package fetch_test

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/fetch/fetchtest"
	"github.com/botiquette/botiquette/fetch/policy"
	"github.com/botiquette/botiquette/internal/state"
	"github.com/botiquette/botiquette/signing"
)

func newKey(t *testing.T) *signing.Key {
	key, err := signing.GenerateKey()
	require.NoError(t, err)
	return key
}

func TestNewSaysWhatIsMissing(t *testing.T) {
	for want, c := range map[string]struct {
		rules string
		cfg   fetch.Config
	}{
		`5.*keygen`:           {signed, fetch.Config{}},
		`signing: .*key`:      {signed, fetch.Config{Key: new(signing.Key)}},
		`5.*BrowserUserAgent`: {"user_agent: browser", fetch.Config{}},
		`control character`:   {"user_agent: browser", fetch.Config{BrowserUserAgent: "a\r\nCookie: b"}},
		`AllowPrivate`:        {"", fetch.Config{Base: http.DefaultTransport}},
		`in bytes`:            {"", fetch.Config{MaxMemory: 512}},
	} {
		_, err := fetch.New(parse(t, allowAll+c.rules), c.cfg)
		assert.Regexp(t, want, err)
	}
	_, err := fetch.New(policy.Policy{}, fetch.Config{})
	assert.ErrorContains(t, err, "name")
}

func TestUserAgentStyles(t *testing.T) {
	for style, want := range map[string]string{
		"plain":      "TestBot/1.0 (+https://bot.example/about)",
		"compatible": "Mozilla/5.0 (compatible; TestBot/1.0; +https://bot.example/about)",
		"browser":    "Mozilla/5.0 Chrome/156 TestBot/1.0 (+https://bot.example/about)",
	} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, allowAll+"user_agent: "+style, fetch.Config{BrowserUserAgent: "Mozilla/5.0 Chrome/156"})
			header := http.Header{"User-Agent": {"Googlebot"}, "user-agent": {"Safari"}, "Signature": {"borrowed"}}
			req := get(t, "https://SHOP.example/a/../b", header.Clone())
			resp, err := r.bot.Transport().RoundTrip(req)
			require.NoError(t, err)
			resp.Body.Close()
			require.Len(t, r.Log(), 2)
			for _, got := range r.Log() {
				assert.Equal(t, []string{want}, got.Header["User-Agent"])
				assert.Empty(t, got.Header["Signature"])
			}
			assert.Equal(t, header, req.Header, "the caller's request is not changed")
			assert.Equal(t, "https://SHOP.example/a/../b", req.URL.String())
			assert.Same(t, req, resp.Request)
		})
	}
}

func TestEveryArrivalIsSignedAfterItsWait(t *testing.T) {
	for _, form := range []string{"string", "dictionary", "directory"} {
		synctest.Test(t, func(t *testing.T) {
			key := newKey(t)
			r := newRig(t, allowAll+signed+"signature: {form: "+form+"}\nretries: 1\npace: {host: {every: 10m}}", fetch.Config{Key: key})
			verifier := &signing.Verifier{Offline: true, Keys: map[string][]ed25519.PublicKey{"https://bot.example": {key.Public()}}}
			verified := 0
			verify := func(h http.Handler) http.Handler {
				return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
					if result := verifier.Verify(req); assert.Equal(t, signing.Verified, result.Status, "%v", result.Err) {
						verified++
					}
					h.ServeHTTP(w, req)
				})
			}
			r.SetSite("shop.example", fetchtest.Site{"/robots.txt": verify(ok), "/": verify(fetchtest.Redirect(other))})
			r.SetSite("*", fetchtest.Site{"/robots.txt": verify(ok), "/": verify(fetchtest.Sequence(fetchtest.Status(502), ok))})
			r.get(shop)
			assert.Equal(t, 5, verified)
		})
	}
}

func TestMerchantSignatureStaysOnItsHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		secret := "sig1=:" + strings.Repeat("A", 86) + "==:"
		merchant, err := signing.ParseMerchant("shop.example", fmt.Sprintf(`Signature: %s
Signature-Input: sig1=("@authority" "signature-agent");keyid="k";nonce="n";tag="web-bot-auth";created=%d;expires=%d
Signature-Agent: "https://shopify.com"`, secret, time.Now().Unix(), time.Now().Add(time.Hour).Unix()))
		require.NoError(t, err)
		var logged bytes.Buffer
		r := newRig(t, allowAll+signed, fetch.Config{Key: newKey(t), Observe: fetch.Log(debugLogger(&logged))})
		r.page("/away", fetchtest.Redirect("https://www.shop.example/back"))
		r.Set("*", "/back", fetchtest.Redirect(shop+"/home"))

		v, _ := r.visit(fetch.VisitOptions{Merchant: merchant})
		v.get(shop+"/away", "http://shop.example/plain")
		r.get(shop + "/outside-the-visit")
		var carried []string
		for _, req := range r.Log() {
			if req.Header.Get("Signature") == secret {
				carried = append(carried, req.URL.String())
			} else {
				assert.Equal(t, `"https://bot.example"`, req.Header.Get("Signature-Agent"))
			}
		}
		assert.Equal(t, []string{shop + "/robots.txt", shop + "/away", shop + "/home"}, carried)

		time.Sleep(time.Hour)
		before := len(r.Log())
		v.refused(fetch.RuleMerchant, shop)
		_, err = r.bot.Visit(fetch.VisitOptions{Merchant: merchant})
		assert.ErrorAs(t, err, new(*signing.ExpiredError))
		assert.Len(t, r.Log(), before)
		assert.NotContains(t, logged.String(), "AAAA")
	})
}

func TestNothingPrivateFollowsARedirectToAnotherHost(t *testing.T) {
	for _, target := range []string{other, "https://sub.shop.example", "https://shop.example:8443", "http://shop.example"} {
		withBot(t, allowAll, func(t *testing.T, r *rig) {
			r.page("/first", fetchtest.Redirect("/second"))
			r.page("/second", fetchtest.Redirect(target+"/third"))
			r.page("/third", fetchtest.Redirect("/fourth"))
			r.Set("*", "/third", fetchtest.Redirect("/fourth"))
			_, err := r.do(get(t, shop+"/first", http.Header{"Cookie": {"id=1"}, "Authorization": {"Bearer x"}, "Referer": {shop + "/secret"}}))
			require.NoError(t, err)
			for _, name := range []string{"Cookie", "Authorization", "Referer"} {
				assert.NotEmpty(t, r.Log().Path("/second")[0].Header[name], name)
				assert.Empty(t, r.Log().Path("/third")[0].Header[name], "%s to %s", name, target)
				assert.Empty(t, r.Log().Path("/fourth")[0].Header[name], "%s to %s", name, target)
			}
		})
	}
}

func TestJarStillGivesAHostItsOwnCookies(t *testing.T) {
	withBot(t, allowAll, func(t *testing.T, r *rig) {
		r.client.Jar, _ = cookiejar.New(nil)
		r.client.Jar.SetCookies(&url.URL{Scheme: "https", Host: "other.example"}, []*http.Cookie{{Name: "theirs", Value: "1"}})
		r.page("/", fetchtest.Redirect(other+"/in").With("Set-Cookie", "ours=1"))
		r.get(shop)
		assert.Equal(t, []string{"theirs=1"}, r.Log().Path("/in")[0].Header["Cookie"])
	})
}

func TestBodyCap(t *testing.T) {
	withBot(t, allowAll+"max_body: 1KiB", func(t *testing.T, r *rig) {
		r.robots("#"+strings.Repeat("x", 4096), "User-agent: *", "Disallow: /private")
		r.refused(fetch.RuleRobots, shop+"/private")
		r.page("/fits", fetchtest.Huge(1024))
		r.get(shop + "/fits")
		for name, h := range map[string]http.Handler{
			"one byte over": fetchtest.Huge(1025),
			"declared":      fetchtest.HTML(strings.Repeat("x", 1025)),
			"compressed":    fetchtest.Gzipped(fetchtest.Huge(100_000)),
		} {
			r.page("/big", h)
			resp, err := r.client.Do(get(t, shop+"/big", http.Header{"Accept-Encoding": {"gzip"}}))
			require.NoError(t, err)
			body, err := io.ReadAll(resp.Body)
			resp.Body.Close()
			assert.ErrorAs(t, err, new(*fetch.BodyTooLargeError), name)
			assert.LessOrEqual(t, len(body), 1024, name)
		}
	})
}

func TestRetries(t *testing.T) {
	for name, c := range map[string]struct {
		first, then http.Handler
		status      int
		want        []time.Duration
	}{
		"a 502":                   {fetchtest.Status(502), fetchtest.Status(504), 504, seconds(0, 5, 10)},
		"a lost connection":       {fetchtest.Dropped(), ok, 200, seconds(0, 5)},
		"Retry-After":             {fetchtest.Throttled(time.Minute), ok, 200, seconds(0, 60)},
		"Retry-After too long":    {fetchtest.Throttled(time.Hour), ok, 429, seconds(0)},
		"a 404":                   {fetchtest.Status(404), ok, 404, seconds(0)},
		"a block":                 {fetchtest.Status(430), ok, 430, seconds(0)},
		"a challenge":             {fetchtest.Throttled(time.Second).With("Cf-Mitigated", "challenge"), ok, 429, seconds(0)},
		"a challenge in the body": {fetchtest.Page{Status: 503, Body: "window._cf_chl_opt"}, ok, 503, seconds(0)},
	} {
		t.Run(name, func(t *testing.T) {
			withBot(t, storeRules+"retries: 2\npace: {host: {every: 5s}}", func(t *testing.T, r *rig) {
				r.page("/", fetchtest.Sequence(c.first, c.then))
				assert.Equal(t, c.status, r.get(shop))
				assert.Equal(t, c.want, r.Log().Path("/").Offsets())
			})
		})
	}
}

func TestPostIsNotRetried(t *testing.T) {
	withBot(t, allowAll+"retries: 2\nmethods: [GET, POST]", func(t *testing.T, r *rig) {
		r.page("/", fetchtest.Status(502))
		resp, err := r.client.Post(shop, "text/plain", strings.NewReader("once"))
		require.NoError(t, err)
		resp.Body.Close()
		assert.Len(t, r.Log().Path("/"), 1)
	})
}

// A brokenState fails every call.
type brokenState struct{}

func (brokenState) Apply(context.Context, state.Op) (state.Reply, error) {
	return state.Reply{}, errors.New("i/o timeout")
}

func TestBrokenStateSendsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, allowAll, fetch.Config{State: brokenState{}})
		assert.Contains(t, r.refused(fetch.RuleState, shop).Detail, "i/o timeout")
		assert.Empty(t, r.Log())
	})
}

// A flakyState is a shared state that can be taken down.
type flakyState struct {
	state.Memory
	down atomic.Bool
}

func (s *flakyState) Apply(ctx context.Context, op state.Op) (state.Reply, error) {
	if s.down.Load() {
		return brokenState{}.Apply(ctx, op)
	}
	return s.Memory.Apply(ctx, op)
}

func TestAPauseThatTheStateMissedOutlastsAReload(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared := new(flakyState)
		r := newRig(t, allowAll, fetch.Config{State: shared})
		r.page("/busy", http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			shared.down.Store(true)
			fetchtest.Throttled(time.Hour).ServeHTTP(w, req)
		}))
		r.get(shop + "/busy")
		require.NoError(t, r.bot.Reload(parse(t, allowAll)))
		time.Sleep(10 * time.Minute)
		shared.down.Store(false)

		r.refused(fetch.RuleWait, shop)
		assert.Len(t, r.Log(), 2)
	})
}

func debugLogger(w io.Writer) *slog.Logger {
	return slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{Level: slog.LevelDebug, ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey || a.Key == "method" || a.Key == "purpose" {
			return slog.Attr{}
		}
		return a
	}}))
}

func TestEventsTellTheStory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var logged bytes.Buffer
		r := newRig(t, "allow: [{path: /}]", fetch.Config{Observe: fetch.Log(debugLogger(&logged))})
		r.page("/", fetchtest.Throttled(time.Minute))
		r.get(shop)
		r.refused(fetch.RuleAllow, shop+"/x")
		assert.Equal(t, `level=DEBUG msg=allowed url=/robots.txt detail="robots.txt is due"
level=DEBUG msg=sent url=/robots.txt
level=INFO msg=replied url=/robots.txt status=404
level=DEBUG msg=allowed url=/ detail="policy: allow /; robots.txt: allowed: the site has no robots.txt"
level=DEBUG msg=waiting url=/ duration=1s detail="the host's pace"
level=DEBUG msg=sent url=/ duration=1s
level=INFO msg=replied url=/ status=429
level=WARN msg=paused url=/ duration=1m0s
level=INFO msg=refused url=/x rule=allow detail="no allow rule of the policy matches /x"
`, strings.ReplaceAll(logged.String(), shop, ""))
	})
}
