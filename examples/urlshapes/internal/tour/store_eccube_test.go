package tour

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
)

// EC-CUBE 4, in Japanese: products by number, and one path, /products/list,
// for both categories (category_id) and searches (name).
func TestStoreECCube(t *testing.T) {
	store, labels := eccubeStore()
	score(t, store, "/products/list?category_id=&name={term+}", labels)
}

func eccubeStore() (http.Handler, []label) {
	s := newMockStore(mockPlatform{
		// The word before = starts the SKUs of a category, and is not shown.
		catalogue: `
tea=お茶 > sen=煎茶: 深蒸し煎茶, 新茶 100g, 特上煎茶, くき茶, 玉露, かぶせ茶, 粉茶, +八十八夜
tea=お茶 > mat=抹茶: 薄茶 30g, 濃茶, 製菓用抹茶, 抹茶ラテの素, 有機抹茶
tea=お茶 > hoj=ほうじ茶: 棒ほうじ茶, 玄米茶, 番茶, ほうじ茶ティーバッグ, +麦茶
war=茶器 > kyu=急須: 常滑急須, 鉄瓶, ガラス急須, 土瓶, 宝瓶
war=茶器 > yun=湯のみ: 藍色湯のみ, 夫婦湯のみ, 抹茶碗, 汲み出し, 茶托, +そば猪口
swe=お菓子 > wag=和菓子: 栗ようかん, どら焼き, 最中, 落雁, 抹茶大福
swe=お菓子 > yog=洋菓子: 抹茶クッキー, ほうじ茶プリン, 抹茶ロール, 生チョコ
gif=ギフト: 銘茶ギフト, 茶器セット, お試しセット, 内祝い詰め合わせ, 茶筒ギフト, 手ぬぐい
+sea=季節限定: 桜茶, 福袋`,
		firstCategoryID: 1, firstID: 3, perPage: 12, markup: eccubeMarkup,
		categoryPath: func(c *mockItem) string { return fmt.Sprint("/products/list?category_id=", c.ID) },
		productPath:  func(p *mockItem) string { return fmt.Sprint("/products/detail/", p.ID) },
	})
	for _, c := range s.allCategories {
		_, c.Name, _ = strings.Cut(c.Name, "=")
		s.pages[c.Path] = mockPage{View: "category", Title: c.Name, Item: c, List: c.Products}
	}
	s.pages["/products/list?category_id="] = mockPage{View: "category", Title: "全て", List: s.Products}
	pages := s.add("text", "/help/about 当サイトについて", "/help/privacy プライバシーポリシー", "/help/tradelaw 特定商取引法に基づく表記", "/help/agreement ご利用規約",
		"/guide ご利用ガイド", "/contact お問い合わせ", "/user_data/brewing お茶の淹れ方", "/entry 新規会員登録")
	s.add("text", "/cart ショッピングカート", "/mypage/login ログイン", "/mypage/favorite お気に入り", "/shopping/login ご注文手続き", "/forgot パスワードの再発行", "/user_data/shops 店舗案内")
	s.files["/robots.txt"] = mockRobots("/*.csv$")
	s.files["/sitemap.xml"] = mockSitemap("sitemap", s.addSitemap("/sitemap_page.xml", mockHome, pages, []*mockItem{{Path: "/products/list"}}),
		s.addSitemap("/sitemap_category.xml", s.Categories), s.addSitemap("/sitemap_product_1.xml", s.Products))

	handler := s.handler(func(w http.ResponseWriter, r *http.Request) {
		page := s.pages[r.URL.Path]
		if r.URL.Path == "/products/list" {
			page = s.pages["/products/list?category_id="+r.FormValue("category_id")]
			if term := r.FormValue("name"); term != "" {
				category := page.Item
				page = mockSearch(page.List, term)
				page.Item, page.Title = category, "検索結果"
			}
		}
		s.render(w, r, "page", page, mockPagingByQuery(r.URL, "pageno", "orderby"))
	})

	labels := slices.Concat(s.productLabels(numberID),
		kindLabels("category", `/products/list /products/list?pageno=2 /products/list?category_id=1&pageno=2 /products/list?category_id=5&name=
			/products/list?mode=&category_id=2&name=&pageno=1&disp_number=20&orderby=2 /products/list?mode=&category_id=8&name=&pageno=1&disp_number=40&orderby=1
			/products/list?category_id=11&utm_source=line`),
		kindLabels("other", `/ /?utm_source=mailmagazine /help/about /help/privacy /help/tradelaw /help/agreement /guide /contact /user_data/brewing
			/user_data/shops /entry /cart /mypage/login /mypage/favorite /shopping/login /forgot`))
	for _, c := range s.allCategories {
		labels = append(labels, label{c.Path, "category", ""})
	}
	for _, term := range []string{"抹茶", "急須", "ほうじ茶 ティーバッグ", "ギフト", "matcha", "新茶", "SEN-1137"} {
		labels = append(labels, label{"/products/list?category_id=&name=" + url.QueryEscape(term), "search", term})
	}
	return handler, append(labels, label{"/products/list?category_id=1&name=" + url.QueryEscape("玉露"), "search", "玉露"},
		label{"/products/list?name=sencha", "search", "sencha"},
		label{"/products/list?mode=&category_id=&name=" + url.QueryEscape("茶") + "&pageno=2&disp_number=20&orderby=1", "search", "茶"})
}

const eccubeMarkup = `{{define "nav"}}{{range .}}<li><a href="ORIGIN{{.Path}}">{{.Name}}</a>{{with .Children}}<ul>{{template "nav" .}}</ul>{{end}}</li>{{end}}{{end -}}
<!doctype html><html lang="ja"><head>` + mockStyle + `<title>茶舗みなも / {{.Title}}</title>
<meta property="og:type" content="{{if eq .View "product"}}og:product{{else if eq .View "home"}}website{{else}}article{{end}}">
<link rel="canonical" href="ORIGIN{{with .Item}}{{.Path}}{{else}}{{.URL.Path}}{{end}}">
{{if eq .View "product"}}{{with .Item}}<meta property="product:price:amount" content="{{.Price}}00"><meta property="product:price:currency" content="JPY">
<script type="application/ld+json">{"@context":"https://schema.org/","@type":"Product","name":{{.Name}},"sku":{{.SKU}},"offers":{"@type":"Offer","url":"ORIGIN{{.Path}}","priceCurrency":"JPY","price":"{{.Price}}00","availability":"InStock"}}</script>{{end}}{{end}}</head>
<body><header class="ec-layoutRole__header"><div class="ec-headerSearch"><form method="get" class="searchform" action="/products/list">
<select name="category_id" class="category_id"><option value="">全ての商品</option>{{range .Store.Categories}}<option value="{{.ID}}">{{.Name}}</option>{{end}}</select>
<input type="search" name="name" maxlength="50" class="search-name" placeholder="キーワードを入力" value="{{.Term}}"><button class="ec-headerSearch__keywordBtn" type="submit"><img src="/html/icon.jpg" width="16" alt=""></button></form></div>
<div class="ec-headerNav"><a href="ORIGIN/entry">新規会員登録</a> <a href="ORIGIN/mypage/favorite">お気に入り</a> <a href="ORIGIN/mypage/login">ログイン</a> <a href="ORIGIN/cart">カート <span class="ec-cartNavi__price">￥0</span></a></div>
<div class="ec-headerTitle"><h1><a href="ORIGIN/">茶舗みなも</a></h1></div><div class="ec-itemNav"><ul class="ec-itemNav__nav">{{template "nav" .Store.Top}}</ul></div></header>
<main class="ec-layoutRole__main">
{{if eq .View "home"}}<div class="ec-topicRole"><a href="ORIGIN/user_data/brewing">お茶の淹れ方</a></div><div class="ec-newItemRole">新着商品 <a class="ec-inlineBtn--top" href="ORIGIN/products/list">more</a>
{{range .Store.Featured}}<div class="ec-newItemRole__listItem"><a href="ORIGIN{{.Path}}"><img src="/html/upload/save_image/{{.ID}}.jpg" alt=""><p>{{.Name}}</p><p class="ec-newItemRole__listItemPrice">￥{{.Price}}00(税込)</p></a></div>{{end}}</div>
<div class="ec-newsRole">新着情報<p>年末年始の発送について</p></div>
{{else if eq .View "product"}}{{with .Item}}<div class="ec-productRole"><img src="/html/upload/save_image/{{.ID}}.jpg" alt="{{.Name}}"><h2 class="ec-headingTitle">{{.Name}}</h2>
<div class="ec-price"><span class="ec-price__price">￥{{.Price}}00</span><span class="ec-price__tax">税込</span></div><div class="ec-productRole__code">商品コード： <span class="product-code-default">{{.SKU}}</span></div>
<div class="ec-productRole__category">関連カテゴリ<ul><li>{{range .Parent.Trail}}<a href="ORIGIN{{.Path}}">{{.Name}}</a> ＞ {{end}}</li></ul></div>
<form action="ORIGIN/products/add_cart/{{.ID}}" method="post" id="form1">数量 <input type="number" name="quantity" value="1"><button type="submit" class="ec-blockBtn--action add-cart">カートに入れる</button></form>
<form action="ORIGIN/products/add_favorite/{{.ID}}" method="post"><button type="submit" id="favorite">お気に入りに追加</button></form><p>産地から直接お届けします。</p></div>{{end}}
{{else if or (eq .View "category") (eq .View "search")}}<div class="ec-searchnavRole"><form name="form1" id="form1" method="get" action="?"><input type="hidden" name="mode">
<input type="hidden" name="category_id" value="{{with .Item}}{{.ID}}{{end}}"><input type="hidden" name="name" value="{{.Term}}"><input type="hidden" name="pageno" value="1"><input type="hidden" name="disp_number" value="20"><input type="hidden" name="orderby" value="1"></form>
<ol class="ec-topicpath"><li><a href="ORIGIN/products/list">全て</a></li>{{range .Item.Trail}}<li class="ec-topicpath__item"><a href="ORIGIN{{.Path}}">{{.Name}}</a></li>{{end}}{{with .Term}}<li>「{{.}}」の検索結果</li>{{end}}</ol>
{{if .List}}<select class="order-by" onchange="form1.orderby.value=this.value;form1.submit()"><option value="1">価格が低い順<option value="3">価格が高い順<option value="2">新着順</select>{{else}}お探しの商品は見つかりませんでした{{end}}</div>
<ul class="ec-shelfGrid" style="display:flex;flex-wrap:wrap;gap:20px">{{range .List}}<li class="ec-shelfGrid__item"><a href="ORIGIN{{.Path}}"><img src="/html/upload/save_image/{{.ID}}.jpg" alt="{{.Name}}"><p>{{.Name}}</p><p class="price02-default">￥{{.Price}}00</p></a>
<form action="ORIGIN/products/add_cart/{{.ID}}" method="post"><input type="number" name="quantity" value="1"><button type="submit" class="ec-blockBtn--action add-cart">カートに入れる</button></form></li>{{end}}</ul>
<ul class="ec-pager">{{range $i, $p := .Pager}}<li class="ec-pager__item"><a href="{{$p}}">{{add $i 1}}</a></li>{{end}}</ul>
{{else}}<div class="ec-pageHeader"><h1>{{.Title}}</h1></div><p>ご不明な点はお問い合わせください。</p>{{end}}</main>
<footer><ul class="ec-footerNavi"><li><a href="ORIGIN/help/about">当サイトについて</a></li><li><a href="ORIGIN/help/privacy">プライバシーポリシー</a></li>
<li><a href="ORIGIN/help/tradelaw">特定商取引法に基づく表記</a></li><li><a href="ORIGIN/contact">お問い合わせ</a></li></ul></footer></body></html>`
