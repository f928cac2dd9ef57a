package robots

import (
	"strings"
)

// maxScan bounds the bytes that one decision may search for wildcard rules.
// The site chooses both its rules and its links, and the cost is their product.
const maxScan = 4 << 20

// A rule is an Allow or Disallow line. It takes 16 bytes, since a cache holds
// millions.
type rule struct {
	needs uint32 // the fingerprint of its literal bytes
	start uint32 // in the group's patterns
	line  uint32
	size  uint16 // escaping at most triples a line of maxLine bytes
	rank  uint16 // twice its octets, plus one for Allow, which wins a tie
}

func (r rule) allows() bool { return r.rank&1 == 1 }

func (g *group) pattern(r rule) string { return g.patterns[r.start:][:r.size] }

// A compiler gathers the rules of one group.
type compiler struct {
	patterns []byte
	rules    []rule
}

func (c *compiler) add(r record) {
	if r.value == "" || r.value[0] != '/' && r.value[0] != '*' {
		return // it can match no path
	}
	if c.rules == nil {
		c.patterns, c.rules = make([]byte, 0, 1024), make([]rule, 0, 64)
	}
	start := len(c.patterns)
	c.patterns = appendPattern(c.patterns, r.value)
	pattern := c.patterns[start:]

	// A $ inside the pattern was one octet before it was escaped. No URL that
	// servers accept tells longer patterns apart than the rank can.
	octets := len(pattern) - 2*strings.Count(r.value[:len(r.value)-1], "$")
	rank := uint16(min(octets, 1<<15-1)) << 1
	if r.key == keyAllow {
		rank++
	}
	c.rules = append(c.rules, rule{fingerprint(pattern), uint32(start), r.line, uint16(len(pattern)), rank})

	// For Google, allowing a directory's index page allows the directory.
	if r.key == keyAllow {
		if dir, page, ok := strings.CutLast(r.value, "/"); ok && strings.HasPrefix(page, "index.htm") {
			c.add(record{dir + "/$", r.line, keyAllow})
		}
	}
}

// fingerprint sets a bit for each byte of s. A rule cannot match a URL that
// lacks one of its bits, which rules out most without a search.
func fingerprint[S string | []byte](s S) (set uint32) {
	for i := range len(s) {
		set |= fingerprints[s[i]]
	}
	return set
}

// fingerprints spends its 32 bits on the bytes that many URLs lack.
var fingerprints = func() (t [256]uint32) {
	for i, members := range strings.Fields(`? = & % _ + . - b c d f g h j k l m n p u v w y
		qxz 012 3456 789 ABCDEF GHIJKLMNOPQRSTUVWXYZ ,;:@ ~!'()[]`) {
		for _, c := range []byte(members) {
			t[c] = 1 << i
		}
	}
	return t
}()

// match returns the highest-ranking rule that matches s, or the zero rule. It
// takes what it searches from budget, and gives up once that is negative.
func (g *group) match(s string, budget *int) (best rule) {
	lacks := ^fingerprint(s)
	for _, r := range g.rules {
		if r.needs&lacks == 0 && r.rank > best.rank {
			if matches(g.pattern(r), s, budget) {
				best = r
			}
			if *budget < 0 {
				break
			}
		}
	}
	return best
}

// matches reports whether pattern matches the start of s. It never backtracks:
// the leftmost place for each literal leaves the most room for the next, so s
// is searched once.
func matches(pattern, s string, budget *int) bool {
	pattern, anchored := strings.CutSuffix(pattern, "$")
	i := 0
	for ; i < len(pattern) && pattern[i] != '*'; i++ {
		if i == len(s) || pattern[i] != s[i] {
			return false
		}
	}
	if i == len(pattern) {
		return !anchored || i == len(s)
	}
	pattern, s = pattern[i+1:], s[i:]
	*budget -= len(s)
	for {
		star := strings.IndexByte(pattern, '*')
		switch {
		case star < 0 && anchored:
			return strings.HasSuffix(s, pattern)
		case star < 0:
			return strings.Contains(s, pattern)
		}
		at := strings.Index(s, pattern[:star])
		if at < 0 {
			return false
		}
		pattern, s = pattern[star+1:], s[at+star:]
	}
}
