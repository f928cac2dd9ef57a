package markup

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/botiquette/botiquette/internal/need"
)

// spared lists a page's text and tags.
func spared(z *tokenizer, page string, xhtml bool) (list []string) {
	for z.start([]byte(page), xhtml); ; {
		text, t := z.next()
		if list = append(list, string(text)); t == nil {
			return list
		}
		if t.name != "" {
			list = append(list, fmt.Sprint(t.kind, " ", t.name))
		}
		for _, a := range t.attributes {
			list = append(list, a.key, a.value)
		}
	}
}

// unspared is [spared] by an [html.Tokenizer] that reads every byte.
func unspared(page string, xhtml bool) (list []string) {
	z, text := html.NewTokenizer(strings.NewReader(page)), ""
	for kind := z.Next(); kind != html.ErrorToken; kind = z.Next() {
		if kind == html.TextToken {
			text += string(z.Raw())
			continue
		}
		if list, text = append(list, text), ""; kind == html.CommentToken || kind == html.DoctypeToken {
			continue
		}
		t := z.Token()
		if t.Data == "noscript" || kind == html.SelfClosingTagToken && (xhtml || t.Data != "script") {
			z.NextIsNotRawText()
		}
		list = append(list, fmt.Sprint(kind, " ", t.Data))
		for _, a := range t.Attr {
			list = append(list, a.Key, a.Val)
		}
	}
	return append(list, text)
}

func TestSparingChangesNoRandomMarkup(t *testing.T) {
	pieces := strings.Split(`<|</|>|>|/>|/| |=|="|"|'|<a|<A |<a>|</a>|<p b="|<p b=">">|é|&amp|<!--|-->|--!>|-|<!|<!>|<?|<!doctype|<![CDATA[|]]>|`+"\r\n|\x00", "|")
	pieces = append(pieces, "<p b="+strings.Repeat("c", 1100)+">") // after which the tokenizer is replaced
	for name := range strings.FieldsSeq("script script SCRIPT style title textarea iframe noembed noframes noscript xmp plaintext svg") {
		pieces = append(pieces, "<"+name+">", "<"+name+"/>", "</"+name+">")
	}
	random := rand.New(rand.NewPCG(1, 2))
	var z tokenizer
	for i := range 20_000 {
		var page strings.Builder
		for range random.IntN(20) {
			page.WriteString(pieces[random.IntN(len(pieces))])
		}
		require.Equal(t, unspared(page.String(), i%2 == 0), spared(&z, page.String(), i%2 == 0), "%q", &page)
	}
}

func TestSparingChangesNoSavedPage(t *testing.T) {
	pages, err := filepath.Glob(filepath.Join(need.Corpus(t, "shopify"), "*", "*.html"))
	require.NoError(t, err)
	require.NotEmpty(t, pages)
	var z tokenizer
	for _, name := range pages {
		page, err := os.ReadFile(name)
		require.NoError(t, err)
		require.Equal(t, unspared(string(page), false), spared(&z, string(page), false), name)
	}
}

func TestACrowdedTagSlowsNoOther(t *testing.T) {
	var attributes strings.Builder
	for i := range 1001 {
		fmt.Fprint(&attributes, " a", i)
	}
	for _, name := range []string{"p", "script"} {
		page := fmt.Sprintf("<%s%s><b></%[1]s>text<i>", name, &attributes)
		assert.Equal(t, unspared(page, false), spared(new(tokenizer), page, false))

		var z tokenizer
		z.start([]byte(page), false)
		first := z.html.Tokenizer
		for _, tag := z.next(); tag != nil; {
			_, tag = z.next()
		}
		assert.NotSame(t, first, z.html.Tokenizer, "it has started afresh")
	}
}

func TestKnownTagsAreBounded(t *testing.T) {
	var page strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&page, "<p id=%01000d>", i)
	}
	var z tokenizer
	spared(&z, page.String(), false)
	assert.NotEmpty(t, z.known.tags)
	assert.Less(t, len(z.known.tags)*1000, maxTagCache)
}

func FuzzSparing(f *testing.F) {
	f.Add(`<!doctype html><A href="?a&copy=1" id='>'/><!><p>a < b<script><!--<script></script>--><p></script></p x=">">`, false)
	f.Fuzz(func(t *testing.T, page string, xhtml bool) {
		var z tokenizer
		for range 2 { // the second time, its tags are known
			require.Equal(t, unspared(page, xhtml), spared(&z, page, xhtml))
		}
	})
}
