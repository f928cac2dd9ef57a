package shape

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/botiquette/botiquette/examples/urlshapes/internal/acting"
	"github.com/botiquette/botiquette/examples/urlshapes/internal/saved"
)

// A document is what one page says about itself and about the pages that it links to.
type document struct {
	saved.Page
	base      *url.URL
	declared  Kind     // by its structured data; empty if it has none
	ids       []string // the product's own, such as its SKU
	canonical string
	lang      string
	searches  []string // addresses with {…} where a term goes
	crumbs    []link
	listed    []string // the products that its structured data lists
	links     []link
	heading   string // its h1
	buyable   bool   // it has a buy button that belongs to no card
	priced    bool   // it shows a price that belongs to no card
	tags      int    // prices that stand by themselves, outside any box with a link
	prose     int    // bytes of text outside links, cards and the site's frame
}

type link struct {
	url      string
	text     string
	rel      string
	frame    bool // in the header, footer or a menu
	footer   bool
	list     string // the elements around it, which the links of one menu share
	card     bool   // the link of one of several like boxes that each have a price or a buy button
	aside    bool   // in a box that goes with every page
	pictured bool
}

const currencies = `USD|EUR|GBP|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|JPY|INR|AED|kr|zł|Kč|lei|руб|грн|Rs|Rp`

var (
	price = regexp.MustCompile(`\p{Sc} ?\d|\d ?\p{Sc}|\d ?[円元원]|\d[,.:]-(?:\s|$)|\d ?(?:` + currencies + `)(?:\PL|$)|\b(?:` + currencies + `)\.? ?\d` +
		`|(?i:\b(?:price|preis|prix|precio|prezzo|prijs|pris|cena)):? ?\d+[.,]\d\d\b`)
	buying = regexp.MustCompile(`(?i)add.?to.?(?:cart|bag|basket|trolley)|cart.?add|buy (?:it )?now|in den warenkorb|au panier|al carrito|a la cesta|al carrello|in winkelwagen|カートに`)
	// buyLabel is the whole text of a button. As a link or among other words it may lead anywhere.
	buyLabel = regexp.MustCompile(`(?i)^(?:buy|order now|pre-?order|(?:jetzt )?kaufen|acheter|comprar|acquista|kopen|köp|kjøp|køb|osta|kup|do koszyka|купить|в корзину)$`)
	framing  = regexp.MustCompile(`(?i)^(?:(?:site|page|main|global)[-_]?)?(?:header|footer|nav|navbar|navigation|menu|banner|contentinfo)$`)
)

func readDocument(p saved.Page) *document {
	d := &document{Page: p}
	d.base, _ = url.Parse(p.URL)
	root, err := html.Parse(strings.NewReader(p.HTML))
	if err != nil || d.base == nil {
		return d
	}
	for n := range root.Descendants() {
		if n.Type == html.ElementNode {
			d.readMetadata(n)
		}
	}
	r := reader{document: d, cards: map[string][]box{}}
	whole := r.walk(root, place{})
	d.buyable, d.priced, d.prose, d.tags = whole.buy, whole.price, whole.prose, whole.tags
	for _, like := range r.cards {
		// One box alone may be the page's own price beside a link to its terms. A card has a picture and a name.
		if len(like) == 1 && !d.isShown(d.links[like[0].links[0]].url) {
			d.buyable, d.priced = d.buyable || like[0].buy, d.priced || like[0].price
			continue
		}
		for _, card := range like {
			first := max(slices.IndexFunc(card.links, func(i int) bool { return d.links[i].pictured }), 0)
			d.links[card.links[first]].card = true
		}
	}
	return d
}

func (d *document) ok() bool { return d.Status == http.StatusOK }

// repeats reports whether d is the page home, at another address. Its products may change on each load.
func (d *document) repeats(home *document) bool {
	same := d.Title != "" && d.Title == home.Title && (d.heading != "" || d.prose > 0) && len(d.crumbs) == 0
	return same && d.heading == home.heading && len(d.links) == len(home.links)
}

// sameProduct reports whether two product pages may show one product.
func (d *document) sameProduct(other *document) bool {
	return d.heading == other.heading || d.canonical != "" && d.canonical == other.canonical || d.lang != other.lang
}

// isShown reports whether the page links to address by a picture, and by a name too.
func (d *document) isShown(address string) bool {
	links := filter(d.links, func(l link) bool { return l.url == address && !l.frame })
	return len(links) > 1 && links[0].pictured && links[1].text != ""
}

// resolve returns the absolute form of a link to a web page, or "" for any other, and for one that acts.
func (d *document) resolve(href string) string {
	u, err := d.base.Parse(strings.TrimSpace(href))
	if err != nil || href == "" || u.Scheme != "http" && u.Scheme != "https" || acting.Is(u) {
		return ""
	}
	return u.String()
}

// A reader finds a page's links and cards in one pass.
type reader struct {
	*document
	cards map[string][]box // the boxes that look alike
}

// A place is where in the page a node stands.
type place struct {
	frame, footer, main, link, crumbs bool
	list                              string
}

// A box sums up a node and what it holds.
type box struct {
	links                        []int // to distinct addresses; no more than make it too large for a card
	price, buy, heading, picture bool
	text                         string // its beginning
	prose, tags                  int
}

// A card is small: a picture, a name, a price and a link or two more.
const (
	cardLinks = 3
	cardText  = 400
)

// tagText is room for a price and a word or two, but for no sentence.
const tagText = 24

func (r *reader) walk(n *html.Node, at place) (b box) {
	if n.Type == html.TextNode {
		text := strings.Join(strings.Fields(n.Data), " ")
		if b.text = text[:min(len(text), cardText)]; !at.frame && !at.link {
			b.prose = len(text)
			if len(text) <= tagText && price.MatchString(text) {
				b.tags = 1
			}
		}
		return b
	}
	if slices.Contains([]string{"head", "script", "style", "noscript", "svg", "select"}, n.Data) {
		return b
	}
	class := attr(n, "class")
	names := append(strings.Fields(class), n.Data, attr(n, "id"), attr(n, "role"))
	at.main = at.main || n.Data == "main" || n.Data == "article" || n.Data == "li"
	if name := slices.IndexFunc(names, framing.MatchString); name >= 0 && (!at.main || n.Data == "nav") {
		at.frame = true
		at.footer = at.footer || strings.Contains(names[name], "footer") || names[name] == "contentinfo"
	}
	at.list += n.Data[:min(len(n.Data), 1)]
	at.link = at.link || n.Data == "a"
	at.crumbs = at.crumbs || n.Data != "body" && strings.Contains(strings.ToLower(class+attr(n, "aria-label")+attr(n, "id")), "breadcrumb")

	for child := range n.ChildNodes() {
		r.merge(&b, r.walk(child, at))
	}
	b.picture = b.picture || n.Data == "img"
	if n.Data == "h1" && !at.frame {
		b.heading, r.heading = true, cmp.Or(r.heading, b.text)
	}
	if href := r.resolve(attr(n, "href")); n.Data == "a" && href != "" {
		r.links = append(r.links, link{url: href, text: b.text, rel: attr(n, "rel"), frame: at.frame, footer: at.footer, list: at.list, pictured: b.picture})
		if at.crumbs {
			r.crumbs = append(r.crumbs, r.links[len(r.links)-1])
		}
		if !at.frame && !at.crumbs {
			r.merge(&b, box{links: []int{len(r.links) - 1}})
		}
	}
	if at.frame {
		return box{text: b.text[:min(len(b.text), 80)], picture: b.picture && at.link}.within(at)
	}
	b.price = b.price || len(b.text) < cardText && price.MatchString(b.text)
	if b.price && len(b.text) <= tagText {
		b.tags = 1
	}
	if slices.Contains([]string{"a", "button", "input", "form"}, n.Data) && len(b.text) < cardText {
		b.buy = b.buy || buys(n, b.text)
	}
	if (b.price || b.buy) && !b.heading && len(b.links) > 0 && len(b.links) <= cardLinks && len(b.text) < cardText && n.Data != "body" {
		class, _, _ = strings.Cut(class, " ")
		look := n.Parent.Data + ">" + n.Data + "." + class
		r.cards[look] = append(r.cards[look], b)
		return box{} // its price and its button are not the page's own
	}
	return b
}

// buys reports whether a link, button or form with this text puts something in the cart.
func buys(n *html.Node, text string) bool {
	return buying.MatchString(strings.Join([]string{text, attr(n, "class"), attr(n, "id"), attr(n, "name"), attr(n, "value"), attr(n, "action")}, " ")) ||
		n.Data != "a" && buyLabel.MatchString(cmp.Or(text, attr(n, "value")))
}

// within keeps a box of the site's frame only as far as the link that it is part of.
func (b box) within(at place) box {
	if at.link {
		return b
	}
	return box{}
}

func (r *reader) merge(b *box, child box) {
	for _, i := range child.links {
		if len(b.links) <= cardLinks && !slices.ContainsFunc(b.links, func(j int) bool { return r.links[j].url == r.links[i].url }) {
			b.links = append(b.links, i)
		}
	}
	if len(b.text) < cardText && child.text != "" {
		b.text = strings.TrimSpace(b.text + " " + child.text)
	}
	b.price, b.buy = b.price || child.price, b.buy || child.buy
	b.heading, b.picture = b.heading || child.heading, b.picture || child.picture
	b.prose, b.tags = b.prose+child.prose, b.tags+child.tags
}

func attr(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}
