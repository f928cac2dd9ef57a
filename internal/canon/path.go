package canon

import (
	"strconv"
	"strings"
)

const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

var (
	unreserved = set(alphanumeric + "-._~")
	inPath     = set(alphanumeric + "-._~" + "!$&'()*+,;=:@/[]")
	inQuery    = set(alphanumeric + "-._~" + "!$&'()*+,;=:@/[]" + "?\\^`{|}")
)

func set(members string) (s [256]bool) {
	for i := range len(members) {
		s[members[i]] = true
	}
	return s
}

// escapes decodes escaped unreserved characters, writes the other escapes in
// upper case and escapes the bytes that cannot stand in a request line
// (RFC 3986, section 6.2.2).
func escapes(s string, query bool) string {
	allowed := &inPath
	if query {
		allowed = &inQuery
	}
	clean := 0
	for clean < len(s) && allowed[s[clean]] {
		clean++
	}
	if clean == len(s) {
		return s
	}

	const hex = "0123456789ABCDEF"
	out := append(make([]byte, 0, len(s)+8), s[:clean]...)
	for i := clean; i < len(s); i++ {
		c := s[i]
		// A stray % is escaped, or it could pair up with characters decoded after it.
		literal := allowed[c]
		if c == '%' && i+2 < len(s) {
			if n, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
				c, literal = byte(n), unreserved[n]
				i += 2
			}
		}
		if literal {
			out = append(out, c)
		} else {
			out = append(out, '%', hex[c>>4], hex[c&15])
		}
	}
	return string(out)
}

// removeDots resolves the . and .. segments of an absolute path
// (RFC 3986, section 5.2.4). Unlike path.Clean it keeps empty segments.
func removeDots(path string) string {
	if !strings.Contains(path, "/.") {
		return path
	}
	var kept []string
	var segment string
	for segment = range strings.SplitSeq(path[1:], "/") {
		switch segment {
		case ".":
		case "..":
			kept = kept[:max(len(kept)-1, 0)]
		default:
			kept = append(kept, segment)
		}
	}
	if segment == "." || segment == ".." {
		kept = append(kept, "")
	}
	return "/" + strings.Join(kept, "/")
}
