package sitemap

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/botiquette/botiquette/internal/canon"
	"github.com/botiquette/botiquette/internal/coding"
)

// An item is a page or a further sitemap, as a file lists it.
type item struct {
	loc, date string
	isSitemap bool
}

// scan hands each item of a file in any format to emit, until that fails.
func scan(r io.Reader, maxSize int64, emit func(item) error) error {
	in := bufio.NewReader(r)
	if magic, _ := in.Peek(2); string(magic) == "\x1f\x8b" {
		in = bufio.NewReader(http.MaxBytesReader(nil, coding.NewReader(io.NopCloser(in), "gzip"), maxSize))
	}
	text := decode(in)
	for {
		c, _, err := text.ReadRune()
		switch {
		case errors.Is(err, io.EOF):
			return errors.New("the file is empty")
		case err != nil:
			return err
		case unicode.IsSpace(c), c == '\uFEFF':
			continue
		}
		_ = text.UnreadRune() // it cannot fail after ReadRune
		// A server's warning may stand before the XML.
		if head, _ := text.Peek(text.Size()); c == '<' || startOfXML.Match(head) {
			return scanXML(text, emit)
		}
		return scanLines(text, emit)
	}
}

var startOfXML = regexp.MustCompile(`<(\?xml|urlset|sitemapindex)`)

var declaration = regexp.MustCompile(`^\s*<\?xml[^>]*encoding\s*=\s*["']([^"']+)`)

// decode returns the file as UTF-8.
func decode(in *bufio.Reader) *bufio.Reader {
	encoding := xunicode.UTF8
	head, _ := in.Peek(200)
	if m := declaration.FindSubmatch(head); m != nil {
		// A declaration that can be read as ASCII is not in UTF-16, whatever it says.
		if e, name := charset.Lookup(string(m[1])); e != nil && !strings.HasPrefix(name, "utf-16") {
			encoding = e
		}
	}
	return bufio.NewReader(transform.NewReader(in, xunicode.BOMOverride(encoding.NewDecoder())))
}

// scanLines reads a plain list of URLs.
func scanLines(text *bufio.Reader, emit func(item) error) error {
	var line []byte
	for err := error(nil); err == nil; {
		var c byte
		switch c, err = text.ReadByte(); {
		case err != nil && !errors.Is(err, io.EOF):
			return err // the last line may be half a URL
		case err != nil || c == '\n' || c == '\r':
			if s := bytes.TrimSpace(line); len(s) > 0 && s[0] != '#' {
				if err := emit(item{loc: string(line)}); err != nil {
					return err
				}
			}
			line = line[:0]
		case len(line) <= maxLoc:
			line = append(line, c)
		}
	}
	return nil
}

// maxLoc is the longest URL taken; the protocol stops at 2,048 characters.
const maxLoc = canon.MaxURL

// absolute returns loc as an absolute URL. Of relative ones it takes only those
// that start with a slash: "shop.example/a" is more likely a host than a folder.
func absolute(loc string, base *url.URL) (string, bool) {
	if len(loc) > maxLoc {
		return "", false
	}
	loc = strings.TrimSpace(loc)
	u, err := url.Parse(loc)
	if err != nil {
		if u, err = canon.Parse(loc); err == nil {
			loc = u.String() // with its bare % escaped, or the caller could not parse it
		}
	}
	if err != nil || strings.ContainsFunc(loc, func(c rune) bool { return c == utf8.RuneError || unicode.IsControl(c) }) {
		return "", false
	}
	if strings.HasPrefix(loc, "/") {
		u = base.ResolveReference(u)
		loc = u.String()
	}
	return loc, u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}
