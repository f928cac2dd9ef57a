package policy

import (
	"bytes"
	"net/url"
	"path"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Servers take many spellings for one page. What must not be dodged is
// therefore matched on folded text, and on each path that a server might
// resolve the request to.

// scratch is the room, on the stack, for a folded path or query. Longer ones
// move to the heap.
const scratch = 256

// foldPath appends a decoded path in lower case, with backslashes as slashes
// and no slash doubled.
func foldPath(dst []byte, decoded string) []byte {
	for i := range len(decoded) {
		c := decoded[i]
		if c == '\\' {
			c = '/'
		}
		if c != '/' || len(dst) == 0 || dst[len(dst)-1] != '/' {
			dst = append(dst, c)
		}
	}
	return lower(dst)
}

// foldQuery appends part of a query, decoded and in lower case.
func foldQuery(dst []byte, query string) []byte {
	for i := 0; i < len(query); i++ {
		c := query[i]
		if c == '+' {
			c = ' '
		} else if c == '%' && i+2 < len(query) {
			if n, err := strconv.ParseUint(query[i+1:i+3], 16, 8); err == nil {
				c = byte(n)
				i += 2
			}
		}
		dst = append(dst, c)
	}
	return lower(dst)
}

// lower turns b to lower case in place. No letter of a script in use grows
// when it is lowered; the few that would are left alone.
func lower(b []byte) []byte {
	n := 0
	for i := 0; i < len(b); {
		if c := b[i]; c < utf8.RuneSelf {
			if 'A' <= c && c <= 'Z' {
				c += 'a' - 'A'
			}
			b[n] = c
			n, i = n+1, i+1
			continue
		}
		c, size := utf8.DecodeRune(b[i:])
		if c = unicode.ToLower(c); utf8.RuneLen(c) <= size {
			n += utf8.EncodeRune(b[n:], c)
		} else {
			n += copy(b[n:], b[i:i+size])
		}
		i += size
	}
	return b[:n]
}

// otherReadings returns the decoded paths, besides u.Path, that a server might
// serve for u. An ordinary URL has none.
func otherReadings(u *url.URL) []string {
	if plain(u.Path) {
		return nil
	}
	// nginx decodes first, so that ..%2F climbs. Java servers first drop
	// ;parameters, so that ..; does. A proxy before such a server does both.
	stripped, err := url.PathUnescape(dropParameters(u.EscapedPath()))
	if err != nil {
		stripped = u.Path
	}
	return []string{resolved(u.Path), resolved(stripped), resolved(dropParameters(u.Path))}
}

// plain reports whether a decoded path has only one reading.
func plain(decoded string) bool {
	var last byte
	for i := range len(decoded) {
		switch c := decoded[i]; {
		case c == ';', c == '\\', c < ' ', c == '.' && last == '/', c == '/' && (last == '.' || last == ' '):
			return false
		default:
			last = c
		}
	}
	return last != '.' && last != ' '
}

func dropParameters(p string) string {
	segments := strings.Split(p, "/")
	for i, segment := range segments {
		segments[i], _, _ = strings.Cut(segment, ";")
	}
	return strings.Join(segments, "/")
}

// resolved returns a decoded path as a lenient server finds it: up to any NUL,
// without dot segments, and without the trailing dots and spaces that Windows
// ignores in a name.
func resolved(decoded string) string {
	decoded, _, _ = strings.Cut(decoded, "\x00")
	segments := strings.Split(strings.ReplaceAll(decoded, `\`, "/"), "/")
	for i, segment := range segments {
		if segment != ".." {
			segments[i] = strings.TrimRight(segment, ". \t\r\n")
		}
	}
	p := path.Clean("/" + strings.Join(segments, "/"))
	if p != "/" && segments[len(segments)-1] == "" {
		p += "/"
	}
	return p
}

// trimSlash drops the slash at the end of any path but the root.
func trimSlash(p []byte) []byte {
	if len(p) > 1 {
		return bytes.TrimSuffix(p, []byte("/"))
	}
	return p
}
