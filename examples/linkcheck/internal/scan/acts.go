package scan

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const mayAct = "it may change something on the store"

// The words of an address that acts. An order is made of these alone, with at
// least one verb: "add-to-wishlist" is one, and "vote-for-us" is the name of a page.
var (
	verbs = strings.Fields(`add remove delete toggle subscribe unsubscribe resubscribe unsub optin optout opt
		notify vote upvote downvote rate like unlike dislike follow unfollow unwatch watchlist waitlist noticelist helpful helpfulness
		compare wishlist wish favorite favorites favourite favourites bookmark`)
	fillers = strings.Fields(`set clear to from in out me my up down a product products item items list lists review reviews comment poll
		newsletter email stock when back alert alerts notification notifications all ajax index id php html aspx`)

	// shelves hold pages that a merchant has named, such as /products/bookmark.
	shelves = strings.Fields(`products product pages page collections category categories tag tags tagged blog blogs news brand brands`)

	// routeKeys are parameters that hold a path. actionKeys hold a command, for which one verb is enough.
	routeKeys  = strings.Fields(`route _route_ r rt dispatch controller main_page page module fc`)
	actionKeys = strings.Fields(`action act a do task op cmd mode fnc func process wc-ajax`)

	word       = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	staticFile = regexp.MustCompile(`(?i)\.(css|m?js|map|png|jpe?g|gif|webp|avif|svg|ico|woff2?|ttf|mp4|webm|pdf)$`)
)

// acts reports whether a GET of u may subscribe, vote, compare or change a list.
// The policy's never rules already keep the bot from carts and accounts.
func acts(u *url.URL) bool {
	if staticFile.MatchString(u.Path) {
		return false
	}
	query := parameters(u.RawQuery)
	delete(query, "language") // it is no object
	delete(query, "lang")
	for key, value := range query {
		switch lower := strings.ToLower(key); {
		case isOrder(key) && value != "",
			slices.Contains(actionKeys, lower) && slices.ContainsFunc(words(value), order.MatchString),
			slices.Contains(routeKeys, lower) && routeActs(value, len(query) > 1):
			return true
		}
	}
	segments := strings.Split(strings.Trim(u.Path, "/"), "/")
	for i, segment := range segments {
		if !isOrder(segment) || i > 0 && slices.Contains(shelves, segments[i-1]) && (i == len(segments)-1 || len(words(segment)) == 1 && segment != "add") {
			continue
		}
		// An order needs an object. /compare alone shows a page, and /clearcomparelist names its own.
		if len(query) > 0 || i < len(segments)-1 || i > 1 || strings.HasPrefix(segment, "unsub") || strings.HasPrefix(segment, "clear") {
			return true
		}
	}
	return false
}

// routeActs judges a path that is given as a parameter. As in a real path, an order needs an object.
func routeActs(route string, hasParameters bool) bool {
	steps := strings.FieldsFunc(route, func(c rune) bool { return c == '/' || c == '.' })
	return (hasParameters || len(steps) > 2) && slices.ContainsFunc(steps, isOrder)
}

// order matches an order's words, whether they are apart or written as one, as in "clearcomparelist".
var order = func() *regexp.Regexp {
	verb := `(?:` + strings.Join(verbs, "|") + `|(?:addto|removefrom|(?:add|remove)(?:wish|compar|fav))[a-z]*) ?`
	others := `(?:` + verb + `|(?:` + strings.Join(fillers, "|") + `) ?)*`
	return regexp.MustCompile(`^` + others + verb + others + `$`)
}()

func isOrder(name string) bool {
	lower := strings.ToLower(name)
	hasVerb := slices.ContainsFunc(verbs, func(verb string) bool { return strings.Contains(lower, verb) }) // a quick way out
	return hasVerb && order.MatchString(strings.Join(words(name), " "))
}

// words splits a name at each mark and at each capital, in lower case.
func words(name string) []string {
	all := word.FindAllString(name, -1)
	for i := range all {
		all[i] = strings.ToLower(all[i])
	}
	return all
}
