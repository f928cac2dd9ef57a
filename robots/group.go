package robots

import (
	"slices"
	"strings"
	"time"
	"unique"
)

// everyone is the name of the groups for bots that no group names.
const everyone = "*"

// For returns the rules for a bot with the given product tokens, such as
// "StoreWatch". Every one of them that the file names must allow a URL; if it
// names none, the * group applies.
//
// A product token has only letters, _ and - (RFC 9309, section 2.2.1). No group
// names anything else, such as a whole User-Agent header.
func (f *File) For(names ...string) *Rules { return f.choose(tokens(names), false) }

// ForBoth is like [File.For], but the * group must allow a URL even if the bot
// has a group of its own.
func (f *File) ForBoth(names ...string) *Rules { return f.choose(tokens(names), true) }

func tokens(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return strings.TrimLeftFunc(name, inToken) != "" })
}

func (f *File) choose(tokens []string, both bool) *Rules {
	r := reading{f.records, names}.rules(tokens, both)
	r.binary = f.binary
	if records := f.meant(tokens); records != nil {
		meant := reading{records, lists}.rules(tokens, both)
		r.delay = max(r.delay, meant.delay)
		for _, g := range meant.groups {
			if !slices.ContainsFunc(r.groups, g.same) {
				g.onlyForbids = true
				r.groups = append(r.groups, g)
			}
		}
	}
	return r
}

// A reading is a file's records, and a way to tell whom a User-agent line names.
type reading struct {
	records []record
	names   func(value, token string) bool
}

func (f reading) rules(tokens []string, both bool) *Rules {
	r, hasDelay := new(Rules), false
	add := func(name string) {
		if g, ok := f.merge(name); ok {
			r.groups, r.delay, hasDelay = append(r.groups, g), max(r.delay, g.delay), hasDelay || g.hasDelay
		}
	}
	for _, name := range tokens {
		add(name)
	}
	if both || len(r.groups) == 0 {
		add(everyone)
	}
	if !hasDelay {
		r.delay = f.leadingDelay()
	}
	return r
}

// A group is all that the file says to one name. It refers to nothing of the
// file, which can therefore be freed.
type group struct {
	name     string
	blocks   []unique.Handle[block]
	uses     []uses
	delay    time.Duration
	hasDelay bool

	onlyForbids bool // it is of the second reading
}

func (g group) same(h group) bool {
	return slices.Equal(g.blocks, h.blocks) && slices.Equal(g.uses, h.uses)
}

// merge joins the groups that list name, and reports whether there is one.
func (f reading) merge(name string) (g group, found bool) {
	var (
		c compiler
		// Only a rule ends a group's list of names (RFC 9309, section 2.2.4),
		// but a delay or a use is meant for the names directly above it.
		inGroup, groupEnded bool
		inRun, runEnded     bool
	)
	for _, r := range f.records {
		switch r.key {
		case keyUserAgent:
			named := f.names(r.value, name)
			inGroup = named || inGroup && !groupEnded
			inRun = named || inRun && !runEnded
			groupEnded, runEnded = false, false
			found = found || named
		case keyAllow, keyDisallow:
			groupEnded, runEnded = true, true
			if inGroup {
				c.add(r)
			}
		case keyCrawlDelay, keyRequestRate:
			runEnded = true
			if !inRun {
				break
			}
			if d, ok := r.delay(); ok {
				g.delay, g.hasDelay = max(g.delay, d), true
			}
		case keyContentSignal, keyContentUsage:
			runEnded = true
			if inRun && len(g.uses) < maxUses {
				g.uses = append(g.uses, parseUses(r))
			}
		}
	}
	g.name, g.blocks = name, c.blocks()
	return g, found
}

// names reports whether the value of a User-agent line names the given token.
// The name ends where a product token must, so "Foo/1.0" names Foo.
func names(value, token string) bool {
	if token == "" || !hasPrefixFold(value, token) {
		return false
	}
	if len(value) == len(token) {
		return true
	}
	next := value[len(token)]
	if token == everyone {
		return next == ' ' || next == '\t'
	}
	return !inToken(rune(next))
}

func inToken(c rune) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '_' || c == '-'
}
