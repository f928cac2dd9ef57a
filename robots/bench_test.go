package robots_test

import (
	"fmt"
	"net/url"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/temoto/robotstxt"

	"github.com/botiquette/botiquette/robots"
)

func shopify(b *testing.B) []byte { return corpus(b, "real", "shopify-classic.txt") }

func temotoGroup(body []byte) *robotstxt.Group {
	data, _ := robotstxt.FromBytes(body)
	return data.FindGroup("StoreWatch")
}

func BenchmarkParseAndSelect(b *testing.B) {
	body := shopify(b)
	b.Run("robots", func(b *testing.B) {
		for b.Loop() {
			robots.Parse(body).For("StoreWatch")
		}
	})
	b.Run("temoto", func(b *testing.B) {
		for b.Loop() {
			temotoGroup(body)
		}
	})
}

// BenchmarkMatch gives temoto each URL's text ready made.
func BenchmarkMatch(b *testing.B) {
	body := shopify(b)
	paths := []string{
		"/", "/products.json", "/products.json?limit=250&page=2", "/products/organic-cotton-shirt", "/cart",
		"/collections/summer/products/linen-dress", "/collections/all?sort_by=price-ascending", "/blogs/news/how-we-make-it",
	}
	var urls []*url.URL
	for _, path := range paths {
		urls = append(urls, at(path))
	}
	b.Run("robots", func(b *testing.B) {
		rules := robots.Parse(body).For("StoreWatch")
		for i := 0; b.Loop(); i++ {
			rules.Allows(urls[i%8])
		}
	})
	b.Run("temoto", func(b *testing.B) {
		group := temotoGroup(body)
		for i := 0; b.Loop(); i++ {
			group.Test(paths[i%8])
		}
	})
}

// BenchmarkKept reports the memory that one host's rules keep alive.
func BenchmarkKept(b *testing.B) {
	const hosts = 200
	body := shopify(b)
	measure := func(name string, fill func() any) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				before := heap()
				kept := fill()
				b.ReportMetric(float64(heap()-before)/hosts, "B/host")
				runtime.KeepAlive(kept)
			}
			b.ReportMetric(0, "ns/op")
		})
	}
	each := func(read func() any) func() any {
		return func() any {
			var kept [hosts]any
			for i := range kept {
				kept[i] = read()
			}
			return &kept
		}
	}
	measure("robots", each(func() any { return robots.Parse(body).For("StoreWatch") }))
	measure("robots-in-cache", func() any {
		tr := &robots.Transport{Names: bot, Fetcher: serving(string(body))}
		for i := range hosts {
			_, err := tr.Check(b.Context(), parse(fmt.Sprintf("https://store-%d.example/", i)))
			require.NoError(b, err)
		}
		return tr
	})
	measure("temoto", each(func() any {
		data, _ := robotstxt.FromBytes(body)
		return data
	}))
	measure("temoto-one-group", each(func() any { return temotoGroup(body) }))
}

// BenchmarkMillionHosts reports the memory of a default cache after a million
// hosts have passed through it.
func BenchmarkMillionHosts(b *testing.B) {
	body := string(shopify(b))
	for b.Loop() {
		before := heap()
		tr := &robots.Transport{Names: bot, Fetcher: serving(body)}
		for i := range 1_000_000 {
			_, err := tr.Check(b.Context(), parse(fmt.Sprintf("https://store-%d.example/", i)))
			require.NoError(b, err)
		}
		b.ReportMetric(float64(heap()-before)/(1<<20), "MiB")
		runtime.KeepAlive(tr)
	}
}

func BenchmarkCheck(b *testing.B) {
	tr := &robots.Transport{Names: bot, Fetcher: serving(string(shopify(b)))}
	u := at("/products.json?limit=250&page=2")
	for b.Loop() {
		if _, err := tr.Check(b.Context(), u); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkHostile matches the longest URL against a full file of rules that
// all nearly match it everywhere.
func BenchmarkHostile(b *testing.B) {
	for name, rule := range map[string]string{
		"short": "/*aaae", "stars": "/" + strings.Repeat("*a", 4000) + "e", "long": "/*" + strings.Repeat("a", 100) + "e",
	} {
		line := "Disallow: " + rule + "\n"
		rules := robots.Parse([]byte("User-agent: *\n" + strings.Repeat(line, robots.MaxSize/len(line)))).For("x")
		u := at("/" + strings.Repeat("a", 16000))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				rules.Allows(u)
			}
		})
	}
}
