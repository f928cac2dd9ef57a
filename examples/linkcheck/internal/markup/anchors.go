package markup

import (
	"hash/crc32"
	"net/url"
	"slices"
	"strings"
)

// Anchors is the set of places in a page that a fragment can name. It is kept
// for every page until a scan ends, so it holds sorted checksums, not names.
type Anchors []uint32

func (a *Anchors) add(name string) {
	if name != "" {
		*a = append(*a, crc32.ChecksumIEEE([]byte(name)))
	}
}

// Has reports whether a browser finds fragment, which it tries as written and
// then decoded.
func (a Anchors) Has(fragment string) bool {
	has := func(name string) bool {
		_, found := slices.BinarySearch(a, crc32.ChecksumIEEE([]byte(name)))
		return found
	}
	decoded, err := url.PathUnescape(strayPercent(fragment))
	return has(fragment) || err == nil && (has(decoded) || strings.EqualFold(decoded, "top"))
}

// place returns the part of a fragment that must name an anchor. A text
// directive does not, nor does a script's route or state ("#/cart", "#!x", "#tab=2").
func place(fragment string) string {
	fragment, _, _ = strings.Cut(fragment, ":~:")
	if strings.HasPrefix(fragment, "/") || strings.HasPrefix(fragment, "!") || strings.Contains(fragment, "=") {
		return ""
	}
	return fragment
}
