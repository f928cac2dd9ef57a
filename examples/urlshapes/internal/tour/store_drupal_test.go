package tour

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
)

// Drupal Commerce 2, with Search API, Facets, Pathauto and Simple XML Sitemap.
// Products keep their default numbered addresses and have no structured data.
// One view is both the catalogue and the search, and its pages count from 0.
func TestStoreDrupalCommerce(t *testing.T) {
	store, labels := drupalStore()
	score(t, store, "/products?search_api_fulltext={term}", labels)
}

func drupalStore() (http.Handler, []label) {
	s := newMockStore(mockPlatform{
		catalogue: `
			Seeds > Vegetables: Black Krim Tomato, Rainbow Chard, Nantes Carrot, Butternut Squash, Runner Bean, Winter Leek, Golden Beet, +Purple Kohlrabi
			Seeds > Flowers: Dark Blue Cornflower, Sweet Pea Mix, Giant Sunflower, Field Poppy, Cosmos Purity
			Seeds > Herbs: Genovese Basil, Flat Leaf Parsley, Bronze Fennel, Lemon Balm
			Tools > Hand Tools: Copper Trowel, Hori Hori Knife, Dibber, Hand Fork, +Onion Hoe
			Tools > Pruning: Bypass Secateurs, Folding Saw, Flower Snips
			Tools > Watering: Galvanised Can 9 L, Brass Rose, Soaker Hose
			Clothing > Shirts: Botanical T-Shirt, Dark Blue Work Shirt, Flannel Shirt
			Clothing > Gloves: Leather Gauntlets, Potting Gloves, +Kids Gloves
			Books and Gifts: Gift Voucher, Seed Tin Gift Set, Sowing Calendar, The Small Orchard, Flower Press, Bee Hotel, Twine in a Tin, Slate Labels, Garden Diary, Nest Box, Compost Handbook
			Seeds > +Green Manures: Crimson Clover, Phacelia
			+Bulbs: Pheasant Eye Narcissus`,
		firstCategoryID: 4, firstID: 3, perPage: 9,
		categoryPath: func(c *mockItem) string { return "/product-categories" + strings.TrimSuffix(c.nestedPath(), "/") },
		productPath:  func(p *mockItem) string { return fmt.Sprint("/product/", p.ID) },
		markup:       drupalMarkup,
	})
	s.pages["/products"] = mockPage{View: "category", Title: "Products", List: s.Products}
	s.Posts = s.add("post", "/blog/what-sow-march What to sow in March", "/blog/saving-tomato-seed Saving tomato seed", "/blog/10-plants-bees 10 plants for bees", "/node/27 Holiday opening hours")
	s.add("post", "/blog/sharpening-secateurs Sharpening secateurs", "/node/41 We are hiring")
	s.add("blog", "/blog Blog", "/tags/growing-tips Growing tips")
	texts := s.add("text", "/about-us About us", "/delivery-and-returns Delivery and returns", "/privacy-policy Privacy policy")
	s.add("text", "/contact Contact", "/cart Shopping cart", "/user/login Log in", "/user/register Create new account", "/user/password Reset your password", "/checkout/318/order_information Order information", "/user/52/orders Orders")
	s.addSitemap("/sitemap.xml", mockHome, s.Products, texts, s.Posts, s.Categories)
	s.files["/robots.txt"] = mockRobots("/core/ /profiles/ /admin/ /comment/reply/ /filter/tips /node/add/ /search/ /user/register /user/password /user/login /user/logout")

	store := s.handler(func(w http.ResponseWriter, r *http.Request) {
		page := s.pages[r.URL.Path]
		if r.URL.Path == "/products" {
			for _, c := range s.allCategories {
				if r.FormValue("f[0]") == fmt.Sprint("category:", c.ID) {
					page.List = c.Products
				}
			}
			if term := r.FormValue("search_api_fulltext"); term != "" {
				page = mockSearch(page.List, term)
			}
		}
		s.render(w, r, "page", page, mockPagingFromZero(r.URL, "page", "sort_by"))
	})
	return store, slices.Concat(s.productLabels(numberID), []label{
		{"/product/7?v=212", "product", "7"},
		{"/product/19?v=236", "product", "19"},
		{"/product/91?v=380&utm_source=google", "product", "91"},
		{"/products?search_api_fulltext=tomato", "search", "tomato"},
		{"/products?search_api_fulltext=sweet+pea", "search", "sweet pea"},
		{"/products?search_api_fulltext=Hori%20Hori", "search", "Hori Hori"},
		{"/products?search_api_fulltext=e&page=1", "search", "e"},
		{"/products?search_api_fulltext=gloves&sort_by=price&sort_order=ASC", "search", "gloves"},
		{"/products?search_api_fulltext=bean&f%5B0%5D=category%3A4", "search", "bean"},
		{"/products?search_api_fulltext=jalape%C3%B1o", "search", "jalapeño"},
		{"/products?search_api_fulltext=can+9+l", "search", "can 9 l"},
	}, kindLabels("category", `
		/products /products?page=2 /products?f%5B0%5D=category%3A8 /products?f%5B0%5D=category%3A4&page=1
		/products?search_api_fulltext=&sort_by=price&sort_order=ASC /product-categories/seeds /product-categories/seeds?page=1
		/product-categories/seeds/vegetables /product-categories/seeds/flowers?utm_source=newsletter /product-categories/seeds/herbs
		/product-categories/tools?sort_by=price&sort_order=DESC /product-categories/tools/hand-tools /product-categories/tools/watering
		/product-categories/clothing/gloves /product-categories/books-and-gifts /product-categories/seeds/green-manures /product-categories/bulbs`), kindLabels("other", `
		/ /about-us /delivery-and-returns /contact /cart /user/login?destination=/product/7 /user/register /user/52/orders /checkout/318/order_information
		/blog /blog/what-sow-march /blog/10-plants-bees /blog/sharpening-secateurs /node/27 /node/41 /tags/growing-tips /robots.txt
		/sites/default/files/styles/medium/public/2026-03/7.jpg?itok=Qx3b9LmA`))
}

const drupalMarkup = `<!DOCTYPE html><html lang="en" dir="ltr"><head><title>{{.Title}} | Hedgerow Seed Co</title>` + mockStyle + `<meta name="Generator" content="Drupal 10; Commerce 2"><link rel="canonical" href="ORIGIN{{.URL.Path}}">
<style>.view-content{display:flex;flex-wrap:wrap;gap:20px}.views-row{width:250px}.visually-hidden{position:absolute;left:-999px}</style></head>
<body class="{{if eq .View "product"}}path-product{{else if eq .View "home"}}path-frontpage{{else if eq .View "post"}}path-node page-node-type-article{{end}}"><a class="visually-hidden" href="#main-content">Skip to main content</a><header role="banner"><a href="/" rel="home">Hedgerow Seed Co</a>
<nav class="menu--account"><ul class="menu"><li class="menu-item"><a href="/user/login">Log in</a></li><li class="cart--cart-block"><a href="/cart">0 items</a></li></ul></nav>
<form id="views-exposed-form-product-catalog-page-1" class="views-exposed-form" action="/products" method="get"><label class="visually-hidden" for="edit-search-api-fulltext">Search</label><input type="text" id="edit-search-api-fulltext" name="search_api_fulltext" value="{{.Term}}" class="form-text"><input type="submit" value="Search" class="button form-submit"></form>
<nav class="menu--main" role="navigation"><ul class="menu"><li class="menu-item"><a href="/products">All products</a></li>{{range .Store.Top}}<li class="menu-item"><a href="{{.Path}}" data-drupal-link-system-path="taxonomy/term/{{.ID}}">{{.Name}}</a>{{with .Children}}<ul class="menu">{{range .}}<li class="menu-item"><a href="{{.Path}}" data-drupal-link-system-path="taxonomy/term/{{.ID}}">{{.Name}}</a></li>{{end}}</ul>{{end}}</li>{{end}}<li class="menu-item"><a href="/blog">Blog</a></li><li class="menu-item"><a href="/about-us">About us</a></li></ul></nav></header>
{{if ne .View "home"}}<nav class="breadcrumb" aria-label="Breadcrumb"><ol><li><a href="/">Home</a></li>{{if and .Item (eq .View "category")}}{{range .Item.Parent.Trail}}<li><a href="{{.Path}}">{{.Name}}</a></li>{{end}}{{end}}</ol></nav>{{end}}
{{if eq .URL.Path "/products"}}<aside class="layout-sidebar-first"><div class="facets-widget-links"><h3>Category</h3><ul>{{range .Store.Top}}<li class="facet-item"><a rel="nofollow" href="/products?{{with $.Term}}search_api_fulltext={{.}}&amp;{{end}}f%5B0%5D=category%3A{{.ID}}">{{.Name}} ({{len .Products}})</a></li>{{end}}</ul></div></aside>{{end}}
<main role="main"><a id="main-content"></a><h1 class="page-title">{{.Title}}</h1>
{{if eq .View "home"}}<h2>Featured</h2>{{template "rows" .Store.Featured}}<h2>From the blog</h2>{{template "teasers" first 2 .Store.Posts}}
{{else if eq .View "product"}}{{with .Item}}<article class="commerce-product"><img src="/sites/default/files/styles/large/public/2026-03/{{.ID}}.jpg?itok=Qx3b9LmA" alt="{{.Name}}"><div class="field field--name-sku"><span class="field__label">SKU</span> {{.SKU}}</div><div class="field field--name-price field--type-commerce-price">£{{.Price}}.50</div><div class="field field--name-body"><p>Tried for three summers in our own trial beds.</p></div>
<form class="commerce-order-item-add-to-cart-form" action="{{.Path}}" method="post"><input type="hidden" name="form_id" value="commerce_order_item_add_to_cart_form_commerce_product_{{.ID}}">{{if .HasOptions}}<select name="purchased_entity[0][attributes][attribute_size]"><option value="1">Small<option value="2">Large</select>{{end}}<input type="submit" name="op" value="Add to cart" class="button--add-to-cart button button--primary form-submit"></form>
<div class="field field--name-field-product-categories"><a href="{{.Parent.Path}}" hreflang="en">{{.Parent.Name}}</a></div></article><h2>You may also like</h2>{{template "rows" first 3 .Related}}{{end}}
{{else if eq .View "category" "search"}}<div class="view"><form class="views-exposed-form" action="{{.URL.Path}}" method="get">{{if not .Item}}<input type="hidden" name="search_api_fulltext" value="{{.Term}}">{{end}}<label>Sort by <select name="sort_by"><option value="title">Title<option value="price">Price</select></label><label>Order <select name="sort_order"><option value="ASC">Asc<option value="DESC">Desc</select></label><input type="submit" value="Apply"></form>
{{template "rows" .List}}<nav class="pager"><ul class="pager__items">{{range $i, $a := .Pager}}<li class="pager__item"><a href="{{$a}}" title="Go to page {{add $i 1}}"{{if eq $i $.Number}} rel="next"{{end}}>{{add $i 1}}</a></li>{{end}}</ul></nav></div>
{{else if eq .View "blog"}}{{template "teasers" .Store.Posts}}
{{else}}<article class="node node--view-mode-full"><div class="field field--name-body"><p>We have grown and packed seed on the same two fields since the start.</p></div>{{if eq .View "post"}}<time>3 March 2026</time> <a href="/tags/growing-tips">Growing tips</a>{{end}}</article>{{end}}</main>
<footer role="contentinfo"><nav class="menu--footer"><ul class="menu"><li><a href="/contact">Contact</a></li><li><a href="/delivery-and-returns">Delivery and returns</a></li><li><a href="/privacy-policy">Privacy policy</a></li></ul></nav></footer></body></html>
{{define "rows"}}<div class="view-content">{{range .}}<div class="views-row"><div class="views-field views-field-field-images"><a href="{{.Path}}"><img src="/sites/default/files/styles/medium/public/2026-03/{{.ID}}.jpg?itok=Qx3b9LmA" alt="{{.Name}}"></a></div><div class="views-field views-field-title"><a href="{{.Path}}" hreflang="en">{{.Name}}</a></div><div class="views-field views-field-price__number">£{{.Price}}.50</div></div>{{else}}<div class="view-empty">No products found.</div>{{end}}</div>{{end}}
{{define "teasers"}}{{range .}}<article class="node node--type-article node--view-mode-teaser"><h2><a href="{{.Path}}" rel="bookmark">{{.Name}}</a></h2><p>Notes from the trial beds.</p><a href="{{.Path}}">Read more</a></article>{{end}}{{end}}`
