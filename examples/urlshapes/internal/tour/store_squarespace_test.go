package tour

import (
	"net/http"
	"slices"
	"strings"
	"testing"
)

// Squarespace 7.1. Categories and products share the store's folder, and only
// the store's pages link to categories. A copied product keeps a random ending.
// The search block is in the footer, and robots.txt disallows its results.
func TestStoreSquarespace(t *testing.T) {
	store, labels := squarespaceStore()
	score(t, store, "/search?q={term}", labels)
}

func squarespaceStore() (http.Handler, []label) {
	s := newMockStore(mockPlatform{
		catalogue: `
			Tableware > Plates: Dinner Plate, Side Plate, Speckled Platter, Dark Blue Cake Stand, Tapas Dish
			Tableware > Bowls: Ramen Bowl, Breakfast Bowl, Nesting Bowls Set of 3, Salt Cellar, Berry Colander, +Pasta Bowl Ochre
			Tableware > Cups: Everyday Mug, Espresso Cup, Thumbprint Tumbler, Matcha Cup, Dark Blue Teapot
			Home > Vases: Bud Vase, Moon Jar, Tall Bottle Vase, Ikebana Dish, +Vase No 14
			Home > Candles: Fig Candle, Cedar Candle, Taper Holder, Match Striker
			Linens > Kitchen: Tea Towel, Napkins Set of 4, Table Runner, Bread Bag
			Linens > Clothing: Studio Shirt, Cross Back Apron, Potter Smock, +Linen Shirt Rust
			Prints: Kiln Study, Estuary at Dusk, Glaze Chart, Shelf Drawing
			Gifts: Gift Card, Housewarming Gift Box, Incense Holder, Ring Dish, Soap Dish, Spoon Rest, Egg Cup Pair, Tile Coasters, Honey Pot, Butter Keeper, Garlic Jar
			Home > +Planters: Hanging Planter, Herb Pot
			+Holiday: Star Ornament`,
		firstID: 100, perPage: 200,
		categoryPath: func(c *mockItem) string { return "/shop" + strings.TrimSuffix(c.nestedPath(), "/") },
		productPath: func(p *mockItem) string {
			p.Slug += map[int]string{2: "-x7k2p", 5: "-9tmlw", 9: "-hb4ez-r83cd"}[p.ID%17]
			return "/shop/p/" + p.Slug
		},
		markup: squarespaceMarkup,
	})
	s.pages["/home"] = s.pages["/"]
	s.pages["/shop"] = mockPage{View: "category", Title: "Shop", List: s.Products}
	s.Posts = s.add("post", "/journal/opening-the-kiln Opening the kiln", "/journal/how-to-care-for-stoneware How to care for stoneware", "/journal/a-table-for-autumn A table for autumn", "/journal/blog-post-title-one-4hd8s Our first year")
	s.add("post", "/journal/spring-open-studio Spring open studio")
	lists := s.add("blog", "/journal Journal", "/journal/category/Studio Studio", "/journal/tag/glaze glaze")
	texts := s.add("text", "/about About", "/contact Contact", "/stockists Stockists", "/faq FAQ", "/shipping-returns Shipping and returns", "/workshops Workshops")
	s.add("text", "/cart Shopping Cart", "/checkout Checkout", "/account/login Sign in")
	s.addSitemap("/sitemap.xml", lists[:1], s.Posts, lists[1:], texts, []*mockItem{{Path: "/home"}, {Path: "/shop"}}, s.Categories, s.Products)
	s.files["/robots.txt"] = mockRobots("/config /search /account$ /account/ /commerce/digital-download/ /api/ /static/ /*?author=* /*&author=* /*?tag=* /*&tag=* /*?month=* /*?view=* /*?format=json /*&format=json") + "Sitemap: ORIGIN/sitemap.xml\n"

	store := s.handler(func(w http.ResponseWriter, r *http.Request) {
		page := s.pages[r.URL.Path]
		if r.URL.Path == "/search" {
			page = mockSearch(slices.Concat(s.Products, s.Posts), r.FormValue("q"))
		}
		s.render(w, r, "page", page, mockPaging{})
	})
	return store, slices.Concat(s.productLabels(slugID), []label{
		{"/search?q=mug", "search", "mug"},
		{"/search?q=ramen%20bowl", "search", "ramen bowl"},
		{"/search?q=tea+towel", "search", "tea towel"},
		{"/search?q=Vase", "search", "Vase"},
		{"/search?q=salt%20%26%20pepper", "search", "salt & pepper"},
		{"/search?q=candle&f_collectionId=64b7e1c20a9f3d5e8c412f07", "search", "candle"},
		{"/search?q=set%20of%204", "search", "set of 4"},
		{"/search?q=workshop", "search", "workshop"},
	}, kindLabels("category", `
		/shop /shop?utm_source=ig&utm_medium=social /shop/tableware /shop/tableware/plates /shop/tableware/bowls /shop/tableware/cups?fbclid=PAZXh0bgNhZW0
		/shop/home /shop/home/vases /shop/home/candles /shop/linens /shop/linens/kitchen /shop/linens/clothing /shop/prints /shop/gifts
		/shop/gifts?ss_source=sscampaigns&ss_campaign_id=6571f0 /shop?tag=stoneware /shop/home/planters /shop/holiday`), kindLabels("other", `
		/ /home /about /contact /stockists /faq /shipping-returns /workshops /cart /checkout?cartToken=Xk29fLq /account/login /journal
		/journal?offset=1699372800000 /journal/opening-the-kiln /journal/blog-post-title-one-4hd8s /journal/spring-open-studio
		/journal/category/Studio /journal/tag/glaze /robots.txt /sitemap.xml`))
}

const squarespaceMarkup = `<!doctype html><html lang="en-US"><head><title>{{.Title}} — Marsh &amp; Ember</title>` + mockStyle + `<link rel="canonical" href="ORIGIN{{.URL.Path}}"><meta property="og:type" content="{{if eq .View "product"}}product{{else if eq .View "post"}}article{{else}}website{{end}}">
<script type="application/ld+json">{"@context":"http://schema.org","@type":"WebSite","name":"Marsh & Ember","url":"ORIGIN"}</script>
{{if eq .View "product"}}{{with .Item}}<meta property="product:price:amount" content="{{.Price}}.00"><meta property="product:price:currency" content="USD"><script type="application/ld+json">{"@context":"http://schema.org","@type":"Product","name":{{.Name}},"brand":"Marsh & Ember","offers":{{if .HasOptions}}{"@type":"AggregateOffer","lowPrice":{{.Price}},"highPrice":{{add .Price 8}},"offerCount":2,"priceCurrency":"USD"}{{else}}{"@type":"Offer","price":{{.Price}},"priceCurrency":"USD","availability":"InStock","sku":{{printf "SQ4%03d817" .ID}},"url":{{print "ORIGIN" .Path}}}{{end}}}</script>{{end}}
{{else if eq .View "post"}}<script type="application/ld+json">{"@context":"http://schema.org","@type":"Article","headline":{{.Title}},"datePublished":"2026-10-04T09:00:00-0400"}</script>{{end}}
<style>.list-grid,.header-inner,.header-nav-list,.nested-category-children,.summary-item-list{display:flex;flex-wrap:wrap;gap:22px}.grid-item{width:250px}</style></head>
<body id="collection-64b7e1c20a9f3d5e8c412f07" class="{{if eq .View "product"}}view-item collection-type-products{{else if eq .View "category"}}view-list collection-type-products{{else if eq .View "post" "blog"}}collection-type-blog-basic-grid{{else}}collection-type-page{{end}}"><div id="siteWrapper">
<header id="header"><div class="header-inner"><a id="site-title" href="/">Marsh &amp; Ember</a><nav class="header-nav-list"><div class="header-nav-item"><a href="/shop">Shop</a></div><div class="header-nav-item"><a href="/workshops">Workshops</a></div><div class="header-nav-item"><a href="/journal">Journal</a></div><div class="header-nav-item"><a href="/about">About</a></div><div class="header-nav-item"><a href="/contact">Contact</a></div></nav><a class="user-accounts-text-link" href="#">Login</a><a class="sqs-custom-cart" href="/cart" aria-label="0 items in cart">0</a></div></header><main id="page"><article class="sections"><section class="page-section">
{{if eq .View "home"}}<h1>Pots for every day</h1><a class="sqs-block-button-element" href="/shop">Shop now</a><div class="summary-item-list">{{range first 4 .Store.Featured}}<div class="summary-item"><a class="summary-title-link" href="{{.Path}}"><img src="/content/v1/{{.ID}}.jpg" alt=""><br>{{.Name}}</a><div class="product-price">${{.Price}}.00</div></div>{{end}}</div>
{{else if eq .View "category"}}<div class="products collection-content-wrapper">{{$below := .Store.Top}}{{with .Item}}{{$below = .Children}}<div class="nested-category-breadcrumb"><a class="nested-category-breadcrumb-link" href="/shop">All</a>{{range .Trail}} › <a class="nested-category-breadcrumb-link" href="{{.Path}}">{{.Name}}</a>{{end}}</div>{{end}}<h2 class="nested-category-title">{{.Title}}</h2>
<ul class="nested-category-children">{{range $below}}<li><a class="nested-category-breadcrumb-link" href="{{.Path}}">{{.Name}}</a></li>{{end}}</ul>
<div class="list-grid">{{range .List}}<div class="grid-item hentry post-type-store-item"><a class="grid-item-link product-lists-item" href="{{.Path}}" aria-label="{{.Name}}"><img src="/content/v1/{{.ID}}.jpg" alt=""><section class="grid-meta-wrapper"><div class="grid-title">{{.Name}}</div><div class="product-price">{{if .HasOptions}}from {{end}}${{.Price}}.00</div></section></a></div>{{end}}</div></div>
{{else if eq .View "product"}}{{with .Item}}<article class="ProductItem hentry"><nav class="ProductItem-nav"><a class="ProductItem-nav-breadcrumb-link" href="/shop">Shop</a> › <a class="ProductItem-nav-breadcrumb-link" href="{{.Path}}">{{.Name}}</a></nav><img src="/content/v1/{{.ID}}.jpg" alt=""><h1 class="ProductItem-details-title">{{.Name}}</h1><div class="product-price">${{.Price}}.00</div><p>Each piece is a little different from the last.</p>
{{if .HasOptions}}<select aria-label="Select Size"><option>Select Size<option>Small<option>Large</select>{{end}}<div class="product-quantity-input">Quantity: <input aria-label="Quantity" type="number" value="1"></div><div class="sqs-add-to-cart-button" role="button" tabindex="0"><div class="sqs-add-to-cart-button-inner">Add To Cart</div></div>
<div class="ProductItem-relatedProducts"><h2>You Might Also Like</h2><div class="list-grid">{{range first 4 .Related}}<div class="grid-item"><a class="grid-item-link" href="{{.Path}}"><img src="/content/v1/{{.ID}}.jpg" alt=""><div class="grid-title">{{.Name}}</div><div class="product-price">${{.Price}}.00</div></a></div>{{end}}</div></div></article>{{end}}
{{else if eq .View "blog"}}{{range .Store.Posts}}<article class="blog-item"><a class="blog-categories" href="/journal/category/Studio">Studio</a> <time>10/4/26</time><h1 class="blog-title"><a href="{{.Path}}">{{.Name}}</a></h1><a class="blog-more-link" href="{{.Path}}">Read More</a></article>{{end}}<nav class="blog-list-pagination"><a rel="next" href="/journal?offset=1699372800000">Older Posts</a></nav>
{{else if eq .View "post"}}<article class="h-entry"><h1 class="entry-title">{{.Title}}</h1><time>Oct 4</time> <a href="/journal?author=64b7df91">Written by the studio</a><p>The kiln takes two days to cool, and we spend them guessing. This time the best surprise was {{with index .Store.Products 5}}<a href="{{.Path}}">a bowl</a>{{end}}.</p><a class="blog-item-tag" href="/journal/tag/glaze">glaze</a></article>
{{else if eq .View "search"}}<div class="sqs-search-page">{{range .List}}<div class="search-result"><a href="{{.Path}}">{{.Name}}</a></div>{{else}}Your search did not match any documents.{{end}}</div>
{{else}}<div class="sqs-html-content"><h2>{{.Title}}</h2><p>The studio is open on Fridays and by appointment.</p></div>{{end}}</section></article></main>
<footer id="footer-sections"><div class="sqs-block-html"><p><a href="/faq">FAQ</a><br><a href="/shipping-returns">Shipping &amp; Returns</a><br><a href="/stockists">Stockists</a></p></div><form class="newsletter-form" method="post"><input type="text" name="email" placeholder="Email Address"><button type="submit">Sign Up</button></form>
<div class="sqs-block-search"><div class="sqs-search-ui-text-input"><input type="search" class="search-input" placeholder="Search" aria-label="Search"></div></div></footer></div>
<script>document.querySelector(".search-input").addEventListener("keydown", e => { if (e.key == "Enter") location.href = "/search?q=" + encodeURIComponent(e.target.value) })</script></body></html>`
