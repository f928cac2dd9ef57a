package markup

import (
	"bytes"
	"hash/maphash"
	"net/url"
)

// A Fingerprint stands for a page's text, within one process. It is zero if the
// page has none.
type Fingerprint struct {
	exact uint64
	loose uint64 // without the words in which two copies of an error page differ
}

// Same reports whether two pages read the same, apart from their own paths and
// any serial numbers.
func (f Fingerprint) Same(g Fingerprint) bool {
	return f.exact != 0 && f.exact == g.exact || f.loose != 0 && f.loose == g.loose
}

var seed = maphash.MakeSeed()

// textHash makes a [Fingerprint].
type textHash struct {
	Fingerprint
	path, escaped []byte
}

func newTextHash(address string) textHash {
	u, err := url.Parse(address)
	if err != nil || u.Path == "/" {
		return textHash{}
	}
	return textHash{path: []byte(u.Path), escaped: []byte(u.EscapedPath())}
}

// serialLength is where a word with a digit in it is taken for a time or a request ID.
const serialLength = 8

func (h *textHash) add(text []byte) {
	for word := range bytes.FieldsSeq(text) {
		sum := maphash.Bytes(seed, word)
		h.exact = h.exact*31 + sum
		echo := h.path != nil && (bytes.Contains(word, h.path) || bytes.Contains(word, h.escaped))
		serial := len(word) >= serialLength && bytes.ContainsAny(word, "0123456789")
		if !echo && !serial {
			h.loose = h.loose*31 + sum
		}
	}
}
