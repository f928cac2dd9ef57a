package markup

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/botiquette/botiquette/fetch"
	robotspage "github.com/botiquette/botiquette/robots/page"
)

// Target is where a link leads.
type Target struct {
	// URL is canonical and has no fragment if Kind is Web. Otherwise it is only for showing.
	URL string

	// Fragment is the anchor that the page at URL must have, if any.
	Fragment string

	// StrayPercent is the address as a browser sends it, if its path has a %
	// that starts no escape. Go cannot send that, so URL has %25 in its place.
	StrayPercent string

	Kind Kind
}

// Kind says whether an address can be requested.
type Kind uint8

// The kinds of address.
const (
	Web      Kind = iota
	Other         // mailto:, tel:, or an address that holds a password or is too long to send
	ByScript      // a script fills it in or takes the click, so no visitor requests it
	Invalid       // no browser can follow it
	inline        // data:, javascript: and the like, which lead nowhere
)

// Resolve reads an absolute address, such as one from a sitemap.
func Resolve(address string) Target { return new(resolver).resolve(address) }

// ResolveLocation reads a Location header from address, which must be canonical.
// A header has no character set, so its bytes are sent back as they came.
func ResolveLocation(address, location string) Target {
	return newResolver(address).resolve(nonASCII.ReplaceAllStringFunc(location, url.PathEscape))
}

var nonASCII = regexp.MustCompile(`[^\x00-\x7f]+`)

// resolver sorts one document's addresses into their kinds.
type resolver struct {
	robotspage.Resolver
	full bool // it has reached its bound, and resolves no more
}

func newResolver(address string) *resolver {
	r := new(resolver)
	r.SetBase(address)
	return r
}

var errTooManyLinks = errors.New("its links come to more than 32 MiB")

// all resolves references, and appends them to links.
func (r *resolver) all(links []Link, references []reference) ([]Link, error) {
	links = slices.Grow(links, len(references))
	for _, ref := range references {
		link := Link{r.resolve(ref.href), ref.element, ref.text, ref.doubtful}
		if r.full {
			return links, errTooManyLinks
		}
		if ref.element != "a" && ref.element != "area" {
			link.Fragment = ""
		}
		if link.Kind != inline {
			links = append(links, link)
		}
	}
	return links, nil
}

func (r *resolver) resolve(href string) Target {
	href = href[:min(len(href), fetch.MaxURL+1)] // still too long, but cheap to search
	a, err := r.Resolve(href)
	r.full = err != nil
	web := strings.HasPrefix(a.Href, "http:") || strings.HasPrefix(a.Href, "https:")
	path, _, _ := strings.Cut(a.Href, "?")
	switch {
	case r.full:
		return Target{Kind: inline}
	case (web || a.Href == "") && byScript(href):
		return Target{URL: unusable(href).URL, Kind: ByScript}
	case !web:
		return unusable(cmp.Or(strings.TrimSuffix(a.Href+"#"+a.Fragment, "#"), href))
	case a.URL != "":
		t := Target{URL: a.URL, Fragment: place(a.Fragment)}
		if a.URL != a.Href && hasStrayPercent(path) {
			t.StrayPercent = a.Href
		}
		return t
	case strings.Contains(strings.SplitN(path, "/", 4)[2], "@"): // its host follows a password
		return Target{URL: unusable(path).URL, Kind: Other}
	case max(len(href), len(a.Href)) > fetch.MaxURL:
		return Target{URL: shorten(a.Href), Kind: Other}
	}
	return unusable(a.Href)
}

func hasStrayPercent(path string) bool {
	_, err := url.PathUnescape(path)
	return err != nil
}

var (
	scheme   = regexp.MustCompile(`^\s*[A-Za-z][A-Za-z0-9+.-]*:`)
	userinfo = regexp.MustCompile(`//[^/]*@`)
)

// unusable sorts what is no web address. Another scheme is not ours to judge,
// whether it parses or not: "tel://+1 555 0100".
func unusable(href string) Target {
	kind := Other
	switch strings.ToLower(strings.TrimSpace(scheme.FindString(href))) {
	case "", "http:", "https:":
		kind = Invalid
	case "data:", "javascript:", "blob:", "about:":
		return Target{Kind: inline}
	}
	return Target{URL: shorten(userinfo.ReplaceAllString(href, "//…@")), Kind: kind}
}

var placeholder = regexp.MustCompile(`(?i)\{\{|\{%|\$\{|<%|\[\[.*\]\]|(\{|%7B)[\w$][\w.]*(\}|%7D)|(?-i:\b__[A-Z][A-Z_]*__\b)`)

// unfilled reports whether s is a script's template, such as "/hat_{width}x.png".
func unfilled(s string) bool {
	return (strings.ContainsAny(s, "{<[%") || strings.Contains(s, "__")) && placeholder.MatchString(s)
}

// byScript also knows two links that answer 404 and yet work: Cloudflare's
// stand-in for mailto:, and the one that opens Shopify's cookie banner.
func byScript(href string) bool {
	return unfilled(href) || strings.Contains(href, "/cdn-cgi/l/") || strings.HasSuffix(href, "#shopifyReshowConsentBanner")
}
