package page

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/text/encoding"

	"github.com/botiquette/botiquette/internal/canon"
)

// A Resolver makes one document's links absolute as a browser does, by the WHATWG
// URL standard. net/url rejects addresses that browsers follow, and reads others differently.
//
// The zero value has no base, and reads absolute addresses. It is not safe for concurrent use.
type Resolver struct {
	// Charset is the document's encoding, in which queries are sent. Nil means UTF-8.
	Charset encoding.Encoding

	base     *whatwg.Url
	baseSize int
	size     int               // of the links so far: see [ErrTooManyLinks]
	prefixes map[string]string // see [Resolver.plain]
}

// An Address is where a link leads.
type Address struct {
	URL      string // canonical, with no fragment; empty if a bot cannot request it
	Href     string // as a browser spells it, with no fragment; empty if it is not valid
	Fragment string // with its escapes
}

// ErrTooManyLinks says that a document's links, each counted with its base, come to more
// than 32 MiB. A long base and many short links would otherwise make gigabytes of one page.
var ErrTooManyLinks = errors.New("page: the links come to more than 32 MiB")

// maxLinkBytes is that bound. The index of a large manual comes to 2 MiB.
const maxLinkBytes = 32 << 20

// SetBase takes the document's address, and then the href of its first <base>, if any.
// Like a browser, it ignores one that cannot serve.
func (r *Resolver) SetBase(href string) {
	if base, err := r.parse(href); err == nil && base.Scheme() != "data" && base.Scheme() != "javascript" {
		r.base, r.baseSize, r.prefixes = base, len(base.Href(false)), map[string]string{}
	}
}

// Resolve returns where href leads. Its only error is [ErrTooManyLinks].
func (r *Resolver) Resolve(href string) (Address, error) {
	if r.size += r.baseSize + len(href); r.size > maxLinkBytes {
		return Address{}, ErrTooManyLinks
	}
	if a, ok := r.plain(href); ok {
		return a, nil
	}
	return r.resolve(href), nil
}

func (r *Resolver) parse(href string) (*whatwg.Url, error) {
	if r.base == nil {
		return whatwg.Parse(href)
	}
	return r.base.Parse(href)
}

func (r *Resolver) resolve(href string) Address {
	href = href[:min(len(href), canon.MaxURL+1)] // still too long, but cheap: inline images run to megabytes
	parsed, err := r.parse(r.encodeQuery(href))
	if err != nil {
		return Address{}
	}
	a := Address{Href: parsed.Href(true), Fragment: parsed.Fragment()}
	u, err := canon.Parse(a.Href)
	if err == nil {
		u, err = canon.URL(u)
	}
	if err == nil && max(len(href), len(a.Href)) <= canon.MaxURL {
		a.URL = u.String()
	}
	return a
}

// plainBytes are those that neither a browser nor the canonical form escapes, in any part of a URL.
var plainBytes = canon.Unreserved("!$&()*+,;=:@/?")

// plain spares most links the parser, which is slow. It cuts href after the slash
// that ends its host, or else its folders. If the rest is canonical as it stands,
// only the prefix needs the parser, and a document has few different ones.
func (r *Resolver) plain(href string) (Address, bool) {
	if r.base == nil || r.baseSize+len(href) > canon.MaxURL {
		return Address{}, false
	}
	href, fragment, _ := strings.Cut(href, "#")
	path, _, _ := strings.Cut(href, "?")
	cut := strings.LastIndexByte(path, '/') + 1
	if host := strings.Index(path, "//"); host >= 0 {
		if cut = host + len("//") + strings.IndexByte(path[host+len("//"):], '/') + 1; cut == host+len("//") {
			return Address{}, false
		}
	} else if strings.HasPrefix(path, "/") {
		cut = 1
	}
	prefix, rest := href[:cut], href[cut:]
	var buffer [256]byte
	if cut == 0 && (path == "" || strings.Contains(path, ":")) || strings.HasPrefix(rest, ".") || strings.Contains(rest, "/.") ||
		!plainBytes.HasAll(prefix) || !plainBytes.HasAll(fragment) || string(plainBytes.Append(buffer[:0], rest)) != rest {
		return Address{}, false
	}
	start, ok := r.prefixes[prefix]
	if !ok {
		if a := r.resolve(prefix + "x"); a.URL == a.Href && strings.HasSuffix(a.URL, "/x") {
			start = strings.TrimSuffix(a.URL, "x")
		}
		r.prefixes[prefix] = start
	}
	url := start + rest
	return Address{url, url, fragment}, start != "" && len(url) <= canon.MaxURL
}

var nonASCII = regexp.MustCompile(`[^\x00-\x7f]+`)

// encodeQuery escapes href's query in the document's character set. The path is
// UTF-8 whatever the document is.
func (r *Resolver) encodeQuery(href string) string {
	sent, _, _ := strings.Cut(href, "#")
	start := strings.IndexByte(sent, '?')
	if r.Charset == nil || start < 0 {
		return href
	}
	return href[:start] + nonASCII.ReplaceAllStringFunc(sent[start:], func(text string) string {
		encoded, _ := r.Charset.NewEncoder().String(text) // what the set lacks becomes &#NNN;
		var out strings.Builder
		for _, b := range []byte(encoded) {
			fmt.Fprintf(&out, "%%%02X", b)
		}
		return out.String()
	}) + href[len(sent):]
}
