package tour

import (
	"net/http"
	"slices"
	"strings"
	"testing"
)

// OXID eShop 6, in German. A product is under its category and under its maker,
// and plain pages look like top categories, which list only their subcategories.
// There is no sitemap, robots.txt disallows the search, and pages count from 0.
func TestStoreOXID(t *testing.T) {
	store, labels := oxidStore()
	score(t, store, "/index.php?lang=0&cl=search&searchparam={term}", labels)
}

var oxidName = strings.NewReplacer(" & ", "-", " ", "-", "ä", "ae", "ö", "oe", "ü", "ue", "ß", "ss").Replace

func oxidPath(it *mockItem) string {
	p := "/"
	for _, step := range it.Trail() {
		p += oxidName(step.Name) + "/"
	}
	return p
}

// OXIDLink returns the address that a product has in this page's list.
func (page mockPage) OXIDLink(product *mockItem) string {
	if page.View == "brand" {
		return page.Item.Path + oxidName(product.Name) + ".html"
	}
	return product.Path
}

func oxidStore() (http.Handler, []label) {
	s := newMockStore(mockPlatform{
		catalogue: `
			Camping > Zelte: Tunnelzelt Fjell 3, Kuppelzelt Alm 2, Familienzelt Seeblick, Tarp 300 x 400, Biwaksack Solo, Wurfzelt Festival, Geodät Nordwand, Zeltunterlage XL, Heringe 10er Set, Tipi Lappland, Strandmuschel Düne, Vorzelt Tour, +Trekkingzelt Ultra 1
			Camping > Schlafsäcke: Daunenschlafsack Polar 800, Hüttenschlafsack Seide, Kinderschlafsack Fuchs, Deckenschlafsack Komfort
			Camping > Kocher & Geschirr: Gaskocher Mini, Topfset Titan, Emaillebecher, Thermosflasche 750 ml, +Spirituskocher Sturm
			Bekleidung > Damen > Jacken: Regenjacke Marit, Fleecejacke Lena, Daunenweste Ida
			Bekleidung > Damen > Shirts: Merino Shirt Alva, Funktionsshirt Tessa
			Bekleidung > Herren > Hosen: Wanderhose Arne, Zip-Off Hose Lasse, Regenhose Nils, +Kletterhose Finn
			Bekleidung > Herren > Shirts: T-Shirt Gipfel, Langarmshirt Ole
			Klettern > Seile: Einfachseil 60 m, Halbseil Duo, Reepschnur 6 mm
			Klettern > Gurte: Hüftgurt Grat, Kindergurt Gecko, Klettersteigset Via
			Rucksäcke: Tagesrucksack Pfad 22, Tourenrucksack Kamm 38, Trekkingrucksack Fern 65, Regenhülle M, Kindertrage Murmel
			Camping > +Lampen: Stirnlampe Lux 400, Zeltlaterne Glüh
			Klettern > +Helme: Kletterhelm Fels`,
		brands:          []string{"Bergfink", "Nordkap", "Talwerk", "Eisvogel"},
		firstCategoryID: 30, firstID: 1100, perPage: 10,
		categoryPath: oxidPath,
		productPath:  func(p *mockItem) string { return strings.TrimSuffix(oxidPath(p), "/") + ".html" },
		brandPath:    func(b *mockItem) string { return "/Nach-Hersteller/" + b.Name + "/" },
		markup:       oxidMarkup,
	})
	for _, p := range s.allProducts {
		s.pages[p.Brand.Path+oxidName(p.Name)+".html"] = s.pages[p.Path]
	}
	for _, c := range s.Categories {
		if len(c.Children) > 0 {
			s.pages[c.Path] = mockPage{View: "category", Title: c.Name, Item: c}
		}
	}
	s.pages["/index.php"], s.pages["/startseite/"] = s.pages["/"], s.pages["/"]
	s.pages["/Nach-Hersteller/"] = mockPage{View: "brand", Title: "Nach Hersteller", Item: &mockItem{Name: "Nach Hersteller", Path: "/Nach-Hersteller/", Children: s.Brands}}
	s.add("text", "/Impressum/ Impressum", "/AGB/ AGB", "/Datenschutz/ Datenschutz", "/Zahlung-und-Lieferung/ Zahlung und Lieferung", "/Widerrufsrecht/ Widerrufsrecht", "/Wie-bestellen/ Wie bestellen?",
		"/kontakt/ Kontakt", "/newsletter/ Newsletter", "/warenkorb/ Warenkorb", "/mein-konto/ Mein Konto", "/mein-merkzettel/ Merkzettel", "/konto-eroeffnen/ Konto eröffnen", "/passwort-vergessen/ Passwort vergessen")
	s.files["/robots.txt"] = mockRobots(`/admin/ /tmp/ /newsletter/ /agb/ /warenkorb/ /mein-konto/ /mein-merkzettel/ /konto-eroeffnen/ /passwort-vergessen/
		/*?cl=basket /*&cl=basket /*?cl=account /*&cl=account /*?cl=search /*&cl=search /*&fnc=tobasket /*&fnc=tocomparelist /*?sid= /*&sid= /*?cur= /*&cur`)

	store := s.handler(func(w http.ResponseWriter, r *http.Request) {
		page := s.pages[r.URL.Path]
		switch r.FormValue("cl") {
		case "search":
			page = mockSearch(s.Products, r.FormValue("searchparam"))
		case "basket", "user", "payment":
			page = s.pages["/warenkorb/"]
		}
		s.render(w, r, "page", page, mockPagingFromZero(r.URL, "pgNr", "listorderby"))
	})
	return store, slices.Concat(s.productLabels(func(p *mockItem) string { return oxidName(p.Name) }), []label{
		{"/Nach-Hersteller/Nordkap/Kuppelzelt-Alm-2.html", "product", "Kuppelzelt-Alm-2"},
		{"/Nach-Hersteller/Eisvogel/Tarp-300-x-400.html", "product", "Tarp-300-x-400"},
		{"/Camping/Zelte/Tipi-Lappland.html?listtype=search&searchparam=tipi", "product", "Tipi-Lappland"},
		{"/Klettern/Seile/Halbseil-Duo.html?listtype=search&searchparam=seil", "product", "Halbseil-Duo"},
		{"/index.php?lang=0&cl=search&searchparam=zelt", "search", "zelt"},
		{"/index.php?lang=0&cl=search&searchparam=regenjacke+damen", "search", "regenjacke damen"},
		{"/index.php?lang=0&cl=search&searchparam=h%C3%BCftgurt", "search", "hüftgurt"},
		{"/index.php?stoken=7C1E94B2&lang=0&cl=search&searchparam=Gaskocher", "search", "Gaskocher"},
		{"/index.php?cl=search&searchparam=rucksack%2038", "search", "rucksack 38"},
		{"/index.php?cl=search&searchparam=e&pgNr=1", "search", "e"},
		{"/index.php?ldtype=grid&_artperpage=10&listorderby=oxvarminprice&listorder=asc&pgNr=0&cl=search&searchparam=hose", "search", "hose"},
		{"/index.php?lang=0&cl=search&searchparam=ZEL-1137", "search", "ZEL-1137"},
	}, kindLabels("category", `
		/Camping/ /Camping/Zelte/ /Camping/Zelte/?pgNr=1 /Camping/Schlafsaecke/ /Camping/Kocher-Geschirr/?gclid=CjwKCAiA /Bekleidung/
		/Bekleidung/Damen/ /Bekleidung/Damen/Jacken/ /Bekleidung/Herren/Hosen/ /Bekleidung/Herren/Shirts/?ldtype=line&_artperpage=10&pgNr=0
		/Klettern/ /Klettern/Seile/ /Klettern/Gurte/?ldtype=grid&_artperpage=10&listorderby=oxvarminprice&listorder=asc&pgNr=0&cl=alist&searchparam=&cnid=43
		/Rucksaecke/ /Rucksaecke/?ldtype=grid&_artperpage=50&pgNr=0 /Camping/Lampen/ /Klettern/Helme/`), kindLabels("other", `
		/ /index.php?cl=start /Impressum/ /AGB/ /Datenschutz/ /Zahlung-und-Lieferung/ /Widerrufsrecht/ /kontakt/ /newsletter/ /warenkorb/ /mein-konto/
		/konto-eroeffnen/ /index.php?cl=basket&lang=0 /index.php?cl=user /robots.txt /out/pictures/generated/product/1/390_245_75/1104.jpg`))
}

const oxidMarkup = `<!DOCTYPE html><html lang="de"><head><title>{{.Title}} | Gipfelkiste</title>` + mockStyle + `<meta property="og:type" content="{{if eq .View "product"}}product{{else}}website{{end}}">{{if and .Item (ne .View "text")}}<link rel="canonical" href="ORIGIN{{.Item.Path}}">{{end}}
<style>.row{display:flex;flex-wrap:wrap;gap:18px}.productBox{width:210px}#content{overflow:hidden}.btn-group>ul{display:none}.btn-group:focus-within>ul{display:block}aside a{display:block}</style></head>
<body class="cl-{{if eq .View "product"}}details{{else if eq .View "category"}}alist{{else if eq .View "home"}}start{{else if eq .View "search"}}search{{else}}content{{end}}"><header id="header"><div class="row"><a href="ORIGIN/" title="Gipfelkiste">Gipfelkiste</a>
<div class="btn-group service-menu"><button type="button">Anmelden</button><ul class="dropdown-menu"><li><a href="ORIGIN/mein-konto/">Mein Konto</a></li><li><a href="ORIGIN/konto-eroeffnen/">Registrieren</a></li></ul></div><a class="minibasket-menu" href="ORIGIN/warenkorb/" rel="nofollow">Warenkorb</a>
<form class="form search" id="searchForm" role="form" action="ORIGIN/index.php?" method="get" name="search"><input type="hidden" name="lang" value="0"><input type="hidden" name="cl" value="search"><input class="form-control" type="text" id="searchParam" name="searchparam" value="{{.Term}}" placeholder="Suche"><button type="submit" title="Suchen">🔍</button></form></div>
<nav id="mainnav"><ul id="navigation" class="navbar-nav"><li><a href="ORIGIN/">Startseite</a></li>{{range .Store.Top}}<li class="dropdown"><a href="ORIGIN{{.Path}}">{{.Name}}</a>{{with .Children}}<ul class="dropdown-menu">{{range .}}<li><a href="ORIGIN{{.Path}}">{{.Name}}</a></li>{{end}}</ul>{{end}}</li>{{end}}</ul></nav></header><div id="wrapper">
{{with .Item}}<ol id="breadcrumb" class="breadcrumb row" itemscope itemtype="http://schema.org/BreadcrumbList"><li>Sie sind hier:</li>{{range .Trail}}{{if not .SKU}}<li itemprop="itemListElement" itemscope itemtype="http://schema.org/ListItem"><a itemprop="item" href="ORIGIN{{.Path}}"><span itemprop="name">{{.Name}}</span></a></li>{{end}}{{end}}</ol>{{end}}
{{if eq .View "category"}}<aside id="sidebar"><div class="categorytree"><h3>Kategorien</h3>{{range (index .Item.Trail 0).Children}}<a href="ORIGIN{{.Path}}">{{.Name}}</a>{{end}}</div></aside>{{end}}<div id="content">
{{if eq .View "product"}}{{with .Item}}<div id="detailsItemsPager" class="row"><a href="ORIGIN{{.Parent.Path}}">Zur Übersicht</a>{{range first 1 .Related}}<a id="linkNextArticle" href="ORIGIN{{.Path}}">Nächster Artikel</a>{{end}}</div>
<form class="js-oxProductForm" action="ORIGIN/index.php?" method="post"><input type="hidden" name="cl" value="details"><input type="hidden" name="aid" value="{{printf "b56c8e41d07f93a2c4e1f6a80d%06x" .ID}}"><input type="hidden" name="fnc" value="tobasket">
<div class="details-info row" itemscope itemtype="http://schema.org/Product"><img itemprop="image" src="/out/pictures/generated/product/1/540_340_75/{{.ID}}.jpg" alt="{{.Name}}"><div><h1 id="productTitle" itemprop="name">{{.Name}}</h1><span class="small text-muted">Artikelnummer: {{.SKU}}</span><p itemprop="description">Leicht, robust und klein zu packen.</p>
<div itemprop="offers" itemscope itemtype="http://schema.org/Offer"><label id="productPrice"><span class="price">{{.Price}},90 €</span> *<meta itemprop="price" content="{{.Price}}.90"><meta itemprop="priceCurrency" content="EUR"></label><p><input id="amountToBasket" name="am" value="1" size="3"><button id="toBasket" type="submit" class="btn btn-primary">In den Warenkorb</button></p><span class="stockFlag">Sofort lieferbar</span></div></div>
<div><a class="brandLogo" href="ORIGIN{{.Brand.Path}}">{{.Brand.Name}}</a><ul class="action-links"><li><a href="ORIGIN{{.Path}}?cl=details&amp;fnc=tocomparelist&amp;aid={{printf "b56c8e41d07f93a2c4e1f6a80d%06x" .ID}}&amp;addcompare=1">Vergleichen</a></li><li><a href="ORIGIN/mein-konto/?sourcecl=details">Für den Merkzettel bitte anmelden.</a></li></ul></div></div></form>
<h2>Ähnliche Produkte</h2><div id="similar" class="row">{{range first 4 .Related}}<div class="productData productBox"><a class="title" href="ORIGIN{{.Path}}">{{template "picture" .}}</a>{{template "buy" .}}</div>{{end}}</div>{{end}}
{{else if eq .View "home"}}<h2>Frisch eingetroffen</h2><div id="newItems" class="row">{{range .Store.Featured}}<div class="productData productBox"><a class="title" href="ORIGIN{{.Path}}">{{template "picture" .}}</a>{{template "buy" .}}</div>{{end}}</div>
{{else if eq .View "text" "missing"}}<h1 class="page-header">{{.Title}}</h1><article class="cmsContent">Bei Fragen hilft unser Team werktags gern weiter.</article>
{{else}}<h1 class="page-header">{{if .Term}}{{len .List}} Treffer für "{{.Term}}"{{else}}{{.Title}}{{end}}</h1>{{with .Item}}<div class="subcatList row">{{range .Children}}<div class="card"><a href="ORIGIN{{.Path}}">{{.Name}}</a><br><a class="btn" href="ORIGIN{{.Path}}">Mehr</a></div>{{end}}</div>{{end}}
{{if .List}}{{$rest := printf "cl=search&searchparam=%s" (urlquery .Term)}}{{with .Item}}{{$rest = printf "cl=alist&searchparam=&cnid=%d" .ID}}{{end}}<div class="refineParams row">
<div class="btn-group"><button type="button">Sortierung</button><ul class="dropdown-menu"><li><a href="{{print .URL.Path "?ldtype=grid&_artperpage=10&listorderby=oxtitle&listorder=asc&pgNr=0&" $rest}}">Titel aufsteigend</a></li><li><a href="{{print .URL.Path "?ldtype=grid&_artperpage=10&listorderby=oxvarminprice&listorder=asc&pgNr=0&" $rest}}">Preis aufsteigend</a></li></ul></div>
<div class="btn-group"><button type="button">Artikel pro Seite</button><ul class="dropdown-menu"><li><a href="{{print .URL.Path "?ldtype=grid&_artperpage=50&pgNr=0&" $rest}}">50</a></li></ul></div><ol class="pagination row" id="itemsPager">{{range $i, $a := .Pager}}<li><a href="{{$a}}">{{add $i 1}}</a></li>{{end}}</ol></div>
<div id="productList" class="list-container row">{{range .List}}<div class="productData productBox"><a class="title" href="ORIGIN{{$.OXIDLink .}}{{if $.Term}}?listtype=search&amp;searchparam={{$.Term}}{{end}}">{{template "picture" .}}</a>{{template "buy" .}}</div>{{end}}</div>{{end}}{{end}}</div></div>
<footer id="footer"><h4>Service</h4><ul class="services"><li><a href="ORIGIN/kontakt/">Kontakt</a></li><li><a href="ORIGIN/warenkorb/">Warenkorb</a></li><li><a href="ORIGIN/mein-konto/">Konto</a></li><li><a href="ORIGIN/mein-merkzettel/">Merkzettel</a></li></ul>
<h4>Informationen</h4><ul class="information"><li><a href="ORIGIN/Impressum/">Impressum</a></li><li><a href="ORIGIN/AGB/">AGB</a></li><li><a href="ORIGIN/Datenschutz/">Datenschutz</a></li><li><a href="ORIGIN/Zahlung-und-Lieferung/">Versand und Kosten</a></li><li><a href="ORIGIN/Widerrufsrecht/">Widerrufsrecht</a></li><li><a href="ORIGIN/Wie-bestellen/">Wie bestellen?</a></li><li><a href="ORIGIN/newsletter/">Newsletter</a></li></ul>
<h4>Hersteller</h4><ul class="manufacturers"><li><a href="ORIGIN/Nach-Hersteller/">Alle Marken</a></li>{{range .Store.Brands}}<li><a href="ORIGIN{{.Path}}">{{.Name}}</a></li>{{end}}</ul><h4>Kategorien</h4><ul class="categories">{{range .Store.Top}}<li><a href="ORIGIN{{.Path}}">{{.Name}}</a></li>{{end}}</ul><p>* Alle Preise inkl. MwSt., zzgl. Versandkosten</p></footer></body></html>
{{define "picture"}}<img src="/out/pictures/generated/product/1/390_245_75/{{.ID}}.jpg" alt=""><br><span>{{.Name}}</span>{{end}}
{{define "buy"}}<form action="ORIGIN/index.php?" method="post"><input type="hidden" name="fnc" value="tobasket"><input type="hidden" name="aid" value="{{printf "b56c8e41d07f93a2c4e1f6a80d%06x" .ID}}"><div class="price"><span class="lead">{{.Price}},90 € *</span></div>{{if not .HasOptions}}<button type="submit" class="btn" title="In den Warenkorb" aria-label="In den Warenkorb">🛒</button>{{end}}</form>{{end}}`
