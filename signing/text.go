package signing

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// decodeText returns a saved file as UTF-8 without a byte order mark.
func decodeText(saved string) string {
	// These decoders replace what they cannot read, and do not fail.
	text, _, _ := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), saved)
	return text
}

// lineAt returns the number of the line that holds a byte offset.
func lineAt(text string, offset int) int {
	return 1 + strings.Count(text[:min(offset, len(text))], "\n")
}
