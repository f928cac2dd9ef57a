package shape

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/botiquette/botiquette/examples/urlshapes/internal/saved"
)

// A Guide tells a visit in progress which pages would teach the most.
type Guide struct {
	visit  *saved.Visit
	docs   []*document
	latest *evidence
	tried  []string
	parsed map[string]address
	hoped  map[string]prospect // what each sampled address was taken for, before its page said better
}

// NewGuide returns a guide that follows v as it grows.
func NewGuide(v *saved.Visit) *Guide {
	return &Guide{visit: v, parsed: map[string]address{}, hoped: map[string]prospect{}}
}

// evidence reads the visit again if it has a new page.
func (g *Guide) evidence() *evidence {
	if g.latest == nil || len(g.docs) < len(g.visit.Pages) {
		for _, p := range g.visit.Pages[len(g.docs):] {
			g.docs = append(g.docs, readDocument(p.URL, p.HTML))
		}
		g.latest = gather(g.visit, g.docs, g.parsed)
	}
	e := g.latest
	for _, address := range g.tried {
		if s := e.see(address); s != nil {
			s.tried = true
		}
	}
	return e
}

// Tried keeps [Guide.Next] from offering an address again, whatever came of it.
func (g *Guide) Tried(address string) { g.tried = append(g.tried, address) }

// Links returns the addresses on the site that the visit has seen and not asked for.
func (g *Guide) Links() []string {
	var all []string
	for _, s := range g.evidence().all {
		if s.linked && !s.tried {
			all = append(all, s.url)
		}
	}
	return all
}

// Next returns a page to sample, or "" if no more are worth loading. It takes
// turns among the shapes of address, and favours likely products and categories.
func (g *Guide) Next() string {
	e := g.evidence()
	var next *sighting
	var best float64
	for _, shape := range groupBy(e.all, e.outline) {
		// Where addresses look alike, the way in which they were met keeps them apart.
		for _, group := range groupBy(shape, (*sighting).prospect) {
			hope := group[0].prospect()
			tried := len(filter(shape, func(s *sighting) bool { return s.loaded && (s.prospect() == hope || g.hoped[s.url] == hope) }))
			fresh := filter(group, func(s *sighting) bool { return !s.tried && !s.shun && s.source != fromRefinement && !s.isRefined() })
			if len(fresh) == 0 || tried >= hope.samples {
				continue
			}
			score := (hope.weight + math.Log10(float64(len(group)))) / float64(1+tried*tried*2)
			if score > best {
				next, best = fresh[len(fresh)*tried/(tried+1)], score // spread over the group
			}
		}
	}
	if next == nil {
		return ""
	}
	g.hoped[next.url] = next.prospect()
	return next.url
}

// A prospect says how much a group of addresses may teach, and how many of them to load.
type prospect struct {
	name    string
	weight  float64
	samples int
}

func (s *sighting) prospect() prospect {
	switch {
	case s.kind == Product:
		return prospect{"product", 6, 2}
	case s.kind == Search:
		return prospect{"search", 0, 0}
	case s.kind == Other, len(s.segments) > 0 && slices.Contains(commonSections, s.segments[0]):
		return prospect{"other", 1, 1}
	case s.kind == Category, s.menu:
		return prospect{"category", 7, 3}
	case s.frame:
		return prospect{"other", 1, 1}
	}
	return prospect{"unknown", 3, 2}
}

func (s *sighting) isRefined() bool {
	return slices.ContainsFunc(s.query, func(p param) bool { return refinementOf(p.key) != "" && !idKey.MatchString(p.key) })
}

var (
	sortWords   = regexp.MustCompile(`(?i)sort|order|srule|^tri$`)
	pageWords   = regexp.MustCompile(`(?i)^#?(?:p|pg|page.*|paged|start|offset|from|seite)$`)
	filterWords = regexp.MustCompile(`(?i)filter|facet|refine|pref[nv]|price|colou?r|size|brand|stock`)
	nextWords   = regexp.MustCompile(`(?i)^(?:2|[›»>→]|(?:next|more|load more|show more|weiter|suivant)\b.*)$`)
)

// refinementOf says what a parameter of this name usually does to a list, or returns "".
func refinementOf(key string) saved.Step {
	switch {
	case sortWords.MatchString(key):
		return saved.Sort
	case pageWords.MatchString(key):
		return saved.Turn
	case filterWords.MatchString(key):
		return saved.Filter
	}
	return ""
}

// Refinements returns a link that sorts, one that filters and one that pages
// the list on the visit's latest page. ok is false if that page is no list.
func (g *Guide) Refinements() (links map[saved.Step]string, ok bool) {
	e := g.evidence()
	page, d := g.visit.Pages[len(g.docs)-1], g.docs[len(g.docs)-1]
	if s := e.see(page.URL); s == nil || s.kind != Category && s.kind != Search {
		return nil, false
	}
	here, _ := e.read(page.URL)
	links = map[saved.Step]string{}
	for _, l := range d.links {
		s := e.see(l.url)
		if s == nil || s.kind == Product || l.url == page.URL {
			continue
		}
		below := len(here.segments) > 0 && strings.HasPrefix(s.path(), here.path()+"/") && !s.menu
		if !below && !e.refines(page.URL, l.url) {
			continue
		}
		var step saved.Step
		for _, p := range s.query {
			if old, _ := here.get(p.key); old != p.value && step != saved.Sort {
				if step = refinementOf(p.key); step == "" {
					step = saved.Filter
				}
			}
		}
		switch {
		case strings.Contains(l.rel, "next") || nextWords.MatchString(l.text):
			step = saved.Turn
		case sortWords.MatchString(l.text), below && sortWords.MatchString(s.path()[len(here.path()):]):
			step = saved.Sort
		case below && step == "":
			step = saved.Filter
		}
		if step != "" && links[step] == "" {
			links[step] = l.url
		}
	}
	return links, true
}
