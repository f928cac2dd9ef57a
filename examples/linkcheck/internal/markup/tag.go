package markup

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A tag is a start or end tag. Pages share it, so it never changes.
type tag struct {
	kind           html.TokenType
	name           string
	attributes     []attribute
	label          string // how the element is announced to a visitor, or for <link> what it is for
	mayHoldRawText bool   // it starts one of [rawTextElements]
}

// rawTextElements are those whose content is not markup. A bot runs no scripts, so that of <noscript> is.
var rawTextElements = []string{"script", "style", "title", "textarea", "iframe", "noembed", "noframes", "xmp", "plaintext"}

type attribute struct{ key, value string }

func (t *tag) lookup(key string) (string, bool) {
	for _, a := range t.attributes {
		if a.key == key {
			return a.value, true
		}
	}
	return "", false
}

func (t *tag) text(key string) string { value, _ := t.lookup(key); return value }
func (t *tag) has(key string) bool    { _, ok := t.lookup(key); return ok }

// readTag returns the current tag of z.
func readTag(z *html.Tokenizer, kind html.TokenType) *tag {
	name, more := z.TagName()
	t := &tag{kind: kind, name: atom.String(name)}
	t.mayHoldRawText = kind != html.EndTagToken && slices.Contains(rawTextElements, t.name)
	attributes := make([]attribute, 0, 16) // on the stack
	for more {
		var key, value []byte
		key, value, more = z.TagAttr()
		attributes = append(attributes, attribute{atom.String(key), string(value)})
	}
	t.attributes = append(t.attributes, attributes...)
	if t.name == "link" {
		t.label = shorten(strings.ToLower(t.text("rel")))
	} else {
		t.label = shorten(cmp.Or(t.text("alt"), t.text("aria-label"), t.text("title")))
	}
	return t
}

// A tagCache holds tags by how they are written.
type tagCache struct {
	tags map[string]*tag
	size int // roughly, in bytes
}

// maxTagCache has room for the tags of dozens of pages. A full cache starts afresh.
const maxTagCache = 2 << 20

// read returns the current tag of z.
func (c *tagCache) read(z *html.Tokenizer, kind html.TokenType) *tag {
	if t := c.tags[string(z.Raw())]; t != nil {
		return t
	}
	written := string(z.Raw())
	t := readTag(z, kind)
	if c.tags == nil || c.size > maxTagCache {
		c.tags, c.size = map[string]*tag{}, 0
	}
	c.tags[written] = t
	c.size += 2*len(written) + 32*len(t.attributes) + 128
	return t
}
