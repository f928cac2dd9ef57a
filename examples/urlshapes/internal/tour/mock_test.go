package tour

// A mock store imitates a shop platform with its default settings, from a catalogue
// and a template of its own. Its labels are model-labelled. This file is what they share.

import (
	"cmp"
	"fmt"
	"html"
	"html/template"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/botiquette/botiquette/examples/urlshapes/internal/shape"
	"github.com/botiquette/botiquette/examples/urlshapes/internal/teststore"
	"github.com/botiquette/botiquette/fetch/fetchtest"
)

// score tours a store whose search box leads to search. 95% of the labels
// must come out right, and none may get a wrong kind but "other".
func score(t *testing.T, store http.Handler, search string, labels []label) {
	t.Parallel()
	v, _ := visit(t, teststore.Store{Search: search}, fetchtest.Site{"/robots.txt": store, "/*": store}, 24)
	patterns, right := shape.Learn(v), 0
	for _, want := range labels {
		r := patterns.Classify(origin + want.address)
		if got := (label{want.address, string(r.Kind), r.Term + r.ID}); got == want {
			right++
		} else if assert.Contains(t, []string{want.kind, "other"}, got.kind, want.address) {
			t.Logf("got %v, want %v", got, want)
		}
	}
	t.Logf("score: %d of %d right; %d of %d addresses explained", right, len(labels), patterns.Explained, patterns.Seen)
	assert.GreaterOrEqual(t, right*100, len(labels)*95)
}

// A mockItem is a product, a category, or some other page with a name.
type mockItem struct {
	ID, Price             int
	Name, Slug, Path, SKU string
	Parent, Brand         *mockItem
	Children              []*mockItem // of a category
	Products              []*mockItem // of a brand, or of a category and its subcategories
	HasOptions            bool
	unseen                bool // served, but on no page and in no sitemap
}

// Trail returns the item's categories, from the top, and then the item.
func (it *mockItem) Trail() []*mockItem {
	if it == nil {
		return nil
	}
	return append(it.Parent.Trail(), it)
}

// nestedPath returns /category/subcategory/name/.
func (it *mockItem) nestedPath() string {
	p := "/"
	for _, step := range it.Trail() {
		p += step.Slug + "/"
	}
	return p
}

var mockNotInSlug = regexp.MustCompile(`[^a-z0-9]+`)

func mockSlug(name string) string {
	return strings.Trim(mockNotInSlug.ReplaceAllString(strings.ToLower(name), "-"), "-")
}

// A mockPlatform says how a store differs from the others.
type mockPlatform struct {
	// catalogue has a line for each category: "Top > Sub: product, product".
	// A plus sign before a name makes it unseen.
	catalogue                 string
	brands                    []string
	firstCategoryID, firstID  int
	perPage                   int
	categoryPath, productPath func(*mockItem) string
	brandPath                 func(*mockItem) string
	markup                    string // a template for mockPage; ORIGIN stands for http://host
}

type mockStore struct {
	mockPlatform
	Top, Categories, Products, Brands, Posts []*mockItem // without the unseen

	allCategories, allProducts []*mockItem
	pages                      map[string]mockPage // by path
	files                      map[string]string   // robots.txt and sitemaps, by address
	template                   *template.Template
}

// A mockPage is what a store's template is given.
type mockPage struct {
	View, Title string
	Item        *mockItem
	List        []*mockItem
	Term        string
	Number      int      // of this page in a list, from 1
	Pager       []string // the address of each page of the list
	Store       *mockStore
	URL         *url.URL
}

func newMockStore(platform mockPlatform) *mockStore {
	s := &mockStore{mockPlatform: platform, files: map[string]string{}, pages: map[string]mockPage{"/": {View: "home", Title: "Home"}}}
	s.template = template.Must(template.New("page").Funcs(template.FuncMap{
		"add":   func(a, b int) int { return a + b },
		"first": func(n int, list []*mockItem) []*mockItem { return list[:min(n, len(list))] },
	}).Parse(s.markup))
	for _, name := range s.brands {
		s.Brands = append(s.Brands, &mockItem{Name: name, Slug: mockSlug(name)})
	}
	for line := range strings.Lines(strings.TrimSpace(s.catalogue)) {
		trail, products, _ := strings.Cut(strings.TrimSpace(line), ": ")
		var category *mockItem
		for name := range strings.SplitSeq(trail, " > ") {
			category = s.category(category, name)
		}
		for name := range strings.SplitSeq(products, ", ") {
			s.addProduct(category, name)
		}
	}
	for _, c := range s.allCategories {
		s.pages[c.Path] = mockPage{View: "category", Title: c.Name, Item: c, List: c.Products}
	}
	for _, b := range s.Brands {
		b.Path = s.brandPath(b)
		s.pages[b.Path] = mockPage{View: "brand", Title: b.Name, Item: b, List: b.Products}
	}
	return s
}

func newMockItem(parent *mockItem, name string, id int) *mockItem {
	name, unseen := strings.CutPrefix(name, "+")
	return &mockItem{ID: id, Name: name, Slug: mockSlug(name), Parent: parent, unseen: unseen || parent != nil && parent.unseen}
}

// category finds or adds a category.
func (s *mockStore) category(parent *mockItem, name string) *mockItem {
	for _, c := range s.allCategories {
		if c.Parent == parent && c.Name == name {
			return c
		}
	}
	c := newMockItem(parent, name, s.firstCategoryID+len(s.allCategories))
	c.Path = s.categoryPath(c)
	s.allCategories = append(s.allCategories, c)
	if c.unseen {
		return c
	}
	s.Categories = append(s.Categories, c)
	if parent == nil {
		s.Top = append(s.Top, c)
	} else {
		parent.Children = append(parent.Children, c)
	}
	return c
}

func (s *mockStore) addProduct(category *mockItem, name string) {
	n := len(s.allProducts)
	p := newMockItem(category, name, s.firstID+3*n+n%2)
	p.SKU = fmt.Sprintf("%s-%d", strings.ToUpper(category.Slug[:3]), 1000+n*137%9000)
	p.Price, p.HasOptions = 8+n*37%140, n%4 == 1
	p.Path = s.productPath(p)
	s.allProducts = append(s.allProducts, p)
	s.pages[p.Path] = mockPage{View: "product", Title: p.Name, Item: p}
	if len(s.Brands) > 0 {
		p.Brand = s.Brands[n%len(s.Brands)]
	}
	for _, list := range append(category.Trail(), p.Brand) {
		if list != nil && list.unseen == p.unseen {
			list.Products = append(list.Products, p)
		}
	}
	if !p.unseen {
		s.Products = append(s.Products, p)
	}
}

// add adds pages of one view, each given as "/path Title", and returns them.
func (s *mockStore) add(view string, pages ...string) []*mockItem {
	var items []*mockItem
	for _, page := range pages {
		address, title, _ := strings.Cut(page, " ")
		item := &mockItem{ID: 900 + len(s.pages), Name: title, Path: address}
		s.pages[address] = mockPage{View: view, Title: title, Item: item}
		items = append(items, item)
	}
	return items
}

// Featured returns a few products from across the catalogue.
func (s *mockStore) Featured() []*mockItem {
	var list []*mockItem
	for chunk := range slices.Chunk(s.Products, 7) {
		list = append(list, chunk[0])
	}
	return list
}

// Related returns other products of a product's category.
func (it *mockItem) Related() []*mockItem {
	return slices.DeleteFunc(slices.Clone(it.Parent.Products), func(p *mockItem) bool { return p == it })
}

func mockSearch(among []*mockItem, term string) mockPage {
	page := mockPage{View: "search", Title: "Search results", Term: term}
	for _, p := range among {
		if term != "" && strings.Contains(strings.ToLower(p.Name), strings.ToLower(term)) {
			page.List = append(page.List, p)
		}
	}
	return page
}

// mockSitemap returns a sitemap (element "url") or an index of sitemaps (element "sitemap").
func mockSitemap(element string, groups ...[]*mockItem) string {
	root := map[string]string{"url": "urlset", "sitemap": "sitemapindex"}[element]
	var b strings.Builder
	fmt.Fprintf(&b, `<?xml version="1.0" encoding="UTF-8"?><%s xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`, root)
	for _, it := range slices.Concat(groups...) {
		fmt.Fprintf(&b, "<%s><loc>ORIGIN%s</loc></%[1]s>\n", element, html.EscapeString(it.Path))
	}
	return b.String() + "</" + root + ">"
}

// addSitemap adds a sitemap, and returns its entry for an index.
func (s *mockStore) addSitemap(address string, groups ...[]*mockItem) []*mockItem {
	s.files[address] = mockSitemap("url", groups...)
	return []*mockItem{{Path: address}}
}

var mockHome = []*mockItem{{Path: "/"}}

func mockRobots(disallowed string) string {
	return "User-agent: *\nDisallow: " + strings.Join(strings.Fields(disallowed), "\nDisallow: ") + "\n"
}

// handler serves the store's files and pictures, and leaves the rest to pages.
func (s *mockStore) handler(pages http.HandlerFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		file, isFile := s.files[r.URL.RequestURI()]
		switch {
		case isFile:
			mockWrite(w, r, file)
		case path.Ext(r.URL.Path) == ".jpg":
			w.Header().Set("Content-Type", "image/svg+xml")
			fmt.Fprint(w, `<svg xmlns="http://www.w3.org/2000/svg" width="160" height="120"><rect width="160" height="120" fill="#ccd"/></svg>`)
		default:
			pages(w, r)
		}
	})
}

func mockWrite(w http.ResponseWriter, r *http.Request, text string) {
	fmt.Fprint(w, strings.ReplaceAll(text, "ORIGIN", "http://"+r.Host))
}

// A mockPaging says which part of a list a request asks for.
type mockPaging struct {
	number string
	sorted bool // every order but the default is by price
	link   func(number int) string
}

// mockPagingByQuery is for lists whose page number is a parameter.
func mockPagingByQuery(u *url.URL, pageParam, sortParam string) mockPaging {
	q := u.Query()
	return mockPaging{q.Get(pageParam), q.Has(sortParam), func(n int) string {
		q.Set(pageParam, strconv.Itoa(n))
		return u.Path + "?" + q.Encode()
	}}
}

// mockPagingByPath is for lists whose page number ends the path, between
// before and after. It also returns the path of the first page.
func mockPagingByPath(u *url.URL, before, after, sortParam string) (string, mockPaging) {
	first, number := u.Path, ""
	if head, tail, ok := strings.Cut(u.Path, before); ok {
		first, number = head+after, strings.TrimSuffix(tail, after)
	}
	return first, mockPaging{number, u.Query().Has(sortParam), func(n int) string {
		link := url.URL{Path: first, RawQuery: u.RawQuery}
		if n > 1 {
			link.Path = strings.TrimSuffix(first, after) + before + strconv.Itoa(n) + after
		}
		return link.String()
	}}
}

// render writes a page with the named template. The zero page is a 404.
func (s *mockStore) render(w http.ResponseWriter, r *http.Request, name string, page mockPage, paging mockPaging) {
	if paging.sorted {
		page.List = slices.SortedFunc(slices.Values(page.List), func(a, b *mockItem) int { return a.Price - b.Price })
	}
	parts := slices.Collect(slices.Chunk(page.List, s.perPage))
	page.Number, _ = strconv.Atoi(cmp.Or(paging.number, "1"))
	status := http.StatusOK
	if page.View == "" || page.Number < 1 || page.Number > max(1, len(parts)) {
		page, status = mockPage{View: "missing", Title: "Page not found"}, http.StatusNotFound
	} else if len(parts) > 1 {
		page.List = parts[page.Number-1]
		for n := range parts {
			page.Pager = append(page.Pager, paging.link(n+1))
		}
	}
	page.Store, page.URL = s, r.URL
	var b strings.Builder
	if err := s.template.ExecuteTemplate(&b, name, page); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	mockWrite(w, r, b.String())
}

// productLabels labels every second product and all the unseen ones. A quarter
// of the addresses carry a parameter from an advertisement or a newsletter.
func (s *mockStore) productLabels(id func(*mockItem) string) []label {
	tracking := []string{"?utm_source=newsletter&utm_medium=email&utm_campaign=winter", "?gclid=Cj0KCQiAxyzBhDqARIsAFk3", "?fbclid=IwAR2kTq_vB7mXw", "?srsltid=AfmBOoqLw7Zt"}
	var labels []label
	for i, p := range s.allProducts {
		if i%2 == 1 && !p.unseen {
			continue
		}
		address := p.Path
		if n := len(labels); n%4 == 3 {
			address += tracking[n/4%len(tracking)]
		}
		labels = append(labels, label{address, "product", id(p)})
	}
	return labels
}

func slugID(p *mockItem) string { return p.Slug }

func numberID(p *mockItem) string { return strconv.Itoa(p.ID) }

// kindLabels labels addresses, separated by white space, of a kind that has no value.
func kindLabels(kind, addresses string) []label {
	var labels []label
	for address := range strings.FieldsSeq(addresses) {
		labels = append(labels, label{address, kind, ""})
	}
	return labels
}

const mockStyle = `<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1"><style>
body{font:15px sans-serif;margin:0 auto;max-width:1150px} ul,ol{list-style:none;padding:0} [hidden]{display:none!important}
header ul,nav ul,nav ol,footer ul{display:flex;flex-wrap:wrap;gap:16px} header li{position:relative}
header li ul{display:none;position:absolute;background:#fff;z-index:2;min-width:160px} header li:hover>ul{display:block}
footer{clear:both;border-top:1px solid #ccc;margin-top:30px} aside{float:left;width:200px;min-height:500px}
</style>`

// mockPagingFromZero is for lists whose page number is a parameter that counts from 0.
func mockPagingFromZero(u *url.URL, pageParam, sortParam string) mockPaging {
	paging := mockPagingByQuery(u, pageParam, sortParam)
	n, _ := strconv.Atoi(paging.number)
	return mockPaging{strconv.Itoa(n + 1), paging.sorted, func(n int) string { return paging.link(n - 1) }}
}
