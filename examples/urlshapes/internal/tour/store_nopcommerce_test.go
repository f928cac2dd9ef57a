package tour

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"testing"
)

func TestStoreNopCommerce(t *testing.T) {
	store, labels := nopStore()
	score(t, store, "/search?q={term}", labels)
}

// nopStore imitates nopCommerce 4.60. Products, categories, makers, tags, posts
// and topics are all /name, and share one sitemap. There are no canonical links.
// A category with subcategories lists only those, and robots.txt disallows the search.
func nopStore() (http.Handler, []label) {
	flat := func(it *mockItem) string { return "/" + it.Slug }
	s := newMockStore(mockPlatform{
		catalogue: `
Guitars > Electric Guitars: Halden S-200 Sunburst, Halden T-Style Dark Blue, Corvo Semi Hollow, Corvo 7 String, Junior Electric Pack, Baritone Special, Offset 65 Reissue, Travel Electric
Guitars > Acoustic Guitars: Dreadnought D-18, Parlour Mahogany, Classical Student, Jumbo 12 String, Cutaway Electro Acoustic
Guitars > Basses: Precision Four, Five String Active Bass, Short Scale Bass, Fretless Bass
Keyboards > Digital Pianos: Stage Piano 88, Home Piano Rosewood, Portable Piano 61, Sustain Pedal
Keyboards > Synthesizers: Monosynth One, Poly 8 Desktop, Pocket Sequencer, Midi Controller 49
Studio > Microphones: Dynamic Vocal Mic, Large Diaphragm Condenser, Ribbon Mic R2, USB Podcast Mic, Lavalier Kit, Pop Filter, Boom Stand
Studio > Headphones: Closed Back Monitors, Open Back Reference, In Ear Monitors
Drums: Five Piece Shell Pack, Maple Snare 14, Electronic Kit, Cajon, Ride Cymbal 20, Hickory Sticks 5A, Practice Pad
Sheet Music: Easy Piano Classics, Jazz Standards Volume 1, Guitar Method, Manuscript Pad
Merchandise: Tour T-Shirt, 25 Virtual Gift Card, 50 Physical Gift Card, Pick Tin`,
		firstCategoryID: 1, firstID: 1, perPage: 6, markup: nopMarkup,
		brands:       []string{"Halden", "Corvo", "Brightwater Audio"},
		categoryPath: flat, productPath: flat, brandPath: flat,
	})
	s.Posts = s.add("post", "/how-to-restring-a-guitar How to restring a guitar", "/a-home-studio-on-a-budget A home studio on a budget")
	news := s.add("post", "/our-new-showroom-is-open Our new showroom is open", "/winter-lessons-2027 Winter lessons 2027")
	topics := s.add("topic", "/about-us About us", "/shipping-returns Shipping & returns", "/privacy-notice Privacy notice", "/conditions-of-use Conditions of Use")
	tags := s.add("tag", "/beginner beginner", "/vintage vintage", "/compact compact")
	s.add("topic", "/cart Shopping cart", "/wishlist Wishlist", "/login Sign in", "/register Register", "/customer/info My account", "/order/history Orders",
		"/passwordrecovery Password recovery", "/compareproducts Compare products", "/recentlyviewedproducts Recently viewed products", "/onepagecheckout Checkout")
	s.add("blog", "/blog/tag/guitar Posts tagged guitar", "/blog/month/2026/11 Posts of November")
	s.add("tag", "/newproducts New products")
	s.add("sitemap", "/sitemap Sitemap")
	newest := slices.Clone(s.Products)
	slices.Reverse(newest)
	s.addSitemap("/sitemap.xml", mockHome, s.add("search", "/search Search"), s.add("topic", "/contactus Contact us"), s.add("news", "/news News"), s.add("blog", "/blog Blog"),
		s.Categories, s.Brands, newest, tags, news, s.Posts, topics)
	s.files["/robots.txt"] = mockRobots(`/admin /addproducttocart/catalog/ /cart$ /checkout /compareproducts /customer/info /login /onepagecheckout /order/history
		/recentlyviewedproducts /search? /shoppingcart/* /wishlist`) + "Sitemap: ORIGIN/sitemap.xml\n"
	for _, p := range s.Products {
		s.add("topic", fmt.Sprintf("/productreviews/%d Product reviews for %s", p.ID, p.Name))
	}

	store := s.handler(func(w http.ResponseWriter, r *http.Request) {
		page, name, u := s.pages[r.URL.Path], "page", *r.URL
		switch {
		case u.Path == "/catalog/searchtermautocomplete":
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, "[]")
			return
		case u.Path == "/category/products":
			for _, c := range s.Categories {
				if strconv.Itoa(c.ID) == r.FormValue("categoryId") {
					q := u.Query()
					q.Del("categoryId")
					page, name, u.Path, u.RawQuery = s.pages[c.Path], "results", c.Path, q.Encode()
				}
			}
		case page.View == "search":
			page = mockSearch(s.Products, r.FormValue("q"))
		case page.View == "tag":
			page.List = s.Featured()
		case page.View == "news" || page.View == "home":
			page.List = news
		case page.View == "category" && len(page.Item.Children) > 0:
			page.List = nil
		}
		s.render(w, r, name, page, mockPagingByQuery(&u, "pagenumber", "orderby"))
	})
	return store, slices.Concat(s.productLabels(slugID), []label{
		{"/travel-electric", "product", "travel-electric"},
		{"/halden-t-style-dark-blue", "product", "halden-t-style-dark-blue"},
		{"/cajon?updatecartitemid=412", "product", "cajon"},
		{"/pop-filter", "product", "pop-filter"},
		{"/25-virtual-gift-card", "product", "25-virtual-gift-card"},
		{"/guitar-method?affiliateid=3", "product", "guitar-method"},
		{"/poly-8-desktop", "product", "poly-8-desktop"},
		{"/search?q=ukulele", "search", "ukulele"},
		{"/search?q=bass+strings", "search", "bass strings"},
		{"/search?q=piano", "search", "piano"},
		{"/search?q=1%2F4+jack", "search", "1/4 jack"},
		{"/search?q=Halden", "search", "Halden"},
		{"/search?q=mic&cid=0&mid=0&advs=false&isc=false&sid=false", "search", "mic"},
		{"/search?advs=true&cid=1&isc=true&mid=0&q=electric&sid=true", "search", "electric"},
		{"/search?q=monitors&viewmode=list&orderby=10&pagesize=6", "search", "monitors"},
	}, kindLabels("category", `
		/guitars /keyboards /studio /drums /sheet-music /merchandise /electric-guitars /basses /synthesizers /headphones
		/electric-guitars?pagenumber=2 /microphones?viewmode=grid&orderby=10&pagesize=6&pagenumber=2 /acoustic-guitars?orderby=11
		/digital-pianos?viewmode=list&orderby=0&pagesize=9 /drums?price=0-100 /basses?specs=4,7&ms=2 /guitars?utm_source=facebook&utm_medium=cpc`,
	), kindLabels("other", `
		/ /?utm_source=newsletter /about-us /shipping-returns /conditions-of-use /contactus /blog /news /how-to-restring-a-guitar
		/our-new-showroom-is-open /blog/tag/guitar /blog/month/2026/11 /cart /wishlist /login?returnUrl=%2Fdrums /register?returnUrl=%2F /customer/info /sitemap`))
}

const nopMarkup = `<!doctype html><html lang="en" class="html-{{if eq .View "product"}}product-details{{else if eq .View "brand"}}manufacturer{{else}}{{.View}}{{end}}-page"><head>` + mockStyle + `<title>Fretwork Music. {{.Title}}</title>
<style>.item-grid,.top-menu,.header-links ul,.breadcrumb ul,.pager ul,.footer ul{display:flex;flex-wrap:wrap;gap:20px} .item-box{width:200px} .top-menu .sublist{display:none;position:absolute;background:#fff} .top-menu li:hover .sublist{display:block} .side-2{float:left;width:200px;min-height:500px} .footer{clear:both}</style>
<meta name="generator" content="nopCommerce">{{if eq .View "product"}}<meta property="og:type" content="product"><meta property="og:title" content="{{.Title}}"><meta property="og:url" content="ORIGIN{{.Item.Path}}">{{end}}</head>
<body><div class="master-wrapper-page"><div class="header"><div class="header-links"><ul><li><a class="ico-register" href="/register?returnUrl={{.URL.Path}}">Register</a><li><a class="ico-login" href="/login?returnUrl={{.URL.Path}}">Log in</a><li><a href="/wishlist">Wishlist (0)</a><li id="topcartlink"><a href="/cart">Shopping cart (0)</a></ul></div>
<div class="header-logo"><a href="/">Fretwork Music</a></div><div class="search-box store-search-box"><form id="small-search-box-form" action="/search" method="get"><input id="small-searchterms" class="search-box-text" type="text" name="q" placeholder="Search store" aria-label="Search store" autocomplete="off"><button type="submit" class="search-box-button">Search</button></form></div></div>
<div class="header-menu"><ul class="top-menu">{{range .Store.Top}}<li><a href="{{.Path}}">{{.Name}}</a>{{with .Children}}<ul class="sublist first-level">{{range .}}<li><a href="{{.Path}}">{{.Name}}</a>{{end}}</ul>{{end}}</li>{{end}}</ul></div>
<div class="master-wrapper-content">{{if eq .View "product" "category"}}<div class="breadcrumb"><ul itemscope itemtype="http://schema.org/BreadcrumbList"><li><a href="/">Home</a> /
{{range $i, $c := .Item.Trail}}<li itemprop="itemListElement" itemscope itemtype="http://schema.org/ListItem">{{if eq . $.Item}}<strong class="current-item" itemprop="name">{{.Name}}</strong><span itemprop="item" itemscope itemtype="http://schema.org/Thing" id="{{.Path}}"></span>{{else}}<a itemprop="item" href="{{.Path}}"><span itemprop="name">{{.Name}}</span></a> /{{end}}<meta itemprop="position" content="{{add $i 1}}">{{end}}</ul></div>{{end}}
{{if eq .View "home"}}<div class="page home-page"><h2>Welcome to our store</h2><div class="home-page-category-grid">{{template "tiles" first 3 .Store.Top}}</div><div class="product-grid"><strong>Featured products</strong>{{template "list" first 4 .Store.Featured}}</div><strong>News</strong>{{template "posts" .List}}<a href="/news">View News Archive</a></div>
{{else if eq .View "product"}}{{with .Item}}<div class="page product-details-page"><form id="product-details-form" method="post" action="{{.Path}}">
<div itemscope itemtype="http://schema.org/Product"><meta itemprop="name" content="{{.Name}}"><meta itemprop="sku" content="{{.SKU}}"><div itemprop="offers" itemscope itemtype="http://schema.org/Offer"><meta itemprop="url" content="ORIGIN{{.Path}}"><meta itemprop="price" content="{{.Price}}.00"><meta itemprop="priceCurrency" content="USD"></div></div>
<div class="product-essential" data-productid="{{.ID}}"><img src="/images/thumbs/0000{{.ID}}_{{.Slug}}_550.jpg" alt="Picture of {{.Name}}"><div class="product-name"><h1>{{.Name}}</h1></div><a href="/productreviews/{{.ID}}">Be the first to review this product</a>
<div class="manufacturers">Manufacturer: <a href="{{.Brand.Path}}">{{.Brand.Name}}</a></div><div class="sku">SKU: <span class="value">{{.SKU}}</span></div><div class="product-price"><span id="price-value-{{.ID}}">${{.Price}}.00</span></div>
<input type="text" class="qty-input" name="addtocart_{{.ID}}.EnteredQuantity" value="1" aria-label="Enter a quantity"><button type="button" class="add-to-cart-button" onclick="post('/addproducttocart/details/{{.ID}}/1')">Add to cart</button><button type="button">Add to wishlist</button><button type="button">Email a friend</button></div>
<div class="product-tags-box"><a class="producttag" href="/beginner">beginner</a></div><div class="related-products-grid product-grid"><strong>Related products</strong>{{template "list" first 4 .Related}}</div></form></div>{{end}}
{{else}}<div class="side-2"><div class="block block-category-navigation"><strong>Categories</strong><ul class="list">{{range .Store.Top}}<li><a href="{{.Path}}">{{.Name}}</a>{{if and $.Item (eq . (index $.Item.Trail 0))}}<ul class="sublist">{{range .Children}}<li><a href="{{.Path}}">{{.Name}}</a>{{end}}</ul>{{end}}</li>{{end}}</ul></div>
<div class="block block-manufacturer-navigation"><strong>Manufacturers</strong><ul class="list">{{range .Store.Brands}}<li><a href="{{.Path}}">{{.Name}}</a>{{end}}</ul></div><div class="block block-popular-tags"><strong>Popular tags</strong><ul><li><a href="/beginner">beginner</a><li><a href="/compact">compact</a><li><a href="/vintage">vintage</a></ul></div></div>
<div class="center-2"><div class="page"><div class="page-title"><h1>{{.Title}}</h1></div>
{{if eq .View "category" "brand" "tag" "search"}}{{with .Item}}<div class="category-grid sub-category-grid">{{template "tiles" .Children}}</div>{{else}}<form method="get" action="/search"><label>Search keyword: <input class="search-text" type="text" name="q" value="{{.Term}}"></label><label><input type="checkbox" name="advs" value="true">Advanced search</label><button type="submit">Search</button></form>{{end}}
{{if .List}}<div class="product-selectors">Sort by <select id="products-orderby" name="products-orderby" aria-label="Select product sort order"><option value="0">Position<option value="5">Name: A to Z<option value="10">Price: Low to High<option value="15">Created on</select></div>{{end}}<div class="products-wrapper">{{template "results" .}}</div>
{{else if eq .View "blog"}}{{template "posts" .Store.Posts}}<a href="/blog/tag/guitar">guitar</a> <a href="/blog/month/2026/11">November (2)</a>{{else if eq .View "news"}}{{template "posts" .List}}
{{else if eq .View "sitemap"}}<ul>{{range .Store.Categories}}<li><a href="{{.Path}}">{{.Name}}</a>{{end}}{{range .Store.Brands}}<li><a href="{{.Path}}">{{.Name}}</a>{{end}}</ul>
{{else}}<div class="page-body"><p>Every instrument is set up in our workshop before it leaves.</p></div>{{end}}</div></div>{{end}}</div>
<div class="footer"><strong>Information</strong><ul><li><a href="/sitemap">Sitemap</a><li><a href="/shipping-returns">Shipping &amp; returns</a><li><a href="/privacy-notice">Privacy notice</a><li><a href="/conditions-of-use">Conditions of Use</a><li><a href="/about-us">About us</a><li><a href="/contactus">Contact us</a></ul>
<strong>Customer service</strong><ul><li><a href="/search">Search</a><li><a href="/news">News</a><li><a href="/blog">Blog</a><li><a href="/recentlyviewedproducts">Recently viewed products</a><li><a href="/compareproducts">Compare products list</a><li><a href="/newproducts">New products</a></ul>
<strong>My account</strong><ul><li><a href="/customer/info">My account</a><li><a href="/order/history">Orders</a><li><a href="/cart">Shopping cart</a></ul><input type="email" name="NewsletterEmail" placeholder="Enter your email here..."><button type="button">Subscribe</button></div></div>
<script>
const post = address => fetch(address, {method: 'POST'}).catch(() => {}), categoryID = {{if eq .View "category"}}{{.Item.ID}}{{else}}0{{end}};
let wait;
document.querySelector('#small-searchterms').addEventListener('input', e => {
  clearTimeout(wait);
  if (e.target.value.length > 2) wait = setTimeout(() => fetch('/catalog/searchtermautocomplete?term=' + encodeURIComponent(e.target.value)).catch(() => {}), 500);
});
document.querySelector('#products-orderby')?.addEventListener('change', e => {
  const q = new URLSearchParams(location.search);
  q.set('viewmode', 'grid'); q.set('orderby', e.target.value); q.set('pagesize', 6); q.delete('pagenumber');
  if (!categoryID) { location.search = q; return; }
  history.replaceState(null, '', '?' + q);
  fetch('/category/products?categoryId=' + categoryID + '&' + q).then(r => r.text()).then(t => document.querySelector('.products-wrapper').innerHTML = t, () => {});
});
</script></body></html>
{{define "results"}}<div class="product-grid">{{template "list" .List}}</div><div class="pager"><ul>{{range $i, $link := .Pager}}{{if eq (add $i 1) $.Number}}<li class="current-page"><span>{{$.Number}}</span>{{else}}<li class="individual-page"><a href="{{$link}}">{{add $i 1}}</a>{{end}}{{end}}{{if lt .Number (len .Pager)}}<li class="next-page"><a href="{{index .Pager .Number}}">Next</a>{{end}}</ul></div>{{end}}
{{define "posts"}}{{range .}}<div class="post"><a class="post-title" href="{{.Path}}">{{.Name}}</a><p>Notes from the shop floor.</p><a class="read-more" href="{{.Path}}">details</a></div>{{end}}{{end}}
{{define "tiles"}}<div class="item-grid">{{range .}}<div class="item-box"><h2 class="title"><a href="{{.Path}}" title="Show products in category {{.Name}}">{{.Name}}</a></h2><a href="{{.Path}}"><img src="/images/thumbs/{{.Slug}}_450.jpg" alt="Picture for category {{.Name}}"></a></div>{{end}}</div>{{end}}
{{define "list"}}<div class="item-grid">{{range .}}<div class="item-box"><div class="product-item" data-productid="{{.ID}}"><div class="picture"><a href="{{.Path}}" title="Show details for {{.Name}}"><img src="/images/thumbs/0000{{.ID}}_{{.Slug}}_415.jpg" alt="Picture of {{.Name}}"></a></div>
<div class="details"><h2 class="product-title"><a href="{{.Path}}">{{.Name}}</a></h2><div class="add-info"><div class="prices"><span class="price actual-price">${{.Price}}.00</span></div><button type="button" class="product-box-add-to-cart-button" onclick="post('/addproducttocart/catalog/{{.ID}}/1/1')">Add to cart</button></div></div></div></div>{{end}}</div>{{end}}`
