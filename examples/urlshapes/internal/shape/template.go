package shape

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A template is what some addresses of one kind have in common.
type template struct {
	kind      Kind
	columns   []column
	extension string
	key       string            // the parameter that names the page, if the path does not
	query     map[string]string // parameters that choose the kind of page
	id        int               // the column that holds a product's id, or -1
	examples  []*sighting
}

// A row is an example, split for comparison with others.
type row struct {
	*sighting
	stems []string
	key   string
}

// generalise returns templates for the addresses that are labelled kind.
func (e *evidence) generalise(kind Kind) []template {
	examples := filter(e.all, func(s *sighting) bool { return s.kind == kind })
	keys := namingKeys(examples, e.all)
	rows := make([]row, len(examples))
	for i, s := range examples {
		rows[i] = row{s, s.stems(), keys[s]}
	}
	type outline struct {
		depth          int
		extension, key string
	}
	names := e.categoryNames()
	var all []template
	for _, group := range groupBy(rows, func(r row) outline { return outline{len(r.stems), r.extension(), r.key} }) {
		for _, cluster := range split(group, names) {
			all = append(all, e.fit(cluster, names))
		}
	}
	return all
}

// categoryNames returns the last segments of categories. Where one of them
// stands in another address, any other category's could.
func (e *evidence) categoryNames() map[string]bool {
	names := map[string]bool{}
	for _, s := range e.all {
		if stems := s.stems(); len(stems) > 0 && (s.kind == Category || s.kind == "" && s.menu) {
			names[stems[len(stems)-1]] = true
		}
	}
	return names
}

var (
	idKey      = regexp.MustCompile(`(?i)id$|^#?(?:sku|item|product|prod|p|code|node|cat|category|c|path|cpath)$`)
	passingKey = regexp.MustCompile(`(?i)^#?(?:utm_|_|ref|variant|gclid|fbclid|s?sid$|.*sess|qid$|lang|currency|color|colour|size)`)
)

// namingKeys finds the examples whose page is named by a parameter, as in /show?pid=7.
func namingKeys(examples, all []*sighting) map[*sighting]string {
	byPath := groupBy(examples, (*sighting).path)
	kinds := map[string]map[Kind]bool{}
	for _, s := range all {
		if kinds[s.path()] == nil {
			kinds[s.path()] = map[Kind]bool{}
		}
		kinds[s.path()][s.kind] = true
	}
	keys := map[*sighting]string{}
	for _, group := range byPath {
		path := group[0].path()
		stems := group[0].stems()
		// A path that names nothing by itself is a script's, or is shared with pages of another kind.
		shared := len(filter([]Kind{Search, Product, Category, Other}, func(k Kind) bool { return kinds[path][k] })) > 1
		var best string
		var bestScore int
		for _, p := range group[0].query {
			value := func(s *sighting) string { v, _ := s.get(p.key); return v }
			if passingKey.MatchString(p.key) || !idKey.MatchString(p.key) && refinementOf(p.key) != "" ||
				slices.ContainsFunc(group, func(s *sighting) bool { return value(s) == "" }) {
				continue
			}
			score := 2 * distinct(group, value)
			if idKey.MatchString(p.key) {
				score++
			}
			few := len(byPath) <= 2 || score >= 6
			if score > bestScore && (shared || score >= 4 && few || idKey.MatchString(p.key) && !looksNamed(stems)) {
				best, bestScore = p.key, score
			}
		}
		for _, s := range group {
			keys[s] = best
		}
	}
	return keys
}

// looksNamed reports whether a path ends in something's name or number, not in a route's.
func looksNamed(stems []string) bool {
	return len(stems) > 0 && !route.MatchString(stems[len(stems)-1])
}

// route matches the words with which programmers name a kind of page.
var route = regexp.MustCompile(`^(?:#|[\pL_.]+|\p{Lu}\pL+(?:-\p{Lu}\pL+)+|(?:product|item)-\pL+)$`)

// split parts rows of one depth into those that share a literal.
func split(rows []row, names map[string]bool) [][]row {
	var best []row
	for col := range len(rows[0].stems) {
		if col == len(rows[0].stems)-1 && rows[0].key == "" {
			break
		}
		groups := groupBy(rows, func(r row) string { return r.stems[col] })
		named := len(filter(groups, func(g []row) bool { return names[g[0].stems[col]] }))
		if len(groups) == 1 || named > 1 && named*2 >= len(groups) {
			continue
		}
		for _, g := range groups {
			// A route is one of very few values, or stands out among many.
			word := g[0].stems[col]
			if len(g) > len(best) && !hasDigit(word) && (len(groups) <= 3 && len(rows) > len(groups) && !hasLiteral(rows) || len(g) > 1 && len(g)*2 > len(rows) && !names[word]) {
				best = g
			}
		}
	}
	if best == nil {
		return [][]row{rows}
	}
	chosen := map[*sighting]bool{}
	for _, r := range best {
		chosen[r.sighting] = true
	}
	clusters := append(split(best, names), split(filter(rows, func(r row) bool { return !chosen[r.sighting] }), names)...)
	// Where the rest has a literal in common with these, the column was a name after all.
	if len(clusters) > 1 && hasLiteral(rows) {
		clusters = append(clusters, rows)
	}
	return clusters
}

// hasLiteral reports whether some word stands at the same place in all rows.
func hasLiteral(rows []row) bool {
	for col, word := range rows[0].stems {
		if !hasDigit(word) && !slices.ContainsFunc(rows, func(r row) bool { return r.stems[col] != word }) {
			return true
		}
	}
	return false
}

func hasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }

// fit describes each column of rows, and finds the id.
func (e *evidence) fit(rows []row, names map[string]bool) template {
	first := rows[0]
	t := template{kind: first.kind, extension: first.extension(), key: first.key, id: -1, columns: make([]column, len(first.stems))}
	declared := map[string]bool{}
	for _, r := range rows {
		t.examples = append(t.examples, r.sighting)
		for _, id := range r.ids {
			declared[id] = true
		}
	}
	values := make([][]string, len(t.columns))
	for col := range values {
		for _, g := range groupBy(rows, func(r row) string { return r.stems[col] }) {
			values[col] = append(values[col], g[0].stems[col])
		}
	}
	last, alone := len(t.columns)-1, distinct(rows, row.path) == 1
	for col, all := range values {
		word := all[0]
		variable := len(all) > 1 || isLocale(word) || isNumbers.MatchString(word)
		if alone { // one path cannot show what varies, so its words are judged by their looks
			variable = variable || col == last && t.key == "" && t.kind != Search || !route.MatchString(word) && e.count(col, word) < 3
		}
		if !variable {
			t.columns[col].literal = word
		}
	}
	// One category's name is as good as another's, so long as something else marks the address.
	for col, c := range t.columns {
		if col > 0 && col < last && names[c.literal] && t.literals() > 1 && e.siblings(first.stems[:col], names) {
			t.columns[col] = column{}
		}
	}
	marked := t.literals() > 0 || t.key != ""
	for col, c := range t.columns {
		if c.literal == "" && (len(values[col]) > 1 || col == last || isCode.MatchString(values[col][0])) {
			t.columns[col] = describe(values[col], declared, marked, last == 0)
		}
	}
	if t.kind == Product && t.key == "" {
		t.id = t.findID(values, declared)
	}
	t.query = e.selectors(t.examples, t.key)
	return t
}

// count returns how many paths of the site have word as segment col.
func (e *evidence) count(col int, word string) int {
	return distinct(filter(e.all, func(s *sighting) bool { return col < len(s.segments) && s.segments[col] == word }), (*sighting).path)
}

// siblings reports whether several categories lie directly under prefix.
func (e *evidence) siblings(prefix []string, names map[string]bool) bool {
	return distinct(filter(e.all, func(s *sighting) bool {
		stems := s.stems()
		return len(stems) == len(prefix)+1 && slices.Equal(stems[:len(prefix)], prefix) && names[stems[len(prefix)]]
	}), (*sighting).path) > 1
}

func (t template) literals() int {
	return len(filter(t.columns, func(c column) bool { return c.literal != "" }))
}

// findID picks the column that the pages confirm, else a number that differs
// from product to product, else the last name that does.
func (t template) findID(values [][]string, declared map[string]bool) int {
	widest := 0
	for _, all := range values {
		widest = max(widest, len(all))
	}
	id, best := -1, -1
	for col, c := range t.columns {
		if c.literal != "" {
			continue
		}
		score := 0
		if len(values[col])*3 >= widest*2 {
			score = 1 + c.rank()
		}
		if anyOf(values[col], declared) {
			score += searchRank
		}
		if score > best || score == best && c.free() {
			id, best = col, score
		}
	}
	return id
}

// selectors returns the parameters that have one value in all examples and
// another beside the same key elsewhere, as view does in ?view=item&id=7.
func (e *evidence) selectors(examples []*sighting, key string) map[string]string {
	query := map[string]string{}
	first := examples[0]
	for _, p := range first.query {
		differs := func(s *sighting) bool { v, _ := s.get(p.key); return v != p.value }
		rival := func(s *sighting) bool {
			_, keyed := s.get(key)
			_, present := s.get(p.key)
			return keyed && present && differs(s) && s.kind != first.kind && s.path() == first.path()
		}
		if p.key != key && !passingKey.MatchString(p.key) && !slices.ContainsFunc(examples, differs) && slices.ContainsFunc(e.all, rival) {
			query[p.key] = p.value
		}
	}
	return query
}

// loosen returns the template with room for more or fewer names, where the rest
// of it is enough to go by: /ip/{name}/{id} also covers /ip/{id}.
func (t template) loosen() (loose template, ok bool) {
	numbered := t.key != "" || slices.ContainsFunc(t.columns, func(c column) bool { return c.core != "" })
	marked := t.literals() > 0 || slices.ContainsFunc(t.columns, func(c column) bool { return c.tagged })
	loose = t
	loose.columns = nil
	for col, c := range t.columns {
		switch {
		case !c.free() || col == t.id:
		case numbered && marked:
			c.repeat = "*"
		case numbered, t.kind == Category && t.columns[0].literal != "":
			c.repeat = "+"
		}
		ok = ok || c.repeat != ""
		if n := len(loose.columns); c.repeat != "" && n > 0 && loose.columns[n-1].repeat != "" {
			continue
		}
		if col == t.id {
			loose.id = len(loose.columns)
		}
		loose.columns = append(loose.columns, c)
	}
	// What follows a category's number can only narrow it.
	if n := len(loose.columns); t.kind == Category && numbered && marked && t.key == "" && t.extension == "" && loose.columns[n-1].repeat == "" {
		loose.columns, ok = append(loose.columns, column{repeat: "*"}), true
	}
	return loose, ok
}

func (t template) pattern(host string) Pattern {
	p := Pattern{Kind: t.kind, Host: host, Key: t.key, Query: t.query, Rank: len(t.query), Examples: len(t.examples)}
	var path strings.Builder
	for col, c := range t.columns {
		path.WriteString(c.expression(col == t.id))
		p.Template += c.text(col == t.id)
		p.Rank += c.rank()
	}
	if t.extension != "" {
		path.WriteString(quote(t.extension))
		p.Rank += extensionRank
	}
	p.Path = regexp.MustCompile("^" + path.String() + "$")
	slot := "{name}"
	if t.kind == Product {
		slot = "{id}"
	}
	if p.Template += t.extension; t.key != "" {
		p.Rank += keyRank
	}
	p.Template = withQuery(p.Template, t.query, t.key, slot)
	return p
}

// withQuery writes a template's parameters after its path.
func withQuery(path string, query map[string]string, key, slot string) string {
	if path == "" {
		path = "/"
	}
	add := func(key, value string) {
		switch fragment := strings.HasPrefix(key, "#"); {
		case strings.Contains(path, "="):
			path += "&"
		case fragment && !strings.Contains(path, "#"):
			path += "#"
		default:
			path += "?"
		}
		path += strings.TrimPrefix(key, "#") + "=" + value
	}
	for _, k := range slices.Sorted(maps.Keys(query)) {
		add(k, query[k])
	}
	if key != "" {
		add(key, slot)
	}
	return path
}
