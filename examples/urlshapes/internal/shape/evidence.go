package shape

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/botiquette/botiquette/examples/urlshapes/internal/saved"
)

// A source is a reason to think that an address is of some kind. A later one overrules an earlier.
type source int

const (
	unlabelled     source = iota
	fromLikeness          // it looks like addresses that have better labels
	fromResult            // a search led to it
	fromCrumb             // it is above a product in the breadcrumbs
	fromBlank             // it was loaded, and nothing on it says product or category
	fromCard              // it is linked from a box with a price
	fromSitemap           // the name of its sitemap file says so
	fromRefinement        // it sorts, filters or pages a list
	fromPage              // it was loaded, and says so
)

// A sighting is one address of the site, with all that the visit says about it.
type sighting struct {
	address
	url     string
	outline string // once it has been asked for
	kind    Kind
	source  source
	ids     []string // that its page gives to the product
	loaded  bool
	tried   bool // it was loaded, refused or asked for in vain
	linked  bool
	menu    bool // the site's menu links to it
	frame   bool // the menu or the footer does
	shun    bool // rel=nofollow
}

// evidence is a visit, read.
type evidence struct {
	visit       *saved.Visit
	docs        []*document // of visit.Pages
	host        string
	locales     []string
	home        address
	all         []*sighting // in the order seen, which keeps the result the same on every run
	byKey       map[string]*sighting
	byURL       map[string]*sighting
	outline     func(*sighting) string
	productLike map[string]bool    // the outlines of products
	parsed      map[string]address // outlives the evidence, which a visit gathers anew after each page
}

var (
	// Sitemap names are tried in this order, since "product_cat" lists categories.
	categoryFile = regexp.MustCompile(`(?i)categor|kategor|collection|product.?cat|department|browse`)
	otherFile    = regexp.MustCompile(`(?i)page|blog|post|article|news|content|cms|stores|help|tag|brand|author`)
	productFile  = regexp.MustCompile(`(?i)produ[ckit]|(?:^|[^s])item`)
)

func gather(v *saved.Visit, docs []*document, parsed map[string]address) *evidence {
	e := &evidence{visit: v, docs: docs, parsed: parsed, productLike: map[string]bool{}, byKey: map[string]*sighting{}, byURL: map[string]*sighting{}}
	e.home, _ = parse(v.Site)
	e.host = e.home.host
	if len(v.Pages) > 0 {
		e.home, _ = parse(v.Pages[0].URL)
	}
	e.findLocales()
	e.home = e.home.without(e.locales)

	for _, d := range docs {
		for _, l := range d.links {
			if s := e.see(l.url); s != nil {
				s.linked, s.menu, s.frame = true, s.menu || l.menu, s.frame || l.frame
				s.shun = s.shun || strings.Contains(l.rel, "nofollow")
			}
		}
	}
	e.findFrame()
	for _, file := range v.Sitemaps {
		kind := kindOfFile(file.URL)
		for _, address := range file.Addresses {
			e.label(address, kind, fromSitemap)
		}
	}
	e.outline = e.outliner()
	for i, p := range v.Pages {
		e.readLinks(p, docs[i])
	}
	// A list is known by its links to products, so those are found first.
	for i, p := range v.Pages {
		if docs[i].declared == Product || docs[i].buyable && docs[i].priced || e.offers(p, docs[i]) {
			e.readPage(p, docs[i])
		}
	}
	for _, s := range e.all {
		if s.kind == Product {
			e.productLike[e.outline(s)] = true
		}
	}
	for i, p := range v.Pages {
		e.readPage(p, docs[i])
	}
	e.overrule()
	e.spread()
	return e
}

// findFrame finds the menu of a site whose markup does not name it: the links that every page has.
func (e *evidence) findFrame() {
	pages := map[*sighting]int{}
	total := 0
	for i, d := range e.docs {
		if e.visit.Pages[i].Status != http.StatusOK {
			continue
		}
		total++
		for _, same := range groupBy(d.links, func(l link) *sighting { return e.see(l.url) }) {
			if s := e.see(same[0].url); s != nil && !slices.ContainsFunc(same, func(l link) bool { return l.card }) {
				pages[s]++
			}
		}
	}
	// Search results alone may all show the same products.
	varied := slices.ContainsFunc(e.visit.Pages, func(p saved.Page) bool { return p.Step == saved.Sample })
	for s, n := range pages {
		if !s.frame && varied && total >= 3 && n == total {
			s.frame, s.menu = true, true
		}
	}
}

func kindOfFile(address string) Kind {
	switch name := address[strings.LastIndexByte(address, '/')+1:]; {
	case categoryFile.MatchString(name):
		return Category
	case productFile.MatchString(name) && !strings.Contains(name, "tag") && !strings.Contains(name, "brand"):
		return Product
	case otherFile.MatchString(name):
		return Other
	}
	return ""
}

// findLocales collects the two-letter segments that lead the homepage's address,
// its translations, or nearly every link, and those that name a page's language.
func (e *evidence) findLocales() {
	add := func(segments []string) {
		for _, s := range segments[:min(len(segments), 2)] {
			if s = strings.ToLower(s); !isLanguage(s) && !isRegion(s) {
				return
			} else if !slices.Contains(e.locales, s) {
				e.locales = append(e.locales, s)
			}
		}
	}
	add(e.home.segments)
	for i, d := range e.docs {
		add([]string{d.lang})
		if e.visit.Pages[i].Step != saved.Home {
			continue
		}
		for _, address := range d.locales {
			a, _ := parse(address)
			add(a.segments)
		}
		for _, l := range d.links { // a language switch leads to another homepage
			if a, _ := parse(l.url); a.host == e.host && len(a.segments) == 1 && isLanguage(a.segments[0]) && len(a.query) == 0 {
				add(a.segments)
			}
		}
	}
}

// read returns raw as the learner sees it.
func (e *evidence) read(raw string) (address, bool) {
	a, ok := e.parsed[raw]
	if !ok {
		if a, ok = parse(raw); ok {
			e.parsed[raw] = a
		}
	}
	if a = a.without(e.locales); a.path() == e.home.path() && len(a.route) > 1 {
		a = a.routed()
	}
	return a, ok
}

// see records a page of the site. It returns nil for anything else.
func (e *evidence) see(raw string) *sighting {
	s, ok := e.byURL[raw]
	if !ok {
		s = e.record(raw)
		e.byURL[raw] = s
	}
	return s
}

func (e *evidence) record(raw string) *sighting {
	a, ok := e.read(raw)
	if !ok || a.host != e.host || a.isFile() {
		return nil
	}
	key := a.key()
	s := e.byKey[key]
	if s == nil {
		s = &sighting{address: a, url: raw}
		if a.path() == e.home.path() && len(a.query) == 0 || key == e.host+"?" {
			s.kind, s.source, s.tried = Other, fromPage+1, true // whatever a homepage shows
		}
		e.byKey[key] = s
		e.all = append(e.all, s)
	}
	return s
}

func (e *evidence) label(raw string, kind Kind, why source) *sighting {
	s := e.see(raw)
	if s != nil && kind != "" && why > s.source {
		s.kind, s.source = kind, why
	}
	return s
}
