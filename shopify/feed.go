package shopify

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
)

// ParseProducts reads one page of /products.json, or of a collection's feed.
//
// Anything else, such as HTML, other JSON or a page cut short, is an error
// that matches [ErrNoCatalogue]; it is never taken for an empty page.
func ParseProducts(r io.Reader) (products []Product, err error) {
	err = readJSON(r, func(data []byte) (err error) {
		if products, err = decodeProducts(data); err != nil {
			return fmt.Errorf("shopify: %w: %w", ErrNoCatalogue, err)
		}
		return nil
	})
	return products, err
}

// feedProduct and feedVariant shadow the fields that need decoders of their
// own. With json.WithUnmarshalers every value on the page would cost a look-up.
type feedProduct struct {
	Product
	Tags     tags          `json:"tags"`
	Variants []feedVariant `json:"variants"`
}

type feedVariant struct {
	Variant
	Price          price `json:"price"`
	CompareAtPrice price `json:"compare_at_price"`
	Available      *bool `json:"available"`
}

func decodeProducts(data []byte) ([]Product, error) {
	var page struct {
		Products []*feedProduct `json:"products"`
	}
	if err := decodeJSON(data, &page); err != nil {
		return nil, err
	}
	if page.Products == nil {
		return nil, errors.New(`the JSON has no "products" list`)
	}
	products := make([]Product, len(page.Products))
	for i, p := range page.Products {
		if p == nil || p.ID == 0 {
			return nil, fmt.Errorf("product %d has no id", i+1)
		}
		p.Product.Tags = p.Tags
		p.Product.Variants = slices.Grow(p.Product.Variants, len(p.Variants))
		for j, v := range p.Variants {
			if !v.Price.Valid { // as zero it would be a change that never happened
				return nil, fmt.Errorf("variant %d of product %d has no price", j+1, i+1)
			}
			v.Variant.Price, v.Variant.CompareAtPrice = v.Price.Decimal, v.CompareAtPrice.NullDecimal
			v.CompareAtUnknown = v.CompareAtUnknown || !v.CompareAtPrice.given
			v.Variant.Available, v.StockUnknown = v.Available != nil && *v.Available, v.StockUnknown || v.Available == nil
			p.Product.Variants = append(p.Product.Variants, v.Variant)
		}
		products[i] = p.Product
	}
	return products, nil
}

// maxPriceLength is twice what a price in rupiah needs. With the ban on
// exponents it keeps arithmetic cheap: comparing 1e999999999 takes gigabytes.
const maxPriceLength = 32

// A price is "19.99" or 19.99. It is not valid if it is null, "" or left out.
type price struct {
	decimal.NullDecimal
	given bool // it was not left out
}

func (p *price) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	token, err := dec.ReadToken()
	if err != nil {
		return err
	}
	text := token.String()
	if token.Kind() == 'n' || text == "" {
		*p = price{given: true}
		return nil
	}
	if len(text) <= maxPriceLength && !strings.ContainsAny(text, "eE") {
		if d, err := decimal.NewFromString(text); err == nil {
			*p = price{decimal.NewNullDecimal(d), true}
			return nil
		}
	}
	return fmt.Errorf("%.40q is not a price", text)
}

// tags are a list, or in some replies one comma-separated string.
type tags []string

func (t *tags) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '"' {
		return json.UnmarshalDecode(dec, (*[]string)(t))
	}
	token, err := dec.ReadToken()
	if err != nil {
		return err
	}
	*t = tags{}
	for tag := range strings.SplitSeq(token.String(), ",") {
		if tag = strings.TrimSpace(tag); tag != "" {
			*t = append(*t, tag)
		}
	}
	return nil
}
