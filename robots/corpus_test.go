package robots_test

import (
	"bytes"
	"encoding/json/v2"
	"net/url"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/internal/need"
	"github.com/botiquette/botiquette/robots"
	"github.com/botiquette/botiquette/robots/temoto"
)

func corpus(t testing.TB, elem ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(need.Corpus(t, append([]string{"robots"}, elem...)...))
	require.NoError(t, err)
	return data
}

// TestConformance runs Google's suite and the cases from bug reports. With -v it
// prints how both readers score.
func TestConformance(t *testing.T) {
	for _, name := range []string{"spec.jsonl", "cases.jsonl"} {
		var rows, ours, theirs int
		for line := range bytes.Lines(corpus(t, name)) {
			var row struct {
				ID             string `json:"id"`
				Body           []byte `json:"robots_base64"`
				Agent          string `json:"agent"`
				URL            string `json:"url"`
				Allowed        bool   `json:"allowed"`
				ContradictsRFC bool   `json:"contradicts_rfc"`
			}
			require.NoError(t, json.Unmarshal(line, &row))
			u, err := url.Parse(row.URL)
			require.NoError(t, err)
			want := row.Allowed != row.ContradictsRFC

			d := robots.Parse(row.Body).For(row.Agent).Decide(u)
			assert.Equal(t, want, d.Allowed, "%s: %s for %q is %s", row.ID, u, row.Agent, d)
			if row.ContradictsRFC {
				continue
			}
			rows++
			if d.Allowed == want {
				ours++
			}
			if temoto.Read(row.Body, []string{row.Agent}, false).Decide(u).Allowed == want {
				theirs++
			}
		}
		require.NotZero(t, rows)
		t.Logf("%s, %d rows that agree with the RFC: robots passes %d, temoto %d", name, rows, ours, theirs)
	}
}

func TestRealFiles(t *testing.T) {
	for file, want := range map[string]struct {
		allowed, refused []string
	}{
		"shopify-classic.txt": {
			[]string{"/products.json", "/meta.json", "/collections/all/products.json", "/products/x.js", "/sitemap.xml", "/services/x"},
			[]string{"/search", "/cart", "/policies/x", "/account/login", "/cart.js", "/checkout", "/collections/a+b", "/fr/collections/a?sort_by=x"},
		},
		"shopify-2026.txt": {
			[]string{"/products.json", "/meta.json", "/search", "/cart", "/policies/x", "/account/login"},
			[]string{"/cart/", "/cart/add", "/cart.js", "/checkout", "/admin", "/recommendations/products.json", "/services/x"},
		},
	} {
		rules := robots.Parse(corpus(t, "real", file)).For("StoreWatch")
		for _, path := range want.allowed {
			assert.True(t, rules.Allows(at(path)), "%s: %s", file, path)
		}
		for _, path := range want.refused {
			assert.False(t, rules.Allows(at(path)), "%s: %s", file, path)
		}
	}

	shopify := robots.Parse(corpus(t, "real", "shopify-classic.txt"))
	assert.Equal(t, 10*time.Second, shopify.For("AhrefsBot").CrawlDelay())
	assert.Equal(t, time.Second, shopify.For("Pinterest").CrawlDelay())
	assert.Len(t, shopify.Sitemaps(), 1)

	cloudflare := robots.Parse(corpus(t, "real", "cloudflare-content-signal.txt")).For("StoreWatch")
	assert.Equal(t, robots.No, cloudflare.ContentSignal(at("/"), "ai-train"))
}
