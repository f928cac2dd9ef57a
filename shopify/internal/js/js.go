// Package js picks literal values out of a script's source without running it.
//
// It reads JSON and what formatters and minifiers make of JSON: bare keys,
// single quotes and trailing commas. Every function accepts any bytes and
// takes time in proportion to them.
package js

import (
	"bytes"
	"encoding/json/jsontext"
	"iter"
)

const space = " \t\r\n"

// A Value is the source from the start of a literal onwards. Its methods give
// zero results if the literal is of another type.
type Value []byte

// Assigned returns the first string, array or object with contents that src gives
// to name, as in "name = value" or "name: value", or nil. A name that is quoted,
// or the tail of a longer name, does not count.
func Assigned(src []byte, name string) Value {
	for at := 0; ; {
		i := bytes.Index(src[at:], []byte(name))
		if i < 0 {
			return nil
		}
		start := at + i
		at = start + len(name)
		if start > 0 && (isWord(src[start-1]) || isQuote(src[start-1])) {
			continue
		}
		rest := bytes.TrimLeft(src[at:], space)
		if len(rest) == 0 || rest[0] != '=' && rest[0] != ':' {
			continue
		}
		v := bytes.TrimLeft(rest[1:], space)
		if len(v) > 1 && (isQuote(v[0]) && v[1] != v[0] || v[0] == '[' && v[1] != ']' || v[0] == '{' && v[1] != '}') {
			return v
		}
	}
}

// Text returns a string's contents, with invalid UTF-8 replaced.
func (v Value) Text() string {
	if len(v) == 0 || !isQuote(v[0]) {
		return ""
	}
	end := v.stringEnd()
	if end < 0 {
		return ""
	}
	quoted := append(make([]byte, 0, end+8), '"')
	for i := 1; i < end-1; i++ {
		switch c := v[i]; {
		case c == '"':
			quoted = append(quoted, `\"`...)
		case c == '\\' && v[i+1] == '\'':
		case c == '\\':
			quoted = append(quoted, c, v[i+1])
			i++
		default:
			quoted = append(quoted, c)
		}
	}
	text, _ := jsontext.AppendUnquote(nil, append(quoted, '"')) // on an error, the text up to it
	return string(text)
}

// Int returns a natural number of up to 18 digits, quoted or not.
func (v Value) Int() int64 {
	var n int64
	for i, c := range bytes.TrimLeft(v, `"'`) {
		if c < '0' || c > '9' {
			break
		}
		if i == 18 {
			return 0
		}
		n = n*10 + int64(c-'0')
	}
	return n
}

// Items yields an array's elements.
func (v Value) Items() iter.Seq[Value] { return v.members('[') }

// Fields yields an object's keys and values.
func (v Value) Fields() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for member := range v.members('{') {
			key, value, _ := bytes.Cut(member, []byte(":"))
			if !yield(string(bytes.Trim(key, space+`"'`)), bytes.TrimLeft(value, space)) {
				return
			}
		}
	}
}

// Field returns the value of an object's key, or nil.
func (v Value) Field(key string) Value {
	for k, value := range v.Fields() {
		if k == key {
			return value
		}
	}
	return nil
}

// members yields what stands between the commas of an array or object.
func (v Value) members(open byte) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if len(v) == 0 || v[0] != open {
			return
		}
		for i, start, depth := 1, 1, 1; i < len(v) && depth > 0; i++ {
			switch v[i] {
			case '"', '\'':
				end := v[i:].stringEnd()
				if end < 0 {
					return
				}
				i += end - 1
				continue
			case '[', '{':
				depth++
			case ']', '}':
				depth--
			}
			if depth == 0 || depth == 1 && v[i] == ',' {
				if member := bytes.Trim(v[start:i], space); len(member) > 0 && !yield(member) {
					return
				}
				start = i + 1
			}
		}
	}
}

// stringEnd returns the offset past the closing quote, or -1 if there is none.
func (v Value) stringEnd() int {
	for i := 1; i < len(v); i++ {
		switch v[i] {
		case '\\':
			i++
		case v[0]:
			return i + 1
		}
	}
	return -1
}

func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }

func isWord(c byte) bool {
	return c == '_' || c == '$' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}
