package tour

import (
	"net/http"
	"net/url"
	"slices"
	"testing"
)

// Wix Stores: /product-page/ and /category/, flat pages, a blog under /post/,
// absolute links, class names that mean nothing, and a search box run by a script.
func TestStoreWix(t *testing.T) {
	store, labels := wixStore()
	score(t, store, "/search?q={term+}", labels)
}

func wixStore() (http.Handler, []label) {
	s := newMockStore(mockPlatform{
		catalogue: `
Candles > Jar Candles: Sea Salt Candle, Amber Jar 8oz, Fig and Moss, Copy of Fig and Moss, Dark Blue Tin, Lavender Fields, +Pumpkin Spice
Candles > Wax Melts: Vanilla Melts, Citrus Snap Bar, Rose Hearts, Melt Sampler, Pine Melts, +Cocoa Melts
Candles > Tapers: Beeswax Tapers, Twisted Pair, Dinner Set of 6, Birthday Tapers
Bath > Soap: Oat Milk Soap, Charcoal Bar, Honey Soap, Goat Milk Bar, Mint Scrub Bar, Soap Ends Bag
Bath > Bath Salts: Eucalyptus Soak, Pink Salt Jar, Sleep Soak, Foot Soak, +Coconut Milk Bath
Home > Diffusers: Reed Diffuser, Refill 200ml, Car Diffuser, Linen Spray, Room Mist
Home > Accessories: Wick Trimmer, Brass Snuffer, Match Bottle, Ceramic Warmer, Logo T-Shirt
Gift Sets: Pamper Gift Box, New Home Gift Set, Mini Trio, Thank You Box, Build Your Own
+Wedding Favors: Favor Tins, Custom Label Votive`,
		firstCategoryID: 1, firstID: 1, perPage: 12, markup: wixMarkup,
		categoryPath: func(c *mockItem) string { return "/category/" + c.Slug },
		productPath:  func(p *mockItem) string { return "/product-page/" + p.Slug },
	})
	all := &mockItem{Name: "All Products", Path: "/category/all-products"}
	s.pages[all.Path] = mockPage{View: "category", Title: all.Name, Item: all, List: s.Products}
	s.Posts = s.add("post", "/post/how-to-trim-a-wick How to trim a wick", "/post/5-scents-for-autumn 5 scents for autumn", "/post/why-we-use-soy-wax Why we use soy wax")
	blog := s.add("blog", "/blog Blog", "/blog/categories/candle-care Candle care")
	pages := s.add("text", "/about About", "/contact Contact", "/faq FAQ", "/shipping-and-returns Shipping and Returns", "/store-policy Store Policy", "/blank-1 Stockists")
	s.add("text", "/cart-page My Cart", "/checkout Checkout", "/account/my-orders My Orders", "/post/spring-market-dates Spring market dates")
	s.files["/robots.txt"] = "User-agent: *\nAllow: /\nDisallow: *?lightbox=\n\nUser-agent: PetalBot\nDisallow: /\n\nSitemap: ORIGIN/sitemap.xml\n"
	s.files["/sitemap.xml"] = mockSitemap("sitemap", s.addSitemap("/blog-posts-sitemap.xml", s.Posts), s.addSitemap("/blog-categories-sitemap.xml", blog),
		s.addSitemap("/store-products-sitemap.xml", s.Products), s.addSitemap("/store-categories-sitemap.xml", s.Categories, []*mockItem{all}),
		s.addSitemap("/pages-sitemap.xml", mockHome, pages))

	handler := s.handler(func(w http.ResponseWriter, r *http.Request) {
		page := s.pages[r.URL.Path]
		if r.URL.Path == "/search" {
			page = mockSearch(s.Products, r.FormValue("q"))
		}
		s.render(w, r, "page", page, mockPagingByQuery(r.URL, "page", "sort"))
	})

	labels := slices.Concat(s.productLabels(slugID),
		kindLabels("category", `/category/all-products /category/all-products?page=2 /category/all-products?sort=price_ascending&page=3
			/category/candles?page=2 /category/soap?sort=newest /category/bath?Price=8-40 /category/gift-sets?fbclid=IwAR0pQ7x`),
		kindLabels("other", `/ /?utm_source=instagram /about /contact /faq /shipping-and-returns /store-policy /blank-1 /blog /blog/categories/candle-care
			/post/how-to-trim-a-wick /post/5-scents-for-autumn /post/spring-market-dates /cart-page /checkout?appSectionParams=%7B%7D /account/my-orders`))
	for _, c := range s.allCategories {
		labels = append(labels, label{c.Path, "category", ""})
	}
	for _, term := range []string{"lavender", "wax melts", "gift", "soap", "8oz", "crème brûlée", "Reed Diffuser", "refill"} {
		labels = append(labels, label{"/search?q=" + url.QueryEscape(term), "search", term})
	}
	return handler, append(labels, label{"/search?q=sea%20salt&type=products", "search", "sea salt"}, label{"/search?q=wick&type=blogs", "search", "wick"})
}

const wixMarkup = `{{define "gallery"}}<section data-hook="product-list"><ul data-hook="product-list-wrapper" class="Sk2pQ" style="display:flex;flex-wrap:wrap;gap:20px">{{range .}}
<li data-hook="product-list-grid-item"><div data-hook="product-item-root" role="group" aria-label="{{.Name}}" data-slug="{{.Slug}}">
<a href="ORIGIN{{.Path}}" data-hook="product-item-container" class="xR7tw"><img src="/media/a41c_{{.ID}}~mv2.jpg" alt="{{.Name}}"></a><button data-hook="product-item-quick-view-button">Quick View</button>
<a href="ORIGIN{{.Path}}" data-hook="product-item-product-details-link"><p data-hook="product-item-name">{{.Name}}</p><span class="iB4mz">Price</span> <span data-hook="product-item-price-to-pay">${{.Price}}.00</span></a></div></li>{{end}}</ul></section>{{end -}}
<!DOCTYPE html><html lang="en"><head>` + mockStyle + `<title>{{.Title}} | Ember and Oat</title><meta name="generator" content="Wix.com Website Builder">
<link rel="canonical" href="ORIGIN{{.URL.Path}}">{{if eq .View "search"}}<meta name="robots" content="noindex">{{end}}
<meta property="og:type" content="{{if eq .View "product"}}product{{else if eq .View "post"}}article{{else}}website{{end}}">
{{if eq .View "product"}}{{with .Item}}<meta property="product:price:amount" content="{{.Price}}"><script type="application/ld+json">{"@context":"https://schema.org/","@type":"Product","name":{{.Name}},"sku":{{.SKU}},
"Offers":{"@type":"Offer","url":"ORIGIN{{.Path}}","priceCurrency":"USD","price":"{{.Price}}","Availability":"https://schema.org/InStock"}}</script>{{end}}
{{else if eq .View "post"}}<script type="application/ld+json">{"@context":"https://schema.org","@type":"BlogPosting","headline":{{.Title}}}</script>
{{else if eq .View "home"}}<script type="application/ld+json">{"@context":"https://schema.org/","@type":"WebSite","name":"Ember and Oat","url":"ORIGIN"}</script>{{end}}</head>
<body><div id="SITE_CONTAINER"><header id="SITE_HEADER"><a data-testid="linkElement" href="ORIGIN">Ember and Oat</a>
<nav aria-label="Site" id="comp-lk3x9a"><ul><li><a href="ORIGIN/category/all-products">Shop All</a></li>
{{range .Store.Top}}<li><a data-testid="linkElement" href="ORIGIN{{.Path}}"><p>{{.Name}}</p></a>{{with .Children}}<ul aria-hidden="true">{{range .}}<li><a href="ORIGIN{{.Path}}">{{.Name}}</a></li>{{end}}</ul>{{end}}</li>{{end}}
<li><a href="ORIGIN/about">About</a></li><li><a href="ORIGIN/blog">Blog</a></li><li><a href="ORIGIN/contact">Contact</a></li></ul></nav>
<form role="search" data-testid="search-box-form" onsubmit="location.href='/search?'+new URLSearchParams({q:this.querySelector('input').value});return false">
<input type="search" placeholder="Search..." aria-label="Search..." maxlength="100" autocomplete="off"></form>
<button class="wY2nc">Log In</button> <a data-hook="cart-icon-button" role="button" aria-label="Cart with 0 items" href="ORIGIN/cart-page">0</a></header>
<main id="PAGES_CONTAINER">
{{if eq .View "home"}}<h1 class="font_0">Poured by hand</h1><a href="ORIGIN/category/all-products">Shop Now</a><h2>Best Sellers</h2>{{template "gallery" .Store.Featured}}
{{else if eq .View "product"}}{{with .Item}}<article data-hook="product-page"><div data-hook="breadcrumbs"><a href="ORIGIN">Home</a> / <a href="ORIGIN/category/all-products">All Products</a> / {{.Name}}</div>
<img src="/media/a41c_{{.ID}}~mv2.jpg" alt="{{.Name}}"><h1 data-hook="product-title">{{.Name}}</h1><div data-hook="sku">SKU: {{.SKU}}</div><span data-hook="formatted-primary-price">${{.Price}}.00</span>
<input type="number" aria-label="Quantity" value="1"><button data-hook="add-to-cart">Add to Cart</button><button data-hook="buy-now-button">Buy Now</button></article>
<h2>You Might Also Like</h2>{{template "gallery" first 4 .Related}}{{end}}
{{else if eq .View "category"}}<nav aria-label="Breadcrumbs"><a href="ORIGIN">Home</a>{{range .Item.Parent.Trail}} &gt; <a href="ORIGIN{{.Path}}">{{.Name}}</a>{{end}} &gt; {{.Title}}</nav>
<aside><h2>Browse by</h2><ul><li><a href="ORIGIN/category/all-products">All Products</a></li>{{range .Store.Categories}}<li><a href="ORIGIN{{.Path}}">{{.Name}}</a></li>{{end}}</ul></aside>
<h1>{{.Title}}</h1><button role="combobox" aria-haspopup="listbox" onclick="this.nextElementSibling.hidden^=1">Sort by: Recommended</button>
<div role="listbox" hidden><div role="option" onclick="location.search='?sort=price_ascending'">Price (low to high)</div></div>{{template "gallery" .List}}
{{if and .Pager (lt .Number (len .Pager))}}<button data-hook="load-more-button" onclick="location.href={{index .Pager .Number}}">Load More</button>
<div hidden data-hook="product-list-pagination-seo">{{range $i, $p := .Pager}}<a href="ORIGIN{{$p}}">{{add $i 1}}</a>{{end}}</div>{{end}}
{{else if eq .View "search"}}<h1>Search Results</h1><p>{{len .List}} results found for "{{.Term}}"</p><ul>{{range .List}}
<li data-hook="grid-layout-item"><a data-hook="item-title" href="ORIGIN{{.Path}}">{{.Name}}</a> <span>${{.Price}}.00</span> <button>Add to Cart</button></li>{{end}}</ul>
{{else if eq .View "blog"}}<nav><a href="ORIGIN/blog">All Posts</a> <a href="ORIGIN/blog/categories/candle-care">Candle care</a></nav>
{{range .Store.Posts}}<article><a href="ORIGIN{{.Path}}"><img src="/media/p{{.ID}}.jpg" alt=""><h2>{{.Name}}</h2></a>2 min read</article>{{end}}
{{else}}<div data-testid="richTextElement"><h1 class="font_2">{{.Title}}</h1><p class="font_8">We began at a kitchen table, with one pot of wax.</p></div>{{end}}</main>
<footer id="SITE_FOOTER"><p><a href="ORIGIN/faq">FAQ</a></p><p><a href="ORIGIN/shipping-and-returns">Shipping &amp; Returns</a></p><p><a href="ORIGIN/store-policy">Store Policy</a></p><p><a href="ORIGIN/blank-1">Stockists</a></p>
<form onsubmit="return false"><input type="email" name="email" placeholder="Email"><button>Subscribe</button></form></footer></div></body></html>`
