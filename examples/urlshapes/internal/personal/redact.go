package personal

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Mark stands in an address for what was withheld.
const Mark = "WITHHELD"

var (
	origin = regexp.MustCompile(`^((?i:https?):)?//(?:[^/?#]*@)?([^/?#]*)`)
	// A piece is a path segment, or a parameter with its value.
	piece = regexp.MustCompile(`[?&#;][^/?&#;=]*=[^&#]*|[^/?&#;]+`)
	// searchKey matches the names that sites commonly give to what a person typed.
	searchKey = regexp.MustCompile(`(?i)^(?:o?q|s|k|text|term|phone|tel|address)$|query|search|keyword`)
	parameter = regexp.MustCompile(`[?&#]([^?&#=]+)=([^?&#]*)`)
	// harmless values, such as a sort order or a page number, cannot be a term in another encoding.
	harmless = regexp.MustCompile(`^(?:[a-z_-]{0,24}|\d{1,2})$`)
	escape   = regexp.MustCompile(`%[[:xdigit:]]{2}`)
)

// Redact returns address without a person's details, and whether term, the
// search term found in it if any, was such a detail.
//
// Sites repeat a term in other parameters, cut short or encoded again. So once
// an address holds a detail, only the pieces that plainly are not a copy stay.
func Redact(address, term string) (redacted string, withheld bool) {
	var head string
	if m := origin.FindStringSubmatch(address); m != nil {
		head, address = m[1]+"//"+m[2], address[len(m[0]):] // without a user name and password
	}
	var details []string
	if withheld = Looks(term); withheld {
		details = append(details, letters(term))
	}
	for _, p := range piece.FindAllString(address, -1) {
		if _, value := split(p); hasEmail(fold(decode(value))) {
			details = append(details, letters(value))
		}
	}
	// Decoding brings out the parameters of an address that is itself a value.
	for _, m := range parameter.FindAllStringSubmatch(decode(address), -1) {
		if searchKey.MatchString(m[1]) && Looks(m[2]) {
			details = append(details, letters(m[2]))
		}
	}
	if details == nil {
		return head + address, false
	}
	runs := runsOf(details...)
	copied := func(s string) bool {
		return slices.ContainsFunc(windows(letters(s)), func(w string) bool { return runs[w] })
	}
	// A term that was read with hyphens for spaces may no longer look like the detail that it is.
	withheld = withheld || copied(term)
	return head + piece.ReplaceAllStringFunc(address, func(p string) string {
		switch key, value := split(p); {
		case key != "" && hasEmail(fold(decode(key))):
			return key[:1] + Mark
		case copied(value), key != "" && !harmless.MatchString(value):
			return key + Mark
		}
		return p
	}), withheld
}

// split parts a piece into "&key=", which a path segment lacks, and a value.
func split(piece string) (key, value string) {
	if !strings.ContainsAny(piece[:1], "?&#;") {
		return "", piece
	}
	i := strings.IndexByte(piece, '=') + 1
	return piece[:i], piece[i:]
}

// run is how many characters in a row two texts share if one copies the other.
const run = 4

func windows(s string) []string {
	var all []string
	for i := range max(len(s)-run, 0) + 1 {
		all = append(all, s[i:min(i+run, len(s))])
	}
	return all
}

func runsOf(texts ...string) map[string]bool {
	runs := map[string]bool{}
	for _, text := range texts {
		for _, w := range windows(text) {
			runs[w] = true
		}
	}
	return runs
}

// letters reduces s to what stays the same however it is encoded or punctuated.
func letters(s string) string {
	return keep(fold(decode(s)), func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// decode undoes up to three rounds of percent-encoding, and leaves a stray % alone.
func decode(s string) string {
	for range 3 {
		s = escape.ReplaceAllStringFunc(s, func(e string) string {
			c, _ := url.PathUnescape(e)
			return c
		})
	}
	return s
}
