package markup

import (
	"bytes"
	"hash/maphash"
	"net/url"
)

var seed = maphash.MakeSeed()

// fingerprint hashes the words of a page, leaving out those in which two
// copies of an error page differ.
type fingerprint struct {
	hash          maphash.Hash
	words         int
	path, escaped []byte
}

func newFingerprint(address string) *fingerprint {
	f := new(fingerprint)
	f.hash.SetSeed(seed)
	if u, err := url.Parse(address); err == nil {
		f.path, f.escaped = []byte(u.Path), []byte(u.EscapedPath())
	}
	return f
}

// serialLength is where a word with a digit in it is taken for a time or a request ID.
const serialLength = 8

func (f *fingerprint) add(text []byte) {
	for word := range bytes.FieldsSeq(text) {
		echo := len(f.path) > 1 && (bytes.Contains(word, f.path) || bytes.Contains(word, f.escaped))
		serial := len(word) >= serialLength && bytes.ContainsAny(word, "0123456789")
		if !echo && !serial {
			_, _ = f.hash.Write(word) // never fails
			f.words++
		}
	}
}

func (f *fingerprint) sum() uint64 {
	if f.words == 0 {
		return 0
	}
	return f.hash.Sum64()
}
