package markup

import (
	"cmp"
	"mime"
	"regexp"
	"slices"
	"strings"
)

// sources names the attributes that hold one address which the browser loads.
var sources = map[string][]string{
	"img": {"src"}, "script": {"src"}, "source": {"src"}, "track": {"src"}, "audio": {"src"},
	"video": {"src", "poster"}, "iframe": {"src"}, "frame": {"src"}, "embed": {"src"}, "object": {"data"},
	"input": {"src"}, "link": {"href"}, "use": {"href", "xlink:href"}, "image": {"href", "xlink:href"},
}

// element takes the anchors and links of a tag.
func (p *parser) element(t *tag) {
	if p.inert > 0 {
		p.scripted.add([]byte(t.text("id"))) // a script may copy it into the page
		return
	}
	if p.shadows == 0 { // a fragment does not reach into a shadow root
		p.anchors.add([]byte(t.text("id")))
		if t.name == "a" {
			p.anchors.add([]byte(t.text("name")))
		}
	}
	switch t.name {
	case "a":
		if p.closeAnchor(); p.hyperlink(t, "a") {
			p.anchor = len(p.links) - 1
		}
	case "area":
		p.hyperlink(t, "area")
	case "base":
		if t.has("href") && p.base == nil && p.shadows == 0 {
			p.base = new(t.text("href"))
		}
	case "br":
		p.addLabel(" ")
	case "img":
		p.addLabel(" " + t.text("alt") + " ")
	case "script":
		p.hasScript = p.hasScript || !strings.Contains(t.text("type"), "json")
	case "link":
		relations := strings.Fields(t.label)
		if slices.ContainsFunc(relations, namesNoResource) {
			return
		}
		if slices.Contains(relations, "canonical") {
			p.canonical = cmp.Or(p.canonical, t.text("href"))
		}
	case "meta":
		p.meta(t)
	}
	p.files(t)
}

// files takes the addresses that a browser loads for a tag. Those in data-
// attributes are put in place by a script when they scroll into view.
func (p *parser) files(t *tag) {
	load := func(href string) { p.load(t, href, t.label) }
	for _, a := range t.attributes {
		switch a.key {
		case "src", "href", "xlink:href", "poster", "data":
			if slices.Contains(sources[t.name], a.key) {
				load(a.value)
			}
		case "style":
			p.links = append(p.links, cssReferences([]byte(a.value))...)
		case "srcset", "imagesrcset", "data-srcset", "data-lazy-srcset", "data-bgset":
			if !unfilled(a.value) {
				for _, href := range srcset(a.value) {
					load(href)
				}
			}
		case "data-bg", "data-background", "data-background-image":
			if strings.Contains(a.value, "(") {
				p.links = append(p.links, cssReferences([]byte(a.value))...)
			} else if looksLikeAddress(a.value) {
				load(a.value)
			}
		default:
			if isLazySource(a.key) && (sources[t.name] != nil && looksLikeAddress(a.value) || imageFile.MatchString(a.value)) {
				load(a.value)
			}
		}
	}
}

// On an element that loads nothing itself, data-src may hold anything, so only an image counts.
var imageFile = regexp.MustCompile(`(?i)^\S+\.(png|jpe?g|gif|webp|avif|svg)(\?\S*)?$`)

// isLazySource is true of data-src, data-lazy-src and the like.
func isLazySource(key string) bool {
	name, ok := strings.CutPrefix(key, "data-")
	return ok && endsInAny([]byte(name), "src", "lazy", "lazyload", "original", "poster", "echo")
}

func looksLikeAddress(value string) bool { return strings.ContainsAny(value, "./") }

func (p *parser) load(t *tag, href, text string) {
	if href = strings.Trim(href, space); href != "" && href[0] != '#' {
		p.links = append(p.links, reference{href: href, element: t.name, text: text})
	}
}

// handlers are attributes which show that a script takes a link's click.
var handlers = []string{"onclick", "@click", "@click.prevent", "aria-controls", "aria-haspopup", "data-target", "data-bs-target"}

// hyperlink takes the link of an <a> or <area>, and reports whether there is one.
func (p *parser) hyperlink(t *tag, element string) bool {
	link := reference{href: strings.Trim(t.text("href"), space), element: element, text: t.label}
	local := strings.HasPrefix(link.href, "#")
	if !t.has("href") || local && (t.text("role") == "button" || slices.ContainsFunc(handlers, t.has)) {
		return false
	}
	link.tab = local && (t.text("role") == "tab" || t.has("data-toggle") || t.has("data-bs-toggle"))
	p.links = append(p.links, link)
	return true
}

func (p *parser) meta(t *tag) {
	p.charset = cmp.Or(p.charset, t.text("charset"))
	switch strings.ToLower(t.text("http-equiv")) {
	case "refresh":
		p.load(t, refreshTarget(t.text("content")), "refresh")
	case "content-type":
		_, parameters, _ := mime.ParseMediaType(t.text("content"))
		p.charset = cmp.Or(p.charset, parameters["charset"])
	}
	if t.text("property") == "og:image" {
		p.load(t, t.text("content"), "og:image")
	}
}

// namesNoResource is true of the relations whose href is a host to warm up or
// an endpoint to post to.
func namesNoResource(rel string) bool {
	return rel == "preconnect" || rel == "dns-prefetch" || rel == "pingback" || rel == "webmention"
}
