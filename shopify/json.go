package shopify

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxJSON bounds one reply. Full pages of real stores weigh up to 5 MB.
	maxJSON = 64 << 20
	// maxObjects bounds what a reply decodes to, since "{}," is three bytes
	// and a Variant over two hundred. Real variants would pass maxJSON first.
	maxObjects = 500_000
)

// forgiving keeps one bad byte in a description from costing the whole page.
var forgiving = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// buffers saves growing a new one for each page, which takes a fifth of the time.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// readJSON passes a reply, or a saved copy of one, to use as UTF-8. The data
// lasts only for the call.
func readJSON(r io.Reader, use func(data []byte) error) error {
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()

	_, err := buffer.ReadFrom(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxJSON+1))
	switch {
	case err != nil:
		return fmt.Errorf("shopify: reading the reply: %w", err)
	case buffer.Len() > maxJSON:
		return fmt.Errorf("shopify: the reply is larger than %d MiB", maxJSON>>20)
	case bytes.Count(buffer.Bytes(), []byte("{")) > maxObjects:
		return fmt.Errorf("shopify: the reply has more than %d objects", maxObjects)
	}
	return use(buffer.Bytes())
}

// decodeJSON words its error in terms of the reply, not of Go's types.
func decodeJSON(data []byte, v any) error {
	err := json.Unmarshal(data, v, forgiving)
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("not JSON at byte %d: %w", e.ByteOffset, e.Err)
	}
	e, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return err
	case e.JSONPointer == "":
		return errors.New("the JSON is not an object")
	case e.Err != nil:
		return fmt.Errorf("%.200q: %w", e.JSONPointer, e.Err)
	}
	return fmt.Errorf("%.200q has the wrong type", e.JSONPointer)
}
