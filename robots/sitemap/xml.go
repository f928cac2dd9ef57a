package sitemap

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/botiquette/botiquette/robots/page/htmltoken"
)

// One whole token and the names of all open elements are held in memory.
const (
	maxToken   = 4 << 20 // a feed may have a whole article in one
	maxNesting = 100
)

var (
	errToken   = fmt.Errorf("%w: one piece of XML has more than %d bytes", ErrTooLarge, maxToken)
	errNesting = fmt.Errorf("elements are nested more than %d deep", maxNesting)
	errBroken  = errors.New("a tag or CDATA section is broken, so addresses may be missing")
)

// A role is what an element means to the reader.
type role uint8

const (
	other role = iota
	root
	entry
	loc
	date
	image // holds a loc that is no page's
)

var (
	sitemapRoles = map[string]role{"urlset": root, "sitemapindex": root, "url": entry, "sitemap": entry, "loc": loc, "lastmod": date, "image": image}

	// formats gives the roles of the elements by the name of the first.
	formats = map[string]map[string]role{
		"urlset":       sitemapRoles,
		"sitemapindex": sitemapRoles,
		"rss":          {"rss": root, "item": entry, "link": loc, "pubdate": date},
		"feed":         {"feed": root, "entry": entry, "link": loc, "updated": date},
	}
)

type element struct {
	name string // with its prefix
	role role
}

// A scanner finds the items in XML whose tags need not nest. An XML decoder stops
// at such a fault or reads past addresses, so the tokens come from an HTML tokenizer.
type scanner struct {
	tokens *htmltoken.Tokenizer
	emit   func(item) error

	format string // the name of the root
	prefix string // the root's or the entries'; elements with another belong to an extension
	open   []element

	item    item
	pending bool  // an item has begun
	fault   error // to report at the end, since the rest can be read
}

func scanXML(text io.Reader, emit func(item) error) (err error) {
	s := scanner{emit: emit}
	s.tokens = htmltoken.New(text, func(z *html.Tokenizer) {
		z.AllowCDATA(true)
		z.SetMaxBuf(maxToken)
	})
	for err == nil {
		kind := s.tokens.Next()
		if s.find(root) >= 0 && runsOn(kind, s.tokens.Raw()) {
			if s.fault = errBroken; kind == html.TextToken {
				continue
			}
		}
		switch kind {
		case html.StartTagToken, html.SelfClosingTagToken:
			s.tokens.NextIsNotRawText() // as a title's would be in HTML
			if err = s.start(); err == nil && kind == html.SelfClosingTagToken {
				err = s.closeFrom(len(s.open) - 1)
			}
		case html.EndTagToken:
			err = s.end()
		case html.TextToken:
			err = s.text()
		case html.ErrorToken:
			err = s.tokens.Err()
		case html.CommentToken, html.DoctypeToken:
		}
	}
	switch {
	case errors.Is(err, html.ErrBufferExceeded):
		return errToken
	case !errors.Is(err, io.EOF):
		return err
	case s.format == "":
		return errors.New("this is not a sitemap: it has no root element")
	case s.find(root) >= 0 || s.pending:
		return io.ErrUnexpectedEOF
	}
	return s.fault
}

// runsOn reports whether a token has swallowed a tag.
func runsOn(kind html.TokenType, raw []byte) bool {
	if kind == html.TextToken {
		return bytes.IndexByte(raw, '>') >= 0 && endTag.Match(raw)
	}
	return kind != html.CommentToken && bytes.LastIndexByte(raw, '<') > 0
}

func (s *scanner) isFeed() bool { return s.format == "rss" || s.format == "feed" }

// find returns the index of the open element with that role, or -1.
func (s *scanner) find(r role) int {
	return slices.IndexFunc(s.open, func(el element) bool { return el.role == r })
}

func (s *scanner) parent() role {
	if len(s.open) == 0 {
		return other
	}
	return s.open[len(s.open)-1].role
}

func (s *scanner) start() (err error) {
	tag, _ := s.tokens.TagName()
	name := string(tag)
	i := strings.IndexByte(name, ':') + 1
	prefix, local := name[:i], name[i:]
	if s.format == "" {
		switch {
		case local == "br", local == "b", local == "p":
			return nil // PHP prints its warnings with these
		case formats[local] == nil:
			return fmt.Errorf("this is not a sitemap: its root element is %.50q", local)
		}
		s.format, s.prefix = local, prefix
	}
	r := formats[s.format][local]
	if r == entry && prefix != "" && s.parent() == root {
		s.prefix = prefix
	}
	switch inside := r == loc || r == date; {
	case prefix != "" && prefix != s.prefix, inside && s.parent() == image, inside && s.isFeed() && s.parent() != entry:
		r = other
	case r == root, r == entry, inside:
		err = s.closeFrom(s.find(r)) // the last one lacks its end tag
	}

	switch {
	case err != nil:
	case r == root:
		s.format, s.item.isSitemap = local, local == "sitemapindex"
	case r == entry:
		err = s.flush()
		s.item.isSitemap, s.pending = local == "sitemap", true
	case r == date:
		s.item.date = ""
	case r == loc && s.format == "feed":
		r = other
		s.atomLink()
	case r == loc:
		err = s.beginAddress()
	}
	if s.open = append(s.open, element{name, r}); len(s.open) > maxNesting {
		return errNesting
	}
	return err
}

func (s *scanner) atomLink() {
	var href, rel string
	for more := true; more; {
		var key, value []byte
		switch key, value, more = s.tokens.TagAttr(); string(key) {
		case "href":
			href = string(value)
		case "rel":
			rel = string(value)
		}
	}
	if s.item.loc == "" && (rel == "" || rel == "alternate") {
		s.item.loc = href
	}
}

// beginAddress makes an item of each address, even of a second one in an entry.
func (s *scanner) beginAddress() (err error) {
	if s.item.loc != "" {
		err = s.flush()
	}
	s.pending = true
	return err
}

func (s *scanner) end() error {
	name, _ := s.tokens.TagName()
	for i, el := range slices.Backward(s.open) {
		if el.name == string(name) {
			return s.closeFrom(i)
		}
	}
	if formats[s.format][string(name)] == entry {
		// Its start tag is missing. In a feed, its link was taken for the feed's own.
		s.pending = s.pending || s.isFeed()
		return s.flush()
	}
	return nil
}

// closeFrom closes the open element at i, if there is one, and all inside it.
func (s *scanner) closeFrom(i int) error {
	if i < 0 {
		return nil
	}
	ends := i <= max(s.find(entry), s.find(root))
	if s.open = s.open[:i]; ends {
		return s.flush()
	}
	return nil
}

func (s *scanner) flush() error {
	it, pending := s.item, s.pending
	s.item, s.pending = item{isSitemap: it.isSitemap}, false
	if !pending {
		return nil
	}
	return s.emit(it)
}

func (s *scanner) text() (err error) {
	field := &s.item.loc
	switch s.parent() {
	case date:
		field = &s.item.date
	case loc:
	case entry, root:
		if s.isFeed() || !strayAddress.Match(s.tokens.Raw()) {
			return nil
		}
		err = s.beginAddress()
	default:
		return nil
	}
	if len(*field) > maxLoc {
		return err
	}
	if raw := s.tokens.Raw(); bytes.HasPrefix(raw, []byte("<![CDATA[")) {
		*field += string(bytes.TrimSuffix(raw[len("<![CDATA["):], []byte("]]>")))
	} else {
		*field += unescape(string(raw))
	}
	return err
}

var (
	// strayAddress matches an address that lacks its loc.
	strayAddress = regexp.MustCompile(`^(<!\[CDATA\[)?\s*(?i:https?:|/)`)
	// endTag matches, in text, a tag that open CDATA has taken in or that lacks its <.
	endTag    = regexp.MustCompile(`</(loc|item|entry)>|/(loc|url|link)>\s*$`)
	reference = regexp.MustCompile(`&#?\w+;`)
)

// unescape decodes the references of XML and HTML. Each needs its semicolon, since
// a bare & is common: ?a=1&copy=2 holds no ©.
func unescape(text string) string {
	if !strings.Contains(text, "&") {
		return text
	}
	return reference.ReplaceAllStringFunc(text, func(ref string) string {
		// Of an unknown name, html would decode the start and leave the rest.
		if decoded := html.UnescapeString(ref); decoded == ";" || !strings.HasSuffix(decoded, ";") {
			return decoded
		}
		return ref
	})
}
