package shopify

import (
	"encoding/json/v2"
	"fmt"
	"io"
)

// Meta is what a store says of itself in /meta.json.
type Meta struct {
	ID          int64  `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description"`
	City        string `json:"city"`
	Province    string `json:"province"`
	Country     string `json:"country"`

	// Currency is the store's base currency. A store that sells in several
	// may price its feed in another.
	Currency    string `json:"currency"`
	MoneyFormat string `json:"money_format"` // a template, such as "${{amount}}"

	Domain          string `json:"domain"` // the primary one
	URL             string `json:"url"`
	MyshopifyDomain string `json:"myshopify_domain"`

	ShipsToCountries            []string `json:"ships_to_countries"`
	PublishedCollectionsCount   int      `json:"published_collections_count"`
	PublishedProductsCount      int      `json:"published_products_count"`
	ShopifyPayEnabledCardBrands []string `json:"shopify_pay_enabled_card_brands"`
	OffersShopPayInstallments   bool     `json:"offers_shop_pay_installments"`
}

// ParseMeta reads /meta.json. Other sites have a file of that name too; one
// without a myshopify domain is an error that matches [ErrNotShopify].
func ParseMeta(r io.Reader) (Meta, error) { return readJSON(r, decodeMeta) }

func decodeMeta(data []byte) (Meta, error) {
	var meta Meta
	if err := json.Unmarshal(data, &meta, forgiving); err != nil {
		return Meta{}, fmt.Errorf("shopify: %w: %w", ErrNotShopify, plainly(err))
	}
	if meta.MyshopifyDomain == "" {
		return Meta{}, fmt.Errorf(`shopify: %w: the JSON has no "myshopify_domain"`, ErrNotShopify)
	}
	return meta, nil
}
