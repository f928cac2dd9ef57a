package canon_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/internal/canon"
)

var spellings = map[string]string{
	"https://Shop.Example":                   "https://shop.example/",
	"https://shop.example.:443/a#top":        "https://shop.example/a",
	"http://shop.example:080/":               "http://shop.example/",
	"http://shop.example:/":                  "http://shop.example/",
	"https://shop.example:80/":               "https://shop.example:80/",
	"https://bücher.example/":                "https://xn--bcher-kva.example/",
	"https://ＳＨＯＰ。example/":                  "https://shop.example/",
	"https://My_Shop.example/":               "https://my_shop.example/",
	"https://r3---sn.example/":               "https://r3---sn.example/",
	"http://[0:0::1]:8080/":                  "http://[::1]:8080/",
	"http://[::ffff:127.0.0.1]/":             "http://127.0.0.1/",
	"https://shop.example/a/../cart":         "https://shop.example/cart",
	"https://shop.example/a/%2e%2E/%63art":   "https://shop.example/cart",
	"https://shop.example/../../a/./b/..":    "https://shop.example/a/",
	"https://shop.example//a//b/.well-known": "https://shop.example//a//b/.well-known",
	"https://shop.example/a%2fb/é":           "https://shop.example/a%2Fb/%C3%A9",
	"https://shop.example/a\\b":              "https://shop.example/a%5Cb",
	"https://shop.example/%2541":             "https://shop.example/%2541",
	"https://shop.example/?":                 "https://shop.example/?",
	"https://shop.example/?z=%7e&a=b c&é;x":  "https://shop.example/?z=~&a=b%20c&%C3%A9;x",
	"https://shop.example/?q=100%":           "https://shop.example/?q=100%25",
	"https://shop.example/?q=%%34%31":        "https://shop.example/?q=%2541",
}

func TestSpellings(t *testing.T) {
	for typed, want := range spellings {
		u, err := url.Parse(typed)
		require.NoError(t, err, typed)
		before := *u
		got, err := canon.URL(u)
		require.NoError(t, err, typed)
		assert.Equal(t, want, got.String(), typed)
		assert.Equal(t, before, *u, "%s was changed", typed)
	}
}

func TestURLsThatAreRefused(t *testing.T) {
	for _, typed := range []string{
		"ftp://shop.example/", "/relative", "https:shop.example", "https://me:pw@shop.example/", "https:///path",
		"https://shop..example/", "https://shop.example../", "https://shop.example:0/", "https://shop.example:65536/",
		"https://a*b.example/", "http://[fe80::1%25eth0]/", "https://" + strings.Repeat("a.", 130) + "example/",
		"https://shop.example/" + strings.Repeat("a", canon.MaxURL),
	} {
		u, err := url.Parse(typed)
		require.NoError(t, err, typed)
		_, err = canon.URL(u)
		assert.Error(t, err, "%.80s", typed)
	}
}

// What the site parses from a canonical URL is that same canonical URL.
func FuzzURL(f *testing.F) {
	for typed := range spellings {
		f.Add(typed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		u, err := url.Parse(typed)
		if err != nil {
			return
		}
		once, err := canon.URL(u)
		if err != nil || len(once.String()) > canon.MaxURL {
			return
		}
		received, err := url.Parse(once.String())
		require.NoError(t, err)
		twice, err := canon.URL(received)
		require.NoError(t, err)
		require.Equal(t, once.String(), twice.String())
	})
}
