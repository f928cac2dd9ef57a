package signing_test

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/botiquette/botiquette/signing"
)

const agent = "https://bot.example"

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A testKey is a key whose secret the test knows.
type testKey struct {
	*signing.Key
	private ed25519.PrivateKey
}

func newKey(t testing.TB) testKey {
	t.Helper()
	_, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	key, err := signing.ParseKey([]byte(pkcs8(t, private)))
	require.NoError(t, err)
	return testKey{key, private}
}

func pkcs8(t testing.TB, private any) string {
	t.Helper()
	der, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
}

func (k testKey) x() string { return base64.RawURLEncoding.EncodeToString(k.Public()) }
func (k testKey) d() string { return base64.RawURLEncoding.EncodeToString(k.private.Seed()) }

// jwk returns the public key, with more members if given.
func (k testKey) jwk(more string) string {
	return fmt.Sprintf(`{"kty":"OKP","crv":"Ed25519","x":%q%s}`, k.x(), more)
}

// trusting returns a verifier that knows agent's key and fetches nothing.
func trusting(key testKey) *signing.Verifier {
	return &signing.Verifier{Offline: true, Keys: map[string][]ed25519.PublicKey{agent: {key.Public()}}}
}

// handSigned makes a signature from the lines of its signature base, with no
// help from the code under test. The zero value is a good request in the string form.
type handSigned struct {
	url, agent, label string
	lines             []string
	params            string
}

func params(keyID string, created, expires time.Duration) string {
	now := time.Now()
	return fmt.Sprintf(`;created=%d;expires=%d;keyid=%q;nonce=%q;tag="web-bot-auth"`, now.Add(created).Unix(), now.Add(expires).Unix(), keyID, rand.Text())
}

func (h handSigned) request(key testKey) *http.Request {
	req := httptest.NewRequest(http.MethodGet, cmp.Or(h.url, "https://shop.example/"), nil)
	h.addTo(req.Header, key)
	return req
}

func (h handSigned) addTo(header http.Header, key testKey) {
	h.agent, h.label = cmp.Or(h.agent, `"`+agent+`"`), cmp.Or(h.label, "sig1")
	if h.lines == nil {
		h.lines = []string{`"@authority": shop.example`, `"signature-agent": ` + h.agent}
	}
	var components []string
	var base strings.Builder
	for _, line := range h.lines {
		name, _, _ := strings.Cut(line, ": ")
		components = append(components, name)
		base.WriteString(line + "\n")
	}
	input := "(" + strings.Join(components, " ") + ")" + cmp.Or(h.params, params(key.ID(), 0, time.Minute))
	base.WriteString(`"@signature-params": ` + input)
	header.Add("Signature-Agent", h.agent)
	header.Add("Signature-Input", h.label+"="+input)
	header.Add("Signature", h.label+"=:"+base64.StdEncoding.EncodeToString(ed25519.Sign(key.private, []byte(base.String())))+":")
}

// requireSigned checks a member of Signature against a signature base built by hand.
func requireSigned(t *testing.T, key testKey, input, signature string, lines ...string) {
	t.Helper()
	_, input, _ = strings.Cut(input, "=")
	_, signature, _ = strings.Cut(signature, "=")
	raw, err := base64.StdEncoding.DecodeString(strings.Trim(signature, ":"))
	require.NoError(t, err)
	base := strings.Join(lines, "\n") + "\n" + `"@signature-params": ` + input
	require.True(t, ed25519.Verify(key.Public(), []byte(base), raw), "the signature is not over:\n%s", base)
}

// A site answers for every host and records what arrives. It redirects to the
// URL in the parameter "to".
type site struct {
	http.RoundTripper
	mu       sync.Mutex
	received []*http.Request
}

func newSite(t *testing.T) *site {
	s := new(site)
	s.RoundTripper = httptest.NewTestServer(t, s).Client().Transport
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.received = append(s.received, r.Clone(context.Background()))
	s.mu.Unlock()
	if to := r.URL.Query().Get("to"); to != "" {
		http.Redirect(w, r, to, http.StatusFound)
	}
}

func (s *site) log() []*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.received
}

func (s *site) last() *http.Request { return s.log()[len(s.log())-1] }

func get(t testing.TB, rt http.RoundTripper, url string) *http.Response {
	t.Helper()
	resp, err := (&http.Client{Transport: rt}).Get(url)
	require.NoError(t, err)
	require.NoError(t, resp.Body.Close())
	return resp
}

func getDirectory(h http.Handler, origin string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, httptest.NewRequest(http.MethodGet, origin+signing.DirectoryPath, nil))
	return w
}

func writeFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "bot.key")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

// compare times ours against bare Ed25519 in alternating batches. It reports
// the ratio of the totals, and the median ratio of a batch, which a busy
// machine disturbs less but which leaves out most garbage collection.
func compare(b *testing.B, ours, bare func()) {
	const batch = 20
	timed := func(f func()) float64 {
		start := time.Now()
		for range batch {
			f()
		}
		return float64(time.Since(start)) / batch
	}
	var oursTotal, bareTotal float64
	var ratios []float64
	for b.Loop() {
		x, y := timed(ours), timed(bare)
		oursTotal, bareTotal, ratios = oursTotal+x, bareTotal+y, append(ratios, x/y)
	}
	slices.Sort(ratios)
	b.ReportMetric(oursTotal/float64(b.N), "ns/op")
	b.ReportMetric(bareTotal/float64(b.N), "ed25519-ns/op")
	b.ReportMetric(oursTotal/bareTotal, "x-total")
	b.ReportMetric(ratios[len(ratios)/2], "x-median")
}
