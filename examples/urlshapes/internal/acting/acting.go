// Package acting recognises addresses that do something when they are loaded,
// such as adding to a wish list or signing out. A visit needs only a sample of
// a site's pages, so an address that may act counts as one that does.
package acting

import (
	"net/url"
	"regexp"
	"strings"
)

const verbs = `add|remove|delete|del|clear|set|switch|toggle|buy|reorder|cancel|confirm|wish|wishlist|watchlist|favou?rites?|compare|` +
	`notify|subscribe|unsubscribe|follow|like|vote|log-?(?:out|off)|sign-?out`

// These match lower-case words with hyphens between them.
var (
	// order matches a path segment that gives an order. "add-to-wishlist" does, and "buy-a-hat" is a page's name.
	order = regexp.MustCompile(`^(?:(?:` + verbs + `|to|from|my|now|cart|basket|bag|list|products?|items?|newsletter|currency|language|ajax|php|aspx?|html)-?)+$`)
	verb  = regexp.MustCompile(`(?:^|-)(?:(?:` + verbs + `)(?:-|$)|addto|(?:add|remove|clear|set)(?:wish|compar|fav|cart|item|product|currency))`)
	// Sites sign the links that change something.
	token   = regexp.MustCompile(`nonce|token|csrf|form-key`)
	command = regexp.MustCompile(`(?:^|-)(?:action|act|do|task|op|cmd|fnc|func)$`)
	route   = regexp.MustCompile(`^(?:route|rt|r|dispatch|controller|main-page|page|cl|view|mode|screen)$`)
	// reading matches the commands that only show a page.
	reading = regexp.MustCompile(`^(?:(?:view|show|display|browse|list|index|details?|search|find|results?|info|page|text|shop|catalog|products?|items?|wares?|articles?|category|cat|shelf)-?)*$`)

	word = regexp.MustCompile(`\p{Lu}?[\p{Ll}\d]+|\p{Lu}+|\pL+`)
)

func words(name string) string {
	return strings.ToLower(strings.Join(word.FindAllString(name, -1), "-"))
}

// Is reports whether loading u may change something in a shop or an account.
func Is(u *url.URL) bool {
	for segment := range strings.SplitSeq(u.Path, "/") {
		if name := words(segment); order.MatchString(name) && verb.MatchString(name) {
			return true
		}
	}
	// Some servers part parameters at semicolons, and url.Values would drop those.
	for pair := range strings.FieldsFuncSeq(u.RawQuery, func(r rune) bool { return r == '&' || r == ';' }) {
		if plain, err := url.QueryUnescape(pair); err == nil {
			pair = plain
		}
		key, value, _ := strings.Cut(pair, "=")
		key, value = words(key), words(value)
		if verb.MatchString(key) || token.MatchString(key) || command.MatchString(key) && !reading.MatchString(value) || route.MatchString(key) && verb.MatchString(value) {
			return true
		}
	}
	return false
}
