package shape

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// node returns the address's path as a node of a tree, in which /men.html is the parent of /men/hats.html.
func (a address) node() string { return path.Join("/", strings.Join(a.stems(), "/")) }

// fillLeaves is for a shop that keeps each product below its category, at any depth, where a subcategory
// might be as well. It adds a pattern for the names below the categories that have no subcategories.
func (e *evidence) fillLeaves(ps *Patterns) {
	products := filter(e.all, func(s *sighting) bool { return s.kind == Product })
	lists := filter(e.all, func(s *sighting) bool { return s.kind == Category && !s.refined && len(s.segments) > 0 })
	isProduct, isList := set(each(products, (*sighting).node)), set(each(lists, (*sighting).node))
	shapeless := filter(products, func(s *sighting) bool {
		return len(s.segments) > 1 && slices.ContainsFunc(ps.Patterns, func(p Pattern) bool { return p.ByName() && p.fits(s) })
	})
	shelved := largest(groupBy(filter(shapeless, func(s *sighting) bool { return isList[path.Dir(s.node())] }), (*sighting).extension))
	if len(shelved) < manyProducts || !most(len(shelved), len(shapeless)) {
		return
	}
	stocked, branches, menuDepth := map[string]bool{}, map[string]bool{}, 0
	for _, s := range filter(e.all, func(s *sighting) bool { return !s.refined }) {
		at := s.node()
		if isProduct[at] {
			at = path.Dir(at)
			stocked[at] = true
		}
		for at != "/" {
			at = path.Dir(at)
			branches[at] = true
		}
		menuDepth = max(menuDepth, bonus(s.menu && s.kind == Category, len(s.segments)))
	}
	// The visit must have had a chance to see subcategories: on the page, or in a menu that goes deeper.
	// A product directly below will do too, unless this shop keeps products beside subcategories.
	mixes := slices.ContainsFunc(lists, func(s *sighting) bool { return stocked[s.node()] && branches[s.node()] })
	leaves := filter(lists, func(s *sighting) bool {
		return !branches[s.node()] && (s.page != nil || stocked[s.node()] && !mixes || s.menu && len(s.segments) < menuDepth)
	})
	ending := shelved[0].extension()
	p := Pattern{
		Kind: Product, Host: e.host, Template: "/{known category}/{id}" + ending,
		Path: regexp.MustCompile("^" + oneOf(each(leaves, (*sighting).node)) + `/([^/]+)` + quote(ending) + "$"),
	}
	// A filter may be written as one more name too.
	if p.Examples = count(shelved, p.fits); p.Examples > 0 && !slices.ContainsFunc(e.all, func(s *sighting) bool { return s.refined && p.fits(s) }) {
		ps.add(p)
	}
}
