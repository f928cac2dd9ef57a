package tour

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Saleor's Next.js storefront: a sales channel before every path, flat slugs,
// paging by cursor, and no robots.txt or sitemap. The search box is a server
// action: a script posts it, and the answer names the address to show.
// The tour here is given that address; package browser tests such a box.
func TestStoreSaleor(t *testing.T) {
	store, labels := saleorStore()
	score(t, store, "/default-channel/search?query={term}", labels)
}

func saleorStore() (http.Handler, []label) {
	const root = "/default-channel"
	s := newMockStore(mockPlatform{
		catalogue: `
Apparel > T-Shirts: Harbour Shirt, Dark Blue Pocket Tee, Striped Boat Shirt, Heavy Tee 240, Ringer Tee, Waffle Henley, +Slub Tee
Apparel > Sweatshirts: Loopback Crew, Zip Hoodie, Quarter Zip Fleece, Campus Hoodie, Raglan Sweat, +Terry Cardigan
Apparel > Sneakers: Court Low, Runner 84, Canvas Plimsoll, Trail Knit, Suede High Top
Accessories > Bags: Roll Top Pack, Market Tote, Sling 3L, Weekend Duffel, Laptop Sleeve
Accessories > Headwear: Rib Beanie, Five Panel Cap, Bucket Hat, Wool Watch Cap, +Cord Cap
Accessories > Sunglasses: Round Acetate, Pilot Steel, Keyhole Tortoise, Sport Wrap
Homeware > Mugs: Enamel Mug, Stoneware Cup, Travel Flask, Espresso Pair, Gift Mug Set
Homeware > Cushions: Linen Cushion, Velvet Bolster, Floor Pillow, Kilim Cover, Boucle Square, Gift Card 50
Homeware > +Candles: Cedar Candle, Fig Tealights`,
		firstCategoryID: 25, firstID: 126, perPage: 12, markup: saleorMarkup,
		categoryPath: func(c *mockItem) string { return root + "/categories/" + c.Slug },
		productPath:  func(p *mockItem) string { return root + "/products/" + p.Slug },
	})
	delete(s.pages, "/")
	s.add("home", root+" Home")
	s.add("text", root+"/pages/about About", root+"/pages/shipping Shipping", root+"/pages/returns Returns",
		root+"/pages/privacy-policy Privacy policy", root+"/pages/size-guide Size guide", root+"/cart Your bag",
		root+"/login Sign in", root+"/orders Orders", "/checkout Checkout")
	for address, list := range map[string][]*mockItem{"/products": s.Products, "/collections/featured-products": s.Featured(),
		"/collections/summer-picks": s.Products[3:12], "/collections/winter-layers": s.Products[6:11]} {
		item := &mockItem{Name: strings.ReplaceAll(address[strings.LastIndex(address, "/")+1:], "-", " "), Path: root + address}
		s.pages[item.Path] = mockPage{View: "category", Title: item.Name, Item: item, List: list}
	}
	cursor := func(page int) string { return base64.StdEncoding.EncodeToString(fmt.Appendf(nil, `["%d"]`, page)) }

	handler := s.handler(func(w http.ResponseWriter, r *http.Request) {
		q, page := r.URL.Query(), s.pages[r.URL.Path]
		switch {
		case r.Method == http.MethodPost:
			term := r.FormValue("search")
			address := root + "/search?query=" + url.PathEscape(term)
			if r.Header.Get("Next-Action") == "" {
				http.Redirect(w, r, address, http.StatusSeeOther)
				return
			}
			w.Header().Set("X-Action-Redirect", address)
			page = mockSearch(s.Products, term)
		case r.URL.Path == "/":
			http.Redirect(w, r, root, http.StatusTemporaryRedirect)
			return
		case r.URL.Path == root+"/search":
			page = mockSearch(s.Products, q.Get("query"))
		}
		number, _ := base64.StdEncoding.DecodeString(q.Get("cursor"))
		s.render(w, r, "page", page, mockPaging{strings.Trim(string(number), `[]"`), q.Has("sort"), func(n int) string {
			q.Set("cursor", cursor(n))
			q.Set("direction", "next")
			return r.URL.Path + "?" + q.Encode()
		}})
	})

	under := func(addresses string) string { return strings.ReplaceAll(addresses, "~", root) }
	next := "cursor=" + url.QueryEscape(cursor(2)) + "&direction=next"
	labels := slices.Concat(s.productLabels(slugID),
		kindLabels("category", under(`~/products ~/products?`+next+` ~/categories/apparel ~/categories/apparel?`+next+`
			~/categories/accessories ~/categories/homeware ~/categories/t-shirts ~/categories/sneakers?sort=price_asc ~/categories/bags
			~/categories/mugs?utm_source=instagram ~/categories/headwear ~/categories/sweatshirts?sizes=M&sort=newest ~/categories/candles
			~/categories/cushions ~/categories/sunglasses ~/collections/featured-products ~/collections/summer-picks ~/collections/winter-layers`)),
		kindLabels("other", under(`/ ~ ~?utm_source=newsletter ~/pages/about ~/pages/shipping ~/pages/returns ~/pages/privacy-policy
			~/pages/size-guide ~/cart ~/login ~/orders /checkout?checkout=Q2hlY2tvdXQ6OWYx`)))
	for _, p := range s.Products[1:6] {
		variant := base64.StdEncoding.EncodeToString([]byte("ProductVariant:" + strconv.Itoa(p.ID+200)))
		labels = append(labels, label{p.Path + "?variant=" + url.QueryEscape(variant), "product", p.Slug})
	}
	for _, term := range []string{"hoodie", "shirt", "wool cap", "tote", "Runner 84", "mug", "crème", "gift card", "sneakers"} {
		labels = append(labels, label{root + "/search?query=" + url.PathEscape(term), "search", term})
	}
	return handler, append(labels, label{root + "/search?query=tee&sort=price-asc", "search", "tee"})
}

const saleorMarkup = `{{define "grid"}}<ul role="list" data-testid="ProductList" class="grid gap-8" style="display:flex;flex-wrap:wrap;gap:20px">{{range .}}
<li data-testid="ProductElement"><a href="{{.Path}}"><div><img alt="{{.Name}}" src="/thumbnail/{{.ID}}.jpg"><div class="mt-2 flex justify-between">
<div><h3 class="text-sm font-semibold">{{.Name}}</h3><p class="text-sm">{{.Parent.Name}}</p></div><p class="text-sm font-medium">${{.Price}}.00</p></div></div></a></li>{{end}}</ul>{{end -}}
<!DOCTYPE html><html lang="en"><head>` + mockStyle + `<title>{{.Title}} | Northline</title>
{{if eq .View "product"}}<link rel="canonical" href="ORIGIN{{.Item.Path}}"><meta property="og:type" content="website">{{end}}</head><body>
<header class="sticky top-0"><a aria-label="homepage" href="/default-channel">Northline</a>
<nav aria-label="Main navigation"><ul><li><a href="/default-channel/products">All</a></li>{{range .Store.Top}}<li><a href="{{.Path}}">{{.Name}}</a></li>{{end}}</ul>
<form action="" method="POST" enctype="multipart/form-data" class="group relative"><input type="hidden" name="$ACTION_ID_7c1e90">
<label><span class="sr-only">Find a product</span><input type="text" name="search" placeholder="Search for products..." autocomplete="off" required></label></form>
<a href="/default-channel/login">Log in</a> <a href="/default-channel/cart" data-testid="CartNavItem">0 items in cart</a></nav></header>
<main class="flex-1">
{{if eq .View "home"}}<h2 class="sr-only">Product list</h2>{{template "grid" .Store.Featured}}
{{else if eq .View "product"}}{{with .Item}}
<script type="application/ld+json">{"@context":"https://schema.org","@type":"Product","name":{{.Name}},"brand":{"@type":"Brand","name":{{.Parent.Name}}},"url":"ORIGIN{{.Path}}",
"offers":{"@type":"AggregateOffer","priceCurrency":"USD","lowPrice":{{.Price}},"highPrice":{{.Price}},"availability":"https://schema.org/InStock"}}</script>
<nav aria-label="Breadcrumb"><ol><li><a href="/default-channel">Home</a></li><li><a href="{{.Parent.Path}}">{{.Parent.Name}}</a></li><li>{{.Name}}</li></ol></nav>
<img alt="{{.Name}}" src="/thumbnail/{{.ID}}.jpg"><h1 class="text-3xl">{{.Name}}</h1><form action="" method="POST"><p class="mb-8 text-sm">${{.Price}}.00</p>
{{if .HasOptions}}<fieldset role="radiogroup"><a role="radio" href="{{.Path}}?variant=UHJvZHVjdFZhcmlhbnQ6MzQ4">S</a> <a role="radio" href="{{.Path}}?variant=UHJvZHVjdFZhcmlhbnQ6MzQ5">M</a></fieldset>{{end}}
<button type="submit">Add to bag</button></form><p>Made in small runs, and meant to last.</p>{{end}}
{{else if or (eq .View "category") (eq .View "search")}}<h1 class="text-xl">{{.Title}}{{with .Term}} for "{{.}}"{{end}}</h1>
<button type="button" aria-haspopup="menu">Sort</button>{{template "grid" .List}}{{if not .List}}<p>Nothing found</p>{{end}}
{{if and .Pager (lt .Number (len .Pager))}}<nav><a href="{{index .Pager .Number}}">Next page</a></nav>{{end}}
{{else}}<h1>{{.Title}}</h1><div class="prose"><p>Write to us if anything is unclear.</p></div>{{end}}</main>
<footer><h3>Shop</h3><ul><li><a href="/default-channel/collections/featured-products">Featured</a></li><li><a href="/default-channel/collections/summer-picks">Summer picks</a></li></ul>
<h3>Company</h3><ul><li><a href="/default-channel/pages/about">About</a></li><li><a href="/default-channel/pages/shipping">Shipping</a></li>
<li><a href="/default-channel/pages/returns">Returns</a></li><li><a href="/default-channel/pages/privacy-policy">Privacy</a></li></ul></footer>
<script>document.querySelector("header form").addEventListener("submit", async e => {
  e.preventDefault();
  const answer = await fetch(location.href, {method: "POST", headers: {"Next-Action": "7c1e90"}, body: new FormData(e.target)});
  const next = new DOMParser().parseFromString(await answer.text(), "text/html");
  history.pushState(null, "", answer.headers.get("X-Action-Redirect"));
  document.title = next.title;
  document.querySelector("main").replaceWith(next.querySelector("main"));
})</script></body></html>`
