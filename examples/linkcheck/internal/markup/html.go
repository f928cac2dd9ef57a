// Package markup finds the links in HTML and CSS, and resolves them as a
// browser would. It uses no network.
package markup

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
)

// Link is one address that a document uses.
type Link struct {
	Target
	Element string // "a", "img", "script", "css"...
	Text    string // what a visitor sees or hears, shortened

	// Doubtful is set if a script may keep the click on the link's own page,
	// which has the anchor, although a <base> sends it elsewhere.
	Doubtful bool
}

// Document is what a checker needs to know of a page, a style sheet or a script.
type Document struct {
	Links       []Link
	Canonical   string  // the address that rel=canonical names, if any
	Anchors     Anchors // those in the markup
	Scripted    Anchors // those that a script may add or handle: see [Anchors.MayHave]
	Fingerprint Fingerprint
	Err         error // set if Links holds only the first of them
}

// HTML reads the page at address, which must be canonical. Any bytes are a page.
func HTML(address string, header http.Header, body []byte) Document {
	contentType := strings.ToLower(header.Get("Content-Type"))
	enc, name, certain := charset.DetermineEncoding(body, contentType)
	p := parsers.Get().(*parser)
	defer parsers.Put(p)
	p.read(address, contentType, body, enc, name)
	// Only the first 1,024 bytes were searched. A browser starts again if a later <meta> disagrees.
	if late, lateName := charset.Lookup(p.charset); !certain && late != nil && lateName != name && !strings.HasPrefix(lateName, "utf-16") {
		enc, name = late, lateName
		p.read(address, contentType, body, enc, name)
	}

	doc := Document{Anchors: p.anchors.sorted(), Fingerprint: p.text.Fingerprint}
	if p.hasScript {
		doc.Scripted = p.scripted.sorted()
	}
	r := newResolver(address)
	if href := refreshTarget(header.Get("Refresh")); href != "" {
		doc.Links = []Link{{Target: ResolveLocation(address, href), Element: "header", Text: "Refresh"}}
	}
	if !strings.HasPrefix(name, "utf-") {
		r.Charset = enc
	}
	if p.base != nil {
		r.SetBase(*p.base)
		p.keepTabsOnTheirPage(doc.Anchors)
	}
	doc.Links, doc.Err = r.all(doc.Links, p.links)
	if p.canonical != "" {
		doc.Canonical = r.resolve(p.canonical).URL
	}
	return doc
}

// reference is a link as it was written. It is resolved last, because a <base>
// also governs what comes before it.
type reference struct {
	href, element, text string
	tab, doubtful       bool
}

// keepTabsOnTheirPage deals with links such as "#details" to the page's own
// anchors, which under a <base> lead away unless a script takes the click.
func (p *parser) keepTabsOnTheirPage(own Anchors) {
	for i := range p.links {
		link := &p.links[i]
		if fragment, ok := strings.CutPrefix(link.href, "#"); ok && own.Has(fragment) {
			link.doubtful = p.hasScript || link.tab
		}
	}
	p.links = slices.DeleteFunc(p.links, func(link reference) bool { return link.doubtful && link.tab })
}

type parser struct {
	tokens tokenizer

	links              []reference
	anchors, scripted  Anchors
	base               *string
	canonical, charset string
	text               textHash
	hasScript          bool

	inert   int    // how many <template> elements are open that a browser does not show
	shadows int    // how many are open that it shows, as shadow roots
	anchor  int    // the index in links of the open <a>, or -1
	label   []byte // its text so far
	heading bool   // a <title> or <h1> is open
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

// read starts afresh, with the memory that the last page left.
func (p *parser) read(address, contentType string, body []byte, enc encoding.Encoding, name string) {
	if name != "utf-8" {
		body, _ = enc.NewDecoder().Bytes(body) // bad bytes become U+FFFD
	}
	*p = parser{tokens: p.tokens, links: p.links[:0], anchors: p.anchors[:0], scripted: p.scripted[:0], anchor: -1, text: newTextHash(address)}
	z := &p.tokens
	z.start(body, strings.HasPrefix(contentType, "application/xhtml+xml"))
	inside := "" // the element that the latest tag opened
	for {
		text, t := z.next()
		if len(text) > 0 {
			p.content(text, inside)
		}
		if inside = ""; t == nil {
			break
		}
		switch t.kind {
		case html.StartTagToken, html.SelfClosingTagToken:
			if p.element(t); z.opens(t) {
				p.open(t)
				inside = t.name
			}
		case html.EndTagToken:
			p.close(t.name)
		}
	}
	p.closeAnchor()
}

// content takes the text between two tags.
func (p *parser) content(text []byte, inside string) {
	switch {
	case inside == "script":
		p.scripted.addFromScript(text)
	case p.inert > 0:
	case inside == "style":
		p.links = append(p.links, cssReferences(text)...)
	default:
		p.text.add(text, p.heading)
		if p.anchor >= 0 {
			p.addLabel(html.UnescapeString(string(text)))
		}
	}
}

func (p *parser) open(t *tag) {
	switch t.name {
	case "title", "h1":
		p.heading = true
	case "template":
		if mode := strings.ToLower(t.text("shadowrootmode")); p.inert == 0 && (mode == "open" || mode == "closed") {
			p.shadows++
		} else {
			p.inert++
		}
	}
}

func (p *parser) close(element string) {
	switch element {
	case "template":
		if p.inert > 0 {
			p.inert--
		} else {
			p.shadows = max(p.shadows-1, 0)
		}
	case "a":
		p.closeAnchor()
	case "title", "h1":
		p.heading = false
		fallthrough
	case "div", "p", "li", "h2", "h3", "h4":
		p.addLabel(" ")
	}
}

func (p *parser) addLabel(text string) {
	if p.anchor >= 0 {
		p.label = append(p.label, text...)
	}
}

func (p *parser) closeAnchor() {
	if p.anchor >= 0 {
		link := &p.links[p.anchor]
		link.text = cmp.Or(shorten(string(p.label)), link.text)
	}
	p.anchor, p.label = -1, p.label[:0]
}
