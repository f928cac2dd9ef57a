package shopify_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/internal/need"
	"github.com/botiquette/botiquette/shopify"
)

const metaReply = `{"id":42,"name":"Kiln","city":"Łódź","province":null,"country":"PL","currency":"EUR","domain":"kiln.example",
"url":"https:\/\/kiln.example","myshopify_domain":"x1-y2.myshopify.com","description":"Pots","ships_to_countries":["PL","*"],
"money_format":"€{{amount}}","published_collections_count":2,"published_products_count":9,
"shopify_pay_enabled_card_brands":["visa"],"offers_shop_pay_installments":true}`

func TestParseMeta(t *testing.T) {
	meta, err := shopify.ParseMeta(strings.NewReader(metaReply))
	require.NoError(t, err)
	assert.Equal(t, shopify.Meta{
		ID: 42, Name: "Kiln", Description: "Pots", City: "Łódź", Country: "PL", Currency: "EUR", MoneyFormat: "€{{amount}}",
		Domain: "kiln.example", URL: "https://kiln.example", MyshopifyDomain: "x1-y2.myshopify.com", ShipsToCountries: []string{"PL", "*"},
		PublishedCollectionsCount: 2, PublishedProductsCount: 9, ShopifyPayEnabledCardBrands: []string{"visa"}, OffersShopPayInstallments: true,
	}, meta)

	for _, other := range []string{``, `<html>`, `[]`, `null`, `{"id":1,"name":"my-app","version":"1.2.0"}`} {
		_, err := shopify.ParseMeta(strings.NewReader(other))
		assert.ErrorIs(t, err, shopify.ErrNotShopify, other)
	}
}

func TestRealMeta(t *testing.T) {
	for name, want := range map[string][]any{
		"davidan":    {int64(58027770028), "ladanutmd.myshopify.com", "davidan.md", "MDL", 62},
		"merrymarts": {int64(84842610750), "hcrhym-g4.myshopify.com", "shopgiftwell.myshopify.com", "CAD", 1},
		"siwa":       {int64(64895778864), "3c3u3n-qt.myshopify.com", "siwafragrances.com", "EGP", 56},
	} {
		data, err := os.ReadFile(need.Corpus(t, "shopify", "meta", name+".json"))
		require.NoError(t, err)
		m, err := shopify.ParseMeta(bytes.NewReader(data))
		require.NoError(t, err)
		assert.Equal(t, want, []any{m.ID, m.MyshopifyDomain, m.Domain, m.Currency, m.PublishedProductsCount})
	}
}

func FuzzParseMeta(f *testing.F) {
	f.Add([]byte(metaReply))
	f.Fuzz(func(t *testing.T, data []byte) {
		meta, err := shopify.ParseMeta(bytes.NewReader(data))
		require.Equal(t, err == nil, meta.MyshopifyDomain != "")
	})
}
