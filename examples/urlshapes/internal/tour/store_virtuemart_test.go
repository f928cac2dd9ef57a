package tour

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// VirtueMart on Joomla, with friendly addresses: products end in -detail below
// their categories, a list's order and range are parts of its path, a search
// is a category view with a keyword, and there is no sitemap.
func TestStoreVirtueMart(t *testing.T) {
	store, labels := virtuemartStore()
	score(t, store, "/shop/search.html?keyword={term+}&limitstart=0&option=com_virtuemart&view=category&virtuemart_category_id=0", labels)
}

// virtuemartList splits a list's path into its base, its order and its first row.
var virtuemartList = regexp.MustCompile(`^(.*?)((?:/by,\w+)?(?:/dirDesc)?)(?:/results,(\d+)-\d+)?\.html$`)

func virtuemartStore() (http.Handler, []label) {
	base := func(it *mockItem) string { return "/shop" + strings.TrimSuffix(it.nestedPath(), "/") }
	s := newMockStore(mockPlatform{
		catalogue: `
Garden Tools > Hand Tools: Ash Trowel, Weeding Fork, Bypass Pruner, Folding Saw, Dibber, Onion Hoe, Bulb Planter, Grafting Knife, Hedge Shears, Hand Rake, Widger, +Daisy Grubber
Garden Tools > Digging: Border Spade, Digging Fork, Round Shovel, Mattock, Edging Iron
Power Tools > Mowers: Push Mower 38, Cordless Mower, Mulching Blade, Grass Box, +Robot Mower
Power Tools > Trimmers: Line Trimmer, Pole Pruner, Hedge Cutter, Spare Spool
Watering > Hoses: Garden Hose 25m, Soaker Hose, Wall Reel, Brass Nozzle, Tap Connector, +Drip Kit
Watering > Cans: Galvanised Can, Dark Blue Can, Indoor Can, Fine Rose
Workwear: Flannel Shirt, Leather Gloves, Canvas Apron, Rubber Boots, Knee Pads, Straw Hat, Gift Voucher
Watering > +Pumps: Barrel Pump, Pond Pump`,
		brands: []string{"Greenfeld", "Holt", "Terrano"}, firstCategoryID: 1, firstID: 64, perPage: 9, markup: virtuemartMarkup,
		categoryPath: func(c *mockItem) string { return base(c) + ".html" },
		productPath:  func(p *mockItem) string { return base(p) + "-detail.html" },
		brandPath:    func(b *mockItem) string { return "/shop/manufacturer/" + b.Slug + ".html" },
	})
	s.add("home", "/shop.html Shop")
	s.Posts = s.add("text", "/news/12-spring-opening-hours.html Spring opening hours", "/news/14-sharpening-your-tools.html Sharpening your tools")
	s.add("news", "/news.html News")
	s.add("text", "/about-us.html About us", "/delivery.html Delivery", "/contact.html Contact", "/shop/vendor/tos.html Terms of service", "/shop/cart.html Cart",
		"/account.html Your account", "/component/users/ Password reset", "/news/17-winter-sale-dates.html Winter sale dates", "/index.php Ask a question")
	s.files["/robots.txt"] = mockRobots("/administrator/ /bin/ /cache/ /cli/ /components/ /includes/ /installation/ /language/ /layouts/ /libraries/ /logs/ /modules/ /plugins/ /tmp/")

	handler := s.handler(func(w http.ResponseWriter, r *http.Request) {
		page, paging := s.pages[r.URL.Path], mockPaging{}
		if m := virtuemartList.FindStringSubmatch(r.URL.Path); m != nil && page.View != "product" {
			page = s.pages[m[1]+".html"]
			query, term := "", r.FormValue("keyword")
			if m[1] == "/shop/search" {
				page, query = mockSearch(s.Products, term), "?keyword="+url.QueryEscape(term)
			} else if term != "" && page.View == "category" {
				page, query = mockSearch(page.List, term), "?keyword="+url.QueryEscape(term)
			}
			if page.View == "search" {
				page.Item = &mockItem{Path: m[1] + ".html"}
			}
			if page.Item != nil { // the template builds the links that sort from Slug
				item := *page.Item
				item.Slug, page.Item = m[1], &item
			}
			row, _ := strconv.Atoi(m[3])
			paging = mockPaging{strconv.Itoa(row/s.perPage + 1), m[2] != "", func(n int) string {
				return fmt.Sprintf("%s%s/results,%d-%d.html%s", m[1], m[2], (n-1)*s.perPage+1, n*s.perPage, query)
			}}
		}
		s.render(w, r, "page", page, paging)
	})

	labels := slices.Concat(s.productLabels(slugID),
		kindLabels("category", `/shop/garden-tools/results,10-18.html /shop/garden-tools/hand-tools/results,10-18.html /shop/workwear/by,product_price.html
			/shop/watering/hoses/dirDesc.html /shop/power-tools/mowers/by,product_name/dirDesc.html /shop/garden-tools/hand-tools/by,product_price/results,10-18.html
			/shop/watering/cans/by,product_sku.html?language=en-GB /shop/workwear.html?utm_source=newsletter /shop/garden-tools/digging/results,1-9.html`),
		kindLabels("other", `/ /about-us.html /delivery.html /contact.html /news.html /news/12-spring-opening-hours.html /news/14-sharpening-your-tools.html
			/news/17-winter-sale-dates.html /shop/vendor/tos.html /shop/cart.html /account.html /component/users/?view=reset /news.html?format=feed&type=rss`))
	for _, c := range s.allCategories {
		labels = append(labels, label{c.Path, "category", ""})
	}
	for _, term := range []string{"spade", "hose 25m", "gloves", "pole pruner", "Holt", "sécateur", "mower blade", "shirt"} {
		labels = append(labels, label{"/shop/search.html?keyword=" + url.QueryEscape(term) + "&limitstart=0&option=com_virtuemart&view=category&virtuemart_category_id=0", "search", term})
	}
	return handler, append(labels, label{"/shop/search/by,product_price.html?keyword=fork", "search", "fork"},
		label{"/shop/search/results,10-18.html?keyword=er", "search", "er"},
		label{"/shop/watering/hoses.html?keyword=brass&view=category&option=com_virtuemart&virtuemart_category_id=8", "search", "brass"},
		label{s.Products[3].Path + "?tmpl=component&print=1", "product", s.Products[3].Slug})
}

const virtuemartMarkup = `{{define "buy"}}<div class="product-price"><div class="PricesalesPrice vm-display">Sales price: <span class="PricesalesPrice">{{.Price}},00 €</span></div></div>
<form method="post" class="product js-recalculate" action="/shop.html"><input type="text" class="quantity-input" name="quantity[]" value="1" size="2"><input type="submit" name="addtocart" class="addtocart-button" value="Add to Cart">
<input type="hidden" name="virtuemart_product_id[]" value="{{.ID}}"><input type="hidden" name="option" value="com_virtuemart"><input type="hidden" name="view" value="cart"></form>{{end}}
{{- define "products"}}<div class="row" style="display:flex;flex-wrap:wrap;gap:20px">{{range .}}<div class="product vm-col vm-col-3"><div class="spacer product-container">
<a title="{{.Name}}" href="{{.Path}}"><img class="browseProductImage" src="/images/virtuemart/product/resized/{{.Slug}}.jpg" alt="{{.Name}}"></a><h2><a href="{{.Path}}">{{.Name}}</a></h2>
{{template "buy" .}}<a class="product-details" href="{{.Path}}">Product details</a></div></div>{{end}}</div>{{end}}
{{- define "categories"}}<div class="category-view" style="display:flex;gap:20px">{{range .}}<div class="category floatleft"><h2><a href="{{.Path}}">{{.Name}}<br><img src="/images/virtuemart/category/{{.Slug}}.jpg" alt=""></a></h2></div>{{end}}</div>{{end -}}
<!DOCTYPE html><html lang="en-gb"><head>` + mockStyle + `<title>{{.Title}}</title><meta name="generator" content="Joomla! - Open Source Content Management">
{{if or (eq .View "product") (eq .View "category")}}<link href="ORIGIN{{.Item.Path}}" rel="canonical">{{end}}</head><body class="site">
<header class="header"><a class="brand" href="/">Furrow Garden Supply</a><nav><ul class="nav menu"><li class="item-101"><a href="/">Home</a></li><li class="item-102"><a href="/shop.html">Shop</a></li>
<li><a href="/news.html">News</a></li><li><a href="/about-us.html">About us</a></li><li><a href="/contact.html">Contact</a></li><li><a href="/account.html">Your account</a></li></ul></nav>
<form action="/shop/search.html" method="get"><div class="search"><input name="keyword" id="mod_virtuemart_search" class="inputbox" type="text" value="Search..." onfocus="if(this.value==this.defaultValue)this.value=''"></div>
<input type="hidden" name="limitstart" value="0"><input type="hidden" name="option" value="com_virtuemart"><input type="hidden" name="view" value="category"><input type="hidden" name="virtuemart_category_id" value="0"></form></header>
<aside><div class="moduletable"><h3>Categories</h3><ul class="VMmenu">{{range .Store.Top}}<li><a href="{{.Path}}">{{.Name}}</a><ul class="menu">{{range .Children}}<li><a href="{{.Path}}">{{.Name}}</a></li>{{end}}</ul></li>{{end}}</ul></div>
<div class="vmCartModule">Cart empty <a href="/shop/cart.html" rel="nofollow">Show Cart</a></div><div class="moduletable"><h3>Manufacturers</h3>{{range .Store.Brands}}<a href="{{.Path}}">{{.Name}}</a><br>{{end}}</div>
<a href="/component/users/?view=reset">Forgot your password?</a></aside>
<main id="content" style="margin-left:210px"><ul class="breadcrumb" itemscope itemtype="https://schema.org/BreadcrumbList"><li><a class="pathway" href="/">Home</a></li>
{{with .Item}}{{range .Parent.Trail}}<li itemprop="itemListElement" itemscope itemtype="https://schema.org/ListItem"><a itemprop="item" class="pathway" href="{{.Path}}"><span itemprop="name">{{.Name}}</span></a></li>{{end}}{{end}}<li class="active">{{.Title}}</li></ul>
{{if eq .View "home"}}{{template "categories" .Store.Top}}<div class="featured-view"><h4>Featured Products</h4>{{template "products" .Store.Featured}}</div>
{{else if eq .View "product"}}{{with .Item}}<div class="product-container productdetails-view productdetails"><div class="product-neighbours">{{range first 1 .Related}}<a class="next-page" rel="next" href="{{.Path}}">{{.Name}}</a>{{end}}</div>
<div class="back-to-category"><a href="{{.Parent.Path}}">Back to: {{.Parent.Name}}</a></div><h1>{{.Name}}</h1><a class="printModal" rel="nofollow" href="{{.Path}}?tmpl=component&amp;print=1">Print</a>
<img src="/images/virtuemart/product/{{.Slug}}.jpg" alt="{{.Name}}">{{template "buy" .}}
<a class="ask-a-question" rel="nofollow" href="/index.php?option=com_virtuemart&amp;view=productdetails&amp;task=askquestion&amp;virtuemart_product_id={{.ID}}&amp;tmpl=component">Ask a question about this product</a>
<div class="manufacturer">Manufacturer: <a href="{{.Brand.Path}}">{{.Brand.Name}}</a></div><p>Built for years of hard use.</p></div>
<script type="application/ld+json">{"@context":"http://schema.org/","@type":"Product","name":{{.Name}},"sku":{{.SKU}},"offers":{"@type":"Offer","priceCurrency":"EUR","price":"{{.Price}}"}}</script>{{end}}
{{else if or (eq .View "category") (eq .View "search") (eq .View "brand")}}{{template "categories" .Item.Children}}<div class="browse-view">
<form action="{{.Item.Path}}" method="get" class="virtuemart_search"><input name="keyword" class="inputbox" type="text" value="{{.Term}}"><input type="submit" value="Search in shop">
<input type="hidden" name="view" value="category"><input type="hidden" name="option" value="com_virtuemart"><input type="hidden" name="virtuemart_category_id" value="{{.Item.ID}}"></form>
<div class="orderlistcontainer">Sort by <a href="{{.Item.Slug}}/dirDesc.html{{with .Term}}?keyword={{.}}{{end}}">Ordering +/-</a><div class="orderlist">
<a href="{{.Item.Slug}}/by,product_name.html{{with .Term}}?keyword={{.}}{{end}}">Product Name</a> <a href="{{.Item.Slug}}/by,product_price.html{{with .Term}}?keyword={{.}}{{end}}">Product Price</a></div></div>
<h1>{{.Title}}</h1>{{template "products" .List}}{{if not .List}}No result{{end}}<div class="vm-pagination">{{range $i, $p := .Pager}}<a class="pagenav" href="{{$p}}">{{add $i 1}}</a> {{end}}</div></div>
{{else if eq .View "news"}}<div class="blog">{{range .Store.Posts}}<h2><a href="{{.Path}}">{{.Name}}</a></h2><p>News from the yard.</p>{{end}}</div>
{{else}}<div class="item-page" itemscope itemtype="https://schema.org/Article"><h2 itemprop="headline">{{.Title}}</h2><p>A family firm, open six days a week.</p></div>{{end}}</main>
<footer><a href="/delivery.html">Delivery</a> <a href="/shop/vendor/tos.html">Terms of service</a></footer></body></html>`
