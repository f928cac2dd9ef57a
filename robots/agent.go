package robots

import (
	"regexp"
	"slices"
	"strings"
)

// productToken finds a bot's name in a User-Agent header. Where the header
// starts like a browser's, the name follows "compatible;", or else it is the
// last product before the bot's address.
func productToken(userAgent string) string {
	const goDefault = "Go-http-client"
	word := strings.TrimSpace(userAgent)
	if hasPrefixFold(word, "Mozilla/") {
		word = afterBrowser(word)
	}
	if i := strings.IndexAny(word, "/;,() \t"); i >= 0 {
		word = word[:i]
	}
	if word == "" {
		return goDefault
	}
	return word
}

var compatible = regexp.MustCompile(`[Cc]ompatible; *([\w-]+)`)

func afterBrowser(userAgent string) string {
	if m := compatible.FindStringSubmatch(userAgent); m != nil && m[1] != "MSIE" {
		return m[1]
	}
	words := strings.FieldsFunc(userAgent, func(c rune) bool { return strings.ContainsRune(" ();,", c) })
	address := slices.IndexFunc(words, func(w string) bool { return strings.Contains(w, "://") || strings.Contains(w, "@") })
	if address > 0 {
		words = words[:address]
	}
	for _, word := range slices.Backward(words) {
		if inToken(rune(word[0])) {
			return word
		}
	}
	return userAgent
}
