package tour

// A scheme is the way in which a generated store writes its addresses. See [generated.fill] for the placeholders.
type scheme struct {
	product, id      string // a second address is the one that categories link to
	category         string
	turn, filter     string // a parameter, or END>NEW for a new end of the path
	search           string
	help, blog, post string
	others           string // more addresses that are none of the three kinds
	flat             bool   // some addresses do not show their kind
}

// Seeds take every fifth of these, so their number must be no multiple of 5.
var schemes = []scheme{
	{"/product/{slug}/", "{slug}", "/product-category/{path}/", ">page/2/", "filter_colour=red", "/?s={term}&post_type=product", "/{name}/", "/reading/", "/2025/05/{name}/", "/category/news/ /my-account/", false},
	{"/shop/{path}/{slug}/", "{slug}", "/range/{path}/", ">page/2/", "filter_colour=red", "/?s={term}", "/{name}/", "/blog/", "/{name}/", "/tag/wool/", false},
	{"/{slug}/", "{slug}", "/{path}/", "page=2", "Colour=Red", "/search.php?search_query={term}", "/{name}/", "/blog/", "/blog/{name}/", "/login.php", true},
	{"/product-page/{slug}", "{slug}", "/category/{cat}", "page=2", "Colour=Red", "/search?q={term}", "/{name}", "/blog", "/post/{name}", "/blog/categories/news /cart-page", false},
	{"/shop/p/{slug}", "{slug}", "/shop/{path}", "offset=12", "tag=red", "/search?q={term}", "/{name}", "/notes", "/notes/{name}", "/notes/tag/wool", false},
	{"/store/{Slug}-p{id}", "{id}", "/store/{Cat}-c9100{cid}", "offset=12", "attribute_Colour=Red", "/store/search?keyword={term}", "/{name}", "/blog", "/blog/{name}", "/store/cart /store/account /store/pages/terms", false},
	{"/{slug}/p", "{slug}", "/{path}", "page=2", ">/red?map=c,colour", "/{term}?_q={term}&map=ft", "/institucional/{name}", "/blog", "/blog/{name}", "/login", true},
	{"/shop/{slug}-{n} /shop/{slug}-{n}?category={cid}", "{n}", "/shop/category/{cat}-{cid}", ">/page/2", "attrib=1-2", "/shop?search={term}", "/{name}", "/blog", "/blog/news-1/{name}-{n}", "/shop/cart /shop/wishlist /web/login", false},
	{"/{slug}", "{slug}", "/{cat}", "pagenumber=2", "specs=4", "/search?q={term}", "/{name}", "/blog", "/{name}", "/productreviews/{n} /customer/info", true},
	{"/products/{slug}", "{slug}", "/taxons/{path}", "page=2", "limit=18", "/find?criteria%5Bvalue%5D={term}", "/page/{name}", "/stories", "/stories/{name}", "/products/{slug}/reviews/new", false},
	{"/products/{slug} /products/{slug}?taxon_id={cid}", "{slug}", "/t/categories/{path}", "page=2", "color=1", "/products?keywords={term}", "/{name}", "/posts", "/posts/{name}", "/orders/R123456", false},
	{"/product/{n}", "{n}", "/taxonomy/term/{cid}", "page=1", "f%5B0%5D=colour:red", "/search/node?keys={term}", "/node/{n}", "/articles", "/articles/{name}", "/user/7 /product/{n}/edit", false},
	{"/{path}/{slug}/", "{slug}", "/{path}/", ">page-2/", "features_hash=1-2", "/?subcats=Y&q={term}&dispatch=products.search", "/{name}/", "/blog/", "/blog/{name}/", "/profiles-add/", true},
	{"/index.php?main_page=product_info&products_id={n} /index.php?main_page=product_info&cPath={cids}&products_id={n}", "{n}", "/index.php?main_page=index&cPath={cids}", "page=2", "alpha_filter_id=65", "/index.php?main_page=search_result&keyword={term}", "/index.php?main_page={name}", "/index.php?main_page=news", "/index.php?main_page=page&id={n}", "/index.php?main_page=product_reviews&products_id={n} /index.php?main_page=index", false},
	{"/{Slug}-p/{sku}.htm", "{sku}", "/{Cat}-s/1{cid}.htm", "page=2", "show=30", "/SearchResults.asp?Search={term}", "/{name}.asp", "/articles.asp", "/Articles.asp?ID={n}", "/ReviewNew.asp?ProductCode={sku}", false},
	{"/{Slug}_p_{n}.html", "{n}", "/{Cat}_c_{cid}.html", ".html>-2.html", "viewall=1", "/search.asp?keyword={term}", "/{name}_ep_{n}.html", "/blog.asp", "/{name}_b_{n}.html", "/myaccount.asp", false},
	{"/Catalogue/{path}/{Slug}/p/{id}", "{id}", "/Catalogue/{path}/c/{cid}", "q=%3Arelevance&page=1", "q=%3Arelevance%3Acolour%3Ared", "/search/?text={term}", "/{name}", "/inspiration", "/inspiration/{name}", "/store-finder /my-account/order/{id}", false},
	{"/{path}/{Slug}.html", "{Slug}", "/{path}/", ">2/", "attrfilter=red", "/index.php?cl=search&searchparam={term}", "/{name}/", "/news/", "/news/{name}/", "/index.php?cl=basket", true},
	{"/{Slug}", "{Slug}", "/{Cat}", ">_s2", ">__red", "/search/?qs={term}", "/{name}", "/News", "/{name}", "/Warenkorb", true},
	{"/{slug}.html", "{slug}", "/{path}/", ">page2.html", "filter%5B%5D=12", "/search/{term}/", "/service/{name}/", "/blogs/news/", "/blogs/news/{name}/", "/service/ /compare/", true},
	{"/product/{slug}/{n}", "{n}", "/shop/{cat}/{cid}", "page=2", "limit=30", "/s/search?q={term}", "/{name}", "/s/stories", "/s/stories/{name}", "/s/cart", false},
	{"/produtos/{slug}/", "{slug}", "/{path}/", ">page/2/", "Color=Rojo", "/search/?q={term}", "/{name}/", "/blog/", "/blog/posts/{name}/", "/contacto/", true},
	{"/catalog/{cat}/{slug}/", "{slug}", "/catalog/{cat}/", "PAGEN_1=2", ">filter/colour-is-red/apply/", "/catalog/?q={term}", "/about/{name}/", "/news/", "/news/{name}/", "/personal/cart/ /catalog/compare/", false},
	{"/products/detail/{n}", "{n}", "/products/list?category_id={cid}", "pageno=2", "disp_number=40", "/products/list?category_id=&name={term}", "/help/{name}", "/topics", "/topics/{n}", "/mypage/history/{n}", false},
	{"/product/{slug}/{n}/ /product/{slug}/{n}/category/{cid}/display/1/", "{n}", "/category/{cat}/{cid}/", "page=2", "filter=red", "/product/search.html?keyword={term}", "/shopinfo/{name}.html", "/board/free/list.html", "/article/notice/1/{n}/", "/product/recent_view_product.html", false},
	{"/p/{Slug}/{n}", "{n}", "/c/{Cat}/{cid}", ">/2", ">/1/default/1/f_colour_4/1", "/searchquery/{term}/1", "/i/{name}/{n}", "/n/list", "/n/{n}", "/p/q/{n}/ask", false},
	{"/product-eng-{id}-{Slug}.html", "{id}", "/eng_m_{Cat}-1{cid}.html", "counter=1", "filter_traits=4", "/search.php?text={term}", "/{name}-cterms-eng-{n}.html", "/blog-eng.phtml", "/{name}-blog-eng-16900{n}.html", "/basketedit.php", false},
	{"/shop/{path}/{slug}-detail", "{slug}", "/shop/{path}", ">/results,13-24", ">/by,price", "/shop/search?keyword={term}", "/{name}", "/blog", "/blog/{n}-{name}", "/shop/cart", false},
	{"/wcs/stores/servlet/ProductDisplay?storeId=10151&catalogId=10051&productId={id} /wcs/stores/servlet/ProductDisplay?storeId=10151&catalogId=10051&categoryId={cid}&productId={id}", "{id}", "/wcs/stores/servlet/CategoryDisplay?storeId=10151&catalogId=10051&categoryId={cid}", "beginIndex=12", "facet=red", "/wcs/stores/servlet/SearchDisplay?storeId=10151&searchTerm={term}", "/wcs/stores/servlet/Help?storeId=10151&topic={name}", "/wcs/stores/servlet/Ideas?storeId=10151", "/wcs/stores/servlet/Idea?storeId=10151&ideaId={n}", "/wcs/stores/servlet/LogonForm?storeId=10151", false},
	{"/{slug}/product/prod{id}", "prod{id}", "/{cat}/category/cat100{cid}", "No=12", "N=4294", "/searchresults?Ntt={term}", "/{name}", "/ideas", "/ideas/{name}", "/profile", false},
	{"/catalogue/{slug}_{n}/", "{n}", "/catalogue/category/{path}_{cid}/", "page=2", "selected_facets=red", "/search/?q={term}", "/{name}/", "/blog/", "/blog/{name}/", "/catalogue/{slug}_{n}/reviews/add/ /basket/", false},
	{"/{path}/{slug}_{n}_{variant}", "{n}", "/{path}", "page=2", "facets=4", "/search?query={term}", "/{name}", "/magazin", "/magazin/{name}", "/basket", true},
	{"/{path}/{n}/{slug}", "{n}", "/{path}/", "p=2", "f=12", "/search?sSearch={term}", "/{name}", "/trends/", "/trends/{name}", "/note", true},
	{"/store/p{n}/{Slug}.html", "{n}", "/store/c{cid}/{Cat}.html", "page=2", "filter=red", "/apps/search?q={term}", "/{name}.html", "/blog.html", "/blog/{name}", "/store/checkout", false},
	{"/?cl=details&anid={hash}", "{hash}", "/?cl=alist&cnid=c{cid}", "pgNr=1", "attrfilter=red", "/?cl=search&searchparam={term}", "/?cl=content&oxcid={name}", "/?cl=news", "/?cl=story&id={n}", "/?cl=basket /?cl=recommend&anid={hash}", false},
	{"/{slug}.html /{path}/{slug}.html", "{slug}", "/{path}.html", "p=2", "color=4", "/catalogsearch/result/?q={term}", "/{name}", "/blog", "/blog/{name}.html", "/customer/account/", true},
	{"/{slug}-p-{n}.html /{slug}-p-{n}.html?cPath={cids}", "{n}", "/{cat}-c-{cids}.html", "page=2", "filter_id=4", "/find.php?keywords={term}", "/{name}-i-{n}.html", "/news.php", "/{name}-a-{n}.html", "/{slug}-pr-{n}.html", false},
	{"/shop/{slug}", "{slug}", "/shop?category={Cat}", "offset=12", "tag=red", "/search?q={term}", "/{name}", "/diary", "/diary/2025/5/3/{name}", "/commerce/orders/{hash}", false},
	{"/store.php?shelf={cid}&id={n}", "{n}", "/store.php?shelf={cid}", "pg=2", "maker=4", "/store.php?q={term}", "/text.php?id={n}", "/log.php", "/log.php?id={n}", "/rate.php?id={n}", false},
	{"/{slug}-{id}.html", "{id}", "/{path}.html", ".html>/p2.html", ".html>/red.html", "/recherche?mots={term}", "/{name}.html", "/conseils.html", "/conseils/{name}.html", "/panier.html", true},
	{"/{Slug}/{sku}", "{sku}", "/{path}/", "p=2", "properties=5f", "/search?search={term}", "/Footer/{name}/", "/Ideas/", "/Ideas/{name}/", "/widgets/cms/menu", true},
	{"/shop/{path}/{slug}", "{slug}", "/shop/{path}", "page=2", "colour=red", "/search/{term}", "/{name}", "/words", "/words/{name}", "/shop/basket", true},
	{"/{slug},p{n}.html", "{n}", "/{cat},c{cid}.html", ".html>,2.html", "maker=4", "/szukaj?fraza={term}", "/{name},s{n}.html", "/porady", "/porady/{name}", "/koszyk", false},
	{"/artikel/{slug}", "{slug}", "/kategorie/{path}", ">/seite-2", "farbe=rot", "/suche/{term}", "/info/{name}", "/ratgeber", "/ratgeber/{name}", "/konto/bestellungen", false},
	{"/item.php?ref={sku}", "{sku}", "/list.php?dept={cat}", "start=12", "brand=acme", "/list.php?find={term}", "/info.php?doc={name}", "/diary.php", "/diary.php?entry={n}", "/ask.php?ref={sku}", false},
	{"/p{id}-{slug}.html", "{id}", "/g70{cid}-{cat}", ">/page_2", "filter=red", "/site_search?search_term={term}", "/{name}", "/articles", "/a20{n}-{name}.html", "/testimonials", false},
	{"/{cat}/{n}-{slug}.html", "{n}", "/{cid}-{cat}", "page=2", "q=Colour-Red", "/search?controller=search&s={term}", "/content/{n}-{name}", "/blog", "/blog/post/{n}-{name}.html", "/order-confirmation?id_order=7", false},
}
