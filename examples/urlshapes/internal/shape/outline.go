package shape

import (
	"regexp"
	"slices"
	"strings"
)

// outliner returns a function that sketches an address before any pattern is
// known: the folders that it shares with others, and where it has numbers.
func (e *evidence) outliner() func(*sighting) string {
	type place struct {
		col  int
		word string
	}
	shared, leaves := map[place]int{}, map[string]bool{}
	folders := map[string]map[string]int{} // under each folder, how many addresses each of its folders holds
	totals := map[string]int{}
	for _, same := range groupBy(e.all, (*sighting).path) {
		stems := same[0].stems()
		for col, word := range stems {
			if col == len(stems)-1 {
				leaves[word] = leaves[word] || col > 0
				break
			}
			shared[place{col, word}]++
			parent := strings.Join(stems[:col], "/")
			if folders[parent] == nil {
				folders[parent] = map[string]int{}
			}
			folders[parent][word]++
			totals[parent]++
		}
	}
	// Below the top, a folder among many of its size is a department's name, not a route.
	isRoute := func(stems []string, col int) bool {
		parent := strings.Join(stems[:col], "/")
		word, beside := stems[col], folders[parent]
		if shared[place{col, word}] < 2 || col == 0 {
			return shared[place{col, word}] > 1
		}
		return !leaves[word] && (len(beside) < 4 || beside[word]*2 > totals[parent])
	}
	return func(s *sighting) string {
		if s.outline != "" {
			return s.outline
		}
		var b strings.Builder
		stems := s.stems()
		var keys []string
		for _, p := range s.query {
			if idKey.MatchString(p.key) && !passingKey.MatchString(p.key) && refinementOf(p.key) == "" {
				keys = append(keys, p.key)
			} else if len(s.query) > 1 && selecting.MatchString(p.key) {
				keys = append(keys, p.key+"="+p.value)
			}
		}
		for col, word := range stems {
			switch last := col == len(stems)-1; {
			case isCode.MatchString(word) || isNumbers.MatchString(word):
				word = "0"
			case last && keys != nil && !looksNamed(stems), !last && isRoute(stems, col):
			case numbered.MatchString(word):
				word = "*" + numbered.FindStringSubmatch(word)[1] + "0"
			default:
				word = "*"
			}
			b.WriteString("/" + word)
		}
		slices.Sort(keys)
		s.outline = "/" + strings.TrimPrefix(b.String(), "/") + s.extension() + "?" + strings.Join(keys, "&")
		return s.outline
	}
}

var (
	selecting = regexp.MustCompile(`(?i)^(?:route|view|controller|main_page|type|module|do)$`)
	numbered  = regexp.MustCompile(`(?:[-_.]([a-zA-Z])[-_]?\d+|\d{4,}|^\d+-.*)$`)
)
