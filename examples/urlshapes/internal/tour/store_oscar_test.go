package tour

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
)

// django-oscar with its stock templates: a language prefix, name_number for
// products and categories, reviews below products, and no structured data.
func TestStoreOscar(t *testing.T) {
	store, labels := oscarStore()
	score(t, store, "/en-gb/search/?q={term+}", labels)
}

func oscarStore() (http.Handler, []label) {
	s := newMockStore(mockPlatform{
		catalogue: `
Books > Fiction > Crime: The Salt Ledger, Nine Locked Doors, A Death at Low Tide, The Quiet Witness, Flat 12, +The Last Alibi
Books > Fiction > Science Fiction: Orbit of Glass, The 2140 Accord, Dark Blue Horizon, Seed Ship, The Slow Signal
Books > Non-Fiction > Cookery: Bread at Home, 100 Soups, The Pickle Year, One Pan Suppers, +Winter Puddings
Books > Non-Fiction > History: Canals and Kings, The Wool Road, 1848 in Letters, Maps of the North, A Short History of Tea
Stationery > Notebooks: A5 Dotted Notebook, Pocket Journal, Reading Log, Sketch Pad, Weekly Planner
Stationery > Pens: Brass Fountain Pen, Fineliner Set, Sepia Ink, Pencil Tin, +Dip Pen
Clothing > Shirts: Bookworm T-Shirt, Library Shirt, Comma Tee, Footnote Sweatshirt
Gifts: Gift Voucher, Leather Bookmark, Oak Bookends, Reading Lamp, Canvas Book Bag, Literary Mug, Map Jigsaw, Gift Wrap
Books > +Poetry: River Sonnets, Small Hours`,
		firstCategoryID: 1, firstID: 7, perPage: 12, markup: oscarMarkup,
		categoryPath: func(c *mockItem) string {
			return fmt.Sprintf("/en-gb/catalogue/category%s_%d/", strings.TrimSuffix(c.nestedPath(), "/"), c.ID)
		},
		productPath: func(p *mockItem) string { return fmt.Sprintf("/en-gb/catalogue/%s_%d/", p.Slug, p.ID) },
	})
	s.pages["/en-gb/catalogue/"] = mockPage{View: "category", Title: "All products", List: s.Products}
	s.add("home", "/en-gb/ Welcome")
	s.add("text", "/en-gb/about/ About us", "/en-gb/delivery/ Delivery", "/en-gb/contact/ Contact", "/en-gb/terms/ Terms", "/en-gb/offers/ Offers",
		"/en-gb/basket/ Basket", "/en-gb/checkout/ Checkout", "/en-gb/accounts/login/ Login or register", "/en-gb/password-reset/ Password reset")
	for _, p := range s.allProducts {
		for _, below := range []string{"reviews/", "reviews/add/"} {
			s.pages[p.Path+below] = mockPage{View: "review", Title: "Reviews of " + p.Name, Item: p}
		}
	}
	s.files["/robots.txt"] = mockRobots("/*/basket/ /*/checkout/ /*/accounts/ /*/dashboard/")
	s.files["/sitemap.xml"] = mockSitemap("sitemap", s.addSitemap("/sitemap-static-en-gb.xml", []*mockItem{{Path: "/en-gb/"}}),
		s.addSitemap("/sitemap-products-en-gb.xml", s.Products), s.addSitemap("/sitemap-categories-en-gb.xml", s.Categories))

	handler := s.handler(func(w http.ResponseWriter, r *http.Request) {
		page := s.pages[r.URL.Path]
		switch r.URL.Path {
		case "/":
			http.Redirect(w, r, "/en-gb/", http.StatusFound)
			return
		case "/en-gb/search/":
			page = mockSearch(s.Products, r.FormValue("q"))
		}
		s.render(w, r, "page", page, mockPagingByQuery(r.URL, "page", "sort_by"))
	})

	labels := slices.Concat(s.productLabels(numberID),
		kindLabels("category", `/en-gb/catalogue/ /en-gb/catalogue/?page=3 /en-gb/catalogue/category/books_1/?page=2
			/en-gb/catalogue/category/books/fiction_2/?q=&sort_by=price-asc /en-gb/catalogue/category/books_1/?utm_source=newsletter
			/en-gb/catalogue/category/books/fiction/crime_3/?selected_facets=product_class_exact%3ABook`),
		kindLabels("other", `/ /en-gb/ /en-gb/about/ /en-gb/delivery/ /en-gb/contact/ /en-gb/terms/ /en-gb/basket/ /en-gb/checkout/
			/en-gb/accounts/login/ /en-gb/accounts/login/?next=/en-gb/checkout/ /en-gb/password-reset/ `+
			s.Products[4].Path+"reviews/ "+s.Products[9].Path+"reviews/add/ "+s.Products[20].Path+"reviews/add/"))
	for _, c := range s.allCategories {
		labels = append(labels, label{c.Path, "category", ""})
	}
	for _, term := range []string{"bread", "fountain pen", "shirt", "the wool road", "1848", "brontë", "cook's", "notebook a5"} {
		labels = append(labels, label{"/en-gb/search/?q=" + url.QueryEscape(term), "search", term})
	}
	return handler, append(labels, label{"/en-gb/search/?q=e&page=2", "search", "e"}, label{"/en-gb/search/?q=map&sort_by=newest", "search", "map"})
}

const oscarMarkup = `{{define "buy"}}<form action="/en-gb/basket/add/{{.ID}}/" method="post"><input type="hidden" name="csrfmiddlewaretoken" value="k3Jx9"><input type="hidden" name="quantity" value="1">
<button type="submit" class="btn btn-primary">Add to basket</button></form>{{end}}
{{- define "pods"}}<ol class="row list-unstyled" style="display:flex;flex-wrap:wrap;gap:20px">{{range .}}<li class="col-lg-3"><article class="product_pod">
<div class="image_container"><a href="{{.Path}}"><img class="img-thumbnail" src="/media/cache/{{.ID}}.jpg" alt="{{.Name}}"></a></div><h3><a href="{{.Path}}" title="{{.Name}}">{{.Name}}</a></h3>
<div class="product_price"><p class="price_color">£{{.Price}}.99</p><p class="instock availability">In stock</p>{{template "buy" .}}</div></article></li>{{end}}</ol>{{end}}
{{- define "tree"}}<ul class="nav-list">{{range .}}<li><a href="{{.Path}}">{{.Name}}</a>{{with .Children}}{{template "tree" .}}{{end}}</li>{{end}}</ul>{{end -}}
<!DOCTYPE html><html lang="en-gb"><head>` + mockStyle + `<title>{{.Title}} | Quire Books</title><meta name="robots" content="NOARCHIVE,NOCACHE"></head><body id="default">
<header class="header"><a href="/en-gb/accounts/login/" id="login_link">Login or register</a> <a class="h1" href="/en-gb/">Quire Books</a>
<div class="basket-mini">Basket total: £0.00 <a class="btn" href="/en-gb/basket/">View basket</a></div>
<nav class="navbar"><div class="dropdown"><a href="#" class="dropdown-toggle" onclick="this.nextElementSibling.hidden^=1;return false">Browse store</a><div class="dropdown-menu" hidden>
<a class="dropdown-item" href="/en-gb/catalogue/">All products</a>{{range .Store.Top}} <a class="dropdown-item" href="{{.Path}}">{{.Name}}</a>{{range .Children}} <a class="dropdown-item" href="{{.Path}}">{{.Name}}</a>{{end}}{{end}}
<a class="dropdown-item" href="/en-gb/offers/">Offers</a></div></div>
<form method="get" action="/en-gb/search/" class="form-inline"><input type="search" name="q" id="id_q" placeholder="Search" value="{{.Term}}"><button type="submit">Search</button></form></nav></header>
<div class="container page"><nav aria-label="breadcrumb"><ol class="breadcrumb"><li><a href="/en-gb/">Home</a></li>
{{with .Item}}{{range .Parent.Trail}}<li class="breadcrumb-item"><a href="{{.Path}}">{{.Name}}</a></li>{{end}}{{end}}<li class="active">{{.Title}}</li></ol></nav>
{{if eq .View "home"}}<h1>Welcome</h1><h2>Staff picks</h2>{{template "pods" .Store.Featured}}
{{else if eq .View "product"}}{{with .Item}}<article class="product_page"><img src="/media/cache/{{.ID}}.jpg" alt="{{.Name}}"><div class="product_main"><h1>{{.Name}}</h1>
<p class="price_color">£{{.Price}}.99</p><p class="instock availability">In stock (14 available)</p><a id="write_review" href="{{.Path}}reviews/add/#addreview">Write a review</a>{{template "buy" .}}</div>
<h2>Product Information</h2><table class="table"><tr><th>UPC</th><td>978190{{add 4410000 .ID}}</td></tr><tr><th>Price (incl. tax)</th><td>£{{.Price}}.99</td></tr></table>
<h2>Customer Reviews</h2>{{if .HasOptions}}<a href="{{.Path}}reviews/">See all reviews</a>{{end}}<h2>Recommended items</h2>{{template "pods" first 3 .Related}}</article>{{end}}
{{else if eq .View "review"}}<h1>{{.Title}}</h1><a href="{{.Item.Path}}">{{.Item.Name}}</a><form method="post"><input name="title"><textarea name="body"></textarea><button>Save review</button></form>
{{else if or (eq .View "category") (eq .View "search")}}<aside>{{if eq .View "category"}}<h4>Show results for</h4><div class="side_categories">{{template "tree" .Store.Top}}</div>{{end}}</aside>
<h1>{{if .Term}}Products matching "{{.Term}}"{{else}}{{.Title}}{{end}}</h1><form method="get"><input type="hidden" name="q" value="{{.Term}}"><label for="id_sort_by">Sort by</label>
<select name="sort_by" id="id_sort_by" onchange="this.form.submit()"><option value="relevancy">Relevancy<option value="price-asc">Price low to high<option value="newest">Newest</select></form>
{{template "pods" .List}}{{if not .List}}<p class="nonefound">No products found.</p>{{end}}
{{if .Pager}}<ul class="pagination"><li>Page {{.Number}} of {{len .Pager}}</li>{{if lt .Number (len .Pager)}}<li><a class="page-link" href="{{index .Pager .Number}}">next</a></li>{{end}}</ul>{{end}}
{{else}}<div class="page-header"><h1>{{.Title}}</h1></div><p>We are an independent bookshop by the river.</p>{{end}}</div>
<footer class="footer"><ul><li><a href="/en-gb/about/">About us</a></li><li><a href="/en-gb/delivery/">Delivery</a></li><li><a href="/en-gb/contact/">Contact</a></li></ul></footer></body></html>`
