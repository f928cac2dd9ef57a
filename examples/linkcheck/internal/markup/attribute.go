package markup

import (
	"regexp"
	"strings"
	"unicode"
)

// space is white space as HTML defines it.
const space = " \t\n\f\r"

// srcset returns the addresses in a srcset attribute. An address runs to the next
// white space, so it may hold commas; its descriptors run to the next comma.
func srcset(s string) (hrefs []string) {
	for s = strings.TrimLeft(s, space+","); s != ""; s = strings.TrimLeft(s, space+",") {
		end := strings.IndexAny(s, space)
		if end < 0 {
			end = len(s)
		}
		href := s[:end]
		if s = s[end:]; !strings.HasSuffix(href, ",") {
			_, s, _ = strings.Cut(s, ",")
		}
		hrefs = append(hrefs, strings.TrimRight(href, ","))
	}
	return hrefs
}

var refresh = regexp.MustCompile(`(?is)^\s*[\d.]+[\s;,]+(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(.*))`)

// refreshTarget returns the address in the content of a <meta> refresh, if any.
func refreshTarget(content string) string {
	m := refresh.FindStringSubmatch(content)
	if m == nil {
		return ""
	}
	return m[1] + m[2] + m[3]
}

// maxText is enough characters to find a link on its page. A product card that
// is one link can hold paragraphs.
const maxText = 120

// shorten returns valid UTF-8 on one line, of at most maxText characters and an ellipsis.
func shorten(s string) string {
	var out strings.Builder
	out.Grow(min(len(s), maxText))
	count, gap := 0, false
	for _, r := range s {
		if unicode.IsSpace(r) {
			gap = count > 0
			continue
		}
		if count >= maxText {
			return out.String() + "…"
		}
		if gap {
			out.WriteByte(' ')
			count++
		}
		out.WriteRune(r)
		count, gap = count+1, false
	}
	return out.String()
}
