package markup

import (
	"bytes"
	"io"

	"golang.org/x/net/html"

	"github.com/botiquette/botiquette/robots/page/htmltoken"
)

// A tokenizer reads pages with an [html.Tokenizer], which takes a byte at a time and
// copies each attribute. So that is spared two things: the text before a "<", which is
// text in any element, and the tags that it has read before, as a store's pages repeat most.
type tokenizer struct {
	html    *htmltoken.Tokenizer
	feed    feed
	xhtml   bool
	rawText bool // html is in an element whose content is not markup
	known   tagCache
}

// start begins a page in UTF-8.
func (z *tokenizer) start(page []byte, xhtml bool) {
	*z = tokenizer{html: htmltoken.New(&z.feed), feed: feed{page: page}, xhtml: xhtml, known: z.known}
}

// next returns the next tag, and the text before it as it is written.
// A comment or a doctype is a tag with no name. At the end of the page the tag is nil.
func (z *tokenizer) next() (text []byte, t *tag) {
	ahead := len(z.html.Buffered())
	text = z.feed.page[z.feed.offset-ahead:][:0]
	if ahead == 0 {
		text = z.feed.skipText()
		written := z.feed.peek()
		if t = z.known.tags[string(written)]; t != nil && !z.rawText && !t.mayHoldRawText {
			z.feed.offset += len(written)
			return text, t
		}
	}

	kind := z.html.Next()
	for ; kind == html.TextToken; kind = z.html.Next() {
		text = text[:len(text)+len(z.html.Raw())]
	}
	switch kind {
	case html.ErrorToken:
		return text, nil
	case html.CommentToken, html.DoctypeToken:
		return text, new(tag)
	}
	t = z.known.read(z.html.Tokenizer, kind)
	if z.rawText = t.mayHoldRawText && z.opens(t); !z.rawText {
		z.html.NextIsNotRawText()
	}
	return text, t
}

// opens reports whether content follows a tag. SVG may close a <style/> or
// <title/> at once, but only XHTML a <script/>.
func (z *tokenizer) opens(t *tag) bool {
	return t.kind == html.StartTagToken || t.kind == html.SelfClosingTagToken && t.name == "script" && !z.xhtml
}

// A feed reads a page. It stops wherever a tag may end, so that what follows can be skipped.
type feed struct {
	page   []byte
	offset int
}

func (f *feed) Read(into []byte) (int, error) {
	rest := f.page[f.offset:]
	if len(rest) == 0 {
		return 0, io.EOF
	}
	n := copy(into, throughTagEnd(rest[:min(len(rest), len(into))]))
	f.offset += n
	return n, nil
}

// peek returns what is next, up to where a tag may end.
func (f *feed) peek() []byte { return throughTagEnd(f.page[f.offset:]) }

// skipText returns all that comes before the next "<".
func (f *feed) skipText() []byte {
	text, _, _ := bytes.Cut(f.page[f.offset:], []byte("<"))
	f.offset += len(text)
	return text
}

func throughTagEnd(b []byte) []byte {
	if i := bytes.IndexByte(b, '>'); i >= 0 {
		return b[:i+1]
	}
	return b
}
