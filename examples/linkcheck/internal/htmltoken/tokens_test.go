package htmltoken

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/botiquette/botiquette/internal/need"
)

// ours lists a page's tokens.
func ours(page string) (list []string) {
	for t := range All([]byte(page), false) {
		switch t.Kind {
		case Text:
			list = append(list, "text "+string(t.Raw))
		case EndTag:
			list = append(list, "end "+string(t.Name))
		case StartTag:
			list = append(list, fmt.Sprint("start ", string(t.Name), t.Closed))
			for _, a := range t.Attributes {
				list = append(list, string(a.Name)+"="+string(a.Value()))
			}
		}
	}
	return list
}

// theirs is [ours] by x/net/html.
func theirs(page string) (list []string) {
	z := html.NewTokenizer(strings.NewReader(page))
	for kind := z.Next(); kind != html.ErrorToken; kind = z.Next() {
		raw := string(z.Raw())
		switch t := z.Token(); kind {
		case html.TextToken:
			list = append(list, "text "+raw)
		case html.EndTagToken:
			list = append(list, "end "+t.Data)
		case html.StartTagToken, html.SelfClosingTagToken:
			closed := kind == html.SelfClosingTagToken && t.Data != "script"
			if closed || t.Data == "noscript" {
				z.NextIsNotRawText()
			}
			list = append(list, fmt.Sprint("start ", t.Data, closed))
			for _, a := range t.Attr {
				list = append(list, a.Key+"="+a.Val)
			}
		}
	}
	return list
}

// departures are where x/net/html leaves the standard: see [TestStandard].
var departures = regexp.MustCompile(`(?is)<script.*<!--.*<[^a-z/].*<script|=[^"'>]*/>|</$`)

func agree(t *testing.T, page string) {
	// Newlines in values are left as they are, and NUL is replaced in text too.
	page = strings.NewReplacer("\r", "\n", "\x00", "\uFFFD").Replace(page)
	if want, got := theirs(page), ours(page); !assert.ObjectsAreEqual(want, got) && (len(page) > 1000 || !departures.MatchString(page)) {
		require.Equal(t, want, got, "%.1000q", page)
	}
}

func TestStandard(t *testing.T) {
	for page, want := range map[string][]string{
		"<script><!-- < <script></script>a</script>": {"start scriptfalse", "text <!-- < <script></script>a", "end script"},
		"<a b=1 b=2/>":  {"start afalse", "b=1"},
		"<a\rb=\x00\r>": {"start afalse", "b=\uFFFD"},
	} {
		assert.Equal(t, want, ours(page), page)
	}
}

func TestAgreesOnRandomMarkup(t *testing.T) {
	pieces := strings.Split(`<|</|>|>|/>|/| | |=|="|='|"|'|<a|<A |<p |b|ID|é|<!--|-->|--!>|-|!|<!|<?|<!doctype|<![CDATA[|]]>|<script>|<script|</script>|</SCRIPT|`+
		`<title>|</title|<noscript>|<style/>|<plaintext>|<a b="|&|&amp|&amp;|&copy|&not|in;|;|&#|&#x|38|&nvlt;|&semi;`, "|")
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		var page strings.Builder
		for range random.IntN(16) {
			page.WriteString(pieces[random.IntN(len(pieces))])
		}
		agree(t, page.String()+`">`[:random.IntN(3)])
	}
}

func TestAgreesOnSavedPages(t *testing.T) {
	pages, err := filepath.Glob(filepath.Join(need.Corpus(t, "shopify"), "*", "*.html"))
	require.NoError(t, err)
	require.NotEmpty(t, pages)
	for _, name := range pages {
		page, err := os.ReadFile(name)
		require.NoError(t, err)
		agree(t, string(page))
	}
}

func TestAttributesAreBounded(t *testing.T) {
	var tag strings.Builder
	for i := range maxAttributes {
		fmt.Fprint(&tag, " a", i)
	}
	assert.Len(t, ours("<p"+tag.String()+">"), 1+maxAttributes)
	assert.Equal(t, ours("<p"+tag.String()+">text"), ours("<p"+tag.String()+` more=">">text`))
}

func FuzzAgrees(f *testing.F) {
	f.Add(`<!doctype html><A href="?a&copy=1&amp;b" id='x' c=d e/><!-- c --><script><!--<script></script>--></script></p x=">">`)
	f.Fuzz(agree)
}
