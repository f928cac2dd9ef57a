package htmltoken

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/net/html"
)

// maxAttributes bounds the search for a repeated attribute. A tag's later ones are ignored.
const maxAttributes = 256

// An Attribute has its name in lower case.
type Attribute struct{ Name, raw []byte }

// The classes of byte in a tag.
const (
	space = 1 << iota
	slash
	closing
	equals
	upper

	endsTagName = space | slash | closing
)

var classes = func() [256]uint8 {
	all := [256]uint8{' ': space, '\t': space, '\n': space, '\f': space, '\r': space, '/': slash, '>': closing, '=': equals}
	for c := 'A'; c <= 'Z'; c++ {
		all[c] = upper
	}
	return all
}()

// skip returns the index of the first byte from i on that is not of class, or len(b).
func skip(b []byte, i int, class uint8) int {
	for i < len(b) && classes[b[i]]&class != 0 {
		i++
	}
	return i
}

// until returns the index of the first byte from i on that is of class, or len(b).
func until(b []byte, i int, class uint8) int {
	for i < len(b) && classes[b[i]]&class == 0 {
		i++
	}
	return i
}

// name returns the name that starts at i in lower case, and where it ends. It has at
// least one byte, which may be an equals sign. Most have no capital, and need no copy.
func name(b []byte, i int, ends uint8) ([]byte, int) {
	end := until(b, i, ends|upper)
	if end > i && end < len(b) && classes[b[end]] != upper {
		return b[i:end], end
	}
	end = until(b, i+1, ends)
	lower := bytes.Clone(b[i:end])
	for j, c := range lower {
		if classes[c] == upper {
			lower[j] += 'a' - 'A'
		}
	}
	return lower, end
}

// readTag reads a tag from its name on, and returns what follows it. A tag that the page's end cuts off is not whole.
func (t *Token) readTag(b []byte) (rest []byte, whole bool) {
	var i int
	t.Name, i = name(b, 0, endsTagName)
	t.Attributes = t.Attributes[:0]
	for {
		start := skip(b, i, space|slash)
		if start >= len(b) {
			return nil, false
		}
		if b[start] == '>' {
			t.Closed = start > i && b[start-1] == '/'
			return b[start+1:], true
		}
		var key, value []byte
		key, i = name(b, start, endsTagName|equals)
		if i = skip(b, i, space); i < len(b) && b[i] == '=' {
			if start = skip(b, i+1, space); start < len(b) && (b[start] == '"' || b[start] == '\'') {
				end := find(b, start+1, b[start])
				value, i = b[start+1:end], end+1
			} else {
				i = until(b, start, space|closing)
				value = b[start:i]
			}
		}
		if len(t.Attributes) < maxAttributes && !t.Has(string(key)) {
			t.Attributes = append(t.Attributes, Attribute{key, value})
		}
	}
}

func (t *Token) attribute(name string) *Attribute {
	for i := range t.Attributes {
		if a := &t.Attributes[i]; string(a.Name) == name {
			return a
		}
	}
	return nil
}

// Has reports whether a start tag has an attribute.
func (t *Token) Has(name string) bool { return t.attribute(name) != nil }

// Get returns the value of a start tag's attribute, or nil.
func (t *Token) Get(name string) []byte {
	if a := t.attribute(name); a != nil {
		return a.Value()
	}
	return nil
}

// Value returns the value with its character references decoded. Unlike in text,
// a name counts only if it is whole and no "=" follows, so "?a&copy=1" stays.
func (a Attribute) Value() []byte {
	i := find(a.raw, 0, '&')
	if i == len(a.raw) {
		return a.raw
	}
	value := append(make([]byte, 0, len(a.raw)), a.raw[:i]...)
	for i < len(a.raw) {
		part := a.raw[i:find(a.raw, i+1, '&')]
		i += len(part)
		end := 1
		for end < len(part) && (isLetter(part[end]) || '0' <= part[end] && part[end] <= '9' || end == 1 && part[1] == '#') {
			end++
		}
		size := 1 // in characters, of what a whole name stands for
		if end < len(part) && part[end] == ';' {
			end, size = end+1, 2
		} else if end < len(part) && part[end] == '=' && part[1] != '#' {
			end = 0
		}
		if text := html.UnescapeString(string(part[:end])); utf8.RuneCountInString(text) <= size || part[1] == '#' {
			value, part = append(value, text...), part[end:]
		}
		value = append(value, part...)
	}
	return value
}
