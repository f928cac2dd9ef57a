// Package markup finds the links in HTML and CSS, and resolves them as a
// browser would. It uses no network.
package markup

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"
)

// Link is one address that a document uses.
type Link struct {
	Target
	Element string // "a", "img", "script", "css"...
	Text    string // what a visitor sees or hears, shortened
}

// Document is what a checker needs to know of a page or a style sheet.
type Document struct {
	Links       []Link
	Anchors     Anchors
	Fingerprint Fingerprint
	Err         error // set if Links holds only the first of them
}

// HTML reads the page at address, which must be canonical. Any bytes are a page.
func HTML(address, contentType string, body []byte) Document {
	enc, name, _ := charset.DetermineEncoding(body, contentType)
	r := newResolver(address)
	if name != "utf-8" {
		body, _ = enc.NewDecoder().Bytes(body) // bad bytes become U+FFFD
		if !strings.HasPrefix(name, "utf-16") {
			r.query = enc
		}
	}
	p := parser{anchor: -1, text: newTextHash(address), xml: strings.HasPrefix(contentType, "application/xhtml+xml")}
	p.read(html.NewTokenizer(bytes.NewReader(body)))
	if p.base != nil {
		r.rebase(*p.base)
	}
	slices.Sort(p.anchors)
	links, err := r.all(p.links)
	return Document{links, slices.Clone(slices.Compact(p.anchors)), p.text.Fingerprint, err}
}

// reference is a link as it was written. It is resolved last, because a <base>
// also governs what comes before it.
type reference struct{ href, element, text string }

type parser struct {
	links   []reference
	anchors Anchors
	base    *string
	text    textHash
	xml     bool // in XHTML, <script/> is closed

	templates int    // how many <template> elements are open
	anchor    int    // the index in links of the open <a>, or -1
	label     []byte // its text so far
}

func (p *parser) read(z *html.Tokenizer) {
	var opened atom.Atom // the tag just before this token
	for {
		kind, inside := z.Next(), opened
		opened = 0
		switch kind {
		case html.ErrorToken:
			p.closeAnchor()
			return
		case html.StartTagToken, html.SelfClosingTagToken:
			tag := z.Token()
			opened = tag.DataAtom
			// The content of <noscript> is markup to some visitors, and SVG may close a <style/> or <title/> at once.
			if opened == atom.Noscript || kind == html.SelfClosingTagToken && (p.xml || opened != atom.Script) {
				z.NextIsNotRawText()
				opened = 0
			}
			if p.templates == 0 {
				p.element(tag)
			}
			if opened == atom.Template {
				p.templates++
			}
		case html.EndTagToken:
			switch name, _ := z.TagName(); atom.Lookup(name) {
			case atom.Template:
				p.templates = max(p.templates-1, 0)
			case atom.A:
				p.closeAnchor()
			case atom.Div, atom.P, atom.Li, atom.H1, atom.H2, atom.H3, atom.H4:
				p.addLabel([]byte(" "))
			}
		case html.TextToken:
			switch {
			case p.templates > 0 || inside == atom.Script:
			case inside == atom.Style:
				p.links = append(p.links, cssReferences(string(z.Text()))...)
			default:
				text := z.Text()
				p.text.add(text)
				p.addLabel(text)
			}
		}
	}
}

// sources names the attributes that hold one address which the browser loads.
var sources = map[string][]string{
	"img": {"src"}, "script": {"src"}, "source": {"src"}, "track": {"src"}, "audio": {"src"},
	"video": {"src", "poster"}, "iframe": {"src"}, "frame": {"src"}, "embed": {"src"}, "object": {"data"},
	"input": {"src"}, "link": {"href"}, "use": {"href", "xlink:href"}, "image": {"href", "xlink:href"},
}

func (p *parser) element(tag html.Token) {
	lookup := func(name string) (string, bool) {
		for _, a := range tag.Attr {
			if a.Key == name {
				return a.Val, true
			}
		}
		return "", false
	}
	attr := func(name string) string { value, _ := lookup(name); return value }
	text := cmp.Or(attr("alt"), attr("aria-label"), attr("title"))
	load := func(href string) {
		if href = strings.Trim(href, space); href != "" && href[0] != '#' {
			p.links = append(p.links, reference{href, tag.Data, shorten(text)})
		}
	}

	p.anchors.add(attr("id"))
	p.links = append(p.links, cssReferences(attr("style"))...)
	switch tag.DataAtom {
	case atom.A:
		p.closeAnchor()
		p.anchors.add(attr("name"))
		fallthrough
	case atom.Area:
		if href, ok := lookup("href"); ok {
			if tag.DataAtom == atom.A {
				p.anchor = len(p.links)
			}
			p.links = append(p.links, reference{href, tag.Data, shorten(text)})
		}
	case atom.Base:
		if href, ok := lookup("href"); ok && p.base == nil {
			p.base = &href
		}
	case atom.Img, atom.Br:
		p.addLabel([]byte(" " + attr("alt") + " "))
	case atom.Link:
		if text = strings.ToLower(attr("rel")); slices.ContainsFunc(strings.Fields(text), namesNoResource) {
			return
		}
	case atom.Meta:
		if strings.EqualFold(attr("http-equiv"), "refresh") {
			text = "refresh"
			load(refreshTarget(attr("content")))
		} else if text = attr("property"); text == "og:image" {
			load(attr("content"))
		}
	}
	for _, name := range sources[tag.Data] {
		load(attr(name))
	}
	for href := range srcset(cmp.Or(attr("srcset"), attr("imagesrcset"))) {
		load(href)
	}
}

// namesNoResource is true of the relations whose href is a host to warm up or
// an endpoint to post to.
func namesNoResource(rel string) bool {
	return rel == "preconnect" || rel == "dns-prefetch" || rel == "pingback" || rel == "webmention"
}

func (p *parser) addLabel(text []byte) {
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
