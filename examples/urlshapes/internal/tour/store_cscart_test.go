package tour

import (
	"net/http"
	"slices"
	"testing"
)

func TestStoreCSCart(t *testing.T) {
	store, labels := cscartStore()
	score(t, store, "/?match=all&subcats=Y&pcode_from_q=Y&pshort=Y&pfull=Y&pname=Y&pkeywords=Y&search_performed=Y&q={term}&dispatch=products.search&security_hash=e52b9a07cd41f6b38a9d0c7e5fb2a164", labels)
}

// cscartStore imitates CS-Cart 4 with the Responsive theme and the SEO add-on.
// A product's address is its category's with one more name, just as a
// subcategory's is. The XML sitemap needs another add-on, so there is none.
func cscartStore() (http.Handler, []label) {
	s := newMockStore(mockPlatform{
		catalogue: `
Tools > Power Tools > Drills: Cordless Drill 18V, Hammer Drill HD-750, Right Angle Drill, Impact Driver Kit, +Bench Drill Press
Tools > Power Tools > Saws: Circular Saw 185mm, Jigsaw JS-40, Sliding Mitre Saw, Reciprocating Saw
Tools > Hand Tools: Claw Hammer 16oz, Screwdriver Gift Set, Spirit Level, Socket Set 42 Piece, Block Plane, Tape Measure 8m, +Pipe Wrench
Garden > Lawn Care: Push Reel Mower, Electric Mower 1400W, Grass Trimmer, Lawn Seed 5kg, +Moss Rake
Garden > Watering: Hose Reel 30m, Oscillating Sprinkler, Galvanised Watering Can, Drip Kit, Water Butt
Garden > Planters: Terracotta Pot, Dark Blue Glazed Planter, Raised Bed Kit, Window Box, +Hanging Basket
Paint > Interior: Matt Emulsion White, Dark Blue Eggshell, Primer Undercoat, Ceiling Paint 10L
Paint > Exterior: Masonry Paint, Fence Stain Cedar, Decking Oil, +Metal Paint Black
Workwear > Clothing: Canvas Work Shirt, Cargo Trousers, Hi Vis Vest, Softshell Jacket
Workwear > Safety: Safety Glasses, Ear Defenders, Nitrile Gloves 100, Dust Mask FFP2, +Knee Pads
Lighting: LED Work Light, Solar Path Lights, Motion Floodlight, Festoon String 10m, Inspection Torch`,
		firstCategoryID: 165, firstID: 12, perPage: 12, markup: cscartMarkup,
		brands:       []string{"Ironvale", "Greenhithe", "Torqa"},
		categoryPath: (*mockItem).nestedPath, productPath: (*mockItem).nestedPath, brandPath: (*mockItem).nestedPath,
	})
	s.Posts = s.add("post", "/blog/how-to-paint-a-fence/ How to paint a fence", "/blog/which-drill-do-i-need/ Which drill do I need", "/blog/spring-lawn-checklist/ Spring lawn checklist")
	s.add("post", "/blog/january-workshop-dates/ January workshop dates")
	s.add("blog", "/blog/ Blog")
	s.add("brands", "/brands/ Our brands")
	s.add("sitemap", "/sitemap/ Sitemap")
	s.add("page", "/about-our-company/ About our company", "/contacts/ Contact us", "/payment-and-shipping/ Payment and shipping", "/returns-and-exchanges/ Returns", "/privacy-policy/ Privacy policy", "/gift-certificates/ Gift certificates",
		"/cart/ Cart contents", "/checkout/ Checkout", "/login/ Sign in", "/profiles-add/ Register", "/orders/ Orders", "/wishlist/ Wish list", "/compare/ Compare")
	s.files["/robots.txt"] = mockRobots("/app/ /store_closed.html")

	store := s.handler(func(w http.ResponseWriter, r *http.Request) {
		path, paging := mockPagingByPath(r.URL, "/page-", "/", "sort_by")
		page := s.pages[path]
		switch r.FormValue("dispatch") {
		case "products.search":
			page, paging = mockSearch(s.Products, r.FormValue("q")), mockPagingByQuery(r.URL, "page", "sort_by")
		case "auth.recover_password":
			page = mockPage{View: "page", Title: "Reset password"}
		case "products.quick_view":
			for _, p := range s.Products {
				if r.FormValue("product_id") == numberID(p) {
					http.Redirect(w, r, p.Path, http.StatusFound)
					return
				}
			}
		}
		if s.pages[path+"/"].View != "" {
			http.Redirect(w, r, path+"/", http.StatusMovedPermanently)
			return
		}
		s.render(w, r, "page", page, paging)
	})
	const search = "?match=all&subcats=Y&pcode_from_q=Y&pshort=Y&pfull=Y&pname=Y&pkeywords=Y&search_performed=Y&q="
	const dispatch = "&dispatch=products.search&security_hash=7c1de0b5a94f3e68d2ab40fc19e7b3d5"
	return store, slices.Concat(s.productLabels(slugID), []label{
		{"/tools/power-tools/drills/hammer-drill-hd-750/?selected_section=product_reviews", "product", "hammer-drill-hd-750"},
		{"/lighting/led-work-light/?variation_id=204", "product", "led-work-light"},
		{"/garden/watering/hose-reel-30m", "product", "hose-reel-30m"},
		{"/" + search + "drill" + dispatch, "search", "drill"},
		{"/" + search + "wood+glue" + dispatch, "search", "wood glue"},
		{"/" + search + "hose+1%2F2%22" + dispatch, "search", `hose 1/2"`},
		{"/" + search + "Torqa" + dispatch, "search", "Torqa"},
		{"/" + search + "ladder&dispatch=products.search", "search", "ladder"},
		{"/" + search + "white+paint" + dispatch, "search", "white paint"},
		{"/index.php" + search + "saw&dispatch=products.search&sort_by=price&sort_order=asc", "search", "saw"},
		{"/index.php?dispatch=products.search&search_performed=Y&q=mower&page=1", "search", "mower"},
	}, kindLabels("category", `
		/tools/ /garden/ /paint/ /lighting/ /workwear /tools/power-tools/ /tools/power-tools/drills/ /tools/power-tools/saws/
		/garden/watering/ /paint/exterior/ /workwear/safety/ /tools/page-2/ /garden/page-2/?sort_by=price&sort_order=asc
		/tools/hand-tools/?sort_by=popularity&sort_order=desc /garden/planters/?features_hash=18-87 /paint/interior/?items_per_page=24
		/garden/lawn-care/?utm_source=newsletter&utm_medium=email`,
	), kindLabels("other", `
		/ /?gclid=EAIaIQobChMIrt /about-our-company/ /contacts/ /payment-and-shipping/ /blog/ /blog/how-to-paint-a-fence/ /blog/january-workshop-dates/
		/cart/ /checkout/ /login/?return_url=index.php /profiles-add/ /wishlist/ /sitemap/ /index.php?dispatch=auth.recover_password`))
}

const cscartMarkup = `<!doctype html><html lang="en"><head>` + mockStyle + `<title>{{with .Item}}{{range .Parent.Trail}}{{.Name}} :: {{end}}{{end}}{{.Title}}</title><base href="ORIGIN/">
<style>.grid-list,.ty-menu__items,.tygh-footer ul,.subcategories{display:flex;flex-wrap:wrap;gap:20px} .ty-column3{width:200px} .ty-menu__submenu,.ty-dropdown-box__content,.ty-sort-dropdown__content{display:none;position:absolute;background:#fff} :hover>.ty-menu__submenu,.open+*{display:block} .side-grid{float:left;width:200px;min-height:500px} .tygh-footer{clear:both}</style>
{{if eq .View "home"}}<link rel="canonical" href="ORIGIN/">{{else if .Pager}}{{with .Item}}<link rel="canonical" href="ORIGIN{{.Path}}{{if gt $.Number 1}}page-{{$.Number}}/{{end}}">{{end}}{{else if .Item}}<link rel="canonical" href="ORIGIN{{.Item.Path}}">{{end}}
{{if lt .Number (len .Pager)}}<link rel="next" href="ORIGIN{{index .Pager .Number}}">{{end}}
{{if eq .View "product"}}{{with .Item}}<script type="application/ld+json">{"@context":"http://schema.org/","@type":"http://schema.org/Product","name":{{.Name}},"sku":{{.SKU}},"brand":{"@type":"Brand","name":{{.Brand.Name}}},"offers":[{"@type":"http://schema.org/Offer","availability":"InStock","url":"ORIGIN{{.Path}}","price":{{.Price}},"priceCurrency":"USD"}]}</script>{{end}}{{end}}
</head><body><div class="ty-tygh" id="tygh_container"><div class="tygh-top-panel"><a href="ORIGIN/blog/">Our blog</a> <a href="ORIGIN/gift-certificates/">Gift certificates</a> <a href="ORIGIN/brands/">Our brands</a>
<div class="ty-dropdown-box"><div class="cm-combination">My Account</div><ul class="ty-dropdown-box__content"><li><a rel="nofollow" href="ORIGIN/orders/">Orders</a><li><a rel="nofollow" href="ORIGIN/compare/">Comparison list</a><li><a rel="nofollow" href="ORIGIN/wishlist/">Wish list</a><li><a rel="nofollow" href="ORIGIN/login/?return_url=index.php">Sign in</a><li><a rel="nofollow" href="ORIGIN/profiles-add/">Register</a></ul></div></div>
<div class="tygh-header"><div class="ty-logo-container"><a href="ORIGIN/">Anvil Hardware</a></div><div class="ty-search-block"><form name="search_form" method="get" action="ORIGIN/"><input type="hidden" name="match" value="all">
<input type="hidden" name="subcats" value="Y"><input type="hidden" name="pcode_from_q" value="Y"><input type="hidden" name="pshort" value="Y"><input type="hidden" name="pfull" value="Y"><input type="hidden" name="pname" value="Y"><input type="hidden" name="pkeywords" value="Y"><input type="hidden" name="search_performed" value="Y">
<input id="search_input" class="ty-search-block__input" type="text" name="q" value="{{.Term}}" title="Search products" placeholder="Search products"><button class="ty-search-magnifier" type="submit" title="Search">⌕</button><input type="hidden" name="dispatch" value="products.search"><input type="hidden" name="security_hash" value="e52b9a07cd41f6b38a9d0c7e5fb2a164"></form></div>
<div id="cart_status"><a href="ORIGIN/cart/">Cart is empty</a></div><ul class="ty-menu__items">{{range .Store.Top}}<li class="ty-menu__item"><a class="ty-menu__item-link" href="ORIGIN{{.Path}}">{{.Name}}</a>{{with .Children}}<div class="ty-menu__submenu"><ul>{{range .}}<li><a class="ty-menu__submenu-link" href="ORIGIN{{.Path}}">{{.Name}}</a>{{with .Children}}<ul>{{range .}}<li><a class="ty-menu__submenu-link" href="ORIGIN{{.Path}}">{{.Name}}</a>{{end}}</ul>{{end}}</li>{{end}}</ul></div>{{end}}</li>{{end}}</ul></div>
<div class="tygh-content">{{if ne .View "home"}}<div class="ty-breadcrumbs"><a class="ty-breadcrumbs__a" href="ORIGIN/">Home</a>{{with .Item}}{{range .Parent.Trail}} / <a class="ty-breadcrumbs__a" href="ORIGIN{{.Path}}">{{.Name}}</a>{{end}}{{end}} / <span class="ty-breadcrumbs__current">{{.Title}}</span></div>{{end}}
{{if eq .View "home"}}<div class="banners"><a href="ORIGIN/garden/"><img src="/images/promo/1/garden.jpg" alt="Ready for spring"></a></div><h2 class="ty-mainbox-title">Hot deals</h2>{{template "list" .Store.Featured}}<h2>From the blog</h2>{{template "posts" .Store.Posts}}
{{else if eq .View "product"}}{{with .Item}}<div class="ty-product-block ty-product-detail"><a class="cm-image-previewer" href="ORIGIN/images/detailed/1/{{.Slug}}.jpg"><img src="/images/thumbnails/280/280/detailed/1/{{.Slug}}.jpg" alt="{{.Name}}"></a><h1 class="ty-product-block-title"><bdi>{{.Name}}</bdi></h1>
<form name="product_form_{{.ID}}" method="post" action="ORIGIN/"><input type="hidden" name="product_data[{{.ID}}][product_id]" value="{{.ID}}">{{template "price" .}}<div class="ty-product-block__sku"><label>CODE:</label> <span id="product_code_{{.ID}}">{{.SKU}}</span></div><div>Availability: In stock</div>
<label>Quantity: <input type="text" name="product_data[{{.ID}}][amount]" value="1"></label><button class="ty-btn__add-to-cart" type="submit" name="dispatch[checkout.add..{{.ID}}]">Add to cart</button> <a class="ty-add-to-wish">Add to wish list</a></form>
<ul class="ty-tabs__list"><li><a>Description</a><li><a>Features</a><li><a>Reviews</a></ul><p>Built for daily use.</p><div class="ty-product-feature">Brand: <a href="ORIGIN{{.Brand.Path}}">{{.Brand.Name}}</a></div></div>{{end}}
{{else if eq .View "category" "brand" "search"}}{{if eq .View "category"}}<div class="side-grid"><ul class="ty-menu-vertical">{{range (index .Item.Trail 0).Children}}<li><a href="ORIGIN{{.Path}}">{{.Name}}</a>{{end}}</ul>
<div class="cm-product-filters"><h3>Brand</h3>{{range $i, $b := .Store.Brands}}<label><input class="cm-product-filters-checkbox" type="checkbox" name="product_filters[18]" value="{{add $i 86}}">{{.Name}}</label><br>{{end}}</div></div>{{end}}
<h1 class="ty-mainbox-title">{{.Title}}</h1>{{with .Item}}<ul class="subcategories">{{range .Children}}<li class="ty-subcategories__item"><a href="ORIGIN{{.Path}}">{{.Name}}</a>{{end}}</ul>{{end}}
{{if .List}}<div class="ty-sort-dropdown"><a class="cm-combination">Sort Alphabetically: A to Z</a><ul class="ty-sort-dropdown__content">{{with .Item}}<li><a class="cm-ajax" rel="nofollow" href="ORIGIN{{.Path}}?sort_by=timestamp&amp;sort_order=desc">Newest Items First</a><li><a class="cm-ajax" rel="nofollow" href="ORIGIN{{.Path}}?sort_by=price&amp;sort_order=asc">Sort by Price: Low to High</a>
{{else}}<li><a class="cm-ajax" rel="nofollow" href="ORIGIN/index.php?match=all&amp;subcats=Y&amp;pcode_from_q=Y&amp;pshort=Y&amp;pfull=Y&amp;pname=Y&amp;pkeywords=Y&amp;search_performed=Y&amp;q={{.Term}}&amp;dispatch=products.search&amp;sort_by=price&amp;sort_order=asc">Sort by Price: Low to High</a>{{end}}</ul></div>{{template "list" .List}}
<div class="ty-pagination">{{range $i, $link := .Pager}}{{if eq (add $i 1) $.Number}}<span class="ty-pagination__selected">{{$.Number}}</span>{{else}}<a class="ty-pagination__item cm-history cm-ajax" href="ORIGIN{{$link}}">{{add $i 1}}</a>{{end}} {{end}}{{if lt .Number (len .Pager)}}<a class="ty-pagination__next" href="ORIGIN{{index .Pager .Number}}">Next</a>{{end}}</div>{{else}}<p class="ty-no-items">No products found</p>{{end}}
{{else}}<h1 class="ty-mainbox-title">{{.Title}}</h1>{{if eq .View "blog"}}{{template "posts" .Store.Posts}}{{else if eq .View "brands"}}<ul>{{range .Store.Brands}}<li><a href="ORIGIN{{.Path}}">{{.Name}}</a>{{end}}</ul>
{{else if eq .View "sitemap"}}<ul class="ty-sitemap__tree">{{range .Store.Categories}}<li><a href="ORIGIN{{.Path}}">{{.Name}}</a>{{end}}</ul>{{else}}<div class="ty-wysiwyg-content"><p>Our trade counter opens at seven, six days a week.</p></div>{{end}}{{end}}</div>
<div class="tygh-footer"><form method="post" action="ORIGIN/"><input type="text" name="subscribe_email" placeholder="Enter e-mail address"><button type="submit">Go</button></form>
<ul><li><a href="ORIGIN/about-our-company/">About us</a><li><a href="ORIGIN/contacts/">Contact us</a><li><a href="ORIGIN/brands/">Our brands</a><li><a href="ORIGIN/sitemap/">Sitemap</a><li><a href="ORIGIN/blog/">Blog</a><li><a href="ORIGIN/payment-and-shipping/">Payment and shipping</a><li><a href="ORIGIN/returns-and-exchanges/">Returns</a><li><a href="ORIGIN/privacy-policy/">Privacy policy</a></ul></div></div>
<script>
for (const toggle of document.querySelectorAll('.cm-combination')) toggle.addEventListener('click', () => toggle.classList.toggle('open'));
for (const box of document.querySelectorAll('.cm-product-filters-checkbox')) box.addEventListener('change', () => location.search = 'features_hash=18-' + box.value);
</script></body></html>
{{define "posts"}}{{range .}}<div class="ty-blog__item"><a href="ORIGIN{{.Path}}">{{.Name}}</a></div>{{end}}{{end}}
{{define "price"}}<span class="ty-price" id="line_discounted_price_{{.ID}}"><bdi><span class="ty-price-num">$</span><span class="ty-price-num">{{.Price}}.00</span></bdi></span>{{end}}
{{define "list"}}<div class="grid-list">{{range .}}<div class="ty-column3"><div class="ty-grid-list__item"><form name="product_form_{{.ID}}" method="post" action="ORIGIN/"><input type="hidden" name="product_data[{{.ID}}][product_id]" value="{{.ID}}">
<div class="ty-grid-list__image"><a href="ORIGIN{{.Path}}"><img src="/images/thumbnails/150/150/detailed/1/{{.Slug}}.jpg" alt="{{.Name}}"></a></div><div class="ty-grid-list__item-name"><bdi><a class="product-title" href="ORIGIN{{.Path}}">{{.Name}}</a></bdi></div><div class="ty-grid-list__price">{{template "price" .}}</div>
<div class="ty-grid-list__control"><a class="ty-btn cm-dialog-opener" rel="nofollow" href="ORIGIN/index.php?dispatch=products.quick_view&amp;product_id={{.ID}}&amp;prev_url=index.php">Quick view</a></div></form></div></div>{{end}}</div>{{end}}`
