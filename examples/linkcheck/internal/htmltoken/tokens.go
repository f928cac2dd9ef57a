// Package htmltoken splits a page that is in memory into tags and text, by the
// rules of the HTML standard (section 13.2.5).
//
// The tokenizer of x/net/html reads a stream a byte at a time and copies every
// attribute, which would be a third of a link checker's time. This one returns
// slices of the page, and its tests compare the two.
package htmltoken

import (
	"bytes"
	"iter"
)

// Kind says what a [Token] is.
type Kind uint8

// The kinds of token. Comments and doctypes are left out.
const (
	Text Kind = iota
	StartTag
	EndTag
)

// A Token is valid until the next one is read.
type Token struct {
	Kind Kind

	// Name is a tag's name, in lower case. For text that is not markup, as in a
	// script or a title, it names the element. For other text it is empty.
	Name []byte

	Raw        []byte // text, as it is written
	Attributes []Attribute
	Closed     bool // the start tag closes itself, as SVG's <title/> does
}

// All yields the tokens of a page in UTF-8, which it does not change. A bot runs
// no scripts, so <noscript> holds markup. Only in XHTML is <script/> closed.
func All(page []byte, xhtml bool) iter.Seq[*Token] {
	return func(yield func(*Token) bool) {
		rest := page
		if bytes.IndexByte(page, 0) >= 0 {
			rest = bytes.ReplaceAll(page, []byte{0}, []byte("\uFFFD"))
		}
		t := new(Token)
		for len(rest) > 0 {
			var n int
			if t.Kind == StartTag && !t.Closed && holdsText(t.Name) {
				n = textEnd(rest, t.Name)
			} else {
				n, t.Name = nextMarkup(rest), nil
			}
			t.Kind, t.Raw, rest = Text, rest[:n], rest[n:]
			if n > 0 && !yield(t) || len(rest) == 0 {
				return
			}
			switch {
			case isLetter(rest[1]):
				t.Kind, n = StartTag, len("<")
			case rest[1] == '/' && isLetter(rest[2]):
				t.Kind, n = EndTag, len("</")
			default:
				rest = afterComment(rest)
				continue
			}
			var whole bool
			rest, whole = t.readTag(rest[n:])
			t.Closed = t.Closed && (xhtml || string(t.Name) != "script")
			if !whole || !yield(t) {
				return
			}
		}
	}
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// find returns the index of the first c in b from i on, or len(b).
func find(b []byte, i int, c byte) int {
	if n := bytes.IndexByte(b[i:], c); n >= 0 {
		return i + n
	}
	return len(b)
}

// nextMarkup returns where the first tag or comment starts, or len(b).
func nextMarkup(b []byte) int {
	for i := find(b, 0, '<'); i+1 < len(b); i = find(b, i+1, '<') {
		if c := b[i+1]; isLetter(c) || c == '!' || c == '?' || c == '/' && i+2 < len(b) {
			return i
		}
	}
	return len(b)
}

// afterComment skips the comment, doctype or malformed tag that b starts with.
func afterComment(b []byte) []byte {
	b, isComment := bytes.CutPrefix(b, []byte("<!--"))
	for i := find(b, 0, '>'); i < len(b); i = find(b, i+1, '>') {
		if text := b[:i]; !isComment || i == 0 || string(text) == "-" || bytes.HasSuffix(text, []byte("--")) || bytes.HasSuffix(text, []byte("--!")) {
			return b[i+1:]
		}
	}
	return nil
}

// holdsText is true of the elements whose content is not markup.
func holdsText(name []byte) bool {
	switch string(name) {
	case "script", "style", "title", "textarea", "iframe", "noembed", "noframes", "xmp", "plaintext":
		return true
	}
	return false
}

// textEnd returns where the end tag of such an element starts, or len(b). In a
// script, between "<!--" and "-->", a <script> has an end tag of its own.
func textEnd(b, name []byte) int {
	if string(name) == "plaintext" {
		return len(b)
	}
	var inComment, nested bool
	for last, i := 0, find(b, 0, '<'); i < len(b); last, i = i, find(b, i+1, '<') {
		if inComment && bytes.Contains(b[last:i], []byte("-->")) {
			inComment, nested = false, false
		}
		switch tag, isEnd := bytes.CutPrefix(b[i+1:], []byte("/")); {
		case len(tag) <= len(name) || classes[tag[len(name)]]&endsTagName == 0 || !bytes.EqualFold(tag[:len(name)], name):
			inComment = inComment || string(name) == "script" && bytes.HasPrefix(b[i:], []byte("<!--"))
		case isEnd && !nested:
			return i
		default:
			nested = inComment && !isEnd
		}
	}
	return len(b)
}
