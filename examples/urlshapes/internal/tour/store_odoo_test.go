package tour

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestStoreOdoo(t *testing.T) {
	store, labels := odooStore()
	score(t, store, "/website/search?search={term}&order=name+asc", labels)
}

// odooStore imitates Odoo 17 eCommerce. A name ends in its record's number, and
// starts with the internal reference if the product has one; no page shows a
// SKU. Categories are buttons on /shop, not links. The header's search box is in
// a dialog and searches the whole site, and the shop has a box of its own.
func odooStore() (http.Handler, []label) {
	s := newMockStore(mockPlatform{
		catalogue: `
Living Room > Sofas: Two Seat Sofa, Corner Sofa Dark Blue, Daybed, Sofa Bed 140, Footstool, +Velvet Loveseat
Living Room > Tables: Oak Coffee Table, Nest of 3 Tables, Console Table, Marble Side Table, Media Bench
Living Room > Rugs: Jute Rug 160x230, Wool Runner, Round Braided Rug, Sheepskin, +Kilim Rug
Living Room > Lamps: Arc Floor Lamp, Paper Pendant, Brass Table Lamp, Wall Light, Reading Lamp, Linen Shade 40, Lantern
Bedroom > Beds: Platform Bed, Upholstered Bed King, Bunk Bed, Pocket Spring Mattress, +Cot
Bedroom > Storage: Wardrobe 2 Door, Chest of Drawers, Bedside Cabinet, Shirt Hangers, Blanket Box
Office > Desks: Standing Desk, Writing Desk, Corner Desk Left, Trestle Desk 120
Office > Chairs: Mesh Task Chair, Leather Swivel Chair, Saddle Stool, Visitor Chair, +Kneeling Chair
Office > +Shelving: Ladder Shelf, Cube Unit 4
Decor: Dark Blue Vase, Round Mirror, Wall Clock, Candle Gift Set, Cushion Cover, Gift Card
+Outdoor: Teak Bench, Parasol`,
		firstCategoryID: 1, firstID: 9, perPage: 20, markup: odooMarkup,
		categoryPath: func(c *mockItem) string {
			return fmt.Sprintf("/shop/category/%s-%d", mockSlug(c.nestedPath()), c.ID)
		},
		productPath: func(p *mockItem) string {
			if p.HasOptions || p.Parent.Parent == nil { // these have no internal reference
				return fmt.Sprintf("/shop/%s-%d", p.Slug, p.ID)
			}
			return fmt.Sprintf("/shop/%s-%s-%d", mockSlug(p.SKU), p.Slug, p.ID)
		},
	})
	s.Posts = s.add("post", "/blog/journal-1/caring-for-oak-1 Caring for oak", "/blog/journal-1/small-room-ideas-2 Small room ideas", "/blog/journal-1/inside-our-workshop-4 Inside our workshop")
	s.add("post", "/blog/journal-1/colours-for-2027-5 Colours for 2027")
	s.add("page", "/shop/cart Your cart", "/shop/checkout Checkout", "/shop/payment Payment", "/shop/wishlist Wishlist", "/web/login Sign in", "/web/signup Sign up", "/my/orders Orders", "/contactus-thank-you Thank you")
	s.addSitemap("/sitemap.xml", mockHome, s.add("page", "/contactus Contact us", "/about-us About us", "/privacy Privacy", "/website/info Site information", "/terms Terms and conditions"),
		s.add("blog", "/blog Blog", "/blog/journal-1 Journal"), s.Posts, s.add("shop", "/shop Shop"), s.Categories, s.Products)
	s.files["/robots.txt"] = "User-agent: *\nSitemap: ORIGIN/sitemap.xml\n"

	store := s.handler(func(w http.ResponseWriter, r *http.Request) {
		path, paging := mockPagingByPath(r.URL, "/page/", "", "order")
		page, term := s.pages[path], r.FormValue("search")
		if page.View == "shop" {
			page.Item, page.List = nil, s.Products
			for _, c := range s.allCategories {
				if numberID(c) == r.FormValue("category") {
					page = s.pages[c.Path]
				}
			}
		}
		switch {
		case path == "/website/snippet/autocomplete":
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, `{"jsonrpc":"2.0","result":{"results":[]}}`)
			return
		case path == "/website/search":
			page = mockSearch(slices.Concat(s.Products, s.Categories, s.Posts), term)
		case term != "" && (page.View == "shop" || page.View == "category"):
			page.Term, page.List = term, mockSearch(page.List, term).List
		case page.View == "" && strings.HasPrefix(path, "/shop/"): // only the number counts
			for _, p := range s.allProducts {
				if strings.HasSuffix(path, "-"+numberID(p)) && !strings.HasPrefix(path, "/shop/category/") {
					http.Redirect(w, r, p.Path, http.StatusMovedPermanently)
					return
				}
			}
		}
		s.render(w, r, "page", page, paging)
	})
	return store, slices.Concat(s.productLabels(numberID), []label{
		{"/shop/corner-sofa-dark-blue-13?category=2", "product", "13"},
		{"/shop/sof-1411-sofa-bed-140-19?search=sofa", "product", "19"},
		{"/shop/tab-1959-nest-of-3-tables-31?category=1&order=list_price+asc", "product", "31"},
		{"/shop/bunk-bed-85?page=2", "product", "85"},
		{"/website/search?search=sofa&order=name+asc", "search", "sofa"},
		{"/website/search?search=dining+table&order=name+asc", "search", "dining table"},
		{"/website/search?search=d%C3%A9cor&order=name+asc", "search", "décor"},
		{"/website/search?search=delivery", "search", "delivery"},
		{"/shop?search=desk&order=name+asc", "search", "desk"},
		{"/shop?search=floor+lamp", "search", "floor lamp"},
		{"/shop?order=list_price+asc&search=rug", "search", "rug"},
		{"/shop/category/office-9?search=chair&order=name+asc", "search", "chair"},
	}, kindLabels("category", `
		/shop/category/living-room-1 /shop/category/bedroom-6 /shop/category/office-9 /shop/category/decor-13
		/shop/category/living-room-sofas-2 /shop/category/bedroom-storage-8 /shop/category/office-chairs-11
		/shop/category/office-shelving-12 /shop/category/outdoor-14 /shop/category/living-room-1/page/2
		/shop/category/living-room-rugs-4?category=4&search=&order=&attrib=1-2 /shop/category/office-desks-10?min_price=50&max_price=120
		/shop/category/living-room-lamps-5?utm_source=newsletter&utm_medium=email /shop?order=list_price+asc&category=7`,
	), kindLabels("other", `
		/ /?utm_source=google /contactus /about-us /terms /blog /blog/journal-1 /blog/journal-1/caring-for-oak-1 /blog/journal-1/colours-for-2027-5
		/shop/cart /shop/checkout?express=1 /shop/payment /shop/wishlist /web/login?redirect=%2Fmy%2Forders /my/orders`))
}

// OdooLink returns the link from a list to a product, which keeps the list's
// category, search, order and page.
func (p mockPage) OdooLink(product *mockItem) string {
	q := url.Values{}
	for _, name := range []string{"search", "order"} {
		if value := p.URL.Query().Get(name); value != "" {
			q.Set(name, value)
		}
	}
	if p.Item != nil {
		q.Set("category", numberID(p.Item))
	}
	if p.Number > 1 {
		q.Set("page", strconv.Itoa(p.Number))
	}
	return (&url.URL{Path: product.Path, RawQuery: q.Encode()}).String()
}

const odooMarkup = `<!doctype html><html lang="en-US" data-website-id="1"{{if eq .View "product"}} data-main-object="product.template({{.Item.ID}},)"{{else if eq .View "category"}} data-main-object="product.public.category({{.Item.ID}},)"{{end}}>
<head>` + mockStyle + `<title>{{.Title}} | Larch Home</title><meta name="generator" content="Odoo"><meta property="og:type" content="{{if eq .View "post"}}article{{else}}website{{end}}"><meta property="og:title" content="{{.Title}} | Larch Home"><meta property="og:url" content="ORIGIN{{.URL.Path}}"><link rel="canonical" href="ORIGIN{{.URL.Path}}">
<style>#products_grid section,.o_wsale_filmstip,.breadcrumb,.pagination{display:flex;flex-wrap:wrap;gap:20px} .oe_product{width:200px} [data-link-href]{cursor:pointer} .modal,.dropdown-menu,.d-none{display:none} .show{display:block} .modal{position:fixed;inset:0;padding:80px;background:#0008}</style></head>
<body><div id="wrapwrap"><header id="top"><nav class="navbar" aria-label="Main"><a class="navbar-brand logo" href="/">Larch Home</a><ul id="top_menu" role="menu"><li><a role="menuitem" href="/">Home</a><li><a role="menuitem" href="/shop">Shop</a><li><a role="menuitem" href="/blog">Blog</a><li><a role="menuitem" href="/about-us">About us</a></ul>
<ul><li class="o_wsale_my_cart"><a href="/shop/cart" aria-label="eCommerce cart">🛒</a><li><a class="btn" role="button" title="Search" href="#" data-bs-toggle="modal" data-bs-target="#o_search_modal"><i class="oi oi-search">⌕</i></a><li><a href="/web/login">Sign in</a><li><a class="btn btn-primary" href="/contactus">Contact Us</a></ul></nav></header><main>
{{$category := ""}}{{if eq .View "category"}}{{$category = .Item.ID}}{{end}}
{{if eq .View "home"}}<div id="wrap"><section class="s_cover"><h1>Furniture that lasts</h1><a class="btn btn-primary" href="/shop">Shop now</a></section>
<section class="s_three_columns">{{range first 3 .Store.Top}}<div class="card"><img src="/web/image/{{add .ID 400}}/{{.Slug}}.jpg" alt=""><h3>{{.Name}}</h3><a class="btn" href="{{.Path}}">Discover</a></div>{{end}}</section></div>
{{else if eq .View "product"}}{{with .Item}}<div id="wrap" class="js_sale o_wsale_product_page" itemscope itemtype="http://schema.org/Product"><section id="product_detail">{{template "search" "/shop"}}
<ol class="breadcrumb"><li><a href="/shop">All Products</a>{{if $.URL.Query.Has "category"}}<li><a href="{{.Parent.Path}}">{{.Parent.Name}}</a>{{end}}<li class="active">{{.Name}}</ol><img src="/web/image/product.template/{{.ID}}/image_1024/{{.Slug}}.jpg" alt="{{.Name}}">
<div id="product_details"><h1 itemprop="name">{{.Name}}</h1><span itemprop="url" hidden>ORIGIN{{.Path}}</span><form method="POST" action="/shop/cart/update">{{template "price" .}}<input type="hidden" name="product_id" value="{{add .ID 7}}"><input type="hidden" name="product_template_id" value="{{.ID}}">
{{if .HasOptions}}<label><input type="radio" name="ptal-1" value="1" checked>Oak</label><label><input type="radio" name="ptal-1" value="2">Walnut</label>{{end}}<input type="text" name="add_qty" value="1"><a id="add_to_cart" class="btn btn-primary a-submit" role="button" href="#">Add to cart</a></form>
<p><a href="/terms">Terms and Conditions</a><br>Returns within 30 days</p></div></section></div>{{end}}
{{else if eq .View "shop" "category"}}<div id="wrap" class="js_sale o_wsale_products_page"><aside id="products_grid_before"><form class="js_attributes" method="get">{{with $category}}<input type="hidden" name="category" value="{{.}}">{{end}}<input type="hidden" name="search" value="{{.Term}}"><input type="hidden" name="order" value="">
<h6>Wood</h6><label><input type="checkbox" name="attrib" value="1-1">Oak</label><label><input type="checkbox" name="attrib" value="1-2">Walnut</label></form></aside><div id="products_grid">
{{$strip := .Store.Top}}{{with .Item}}{{$strip = .Children}}{{if and (not .Children) .Parent}}{{$strip = .Parent.Children}}{{end}}<ol class="breadcrumb"><li><a href="/shop">Products</a>{{range .Parent.Trail}}<li><a href="{{.Path}}">{{.Name}}</a>{{end}}<li class="active">{{.Name}}</ol>{{template "search" .Path}}{{else}}{{template "search" "/shop"}}{{end}}
<div class="o_sortby_dropdown dropdown">Sort By: <a role="button" href="#" data-bs-toggle="dropdown" data-bs-target="#sort">Featured</a><div id="sort" class="dropdown-menu" role="menu">
<a role="menuitem" rel="noindex,nofollow" href="/shop?order=create_date+desc{{with $category}}&amp;category={{.}}{{end}}{{with .Term}}&amp;search={{.}}{{end}}">Newest Arrivals</a> <a role="menuitem" rel="noindex,nofollow" href="/shop?order=list_price+asc{{with $category}}&amp;category={{.}}{{end}}{{with .Term}}&amp;search={{.}}{{end}}">Price - Low to High</a></div></div>
<ul class="o_wsale_filmstip">{{range $strip}}<li data-link-href="{{.Path}}{{with $.Term}}?search={{.}}{{end}}"><input class="d-none" type="radio" name="wsale_categories_top_radios_" value="{{.ID}}"><div class="btn"><span>{{.Name}}</span></div>{{end}}</ul>
<section>{{range .List}}{{$link := $.OdooLink .}}<div class="oe_product"><form class="oe_product_cart" method="post" action="/shop/cart/update" itemscope itemtype="http://schema.org/Product"><a class="oe_product_image_link" itemprop="url" href="{{$link}}"><img itemprop="image" src="/web/image/product.template/{{.ID}}/image_512/{{.Slug}}.jpg" alt="{{.Name}}"></a>
<h6 class="o_wsale_products_item_title"><a itemprop="name" content="{{.Name}}" href="{{$link}}">{{.Name}}</a></h6>{{template "price" .}}</form></div>{{else}}<h3>No results</h3>{{end}}</section>
<ul class="pagination">{{range $i, $link := .Pager}}<li class="page-item"><a class="page-link" href="{{$link}}">{{add $i 1}}</a>{{end}}</ul></div></div>
{{else if eq .View "search"}}<div id="wrap"><h1>Search Results</h1>{{template "search" "/website/search"}}{{range .List}}<a class="dropdown-item" href="{{.Path}}"><div class="o_search_result_item"><div class="h6">{{.Name}}</div>{{with .Price}}<b>$&nbsp;<span class="oe_currency_value">{{.}}.00</span></b>{{end}}</div></a>{{else}}<p>Your search '{{.Term}}' did not match anything.</p>{{end}}</div>
{{else}}<div id="wrap"><h1>{{.Title}}</h1>{{if eq .View "blog"}}{{range .Store.Posts}}<article class="o_wblog_post"><a href="{{.Path}}">{{.Name}}</a> in <a href="/blog/journal-1">Journal</a></article>{{end}}{{else}}<p>We make each piece from timber grown nearby.</p>{{end}}</div>{{end}}
</main><footer id="bottom"><h5>Useful Links</h5><ul><li><a href="/">Home</a><li><a href="/about-us">About us</a><li><a href="/shop">Products</a><li><a href="/terms">Legal</a><li><a href="/privacy">Privacy Policy</a><li><a href="/contactus">Contact us</a></ul></footer>
<div id="o_search_modal" class="modal fade" aria-hidden="true" tabindex="-1">{{template "search" "/website/search"}}</div></div>
<script>
const each = (selector, event, act) => document.querySelectorAll(selector).forEach(el => el.addEventListener(event, e => act(el, e)));
each('[data-bs-toggle]', 'click', (el, e) => {
  e.preventDefault();
  const target = document.querySelector(el.dataset.bsTarget);
  target.ariaHidden = !target.classList.toggle('show'); target.querySelector('input')?.focus();
});
each('[data-link-href]', 'click', el => location.href = el.dataset.linkHref);
each('.js_attributes', 'change', form => form.submit());
let wait;
each('.oe_search_box', 'input', box => {
  clearTimeout(wait);
  wait = setTimeout(() => fetch('/website/snippet/autocomplete', {method: 'POST', body: JSON.stringify({params: {term: box.value}})}).catch(() => {}), 400);
});
</script></body></html>
{{define "search"}}<form class="o_searchbar_form s_searchbar_input" method="get" action="{{.}}"><div role="search"><input class="search-query oe_search_box" type="search" name="search" placeholder="Search..." autocomplete="off"><button class="oe_search_button" type="submit" aria-label="Search">⌕</button></div><input type="hidden" name="order" value="name asc"></form>{{end}}
{{define "price"}}<div class="product_price" itemprop="offers" itemscope itemtype="http://schema.org/Offer"><span class="oe_price">$&nbsp;<span class="oe_currency_value">{{.Price}}.00</span></span><span itemprop="price" hidden>{{.Price}}.0</span><span itemprop="priceCurrency" hidden>USD</span></div>{{end}}`
