package markup

import (
	"regexp"
	"strconv"
	"strings"
)

// CSS reads the style sheet at address, which must be canonical.
func CSS(address string, body []byte) Document {
	links, err := newResolver(address).all(cssReferences(string(body)))
	return Document{Links: links, Err: err}
}

// cssString need not be closed, as in CSS. If it had to be, a search could go
// to the end of the file and back for each match.
const cssString = `"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?`

// cssToken also matches comments and strings, so that a url() inside one is passed over.
var (
	cssToken  = regexp.MustCompile(`(?is)/\*.*?(?:\*/|$)|@namespace[^;]*|` + cssString + `|@import\s*(` + cssString + `)|\burl\(\s*(` + cssString + `|(?:[^\s"'()\\]|\\[0-9a-f]{1,6}\s|\\.)*)\s*\)`)
	cssEscape = regexp.MustCompile(`(?is)\\(?:[0-9a-f]{1,6}\s?|.)`)
)

func cssReferences(css string) []reference {
	if !strings.ContainsAny(css, "(@") {
		return nil
	}
	var found []reference
	for _, m := range cssToken.FindAllStringSubmatch(css, -1) {
		href := m[1] + m[2]
		if href != "" && (href[0] == '"' || href[0] == '\'') {
			href = strings.TrimSuffix(href[1:], href[:1])
		}
		if href != "" && href[0] != '#' {
			found = append(found, reference{href: cssEscape.ReplaceAllStringFunc(href, cssUnescape), element: "css"})
		}
	}
	return found
}

func cssUnescape(escape string) string {
	if code, err := strconv.ParseInt(strings.TrimRight(escape[1:], space), 16, 32); err == nil {
		return string(rune(code))
	}
	return escape[1:]
}
