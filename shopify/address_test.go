package shopify_test

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/shopify"
)

func TestClassify(t *testing.T) {
	for target, want := range map[string]shopify.Address{
		"":                            {Kind: "home"},
		"/fr/":                        {Kind: "home", Locale: "fr"},
		"/products/cap/":              {Kind: "product", Product: "cap"},
		"/products/t%C3%A9.js":        {Kind: "product", Product: "té", Format: "js"},
		"/products/cart?variant=oops": {Kind: "product", Product: "cart"},
		"/en-CA/collections/hats/products/cap?variant=11": {Kind: "product", Locale: "en-ca", Collection: "hats", Product: "cap", Variant: 11},
		"/products.json":                            {Kind: "collection", Format: "json"},
		"/collections":                              {Kind: "collection"},
		"/collections/all/products.json":            {Kind: "collection", Collection: "all", Format: "json"},
		"/collections/hats/wool+red?page=2":         {Kind: "collection", Collection: "hats"},
		"/zh-hans/collections/checkout.atom":        {Kind: "collection", Locale: "zh-hans", Collection: "checkout", Format: "atom"},
		"/de/search?q=rote+m%C3%BCtze&type=product": {Kind: "search", Locale: "de", Term: "rote mütze"},
		"/search/suggest.json?q=a":                  {Kind: "search", Term: "a", Format: "json"},
		"/cart.js":                                  {Kind: "cart", Format: "js"},
		"/fr/cart/11:2,12:1":                        {Kind: "cart", Locale: "fr"},
		"/products/../Cart/add":                     {Kind: "cart"},
		"/buy/11:1":                                 {Kind: "cart"},
		"/discount/SAVE":                            {Kind: "cart"},
		"/checkout":                                 {Kind: "checkout"},
		"/74253795553/checkouts/abc":                {Kind: "checkout"},
		"/es-419/account/login":                     {Kind: "account", Locale: "es-419"},
		"/customer_authentication/redirect":         {Kind: "account"},
		"/74253795553/orders/abc":                   {Kind: "account"},
		"/fr/password":                              {Kind: "password", Locale: "fr"},
		"/pages/account":                            {Kind: "content"},
		"/blogs/news/cart":                          {Kind: "content"},
		"/cartoons":                                 {Kind: "other"},
		"/sw.js":                                    {Kind: "other", Format: "js"},
		"/cdn/cart":                                 {Kind: "other"},
	} {
		u, err := url.Parse("https://shop.example" + target)
		require.NoError(t, err)
		assert.Equal(t, want, shopify.Classify(u), target)
	}
}

func TestOrigin(t *testing.T) {
	for typed, want := range map[string]string{
		" Shop.Example. \r\n":                     "https://shop.example",
		"HTTPS://SHOP.example:443/products/a?b#c": "https://shop.example",
		"shop.example/r?to=https://other.example": "https://shop.example",
		"//shop.example":                          "https://shop.example",
		"http://127.0.0.1:8080/":                  "http://127.0.0.1:8080",
		"shop.example:8443":                       "https://shop.example:8443",
		"bücher.example":                          "https://xn--bcher-kva.example",
		"":                                        "",
		"two words":                               "",
		"ftp://shop.example":                      "",
		"owner@shop.example":                      "",
	} {
		got, err := shopify.Origin(typed)
		assert.Equal(t, want, got, typed)
		assert.Equal(t, want == "", err != nil, typed)
	}
}

func FuzzAddress(f *testing.F) {
	f.Add("https://shop.example/fr/collections/a/products/b.js?variant=1")
	f.Add("Shop.Example")
	f.Fuzz(func(t *testing.T, typed string) {
		if u, err := url.Parse(typed); err == nil {
			a := shopify.Classify(u)
			require.NotEmpty(t, a.Kind)
			require.Equal(t, a.Kind == shopify.ProductPage, a.Product != "")
		}
		if origin, err := shopify.Origin(typed); err == nil {
			again, err := shopify.Origin(origin)
			require.NoError(t, err)
			require.Equal(t, origin, again)
		}
	})
}
