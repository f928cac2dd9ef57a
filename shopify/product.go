package shopify

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/shopspring/decimal"
)

// A Product is one entry of /products.json. A field that the store sent as
// null has its zero value.
//
// IDs are the only safe keys: SKUs repeat, and titles and handles follow the locale.
type Product struct {
	ID          int64     `json:"id"`
	Title       string    `json:"title"`
	Handle      string    `json:"handle"`
	BodyHTML    string    `json:"body_html"` // the merchant's markup, not sanitised
	Vendor      string    `json:"vendor"`
	ProductType string    `json:"product_type"`
	Tags        []string  `json:"tags"`
	PublishedAt time.Time `json:"published_at,omitzero"`
	CreatedAt   time.Time `json:"created_at,omitzero"`
	UpdatedAt   time.Time `json:"updated_at,omitzero"` // the time of the reply, so no sign of a change
	Variants    []Variant `json:"variants"`
	Images      []Image   `json:"images"`
	Options     []Option  `json:"options"`
}

// A Variant is one size, colour or other form of a product.
type Variant struct {
	ID        int64  `json:"id"`
	ProductID int64  `json:"product_id"`
	Title     string `json:"title"`
	Option1   string `json:"option1"`
	Option2   string `json:"option2"`
	Option3   string `json:"option3"`
	SKU       string `json:"sku"`

	// Price is in whole units of a currency that the feed does not name.
	Price decimal.Decimal `json:"price"`
	// CompareAtPrice is often zero or no higher than Price; see [Variant.Discounted].
	CompareAtPrice decimal.NullDecimal `json:"compare_at_price"`
	// Available means that the variant can be ordered. The feed has no quantities.
	Available bool `json:"available"`

	RequiresShipping bool      `json:"requires_shipping"`
	Taxable          bool      `json:"taxable"`
	Grams            int64     `json:"grams"`
	Position         int       `json:"position"`
	CreatedAt        time.Time `json:"created_at,omitzero"`
	UpdatedAt        time.Time `json:"updated_at,omitzero"`
	FeaturedImage    *Image    `json:"featured_image"`
}

// An Image is a picture of a product.
type Image struct {
	ID         int64     `json:"id"`
	ProductID  int64     `json:"product_id"`
	Position   int       `json:"position"`
	Src        string    `json:"src"`
	Alt        string    `json:"alt"`
	Width      int       `json:"width"`
	Height     int       `json:"height"`
	VariantIDs []int64   `json:"variant_ids"`
	CreatedAt  time.Time `json:"created_at,omitzero"`
	UpdatedAt  time.Time `json:"updated_at,omitzero"`
}

// An Option is one way in which a product's variants differ, such as size.
type Option struct {
	Name     string   `json:"name"`
	Position int      `json:"position"`
	Values   []string `json:"values"`
}

// Available reports whether any variant can be ordered.
func (p Product) Available() bool {
	for i := range p.Variants {
		if p.Variants[i].Available {
			return true
		}
	}
	return false
}

// Path returns the escaped path of the product's page.
func (p Product) Path() string { return ProductPath(p.Handle, 0) }

// Discounted reports whether the variant sells below its compare-at price.
func (v Variant) Discounted() bool {
	return v.CompareAtPrice.Valid && v.CompareAtPrice.Decimal.GreaterThan(v.Price)
}

// ParseProducts reads one page of /products.json, or of a collection's feed.
//
// Anything else, such as HTML, other JSON or a page cut short, is an error
// that matches [ErrNoCatalogue]; it is never taken for an empty page.
func ParseProducts(r io.Reader) ([]Product, error) {
	return readJSON(r, func(data []byte) ([]Product, error) {
		products, err := decodeProducts(data)
		if err != nil {
			return nil, fmt.Errorf("shopify: %w: %w", ErrNoCatalogue, err)
		}
		return products, nil
	})
}

func decodeProducts(data []byte) ([]Product, error) {
	var page struct {
		Products []Product `json:"products"`
	}
	if err := json.Unmarshal(data, &page, feedOptions); err != nil {
		return nil, plainly(err)
	}
	if page.Products == nil {
		return nil, errors.New(`the JSON has no "products" list`)
	}
	for i := range page.Products {
		if page.Products[i].ID == 0 {
			return nil, fmt.Errorf("product %d has no id", i+1)
		}
	}
	return page.Products, nil
}

var feedOptions = json.JoinOptions(forgiving, json.WithUnmarshalers(json.JoinUnmarshalers(
	json.UnmarshalFromFunc(decodePrice),
	json.UnmarshalFromFunc(decodeOptionalPrice),
	json.UnmarshalFromFunc(decodeTags),
)))

func decodePrice(dec *jsontext.Decoder, price *decimal.Decimal) error {
	var optional decimal.NullDecimal
	if err := decodeOptionalPrice(dec, &optional); err != nil {
		return err
	}
	if !optional.Valid {
		return errors.New("the price is empty")
	}
	*price = optional.Decimal
	return nil
}

// maxPriceLength is twice what a price in rupiah needs. With the ban on
// exponents it keeps arithmetic cheap: comparing 1e999999999 takes gigabytes.
const maxPriceLength = 32

// decodeOptionalPrice takes "19.99" or 19.99, and null or "" for no price.
func decodeOptionalPrice(dec *jsontext.Decoder, price *decimal.NullDecimal) error {
	token, err := dec.ReadToken()
	if err != nil {
		return err
	}
	text := token.String()
	if token.Kind() == 'n' || text == "" {
		*price = decimal.NullDecimal{}
		return nil
	}
	if len(text) <= maxPriceLength && !strings.ContainsAny(text, "eE") {
		if d, err := decimal.NewFromString(text); err == nil {
			*price = decimal.NewNullDecimal(d)
			return nil
		}
	}
	return fmt.Errorf("%.40q is not a price", text)
}

// decodeTags takes the one comma-separated string that some replies have in
// place of a list.
func decodeTags(dec *jsontext.Decoder, tags *[]string) error {
	if dec.PeekKind() != '"' {
		return errors.ErrUnsupported
	}
	token, err := dec.ReadToken()
	if err != nil {
		return err
	}
	*tags = []string{}
	for tag := range strings.SplitSeq(token.String(), ",") {
		if tag = strings.TrimSpace(tag); tag != "" {
			*tags = append(*tags, tag)
		}
	}
	return nil
}
