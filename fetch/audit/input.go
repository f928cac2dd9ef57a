package audit

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dunglas/httpsfv"
)

// An input is what Signature-Input says of a Web Bot Auth signature.
type input struct {
	label, keyID string
	components   []httpsfv.Item
	stamp
}

// A stamp is the part of an input that a bot writes anew for each request.
type stamp struct {
	created, expires int64
	nonce            string
}

func (in input) covers(name string) bool {
	return slices.ContainsFunc(in.components, func(c httpsfv.Item) bool { return c.Value == name })
}

// An inputReader reads Signature-Input. Parsing one costs nearly as much as the
// rest of a line's audit, so a header that differs from the last only in its
// stamp is not parsed again.
type inputReader struct {
	last           input
	form, lastForm []byte // headers without the values of their stamps
}

func (ir *inputReader) read(h headers) (input, error) {
	if h.signature == "" {
		return input{}, errors.New("the request is not signed")
	}
	own, plain := ir.cutStamp(h.input)
	if in := ir.last; plain && bytes.Equal(ir.form, ir.lastForm) && h.hasValue(in.label) {
		in.stamp = own
		return in, nil
	}
	in, err := parseInput(h)
	if err == nil && plain {
		ir.last, ir.form, ir.lastForm = in, ir.lastForm, ir.form
	}
	return in, err
}

// cutStamp returns a header's stamp, and leaves the rest in ir.form. The header
// is plain if it has one signature, no escape and no separator within quotes.
func (ir *inputReader) cutStamp(header string) (s stamp, plain bool) {
	components, params, _ := strings.Cut(header, ")")
	ir.form = append(append(ir.form[:0], components...), ')')
	plain = params != "" && strings.Count(components, `"`)%2 == 0 && !strings.Contains(header, ",") && !strings.Contains(header, `\`)
	for param := range strings.SplitSeq(params, ";") {
		name, value, _ := strings.Cut(param, "=")
		var ok bool
		switch name {
		case "created":
			s.created, ok = integer(value)
		case "expires":
			s.expires, ok = integer(value)
		case "nonce":
			s.nonce, ok = printableString(value)
		default:
			name, ok = param, strings.Count(param, `"`)%2 == 0 && !strings.HasPrefix(param, " ")
		}
		ir.form, plain = append(append(ir.form, name...), ';'), plain && ok
	}
	return s, plain
}

// integer and printableString read values as RFC 9651 writes them.
func integer(text string) (int64, bool) {
	n, err := strconv.ParseUint(text, 10, 63)
	return int64(n), err == nil && len(text) <= 15
}

func printableString(text string) (string, bool) {
	s := strings.Trim(text, `"`)
	return s, len(s) == len(text)-2 && text[0] == text[len(text)-1] && !strings.ContainsFunc(s, func(c rune) bool { return c < ' ' || c > '~' || c == '"' })
}

// parseInput returns the first signature that has the tag of Web Bot Auth.
func parseInput(h headers) (input, error) {
	inputs, err := httpsfv.UnmarshalDictionary([]string{h.input})
	if err != nil {
		return input{}, fmt.Errorf("the signature is malformed: %w", err)
	}
	for _, label := range inputs.Names() {
		member, _ := inputs.Get(label)
		if list, ok := member.(httpsfv.InnerList); ok && param[string](list.Params, "tag") == "web-bot-auth" && h.hasValue(label) {
			p := list.Params
			return input{label, param[string](p, "keyid"), list.Items, stamp{param[int64](p, "created"), param[int64](p, "expires"), param[string](p, "nonce")}}, nil
		}
	}
	return input{}, errors.New("no signature has the tag web-bot-auth")
}

func (h headers) hasValue(label string) bool { return strings.Contains(h.signature, label+"=:") }

func param[T any](params *httpsfv.Params, name string) T {
	v, _ := params.Get(name)
	t, _ := v.(T)
	return t
}
