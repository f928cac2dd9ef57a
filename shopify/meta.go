package shopify

import (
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
func ParseMeta(r io.Reader) (meta Meta, err error) {
	err = readJSON(r, func(data []byte) error {
		var read Meta
		if err := decodeJSON(data, &read); err != nil {
			return fmt.Errorf("shopify: %w: %w", ErrNotShopify, err)
		}
		if read.MyshopifyDomain == "" {
			return fmt.Errorf(`shopify: %w: the JSON has no "myshopify_domain"`, ErrNotShopify)
		}
		meta = read
		return nil
	})
	return meta, err
}
