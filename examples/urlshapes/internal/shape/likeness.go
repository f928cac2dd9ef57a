package shape

import (
	"slices"
	"strings"
)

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
