package teststore

import (
	"maps"
	"slices"
	"strings"
)

// A Case is an address that no visit has seen, and the right answer for it.
type Case struct {
	Address, Kind, Term, ID string
}

// Cases returns addresses from the part of the catalogue that the store does not show.
func (s Store) Cases() []Case {
	var all []Case
	add := func(template, kind string, more ...string) {
		if slices.Contains(s.Untold, template) {
			kind = "other"
		}
		var instances []Case
		switch {
		case strings.Contains(template, "{term"):
			for _, term := range []string{"socks", "red wool scarf", "café 10.5", "salt & pepper"} {
				instances = append(instances, Case{withTerm(template, term), kind, term, ""})
			}
		case strings.Contains(template, "{name}"):
			for _, name := range []string{"returns", "size-guide-2024"} {
				instances = append(instances, Case{strings.ReplaceAll(template, "{name}", name), kind, "", ""})
			}
		default:
			for i := item(shownCategories * perCategory); int(i) < len(categories)*perCategory; i += 3 {
				c := Case{Address: i.fill(template), Kind: kind}
				if kind == "product" {
					c.ID = i.fill(s.ID)
				}
				instances = append(instances, c)
			}
		}
		for _, c := range slices.Compact(instances) {
			all = append(all, c)
			for _, m := range more {
				refined := c
				refined.Address = refine(c.Address, m)
				if kind == "other" && m != tracking && !strings.HasPrefix(m, "/") {
					refined.Kind = "category" // the path does not tell, but only a list is refined
				}
				all = append(all, refined)
			}
		}
	}
	if strings.Contains(s.Search, "#") {
		add(s.Search, "search")
	} else {
		add(s.Search, "search", s.Sort, s.Turn)
	}
	for _, template := range s.Products {
		add(template, "product", tracking)
	}
	for _, template := range s.Category {
		add(template, "category", s.Sort, s.Filter, s.Turn)
	}
	for _, template := range append(slices.Clone(s.Others), "/", "/cart", "/account/login", "/checkout/{id}", "/blog/{name}") {
		add(template, "other", tracking)
	}
	for _, template := range slices.Sorted(maps.Keys(s.Also)) {
		add(template, s.Also[template])
	}
	return all
}

const tracking = "utm_source=mail"
