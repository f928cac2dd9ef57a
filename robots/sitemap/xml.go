package sitemap

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
)

// The XML decoder holds a whole token and all open elements in memory.
const (
	maxToken   = 4 << 20 // a feed may have a whole article in one
	maxNesting = 100
)

var (
	errToken   = fmt.Errorf("%w: one piece of XML has more than %d bytes", ErrTooLarge, maxToken)
	errNesting = fmt.Errorf("elements are nested more than %d deep", maxNesting)
)

// A format names the elements of one kind of XML file.
type format struct {
	entry     string
	depth     int // of the entry; the root's is 1
	loc, date string
}

// formats is keyed by the root element.
var formats = map[string]format{
	"urlset":       {"url", 2, "loc", "lastmod"},
	"sitemapindex": {"sitemap", 2, "loc", "lastmod"},
	"rss":          {"item", 3, "link", "pubdate"},
	"feed":         {"entry", 2, "link", "updated"},
}

func scanXML(text *bufio.Reader, emit func(item) bool) error {
	d := newDecoder(text)
	root, err := d.child(0)
	if errors.Is(err, io.EOF) {
		return errors.New("this is not a sitemap: it has no element")
	} else if err != nil {
		return err
	}
	f, ok := formats[strings.ToLower(root.Name.Local)]
	if !ok {
		return fmt.Errorf("this is not a sitemap: its root element is %.50q", root.Name.Local)
	}
	for {
		el, err := d.child(1)
		if el == nil {
			return err
		}
		if d.depth == f.depth && is(el, f.entry) {
			if it, err := d.entry(el, f); err != nil || !emit(it) {
				return err
			}
		}
	}
}

func is(el *xml.StartElement, name string) bool { return strings.EqualFold(el.Name.Local, name) }

// A decoder reads XML leniently and in bounded memory.
type decoder struct {
	xml   *xml.Decoder
	text  *bufio.Reader
	depth int
	left  int // of maxToken
}

func newDecoder(text *bufio.Reader) *decoder {
	d := &decoder{text: text}
	d.xml = xml.NewDecoder(d)
	d.xml.Strict = false // a bare & in a URL is common
	d.xml.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	return d
}

// ReadByte is how the XML decoder reads, given the choice.
func (d *decoder) ReadByte() (byte, error) {
	if d.left--; d.left < 0 {
		return 0, errToken
	}
	return d.text.ReadByte()
}

func (d *decoder) Read(p []byte) (int, error) { return d.text.Read(p) }

func (d *decoder) token() (xml.Token, error) {
	d.left = maxToken
	t, err := d.xml.Token()
	switch t.(type) {
	case xml.StartElement:
		if d.depth++; d.depth > maxNesting {
			return nil, errNesting
		}
	case xml.EndElement:
		d.depth--
	}
	return t, err
}

// child returns the next element anywhere inside the open one at the given
// depth, or nil once that has ended.
func (d *decoder) child(depth int) (*xml.StartElement, error) {
	for d.depth >= depth {
		t, err := d.token()
		if err != nil {
			return nil, err
		}
		if el, ok := t.(xml.StartElement); ok {
			return &el, nil
		}
	}
	return nil, nil
}

// entry reads the element that has just started.
func (d *decoder) entry(start *xml.StartElement, f format) (item, error) {
	it := item{isSitemap: f.entry == "sitemap"}
	for {
		el, err := d.child(f.depth)
		if el == nil {
			return it, err
		}
		switch {
		case d.depth != f.depth+1 || el.Name.Space != start.Name.Space:
			// An extension, such as image:loc.
		case is(el, f.date):
			it.date, err = d.content()
		case !is(el, f.loc) || it.loc != "":
		case f.entry != "entry":
			it.loc, err = d.content()
		case attr(el, "rel") == "" || attr(el, "rel") == "alternate":
			it.loc = attr(el, "href")
		}
		if err != nil {
			return it, err
		}
	}
}

// content returns the text of the element that has just started, and stops
// gathering once that is too long for a URL.
func (d *decoder) content() (string, error) {
	var text strings.Builder
	for depth := d.depth; d.depth >= depth; {
		t, err := d.token()
		if err != nil {
			return "", err
		}
		if data, ok := t.(xml.CharData); ok && text.Len() <= maxLoc {
			text.Write(data)
		}
	}
	return text.String(), nil
}

func attr(el *xml.StartElement, name string) string {
	for _, a := range el.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
