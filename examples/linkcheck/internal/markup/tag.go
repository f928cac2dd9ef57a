package markup

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// tag is a start tag.
type tag struct {
	name       string
	attributes []attribute
}

type attribute struct{ key, value []byte }

// read takes the tokenizer's current start tag.
func (t *tag) read(z *html.Tokenizer) {
	name, more := z.TagName()
	t.name, t.attributes = atom.String(name), t.attributes[:0]
	for more {
		var a attribute
		a.key, a.value, more = z.TagAttr()
		t.attributes = append(t.attributes, a)
	}
}

func (t *tag) lookup(key string) ([]byte, bool) {
	for _, a := range t.attributes {
		if string(a.key) == key {
			return a.value, true
		}
	}
	return nil, false
}

func (t *tag) bytes(key string) []byte { value, _ := t.lookup(key); return value }
func (t *tag) text(key string) string  { return string(t.bytes(key)) }
func (t *tag) has(key string) bool     { _, ok := t.lookup(key); return ok }

// label is how the element is announced to a visitor, or for <link> what it is for.
func (t *tag) label() string {
	if t.name == "link" {
		return shorten(strings.ToLower(t.text("rel")))
	}
	return shorten(cmp.Or(t.text("alt"), t.text("aria-label"), t.text("title")))
}
