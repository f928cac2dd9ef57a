package js

import (
	"bytes"
	"iter"
)

// lookBack bounds the search for a URL's surroundings, which keeps URLs linear.
const lookBack = 512

// URLs yields the strings of src that begin with "http://", "https://" or "//",
// from the host onwards and up to the first quote or space. It leaves out those
// in a comment or an array, where scripts keep the lists of what they block or delay.
func URLs(src []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for at := 0; ; {
			i := bytes.Index(src[at:], []byte("//"))
			if i < 0 {
				return
			}
			before := src[max(0, at+i-lookBack) : at+i]
			before = bytes.TrimSuffix(bytes.TrimSuffix(before, []byte("https:")), []byte("http:"))
			at += i + 2
			if len(before) == 0 || !isQuote(before[len(before)-1]) {
				continue
			}
			start := at
			for at < len(src) && src[at] > ' ' && !isQuote(src[at]) {
				at++
			}
			if !inArray(before) && !inComment(before) && !yield(src[start:at]) {
				return
			}
		}
	}
}

// inArray reports whether the nearest bracket opens an array. Code that goes on
// for so long without any is a list too.
func inArray(before []byte) bool {
	i := bytes.LastIndexAny(before, "[](){};=")
	if i < 0 {
		return len(before) > lookBack/2
	}
	return before[i] == '['
}

func inComment(before []byte) bool {
	line := bytes.TrimLeft(before[bytes.LastIndexByte(before, '\n')+1:], space)
	return bytes.HasPrefix(line, []byte("//")) ||
		bytes.LastIndex(before, []byte("/*")) > bytes.LastIndex(before, []byte("*/"))
}
