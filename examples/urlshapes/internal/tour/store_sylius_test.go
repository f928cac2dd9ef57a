package tour

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
)

// Sylius 1 has a locale prefix, and no structured data, canonical link or
// sitemap. It can search only within a category, so the box in the header is
// that of Monsieur Biz's plugin: a POST that redirects to /search/TERM.
func TestStoreSylius(t *testing.T) {
	store, labels := syliusStore()
	score(t, store, "/en_US/search/{term+}", labels)
}

func syliusStore() (http.Handler, []label) {
	s := newMockStore(mockPlatform{
		catalogue: `
			Jerseys > Men: Col du Soir Jersey, Dark Blue Club Jersey, Gravel Shirt, Merino 150 Base Shirt, Thermal Long Sleeve, Race Fit Aero Jersey, +Tour 2019 Replica
			Jerseys > Women: Alpine Rose Jersey, Sleeveless Summer Top, Trail Shirt, Dark Blue Brevet Jersey, Windproof Gilet
			Shorts > Bib Shorts: Endurance Bibs, Cargo Bibs, Winter Bib Tights, Pro Team Bibs II
			Shorts > Baggies: Singletrack Shorts, Commuter Chinos, Waterproof Overshorts, +Enduro Shorts Olive
			Bags > Panniers: Roll Top Pannier 20L, Office Pannier, Front Pannier Pair, Market Basket
			Bags > Bikepacking: Seat Pack 14L, Half Frame Bag, Handlebar Roll, Top Tube Pouch, Stem Feed Bag
			Caps: Cotton Cap Stripes, Belgian Winter Cap, Mesh Skull Cap, Rain Cap, +Podium Cap
			Accessories > Bottles: Bidon 500 ml, Bidon 750 ml, Steel Flask, Tool Keg
			Accessories > Gifts: Gift Card, Espresso Cup Gift Set, Brass Bell, Route Notebook, Enamel Pin, Musette, Climb Poster
			Accessories > +Lights: Front Light 800, Rear Blinker
			+Helmets: Urban Helmet Matte`,
		firstCategoryID: 2, firstID: 1, perPage: 9,
		categoryPath: func(c *mockItem) string { return "/en_US/taxons" + strings.TrimSuffix(c.nestedPath(), "/") },
		productPath:  func(p *mockItem) string { return "/en_US/products/" + p.Slug },
		markup:       syliusMarkup,
	})
	s.pages["/en_US/"] = s.pages["/"]
	s.add("text", "/en_US/page/about About us", "/en_US/page/terms-and-conditions Terms and conditions", "/en_US/page/privacy-policy Privacy policy", "/en_US/page/delivery Delivery", "/en_US/page/size-guide Size guide", "/en_US/cart/ Your shopping cart")
	s.add("form", "/en_US/contact/ Contact us", "/en_US/login Login", "/en_US/register Register", "/en_US/forgotten-password Reset password", "/en_US/account/dashboard Login", "/en_US/checkout/address Address")
	for _, p := range s.allProducts {
		s.pages[p.Path+"/reviews/"] = mockPage{View: "reviews", Title: "Reviews", Item: p}
		s.pages[p.Path+"/reviews/new"] = mockPage{View: "reviews", Title: "Add your review", Item: p}
	}
	s.files["/robots.txt"] = "User-agent: *\nDisallow:\n"

	store := s.handler(func(w http.ResponseWriter, r *http.Request) {
		page := s.pages[r.URL.Path]
		escaped, isSearch := strings.CutPrefix(r.URL.Path, "/en_US/search/")
		switch {
		case r.URL.Path == "/":
			http.Redirect(w, r, "/en_US/", http.StatusFound)
			return
		case r.URL.Path == "/en_US/search" && r.Method == http.MethodPost:
			http.Redirect(w, r, "/en_US/search/"+url.QueryEscape(r.FormValue("monsieurbiz_searchplugin_search[query]")), http.StatusFound)
			return
		case isSearch:
			page = mockSearch(s.Products, strings.ReplaceAll(escaped, "+", " "))
		case page.View == "category" && r.FormValue("criteria[search][value]") != "":
			page.List = mockSearch(page.List, r.FormValue("criteria[search][value]")).List
		}
		s.render(w, r, "page", page, mockPagingByQuery(r.URL, "page", "sorting[price]"))
	})
	return store, slices.Concat(s.productLabels(slugID), []label{
		{"/en_US/search/jersey", "search", "jersey"},
		{"/en_US/search/bib+tights", "search", "bib tights"},
		{"/en_US/search/pannier?limit=18", "search", "pannier"},
		{"/en_US/search/e?page=2", "search", "e"},
		{"/en_US/search/Rain+Jacket", "search", "Rain Jacket"},
		{"/en_US/search/bidon+750", "search", "bidon 750"},
		{"/en_US/search/caps", "search", "caps"},
		{"/en_US/search/frame%20bag", "search", "frame bag"},
		{"/en_US/search/merino?sorting%5Bprice%5D=asc", "search", "merino"},
		{"/en_US/search/gloves", "search", "gloves"},
	}, kindLabels("category", `
		/en_US/taxons/jerseys /en_US/taxons/jerseys?page=2 /en_US/taxons/jerseys/men /en_US/taxons/jerseys/women?limit=18
		/en_US/taxons/jerseys?sorting%5Bprice%5D=asc&page=2 /en_US/taxons/shorts /en_US/taxons/shorts/bib-shorts
		/en_US/taxons/shorts/baggies?sorting%5BcreatedAt%5D=desc /en_US/taxons/bags /en_US/taxons/bags/panniers
		/en_US/taxons/bags/bikepacking?utm_source=instagram /en_US/taxons/caps /en_US/taxons/caps?criteria%5Bsearch%5D%5Bvalue%5D=
		/en_US/taxons/accessories?sorting%5Bname%5D=asc /en_US/taxons/accessories/bottles /en_US/taxons/accessories/gifts
		/en_US/taxons/accessories/lights /en_US/taxons/helmets`), kindLabels("other", `
		/ /en_US/ /en_US/?utm_source=newsletter /en_US/cart/ /en_US/login /en_US/register /en_US/forgotten-password /en_US/contact/
		/en_US/account/dashboard /en_US/checkout/address /en_US/page/about /en_US/page/delivery /en_US/page/size-guide /robots.txt
		/en_US/products/cargo-bibs/reviews/ /en_US/products/brass-bell/reviews/new /media/cache/sylius_shop_product_thumbnail/4f/a2/7.jpg`))
}

const syliusMarkup = `<!DOCTYPE html><html lang="en"><head><title>{{.Title}} | Velo Vale</title>` + mockStyle + `
<style>.cards{display:flex;flex-wrap:wrap;gap:20px}.card{width:250px}.menu{display:flex;gap:18px}.dropdown>.menu{display:none;position:absolute;background:#fff}.dropdown:hover>.menu{display:grid}.vertical.menu{display:grid}.grid{display:flex;gap:30px}</style></head>
<body class="pushable"><div class="pusher"><div id="menu" class="ui inverted menu"><a class="item" href="/en_US/login">Login</a><a class="item" href="/en_US/register">Register</a></div>
<div class="ui container"><header><div class="ui grid"><a href="/en_US/"><img src="/build/shop/images/logo.jpg" alt="Velo Vale" height="40"></a>
<form class="ui search item" method="post" action="/en_US/search"><input type="text" name="monsieurbiz_searchplugin_search[query]" placeholder="Search" autocomplete="off" required><button type="submit" class="ui primary button">Search</button><input type="hidden" name="monsieurbiz_searchplugin_search[_token]" value="Zq3vT8kLw0"></form>
<div id="sylius-cart-button" class="ui cart button"><span id="sylius-cart-total">$0.00</span></div><div class="ui popup" hidden>Your cart is empty.</div></div>
<div class="ui large stackable menu">{{range .Store.Top}}{{if .Children}}<div class="ui dropdown item"><span class="text">{{.Name}}</span><div class="menu">{{range .Children}}<a class="item" href="{{.Path}}">{{.Name}}</a>{{end}}</div></div>{{else}}<a class="item" href="{{.Path}}">{{.Name}}</a>{{end}}{{end}}</div></header>
{{if eq .View "home"}}<h2 class="ui header">Latest products</h2>{{template "cards" first 4 .Store.Featured}}<h2 class="ui header">Riders' choice</h2>{{template "cards" first 4 .Store.Products}}
{{else if eq .View "category"}}{{template "trail" .Item}}<h1 class="ui monster header">{{.Title}}<div class="sub header">Made for long days out.</div></h1>
<div class="ui grid"><div class="four wide column"><div class="ui vertical menu"><div class="header item">{{.Title}}</div>{{range .Item.Children}}<a class="item" href="{{.Path}}">{{.Name}}</a>{{end}}{{with .Item.Parent}}<a class="item" href="{{.Path}}">Go level up</a>{{end}}</div></div>
<div class="twelve wide column"><form method="get" action="{{.Item.Path}}" class="ui loadable form"><input type="text" name="criteria[search][value]" placeholder="Value"><button type="submit" class="ui primary button">Search</button> <a class="ui negative button" href="{{.Item.Path}}">Clear</a></form>{{template "list" .}}</div></div>
{{else if eq .View "search"}}<h1 class="ui header">Search results for "{{.Term}}"</h1>{{template "list" .}}
{{else if eq .View "product"}}{{with .Item}}{{template "trail" .}}<div class="ui two column grid"><div class="column"><a href="/media/cache/sylius_shop_product_original/4f/a2/{{.ID}}.jpg" data-lightbox="product"><img id="main-image" src="/media/cache/sylius_shop_product_large_thumbnail/4f/a2/{{.ID}}.jpg" alt="{{.Name}}"></a></div>
<div class="column"><h1 id="sylius-product-name" class="ui monster header">{{.Name}}</h1><div class="ui text menu"><a class="item" href="{{.Path}}/reviews/">0 reviews</a><a class="item" href="{{.Path}}/reviews/new">Add your review</a></div>
<span class="ui huge header" id="product-price">${{.Price}}.00</span> <span class="ui sub header">{{.SKU}}</span><p>Tested on wet hills for a whole season.</p>
<form id="sylius-product-adding-to-cart" method="post" action="/en_US/ajax/cart/add?productId={{.ID}}" class="ui loadable form">{{if .HasOptions}}<select name="sylius_add_to_cart[cartItem][variant][size]"><option>S<option>M<option>L</select>{{end}}<input type="number" name="sylius_add_to_cart[cartItem][quantity]" value="1"><button type="submit" class="ui huge primary button">Add to cart</button></form></div></div>
<div class="ui tabular menu"><a class="item" data-tab="details">Details</a><a class="item" data-tab="reviews">Reviews</a></div><div class="ui tab segment">Wash cool and dry in the shade.</div><h4 class="ui header">Similar products</h4>{{template "cards" first 4 .Related}}{{end}}
{{else if eq .View "reviews"}}<div class="ui grid">{{template "card" .Item}}<div class="column"><h1 class="ui header">{{.Title}}</h1>{{if eq .Title "Reviews"}}<p>There are no reviews.</p><a class="ui button" href="{{.Item.Path}}/reviews/new">Add your review</a>{{else}}<form method="post"><input name="sylius_product_review[title]"><textarea name="sylius_product_review[comment]"></textarea><button>Add</button></form>{{end}}</div></div>
{{else}}<h1 class="ui header">{{.Title}}</h1><p>We are a small workshop, and answer within two days.</p>{{if eq .View "form"}}<form method="post" class="ui form"><label>Email <input type="email" name="email"></label><button class="ui button">Send</button></form>{{end}}{{end}}</div>
<footer id="footer" class="ui inverted segment"><div class="ui link list"><a class="item" href="/en_US/page/about">About</a> <a class="item" href="/en_US/page/terms-and-conditions">Terms &amp; conditions</a> <a class="item" href="/en_US/page/privacy-policy">Privacy policy</a> <a class="item" href="/en_US/page/delivery">Delivery</a> <a class="item" href="/en_US/contact/">Contact us</a></div></footer></div></body></html>
{{define "trail"}}<div class="ui breadcrumb"><a class="section" href="/en_US/">Home</a>{{range .Parent.Trail}} / <a class="section" href="{{.Path}}">{{.Name}}</a>{{end}} / <span class="active section">{{.Name}}</span></div>{{end}}
{{define "card"}}<div class="ui fluid card"><a class="blurring dimmable image" href="{{.Path}}"><img src="/media/cache/sylius_shop_product_thumbnail/4f/a2/{{.ID}}.jpg" alt="{{.Name}}"><div class="ui inverted button">View more</div></a><div class="content"><a class="header sylius-product-name" href="{{.Path}}">{{.Name}}</a><div class="sylius-product-price">${{.Price}}.00</div></div></div>{{end}}
{{define "cards"}}<div class="ui three cards">{{range .}}{{template "card" .}}{{end}}</div>{{end}}
{{define "list"}}{{if .List}}<div class="ui text menu"><div class="ui dropdown item">Show 9<div class="menu"><a class="item" href="{{.URL.Path}}?limit=18">18</a><a class="item" href="{{.URL.Path}}?limit=27">27</a></div></div>
<div class="ui dropdown item">Sort by position<div class="menu"><a class="item" href="{{.URL.Path}}?sorting%5Bname%5D=asc">From A to Z</a><a class="item" href="{{.URL.Path}}?sorting%5BcreatedAt%5D=desc">Newest first</a><a class="item" href="{{.URL.Path}}?sorting%5Bprice%5D=asc">Cheapest first</a></div></div></div>
{{template "cards" .List}}<div class="ui pagination menu">{{range $i, $a := .Pager}}<a class="item" href="{{$a}}">{{add $i 1}}</a>{{end}}</div>{{else}}<div class="ui info message">There are no results to display</div>{{end}}{{end}}`
