package tour

import (
	"net/http"
	"slices"
	"strings"
	"testing"
)

func TestStoreWooCommerce(t *testing.T) {
	store, labels := wooStore()
	score(t, store, "/?s={term}&post_type=product", labels)
}

// wooStore imitates WooCommerce with the Storefront theme and no SEO plugin.
// WordPress writes the sitemaps, and gives lists no canonical link. A search
// with one result redirects to the product.
func wooStore() (http.Handler, []label) {
	s := newMockStore(mockPlatform{
		catalogue: `
Tea > Black Tea: Assam Second Flush, English Breakfast, Earl Grey No. 5, Lapsang Souchong, Darjeeling 2026, Keemun, +Ceylon Uva 250g
Tea > Green Tea > Japanese: Sencha, Genmaicha, Ceremonial Matcha 30g, Hojicha, +Gyokuro
Tea > Green Tea > Chinese: Dragon Well, Jasmine Pearls, Gunpowder Green
Tea > Herbal: Peppermint Leaf, Chamomile Flowers, Rooibos Vanilla, Lemon and Ginger, Hibiscus Cooler
Tea > +Oolong: Iron Goddess, Dong Ding Roast
Coffee > Single Estate: Ethiopia Guji, Colombia Huila 1kg, Kenya AA, Sumatra Gayo, +Peru Cajamarca
Coffee > Blends: House Espresso, Morning Filter, Decaf Blend, Cold Brew Bags 12 Pack
Brewing > Teapots: Cast Iron Teapot, Glass Teapot 800ml, Dark Blue Stoneware Teapot, Side Handle Kyusu
Brewing > Cups & Mugs: Dark Blue Mug, Tasting Cup Set of 4, Travel Tumbler, Double Wall Glass, +Enamel Mug 2
Brewing > Tools: Bamboo Whisk, Basket Infuser, Hand Grinder, Gooseneck Kettle, Pocket Scale, Paper Filters 100
Gifts: Gift Card, Tea Lover Gift Box, Coffee Gift Set, Logo T-Shirt, Canvas Tote, Advent Calendar
+Pantry: Heather Honey, Shortbread Tin`,
		firstCategoryID: 16, firstID: 58, perPage: 12, markup: wooMarkup,
		categoryPath: func(c *mockItem) string { return "/product-category" + c.nestedPath() },
		productPath:  func(p *mockItem) string { return "/product/" + p.Slug + "/" },
		brands:       []string{"Organic", "Staff Pick", "Small Batch"}, // as product tags
		brandPath:    func(b *mockItem) string { return "/product-tag/" + b.Slug + "/" },
	})
	s.Posts = s.add("post", "/2026/11/04/how-to-brew-green-tea/ How to brew green tea", "/2026/09/18/a-visit-to-huila/ A visit to Huila", "/2026/06/02/iced-tea-5-ways/ Iced tea 5 ways")
	s.add("post", "/2026/12/20/holiday-opening-hours/ Holiday opening hours")
	s.add("blog", "/2026/11/ November 2026")
	s.add("account", "/my-account/lost-password/ Lost password", "/my-account/orders/ Orders")
	s.add("page", "/wp-login.php Log in")
	pages := slices.Concat(mockHome, s.add("shop", "/shop/ Shop"), s.add("cart", "/cart/ Cart", "/checkout/ Checkout"), s.add("account", "/my-account/ My account"), s.add("blog", "/blog/ Blog"),
		s.add("page", "/about/ About", "/contact/ Contact", "/wholesale/ Wholesale", "/refund_returns/ Refunds and returns", "/privacy-policy/ Privacy policy"))
	s.files["/wp-sitemap.xml"] = mockSitemap("sitemap",
		s.addSitemap("/wp-sitemap-posts-post-1.xml", s.Posts),
		s.addSitemap("/wp-sitemap-posts-page-1.xml", pages),
		s.addSitemap("/wp-sitemap-posts-product-1.xml", s.Products),
		s.addSitemap("/wp-sitemap-taxonomies-category-1.xml", s.add("blog", "/category/guides/ Guides", "/category/news/ News")),
		s.addSitemap("/wp-sitemap-taxonomies-product_cat-1.xml", s.Categories),
		s.addSitemap("/wp-sitemap-taxonomies-product_tag-1.xml", s.Brands),
		s.addSitemap("/wp-sitemap-users-1.xml", s.add("blog", "/author/admin/ Posts by admin")))
	s.files["/robots.txt"] = mockRobots(`/wp-content/uploads/wc-logs/ /wp-content/uploads/woocommerce_uploads/ /*?add-to-cart= /*?*add-to-cart= /wp-admin/`) +
		"Allow: /wp-admin/admin-ajax.php\n\nSitemap: ORIGIN/wp-sitemap.xml\n"

	store := s.handler(func(w http.ResponseWriter, r *http.Request) {
		path, paging := mockPagingByPath(r.URL, "/page/", "/", "orderby")
		page, q, redirect := s.pages[path], r.URL.Query(), ""
		switch {
		case path == "/sitemap.xml":
			redirect = "/wp-sitemap.xml"
		case !strings.HasSuffix(path, "/") && s.pages[path+"/"].View != "":
			redirect = path + "/"
		case q.Has("s"):
			page = mockSearch(s.Products, q.Get("s"))
			if len(page.List) == 1 && q.Get("post_type") == "product" {
				redirect = page.List[0].Path
			}
		case page.View == "shop":
			page.List = s.Products
		}
		if redirect != "" {
			http.Redirect(w, r, redirect, http.StatusFound)
			return
		}
		s.render(w, r, "page", page, paging)
	})
	return store, slices.Concat(s.productLabels(slugID), []label{
		{"/product/english-breakfast/?attribute_pa_size=large", "product", "english-breakfast"},
		{"/product/keemun", "product", "keemun"},
		{"/?s=matcha+whisk&post_type=product", "search", "matcha whisk"},
		{"/?s=teapot&post_type=product", "search", "teapot"},
		{"/?s=oolong&post_type=product", "search", "oolong"},
		{"/?s=caf%C3%A9+filter&post_type=product", "search", "café filter"},
		{"/?s=cups+%26+saucers&post_type=product", "search", "cups & saucers"},
		{"/?orderby=price&paged=1&s=mug+set&post_type=product", "search", "mug set"},
		{"/page/2/?s=e&post_type=product", "search", "e"},
		{"/?s=delivery", "search", "delivery"},
	}, kindLabels("category", `
		/product-category/tea/ /product-category/coffee/ /product-category/gifts/ /product-category/tea/black-tea/
		/product-category/tea/green-tea/japanese/ /product-category/brewing/cups-mugs/ /product-category/coffee/blends
		/product-category/tea/oolong/ /product-category/pantry/ /product-category/tea/page/2/
		/product-category/brewing/page/2/?orderby=popularity /product-category/tea/herbal/?orderby=price-desc
		/product-category/brewing/tools/?min_price=10&max_price=50 /product-category/coffee/single-estate/?filter_size=large&query_type_size=or
		/product-category/gifts/?utm_source=instagram&utm_medium=social /product-category/tea/green-tea/?orderby=date&paged=1`,
	), kindLabels("other", `
		/ /?utm_source=google&utm_medium=cpc /about/ /contact/ /refund_returns/ /blog/ /2026/11/04/how-to-brew-green-tea/
		/2026/12/20/holiday-opening-hours/ /category/guides/ /2026/11/ /cart/ /checkout/ /my-account/ /my-account/lost-password/ /wp-login.php`))
}

const wooMarkup = `<!doctype html><html lang="en-US"><head>` + mockStyle + `<title>{{.Title}} – Kettle and Leaf</title>
<style>ul.products{display:flex;flex-wrap:wrap;gap:24px} li.product{width:200px} .screen-reader-text{position:absolute;left:-999em}</style>
{{if eq .View "search" "cart" "account"}}<meta name="robots" content="noindex, follow">{{end}}
{{if eq .View "home"}}<link rel="canonical" href="ORIGIN/">{{else if eq .View "product" "post" "page" "cart" "account"}}<link rel="canonical" href="ORIGIN{{.Item.Path}}"><link rel="shortlink" href="ORIGIN/?p={{.Item.ID}}">{{end}}
</head><body class="{{if eq .View "product"}}single single-product postid-{{.Item.ID}} woocommerce{{else if eq .View "category"}}archive tax-product_cat term-{{.Item.Slug}} woocommerce
{{- else if eq .View "brand"}}archive tax-product_tag woocommerce{{else if eq .View "shop"}}archive post-type-archive-product woocommerce{{else if eq .View "search"}}archive search search-results woocommerce
{{- else if eq .View "post"}}single single-post{{else}}{{.View}}{{end}} theme-storefront">
<header id="masthead" class="site-header"><div class="site-branding"><a href="ORIGIN/" rel="home">Kettle and Leaf</a></div>
<div class="site-search"><form class="woocommerce-product-search" role="search" action="ORIGIN/" method="get"><label for="find" class="screen-reader-text">Search for:</label>
<input id="find" class="search-field" type="search" name="s" value="{{.Term}}" placeholder="Search products…"><button type="submit">Search</button><input type="hidden" name="post_type" value="product"></form></div>
<nav class="main-navigation" aria-label="Primary Navigation"><ul class="menu"><li class="menu-item"><a href="ORIGIN/">Home</a></li><li class="menu-item"><a href="ORIGIN/shop/">Shop</a></li>
{{range .Store.Top}}<li class="menu-item menu-item-object-product_cat"><a href="ORIGIN{{.Path}}">{{.Name}}</a>{{with .Children}}<ul class="sub-menu">{{range .}}<li class="menu-item menu-item-object-product_cat"><a href="ORIGIN{{.Path}}">{{.Name}}</a></li>{{end}}</ul>{{end}}</li>{{end}}
<li class="menu-item"><a href="ORIGIN/blog/">Blog</a></li><li class="menu-item"><a href="ORIGIN/about/">About</a></li><li class="menu-item"><a href="ORIGIN/contact/">Contact</a></li><li class="menu-item"><a href="ORIGIN/my-account/">My account</a></li></ul></nav>
<a class="cart-contents" href="ORIGIN/cart/" title="View your shopping cart">{{template "price" 0}} <span class="count">0 items</span></a></header>
{{if ne .View "home"}}<nav class="woocommerce-breadcrumb" aria-label="breadcrumbs"><a href="ORIGIN">Home</a>{{with .Item}}{{range .Parent.Trail}} / <a href="ORIGIN{{.Path}}">{{.Name}}</a>{{end}}{{end}} / {{.Title}}</nav>{{end}}
<main id="main" class="site-main">
{{if eq .View "home"}}<h1>Fresh tea and coffee</h1><section><h2>Shop by Category</h2><ul class="products">{{range first 3 .Store.Top}}<li class="product-category product"><a href="ORIGIN{{.Path}}"><img src="/wp-content/uploads/2026/03/{{.Slug}}.jpg" alt="{{.Name}}"><h2>{{.Name}} <mark class="count">({{len .Products}})</mark></h2></a></li>{{end}}</ul></section>
<section><h2>New In</h2>{{template "list" .Store.Featured}}</section>
{{else if eq .View "product"}}{{with .Item}}<div id="product-{{.ID}}" class="product type-product instock"><a href="ORIGIN/wp-content/uploads/2026/03/{{.Slug}}.jpg"><img src="/wp-content/uploads/2026/03/{{.Slug}}.jpg" alt=""></a>
<div class="summary"><h1 class="product_title">{{.Name}}</h1><p class="price">{{template "price" .Price}}</p><p>Packed to order in our own shop.</p>
<form class="cart" method="post" action="ORIGIN{{.Path}}">{{if .HasOptions}}<label>Size <select name="attribute_pa_size"><option value="">Choose an option<option>small<option>large</select></label>{{end}}
<input type="number" name="quantity" value="1" class="qty"><button type="submit" class="single_add_to_cart_button button" name="add-to-cart" value="{{.ID}}">Add to cart</button></form>
<div class="product_meta">SKU: <span class="sku">{{.SKU}}</span> Category: <a rel="tag" href="ORIGIN{{.Parent.Path}}">{{.Parent.Name}}</a> Tag: <a rel="tag" href="ORIGIN{{.Brand.Path}}">{{.Brand.Name}}</a></div></div>
<ul class="tabs"><li><a href="#tab-description">Description</a><li><a href="#tab-reviews">Reviews (0)</a></ul>
<section class="related products"><h2>Related products</h2>{{template "list" first 3 .Related}}</section></div>{{end}}
{{else if eq .View "category" "brand" "shop" "search"}}<h1 class="page-title">{{.Title}}{{with .Term}}: “{{.}}”{{end}}</h1>
{{if .List}}<form class="woocommerce-ordering" method="get"><select name="orderby" aria-label="Shop order" onchange="this.form.submit()"><option value="menu_order">Default sorting<option value="popularity">Sort by popularity<option value="date">Sort by latest<option value="price">Sort by price: low to high</select>
<input type="hidden" name="paged" value="1">{{with .Term}}<input type="hidden" name="s" value="{{.}}"><input type="hidden" name="post_type" value="product">{{end}}</form><p class="woocommerce-result-count">Showing {{len .List}} results</p>
{{template "list" .List}}<nav class="woocommerce-pagination"><ul>{{range $i, $link := .Pager}}<li>{{if eq (add $i 1) $.Number}}<span aria-current="page">{{$.Number}}</span>{{else}}<a class="page-numbers" href="ORIGIN{{$link}}">{{add $i 1}}</a>{{end}}{{end}}
{{if lt .Number (len .Pager)}}<li><a class="next page-numbers" href="ORIGIN{{index .Pager .Number}}">→</a>{{end}}</ul></nav>{{else}}<p class="woocommerce-info">No products match.</p>{{end}}
{{else if eq .View "blog"}}<h1>{{.Title}}</h1>{{range .Store.Posts}}<article class="post hentry"><h2><a rel="bookmark" href="ORIGIN{{.Path}}">{{.Name}}</a></h2>by <a rel="author" href="ORIGIN/author/admin/">admin</a> in <a rel="category tag" href="ORIGIN/category/guides/">Guides</a></article>{{end}}
{{else}}<article class="hentry"><h1 class="entry-title">{{.Title}}</h1><p>We have blended and roasted on the same street for twenty years.</p>
{{if eq .View "post"}}<p>Try it with our <a href="ORIGIN/product/sencha/">Sencha</a>. Posted in <a rel="category tag" href="ORIGIN/category/news/">News</a>.</p><form method="post" action="ORIGIN/wp-comments-post.php"><textarea name="comment"></textarea><input type="submit" value="Post Comment"></form>{{end}}</article>{{end}}
</main><footer class="site-footer"><ul><li><a href="ORIGIN/wholesale/">Wholesale</a><li><a href="ORIGIN/refund_returns/">Refunds and returns</a><li><a href="ORIGIN/privacy-policy/">Privacy policy</a></ul></footer>
{{if eq .View "product"}}{{with .Item}}<script type="application/ld+json">{"@context":"https://schema.org/","@graph":[{"@type":"BreadcrumbList","itemListElement":{{template "crumbs" .}}},
{"@type":"Product","@id":"ORIGIN{{.Path}}#product","name":{{.Name}},"url":"ORIGIN{{.Path}}","sku":{{.SKU}},"offers":[{"@type":"Offer","price":"{{.Price}}.00","priceCurrency":"USD","url":"ORIGIN{{.Path}}"}]}]}</script>{{end}}
{{else if .Item}}<script type="application/ld+json">{"@context":"https://schema.org/","@type":"BreadcrumbList","itemListElement":{{template "crumbs" .Item}}}</script>{{end}}</body></html>
{{define "crumbs"}}[{"@type":"ListItem","position":1,"item":{"name":"Home","@id":"ORIGIN"}}{{range $i, $c := .Trail}},{"@type":"ListItem","position":{{add $i 2}},"item":{"name":{{.Name}},"@id":"ORIGIN{{.Path}}"}}{{end}}]{{end}}
{{define "price"}}<span class="woocommerce-Price-amount amount"><bdi><span class="woocommerce-Price-currencySymbol">$</span>{{.}}.00</bdi></span>{{end}}
{{define "list"}}<ul class="products">{{range .}}<li class="product type-product post-{{.ID}} product_cat-{{.Parent.Slug}}"><a class="woocommerce-LoopProduct-link" href="ORIGIN{{.Path}}"><img src="/wp-content/uploads/2026/03/{{.Slug}}-324x324.jpg" alt="">
<h2 class="woocommerce-loop-product__title">{{.Name}}</h2><span class="price">{{template "price" .Price}}</span></a>
{{if .HasOptions}}<a class="button add_to_cart_button" rel="nofollow" href="ORIGIN{{.Path}}">Select options</a>{{else}}<a class="button add_to_cart_button ajax_add_to_cart" rel="nofollow" href="?add-to-cart={{.ID}}" data-product_id="{{.ID}}" data-product_sku="{{.SKU}}">Add to cart</a>{{end}}</li>{{end}}</ul>{{end}}`
