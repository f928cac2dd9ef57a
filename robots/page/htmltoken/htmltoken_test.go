package htmltoken

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
)

var long = strings.Repeat(" a", longTag/2)

type tokenizer interface {
	Next() html.TokenType
	Raw() []byte
	Token() html.Token
	Err() error
}

// list returns each token of z, and then its error.
func list(z tokenizer) (all []string, _ error) {
	for z.Next() != html.ErrorToken {
		all = append(all, string(z.Raw()), z.Token().String())
	}
	return all, z.Err()
}

func TestTheTokensAreThoseOfOneTokenizer(t *testing.T) {
	pieces := strings.Split(`<|</|>|/>| |="|"|<a|<A B=c>|</a>|text|<!--|-->|<!>|<![CDATA[|]]>|`+long, "|")
	for name := range strings.FieldsSeq("p p script title plaintext") {
		pieces = append(pieces, "<"+name+">", "<"+name+long+">", "<"+name+long+"/>", "</"+name+">")
	}
	setUp := func(z *html.Tokenizer) {
		z.AllowCDATA(true)
		z.SetMaxBuf(5 * longTag)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		var page strings.Builder
		for range random.IntN(40) {
			page.WriteString(pieces[random.IntN(len(pieces))])
		}
		one := html.NewTokenizer(strings.NewReader(page.String()))
		setUp(one)
		want, wantErr := list(one)
		got, err := list(New(strings.NewReader(page.String()), setUp))
		require.Equal(t, want, got)
		require.Equal(t, wantErr, err)
	}
}

func TestOnlyALongTagEndsATokenizer(t *testing.T) {
	for page, replaced := range map[string]int{
		"<p a><p b>" + long + "<p c>":                   0,
		"<p%s><p a><p b>":                               1,
		"<p%s/><p%s/><p%s/><p a><p b>":                  3,
		"<script%s><p></script><!----></p>text<p a><p>": 1,
	} {
		z := New(strings.NewReader(strings.ReplaceAll(page, "%s", long)))
		used := map[*html.Tokenizer]bool{}
		for z.Next() != html.ErrorToken {
			used[z.Tokenizer] = true
		}
		assert.Len(t, used, 1+replaced, "%.50s", page)
	}
}

// A cutShort reader gives its error once, together with its text.
type cutShort struct{ text string }

func (c *cutShort) Read(p []byte) (int, error) {
	if c.text == "" {
		return 0, io.EOF
	}
	n := copy(p, c.text)
	c.text = ""
	return n, io.ErrUnexpectedEOF
}

func TestAnErrorOutlastsItsTokenizer(t *testing.T) {
	_, err := list(New(&cutShort{fmt.Sprintf("<p%s><p>", long)}))
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
}
