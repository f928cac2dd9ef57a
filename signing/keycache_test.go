package signing_test

import (
	"context"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/signing"
)

// An origin serves every agent's directory and counts the fetches.
type origin struct {
	http.RoundTripper
	handler atomic.Pointer[http.Handler]
	fetches atomic.Int32
}

func newOrigin(t *testing.T) *origin {
	o := new(origin)
	o.RoundTripper = httptest.NewTestServer(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		o.fetches.Add(1)
		(*o.handler.Load()).ServeHTTP(w, r)
	})).Client().Transport
	return o
}

func (o *origin) serve(h http.Handler) { o.handler.Store(&h) }

func reply(header http.Header, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		maps.Copy(w.Header(), header)
		fmt.Fprint(w, body)
	}
}

func slow(d time.Duration, next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-time.After(d):
			next.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	}
}

func TestDirectoriesInTheWild(t *testing.T) {
	key := newKey(t)
	set := func(keys ...string) string { return `{"keys":[` + strings.Join(keys, ",") + `]}` }
	good := set(key.jwk(""))
	for name, c := range map[string]struct {
		handler http.Handler
		keyID   string
		want    string
	}{
		"no kid":                {reply(nil, good), key.ID(), ""},
		"short kid":             {reply(nil, set(newKey(t).jwk(`,"kid":"a"`), key.jwk(`,"kid":"b","alg":"EdDSA"`))), "b", ""},
		"thumbprint beats kid":  {reply(nil, set(newKey(t).jwk(`,"kid":"`+key.ID()+`"`), key.jwk(""))), key.ID(), ""},
		"bare JWK":              {reply(nil, key.jwk("")), key.ID(), ""},
		"BOM":                   {reply(nil, "\ufeff"+good), key.ID(), ""},
		"nbf in milliseconds":   {reply(nil, set(key.jwk(`,"nbf":946684000000`))), key.ID(), ""},
		"among unusable keys":   {reply(nil, set(`{"kty":"RSA"}`, `7`, `{"kty":"OKP","crv":"Ed25519","x":1}`, key.jwk(""))), key.ID(), ""},
		"64 keys":               {reply(nil, set(strings.Repeat("{},", 63)+key.jwk(""))), key.ID(), ""},
		"64 KiB":                {reply(nil, good+strings.Repeat(" ", 64<<10-len(good))), key.ID(), ""},
		"slow":                  {slow(4*time.Second, reply(nil, good)), key.ID(), ""},
		"65 keys":               {reply(nil, set(strings.Repeat("{},", 64)+key.jwk(""))), key.ID(), "the limit is 64"},
		"over 64 KiB":           {reply(nil, good+strings.Repeat(" ", 64<<10-len(good)+1)), key.ID(), "over 64 KiB"},
		"too slow":              {slow(6*time.Second, reply(nil, good)), key.ID(), "deadline exceeded"},
		"no keys":               {reply(nil, set()), key.ID(), "no such Ed25519 key"},
		"short key":             {reply(nil, set(`{"kty":"OKP","crv":"Ed25519","x":"AAAA","kid":"a"}`)), "a", "no such Ed25519 key"},
		"key not yet valid":     {reply(nil, set(key.jwk(`,"nbf":946690000`))), key.ID(), "no such Ed25519 key"},
		"key no longer valid":   {reply(nil, set(key.jwk(`,"exp":946680000`))), key.ID(), "no such Ed25519 key"},
		"private key published": {reply(nil, set(key.jwk(`,"d":"`+key.d()+`"`))), key.ID(), "no such Ed25519 key"},
		"HTML":                  {reply(nil, "<!doctype html>"), key.ID(), "not a JSON key set"},
		"other JSON":            {reply(nil, `{"error":"gone"}`), key.ID(), "not a JSON key set"},
		"not found":             {http.NotFoundHandler(), key.ID(), "answered 404"},
		"redirect":              {http.RedirectHandler("https://www.bot.example/", http.StatusFound), key.ID(), "a redirect is not followed"},
	} {
		synctest.Test(t, func(t *testing.T) {
			origin := newOrigin(t)
			origin.serve(c.handler)
			got := (&signing.Verifier{Base: origin}).Verify(handSigned{params: params(c.keyID, 0, time.Minute)}.request(key))
			if c.want == "" {
				assert.Equal(t, signing.Result{Status: signing.Verified, Agent: agent, KeyID: c.keyID}, got, name)
			} else {
				assert.Equal(t, signing.Unverified, got.Status, name)
				assert.ErrorContains(t, got.Err, c.want, name)
			}
			assert.EqualValues(t, 1, origin.fetches.Load(), name)
		})
	}
}

func TestKeysAreCachedAsTheHeadersSay(t *testing.T) {
	key := newKey(t)
	for _, c := range []struct {
		header http.Header
		fresh  time.Duration
	}{
		{nil, time.Hour},
		{http.Header{"Cache-Control": {"public", "Max-Age=600"}}, 10 * time.Minute},
		{http.Header{"Cache-Control": {"max-age=600"}, "Age": {"540"}}, time.Minute},
		{http.Header{"Expires": {"Sat, 01 Jan 2000 00:05:00 GMT"}}, 5 * time.Minute},
		{http.Header{"Cache-Control": {"max-age=600"}, "Expires": {"0"}}, 10 * time.Minute},
		{http.Header{"Cache-Control": {"max-age=99999999999999999999"}}, 24 * time.Hour},
		{http.Header{"Cache-Control": {"max-age=600, no-store"}}, 10 * time.Second},
		{http.Header{"Expires": {"0"}}, 10 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			origin := newOrigin(t)
			verifier := &signing.Verifier{Base: origin}
			origin.serve(reply(c.header, key.jwk("")))
			require.NoError(t, verifier.Verify(handSigned{}.request(key)).Err)
			origin.serve(reply(nil, `{"keys":[]}`))

			synctest.Sleep(c.fresh - time.Second)
			assert.NoError(t, verifier.Verify(handSigned{}.request(key)).Err, c.header)
			synctest.Sleep(time.Second)
			assert.ErrorIs(t, verifier.Verify(handSigned{}.request(key)).Err, signing.ErrUnknownKey, c.header)
		})
	}
}

func TestUnknownKeyIsLookedForButNotOften(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		old, next, origin := newKey(t), newKey(t), newOrigin(t)
		verifier := &signing.Verifier{Base: origin}
		origin.serve(signing.Directory(agent, old.Key))
		for range 60 {
			assert.ErrorIs(t, verifier.Verify(handSigned{}.request(next)).Err, signing.ErrUnknownKey)
			synctest.Sleep(time.Second)
		}
		assert.EqualValues(t, 6, origin.fetches.Load())

		origin.serve(signing.Directory(agent, old.Key, next.Key))
		assert.NoError(t, verifier.Verify(handSigned{}.request(next)).Err)
	})
}

func TestKeysOutliveAnOutageByADay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		key, origin := newKey(t), newOrigin(t)
		verifier := &signing.Verifier{Base: origin}
		verify := func() error { return verifier.Verify(handSigned{}.request(key)).Err }
		origin.serve(signing.Directory(agent, key.Key))
		require.NoError(t, verify())

		origin.serve(http.NotFoundHandler())
		synctest.Sleep(25*time.Hour - 30*time.Second)
		assert.NoError(t, verify())
		synctest.Sleep(30 * time.Second)
		assert.ErrorIs(t, verify(), signing.ErrNoKeys)
		assert.EqualValues(t, 2, origin.fetches.Load(), "a failure is remembered for a minute")

		origin.serve(signing.Directory(agent, key.Key))
		synctest.Sleep(30 * time.Second)
		assert.NoError(t, verify())
	})
}

func TestCallersShareAFetchThatNoneCanCancel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		key, origin := newKey(t), newOrigin(t)
		verifier := &signing.Verifier{Base: origin}
		origin.serve(slow(2*time.Second, signing.Directory(agent, key.Key)))

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		assert.ErrorIs(t, verifier.Verify(handSigned{}.request(key).WithContext(ctx)).Err, context.DeadlineExceeded)
		var wg sync.WaitGroup
		for range 20 {
			wg.Go(func() { assert.NoError(t, verifier.Verify(handSigned{}.request(key)).Err) })
		}
		wg.Wait()
		assert.EqualValues(t, 1, origin.fetches.Load())
	})
}

func TestMadeUpAgentsCostLittleAndDisplaceNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		key := newKey(t)
		var fetches atomic.Int32
		verifier := &signing.Verifier{Base: roundTripFunc(func(req *http.Request) (*http.Response, error) {
			fetches.Add(1)
			w := httptest.NewRecorder()
			if req.Host == "bot.example" {
				signing.Directory(agent, key.Key).ServeHTTP(w, req)
			} else {
				slow(time.Second, http.NotFoundHandler()).ServeHTTP(w, req)
			}
			return w.Result(), nil
		})}
		madeUp := func(i int) error {
			req := httptest.NewRequest(http.MethodGet, "https://shop.example/", nil)
			req.Header.Set("Signature-Agent", fmt.Sprintf(`"https://%d.example"`, i))
			req.Header.Set("Signature-Input", `sig1=("@authority" "signature-agent")`+params("a", 0, time.Minute))
			req.Header.Set("Signature", "sig1=:AAAA:")
			return verifier.Verify(req).Err
		}
		require.NoError(t, verifier.Verify(handSigned{}.request(key)).Err)

		var wg sync.WaitGroup
		for i := range 200 {
			wg.Go(func() { assert.ErrorIs(t, madeUp(-i), signing.ErrNoKeys) })
		}
		wg.Wait()
		assert.EqualValues(t, 1+64, fetches.Swap(0))

		for i := range 1100 {
			require.ErrorIs(t, madeUp(i+1), signing.ErrNoKeys)
		}
		require.NoError(t, verifier.Verify(handSigned{}.request(key)).Err)
		assert.EqualValues(t, 1100, fetches.Load(), "the real agent's keys were fetched again")
	})
}

func TestLoopbackDirectoryNeedsAllowPrivate(t *testing.T) {
	key := newKey(t)
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(nil)
	address := server.Listener.Addr().String()
	server.Config.Handler = signing.Directory("http://"+address, key.Key)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	defer server.Close()

	for scheme, want := range map[string]string{"http": "private addresses are not allowed", "https": "is not a public address"} {
		got := new(signing.Verifier).Verify(handSigned{agent: `"` + scheme + "://" + address + `"`}.request(key))
		assert.Equal(t, signing.Unverified, got.Status)
		assert.ErrorContains(t, got.Err, want)
	}
	assert.Zero(t, connections.Load())

	site, verifier := newSite(t), &signing.Verifier{AllowPrivate: true}
	for _, form := range forms {
		get(t, &signing.Transport{Base: site, Key: key.Key, Agent: server.URL, Form: form}, "http://shop.example/")
		assert.Equal(t, signing.Result{Status: signing.Verified, Agent: server.URL, KeyID: key.ID()}, verifier.Verify(site.last()), form)
	}
	assert.EqualValues(t, 1, connections.Load(), "the three forms name one directory")
}
