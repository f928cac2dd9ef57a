package shopifytest_test

import (
	"crypto/ed25519"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/shopify"
	"github.com/botiquette/botiquette/shopify/shopifytest"
	"github.com/botiquette/botiquette/signing"
)

func Example() {
	store := shopifytest.New(shopifytest.Shop{Products: shopifytest.Products(3)})
	server := httptest.NewServer(store)
	defer server.Close()

	store.Change(func(s *shopifytest.Shop) { s.Variant(11).Available = false })

	resp, err := server.Client().Get(server.URL + "/products.json?limit=2&page=2")
	if err != nil {
		log.Panic(err)
	}
	defer resp.Body.Close()
	products, err := shopify.ParseProducts(resp.Body)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(products[0].Title, products[0].Variants[0].Available)
	fmt.Println(store.Targets())
	// Output:
	// Clay Merino Jacket false
	// [/products.json?limit=2&page=2]
}

func get(store *shopifytest.Store, target string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	store.ServeHTTP(w, httptest.NewRequest(http.MethodGet, target, nil))
	return w
}

func TestPaging(t *testing.T) {
	store := shopifytest.New(shopifytest.Shop{Products: shopifytest.Products(260)})
	for query, want := range map[string]int{"": 30, "limit=1000": 250, "limit=250&page=2": 10, "limit=250&page=100": 0} {
		products, err := shopify.ParseProducts(get(store, "/products.json?"+query).Body)
		require.NoError(t, err)
		assert.Len(t, products, want, query)
	}
	for _, query := range []string{"limit=250&page=101", "page=two", "page=9223372036854775807"} {
		assert.Equal(t, http.StatusBadRequest, get(store, "/products.json?"+query).Code, query)
	}
	assert.Contains(t, get(store, "/products.json?limit=1").Body.String(), `"price":"60.00"`)
}

func TestFilesReplacePages(t *testing.T) {
	store := shopifytest.New(shopifytest.Shop{Files: fstest.MapFS{
		"index.html":    {Data: []byte("<p>Saved")},
		"robots.txt":    {Data: []byte{}},
		"products.json": {Data: []byte(`{"products":[{"id":1},{"id":2,"unknown":1.50}]}`)},
	}})
	home := get(store, "/")
	assert.Equal(t, "<p>Saved", home.Body.String())
	assert.False(t, shopify.FromShopify(home.Header()))
	assert.Empty(t, get(store, "/robots.txt").Body.String())
	assert.Equal(t, `{"products":[{"id":2,"unknown":1.50}]}`, get(store, "/products.json?limit=1&page=2").Body.String())
	_, err := shopify.ParseMeta(get(store, "/meta.json").Body)
	assert.NoError(t, err)
}

func TestTheHomepageSaysWhatTheShopDoes(t *testing.T) {
	theme := shopify.Theme{Name: `</script>"Live"`, Base: "Craft", Version: "1.2.3", StoreID: 1368}
	page := get(shopifytest.New(shopifytest.Shop{Domain: "kiln.myshopify.com", Currency: "JPY", Theme: theme, Apps: []string{"zebra-stripes"}}), "/")
	home, err := shopify.ParseHomepage(page.Body, nil)
	require.NoError(t, err)
	require.Len(t, home.Apps, 1)
	assert.Equal(t, []any{"kiln.myshopify.com", "JPY", theme, "zebra-stripes"}, []any{home.Shop, home.Currency, home.Theme, home.Apps[0].ID})
}

func TestSignaturesAreChecked(t *testing.T) {
	const agent = "https://bot.example"
	known, err := signing.GenerateKey()
	require.NoError(t, err)
	unknown, err := signing.GenerateKey()
	require.NoError(t, err)

	store := shopifytest.New(shopifytest.Shop{})
	store.Verifier = &signing.Verifier{Offline: true, Keys: map[string][]ed25519.PublicKey{agent: {known.Public()}}}
	server := httptest.NewTestServer(t, store)
	base := server.Client().Transport
	for _, rt := range []http.RoundTripper{
		&signing.Transport{Base: base, Key: known, Agent: agent}, &signing.Transport{Base: base, Key: unknown, Agent: agent}, base,
	} {
		resp, err := (&http.Client{Transport: rt}).Get("https://shop.example/nowhere")
		require.NoError(t, err)
		_, err = io.Copy(io.Discard, resp.Body)
		require.NoError(t, err)
		resp.Body.Close()
	}
	var got []string
	for _, r := range store.Requests() {
		got = append(got, fmt.Sprint(r.Status, " ", r.Signature.Status))
	}
	assert.Equal(t, "404 verified, 404 unverified, 404 unsigned", strings.Join(got, ", "))
}
