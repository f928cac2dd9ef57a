package js

import (
	"bytes"
	"iter"
)

// lookBack bounds the search for a URL's surroundings, so that a "/*" in some
// string does not hide the rest of the script.
const lookBack = 512

// URLs yields the strings of src that begin with "http://", "https://" or "//",
// from the host onwards and up to the first quote or space. It leaves out those
// in a comment or an array, where scripts keep the lists of what they block or delay.
func URLs(src []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var around surroundings
		for at, last := 0, 0; ; {
			i := bytes.Index(src[at:], []byte("//"))
			if i < 0 {
				return
			}
			before := bytes.TrimSuffix(bytes.TrimSuffix(src[last:at+i], []byte("https:")), []byte("http:"))
			at += i + 2
			if len(before) == 0 || !isQuote(before[len(before)-1]) {
				continue
			}
			around.advance(before, last == 0)
			start := at
			for at < len(src) && src[at] > ' ' && !isQuote(src[at]) {
				at++
			}
			last = at
			if around == (surroundings{}) && !yield(src[start:at]) {
				return
			}
		}
	}
}

// surroundings is a guess at what encloses a place in a script. A lexer would do
// no better without a parser to tell it a regular expression from a division.
type surroundings struct{ array, lineComment, blockComment bool }

// advance moves past code, which may be the start of the script.
func (s *surroundings) advance(code []byte, first bool) {
	if len(code) > lookBack {
		code, first = code[len(code)-lookBack:], false
		s.lineComment, s.blockComment = false, false
	}
	if i := bytes.LastIndexAny(code, "[](){};="); i >= 0 {
		s.array = code[i] == '['
	}
	if i := bytes.LastIndexByte(code, '\n'); i >= 0 || first {
		s.lineComment = bytes.HasPrefix(bytes.TrimLeft(code[i+1:], space), []byte("//"))
	}
	if opened, closed := bytes.LastIndex(code, []byte("/*")), bytes.LastIndex(code, []byte("*/")); opened != closed {
		s.blockComment = opened > closed+1 || closed < 0
	}
}
