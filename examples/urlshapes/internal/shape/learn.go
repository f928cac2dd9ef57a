package shape

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/botiquette/botiquette/examples/urlshapes/internal/saved"
)

// Learn derives a site's patterns from a visit. The same visit always gives the same patterns.
func Learn(v *saved.Visit) *Patterns {
	e := NewGuide(v).evidence()
	ps := &Patterns{Host: e.host, Locales: e.locales, Patterns: e.searchPatterns()}
	// An address that holds the term is a search, whatever else it seemed to be.
	searches := map[*sighting]bool{}
	for _, s := range e.all {
		if kind, _ := ps.decide(s.address); kind == Search {
			s.kind, s.source, searches[s] = Search, fromPage, true
		}
	}

	templates := slices.Concat(e.generalise(Product), e.generalise(Category))
	templates = append(templates, nested(templates)...)
	if len(ps.Patterns) == 0 {
		templates = append(templates, filter(e.generalise(Search), e.isResultsPage)...)
	}
	if sections, ok := e.sections(templates); ok {
		ps.Patterns = append(ps.Patterns, sections)
	}
	ps.Patterns = e.sift(ps.Patterns, templates)

	slices.SortStableFunc(ps.Patterns, func(a, b Pattern) int { return cmp.Or(b.Rank-a.Rank, b.Examples-a.Examples) })
	var unique []Pattern
	for _, same := range groupBy(ps.Patterns, func(p Pattern) string { return string(p.Kind) + p.Host + p.Template + p.Path.String() }) {
		for _, p := range same[1:] {
			same[0].Examples += p.Examples
		}
		unique = append(unique, same[0])
	}
	ps.Patterns = unique
	e.prune(ps)
	return ps
}

// prune drops the patterns, learned from a stray or two, whose work a broader one does as well.
func (e *evidence) prune(ps *Patterns) {
	for i, p := range slices.Backward(ps.Patterns) {
		if p.Kind != Category || p.Examples == 0 || p.Examples > 2 {
			continue
		}
		rest := Patterns{Host: ps.Host, Patterns: slices.Delete(slices.Clone(ps.Patterns), i, i+1)}
		if !slices.ContainsFunc(e.all, func(s *sighting) bool {
			if _, fits := p.match(s.address); !fits {
				return false
			}
			kind, _ := rest.decide(s.address)
			return kind != Category
		}) {
			ps.Patterns = rest.Patterns
		}
	}
}

// isResultsPage reports whether t is where searches land on a site that keeps
// the term out of the address. An overlay leaves the address as it was, and is not.
func (e *evidence) isResultsPage(t template) bool {
	return t.literals() > 0 && !slices.ContainsFunc(t.examples, func(s *sighting) bool { return s.menu && !searching.MatchString(s.path()) })
}

// nested returns each product template as it reads under a category's address,
// which would otherwise pass for a subcategory: /collections/sale/products/tee.
func nested(templates []template) []template {
	var all []template
	for _, c := range templates {
		if c.kind != Category || c.key != "" || c.extension != "" || len(c.columns) != 2 || c.columns[0].literal == "" || !c.columns[1].free() {
			continue
		}
		for _, p := range templates {
			if p.kind == Product && p.id > 0 && p.columns[0].literal != "" && p.columns[0].literal != c.columns[0].literal && sameFamily(templates, c, p) {
				p.columns, p.id, p.examples = slices.Concat(c.columns, p.columns), p.id+2, nil
				all = append(all, p)
			}
		}
	}
	return all
}

// sameFamily reports whether both templates are the commonest of their kinds.
func sameFamily(templates []template, both ...template) bool {
	return !slices.ContainsFunc(both, func(t template) bool {
		return slices.ContainsFunc(templates, func(o template) bool { return o.kind == t.kind && len(o.examples) > len(t.examples) })
	})
}

// commonSections are the folders in which sites keep what is not for sale.
var commonSections = strings.Fields(`about account articles blog blogs careers cart checkout customer faq guides help journal
	legal login magazine news order orders pages policies press stores stories support wishlist`)

// sections returns a pattern that keeps the site's other folders out of
// templates that begin with any name, if there are such templates.
func (e *evidence) sections(templates []template) (Pattern, bool) {
	if !slices.ContainsFunc(templates, func(t template) bool { return len(t.columns) > 1 && t.columns[0].free() }) {
		return Pattern{}, false
	}
	p := Pattern{Kind: Other, Host: e.host, Rank: sectionRank}
	folders := map[string]bool{}
	for _, name := range commonSections {
		folders[name] = true
	}
	for _, s := range e.all {
		if len(s.segments) > 1 && (s.kind == Other || s.kind == "" && s.frame && !s.menu) {
			folders[s.segments[0]] = true
			p.Examples++
		}
	}
	for _, s := range e.all {
		if len(s.segments) > 0 && (s.kind == Product || s.kind == Category) && s.source >= fromCard {
			delete(folders, s.segments[0])
		}
	}
	names := slices.Sorted(maps.Keys(folders))
	p.Template = "/{blog, help, …}/{name…}"
	for i, name := range names {
		names[i] = regexp.QuoteMeta(name)
	}
	p.Path = regexp.MustCompile(`^/(?i:` + strings.Join(names, "|") + `)(?:/[^/]+)+$`)
	return p, true
}

// sift adds to accepted the templates that tell their kind from the others, in their loosest form that does.
func (e *evidence) sift(accepted []Pattern, templates []template) []Pattern {
	type candidate struct {
		template
		Pattern
	}
	var candidates []candidate
	for _, t := range templates {
		candidates = append(candidates, candidate{t, t.pattern(e.host)})
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return b.Rank - a.Rank })

	// rivals returns the addresses that p would get wrong, and that no higher pattern gets first.
	rivals := func(p Pattern) []*sighting {
		return filter(e.all, func(s *sighting) bool {
			// Menus lead to categories and footers to help, but neither leads to a product.
			rival := s.kind != p.Kind && (s.kind != "" || s.frame && p.Rank < literalRank && (p.Kind == Product || !s.menu))
			if !rival {
				return false
			}
			_, fits := p.match(s.address)
			return fits && !slices.ContainsFunc(accepted, func(higher Pattern) bool {
				_, fits := higher.match(s.address)
				return fits && higher.Rank > p.Rank
			})
		})
	}
	for _, c := range candidates {
		against := rivals(c.Pattern)
		if !tells(c.template, c.Pattern, against) {
			if p, ok := e.byParameters(c.template, c.Pattern); ok {
				accepted = append(accepted, p)
			}
			if c.kind == Category && c.key == "" && !slices.ContainsFunc(against, func(s *sighting) bool { return s.kind == Product }) {
				accepted = append(accepted, e.byName(c.examples)...)
			}
			continue
		}
		if loose, ok := c.loosen(); ok {
			if p := loose.pattern(e.host); len(rivals(p)) == len(against) {
				c.Pattern = p
			}
		}
		accepted = append(accepted, c.Pattern)
	}
	return accepted
}

// tells reports whether an address that fits p can be trusted to be of its kind.
func tells(t template, p Pattern, rivals []*sighting) bool {
	if p.Rank < literalRank {
		// Only the depth and the extension are left to go by, and any page may be at /name.
		return len(rivals) == 0 && (len(t.columns) > 1 || t.extension != "") && distinct(t.examples, (*sighting).path) > 1
	}
	// A route survives a stray, such as /products/all, but not a second kind that shares it.
	firm := filter(rivals, func(s *sighting) bool { return s.source >= fromCard })
	paths := distinct(firm, (*sighting).path)
	return len(firm) == 0 || paths == 1 && len(t.examples) >= 3 || len(firm)*20 < len(t.examples)
}

// byName returns a pattern for each list that was loaded, for the likes of /shop and /sale among a site's other pages.
func (e *evidence) byName(examples []*sighting) []Pattern {
	var all []Pattern
	for _, s := range examples {
		if s.source == fromPage && len(s.query) == 0 {
			all = append(all, Pattern{
				Kind: Category, Host: e.host, Template: s.path(), Path: regexp.MustCompile("^" + quote(s.path()) + "$"), Rank: literalRank, Examples: 1,
			})
		}
	}
	return all
}

// byParameters rescues a category template whose path does not tell: only a list is sorted, filtered or paged.
func (e *evidence) byParameters(t template, p Pattern) (Pattern, bool) {
	if t.kind != Category || t.key != "" {
		return p, false
	}
	keys := map[string]bool{}
	for _, s := range e.all {
		for _, q := range s.query {
			if s.kind == Category && (!passingKey.MatchString(q.key) || s.source == fromRefinement) {
				keys[q.key] = true
			}
		}
	}
	for _, s := range e.all {
		if _, fits := p.match(s.address); fits && (s.kind == Product || s.kind == Other) {
			for _, q := range s.query {
				delete(keys, q.key)
			}
		}
	}
	p.AnyOf = slices.Sorted(maps.Keys(keys))
	p.Template += "?" + strings.Join(p.AnyOf, "|") + "="
	p.Rank += literalRank
	return p, len(keys) > 0
}
