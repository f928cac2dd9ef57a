package page

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const origin = "https://shop.example"

func shortCutAgrees(t *testing.T, base, href string) {
	var r Resolver
	r.SetBase(origin + "/a/b?c")
	r.SetBase(base)
	if a, ok := r.plain(href); ok {
		require.Equal(t, r.resolve(href), a, "%q under %q", href, base)
	}
}

func TestShortCutAgreesWithParser(t *testing.T) {
	pieces := strings.Fields(`/ / / // . .. ? # : a B https: http: mailto: file: shop.example :443 :1 @ % %2e %2F %20 %c3 & = ' \ é 0x7f`)
	random := rand.New(rand.NewPCG(1, 2))
	text := func(most int) (s string) {
		for range random.IntN(most) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	for range 20_000 {
		shortCutAgrees(t, text(3), text(8))
	}
}

func TestCommonLinksNeedNoParser(t *testing.T) {
	var r Resolver
	r.SetBase(origin + "/a/b?c")
	for _, href := range []string{"/", "/a/b#c", "x.html", "../x?y=1,2", origin + "/a%20b", "//cdn.example/a.png?v=1&width=2"} {
		_, ok := r.plain(href)
		assert.True(t, ok, href)
	}
}

func FuzzShortCutAgreesWithParser(f *testing.F) {
	for _, href := range []string{"/", "/a-b/C_d.9", "/a//b/", "/a/../b", "//a", "/a.", "/a?b=c&d=/e?", "/?a=/../", origin + "/a?b", origin + ".x/a", "//shop.example/a", origin + "//a", "../a#b"} {
		f.Add("", href)
	}
	f.Fuzz(shortCutAgrees)
}

func ExampleResolver() {
	var r Resolver
	r.SetBase("https://shop.example/hats/")
	for _, href := range []string{`..\100%#sale`, "mailto:help@shop.example"} {
		a, _ := r.Resolve(href)
		fmt.Printf("%q %q %q\n", a.URL, a.Href, a.Fragment)
	}
	// Output:
	// "https://shop.example/100%25" "https://shop.example/100%" "sale"
	// "" "mailto:help@shop.example" ""
}
