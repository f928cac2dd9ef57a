package signing_test

import (
	"crypto/ed25519"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/internal/layer"
	"github.com/botiquette/botiquette/signing"
)

// A paste is a crawler-access signature, made by a key that stands for Shopify's.
type paste struct {
	shopify          testKey
	input, signature string
}

func newPaste(t testing.TB, host string, lifetime time.Duration) paste {
	key, h := newKey(t), http.Header{}
	handSigned{
		lines: []string{`"@authority": ` + host, `"signature-agent": "https://shopify.com"`},
		params: fmt.Sprintf(`;keyid=%q;nonce="a+b/c==";tag="web-bot-auth";created=%d;expires=%d`,
			key.ID(), time.Now().Unix(), time.Now().Add(lifetime).Unix()),
	}.addTo(h, key)
	return paste{key, h.Get("Signature-Input"), h.Get("Signature")}
}

func (p paste) headers() string {
	return "Signature-Input: " + p.input + "\nSignature: " + p.signature + "\nSignature-Agent: \"https://shopify.com\"\n"
}

func (p paste) merchant(t *testing.T, host string) *signing.Merchant {
	m, err := signing.ParseMerchant(host, p.headers())
	require.NoError(t, err)
	return m
}

func (p paste) assertOn(t *testing.T, req *http.Request, name string) {
	t.Helper()
	assert.Equal(t, []string{p.input}, req.Header["Signature-Input"], name)
	assert.Equal(t, []string{p.signature}, req.Header["Signature"], name)
	assert.Equal(t, []string{`"https://shopify.com"`}, req.Header["Signature-Agent"], name)
}

func TestMerchantSignatureAsPeoplePasteIt(t *testing.T) {
	p, site := newPaste(t, "shop.example", time.Hour), newSite(t)
	for name, pasted := range map[string]string{
		"headers":        p.headers(),
		"values alone":   p.signature + "\n" + p.input,
		"values in line": p.input + " " + p.signature + ` "https://shopify.com"`,
		"admin page": "Crawler access\nAudit (https://shop.example)\nExpires Mar 3\nSignature\n" + p.signature + "\nCopy\nSignature-Input\n" +
			p.input + "\nCopy\nSignature-Agent\n\"https://shopify.com\"\nCopy\n",
		"below the store's URL": "\"https://shop.example\"\n" + p.input + "\n" + p.signature,
		"table":                 strings.ReplaceAll(p.headers(), ": ", "\t"),
		"lower-case names":      strings.ReplaceAll(p.headers(), "Signature", "signature"),
		"agent without quotes":  strings.ReplaceAll(p.headers(), `"https://shopify.com"`, "https://shopify.com"),
		"Notepad":               utf16(t, strings.ReplaceAll(p.headers(), "\n", "\r\n")),
		"word processor":        strings.NewReplacer(`="`, `=“`, `"`, `”`, " ", "\u00a0").Replace(p.headers()),
		"wrapped by mail":       strings.ReplaceAll(p.input, ";", ";\n  ") + "\n" + p.signature[:50] + "\n" + p.signature[50:],
		"curl":                  "curl -H 'Signature-Input: " + p.input + "' \\\n -H 'Signature: " + p.signature + "' https://shop.example/",
		"JSON":                  fmt.Sprintf(`{"Signature-Input":%q,"Signature":%q,"Signature-Agent":"\"https://shopify.com\""}`, p.input, p.signature),
		"environment":           "SIGNATURE_INPUT=" + p.input + "\nSIGNATURE=" + p.signature,
		"chat":                  "input `" + p.input + "`, signature `" + p.signature + "`",
		"in a sentence":         "The input is " + p.input + ". The signature is " + p.signature + ".",
		"pasted twice":          p.headers() + p.headers(),
	} {
		m, err := signing.ParseMerchant(" https://Shop.Example/products/hat ", pasted)
		if assert.NoError(t, err, name) {
			assert.Equal(t, "shop.example", m.Host())
			get(t, &signing.Transport{Base: site, Merchant: m}, "https://shop.example/")
			p.assertOn(t, site.last(), name)
		}
	}
}

func TestBadMerchantSignatureNamesCause(t *testing.T) {
	p, other := newPaste(t, "shop.example", time.Hour), newPaste(t, "www.shop.example", time.Hour)
	for pasted, want := range map[string]string{
		"":      "found no Signature-Input value",
		p.input: "found no Signature value",
		p.input + "\n" + p.signature[:40] + "…":                          "found no Signature value",
		p.input + "\n" + p.signature[:46] + ":":                          "lost or gained characters",
		p.input + "\nsig2" + p.signature[4:]:                             "different labels",
		p.headers() + other.headers():                                    "found 2 Signature-Input values",
		p.headers() + strings.Repeat(" ", 64<<10):                        "over 64 KiB",
		strings.Replace(p.headers(), `agent")`, `agent";key="sig1")`, 1): "dictionary",
	} {
		_, err := signing.ParseMerchant("shop.example", pasted)
		if assert.ErrorContains(t, err, want) {
			assert.ErrorContains(t, err, "Online Store > Preferences > Crawler access")
			assert.NotContains(t, err.Error(), p.signature[6:20])
		}
	}
	for cut := range len(p.input) {
		_, err := signing.ParseMerchant("shop.example", p.input[:cut]+"\n"+p.signature)
		assert.Error(t, err, "accepted %s", p.input[:cut])
	}
	_, err := signing.ParseMerchant(p.headers(), "shop.example")
	assert.EqualError(t, err, "signing: merchant signature: the host is not a domain such as shop.example")
}

func TestMerchantSignatureGoesToItsHostAlone(t *testing.T) {
	key, p, site := newKey(t), newPaste(t, "shop.example", time.Hour), newSite(t)
	signed := &signing.Transport{Base: site, Key: key.Key, Agent: agent, Merchant: p.merchant(t, "shop.example")}
	keyless := &signing.Transport{Base: site, Merchant: signed.Merchant}

	for _, other := range []string{"https://www.shop.example", "https://shop.example:8443", "http://shop.example", "https://shop.example.cdn.example"} {
		for _, transport := range []*signing.Transport{signed, keyless} {
			resp := get(t, transport, "https://SHOP.example:443/?to="+other+"/?to=https://shop.example/back")
			hops := site.log()[len(site.log())-3:]
			p.assertOn(t, hops[0], other)
			p.assertOn(t, hops[2], other)
			assert.NotContains(t, fmt.Sprint(hops[1].Header), p.signature)
			if transport == signed {
				assert.Equal(t, signing.Verified, trusting(key).Verify(hops[1]).Status, other)
			} else {
				assert.NotContains(t, fmt.Sprint(hops[1].Header), "Signature")
			}
			assert.Empty(t, resp.Request.Header["Signature"], "the reply would show the secret in a log")
		}
	}

	// The Host header and the URL must both be the merchant's.
	for target, host := range map[string]string{"https://cdn.example/": "shop.example", "https://shop.example/": "cdn.example"} {
		req, err := http.NewRequest(http.MethodGet, target, nil)
		require.NoError(t, err)
		req.Host = host
		req.Header.Set("Signature", p.signature)
		resp, err := keyless.RoundTrip(req)
		require.NoError(t, err)
		resp.Body.Close()
		assert.Empty(t, site.last().Header["Signature"])
	}
}

func TestMerchantSignatureOnLoopback(t *testing.T) {
	site := new(site)
	server := httptest.NewServer(site)
	defer server.Close()
	p := newPaste(t, server.Listener.Addr().String(), 90*24*time.Hour)
	transport := &signing.Transport{Base: server.Client().Transport, Merchant: p.merchant(t, server.URL)}
	verifier := &signing.Verifier{
		Offline: true, AllowReplay: true, MaxLifetime: 92 * 24 * time.Hour,
		Keys: map[string][]ed25519.PublicKey{"https://shopify.com": {p.shopify.Public()}},
	}
	for range 2 {
		get(t, transport, server.URL)
		assert.Equal(t, signing.Result{Status: signing.Verified, Agent: "https://shopify.com", KeyID: p.shopify.ID()}, verifier.Verify(site.last()))
	}
}

func TestExpiredMerchantSignatureIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site, m := newSite(t), newPaste(t, "shop.example", 24*time.Hour).merchant(t, "shop.example")
		transport := &signing.Transport{Base: site, Key: newKey(t).Key, Agent: agent, Merchant: m}
		synctest.Sleep(24*time.Hour - time.Second)
		get(t, transport, "https://shop.example/")
		synctest.Sleep(time.Second)

		body := &countedBody{Reader: strings.NewReader("body")}
		_, err := transport.RoundTrip(httptest.NewRequest(http.MethodPost, "https://shop.example/", body))
		assert.Equal(t, &signing.ExpiredError{Host: "shop.example", Expired: m.Expires()}, err)
		assert.Equal(t, err, m.Check())
		assert.ErrorContains(t, err, "expired on 2000-01-02 at 00:00 UTC; ask the merchant for a new one")
		assert.True(t, layer.Refused(err))
		assert.Equal(t, 1, body.closes)
		assert.Len(t, site.log(), 1)

		get(t, transport, "https://other.example/")
	})
}

func FuzzParseMerchant(f *testing.F) {
	p := newPaste(f, "shop.example", time.Hour)
	f.Add(p.headers())
	f.Add(p.input + `;a=%"x";b=@1` + p.signature)
	f.Add(p.input + ";a=@ " + p.signature)
	f.Add(p.input + ";a=% " + p.signature)
	f.Fuzz(func(t *testing.T, pasted string) {
		m, err := signing.ParseMerchant("shop.example", pasted)
		if err != nil || m.Check() != nil {
			return
		}
		get(t, &signing.Transport{Merchant: m, Base: roundTripFunc(func(req *http.Request) (*http.Response, error) {
			for _, name := range []string{"Signature", "Signature-Input", "Signature-Agent"} {
				require.Regexp(t, `^[ -~]+$`, req.Header.Get(name))
			}
			return &http.Response{Body: http.NoBody}, nil
		})}, "https://shop.example/")
	})
}
