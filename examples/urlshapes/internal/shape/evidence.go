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

// readLinks labels the products that a page links to.
func (e *evidence) readLinks(p saved.Page, d *document) {
	for _, address := range d.listed {
		e.label(address, Product, fromCard)
	}
	var results []*sighting
	cards := len(d.listed) > 0
	for _, l := range d.links {
		s := e.see(l.url)
		if s == nil || e.refines(p.URL, l.url) {
			continue
		}
		if l.card {
			cards = true
			e.label(l.url, Product, fromCard)
		} else if !s.frame {
			results = append(results, s)
		}
	}
	if p.Step != saved.Search || cards {
		return
	}
	// Without prices to go by, the results are the commonest shape of link.
	var commonest []*sighting
	for _, group := range groupBy(results, e.outline) {
		if len(group) > max(len(commonest), 1) {
			commonest = group
		}
	}
	for _, s := range commonest {
		e.label(s.url, Product, fromResult)
	}
}

// refines reports whether to is the list at from with more or other parameters.
func (e *evidence) refines(from, to string) bool {
	a, _ := e.read(from)
	b, _ := e.read(to)
	if a.host != b.host || a.path() != b.path() {
		return false
	}
	// On a site with one script for all pages, the path says nothing: the parameters must stay.
	return len(a.query) == 0 && a.path() != e.home.path() || len(a.query) > 0 && !slices.ContainsFunc(a.query, func(p param) bool {
		value, _ := b.get(p.key)
		return value != p.value && p.value != "" && refinementOf(p.key) == ""
	})
}

// readPage labels a page that was loaded, and the addresses that are the same page.
func (e *evidence) readPage(p saved.Page, d *document) {
	for _, address := range append(slices.Clone(p.Via), p.URL) {
		if s := e.see(address); s != nil {
			s.loaded, s.tried = true, true
		}
	}
	if p.Status != http.StatusOK || p.Step == saved.Home {
		return
	}
	kind := e.judge(p, d)
	switch {
	case p.Term != "" && kind != Product && len(p.Via) > 0:
		e.label(p.URL, Search, fromResult) // or a category that the store prefers for this term
		return
	case p.Term != "" && kind != Product:
		e.label(p.URL, Search, fromPage)
		return
	case kind == "":
		e.label(p.URL, Other, fromBlank)
		return
	}
	same := []string{p.URL, d.canonical}
	if p.Term == "" {
		same = append(same, p.Via...)
	}
	for _, address := range same {
		if s := e.label(address, kind, fromPage); s != nil {
			s.ids = d.ids
		}
	}
	if kind == Other {
		return
	}
	for _, address := range d.crumbs {
		e.label(address, Category, fromCrumb)
	}
	if kind != Category {
		return
	}
	for _, l := range d.links {
		if e.refines(p.URL, l.url) {
			e.label(l.url, Category, fromRefinement)
		}
	}
	for _, n := range e.visit.Notes {
		if !n.Asset && n.Term == "" && e.refines(p.URL, n.URL) {
			e.label(n.URL, Category, fromRefinement)
		}
	}
}

// A list has little to read: no more than this for each product, and an introduction.
const (
	prosePerProduct = 150
	introduction    = 300
)

// manyProducts make a page a list, whatever else it shows.
const manyProducts = 8

// offers reports whether a page with no buy button that is known still reads as one
// product's: a heading and a price tag or two, at one of many like addresses that no menu leads to.
func (e *evidence) offers(p saved.Page, d *document) bool {
	s := e.see(p.URL)
	if s == nil || !d.heading || d.tags == 0 || d.tags > 2 || p.Step != saved.Sample || s.frame || s.kind != "" && s.kind != Product {
		return false
	}
	return len(filter(e.all, func(like *sighting) bool { return !like.frame && e.outline(like) == e.outline(s) })) >= 3
}

// judge says what a page is by its contents, or returns "".
func (e *evidence) judge(p saved.Page, d *document) Kind {
	if d.declared == Product || d.declared == Other {
		return d.declared
	}
	products, articles := map[*sighting]bool{}, 0
	for _, l := range d.links {
		s := e.see(l.url)
		if s == nil || l.frame || s.frame && !l.card {
			continue
		}
		if s.kind == Other && s.source == fromSitemap {
			articles++
		}
		if (s.kind == Product || s.kind == "" && e.productLike[e.outline(s)]) && !e.refines(p.URL, l.url) {
			products[s] = true
		}
	}
	switch n := max(len(products), len(d.listed)); {
	case d.declared == Category && (n > 0 || d.prose < introduction):
		return Category
	case d.buyable && (d.heading && d.priced || n < 2 && (d.heading || d.priced)):
		return Product
	case d.priced && e.isLabelled(p.URL, Product), e.offers(p, d) && n < manyProducts:
		return Product
	case n >= 2 && (n >= manyProducts || d.prose < introduction+n*prosePerProduct) && !e.isLabelled(p.URL, Product):
		return Category
	case n == 0 && articles > 1:
		return Other
	}
	return ""
}

func (e *evidence) isLabelled(raw string, kind Kind) bool {
	s := e.see(raw)
	return s != nil && s.kind == kind && s.source >= fromSitemap
}

// overrule withdraws second-hand labels from a shape of address if all of its
// pages that were loaded proved to be something else: category tiles may show a
// price, and a sitemap of "categories" may be a blog's.
func (e *evidence) overrule() {
	for _, group := range groupBy(e.all, e.outline) {
		proved := map[Kind]bool{}
		for _, s := range group {
			if s.source == fromPage {
				proved[s.kind] = true
			}
		}
		for _, s := range group {
			hearsay := s.source < fromSitemap && s.source != fromBlank || s.source == fromSitemap && s.kind == Category && distinctive(e.outline(s))
			if hearsay && len(proved) > 0 && !proved[s.kind] {
				s.kind, s.source = "", unlabelled
			}
		}
	}
}

// spread passes labels on to the addresses that nothing else speaks for, since
// a template is found by comparing many.
func (e *evidence) spread() {
	outline := e.outline
	pass := func(group []*sighting, kind Kind, to func(*sighting) bool) {
		for _, s := range group {
			if s.kind == "" && to(s) {
				s.kind, s.source = kind, fromLikeness
			}
		}
	}
	labelled := func(s *sighting) bool { return s.kind != "" && s.kind != Search }
	// sole returns the kind of a group that has just one.
	sole := func(group []*sighting) (Kind, bool) {
		kinds := groupBy(filter(group, labelled), func(s *sighting) Kind { return s.kind })
		if len(kinds) != 1 || kinds[0][0].kind == Other {
			return "", false
		}
		return kinds[0][0].kind, slices.ContainsFunc(group, func(s *sighting) bool { return s.source == fromPage })
	}
	unframed := func(s *sighting) bool { return !s.frame && len(s.segments) > 0 }
	for _, group := range groupBy(e.all, outline) {
		for _, list := range filter(group, func(s *sighting) bool { return s.menu && s.kind == Category && s.source == fromPage }) {
			pass(group, Category, func(s *sighting) bool { return s.menu && slices.Equal(s.ownKeys(), list.ownKeys()) })
		}
		if kind, ok := sole(group); ok && distinctive(outline(group[0])) {
			pass(group, kind, unframed)
		}
	}
	// Addresses that differ in their first folder alone are alike too, if two such folders are known to be.
	tail := func(s *sighting) string { _, rest, _ := strings.Cut(outline(s)[1:], "/"); return rest }
	for _, group := range groupBy(filter(e.all, func(s *sighting) bool { return len(s.segments) > 1 }), tail) {
		folders := distinct(filter(group, labelled), func(s *sighting) string { return s.segments[0] })
		if kind, ok := sole(group); ok && folders > 1 && distinctive(tail(group[0])) {
			pass(group, kind, unframed)
		}
	}
}

// ownKeys returns the parameters that may say which page this is, in order.
func (a address) ownKeys() (keys []string) {
	for _, p := range a.query {
		if !passingKey.MatchString(p.key) && refinementOf(p.key) == "" {
			keys = append(keys, p.key)
		}
	}
	slices.Sort(keys)
	return keys
}

// distinctive reports whether an outline has a word or a number to be known by.
func distinctive(outline string) bool {
	path, keys, _ := strings.Cut(outline, "?")
	return keys != "" || strings.Trim(pageExtension.ReplaceAllString(path, ""), "/*") != ""
}

// groupBy splits items by key, in order of first appearance.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, ok := index[k]; !ok {
			index[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], item)
	}
	return groups
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// distinct counts the values that key takes.
func distinct[T any](items []T, key func(T) string) int { return len(groupBy(items, key)) }
