// Package htmltoken tokenizes HTML in a time that grows no faster than the page.
package htmltoken

import (
	"bytes"
	"io"

	"golang.org/x/net/html"
)

// longTag is the length, in bytes, up to which a tag has too few attributes to matter.
const longTag = 1 << 10

// A Tokenizer is an [html.Tokenizer] that is replaced after each long tag. That
// empties its set of attribute names at every tag, in a time that grows with the most
// that the set has held, so one tag with very many would slow all that follow.
type Tokenizer struct {
	*html.Tokenizer
	unread    io.Reader
	setUp     []func(*html.Tokenizer)
	afterLong bool
}

// New returns a Tokenizer of r. Only settings that are made in setUp last.
func New(r io.Reader, setUp ...func(*html.Tokenizer)) *Tokenizer {
	z := &Tokenizer{setUp: setUp}
	z.start(&stickyReader{r: r})
	return z
}

func (z *Tokenizer) start(r io.Reader) {
	z.Tokenizer, z.unread = html.NewTokenizer(r), r
	for _, set := range z.setUp {
		set(z.Tokenizer)
	}
}

// Next scans the next token and returns its type.
func (z *Tokenizer) Next() html.TokenType {
	kind := z.Tokenizer.Next()
	if kind != html.StartTagToken && kind != html.SelfClosingTagToken {
		return kind
	}
	if z.afterLong {
		// What a start tag means does not depend on what came before, so the new tokenizer begins with it.
		z.start(io.MultiReader(bytes.NewReader(z.Raw()), bytes.NewReader(z.Buffered()), z.unread))
		kind = z.Tokenizer.Next()
	}
	z.afterLong = len(z.Raw()) > longTag
	return kind
}

// A stickyReader repeats its first error, which a replaced tokenizer may have been given.
type stickyReader struct {
	r   io.Reader
	err error
}

func (s *stickyReader) Read(p []byte) (n int, _ error) {
	if s.err == nil {
		n, s.err = s.r.Read(p)
	}
	return n, s.err
}
