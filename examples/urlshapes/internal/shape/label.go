package shape

import (
	"net/http"
	"slices"

	"github.com/botiquette/botiquette/examples/urlshapes/internal/saved"
)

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
