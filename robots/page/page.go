// Package page reads what one page asks of robots, in its X-Robots-Tag header,
// its robots meta tags and the rel=nofollow of its links.
//
// robots.txt says what may be fetched. These say what may be done with a page
// afterwards, so it is for the caller to obey them.
package page

import (
	"bytes"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// A Page holds the wishes that apply to one bot, and the page's links.
type Page struct {
	NoIndex  bool // keep it out of any index
	NoFollow bool // follow none of its links

	// Directives are all that apply, in lower case and in order, such as
	// "noarchive", "noai" or "max-snippet:20".
	Directives []string

	// Links are the web addresses of its a and area elements, in order.
	Links []Link
}

// A Link is an address that a page links to.
type Link struct {
	URL      string // absolute and canonical, with no fragment
	NoFollow bool   // the link or the whole page asks not to follow it
}

// Has reports whether the page gives a directive, such as "noarchive".
func (p *Page) Has(directive string) bool {
	return slices.Contains(p.Directives, strings.ToLower(directive))
}

// Read returns what resp asks of all robots, and of those with one of names.
//
// If the body is HTML, Read reads and closes it, and leaves a copy in its place.
// Any other body is left alone. With an error, the Page holds what came before it.
func Read(resp *http.Response, names ...string) (*Page, error) {
	r := reader{names: names}
	for _, value := range resp.Header.Values("X-Robots-Tag") {
		r.header(value)
	}
	contentType := resp.Header.Get("Content-Type")
	if !htmlType.MatchString(contentType) {
		return &r.Page, nil
	}
	body, err := io.ReadAll(resp.Body)
	resp.Body.Close()
	resp.Body = io.NopCloser(bytes.NewReader(body))
	r.markup(body, contentType)
	if tooMany := r.resolve(resp.Request); err == nil {
		err = tooMany
	}
	return &r.Page, err
}

// htmlType also matches a reply that names no type, which browsers may show as a page.
var htmlType = regexp.MustCompile(`(?i)^\s*(text/html|application/xhtml\+xml|$)`)

// A reader builds a Page.
type reader struct {
	Page
	names    []string
	base     *string // the href of the first base element
	resolver Resolver
}

func (r *reader) addressed(name string) bool {
	name = strings.TrimSpace(name)
	return strings.EqualFold(name, "robots") || name == "*" ||
		slices.ContainsFunc(r.names, func(own string) bool { return strings.EqualFold(own, name) })
}

// botName is how a header turns to one bot, as in "otherbot: noindex, nofollow".
var botName = regexp.MustCompile(`(?:^|,)\s*([a-z*][\w.-]*)\s*:`)

// header reads one X-Robots-Tag. A bot's name holds until the next name.
func (r *reader) header(value string) {
	value = strings.ToLower(value)
	name, start := "robots", 0
	flush := func(end int) {
		if r.addressed(name) {
			r.directives(value[start:end])
		}
	}
	for _, m := range botName.FindAllStringSubmatchIndex(value, -1) {
		if word := value[m[2]:m[3]]; word != "unavailable_after" && !strings.HasPrefix(word, "max-") {
			flush(m[0])
			name, start = word, m[1]
		}
	}
	flush(len(value))
}

// directive finds one in a list. Pages part them with spaces and semicolons as
// well as commas. A date may hold spaces, and a comma after its weekday.
var directive = regexp.MustCompile(`unavailable_after\s*:(\s*[a-z]+,)?[^,;]*|[\w-]+(\s*:\s*[\w-]+)?`)

func (r *reader) directives(list string) {
	for _, d := range directive.FindAllString(strings.ToLower(list), -1) {
		if name, value, ok := strings.Cut(d, ":"); ok {
			d = strings.TrimSpace(name) + ":" + strings.TrimSpace(value)
		}
		r.Directives = append(r.Directives, d)
		r.NoIndex = r.NoIndex || d == "noindex" || d == "none"
		r.NoFollow = r.NoFollow || d == "nofollow" || d == "none"
	}
}
