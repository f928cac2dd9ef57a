package shopifytest

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"html"
	"io/fs"
	"net/http"
	"strconv"
	"time"

	"github.com/shopspring/decimal"

	"github.com/botiquette/botiquette/shopify"
)

const (
	htmlType = "text/html; charset=utf-8"
	jsonType = "application/json; charset=utf-8"
	textType = "text/plain; charset=utf-8"

	defaultPageSize = 30
	shopID          = 1_000_001
)

func (s Shop) serve(w http.ResponseWriter, r *http.Request) {
	path := r.URL.Path
	if h := s.Handlers[path]; h != nil {
		h.ServeHTTP(w, r)
		return
	}
	s.Name, s.Domain, s.Currency = cmp.Or(s.Name, "Test Shop"), cmp.Or(s.Domain, "test-shop.myshopify.com"), cmp.Or(s.Currency, "USD")
	// A saved homepage speaks for itself: it may not be Shopify's.
	home, saved := s.file("index.html")
	if !saved {
		w.Header().Set("Powered-By", "Shopify")
	}

	switch {
	case s.MovedTo != "":
		w.Header().Set("X-Redirect-Reason", "primary_domain_redirection")
		http.Redirect(w, r, s.MovedTo+r.URL.RequestURI(), http.StatusMovedPermanently)
	case path == "/robots.txt":
		s.send(w, "robots.txt", textType, []byte(cmp.Or(s.Robots, DefaultRobots)))
	case s.Closed:
		reply(w, http.StatusPaymentRequired, htmlType, []byte("<!doctype html><title>This store is unavailable</title>"))
	case s.Password && path == "/password":
		reply(w, http.StatusOK, htmlType, []byte(`<!doctype html><form method="post" action="/password"><input type="password" name="password"></form>`))
	case s.Password && (path == "/products.json" || path == "/meta.json"):
		reply(w, http.StatusUnauthorized, htmlType, nil)
	case s.Password:
		http.Redirect(w, r, "/password", http.StatusFound)
	case path == "/" && saved:
		reply(w, http.StatusOK, htmlType, home)
	case path == "/":
		reply(w, http.StatusOK, htmlType, s.homepage())
	case path == "/meta.json":
		s.send(w, "meta.json", jsonType, encode(shopify.Meta{
			ID: shopID, Name: s.Name, Currency: s.Currency, MoneyFormat: "{{amount}} " + s.Currency,
			Domain: r.Host, URL: "https://" + r.Host, MyshopifyDomain: s.Domain, PublishedProductsCount: len(s.Products),
		}))
	case path == "/products.json":
		s.feed(w, r)
	default:
		reply(w, http.StatusNotFound, htmlType, []byte("<!doctype html><title>404 Not Found</title>"))
	}
}

func (s Shop) file(name string) ([]byte, bool) {
	if s.Files == nil {
		return nil, false
	}
	data, err := fs.ReadFile(s.Files, name)
	return data, err == nil
}

// send answers with the file of that name, or else with generated.
func (s Shop) send(w http.ResponseWriter, name, contentType string, generated []byte) {
	if data, ok := s.file(name); ok {
		generated = data
	}
	reply(w, http.StatusOK, contentType, generated)
}

func reply(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	w.Write(body)
}

func (s Shop) homepage() []byte {
	theme := cmp.Or(s.Theme, shopify.Theme{Name: "Dawn", Base: "Dawn", Version: "15.0.0", StoreID: 887})
	page := fmt.Appendf(nil, `<!doctype html>
<html><head><title>%s</title>
<meta name="shopify-digital-wallet" content="/%d/digital_wallets/dialog">
<script>var Shopify = Shopify || {};
Shopify.shop = %s;
Shopify.currency = {"active":%s,"rate":"1.0"};
Shopify.theme = {"name":%s,"id":1,"schema_name":%s,"schema_version":%s,"theme_store_id":%d,"role":"main"};
</script></head><body>
`, html.EscapeString(s.Name), shopID, encode(s.Domain), encode(s.Currency), encode(theme.Name), encode(theme.Base), encode(theme.Version), theme.StoreID)
	for _, handle := range s.Apps {
		page = fmt.Appendf(page, "<!-- BEGIN app block: shopify://apps/%s/blocks/embed/00000000-0000-4000-8000-000000000000 --><!-- END app block -->\n", html.EscapeString(handle))
	}
	return append(page, "</body></html>\n"...)
}

// feed answers for /products.json, with Shopify's limits and its errors.
func (s Shop) feed(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	limit, err := strconv.Atoi(query.Get("limit"))
	if err != nil || limit < 1 {
		limit = defaultPageSize
	}
	limit = min(limit, shopify.MaxPageSize)
	page, err := strconv.Atoi(cmp.Or(query.Get("page"), "1"))
	switch {
	case err != nil || page < 1:
		reply(w, http.StatusBadRequest, jsonType, []byte(`{"errors":"The page is not a number."}`))
		return
	case page > shopify.MaxProducts/limit:
		reply(w, http.StatusBadRequest, jsonType, []byte(`{"errors":"Page * Limit exceeds the 25000 limit."}`))
		return
	}

	var products any
	if data, ok := s.file("products.json"); ok {
		var saved struct {
			Products []jsontext.Value `json:"products"`
		}
		if json.Unmarshal(data, &saved, wire) != nil || saved.Products == nil {
			reply(w, http.StatusOK, jsonType, data) // a broken file is served as it is
			return
		}
		products = window(saved.Products, page, limit)
	} else {
		products = stamped(window(s.Products, page, limit))
	}
	reply(w, http.StatusOK, jsonType, encode(map[string]any{"products": products}))
}

func window[T any](all []T, page, limit int) []T {
	return all[min((page-1)*limit, len(all)):min(page*limit, len(all))]
}

// stamped sets updated_at to the time of the reply, as Shopify does.
func stamped(products []shopify.Product) []shopify.Product {
	products = Shop{Products: products}.clone().Products
	now := time.Now().Truncate(time.Second)
	for i := range products {
		products[i].UpdatedAt = now
		for j := range products[i].Variants {
			products[i].Variants[j].UpdatedAt = now
		}
	}
	return products
}

var wire = json.JoinOptions(jsontext.EscapeForHTML(true), jsontext.AllowInvalidUTF8(true), json.WithMarshalers(
	json.MarshalToFunc(func(enc *jsontext.Encoder, d decimal.Decimal) error {
		return enc.WriteToken(jsontext.String(shopify.FormatPrice(d)))
	})))

func encode(v any) []byte {
	data, err := json.Marshal(v, wire)
	if err != nil {
		panic("shopifytest: " + err.Error()) // only a time outside the years 0 to 9999 can cause it
	}
	return data
}
