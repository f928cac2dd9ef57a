package signing_test

import (
	"crypto/ed25519"
	"encoding/base64"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/botiquette/botiquette/signing"
)

var (
	forms        = []signing.Form{signing.FormString, signing.FormDictionary, signing.FormDirectory}
	noncePattern = regexp.MustCompile(`nonce="([^"]*)"`)
)

func nonceOf(req *http.Request) string {
	return noncePattern.FindStringSubmatch(req.Header.Get("Signature-Input"))[1]
}

func requireRequestSigned(t *testing.T, key testKey, req *http.Request, lines ...string) {
	t.Helper()
	require.Len(t, req.Header["Signature"], 1)
	requireSigned(t, key, req.Header.Get("Signature-Input"), req.Header.Get("Signature"), lines...)
}

func TestEachFormOnTheWire(t *testing.T) {
	const directory = `"https://bot.example/.well-known/http-message-signatures-directory"`
	for _, c := range []struct {
		form                     signing.Form
		agent, header, component string
	}{
		{"", agent, `"https://bot.example"`, `"signature-agent"`},
		{"string", "https://Bot.Example:443/", `"https://bot.example"`, `"signature-agent"`},
		{"string", agent + signing.DirectoryPath, `"https://bot.example"`, `"signature-agent"`},
		{"string", "http://127.0.0.1:8080", `"http://127.0.0.1:8080"`, `"signature-agent"`},
		{"dictionary", agent, `sig1="https://bot.example"`, `"signature-agent";key="sig1"`},
		{"directory", agent, `sig1=` + directory, `"signature-agent";key="sig1"`},
		{"directory", agent + "/keys?v=2", `sig1="https://bot.example/keys?v=2"`, `"signature-agent";key="sig1"`},
	} {
		synctest.Test(t, func(t *testing.T) {
			key, site := newKey(t), newSite(t)
			get(t, &signing.Transport{Base: site, Key: key.Key, Agent: c.agent, Form: c.form}, "https://shop.example/products.json")

			got := site.last()
			assert.Equal(t, []string{c.header}, got.Header["Signature-Agent"])
			assert.Equal(t, `sig1=("@authority" `+c.component+`);created=946684800;expires=946684860;nonce="`+nonceOf(got)+
				`";alg="ed25519";tag="web-bot-auth";keyid="`+key.ID()+`"`, got.Header.Get("Signature-Input"))
			nonce, err := base64.StdEncoding.DecodeString(nonceOf(got))
			require.NoError(t, err)
			assert.Len(t, nonce, 64)
			requireRequestSigned(t, key, got, `"@authority": shop.example`, c.component+": "+strings.TrimPrefix(c.header, "sig1="))
		})
	}
}

func TestWhatIsSignedIsWhatArrives(t *testing.T) {
	key, site := newKey(t), newSite(t)
	transport := &signing.Transport{Base: site, Key: key.Key, Agent: agent, Cover: []string{"@path", "@method", "@path"}}
	for _, c := range []struct{ url, host, authority, path string }{
		{"https://A.Example:443", "", "a.example", "/"},
		{"http://a.example:80/a%2Fb/ü c#part", "", "a.example", "/a/b/%C3%BC%20c"},
		{"https://a.example:80/a%2Fb", "", "a.example:80", "/a%2Fb"},
		{"https://Bücher.example./", "", "xn--bcher-kva.example", "/"},
		{"https://[2001:DB8:0::1]:8443/", "", "[2001:db8::1]:8443", "/"},
		{"https://user:password@a.example/?a;b=%zz&c=%", "", "a.example", "/"},
		{"https://a.example/", "Virtual.Example", "virtual.example", "/"},
	} {
		u, err := url.Parse(c.url)
		require.NoError(t, err)
		resp, err := transport.RoundTrip(&http.Request{URL: u, Host: c.host})
		require.NoError(t, err, c.url)
		resp.Body.Close()

		got := site.last()
		assert.Equal(t, c.authority, got.Host)
		assert.Equal(t, u.RequestURI(), got.RequestURI)
		requireRequestSigned(t, key, got, `"@authority": `+c.authority, `"@method": GET`, `"@path": `+c.path, `"signature-agent": "https://bot.example"`)
	}
}

func TestEachRedirectHopIsSignedAfresh(t *testing.T) {
	key, site := newKey(t), newSite(t)
	client := &http.Client{Transport: &signing.Transport{Base: site, Key: key.Key, Agent: agent}}
	req, err := http.NewRequest(http.MethodGet, "https://a.example/?to="+url.QueryEscape("/again?to=https://B.example:443/"), nil)
	require.NoError(t, err)
	// net/http copies the caller's headers to every hop.
	req.Header = http.Header{"Signature": {"stale"}, "signature-input": {"stale"}, "SIGNATURE-AGENT": {"stale"}, "Accept": {"text/html"}}
	before := req.Clone(req.Context())
	resp, err := client.Do(req)
	require.NoError(t, err)
	resp.Body.Close()

	require.Len(t, site.log(), 3)
	nonces := map[string]bool{}
	for i, host := range []string{"a.example", "a.example", "b.example"} {
		got := site.log()[i]
		requireRequestSigned(t, key, got, `"@authority": `+host, `"signature-agent": "https://bot.example"`)
		assert.Len(t, got.Header["Signature-Input"], 1)
		assert.Len(t, got.Header["Signature-Agent"], 1)
		assert.Equal(t, "text/html", got.Header.Get("Accept"))
		nonces[nonceOf(got)] = true
	}
	assert.Len(t, nonces, 3)
	assert.Equal(t, before, req, "the caller's request changed")
}

func TestConcurrentRequestsShareNoNonce(t *testing.T) {
	key, site := newKey(t), newSite(t)
	transport := &signing.Transport{Base: site, Key: key.Key, Agent: agent}
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			for range 25 {
				get(t, transport, "http://shop.example/")
			}
		})
	}
	wg.Wait()

	verifier := trusting(key)
	require.Len(t, site.log(), 200)
	for _, req := range site.log() {
		wg.Go(func() { assert.Equal(t, signing.Verified, verifier.Verify(req).Status) })
	}
	wg.Wait()
}

func TestAnySignedRequestVerifies(t *testing.T) {
	key, site := newKey(t), newSite(t)
	verifier := trusting(key)
	rapid.Check(t, func(t *rapid.T) {
		transport := &signing.Transport{
			Base: site, Key: key.Key, Agent: agent,
			Form:  rapid.SampledFrom(forms).Draw(t, "form"),
			Cover: rapid.SliceOfN(rapid.SampledFrom([]string{"@method", "@path"}), 0, 2).Draw(t, "cover"),
		}
		target := rapid.StringMatching(`https?://[aBü]\.Example\.?(:80|:443|:8080)?(/([aZü .;:@|"\[*+]|%2[fF]|%41|%c3){0,4}){0,3}(\?[a;&=%z+]{0,6})?`).Draw(t, "url")
		req, err := http.NewRequest(rapid.SampledFrom([]string{"GET", "HEAD", "POST"}).Draw(t, "method"), target, nil)
		require.NoError(t, err)
		resp, err := transport.RoundTrip(req)
		require.NoError(t, err)
		resp.Body.Close()
		require.Equal(t, signing.Result{Status: signing.Verified, Agent: agent, KeyID: key.ID()}, verifier.Verify(site.last()))
	})
}

type countedBody struct {
	io.Reader
	closes int
}

func (b *countedBody) Close() error { b.closes++; return nil }

func TestBadTransportSendsNothing(t *testing.T) {
	key, site := newKey(t).Key, newSite(t)
	for want, transport := range map[string]*signing.Transport{
		"the key is empty":                {Agent: agent},
		"get one from GenerateKey":        {Key: new(signing.Key), Agent: agent},
		"get one from ParseMerchant":      {Merchant: new(signing.Merchant)},
		"not an https URL such as":        {Key: key},
		"such as https://bot.example":     {Key: key, Agent: "bot.example"},
		"is not an https URL":             {Key: key, Agent: "https://user:hunter2@bot.example"},
		"plain http, which is only for":   {Key: key, Agent: "http://bot.example"},
		"only the directory form":         {Key: key, Agent: agent + "/about"},
		`there is no form "B"`:            {Key: key, Agent: agent, Form: "B"},
		`cannot cover "@query"; use @met`: {Key: key, Agent: agent, Cover: []string{"@query"}},
	} {
		transport.Base = site
		body := &countedBody{Reader: strings.NewReader("body")}
		_, err := transport.RoundTrip(httptest.NewRequest(http.MethodPost, "https://shop.example/", body))
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
		assert.Equal(t, err, transport.Validate())
		assert.Equal(t, 1, body.closes, want)
	}
	assert.Empty(t, site.log())
}

type idleCloser struct {
	http.RoundTripper
	closed bool
}

func (c *idleCloser) CloseIdleConnections() { c.closed = true }

func TestCloseIdleConnectionsReachesBase(t *testing.T) {
	base := new(idleCloser)
	(&http.Client{Transport: &signing.Transport{Base: base}}).CloseIdleConnections()
	assert.True(t, base.closed)
}

// BenchmarkSign alternates a whole RoundTrip with bare Ed25519 over a
// signature base of the same size, so that noise falls on both alike.
func BenchmarkSign(b *testing.B) {
	for _, form := range forms {
		b.Run(string(form), func(b *testing.B) {
			key, resp := newKey(b), new(http.Response)
			var sent *http.Request
			transport := &signing.Transport{Key: key.Key, Agent: agent, Form: form, Base: roundTripFunc(func(req *http.Request) (*http.Response, error) {
				sent = req
				return resp, nil
			})}
			req := httptest.NewRequest(http.MethodGet, "https://shop.example/products.json?page=2", nil)
			req.Header = http.Header{"User-Agent": {"StoreWatch/1.0 (+https://bot.example/about)"}, "Accept": {"application/json"}}
			sign := func() {
				if _, err := transport.RoundTrip(req); err != nil {
					b.Fatal(err)
				}
			}
			sign()
			base := []byte(`"@authority": shop.example` + "\n" + `"signature-agent": ` + sent.Header.Get("Signature-Agent") + "\n" +
				`"@signature-params": ` + strings.TrimPrefix(sent.Header.Get("Signature-Input"), "sig1="))
			compare(b, sign, func() { ed25519.Sign(key.private, base) })
		})
	}
}
