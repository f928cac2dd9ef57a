package markup

import (
	"hash/crc32"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Anchors is a set of places in a page that a fragment can name. It is kept
// for every page until a scan ends, so it holds sorted checksums, not names.
type Anchors []uint32

func (a *Anchors) add(name []byte) {
	if len(name) > 0 {
		*a = append(*a, crc32.ChecksumIEEE(name))
	}
}

func (a Anchors) sorted() Anchors {
	slices.Sort(a)
	return slices.Clone(slices.Compact(a))
}

// Has reports whether a browser finds fragment, which it tries as written and
// then decoded.
func (a Anchors) Has(fragment string) bool {
	decoded := unescape(fragment)
	return a.has(fragment) || a.has(decoded) || strings.EqualFold(decoded, "top")
}

var escape = regexp.MustCompile(`%[[:xdigit:]]{2}`)

// unescape keeps a % that starts no escape, as browsers do.
func unescape(fragment string) string {
	if decoded, err := url.PathUnescape(fragment); err == nil {
		return decoded
	}
	return escape.ReplaceAllStringFunc(fragment, unescape)
}

func (a Anchors) has(name string) bool {
	_, found := slices.BinarySearch(a, crc32.ChecksumIEEE([]byte(name)))
	return found
}

// place returns the part of a fragment that must name an anchor. A text directive
// does not, nor does a script's route or state ("#gallery/3", "#!x", "#tab=2").
func place(fragment string) string {
	fragment, _, _ = strings.Cut(fragment, ":~:")
	if decoded := unescape(fragment); strings.HasPrefix(decoded, "!") || strings.ContainsAny(decoded, "/=?") {
		return ""
	}
	return fragment
}
