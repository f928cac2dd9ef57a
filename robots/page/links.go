package page

import (
	"bytes"
	"net/http"
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"

	"github.com/botiquette/botiquette/robots/page/htmltoken"
)

// markup reads the meta tags, and collects the links as they are written.
func (r *reader) markup(body []byte, contentType string) {
	if encoding, name, _ := charset.DetermineEncoding(body, contentType); name != "utf-8" {
		body, _ = encoding.NewDecoder().Bytes(body) // bad bytes become U+FFFD
		if !strings.HasPrefix(name, "utf-") {
			r.resolver.Charset = encoding
		}
	}
	z := htmltoken.New(bytes.NewReader(body))
	for kind := z.Next(); kind != html.ErrorToken; kind = z.Next() {
		if kind != html.StartTagToken && kind != html.SelfClosingTagToken {
			continue
		}
		name, more := z.TagName()
		tag := atom.Lookup(name)
		// A bot runs no scripts, so noscript holds markup. And SVG may close a title or style at once.
		if tag == atom.Noscript || kind == html.SelfClosingTagToken && tag != atom.Script {
			z.NextIsNotRawText()
		}
		if more && (tag == atom.A || tag == atom.Area || tag == atom.Base || tag == atom.Meta) {
			r.element(tag, z.Tokenizer)
		}
	}
}

var noFollow = regexp.MustCompile(`(?i)\bnofollow\b`)

func (r *reader) element(tag atom.Atom, z *html.Tokenizer) {
	attrs := map[atom.Atom]string{}
	for more := true; more; {
		var key, value []byte
		key, value, more = z.TagAttr()
		attrs[atom.Lookup(key)] = string(value)
	}
	switch href, ok := attrs[atom.Href]; {
	case tag == atom.Meta:
		if r.addressed(attrs[atom.Name]) {
			r.directives(attrs[atom.Content])
		}
	case !ok:
	case tag != atom.Base:
		r.Links = append(r.Links, Link{href, noFollow.MatchString(attrs[atom.Rel])})
	case r.base == nil:
		r.base = new(href)
	}
}

// resolve makes the links absolute, and drops those that no bot can ask for. It
// runs last, because a base or a nofollow also governs the links before it.
func (r *reader) resolve(req *http.Request) error {
	if req != nil {
		r.resolver.SetBase(req.URL.String())
	}
	if r.base != nil {
		r.resolver.SetBase(*r.base)
	}
	written := r.Links
	r.Links = nil
	for _, link := range written {
		to, err := r.resolver.Resolve(link.URL)
		if err != nil {
			return err
		}
		if to.URL != "" {
			r.Links = append(r.Links, Link{to.URL, link.NoFollow || r.NoFollow})
		}
	}
	return nil
}
