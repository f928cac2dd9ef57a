package tour

import (
	"cmp"
	"flag"
	"fmt"
	"html"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/botiquette/botiquette/examples/urlshapes/internal/shape"
	"github.com/botiquette/botiquette/examples/urlshapes/internal/teststore"
	"github.com/botiquette/botiquette/fetch/fetchtest"
)

var (
	firstSeed = flag.Int("seed", 0, "the seed of the first generated store")
	seeds     = flag.Int("stores", 6, "how many stores to generate")
)

// A generated store combines a scheme of addresses with ways to mark up pages, by a seed.
type generated struct {
	scheme
	prefix                              string // a locale or a folder
	markup, sitemap, robots             string
	card, money, button, heading        string
	landmarks, canonical, crumbs, promo bool
	fullMenu, helpInMenu, landing       bool
	sidebar, postsSell, related         bool
	switcher, undated, seoText, popular bool

	pages  map[string]string // by address
	labels []label
}

var cardStyles = []string{
	`<li class="product"><a href="URL"><img src="/i.jpg"><h2>NAME</h2><span>PRICE</span></a><a href="?add-to-cart=ID" rel="nofollow">BUY</a></li>`,
	`<div class="col"><div class="tile"><a href="URL"><img src="/i.jpg"></a><h3><a href="URL">NAME</a></h3><p>PRICE</p></div></div>`,
	`<div class="box"><a href="URL"><img src="/i.jpg"></a><a href="URL">NAME</a><div class="cost"><b>PRICE</b> incl. tax, plus <a href="HELP">shipping</a></div><button>BUY</button></div>`,
	`<article class="card"><figure><a href="URL"><img src="/i.jpg"></a></figure><a href="AISLE">More like this</a><h4><a href="URL">NAME</a></h4><div>PRICE <a href="/ajax/peek?item=ID">Quick view</a></div></article>`,
	`<div class="row"><h3><a href="URL">NAME</a></h3><p>` + strings.Repeat("Made to last, from cloth that softens with wear. ", 5) + `</p><span>PRICE</span><a href="URL">Details</a></div>`,
	`<div class="item"><a href="URL"><img src="/i.jpg"><span>NAME</span></a></div>`,
	`<div itemscope itemtype="https://schema.org/Product"><a href="URL"><img src="/i.jpg"></a><a href="URL" itemprop="name">NAME</a><span itemprop="price">PRICE</span><a href="URL?wishlist=ID">♡</a></div>`,
}

func generate(seed int) *generated {
	r := rand.New(rand.NewPCG(uint64(seed), 1))
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	often := func() bool { return r.IntN(3) > 0 }
	g := &generated{
		scheme: schemes[seed*5%len(schemes)], prefix: pick("", "", "", "/en", "/en-gb", "/outlet"),
		markup: pick("json-ld", "og", "microdata", ""), sitemap: pick("named", "single", "single", ""), robots: pick("", "", "Disallow: /*sort="),
		card: pick(cardStyles...), money: pick("$%s", "%s €", "<i>£</i><i>%s</i>", "CHF %s"), button: pick("Add to cart", "Add to basket", "Buy", "Lägg i varukorgen"), heading: pick("h1", "h1", "h1", "h2"),
		landmarks: often(), canonical: often(), crumbs: often(), promo: !often(), fullMenu: often(), helpInMenu: !often(), landing: !often(),
		sidebar: !often(), postsSell: !often(), related: often(), pages: map[string]string{},
		switcher: !often(), undated: !often(), seoText: !often(), popular: !often(),
	}
	g.addCatalogue()
	g.addOtherPages()
	g.addSitemaps()
	return g
}

func (g *generated) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	address := strings.NewReplacer("?currency=EUR", "", "&currency=EUR", "", "?lang=de", "", "&lang=de", "").Replace(r.URL.RequestURI())
	if page, ok := g.pages[address]; ok {
		_, _ = io.WriteString(w, page)
	} else if r.URL.RequestURI() == "/" {
		http.Redirect(w, r, g.prefix+"/", http.StatusFound)
	} else {
		http.NotFound(w, r)
	}
}

// fill writes a template of the scheme for an aisle, and for a ware if there is one.
func (g *generated) fill(template string, a *aisle, w *ware) string {
	w = cmp.Or(w, &ware{})
	trail := func(separator string, part func(*aisle) string) string {
		return each(a.trail(), func(a *aisle) string { return separator + part(a) })[1:]
	}
	return strings.NewReplacer(
		"{slug}", slugOf(w.name), "{Slug}", dashed(w.name), "{n}", strconv.Itoa(w.id), "{id}", strconv.Itoa(480113+w.id*977), "{variant}", strconv.Itoa(1000+w.id*3),
		"{sku}", fmt.Sprintf("%s-%d", strings.ToUpper(w.aisleCode()), 100+w.id), "{hash}", fmt.Sprintf("%08x", uint32(w.id)*2654435761),
		"{cat}", slugOf(a.name), "{Cat}", dashed(a.name), "{cid}", strconv.Itoa(a.id), "{cids}", trail("_", func(a *aisle) string { return strconv.Itoa(a.id) }),
		"{path}", trail("/", func(a *aisle) string { return slugOf(a.name) }),
	).Replace(template)
}

func (w *ware) aisleCode() string { return cmp.Or(w.aisle, aisles[0]).name[:3] }

func (g *generated) aisleURL(a *aisle) string { return g.prefix + g.fill(g.category, a, nil) }

// wareURL is the canonical address of w, or the one by which the aisle from links to it.
func (g *generated) wareURL(w *ware, from *aisle) string {
	canonical, listed, two := strings.Cut(g.product, " ")
	if from != nil && two {
		return g.prefix + g.fill(listed, from, w)
	}
	return g.prefix + g.fill(canonical, w.aisle, w)
}

// named is the address of the n-th help page or post.
func (g *generated) named(template string, n int, name string) string {
	return g.prefix + strings.NewReplacer("{name}", name, "{n}", strconv.Itoa(n+1)).Replace(template)
}

// refined applies the scheme's way to page or filter: a parameter, or what replaces the end of the path.
func refined(address, how string) string {
	if end, with, inPath := strings.Cut(how, ">"); inPath {
		return strings.TrimSuffix(address, end) + with
	} else if strings.Contains(address, "?") {
		return address + "&" + how
	}
	return address + "?" + how
}

func (g *generated) cards(list []*ware, from *aisle) string {
	return `<div class="grid">` + each(list, func(w *ware) string {
		return strings.NewReplacer("URL?wishlist=ID", html.EscapeString(refined(g.wareURL(w, from), "wishlist=1")), "URL", html.EscapeString(g.wareURL(w, from)), "NAME", w.name, "PRICE", fmt.Sprintf(g.money, w.price()), "BUY", g.button,
			"ID", strconv.Itoa(w.id), "HELP", html.EscapeString(g.named(g.help, 1, helpNames[1])), "AISLE", html.EscapeString(g.aisleURL(w.aisle))).Replace(g.card)
	}) + `</div>`
}

var (
	helpNames = strings.Fields("our-story delivery returns privacy-notice size-chart care-2024")
	postNames = strings.Fields("spring-looks how-to-wash-wool 10-gift-ideas meet-the-makers winter-2025 mending-basics")
)

// add makes a page. The last two help pages and posts are linked from nowhere.
func (g *generated) add(address, title, head string, trail []*aisle, main string) {
	menu := aisleMenu(topAisles, g.aisleURL)
	if !g.fullMenu {
		menu = "<ul>" + each(topAisles, func(a *aisle) string { return "<li>" + anchor(g.aisleURL(a), a.name) + "</li>" }) + "</ul>"
	}
	if g.helpInMenu {
		menu = strings.TrimSuffix(menu, "</ul>") + anchors(g.prefix+g.blog, "Reading", g.named(g.help, 0, helpNames[0]), "Our story")[len("<ul>"):]
	}
	var top, side, footer string
	for i, name := range helpNames[:4] {
		footer += "<li>" + anchor(g.named(g.help, i, name), name)
	}
	if g.promo {
		top = `<div class="usp">Free delivery over $50</div>`
	}
	if g.switcher {
		menu += `<div class="currency">` + anchor(refined(address, "currency=EUR"), "EUR") + anchor(refined(address, "lang=de"), "Deutsch") + `</div>`
	}
	if g.popular {
		footer += "<li>" + anchor(g.aisleURL(aisles[2]), "Popular") + "<li>" + anchor(g.prefix+"/offers", "Offers")
	}
	if g.sidebar {
		side = `<div class="side"><h3>Best sellers</h3>` + g.cards(everyNth(50), nil) + `</div>`
	}
	if g.crumbs && trail != nil {
		main = `<div class="breadcrumbs">` + anchor(g.prefix+"/", "Home") + each(trail, func(a *aisle) string { return anchor(g.aisleURL(a), a.name) }) + `</div>` + main
	}
	layout := `%s<div class="top">%s<div class="links">%s</div></div><div class="middle">%s</div>%s<div class="bottom"><ul>%s</ul></div>`
	if g.landmarks {
		layout = `%s<header>%s<nav>%s</nav></header><main>%s</main>%s<footer><ul>%s</ul></footer>`
	}
	g.pages[address] = htmlPage(title, head, "", fmt.Sprintf(layout, top, anchor(g.prefix+"/", "Shop")+anchor(g.prefix+"/cart", "Cart: "+fmt.Sprintf(g.money, "0.00")), menu,
		strings.Replace(main, "TITLE", "<"+g.heading+">"+title+"</"+g.heading+">", 1), side, footer+"<li>"+anchor(g.prefix+g.blog, "Reading")))
}

func (g *generated) canonicalTag(address string) string {
	if !g.canonical {
		return ""
	}
	return `<link rel="canonical" href="` + html.EscapeString(origin+address) + `">`
}

// addList makes a list with its second page, and sorted and filtered.
func (g *generated) addList(address, title string, a *aisle, list []*ware, turn, filter string) {
	links := `<div class="tools">` + anchor(refined(address, "sort=price"), "Cheapest first") + anchor(refined(address, filter), "Red") + `</div>`
	var trail []*aisle
	var children string
	if a != nil {
		trail = a.trail()
		children = `<div class="children">` + each(a.children, func(c *aisle) string { return anchor(g.aisleURL(c), `<img src="/c.jpg">`+c.name) }) + `</div>`
	}
	for i, at := range []string{address, refined(address, turn), refined(address, "sort=price"), refined(address, filter)} {
		main := links + children + g.cards(pageOf(list, strconv.Itoa(1+i%2)), a) + `<div class="pager">` + anchor(refined(address, turn), "2") + `</div>`
		if g.landing && a != nil && a.parent == nil {
			main = children
		}
		if g.seoText {
			main += strings.Repeat(prose, 5)
		}
		g.add(at, title, g.canonicalTag(address), trail, "TITLE"+main)
	}
}

func (g *generated) searchURL(term string) string {
	return teststore.Store{Search: g.prefix + g.search}.SearchAddress(term)
}

func (g *generated) addCatalogue() {
	g.add(g.prefix+"/", "Welcome", "", nil, "TITLE"+prose+g.cards(everyNth(20), nil))
	for _, term := range terms {
		g.addList(g.searchURL(term), "Results", nil, waresNamed(term), "page=2", "colour=red")
	}
	for _, term := range []string{"mug", "rain coat", "café & crème", "size 12"} {
		g.labels = append(g.labels, label{g.searchURL(term), "search", term}, label{refined(g.searchURL(term), "page=2"), "search", term})
	}
	for i, a := range aisles {
		at := g.aisleURL(a)
		g.addList(at, a.name, a, a.wares, g.turn, g.filter)
		g.labels = append(g.labels, label{at, "category", ""}, label{refined(at, []string{g.turn, g.filter, "sort=price"}[i%3]), "category", ""})
	}
	for _, w := range wares {
		head, scope := g.canonicalTag(g.wareURL(w, nil)), ""
		switch g.markup {
		case "json-ld":
			head += fmt.Sprintf(`<script type="application/ld+json">{"@type":"Product","name":%q,"sku":%q}</script>`, w.name, g.fill("{sku}", w.aisle, w))
		case "og":
			head += `<meta property="og:type" content="product">`
		case "microdata":
			scope = ` itemscope itemtype="https://schema.org/Product"`
		}
		main := `<div class="detail"` + scope + `>TITLE<div class="buy"><p>` + fmt.Sprintf(g.money, w.price()) + ` plus ` + anchor(g.named(g.help, 1, helpNames[1]), "shipping") +
			`</p><form method="post"><input name="quantity" value="1"><button>` + g.button + `</button></form></div>` + prose + `</div>`
		if g.related {
			main += g.cards(w.related(), nil)
		}
		from := []*aisle{nil, w.aisle, w.aisle.parent}
		for _, a := range from {
			g.add(g.wareURL(w, a), w.name, head, w.aisle.trail(), main)
		}
		if w.id%5 == 2 {
			address := g.wareURL(w, from[w.id%2])
			g.labels = append(g.labels, label{[]string{address, address, refined(address, "utm_source=mail")}[w.id%3], "product", g.fill(g.id, w.aisle, w)})
		}
	}
}

func (g *generated) addOtherPages() {
	var teasers string
	for i, name := range postNames {
		at, main := g.named(g.post, i, name), `<article>TITLE<time>3 May</time>`+prose+prose
		if g.undated {
			main = strings.Replace(main, "<time>3 May</time>", "", 1)
		}
		if g.postsSell {
			main += g.cards(wares[i*9:i*9+3], nil)
		}
		if g.add(at, name, g.canonicalTag(at), nil, main+`</article>`); i < 4 {
			teasers += `<div class="teaser">` + anchor(at, `<img src="/b.jpg">`) + `<h3>` + anchor(at, name) + `</h3><p>This season we found a great many good things, and none of them costs over $40.</p></div>`
		}
		help := g.named(g.help, i, helpNames[i])
		g.add(help, helpNames[i], g.canonicalTag(help), nil, "TITLE"+prose)
		g.labels = append(g.labels, otherLabels(at, help)...)
	}
	g.add(g.prefix+"/offers", "Offers", "", nil, "TITLE"+g.cards(everyNth(25), nil))
	g.add(g.prefix+g.blog, "Reading", "", nil, "TITLE"+teasers)
	g.labels = append(g.labels, otherLabels(g.prefix+"/", g.prefix+g.blog, g.prefix+"/cart", g.prefix+"/account/orders/1042", g.prefix+"/checkout/step-2")...)
	for other := range strings.FieldsSeq(g.others) {
		g.labels = append(g.labels, otherLabels(g.prefix+g.fill(other, aisles[1], wares[3]))...)
	}
}

func (g *generated) addSitemaps() {
	g.pages["/robots.txt"] = "User-agent: *\n" + g.robots
	urls := func(addresses ...string) string {
		return each(addresses, func(a string) string { return "<url><loc>" + html.EscapeString(origin+a) + "</loc></url>" })
	}
	files := map[string]string{
		"categories": each(aisles, func(a *aisle) string { return urls(g.aisleURL(a)) }),
		"products":   each(wares, func(w *ware) string { return urls(g.wareURL(w, nil)) }),
	}
	for i := range 5 {
		files["pages"] += urls(g.named(g.help, i, helpNames[i]))
		files["posts"] += urls(g.named(g.post, i, postNames[i]))
	}
	order := []string{"pages", "categories", "products", "posts"}
	switch g.sitemap {
	case "single":
		g.pages["/sitemap.xml"] = "<urlset>" + each(order, func(name string) string { return files[name] }) + "</urlset>"
	case "named":
		g.pages["/sitemap.xml"] = "<sitemapindex>" + each(order, func(name string) string {
			g.pages["/sitemap-"+name+".xml"] = "<urlset>" + files[name] + "</urlset>"
			return "<sitemap><loc>" + origin + "/sitemap-" + name + ".xml</loc></sitemap>"
		}) + "</sitemapindex>"
	}
}

// Each generated store must get 95% of its labels right, and none of a wrong kind.
// Where only names tell the kinds apart, a name that the visit never met may be "other".
func TestGeneratedStores(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			g := generate(seed)
			v, _ := visit(t, teststore.Store{Search: g.prefix + g.search}, fetchtest.Site{"/robots.txt": g, "/*": g}, 24)
			var met strings.Builder
			for _, p := range v.Pages {
				met.WriteString(p.HTML)
			}
			for _, file := range v.Sitemaps {
				met.WriteString(strings.Join(file.Addresses, `"`) + `"`)
			}
			patterns := shape.Learn(v)
			var missed, wrong []string
			for _, want := range g.labels {
				r := patterns.Classify(origin + want.address)
				u, _ := url.Parse(want.address)
				switch report := fmt.Sprint(want, " gave ", r.Kind, " ", r.Term+r.ID); {
				case want == label{want.address, string(r.Kind), r.Term + r.ID}:
				case r.Kind != shape.Other && string(r.Kind) != want.kind:
					wrong = append(wrong, report)
				case !g.flat || strings.Contains(met.String(), u.Path+`"`):
					missed = append(missed, report)
				}
			}
			t.Logf("score: %d missed and %d wrong of %d, at %s", len(missed), len(wrong), len(g.labels), g.product)
			if !assert.True(t, len(wrong) == 0 && len(missed)*20 <= len(g.labels), "wrong: %q\nmissed: %q", wrong, missed) {
				g.pages, g.labels, g.card = nil, nil, strconv.Itoa(slices.Index(cardStyles, g.card))
				t.Logf("%+v\n%s", *g, each(patterns.Patterns, func(p shape.Pattern) string { return fmt.Sprintln(p.Kind, p.Template, p.Examples) }))
			}
		})
	}
}
