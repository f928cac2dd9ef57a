package robots

import (
	"encoding/hex"
	"net/url"
	"strings"
	"unsafe"
)

// What becomes of a byte when rules and URLs get their common spelling
// (RFC 9309, section 2.2.2). All other bytes are escaped, * and $ among them:
// in a URL they are the characters that a rule writes as %2A and %24.
const (
	unreserved = 1 << iota // never escaped
	reserved               // left as written, escaped or not
	plain                  // net/url sends it in a path as it is
)

var classes = func() (t [256]uint8) {
	for class, members := range map[uint8]string{
		unreserved | plain: "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~",
		reserved | plain:   "/&+,:;=@",
		reserved:           "?!'()[]",
	} {
		for i := range len(members) {
			t[members[i]] = class
		}
	}
	return t
}()

// all reports whether every byte of s is in one of the given classes.
func all(s string, class uint8) bool {
	for i := range len(s) {
		if classes[s[i]]&class == 0 {
			return false
		}
	}
	return true
}

// appendNormal appends s in the common spelling.
func appendNormal(dst []byte, s string) []byte {
	if all(s, unreserved|reserved) {
		return append(dst, s...)
	}
	const digits = "0123456789ABCDEF"
	for i := 0; i < len(s); i++ {
		c := s[i]
		literal := classes[c] != 0
		if c == '%' && i+2 < len(s) {
			var b [1]byte
			if _, err := hex.Decode(b[:], []byte(s[i+1:i+3])); err == nil {
				c, literal = b[0], classes[b[0]]&unreserved != 0
				i += 2
			}
		}
		if literal {
			dst = append(dst, c)
		} else {
			dst = append(dst, '%', digits[c>>4], digits[c&15])
		}
	}
	return dst
}

// appendPattern appends a rule's value in the common spelling, with its
// wildcards and its final $ intact.
func appendPattern(dst []byte, value string) []byte {
	value, anchored := strings.CutSuffix(value, "$")
	for more := true; more; {
		var literal string
		literal, value, more = strings.Cut(value, "*")
		// A literal may stop inside an escape: /*% stands for any URL with one.
		open := ""
		if i := strings.LastIndexByte(literal, '%'); i >= 0 && (more || !anchored) && opensEscape(literal[i:]) {
			literal, open = literal[:i], strings.ToUpper(literal[i:])
		}
		dst = append(appendNormal(dst, literal), open...)
		if more {
			dst = append(dst, '*')
		}
	}
	if anchored {
		dst = append(dst, '$')
	}
	return dst
}

func opensEscape(s string) bool {
	return len(s) == 1 || len(s) == 2 && strings.ContainsAny(s[1:], "0123456789ABCDEFabcdef")
}

// subject returns what rules are matched against: u's path and query as they
// are sent, in the common spelling. The result may live in buf, which spares
// all but unusual URLs an allocation.
func subject(u *url.URL, buf []byte) string {
	query := u.RawQuery != "" || u.ForceQuery
	path := u.Path
	if u.RawPath != "" || !all(path, plain) {
		path = u.EscapedPath()
	} else if !query && strings.HasPrefix(path, "/") {
		return path
	}
	s := buf[:0]
	if !strings.HasPrefix(path, "/") {
		s = append(s, '/')
	}
	s = appendNormal(s, path)
	if query {
		s = appendNormal(append(s, '?'), u.RawQuery)
	}
	return unsafe.String(unsafe.SliceData(s), len(s))
}
