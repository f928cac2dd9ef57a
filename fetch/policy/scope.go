package policy

import (
	"bytes"
	"cmp"
	"net/url"
	"slices"
	"strings"
)

// A Scope answers which addresses a policy lets a bot ask for. A request may
// leave if [Scope.Never] and [Scope.Deny] do not match it and [Scope.Allow]
// does. Matching never backtracks, and ordinary URLs cost no allocation.
//
// A Scope is safe for concurrent use. Its methods expect a URL as fetch sends
// it: with a lower-case host, no dot segments and no needless percent escapes.
type Scope struct {
	never areas
	deny  []denial
	allow []allowance // the most specific first
}

type denial struct {
	pattern
	written string
}

type allowance struct {
	pattern
	rule Rule
}

// Scope compiles the rules of a resolved policy.
func (p Policy) Scope() *Scope {
	s := &Scope{}
	for _, area := range p.Never {
		s.never |= areaBits[area]
	}
	for _, written := range p.Deny {
		s.deny = append(s.deny, denial{loosePattern(written), written})
	}
	for _, rule := range p.Allow {
		s.allow = append(s.allow, allowance{strictPattern(rule.Path), rule})
	}
	wild := func(a allowance) int { return min(strings.Count(a.rule.Path, "*"), 1) }
	slices.SortStableFunc(s.allow, func(a, b allowance) int {
		return cmp.Or(wild(a)-wild(b), len(b.rule.Path)-len(a.rule.Path))
	})
	return s
}

// strictPattern compiles a pattern to match canonical text.
func strictPattern(written string) pattern {
	literal := func(piece string) []byte { return []byte(piece) }
	path, query, hasQuery := strings.Cut(written, "?")
	p := pattern{path: compile(path, literal)}
	if hasQuery {
		p.query = compile(query, literal)
	}
	return p
}

// loosePattern compiles a pattern to match folded text.
func loosePattern(written string) pattern {
	path, query, hasQuery := strings.Cut(written, "?")
	p := pattern{path: compile(path, func(piece string) []byte {
		decoded, _ := url.PathUnescape(piece) // Resolve has checked the escapes
		return foldPath(nil, decoded)
	})}
	if len(p.path) == 1 {
		p.path[0] = trimSlash(p.path[0])
	}
	if hasQuery {
		p.query = compile(query, func(piece string) []byte { return foldQuery(nil, piece) })
	}
	return p
}

// Permits reports whether a request for u may leave, and under which rule.
func (s *Scope) Permits(u *url.URL) (Rule, bool) {
	rule, allowed := s.Allow(u)
	_, denied := s.Deny(u)
	_, never := s.Never(u)
	return rule, allowed && !denied && !never
}

// Allow returns the most specific rule that allows u: an exact path before a
// pattern, and a longer pattern before a shorter one.
func (s *Scope) Allow(u *url.URL) (Rule, bool) {
	var pathBuf, queryBuf [scratch]byte
	path := append(pathBuf[:0], cmp.Or(u.EscapedPath(), "/")...)
	for i := range s.allow {
		a := &s.allow[i]
		if a.path.matches(path) &&
			(a.query == nil || hasQuery(u) && a.query.matches(append(queryBuf[:0], u.RawQuery...))) &&
			!climbsOut(u, a.rule.Path) {
			return a.rule, true
		}
	}
	return Rule{}, false
}

// climbsOut reports whether u hides a .. that could lead a server out of the
// pattern, as /products/..%2Fadmin does for /products/*.
func climbsOut(u *url.URL, written string) bool {
	if !strings.Contains(u.Path, "/..") && !strings.Contains(u.Path, `\..`) {
		return false
	}
	return slices.ContainsFunc(otherReadings(u), func(reading string) bool {
		return !loosePattern(written).matchesFolded(foldPath(nil, reading))
	})
}

// Deny returns the entry of deny that matches u, in any spelling that a server
// may take for the same page.
func (s *Scope) Deny(u *url.URL) (pattern string, ok bool) {
	if len(s.deny) == 0 {
		return "", false
	}
	var pathBuf, queryBuf [scratch]byte
	path := foldPath(pathBuf[:0], cmp.Or(u.Path, "/"))
	query := foldQuery(queryBuf[:0], u.RawQuery)
	others := otherReadings(u)
	for {
		for i := range s.deny {
			d := &s.deny[i]
			if (d.query == nil || hasQuery(u) && d.query.matches(query)) && d.matchesFolded(path) {
				return d.written, true
			}
		}
		if len(others) == 0 {
			return "", false
		}
		path, others = foldPath(pathBuf[:0], others[0]), others[1:]
	}
}

// matchesFolded matches a path with or without the slash at its end. A pattern
// that ends in a star is not given a slash, so /admin/* leaves /admin alone.
func (p pattern) matchesFolded(path []byte) bool {
	if p.path.matches(path) {
		return true
	}
	if bare := trimSlash(path); len(bare) < len(path) {
		return p.path.matches(bare)
	}
	return len(p.path) > 1 && bytes.HasSuffix(p.path[len(p.path)-1], []byte("/")) && p.path.matches(append(path, '/'))
}

func hasQuery(u *url.URL) bool { return u.RawQuery != "" || u.ForceQuery }

// LaterPage reports whether u is a page after the first: PagedBy is set, and
// every value that u gives that parameter is an integer above 1.
func (r Rule) LaterPage(u *url.URL) bool {
	if r.PagedBy == "" {
		return false
	}
	later := false
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		key, number, _ := strings.Cut(pair, "=")
		if key, err := url.QueryUnescape(key); err != nil || key != r.PagedBy {
			continue
		}
		number = strings.TrimLeft(number, "0")
		if number == "" || number == "1" || !digits(number) {
			return false
		}
		later = true
	}
	return later
}

func digits[T string | []byte](s T) bool {
	for i := range len(s) {
		if s[i] < '0' || s[i] > '9' {
			return false
		}
	}
	return len(s) > 0
}
