// Package teststore serves storefronts in many shapes of address, for tests.
package teststore

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

// A Store is a small shop, described by how it writes its addresses. In these,
// {slug}, {n} (a number from 1), {id} (a long number) and {code} describe a product,
// {cat}, {parent} and {cid} its category, and {term}, {term+} or {term-} what was searched for.
type Store struct {
	Name   string
	Home   string // where / redirects to, if anywhere
	Robots string

	Search   string
	Box      string   // the search box's HTML
	Products []string // the canonical address first; category pages link to the last
	ID       string   // what identifies a product
	Category []string // the menu links to the first

	Sort, Filter, Turn string // what a list's address gains

	Markup  string // "json-ld", "microdata", "og", or none
	Sitemap string // "named" files, one "single" file, or none
	Others  []string

	// Bare pages have no landmarks, and their lists no prices or buttons.
	Bare bool

	// Also are more addresses, with their kinds, that the store answers to.
	Also map[string]string
	// Untold are the templates above whose addresses do not show their kind.
	Untold []string
}

// The store shows a part of its catalogue. The rest is for addresses that no visit has seen.
const shownCategories, perCategory = 6, 8

var (
	categories = strings.Fields("shirts shoes home-decor kitchen toys garden-tools lighting rugs pet-supplies books")
	parents    = strings.Fields("men women living men living outdoor living home pets media")
	adjectives = strings.Fields("dark-blue linen classic oak recycled mini striped 3-pack")
	nouns      = strings.Fields("shirt sneaker vase kettle gift-set trowel lamp runner lead atlas")
)

// An item is the i-th product, and by extension its category.
type item int

func (i item) category() int { return int(i) / perCategory }

func (i item) slug() string {
	slug := adjectives[int(i)%perCategory] + "-" + nouns[i.category()]
	if i%7 == 3 {
		slug += "-2" // as platforms number a name that is taken
	}
	return slug
}

func (i item) fill(template string) string {
	n, c := int(i), i.category()
	return strings.NewReplacer(
		"{slug}", i.slug(), "{n}", fmt.Sprint(n+1), "{id}", fmt.Sprint(104729+n*7919),
		"{code}", fmt.Sprintf("B0%08X", uint32(n+1)*2654435761), "{cat}", categories[c], "{parent}", parents[c], "{cid}", fmt.Sprint(3944+c*131),
	).Replace(template)
}

func withTerm(template, term string) string {
	path, query, _ := strings.Cut(template, "?")
	escape := url.PathEscape
	if strings.Contains(query, "{term") && !strings.Contains(path, "{term") {
		escape = url.QueryEscape
	}
	return strings.NewReplacer("{term}", escape(term), "{term+}", url.QueryEscape(term), "{term-}", escape(strings.ReplaceAll(term, " ", "-"))).Replace(template)
}

// SearchAddress returns where the search box leads.
func (s Store) SearchAddress(term string) string { return withTerm(s.Search, term) }

func refine(address, more string) string {
	if strings.HasPrefix(more, "/") {
		path, query, found := strings.Cut(address, "?")
		if found {
			query = "?" + query
		}
		return strings.TrimSuffix(path, "/") + more + query
	}
	if strings.Contains(address, "?") {
		return address + "&" + more
	}
	return address + "?" + more
}

// is reports whether u is the page at address, perhaps with more parameters.
func is(u *url.URL, address string) bool {
	want, _ := url.Parse(address)
	for key := range want.Query() {
		if u.Query().Get(key) != want.Query().Get(key) {
			return false
		}
	}
	return u.Path == want.Path
}

func (s Store) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	origin := "http://" + r.Host
	switch path := r.URL.Path; {
	case path == "/robots.txt":
		fmt.Fprintf(w, "User-agent: *\nDisallow: /admin\n%s\n", s.Robots)
	case strings.HasPrefix(path, "/sitemap") && s.Sitemap != "":
		s.sitemap(w, origin, path)
	case path == "/style.css":
		w.Header().Set("Content-Type", "text/css")
		fmt.Fprint(w, style)
	case r.Method == http.MethodPost && strings.Contains(s.Box, `action="`+path+`"`):
		http.Redirect(w, r, s.SearchAddress(r.PostFormValue("words")), http.StatusSeeOther)
	case path == "/" && s.Home != "":
		http.Redirect(w, r, s.Home, http.StatusFound)
	default:
		head, body := s.page(r.URL)
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		if body == "" {
			w.WriteHeader(http.StatusNotFound)
		}
		var w io.Writer = w
		if s.Bare {
			w = bare{w}
		}
		fmt.Fprintf(w, `<!doctype html><html lang=en><title>%s</title><link rel=stylesheet href=/style.css>%s<header><a href="/"><b>%[1]s</b></a><nav>`, s.Name, head)
		for c := range shownCategories {
			fmt.Fprintf(w, `<a href="%s">%s</a> `, item(c*perCategory).fill(s.Category[0]), categories[c])
		}
		fmt.Fprintf(w, `</nav>%s<a href=/cart>Cart $0.00</a></header><main>%s</main><footer>`, s.Box, body)
		for _, other := range s.others("about-us", "shipping") {
			fmt.Fprintf(w, `<a href="%s">More</a> `, other)
		}
		fmt.Fprint(w, `<a href=/account/login>Sign in</a><form action=/newsletter><input name=email placeholder="Your email"><button>Join</button></form></footer>`)
	}
}

type bare struct{ io.Writer }

var landmarks = regexp.MustCompile(`</?(?:header|nav|main|footer)>| <span>\$.*?</button>| class=tile`)

func (b bare) Write(p []byte) (int, error) {
	_, err := b.Writer.Write(landmarks.ReplaceAll(p, nil))
	return len(p), err
}

const style = `body{font:18px sans-serif;margin:0}header,footer{display:flex;gap:2em;padding:1.5em;background:#eee}main{padding:1.5em}
a{color:#234;margin-right:.6em}ul{display:grid;grid-template-columns:repeat(4,1fr);gap:1em;padding:0;list-style:none}
li:before{content:"";display:block;height:160px;background:#bcd}`

func (s Store) others(names ...string) (all []string) {
	for _, template := range s.Others {
		for _, name := range names {
			all = append(all, strings.ReplaceAll(template, "{name}", name))
		}
	}
	return all
}

func (s Store) page(u *url.URL) (head, body string) {
	search := regexp.MustCompile("^" + strings.NewReplacer(`\{term\}`, `[^/&]+`, `\{term-\}`, `[^/&]+`).Replace(regexp.QuoteMeta(s.Search)))
	if address := search.FindString(u.RequestURI()); address != "" {
		return "", s.list("Results", address, 0, s.Products[0])
	}
	for i := range item(shownCategories * perCategory) {
		for _, template := range s.Products {
			if is(u, i.fill(template)) {
				return s.product(i)
			}
		}
	}
	for c := range shownCategories {
		first := item(c * perCategory)
		for _, template := range s.Category {
			if address := first.fill(template); is(u, address) || is(u, refine(address, s.Filter)) || is(u, refine(address, s.Turn)) || is(u, refine(address, s.Sort)) {
				return "", s.list(categories[c], address, first, s.Products[len(s.Products)-1])
			}
		}
	}
	for _, other := range s.others("about-us", "shipping") {
		if is(u, other) {
			return "", "<h1>Good to know</h1><p>" + strings.Repeat("We ship for free over $50, and take anything back. ", 20)
		}
	}
	if is(u, "/") || is(u, s.Home) {
		return "", "<h1>Welcome</h1>" + s.cards(0, 4, s.Products[0])
	}
	return "", ""
}

func (s Store) list(title, address string, first item, template string) string {
	link := func(more string) string { return html.EscapeString(refine(address, more)) }
	return fmt.Sprintf(`<h1>%s</h1><a href="%s">Cheapest first</a> <a href="%s">Red</a>%s<a href="%s">Next</a>`,
		title, link(s.Sort), link(s.Filter), s.cards(first, perCategory, template), link(s.Turn))
}

func (s Store) cards(first item, n int, template string) string {
	var b strings.Builder
	for i := first; i < first+item(n); i++ {
		fmt.Fprintf(&b, `<li class=tile><a href="%s">%s</a> <span>$%d.00</span> <button>Add to cart</button>`, html.EscapeString(i.fill(template)), i.slug(), 10+i)
	}
	return "<ul>" + b.String() + "</ul>"
}

func (s Store) product(i item) (head, body string) {
	head = fmt.Sprintf(`<link rel=canonical href="%s">`, html.EscapeString(i.fill(s.Products[0])))
	scope := ""
	switch s.Markup {
	case "json-ld":
		head += i.fill(`<script type="application/ld+json">{"@context": "https://schema.org", "@type": "Product", "name": "{slug}", "sku": "W{n}-M"}</script>`)
	case "og":
		head += `<meta property="og:type" content="product">`
	case "microdata":
		scope = `itemscope itemtype="https://schema.org/Product"`
	}
	return head, fmt.Sprintf(`<div %s><h1>%s</h1><p>$%d.00<form action=/cart/add method=post><button>Add to cart</button></form></div><h2>You may like</h2>%s`,
		scope, i.slug(), 10+i, s.cards(item(i.category()*perCategory), 3, s.Products[0]))
}

func (s Store) sitemap(w io.Writer, origin, path string) {
	if s.Sitemap == "named" && path == "/sitemap.xml" {
		fmt.Fprint(w, `<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`)
		for _, name := range []string{"products_1", "categories_1", "pages_1"} {
			fmt.Fprintf(w, `<sitemap><loc>%s/sitemap_%s.xml</loc></sitemap>`, origin, name)
		}
		fmt.Fprint(w, `</sitemapindex>`)
		return
	}
	wanted := func(name string) bool { return s.Sitemap == "single" || strings.Contains(path, name) }
	addresses := []string{"/"}
	for i := range item(shownCategories * perCategory) {
		if wanted("products") {
			addresses = append(addresses, i.fill(s.Products[0]))
		}
		if wanted("categories") && i%perCategory == 0 {
			addresses = append(addresses, i.fill(s.Category[len(s.Category)-1]))
		}
	}
	if wanted("pages") {
		addresses = append(addresses, s.others("about-us", "shipping")...)
	}
	fmt.Fprint(w, `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`)
	for _, address := range addresses {
		fmt.Fprintf(w, `<url><loc>%s</loc></url>`, html.EscapeString(origin+address))
	}
	fmt.Fprint(w, `</urlset>`)
}
