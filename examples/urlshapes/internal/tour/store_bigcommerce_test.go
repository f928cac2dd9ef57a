package tour

import (
	"net/http"
	"slices"
	"testing"
)

func TestStoreBigCommerce(t *testing.T) {
	store, labels := bigcommerceStore()
	score(t, store, "/search.php?search_query={term}", labels)
}

// bigcommerceStore imitates BigCommerce with the Cornerstone theme. Products,
// top categories, brands and pages are all /name/. The search box opens from a
// button, and a script submits it. The default robots.txt disallows the search
// and does not name the sitemap, which is at /xmlsitemap.php.
func bigcommerceStore() (http.Handler, []label) {
	flat := func(it *mockItem) string { return "/" + it.Slug + "/" }
	s := newMockStore(mockPlatform{
		catalogue: `
Camping > Tents: Ridgeline 2 Person Tent, Basecamp 6 Cabin Tent, Solo Bivy, Tarp Shelter 10x12, Tent Footprint
Camping > Sleeping Bags: Down Mummy Bag 20F, Summer Quilt, Kids Sleeping Bag, Silk Liner, Foam Sleeping Pad
Camping > Camp Kitchen: Canister Stove, Titanium Pot 750ml, Folding Spork, Enamel Plate Set, Water Filter, Bear Canister
Clothing > Men: Flannel Shirt, Merino Base Layer, Dark Blue Rain Shell, Convertible Trousers, Fleece Vest
Clothing > Women: Sun Shirt UPF 50, Down Parka, Trail Leggings, Dark Blue Fleece, Hiking Skort
Clothing > +Kids: Puddle Suit, Junior Fleece
Footwear > Boots: Granite Mid GTX, Leather Trekking Boot, Winter Pac Boot, Approach Shoe
Footwear > Sandals: River Sandal, Camp Slide, Toe Guard Sandal
Packs > Daypacks: Summit 18, Commuter Roll Top, Hydration Vest 5L, Hip Pack
Packs > Backpacking: Traverse 55, Expedition 80, Ultralight 40, Pack Rain Cover
Accessories: Headlamp 400, Trekking Poles, Baseplate Compass, First Aid Kit, Hiker Gift Bundle, Dry Bag 3 Pack, Wool Beanie`,
		firstCategoryID: 18, firstID: 77, perPage: 12, markup: bigcommerceMarkup,
		brands:       []string{"Alder Peak", "Northfork", "Tern Outdoor", "Wayfell"},
		categoryPath: (*mockItem).nestedPath, productPath: flat, brandPath: flat,
	})
	s.Posts = s.add("post", "/blog/how-to-choose-a-tent/ How to choose a tent", "/blog/10-winter-hikes/ 10 winter hikes", "/blog/caring-for-down/ Caring for down")
	s.add("post", "/blog/new-year-trail-clean-up/ New year trail clean-up")
	s.add("blog", "/blog/tag/guides Guides")
	s.add("brands", "/brands/ Brands")
	s.add("sitemap", "/sitemap.php Sitemap")
	s.add("page", "/cart.php Your cart", "/checkout Checkout", "/login.php Sign in", "/account.php Account", "/wishlist.php Wish lists", "/giftcertificates.php Gift certificates", "/compare Compare")
	pages := slices.Concat(mockHome, s.add("blog", "/blog/ Blog"), s.add("page", "/about-us/ About Us", "/shipping-returns/ Shipping & Returns", "/contact-us/ Contact Us", "/size-guide/ Size Guide"))
	s.files["/xmlsitemap.php"] = mockSitemap("sitemap",
		s.addSitemap("/xmlsitemap.php?type=pages&page=1", pages),
		s.addSitemap("/xmlsitemap.php?type=products&page=1", s.Products),
		s.addSitemap("/xmlsitemap.php?type=categories&page=1", s.Categories),
		s.addSitemap("/xmlsitemap.php?type=brands&page=1", s.Brands),
		s.addSitemap("/xmlsitemap.php?type=news&page=1", s.Posts))
	s.files["/robots.txt"] = mockRobots(`/account.php /cart.php /checkout.php /checkout /finishorder.php /login.php /orderstatus.php /remote.php /search.php /wishlist.php /admin/`)

	store := s.handler(func(w http.ResponseWriter, r *http.Request) {
		page, name := s.pages[r.URL.Path], "page"
		if r.URL.Path == "/search.php" {
			page = mockSearch(s.Products, r.FormValue("search_query"))
		} else if s.pages[r.URL.Path+"/"].View != "" {
			http.Redirect(w, r, r.URL.Path+"/", http.StatusMovedPermanently)
			return
		}
		if r.Header.Get("Stencil-Options") != "" {
			name = "suggestions"
		}
		s.render(w, r, name, page, mockPagingByQuery(r.URL, "page", "sort"))
	})
	// Nothing could tell the kind of an unseen /name/.
	products := slices.DeleteFunc(s.productLabels(slugID), func(l label) bool { return s.pages["/"+l.value+"/"].Item.unseen })
	return store, slices.Concat(products, []label{
		{"/basecamp-6-cabin-tent/?sku=TEN-1137", "product", "basecamp-6-cabin-tent"},
		{"/merino-base-layer/?searchid=48213&search_query=merino", "product", "merino-base-layer"},
		{"/down-parka/?revpage=2", "product", "down-parka"},
		{"/traverse-55", "product", "traverse-55"},
		{"/winter-pac-boot/?setCurrencyId=1", "product", "winter-pac-boot"},
		{"/trekking-poles/", "product", "trekking-poles"},
		{"/camp-slide/", "product", "camp-slide"},
		{"/search.php?search_query=tent", "search", "tent"},
		{"/search.php?search_query=rain%20jacket", "search", "rain jacket"},
		{"/search.php?search_query=sleeping+bag&section=product", "search", "sleeping bag"},
		{"/search.php?search_query=returns&section=content", "search", "returns"},
		{"/search.php?search_query=women%27s%20boots", "search", "women's boots"},
		{"/search.php?search_query=pack&sort=priceasc", "search", "pack"},
		{"/search.php?page=1&section=product&search_query=fleece", "search", "fleece"},
		{"/search.php?search_query=TEN-1137", "search", "TEN-1137"},
	}, kindLabels("category", `
		/camping/ /clothing/ /footwear/ /accessories/ /packs /camping/tents/ /camping/camp-kitchen/ /clothing/women/
		/footwear/sandals/ /packs/daypacks/ /clothing/kids/ /camping/?page=2 /camping/?sort=priceasc&page=2
		/clothing/men/?sort=newest /footwear/boots/?price_min=50&price_max=100&sort=featured /packs/backpacking/?limit=24
		/camping/sleeping-bags/?utm_source=newsletter&utm_medium=email /accessories/?sort=bestselling`,
	), kindLabels("other", `
		/ /?gclid=EAIaIQobChMIkq /about-us/ /shipping-returns/ /contact-us/ /size-guide/ /blog/ /blog/how-to-choose-a-tent/
		/blog/new-year-trail-clean-up/ /blog/tag/guides /cart.php /cart.php?action=add&product_id=83 /checkout
		/login.php?action=create_account /account.php?action=order_status /giftcertificates.php /sitemap.php`))
}

const bigcommerceMarkup = `<!doctype html><html lang="en"><head>` + mockStyle + `<title>{{.Title}} - Switchback Supply</title>
<style>.productGrid{display:flex;flex-wrap:wrap;gap:24px} .product{width:200px} .card-figcaption{opacity:0} .card:hover .card-figcaption{opacity:1} #quickSearch:not(.is-open){display:none}</style>
<meta name="platform" content="bigcommerce.stencil">{{if eq .View "home"}}<link rel="canonical" href="ORIGIN/">{{else if .Item}}<link rel="canonical" href="ORIGIN{{.Item.Path}}{{if gt .Number 1}}?page={{.Number}}{{end}}">{{end}}
{{if eq .View "product"}}<meta property="og:type" content="product"><meta property="og:title" content="{{.Title}}"><meta property="og:url" content="ORIGIN{{.Item.Path}}"><meta property="product:price:amount" content="{{.Item.Price}}"><meta property="product:price:currency" content="USD">{{end}}
</head><body><header class="header"><nav class="navUser"><ul><li><button class="navUser-action navUser-action--quickSearch" type="button" id="quick-search-expand" data-search="quickSearch" aria-controls="quickSearch" aria-expanded="false" aria-label="Search">Search</button>
<li><a href="/giftcertificates.php">Gift Certificates</a><li><a href="/login.php">Sign in</a> or <a href="/login.php?action=create_account">Register</a><li><a href="/cart.php" data-cart-preview>Cart</a></ul>
<div id="quickSearch" class="dropdown dropdown--quickSearch" aria-hidden="true"><form class="form" data-url="/search.php" onsubmit="return false"><input class="form-input" id="nav-quick-search" name="nav-quick-search" aria-label="Search" placeholder="Search the store" autocomplete="off"></form><section class="quickSearchResults"></section></div></nav>
<div class="header-logo"><a href="ORIGIN/">Switchback Supply</a></div><nav class="navPages"><ul class="navPages-list">
{{range .Store.Top}}<li class="navPages-item"><a class="navPages-action" href="ORIGIN{{.Path}}">{{.Name}}</a>{{if .Children}}<ul class="navPage-subMenu-list"><li><a href="ORIGIN{{.Path}}">All {{.Name}}</a>{{range .Children}}<li class="navPage-subMenu-item"><a class="navPages-action" href="ORIGIN{{.Path}}">{{.Name}}</a>{{end}}</ul>{{end}}</li>{{end}}
{{template "pages"}}</ul></nav></header><main class="body" id="main-content">
{{with .Item}}<nav aria-label="Breadcrumb"><ol class="breadcrumbs"><li class="breadcrumb"><a href="ORIGIN/">Home</a>{{range .Trail}}<li class="breadcrumb"><a class="breadcrumb-label" href="ORIGIN{{.Path}}">{{.Name}}</a>{{end}}</ol></nav>
<script type="application/ld+json">{"@context":"https://schema.org","@type":"BreadcrumbList","itemListElement":[{"@type":"ListItem","position":1,"item":{"@id":"ORIGIN/","name":"Home"}}{{range $i, $c := .Trail}},{"@type":"ListItem","position":{{add $i 2}},"item":{"@id":"ORIGIN{{.Path}}","name":{{.Name}}}}{{end}}]}</script>{{end}}
{{if eq .View "home"}}<section class="heroCarousel"><h1>Go further</h1><a class="button" href="/camping/">Shop Now</a></section><h2 class="page-heading">Featured Products</h2>{{template "list" .Store.Featured}}<h2 class="page-heading">Most Popular Products</h2>{{template "list" first 4 .Store.Products}}
{{else if eq .View "product"}}{{with .Item}}<div class="productView" data-entity-id="{{.ID}}"><img src="/images/stencil/500x659/products/{{.ID}}/{{.Slug}}.jpg" alt="{{.Name}}"><h1 class="productView-title">{{.Name}}</h1><h2 class="productView-brand"><a href="ORIGIN{{.Brand.Path}}">{{.Brand.Name}}</a></h2>
<div class="productView-price"><span class="price price--withoutTax">${{.Price}}.00</span></div><a href="ORIGIN{{.Path}}#write_review">Write a Review</a><dl class="productView-info"><dt>SKU:<dd data-product-sku>{{.SKU}}</dl>
<form method="post" action="ORIGIN/cart.php" data-cart-item-add><input type="hidden" name="action" value="add"><input type="hidden" name="product_id" value="{{.ID}}">{{if .HasOptions}}<label>Size <select name="attribute[{{.ID}}]"><option>S<option>M<option>L</select></label>{{end}}
<label>Quantity: <input type="tel" name="qty[]" value="1"></label><input id="form-action-addToCart" class="button button--primary" type="submit" value="Add to Cart"></form>
<form method="post" action="/wishlist.php?action=add&amp;product_id={{.ID}}"><input type="submit" value="Add to Wish List"></form><p>Tested on the trail.</p></div><h2>Related Products</h2>{{template "list" first 4 .Related}}
<script type="application/ld+json">{"@context":"https://schema.org/","@type":"Product","name":{{.Name}},"sku":{{.SKU}},"url":"ORIGIN{{.Path}}","brand":{"@type":"Brand","url":"ORIGIN{{.Brand.Path}}","name":{{.Brand.Name}}},"offers":{"@type":"Offer","priceCurrency":"USD","price":"{{.Price}}","url":"ORIGIN{{.Path}}"}}</script>{{end}}
{{else if eq .View "category" "brand" "search"}}<h1 class="page-heading">{{if .Item}}{{.Title}}{{else}}{{len .List}} results for '{{.Term}}'{{end}}</h1>
<aside class="page-sidebar">{{if eq .View "category"}}<ul class="navList">{{range .Item.Children}}<li><a href="ORIGIN{{.Path}}">{{.Name}}</a>{{end}}</ul><h2>Shop By Price</h2><a href="ORIGIN{{.Item.Path}}?price_min=0&amp;price_max=50&amp;sort=featured">$0.00 - $50.00</a>
{{else if .Item}}<ul class="navList">{{range .Store.Brands}}<li><a href="ORIGIN{{.Path}}">{{.Name}}</a>{{end}}</ul>{{else}}<a href="/search.php?search_query={{.Term}}&amp;section=content">News &amp; Information</a>{{end}}</aside>
<div id="product-listing-container"><form class="actionBar" method="get" data-sort-by><label>Sort By: <select name="sort" id="sort"><option value="featured">Featured Items<option value="newest">Newest Items<option value="bestselling">Best Selling<option value="priceasc">Price: Ascending</select></label></form>{{template "list" .List}}
<nav class="pagination" aria-label="pagination"><ul>{{range $i, $link := .Pager}}<li class="pagination-item"><a class="pagination-link" href="{{$link}}">{{add $i 1}}</a>{{end}}{{if lt .Number (len .Pager)}}<li class="pagination-item--next"><a href="{{index .Pager .Number}}">Next</a>{{end}}</ul></nav></div>
{{else}}<h1 class="page-heading">{{.Title}}</h1>
{{if eq .View "blog"}}{{range .Store.Posts}}<article class="blog"><h2 class="blog-title"><a href="ORIGIN{{.Path}}">{{.Name}}</a></h2><a href="/blog/tag/guides">#guides</a></article>{{end}}
{{else if eq .View "brands"}}<ul class="brandGrid">{{range .Store.Brands}}<li class="brand"><a href="ORIGIN{{.Path}}">{{.Name}}</a>{{end}}</ul>
{{else if eq .View "sitemap"}}<h2>Pages</h2><ul>{{template "pages"}}</ul><h2>Categories</h2><ul>{{range .Store.Categories}}<li><a href="ORIGIN{{.Path}}">{{.Name}}</a>{{end}}</ul><h2>Brands</h2><ul>{{range .Store.Brands}}<li><a href="ORIGIN{{.Path}}">{{.Name}}</a>{{end}}</ul>
{{else}}<div class="page-content"><p>Our staff answer within a day. Orders over $75.00 ship free.</p></div>{{end}}{{end}}
</main><footer class="footer"><h3>Navigate</h3><ul>{{template "pages"}}<li><a href="/sitemap.php">Sitemap</a></ul><h3>Categories</h3><ul>{{range .Store.Top}}<li><a href="ORIGIN{{.Path}}">{{.Name}}</a>{{end}}</ul>
<h3>Popular Brands</h3><ul>{{range .Store.Brands}}<li><a href="ORIGIN{{.Path}}">{{.Name}}</a>{{end}}<li><a href="ORIGIN/brands/">View All</a></ul>
<form method="post" action="/subscribe.php"><input type="email" name="nl_email" placeholder="Your email address"><input type="submit" value="Subscribe"></form></footer>
<script>
const panel = document.querySelector('#quickSearch'), field = panel.querySelector('input'), form = field.form;
const address = () => form.dataset.url + '?search_query=' + encodeURIComponent(field.value);
document.querySelector('#quick-search-expand').addEventListener('click', e => {
  const open = panel.classList.toggle('is-open');
  e.target.ariaExpanded = open; panel.ariaHidden = !open; field.focus();
});
form.addEventListener('submit', () => { if (field.value) location.href = address(); });
let wait;
field.addEventListener('input', () => {
  clearTimeout(wait);
  if (field.value.length > 2) wait = setTimeout(() => fetch(address(), {headers: {'Stencil-Options': '{}'}}).then(r => r.text()).then(t => panel.querySelector('section').innerHTML = t, () => {}), 1200);
});
document.querySelector('#sort')?.addEventListener('change', e => { const q = new URLSearchParams(location.search); q.set('sort', e.target.value); q.delete('page'); location.search = q; });
</script></body></html>
{{define "suggestions"}}{{template "list" .List}}{{end}}
{{define "pages"}}<li><a href="ORIGIN/about-us/">About Us</a><li><a href="ORIGIN/size-guide/">Size Guide</a><li><a href="ORIGIN/shipping-returns/">Shipping &amp; Returns</a><li><a href="ORIGIN/contact-us/">Contact Us</a><li><a href="ORIGIN/blog/">Blog</a>{{end}}
{{define "list"}}<ul class="productGrid">{{range .}}<li class="product"><article class="card"><figure class="card-figure"><a href="ORIGIN{{.Path}}" aria-label="{{.Name}}, ${{.Price}}.00"><img src="/images/stencil/500x659/products/{{.ID}}/{{.Slug}}.jpg" alt="{{.Name}}"></a>
<figcaption class="card-figcaption"><button type="button" class="quickview" data-product-id="{{.ID}}">Quick view</button> {{if .HasOptions}}<a class="button" href="ORIGIN{{.Path}}">Choose Options</a>{{else}}<a class="button" href="ORIGIN/cart.php?action=add&amp;product_id={{.ID}}">Add to Cart</a>{{end}}</figcaption></figure>
<div class="card-body"><p class="card-text">{{.Brand.Name}}</p><h3 class="card-title"><a href="ORIGIN{{.Path}}">{{.Name}}</a></h3><span class="price price--withoutTax">${{.Price}}.00</span></div></article></li>{{end}}</ul>{{end}}`
