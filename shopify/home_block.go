package shopify

import (
	"bytes"
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

// Shopify marks an app's markup in two ways. In the head, comments name the app.
// In the body, a div wraps the markup, and its id ends in the block's key in the
// theme's settings.

var (
	// embedPattern is the key of an app embed, which is the same in every store.
	embedPattern = regexp.MustCompile(`^[0-9]{10,20}$`)
	// An early embed's key is the app's handle and a UUID. That of a block in a
	// section is the app's handle, the block's name and six random characters.
	earlyEmbedPattern   = regexp.MustCompile(`^([a-z0-9-]+)-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	sectionBlockPattern = regexp.MustCompile(`^([a-z0-9]+(?:_[a-z0-9]+)+)_[A-Za-z0-9]{6}$`)
)

// openBlock is the app block being read.
type openBlock struct {
	key  string // the handle in its comment, or its div's key; "" outside a block
	divs int    // how many of its divs are open; 0 between comments
}

// blockComment reads a comment's text, and reports whether it bounds a block.
func (s *homeScan) blockComment(text []byte) bool {
	if rest, ok := bytes.CutPrefix(text, []byte("BEGIN app block: shopify://apps/")); ok {
		handle, _, _ := bytes.Cut(rest, []byte("/"))
		s.block = openBlock{key: string(handle)}
		s.traces.add(appTrace{kind: traceBlock, handle: s.block.key, block: s.block.key})
		return true
	}
	if bytes.HasPrefix(text, []byte("END app block")) || bytes.HasPrefix(text, []byte("END app app block")) {
		s.block = openBlock{}
		return true
	}
	return false
}

// startDiv opens a block if the div is one. An app may leave its own divs
// unclosed, so the next block or section also ends it.
func (s *homeScan) startDiv(z *html.Tokenizer) {
	raw := z.Raw()
	switch {
	case bytes.Contains(raw, []byte("shopify-app-block")):
		id, ok := strings.CutPrefix(htmlAttrs(z, "id")[0], "shopify-block-")
		if !ok {
			break
		}
		if _, key, ok := strings.Cut(id, "__"); ok {
			id = key
		}
		s.block = openBlock{key: id, divs: 1}
		s.traces.add(appTrace{kind: traceElement, handle: handleInBlockKey(id), block: id})
		return
	case s.block.divs > 0 && bytes.Contains(raw, []byte("shopify-section-")):
		s.block = openBlock{}
	}
	if s.block.divs > 0 {
		s.block.divs++
	}
}

// endTag closes the open block at the end of its div.
func (s *homeScan) endTag(raw []byte) {
	if s.block.divs > 0 && isHTMLTag(raw[1:], "div") {
		if s.block.divs--; s.block.divs == 0 {
			s.block = openBlock{}
		}
	}
}

// handleInBlockKey returns an embed's number, or words that start with the app's
// handle, or "" for a key that says nothing.
func handleInBlockKey(key string) string {
	if embedPattern.MatchString(key) {
		return key
	}
	for _, pattern := range [...]*regexp.Regexp{earlyEmbedPattern, sectionBlockPattern} {
		if match := pattern.FindStringSubmatch(key); match != nil {
			return strings.ReplaceAll(match[1], "_", "-")
		}
	}
	return ""
}
