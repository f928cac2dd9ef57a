package audit

import "encoding/json/jsontext"

// maxDepth is far above the four levels of an entry of Caddy's.
const maxDepth = 32

// A jsonCursor reads JSON in one pass and copies only strings with escapes. Most
// of a log entry is of no interest, and decoding it would take longer than the
// rest of the audit. It checks the structure, not the values that it skips.
type jsonCursor struct {
	rest   string
	depth  int
	broken bool
}

// whole reports whether all was read, and was well formed.
func (c *jsonCursor) whole() bool { return c.peek() == 0 && c.rest == "" && !c.broken }

func (c *jsonCursor) fail() { c.rest, c.broken = "", true }

// peek returns the next byte after white space, or 0 at the end.
func (c *jsonCursor) peek() byte {
	for ; c.rest != ""; c.rest = c.rest[1:] {
		if b := c.rest[0]; b != ' ' && b != '\t' {
			return b
		}
	}
	return 0
}

func (c *jsonCursor) take(b byte) bool {
	found := c.peek() == b
	if found {
		c.rest = c.rest[1:]
	}
	return found
}

// members yields the names of an object. The loop may read each one's value,
// which is skipped otherwise, and must not break. Any other value has no members.
func (c *jsonCursor) members(yield func(name string) bool) {
	if !c.take('{') {
		c.skip()
		return
	}
	for more := c.enter('}'); more; more = c.next('}') {
		name := c.unquote()
		if !c.take(':') {
			c.fail()
		}
		unread := len(c.rest)
		if yield(name); len(c.rest) == unread {
			c.skip()
		}
	}
}

// enter reports whether the object or array just opened has anything in it.
func (c *jsonCursor) enter(closer byte) bool {
	if c.take(closer) {
		return false
	}
	if c.depth++; c.depth > maxDepth {
		c.fail()
	}
	return !c.broken
}

// next reports whether an object or array goes on.
func (c *jsonCursor) next(closer byte) bool {
	if c.take(',') {
		return true
	}
	if c.depth--; !c.take(closer) {
		c.fail()
	}
	return false
}

// text reads a value: a string's content, a number or literal as it is written,
// the first of an array, or "" for null or an object.
func (c *jsonCursor) text() (s string) {
	switch c.peek() {
	case '"':
		return c.unquote()
	case '{':
		for range c.members {
		}
	case '[':
		if c.take('['); c.enter(']') {
			for s = c.text(); c.next(']'); {
				c.skip()
			}
		}
	default:
		end := 0
		for end < len(c.rest) && bare(c.rest[end]) {
			end++
		}
		if s, c.rest = c.rest[:end], c.rest[end:]; end == 0 {
			c.fail()
		} else if s == "null" {
			s = ""
		}
	}
	return s
}

func bare(b byte) bool {
	return '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || b == '.' || b == '-' || b == '+' || b == 'E'
}

func (c *jsonCursor) skip() {
	if c.peek() == '"' {
		c.quoted()
	} else {
		c.text()
	}
}

// quoted reads a string as it is written, with its quotes. Most are too short
// for strings.IndexByte to pay.
func (c *jsonCursor) quoted() (s string, escapes bool) {
	if c.peek() == '"' {
		for i, rest := 1, c.rest; i < len(rest); i++ {
			switch rest[i] {
			case '"':
				c.rest = rest[i+1:]
				return rest[:i+1], escapes
			case '\\':
				i, escapes = i+1, true
			}
		}
	}
	c.fail()
	return `""`, false
}

func (c *jsonCursor) unquote() string {
	s, escapes := c.quoted()
	if !escapes {
		return s[1 : len(s)-1]
	}
	out, err := jsontext.AppendUnquote(make([]byte, 0, 512), s) // on the stack, and fits a Signature-Input
	if err != nil {
		c.fail()
	}
	return string(out)
}
