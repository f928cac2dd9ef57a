package tour

import (
	"compress/gzip"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
)

// Spree 3, with its extensions for static pages and sitemaps. /products is the
// whole catalogue, the search and the folder of the products. Each tile of a
// list has Product microdata, and its link names the category.
func TestStoreSpree(t *testing.T) {
	store, labels := spreeStore()
	score(t, store, "/products?utf8=%E2%9C%93&taxon=&keywords={term}", labels)
}

func spreeStore() (http.Handler, []label) {
	s := newMockStore(mockPlatform{
		catalogue: `
			Coffee > Single Origin: Ethiopia Guji, Kenya Nyeri AA, Colombia Huila, Peru Cajamarca, Rwanda Huye, Sumatra Gayo, Brazil Cerrado, +Panama Geisha Lot 12
			Coffee > Blends: House Espresso, Night Shift, Sunday Filter, Half Caff, Winter Blend, Cold Brew Blend
			Brewing > Drippers: Ceramic Cone 02, Flat Bed Dripper, Glass Carafe 6 Cup, Paper Filters 100 Pack
			Brewing > Grinders: Hand Grinder Mini, Electric Burr Grinder, Spare Burr Set, +Travel Grinder
			Brewing > Kettles: Gooseneck Kettle, Stovetop Kettle, Digital Kettle 900
			Mugs: Diner Mug, Dark Blue Enamel Mug, Cortado Glass, Travel Tumbler, Cupping Bowl
			Apparel > Shirts: Roaster T-Shirt, Dark Blue Work Shirt, Baseball Shirt, +Anniversary Shirt
			Apparel > Aprons: Canvas Apron, Denim Apron, Waist Apron
			Gifts: Gift Card, Tasting Gift Box, Starter Kit, Brew Journal, Tote Bag, Coffee Scoop, Bean Canister, Origin Map Poster, Sticker Pack
			Coffee > +Decaf: Swiss Water Mexico, Sugarcane Colombia
			+Tea: Earl Grey Tin`,
		brands:          []string{"Harbor", "Kinoto", "Fellwood"},
		firstCategoryID: 3, firstID: 1, perPage: 12,
		categoryPath: func(c *mockItem) string { return "/t/categories" + strings.TrimSuffix(c.nestedPath(), "/") },
		productPath:  func(p *mockItem) string { return "/products/" + p.Slug },
		brandPath:    func(b *mockItem) string { return "/t/brands/" + b.Slug },
		markup:       spreeMarkup,
	})
	s.pages["/"] = mockPage{View: "home", Title: "Home", List: s.Products}
	s.pages["/products"] = mockPage{View: "category", Title: "Products", List: s.Products}
	s.pages["/t/categories"] = mockPage{View: "category", Title: "Categories", List: s.Products, Item: &mockItem{ID: 1, Name: "Categories", Path: "/t/categories", Children: s.Top}}
	texts := s.add("text", "/about-us About us", "/shipping Shipping", "/faq FAQ", "/wholesale Wholesale", "/privacy-policy Privacy policy", "/brew-guides Brew guides")
	s.add("text", "/cart Shopping Cart", "/login Login", "/signup New Customer", "/account My Account", "/password/recover Forgot Password", "/checkout/address Checkout", "/orders/R482910375 Order")
	s.files["/robots.txt"] = mockRobots("/checkout /cart /orders /user /account /api /password") + "Sitemap: ORIGIN/sitemap.xml.gz\n"
	sitemap := mockSitemap("url", mockHome, []*mockItem{{Path: "/login"}, {Path: "/signup"}, {Path: "/products"}}, s.Products, []*mockItem{{Path: "/t/categories"}}, s.Categories, s.Brands, texts)

	store := s.handler(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/sitemap.xml.gz" {
			w.Header().Set("Content-Type", "application/gzip")
			packed := gzip.NewWriter(w)
			fmt.Fprint(packed, strings.ReplaceAll(sitemap, "ORIGIN", "http://"+r.Host))
			_ = packed.Close()
			return
		}
		page := s.pages[r.URL.Path]
		if term := r.FormValue("keywords"); term != "" && r.URL.Path == "/products" {
			page = mockSearch(s.Products, term)
		}
		s.render(w, r, "page", page, mockPagingByQuery(r.URL, "page", "sort_by"))
	})
	products := s.productLabels(slugID)
	for i, l := range products {
		if i%2 == 0 { // reached from a category
			products[i].address += fmt.Sprint("?taxon_id=", s.pages[l.address].Item.Parent.ID)
		}
	}
	return store, slices.Concat(products, []label{
		{"/products?utf8=%E2%9C%93&taxon=&keywords=espresso", "search", "espresso"},
		{"/products?utf8=%E2%9C%93&taxon=&keywords=hand+grinder", "search", "hand grinder"},
		{"/products?utf8=%E2%9C%93&taxon=1&keywords=mug", "search", "mug"},
		{"/products?utf8=%E2%9C%93&taxon=6&keywords=filters+02", "search", "filters 02"},
		{"/products?utf8=%E2%9C%93&taxon=&keywords=caf%C3%A9+cr%C3%A8me", "search", "café crème"},
		{"/products?utf8=%E2%9C%93&taxon=&keywords=Kenya", "search", "Kenya"},
		{"/products?keywords=e&page=2&taxon=&utf8=%E2%9C%93", "search", "e"},
		{"/products?keywords=kettle", "search", "kettle"},
		{"/products?keywords=cold%20brew&utm_source=newsletter", "search", "cold brew"},
	}, kindLabels("category", `
		/products /products?page=3 /t/categories /t/categories/coffee /t/categories/coffee?page=2 /t/categories/coffee/single-origin
		/t/categories/coffee/blends?gclid=EAIaIQobChMI /t/categories/brewing /t/categories/brewing/drippers /t/categories/brewing/grinders
		/t/categories/brewing/kettles?utf8=%E2%9C%93&per_page=&search%5Bprice_range_any%5D%5B%5D=%2420.00+or+over /t/categories/mugs
		/t/categories/mugs?utf8=%E2%9C%93&per_page=&search%5Bbrand_any%5D%5B%5D=Harbor /t/categories/apparel /t/categories/apparel/shirts
		/t/categories/gifts /t/categories/coffee/decaf /t/categories/tea`), kindLabels("other", `
		/ /?utm_source=facebook /cart /login /signup /account /password/recover /checkout/address /orders/R482910375 /about-us /shipping /faq
		/wholesale /privacy-policy /brew-guides /robots.txt /sitemap.xml.gz /spree/products/13/small/kenya.jpg`))
}

// SpreeTile returns a product with the address that it has in this page's list.
func (page mockPage) SpreeTile(product *mockItem) mockItem {
	tile := *product
	if page.Item != nil && page.Item.ID != 0 {
		tile.Path += fmt.Sprint("?taxon_id=", page.Item.ID)
	}
	return tile
}

const spreeMarkup = `<!DOCTYPE html><html lang="en"><head><title>{{.Title}} - Harbor Roasters</title>` + mockStyle + `<link rel="canonical" href="ORIGIN{{.URL.Path}}"><meta name="csrf-param" content="authenticity_token">
<style>.row{display:flex;flex-wrap:wrap;gap:18px}.product-list-item{width:200px}.list-group-item,.info img{display:block}#content{overflow:hidden}</style></head>
<body class="two-col" id="{{if eq .View "product"}}product-details{{else}}default{{end}}"><div id="spree-header"><header id="header" class="row"><figure id="logo"><a href="/">Harbor Roasters</a></figure>
<nav id="top-nav-bar"><ul id="nav-bar"><li id="link-to-login"><a href="/login">Login</a></li><li id="search-bar"><form class="navbar-form" action="/products" method="get"><input type="hidden" name="utf8" value="✓"><select name="taxon" aria-label="Taxon"><option value="">All departments<option value="1">Categories<option value="2">Brands</select><input type="search" name="keywords" id="keywords" placeholder="Search" value="{{.Term}}"><input type="submit" value="Search" class="btn btn-success"></form></li></ul></nav></header>
<nav id="main-nav-bar"><ul><li id="home-link"><a href="/">Home</a></li><li><a href="/products">Shop</a></li><li><a href="/brew-guides">Brew guides</a></li><li><a href="/about-us">About us</a></li><li id="link-to-cart"><a class="cart-info empty" href="/cart">Cart: (Empty)</a></li></ul></nav></div><div class="container">
{{if and .Item (ne .View "text")}}<nav id="breadcrumbs"><ol class="breadcrumb" itemscope itemtype="https://schema.org/BreadcrumbList"><li itemprop="itemListElement" itemscope itemtype="https://schema.org/ListItem"><a itemprop="item" href="/products"><span itemprop="name">Products</span></a></li>{{range .Item.Trail}}{{if not .SKU}}<li itemprop="itemListElement" itemscope itemtype="https://schema.org/ListItem"><a itemprop="item" href="{{.Path}}"><span itemprop="name">{{.Name}}</span></a></li>{{end}}{{end}}</ol></nav>{{end}}
{{if eq .View "product"}}{{with .Item}}<div id="content" class="row" data-hook="product_show" itemscope itemtype="https://schema.org/Product"><div id="main-image"><img itemprop="image" src="/spree/products/{{.ID}}/product/{{.Slug}}.jpg" alt="{{.Name}}"><table id="product-properties"><tr><td>Brand<td>{{.Brand.Name}}</table></div>
<div id="product-description"><h1 class="product-title" itemprop="name">{{.Name}}</h1><p itemprop="description">Packed by hand on the day you order.</p>
<form id="add-to-cart-form" action="/orders/populate" method="post"><div itemprop="offers" itemscope itemtype="https://schema.org/Offer">{{if .HasOptions}}<label><input type="radio" name="variant_id" value="{{add .ID 200}}" checked>Small</label><label><input type="radio" name="variant_id" value="{{add .ID 201}}">Large</label>{{else}}<input type="hidden" name="variant_id" value="{{.ID}}">{{end}}
<h6>Price</h6><span class="lead price selling" itemprop="price" content="{{.Price}}.0">${{.Price}}.00</span><meta itemprop="priceCurrency" content="USD"><link itemprop="availability" href="https://schema.org/InStock"><input type="number" name="quantity" value="1"><button id="add-to-cart-button" class="btn btn-success" type="submit">Add To Cart</button></div></form>
<div id="taxon-crumbs"><h3>Look for similar items</h3><ul id="similar_items_by_taxon"><li><a href="{{.Parent.Path}}">{{.Parent.Name}}</a></li><li><a href="{{.Brand.Path}}">{{.Brand.Name}}</a></li></ul></div></div></div>{{end}}
{{else if eq .View "text" "missing"}}<div id="content"><h1>{{.Title}}</h1><div id="page_content"><p>We roast on Mondays and Thursdays, and ship the morning after.</p></div></div>
{{else}}<aside id="sidebar"><nav id="taxonomies"><h4 class="taxonomy-root">Shop by Categories</h4><div class="list-group">{{range .Store.Top}}<a class="list-group-item" href="{{.Path}}">{{.Name}}</a>{{end}}</div><h4 class="taxonomy-root">Shop by Brands</h4><div class="list-group">{{range .Store.Brands}}<a class="list-group-item" href="{{.Path}}">{{.Name}}</a>{{end}}</div></nav>
{{with .Item}}{{if not .Children}}<form id="sidebar_products_search" action="{{.Path}}" method="get"><input type="hidden" name="utf8" value="✓"><input type="hidden" name="per_page"><h4 class="filter-title">Price Range</h4><ul class="filter_choices"><li><label><input type="checkbox" name="search[price_range_any][]" value="Under $10.00">Under $10.00</label></li><li><label><input type="checkbox" name="search[price_range_any][]" value="$20.00 or over">$20.00 or over</label></li></ul><h4 class="filter-title">Brands</h4><label><input type="checkbox" name="search[brand_any][]" value="Harbor">Harbor</label> <input type="submit" value="Search"></form>{{end}}{{end}}</aside>
<div id="content">{{with .Item}}<h1 class="taxon-title">{{.Name}}</h1>{{end}}{{if .Term}}<h6 class="search-results-title">{{if .List}}Search results for '{{.Term}}'{{else}}No products found{{end}}</h6>{{end}}
<div id="products" class="row">{{range .List}}{{template "tile" ($.SpreeTile .)}}{{end}}</div>
<nav><ul class="pagination">{{range $i, $a := .Pager}}<li class="page"><a href="{{$a}}"{{if eq $i $.Number}} rel="next"{{end}}>{{add $i 1}}</a></li>{{end}}</ul></nav>
{{with .Item}}<div data-hook="taxon_children">{{range .Children}}<h5 class="subtaxon-title"><a class="breadcrumbs" href="{{.Path}}">{{.Name}}</a></h5><div class="row">{{range first 4 .Products}}{{template "tile" ($.SpreeTile .)}}{{end}}</div>{{end}}</div>{{end}}</div>{{end}}</div>
<footer id="footer"><ul><li><a href="/shipping">Shipping</a></li><li><a href="/faq">FAQ</a></li><li><a href="/wholesale">Wholesale</a></li><li><a href="/privacy-policy">Privacy policy</a></li></ul></footer></body></html>
{{define "tile"}}<div id="product_{{.ID}}" class="product-list-item" data-hook="products_list_item" itemscope itemtype="https://schema.org/Product"><div class="panel-body product-body"><a class="info" itemprop="url" href="{{.Path}}"><img itemprop="image" src="/spree/products/{{.ID}}/small/{{.Slug}}.jpg" alt="{{.Name}}"><span itemprop="name">{{.Name}}</span></a></div><div class="panel-footer" itemprop="offers" itemscope itemtype="https://schema.org/Offer"><span class="price selling lead" itemprop="price" content="{{.Price}}.0">${{.Price}}.00</span></div></div>{{end}}`
