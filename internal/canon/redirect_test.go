package canon_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/internal/canon"
)

var from = &url.URL{Scheme: "https", Host: "shop.example", Path: "/a/b"}

// locations gives what is sent for each Location.
var locations = map[string]string{
	"c":                          "https://shop.example/a/c",
	"/%7ejo/x%2cy?q=%41%2f":      "https://shop.example/%7ejo/x%2cy?q=%41%2f",
	"/100%/a%2fb?q=5%#50%":       "https://shop.example/100%25/a%2fb?q=5%",
	"/a|b/%7e%2F":                "https://shop.example/a%7Cb/%7e%2F",
	"/x/%2e%2e/%63art":           "https://shop.example/%63art",
	"/h\tat s?a b":               "https://shop.example/hat%20s?a%20b",
	"/caf\xE9?\xE9":              "https://shop.example/caf%E9?%E9",
	`\\Other.example\x`:          "https://other.example/x",
	"///other.example":           "https://other.example/",
	"HTTP:/other.example:80":     "http://other.example/",
	"https://bücher.example/é":   "https://xn--bcher-kva.example/%C3%A9",
	"https:c":                    "https://shop.example/a/c",
	"https://shop.example//x//y": "https://shop.example//x//y",
}

func TestRedirects(t *testing.T) {
	for location, want := range locations {
		u, err := canon.Resolve(from, location)
		require.NoError(t, err, location)
		c, err := canon.URL(u)
		require.NoError(t, err, location)
		assert.Equal(t, want, canon.Spelt(c, u).String(), location)
	}
	for _, location := range []string{"", "https://", "https://a b/", "https://[::1/", strings.Repeat("a", 1<<20)} {
		_, err := canon.Resolve(from, location)
		assert.Error(t, err, "%.20q", location)
	}
}

// Whatever the spelling, the site receives the address that was judged.
func FuzzSpelt(f *testing.F) {
	for location := range locations {
		f.Add(location)
	}
	f.Add("https://shop.example/a/%2e%2e/b")
	f.Fuzz(func(t *testing.T, location string) {
		resolved, _ := canon.Resolve(from, location)
		parsed, _ := url.Parse(location)
		for _, u := range []*url.URL{resolved, parsed} {
			judged, err := canon.URL(u)
			if err != nil || len(judged.String()) > canon.MaxURL {
				continue
			}
			received, err := url.Parse(canon.Spelt(judged, u).String())
			require.NoError(t, err)
			require.Equal(t, judged.Path, received.Path)
			received, err = canon.URL(received)
			require.NoError(t, err)
			require.Equal(t, judged.String(), received.String())
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("/100%?a=%zz#%4")
	f.Add("/a%2Fb%")
	f.Fuzz(func(t *testing.T, path string) {
		if u, err := canon.Parse("https://shop.example/" + path); err == nil {
			assert.Equal(t, "shop.example", u.Host)
		}
	})
}
