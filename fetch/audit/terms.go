package audit

import (
	"crypto/ed25519"
	"encoding/base64"
	"net/http"
	"strconv"
	"strings"

	"github.com/dunglas/httpsfv"
)

// terms are what a signature says of itself, and all that is judged without keys.
type terms struct {
	created, expires int64
	nonce            string
}

func termsOf(input httpsfv.InnerList) terms {
	return terms{param[int64](input.Params, "created"), param[int64](input.Params, "expires"), param[string](input.Params, "nonce")}
}

// usualTerms reads one Ed25519 signature with the tag web-bot-auth, spelt
// plainly, without allocating: parsing it in full takes as long as the rest of
// the audit. It gives up on anything else, well formed or not, so every fault
// is found and worded by [firstSignature].
func usualTerms(h http.Header) (t terms, ok bool) {
	inputs, values := h["Signature-Input"], h["Signature"]
	if len(inputs) != 1 || len(values) != 1 {
		return t, false
	}
	label, input, _ := strings.Cut(inputs[0], "=(")
	components, params, _ := strings.Cut(input, ");")
	if name, value, _ := strings.Cut(values[0], "="); name != label || !plainKey(label) || !ed25519Sized(value) {
		return t, false
	}
	for component := range strings.SplitSeq(components, " ") {
		name, key, keyed := strings.Cut(component, ";key=")
		if !plainString(name) || keyed && !plainString(key) {
			return t, false
		}
	}

	var tagged bool
	for p := range strings.SplitSeq(params, ";") {
		switch name, value, _ := strings.Cut(p, "="); name {
		case "created":
			t.created, ok = plainInteger(value)
		case "expires":
			t.expires, ok = plainInteger(value)
		case "nonce":
			t.nonce, ok = strings.Trim(value, `"`), plainString(value)
		case "tag":
			tagged, ok = true, value == `"web-bot-auth"`
		default:
			ok = plainKey(name) && plainString(value)
		}
		if !ok {
			return t, false
		}
	}
	return t, tagged
}

func plainKey(s string) bool {
	for i, b := range []byte(s) {
		if (b < 'a' || b > 'z') && (i == 0 || b != '-' && b != '_' && (b < '0' || b > '9')) {
			return false
		}
	}
	return s != ""
}

// plainString reports whether s is printable ASCII in quotes, with no escapes.
func plainString(s string) bool {
	if len(s) < 2 || s[0] != '"' || s[len(s)-1] != '"' {
		return false
	}
	for _, b := range []byte(s[1 : len(s)-1]) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			return false
		}
	}
	return true
}

func plainInteger(s string) (int64, bool) {
	const maxDigits = 15 // RFC 9651, section 3.3.1
	n, err := strconv.ParseUint(s, 10, 63)
	return int64(n), err == nil && len(s) <= maxDigits
}

// ed25519Sized reports whether s is a byte sequence as long as a signature.
func ed25519Sized(s string) bool {
	const encoded = 88 // which leaves no room for the line breaks that base64 skips
	if len(s) != encoded+2 || s[0] != ':' || s[len(s)-1] != ':' {
		return false
	}
	var text, value [encoded]byte
	copy(text[:], s[1:])
	n, err := base64.StdEncoding.Decode(value[:], text[:])
	return err == nil && n == ed25519.SignatureSize
}
