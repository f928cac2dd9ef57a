package robots

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// People paste invisible characters into robots.txt, and list several names on
// one line. RFC 9309 makes nothing of either, so such a file is read twice: by the
// standard, and as it was meant. Both readings must allow a URL, so the second can
// only forbid more.

// meant returns the records for the second reading, or nil if the bot needs none.
func (f *File) meant(tokens []string) []record {
	if f.pasted != nil {
		return f.pasted
	}
	for _, r := range f.records {
		if r.key == keyUserAgent && strings.ContainsFunc(r.value, separates) {
			onlyListed := func(token string) bool { return lists(r.value, token) && !names(r.value, token) }
			if onlyListed(everyone) || slices.ContainsFunc(tokens, onlyListed) {
				return f.records
			}
		}
	}
	return nil
}

// lists is like [names] for a line that may have several names.
func lists(value, token string) bool {
	for name := range strings.FieldsFuncSeq(value, separates) {
		if names(name, token) {
			return true
		}
	}
	return false
}

func separates(c rune) bool {
	return c == ' ' || c == '\t' || !inToken(c) && strings.ContainsRune(`,;|&(["'“‘„«，、；`, c)
}

// joint matches where a file with a byte order mark follows one that lacks its last line end.
var joint = regexp.MustCompile(`([:#].*?)\x{FEFF}([A-Za-z-]+ *:)`)

// visible returns text as it looks on a screen: with plain spaces, line ends and
// colons, and nothing of zero width.
func visible(text string) string {
	if strings.Contains(text, "\uFEFF") {
		text = joint.ReplaceAllString(text, "$1\n$2")
	}
	if !mayHide(text) {
		return text
	}
	clean := make([]byte, 0, len(text))
	for i, c := range text {
		switch {
		case c < utf8.RuneSelf:
			clean = append(clean, byte(c))
		case c == '\u0085', c == '\u2028', c == '\u2029':
			clean = append(clean, '\n')
		case unicode.IsSpace(c), text[i] == 0xA0: // the no-break space of Latin-1
			clean = append(clean, ' ')
		case c == '：':
			clean = append(clean, ':')
		case c == utf8.RuneError && !strings.HasPrefix(text[i:], "\uFFFD"):
			clean = append(clean, text[i])
		case !unicode.Is(unicode.Cf, c):
			clean = utf8.AppendRune(clean, c)
		}
	}
	return string(clean)
}

// mayHide spares most files the cost of [visible]. It looks outside comments for the
// bytes with which the characters in question begin.
func mayHide(text string) bool {
	for _, lead := range []byte("\xA0\xC2\xD8\xE1\xE2\xE3\xEF") {
		for rest := text; ; {
			i := strings.IndexByte(rest, lead)
			if i < 0 {
				break
			}
			if !strings.Contains(rest[strings.LastIndexByte(rest[:i], '\n')+1:i], "#") {
				return true
			}
			_, rest, _ = strings.Cut(rest[i:], "\n")
		}
	}
	return false
}
