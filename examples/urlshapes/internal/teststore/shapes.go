package teststore

func form(action, name, hidden string) string {
	return `<form action="` + action + `"><input name="` + name + `" placeholder="Search">` + hidden + `</form>`
}

// scripted is a box that a button creates, with no form. code sees the typed words as term.
func scripted(code string) string {
	return `<button id=t aria-label="Open search">⌕</button><script>t.onclick = () => {
		t.insertAdjacentHTML("afterend", "<input id=box placeholder='What are you looking for?'>")
		box.onkeydown = e => { const term = box.value; if (e.key == "Enter") { ` + code + ` } } }</script>`
}

const demandware = "/on/demandware.store/Sites-Shop-Site/en_US"

// Shopify is a store with that platform's addresses, and a robots.txt that allows search.
var Shopify = Store{
	Name: "shopify", Markup: "json-ld", Sitemap: "named",
	Search: "/search?q={term}", Box: form("/search", "q", ""),
	Products: []string{"/products/{slug}", "/collections/{cat}/products/{slug}"}, ID: "{slug}",
	Category: []string{"/collections/{cat}"},
	Sort:     "sort_by=price-ascending", Filter: "filter.v.option.color=Red", Turn: "page=2",
	Others: []string{"/pages/{name}", "/blogs/news/{name}"},
	Also: map[string]string{
		"/search/suggest.json?q={term}": "search", "/collections/{cat}/red+wool": "category", "/fr/products/{slug}": "product",
		"/en-gb/collections/{cat}": "category", "/products/{slug}?variant={id}&q=hat": "product", "/products/{slug}.js": "other",
	},
}

// Known have the shapes of five platforms and two large retailers.
var Known = []Store{
	Shopify,
	{
		Name: "woocommerce", Markup: "json-ld", Sitemap: "named",
		Search: "/?s={term}&post_type=product", Box: form("/", "s", `<input type=hidden name=post_type value=product>`),
		Products: []string{"/product/{slug}/"}, ID: "{slug}",
		Category: []string{"/product-category/{cat}/"},
		Sort:     "orderby=price", Filter: "filter_color=red", Turn: "/page/2/",
		Others: []string{"/{name}/"},
		Also:   map[string]string{"/?s={term}": "search", "/product-category/{parent}/{cat}/": "category", "/?add-to-cart={id}": "other"},
	},
	{
		Name: "magento", Markup: "microdata", Sitemap: "single", Robots: "Disallow: /*?",
		Search: "/catalogsearch/result/?q={term}", Box: form("/catalogsearch/result/", "q", ""),
		Products: []string{"/{slug}.html", "/catalog/product/view/id/{n}"}, ID: "{n}",
		Category: []string{"/{cat}.html", "/catalog/category/view/id/{cid}"},
		Sort:     "product_list_order=price", Filter: "color=58", Turn: "p=2",
		Others: []string{"/{name}"},
		Also:   map[string]string{"/catalogsearch/result/index/?p=2&q={term}": "search"},
		Untold: []string{"/{slug}.html", "/{cat}.html"},
	},
	{
		Name: "bigcommerce", Markup: "og", Sitemap: "named", Robots: "Disallow: /search.php",
		Search: "/search.php?search_query={term}", Box: form("/search.php", "search_query", ""),
		Products: []string{"/{slug}/", "/products/{slug}/"}, ID: "{slug}",
		Category: []string{"/{cat}/", "/categories/{cat}/"},
		Sort:     "sort=priceasc", Filter: "_bc_fsnf=1&Color=Red", Turn: "page=2",
		Others: []string{"/{name}/"},
		Untold: []string{"/{slug}/", "/{cat}/"},
	},
	{
		Name: "salesforce", Markup: "json-ld", Sitemap: "single",
		Search: demandware + "/Search-Show?q={term}", Box: form(demandware+"/Search-Show", "q", ""),
		Products: []string{"/{slug}/{id}M.html", demandware + "/Product-Show?pid={id}M"}, ID: "{id}M",
		Category: []string{demandware + "/Search-Show?cgid={cat}"},
		Sort:     "srule=price-low-to-high", Filter: "prefn1=color&prefv1=Red", Turn: "start=12&sz=12",
		Others: []string{demandware + "/Page-Show?cid={name}", "/service/{name}.html"},
		Also: map[string]string{
			"/search?q={term}": "search", "/on/demandware.store/Sites-Shop-Site/fr_FR/Product-Show?pid={id}M": "product",
			demandware + "/Search-Show?cgid={cat}&q=": "category", demandware + "/Wishlist-Add?pid={id}M": "other",
		},
	},
	{
		Name:   "amazon",
		Search: "/s?k={term}", Box: form("/s", "k", ""),
		Products: []string{"/dp/{code}", "/{slug}/dp/{code}/ref=sr_1_{n}?keywords=shirt&qid=17"}, ID: "{code}",
		Category: []string{"/b?node={cid}"},
		Sort:     "s=price-asc-rank", Filter: "rh=p_89:Acme", Turn: "page=2",
		Others: []string{"/gp/help/{name}"},
		Also:   map[string]string{"/{slug}/dp/{code}": "product", "/dp/{code}/ref=nosim?th=1": "product", "/product-reviews/{code}": "other", "/s/ref=nb_sb?k={term}": "search"},
	},
	{
		Name: "walmart", Markup: "json-ld", Sitemap: "single",
		Search: "/search?q={term}", Box: scripted(`location = "/search?" + new URLSearchParams({q: term})`),
		Products: []string{"/ip/{slug}/{id}"}, ID: "{id}",
		Category: []string{"/browse/{parent}/{cat}/{cid}_1{cid}"},
		Sort:     "sort=price_low", Filter: "facet=color:Red", Turn: "page=2",
		Others: []string{"/help/{name}"},
		Also:   map[string]string{"/ip/{id}": "product", "/browse/{cat}/{cid}": "category", "/reviews/product/{id}": "other"},
	},
}

// Invented have shapes that none of the known stores has.
var Invented = []Store{
	{
		Name: "term in the path, id as a suffix", Markup: "json-ld",
		Search: "/find/{term-}", Box: scripted(`location = "/find/" + encodeURIComponent(term.replaceAll(" ", "-"))`),
		Products: []string{"/{slug}-p-{id}.html"}, ID: "{id}",
		Category: []string{"/{cat}-c-{cid}.html"},
		Sort:     "order=price", Filter: "colour=red", Turn: "pg=2",
		Others: []string{"/{name}.html"},
	},
	{
		Name: "term in the fragment, locale prefix", Home: "/de-de/", Markup: "og", Sitemap: "single",
		Search: "/de-de/#/suche/{term}", Box: scripted(`location = "/de-de/#/suche/" + encodeURIComponent(term)`),
		Products: []string{"/de-de/artikel/{slug}_{id}"}, ID: "{id}",
		Category: []string{"/de-de/sortiment/{parent}/{cat}"},
		Sort:     "sortierung=preis", Filter: "farbe=rot", Turn: "seite=2",
		Others: []string{"/de-de/info/{name}"},
		Also:   map[string]string{"/fr-ch/artikel/{slug}_{id}": "product", "/de-at/#/suche/{term}": "search", "/de-de/sortiment/{cat}": "category"},
	},
	{
		Name:   "one script for everything",
		Search: "/index.php?view=find&text={term}", Box: `<form action="/index.php"><input type=hidden name=view value=find><input name=text placeholder=Search></form>`,
		Products: []string{"/index.php?view=item&id={n}"}, ID: "{n}",
		Category: []string{"/index.php?view=list&id={cid}"},
		Sort:     "sort=price", Filter: "brand=acme", Turn: "page=2",
		Others: []string{"/index.php?view=info&id={name}"},
		Also:   map[string]string{"/index.php?id={n}&view=item": "product"},
	},
	{
		Name: "search by POST, ids as prefixes", Home: "/en/", Markup: "microdata", Sitemap: "single",
		Search: "/en/results/{term}", Box: `<form action="/en/lookup" method=post><input type=search name=words></form>`,
		Products: []string{"/en/{cat}/{n}-{slug}.html"}, ID: "{n}",
		Category: []string{"/en/{cid}-{cat}"},
		Sort:     "order=product.price.asc", Filter: "q=Color-Red", Turn: "page=2",
		Others: []string{"/en/content/{name}"},
		Also:   map[string]string{"/es/{cat}/{n}-{slug}.html": "product"},
	},
	{
		Name: "products under their categories", Sitemap: "single",
		Search: "/search-{term-}.html", Box: scripted(`location = "/search-" + encodeURIComponent(term.replaceAll(" ", "-")) + ".html"`),
		Products: []string{"/shop/{cat}/{slug}"}, ID: "{slug}",
		Category: []string{"/shop/{cat}"},
		Sort:     "sort=price", Filter: "colour=red", Turn: "page=2",
		Others: []string{"/{name}"},
	},
	{
		Name: "flat slugs, with a long number for a product", Markup: "og",
		Search: "/?query={term}", Box: form("/", "query", ""),
		Products: []string{"/{slug}-{id}"}, ID: "{id}",
		Category: []string{"/{cat}"},
		Sort:     "sort=price", Filter: "colour=red", Turn: "page=2",
		Others: []string{"/{name}"},
		Untold: []string{"/{cat}"},
	},
	{
		Name: "marker at the end", Home: "/us/en/", Markup: "json-ld", Sitemap: "named",
		Search: "/us/en/results?text={term}%3Arelevance", Box: scripted(`location = "/us/en/results?" + new URLSearchParams({text: term + ":relevance"})`),
		Products: []string{"/us/en/{parent}/{cat}/{slug}/p/{code}"}, ID: "{code}",
		Category: []string{"/us/en/{parent}/{cat}/c/{cid}"},
		Sort:     "sort=price", Filter: "/red", Turn: "page=1",
		Others: []string{"/us/en/{name}"},
		Also:   map[string]string{"/ca/fr/{slug}/p/{code}": "product", "/us/en/c/{cid}": "category"},
	},
	{
		Name: "name in the path, id in the query", Sitemap: "single",
		Search: "/catalog/list.aspx?kw={term}", Box: form("/catalog/list.aspx", "kw", ""),
		Products: []string{"/{slug}/detail.aspx?sku={code}"}, ID: "{code}",
		Category: []string{"/catalog/list.aspx?dept={cid}"},
		Sort:     "sortby=2", Filter: "size=m", Turn: "pagenum=2",
		Others: []string{"/info.aspx?topic={name}"},
	},
	{
		Name: "no marker at all", Sitemap: "single",
		Search: "/q/{term}/", Box: scripted(`location = "/q/" + encodeURIComponent(term) + "/"`),
		Products: []string{"/{parent}/{cat}/{slug}"}, ID: "{slug}",
		Category: []string{"/{parent}/{cat}"},
		Sort:     "sort=price", Filter: "colour=red", Turn: "page=2",
		Others: []string{"/customer-care/{name}"},
	},
	{
		Name: "id before the name", Markup: "json-ld",
		Search: "/browse?words={term}", Box: form("/browse", "words", ""),
		Products: []string{"/listing/{id}/{slug}"}, ID: "{id}",
		Category: []string{"/browse?aisle={cat}"},
		Sort:     "order=price", Filter: "max=20", Turn: "page=2",
		Others: []string{"/legal/{name}"},
		Also:   map[string]string{"/listing/{id}": "product"},
	},
	{
		Name: "a route in a parameter", Markup: "json-ld",
		Search: "/index.php?route=product/search&search={term}", Box: scripted(`location = "/index.php?route=product/search&" + new URLSearchParams({search: term})`),
		Products: []string{"/index.php?route=product/product&product_id={n}", "/index.php?route=product/product&path={cid}&product_id={n}"}, ID: "{n}",
		Category: []string{"/index.php?route=product/category&path={cid}"},
		Sort:     "sort=price", Filter: "colour=red", Turn: "page=2",
		Others: []string{"/index.php?route=information/information&information_id={name}"},
	},
	{
		Name: "a letter after the name", Markup: "json-ld", Sitemap: "single",
		Search: "/busca?ft={term}", Box: form("/busca", "ft", ""),
		Products: []string{"/{slug}/p"}, ID: "{slug}",
		Category: []string{"/{parent}/{cat}"},
		Sort:     "sort=price", Filter: "colour=red", Turn: "page=2",
		Others: []string{"/institucional/{name}"},
	},
	{
		Name: "tagged ids after a dash", Markup: "json-ld",
		Search: "/s?searchTerm={term}", Box: form("/s", "searchTerm", ""),
		Products: []string{"/p/{slug}/-/A-{id}"}, ID: "A-{id}",
		Category: []string{"/c/{cat}/-/N-x{cid}z"},
		Sort:     "sort=price", Filter: "colour=red", Turn: "page=2",
		Others: []string{"/l/{name}"},
	},
	{
		Name: "the id twice", Markup: "json-ld",
		Search: "/site/searchpage.jsp?st={term}", Box: form("/site/searchpage.jsp", "st", ""),
		Products: []string{"/site/{slug}/{id}.p?skuId={id}"}, ID: "{id}",
		Category: []string{"/site/{parent}/{cat}/abcat{cid}.c?id=abcat{cid}"},
		Sort:     "sort=price", Filter: "colour=red", Turn: "page=2",
		Others: []string{"/site/help/{name}"},
	},
	{
		Name: "a code as a suffix", Markup: "json-ld", Sitemap: "single",
		Search: "/catalogue/?q={term}", Box: form("/catalogue/", "q", ""),
		Products: []string{"/{slug}-{code}.html"}, ID: "{code}",
		Category: []string{"/{cat}/all/"},
		Sort:     "sort=price", Filter: "colour=red", Turn: "page=2",
		Others: []string{"/{name}.html"},
	},
	{
		Name: "a letter and a number", Markup: "json-ld", Sitemap: "single",
		Search: "/s/{term}/all", Box: scripted(`location = "/s/" + encodeURIComponent(term) + "/all"`),
		Products: []string{"/p{id}"}, ID: "{id}",
		Category: []string{"/c{cid}/{cat}"},
		Sort:     "sort=price", Filter: "colour=red", Turn: "page=2",
		Others: []string{"/{name}"},
	},
	{
		Name: "another alphabet", Markup: "json-ld", Sitemap: "single",
		Search: "/%D0%BF%D0%BE%D0%B8%D1%81%D0%BA?text={term}", Box: form("/поиск", "text", ""),
		Products: []string{"/товар/ёж-{slug}"}, ID: "ёж-{slug}",
		Category: []string{"/каталог/{cat}"},
		Sort:     "sort=price", Filter: "colour=red", Turn: "page=2",
		Others: []string{"/о-нас/{name}"},
	},
	{
		Name: "parameters as segments", Markup: "json-ld",
		Search: "/shop/find/keyword/{term}", Box: scripted(`location = "/shop/find/keyword/" + encodeURIComponent(term)`),
		Products: []string{"/shop/show/item/{code}/name/{slug}"}, ID: "{code}",
		Category: []string{"/shop/show/group/{cid}"},
		Sort:     "sort=price", Filter: "colour=red", Turn: "page=2",
		Others: []string{"/shop/show/text/{name}"},
	},
	{
		Name: "the homepage's parameters", Markup: "json-ld",
		Search: "/?find={term}", Box: form("/", "find", ""),
		Products: []string{"/?product={slug}"}, ID: "{slug}",
		Category: []string{"/?product_cat={cat}"},
		Sort:     "sort=price", Filter: "colour=red", Turn: "page=2",
		Others: []string{"/?page_id={name}"},
	},
	{
		Name: "a product under any category", Markup: "og", Sitemap: "named",
		Search: "/search?w={term}", Box: form("/search", "w", ""),
		Products: []string{"/{cat}/{slug}/"}, ID: "{slug}",
		Category: []string{"/categories/{cat}/"},
		Sort:     "sort=price", Filter: "colour=red", Turn: "page=2",
		Others: []string{"/{name}/", "/company/{name}/"},
	},
}
