package personal

import (
	"encoding/json/v2"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/botiquette/botiquette/robots/page/htmltoken"
)

// In reports whether an address holds a person's details.
func In(address string) bool {
	redacted, _ := Redact(address, "")
	return redacted != address
}

// Scrub returns a page without the addresses that hold a person's details.
// A link to one loses its text too, which is usually the same details.
// Its scripts, JSON-LD among them, lose e-mail and postal addresses and the like as well.
func Scrub(page string) string {
	var out strings.Builder
	var inLink, inScript bool
	tokens := htmltoken.New(strings.NewReader(page))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		raw := string(tokens.Raw())
		t := tokens.Token()
		switch {
		case kind == html.TextToken && inLink:
			raw = Mark
		case kind == html.TextToken && inScript:
			raw = member.ReplaceAllStringFunc(raw, scrubMember)
		case kind != html.TextToken && hasPrivateAddress(t):
			t.Attr, inLink = nil, t.Data == "a" || inLink
			raw = t.String()
		case t.Data == "a":
			inLink = false
		}
		inScript = kind == html.StartTagToken && t.Data == "script"
		out.WriteString(raw)
	}
	return out.String()
}

// rooted matches a value that is an address whatever its attribute, such as data-url.
var rooted = regexp.MustCompile(`^(?:(?i:https?):/)?[/?]\S*$`)

func hasPrivateAddress(t html.Token) bool {
	for _, a := range t.Attr {
		// A mailto: or tel: link is the site's own contact, and no page's address.
		isAddress := a.Key == "href" || a.Key == "src" || a.Key == "action" || rooted.MatchString(a.Val)
		if isAddress && !otherScheme.MatchString(a.Val) && In(a.Val) {
			return true
		}
	}
	return false
}

var (
	// member matches a string in JSON, after its key if that names a detail. It needs no valid JSON, which many pages lack.
	member = regexp.MustCompile(`(?s)("(?i:e-?mail|(?:tele)?phone|faxNumber|address|streetAddress|postalCode|birthDate)"\s*:\s*)?("(?:[^"\\]|\\.)*")`)
	// linkInText matches the addresses of pages in such a string.
	linkInText = regexp.MustCompile(`^[/?].*|(?i:https?)://\S+`)
)

// scrubMember withholds a string that holds a person's details. Numbers alone stay, since a product's codes look like them.
func scrubMember(raw string) string {
	m := member.FindStringSubmatch(raw)
	var text string
	if json.Unmarshal([]byte(m[2]), &text) != nil {
		text = m[2][1 : len(m[2])-1]
	}
	if m[1] != "" || strings.Contains(text, "@") && hasEmail(fold(text)) || slices.ContainsFunc(linkInText.FindAllString(text, -1), In) {
		return m[1] + `"` + Mark + `"`
	}
	return raw
}
