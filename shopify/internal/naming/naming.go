// Package naming makes a readable name for an app out of its handle or the
// address of its script, and tells whether two such names mean one app.
package naming

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/publicsuffix"
)

// A Name is what one trace calls an app. The zero Name names nobody.
type Name struct {
	ID    string // lower-case letters, digits, hyphens and dots
	Title string

	words []string // without filler
}

// FromHandle names an app after a handle such as "hulk-form-builder".
func FromHandle(handle string) Name {
	all := Words(handle)
	words := slices.DeleteFunc(slices.Clone(all), isNoise)
	if len(strings.Join(words, "")) < 3 {
		return Name{}
	}
	// Filler stays inside a name ("Back In Stock"), and goes from its end.
	for isNoise(all[len(all)-1]) {
		all = all[:len(all)-1]
	}
	return Name{ID: strings.Join(all, "-"), Title: title(all), words: words}
}

// Verbatim names an app after every word of handle, filler or not.
func Verbatim(handle string) Name {
	words := Words(handle)
	return Name{ID: strings.Join(words, "-"), Title: title(words)}
}

// FromFile names an app after a file such as "algolia_autocomplete.min.js".
// Bundlers' hashes and the names of common libraries name nobody.
func FromFile(file string) Name {
	parts := strings.FieldsFunc(file, isSeparator)
	parts = slices.DeleteFunc(parts, func(part string) bool {
		word := strings.ToLower(part)
		return isNoise(word) || strings.ContainsAny(word, "0123456789") || isHash(part)
	})
	return FromHandle(strings.Join(parts, "-"))
}

// FromURL names an app after the vendor that serves its script. On a host that
// many share, that is the tenant, or else the first folder or file with a name.
func FromURL(host, path string) Name {
	tenant, shared := tenantOf(host)
	if !shared {
		return fromVendor(host, path)
	}
	if name := FromHandle(tenant); name.ID != "" {
		return name
	}
	for segment := range strings.SplitSeq(path, "/") {
		segment, _, _ = strings.Cut(strings.TrimPrefix(segment, "@"), "@") // a package's version
		if name := FromFile(segment); name.ID != "" && !strings.Contains(segment, ".myshopify.") {
			return name
		}
	}
	return Name{}
}

// fromVendor names an app after its domain. Many vendors make several apps, so
// a word of the address that says what this one does is added to the title.
func fromVendor(host, path string) Name {
	domain, err := publicsuffix.EffectiveTLDPlusOne(host)
	if err != nil || strings.Trim(domain, "abcdefghijklmnopqrstuvwxyz0123456789-.") != "" {
		return Name{}
	}
	label, _, _ := strings.Cut(domain, ".")
	name := FromHandle(strings.TrimSuffix(strings.TrimPrefix(label, "cdn"), "cdn"))
	if name.ID == "" {
		return FromFile(path[strings.LastIndexByte(path, '/')+1:])
	}
	name.ID = domain
	for part := range strings.FieldsFuncSeq(strings.TrimSuffix(host, domain)+path, func(r rune) bool { return r == '.' || r == '/' }) {
		product := FromFile(part)
		if len(product.topics()) > 0 && !strings.Contains(path, part+".myshopify.") {
			if !product.contains(name) && !name.contains(product) {
				name.Title += " " + product.Title
				name.words = append(name.words, product.words...)
			}
			break
		}
	}
	return name
}

// tenantOf reports whether host belongs to a cloud or a public CDN, and returns
// the label that its customer chose, if any.
func tenantOf(host string) (tenant string, shared bool) {
	for rest := host; rest != ""; _, rest, _ = strings.Cut(rest, ".") {
		if named, ok := sharedHosts[rest]; ok {
			label, _, _ := strings.Cut(host, ".")
			if !named || rest == host || label == "s3" || strings.HasPrefix(label, "s3-") {
				return "", true
			}
			return label, true
		}
	}
	return "", false
}

// Resembles reports whether two names are likely one app's: one spells out the
// other, or they share a brand and do not differ in what the app does.
func (n Name) Resembles(other Name) bool {
	if len(n.words) == 0 || len(other.words) == 0 {
		return false
	}
	if n.ID == other.ID || n.contains(other) || other.contains(n) {
		return true
	}
	if !n.hasBrandOf(other) && !other.hasBrandOf(n) {
		return false
	}
	ours, theirs := n.topics(), other.topics()
	return len(ours) == 0 || len(theirs) == 0 ||
		slices.ContainsFunc(ours, func(topic string) bool { return slices.Contains(theirs, topic) })
}

func (n Name) contains(other Name) bool {
	part := strings.Join(other.words, "")
	return len(part) >= minBrand && strings.Contains(strings.Join(n.words, ""), part)
}

func (n Name) hasBrandOf(other Name) bool {
	joined := strings.Join(n.words, "")
	return slices.ContainsFunc(other.words, func(word string) bool {
		return len(word) >= minBrand && !isCommon(word) && strings.Contains(joined, word)
	})
}

func (n Name) topics() (found []string) {
	joined := strings.Join(n.words, " ")
	for _, topic := range topics {
		if strings.Contains(joined, topic) {
			found = append(found, topic)
		}
	}
	return found
}

// Words splits a handle into lower-case words of ASCII letters and digits.
func Words(handle string) []string {
	return strings.FieldsFunc(strings.ToLower(handle), isSeparator)
}

func isSeparator(r rune) bool {
	return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

// isNoise reports whether word is filler, a number, a version or a hash.
func isNoise(word string) bool {
	digits := 0
	for _, c := range word {
		if unicode.IsDigit(c) {
			digits++
		}
	}
	return filler[word] || digits >= len(word)-1 || digits >= 4 || digits >= 2 && len(word) >= 12
}

// isHash tells "BFyGyiRp" from "klevuScript": words do not change case so often.
func isHash(part string) bool {
	changes := 0
	for i := 1; i < len(part); i++ {
		if unicode.IsUpper(rune(part[i])) != unicode.IsUpper(rune(part[i-1])) {
			changes++
		}
	}
	return changes >= 3 && changes*3 > len(part)
}

func title(words []string) string {
	titled := make([]string, len(words))
	for i, word := range words {
		if acronyms[word] {
			titled[i] = strings.ToUpper(word)
		} else {
			titled[i] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return strings.Join(titled, " ")
}
