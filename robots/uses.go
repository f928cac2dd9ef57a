package robots

import (
	"net/url"
	"strings"
)

// maxUses bounds the Content-Signal and Content-Usage lines kept for a name.
// Real files have a few at most.
const maxUses = 1000

// A Preference is what a site says about one use of its content. It does not
// change what may be fetched.
type Preference int

// The preferences, in rising order of precedence.
const (
	Unstated Preference = iota
	Yes
	No
)

func (p Preference) String() string {
	switch p {
	case Yes:
		return "yes"
	case No:
		return "no"
	}
	return "unstated"
}

// ContentSignal returns what the Content-Signal lines of the bot's groups say
// about a use of u, such as "search", "ai-input" or "ai-train".
func (r *Rules) ContentSignal(u *url.URL, use string) Preference {
	return r.preference(keyContentSignal, u, use)
}

// ContentUsage returns what the Content-Usage lines of the bot's groups say
// about a use of u, such as "search" or "train-ai". Only the lines with the
// longest matching path count, and among them a no beats a yes.
func (r *Rules) ContentUsage(u *url.URL, use string) Preference {
	return r.preference(keyContentUsage, u, use)
}

// usageNames gives the labels of Content-Usage for each use of Content-Signal. The
// IETF's draft-ietf-aipref-vocab has search, ai-use and train-ai. Sites also write
// those of its earlier versions, and those of Content-Signal.
var usageNames = map[string][]string{
	"search":   {"search"},
	"ai-input": {"ai-input", "ai-use", "ai-output"},
	"ai-train": {"ai-train", "train-ai", "train-genai"},
}

// Against returns "Content-Signal" or "Content-Usage" if such a line refuses a use
// of u, and otherwise "". The uses are "search", "ai-input" and "ai-train".
func (r *Rules) Against(u *url.URL, use string) string {
	if r.ContentSignal(u, use) == No {
		return "Content-Signal"
	}
	stated := Unstated
	for _, name := range usageNames[strings.ToLower(use)] {
		stated = max(stated, r.ContentUsage(u, name))
	}
	if stated == Unstated { // these cover every use that a line does not name
		stated = max(r.ContentUsage(u, "bots"), r.ContentUsage(u, "all"))
	}
	if stated == No {
		return "Content-Usage"
	}
	return ""
}

func (r *Rules) preference(key key, u *url.URL, use string) (overall Preference) {
	s := subject(u, nil)
	for _, g := range r.groups {
		p, longest := Unstated, 0
		for _, line := range g.uses {
			// maxUses bounds the search, so it needs no budget.
			if line.key != key || len(line.pattern) < longest || !matches(line.pattern, s, new(int)) {
				continue
			}
			if len(line.pattern) > longest {
				p, longest = Unstated, len(line.pattern)
			}
			p = max(p, line.preference(use))
		}
		if p == No || !g.onlyForbids {
			overall = max(overall, p)
		}
	}
	return overall
}

// uses is a Content-Signal or Content-Usage line.
type uses struct {
	key     key
	pattern string // "" for the whole site
	pairs   string // such as "search=yes, ai-train=no"
}

func parseUses(r record) uses {
	path, pairs := "", r.value
	if i := strings.IndexAny(pairs, " \t"); i > 0 && (pairs[0] == '/' || pairs[0] == '*') {
		path, pairs = pairs[:i], pairs[i:]
	} else if strings.HasPrefix(pairs, "/") {
		path, pairs = pairs, ""
	}
	return uses{r.key, string(appendPattern(nil, path)), strings.Clone(pairs)}
}

func (u uses) preference(use string) (p Preference) {
	for pair := range strings.SplitSeq(u.pairs, ",") {
		name, value, _ := strings.Cut(pair, "=")
		if !strings.EqualFold(trim(name), use) {
			continue
		}
		value, _, _ = strings.Cut(value, ";")
		switch strings.ToLower(trim(value)) {
		case "y", "yes":
			p = max(p, Yes)
		case "n", "no":
			p = No
		}
	}
	return p
}
