package shopify_test

import (
	"bytes"
	jsonv1 "encoding/json"
	"encoding/json/v2"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/botiquette/botiquette/internal/need"
	"github.com/botiquette/botiquette/shopify"
	"github.com/botiquette/botiquette/shopify/shopifytest"
)

const everyField = `{"products":[{
 "id":9007199254740995,"title":"Café mug","handle":"café-mug","body_html":"\u003cp\u003eBig\u003c\/p\u003e",
 "published_at":"2026-03-01T10:00:00-05:00","created_at":"2026-02-01T10:00:00-05:00","updated_at":"2026-04-01T10:00:00-04:00",
 "vendor":"Kiln","product_type":"Mug","tags":["blue","gift, boxed"],"not_yet_invented":{"a":[1]},
 "variants":[{"id":7,"product_id":9007199254740995,"title":"Blue / L / Matt","option1":"Blue","option2":"L","option3":"Matt","sku":"M-7",
  "requires_shipping":true,"taxable":true,"available":true,"price":"0.10","compare_at_price":"1234567890123456.78","grams":400,"position":1,
  "created_at":"2026-02-02T10:00:00-05:00","updated_at":"2026-04-01T10:00:00-04:00","featured_image":{"id":3,"alt":"A mug","variant_ids":[7]}}],
 "images":[{"id":3,"product_id":9007199254740995,"position":2,"src":"https:\/\/cdn.example\/m.jpg?v=1","width":80,"height":60,"variant_ids":[7],
  "created_at":"2026-02-03T10:00:00-05:00","updated_at":"2026-02-04T10:00:00-05:00"}],
 "options":[{"name":"Colour","position":1,"values":["Blue"]}]}]}`

func TestParseProductsReadsEveryField(t *testing.T) {
	at := func(s string) time.Time {
		parsed, err := time.Parse(time.RFC3339, s)
		require.NoError(t, err)
		return parsed
	}
	const id = 9007199254740995
	want := []shopify.Product{{
		ID: id, Title: "Café mug", Handle: "café-mug", BodyHTML: "<p>Big</p>", Vendor: "Kiln", ProductType: "Mug", Tags: []string{"blue", "gift, boxed"},
		PublishedAt: at("2026-03-01T10:00:00-05:00"), CreatedAt: at("2026-02-01T10:00:00-05:00"), UpdatedAt: at("2026-04-01T10:00:00-04:00"),
		Variants: []shopify.Variant{{
			ID: 7, ProductID: id, Title: "Blue / L / Matt", Option1: "Blue", Option2: "L", Option3: "Matt", SKU: "M-7",
			Price: decimal.New(10, -2), CompareAtPrice: decimal.NewNullDecimal(decimal.New(123456789012345678, -2)),
			Available: true, RequiresShipping: true, Taxable: true, Grams: 400, Position: 1,
			CreatedAt: at("2026-02-02T10:00:00-05:00"), UpdatedAt: at("2026-04-01T10:00:00-04:00"),
			FeaturedImage: &shopify.Image{ID: 3, Alt: "A mug", VariantIDs: []int64{7}},
		}},
		Images: []shopify.Image{{
			ID: 3, ProductID: id, Position: 2, Src: "https://cdn.example/m.jpg?v=1", Width: 80, Height: 60, VariantIDs: []int64{7},
			CreatedAt: at("2026-02-03T10:00:00-05:00"), UpdatedAt: at("2026-02-04T10:00:00-05:00"),
		}},
		Options: []shopify.Option{{Name: "Colour", Position: 1, Values: []string{"Blue"}}},
	}}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(everyField)
	require.NoError(t, err)

	for name, saved := range map[string]string{"as served": everyField, "with a BOM": "\ufeff" + everyField, "UTF-16": utf16} {
		got, err := shopify.ParseProducts(strings.NewReader(saved))
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
	assert.Equal(t, "/products/caf%C3%A9-mug", want[0].Path())
}

func parseOne(t *testing.T, fields string) shopify.Product {
	t.Helper()
	products, err := shopify.ParseProducts(strings.NewReader(`{"products":[{"id":1,` + fields + `}]}`))
	require.NoError(t, err, fields)
	require.Len(t, products, 1)
	return products[0]
}

func TestOddTypes(t *testing.T) {
	assert.Equal(t, []string{"a", "b c"}, parseOne(t, `"tags":"a, b c,"`).Tags)
	assert.Empty(t, parseOne(t, `"tags":""`).Tags)
	assert.Equal(t, "caf\ufffd", parseOne(t, "\"title\":\"caf\xe9\"").Title)
	assert.Equal(t, shopify.Product{ID: 1}, parseOne(t, `"body_html":null,"published_at":null,"tags":null,"variants":null,"images":null,"vendor":null`))

	for _, c := range []struct {
		price, compareAt, want string
		discounted             bool
	}{
		{`"19.99"`, `"25.00"`, "19.99", true},
		{`19.99`, `25`, "19.99", true},
		{`"1500"`, `null`, "1500.00", false},
		{`"1.250"`, `""`, "1.25", false},
		{`"1.255"`, `"1.255"`, "1.255", false},
		{`"0.00"`, `"0.00"`, "0.00", false},
		{`"12.50"`, `"9.00"`, "12.50", false},
	} {
		v := parseOne(t, `"variants":[{"sku":null,"grams":null,"price":`+c.price+`,"compare_at_price":`+c.compareAt+`}]`).Variants[0]
		assert.Equal(t, c.want, shopify.FormatPrice(v.Price), c)
		assert.Equal(t, c.discounted, v.Discounted(), c)
	}
}

func TestOtherRepliesAreNoEmptyCatalogue(t *testing.T) {
	price := func(p string) string { return `{"products":[{"id":1,"variants":[{"price":` + p + `}]}]}` }
	for reply, want := range map[string]string{
		``:                             "not JSON",
		`<!doctype html>`:              "not JSON at byte 0",
		`{"products":[{"id":1}`:        "not JSON",
		`{"products":[]} trailing`:     "not JSON",
		`null`:                         `no "products" list`,
		`{"errors":"Not Found"}`:       `no "products" list`,
		`{"products":null}`:            `no "products" list`,
		`[{"id":1}]`:                   "not an object",
		`{"products":{}}`:              `"/products" has the wrong type`,
		`{"products":[{"id":1},null]}`: "product 2 has no id",
		price(`null`):                  "variant 1 of product 1 has no price",
		`{"products":[{"id":1,"variants":[{"id":2}]}]}`: "has no price",
		price(`"free"`):                       `"/products/0/variants/0/price": "free" is not a price`,
		price(`"1e999999999"`):                "is not a price",
		price(`{}`):                           "is not a price",
		price(strings.Repeat("9", 32+1)):      "is not a price",
		`{"products":[{"id":"gid://x/1"}]}`:   "wrong type",
		`{"products":[{"id":1,"tags":[{}]}]}`: "wrong type",
	} {
		products, err := shopify.ParseProducts(strings.NewReader(reply))
		assert.ErrorIs(t, err, shopify.ErrNoCatalogue, reply)
		assert.ErrorContains(t, err, want, reply)
		assert.Nil(t, products, reply)
	}

	products, err := shopify.ParseProducts(strings.NewReader(`{"products":[]}`))
	require.NoError(t, err)
	assert.Empty(t, products)

	_, err = shopify.ParseProducts(iotest.ErrReader(io.ErrUnexpectedEOF))
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
	assert.NotErrorIs(t, err, shopify.ErrNoCatalogue, "a broken connection says nothing of the store")
}

type spaces struct{}

func (spaces) Read(b []byte) (int, error) { return copy(b, bytes.Repeat([]byte(" "), len(b))), nil }

func TestRepliesAreBounded(t *testing.T) {
	_, err := shopify.ParseProducts(spaces{})
	assert.ErrorContains(t, err, "larger than 64 MiB")

	braces := func(n int) io.Reader {
		return strings.NewReader(`{"products":[],"x":"` + strings.Repeat("{", n-1) + `"}`)
	}
	_, err = shopify.ParseProducts(braces(500_000))
	assert.NoError(t, err)
	_, err = shopify.ParseProducts(braces(500_001))
	assert.ErrorContains(t, err, "more than 500000 objects")
}

// The figures were counted with Python's json and decimal modules.
func TestRealFeeds(t *testing.T) {
	type totals struct {
		products, variants, available, discounted, images int
		sum                                               string
	}
	for name, want := range map[string]totals{
		"bmc-uruguay":           {74, 306, 292, 0, 265, "16344.25"},
		"elsewedy-ar-page1":     {4, 9, 8, 6, 4, "179443.08"},
		"elsewedy-ar-page4":     {3, 18, 18, 18, 18, "42480.36"},
		"elsewedy-en-page1":     {4, 9, 8, 6, 4, "183087.18"},
		"hades":                 {9, 38, 38, 38, 57, "77951.00"},
		"kith-2023-one-product": {1, 27, 7, 0, 7, "2295.00"},
		"kith-read-1":           {30, 131, 0, 0, 178, "223025.00"},
		"kith-read-2":           {30, 131, 0, 0, 178, "223025.00"},
		"mowers":                {179, 184, 181, 4, 199, "130898.00"},
		"vmax-full-page":        {250, 325, 305, 23, 313, "43322.04"},
	} {
		products := realFeed(t, name)
		got, sum := totals{products: len(products)}, decimal.Zero
		for _, p := range products {
			got.images += len(p.Images)
			for _, v := range p.Variants {
				got.variants++
				sum = sum.Add(v.Price)
				if v.Available {
					got.available++
				}
				if v.Discounted() {
					got.discounted++
				}
			}
		}
		got.sum = shopify.FormatPrice(sum)
		assert.Equal(t, want, got, name)
	}
}

func realFeed(t *testing.T, name string) []shopify.Product {
	t.Helper()
	data, err := os.ReadFile(need.Corpus(t, "shopify", "products", name+".json"))
	require.NoError(t, err)
	products, err := shopify.ParseProducts(bytes.NewReader(data))
	require.NoError(t, err, name)
	return products
}

func FuzzParseProducts(f *testing.F) {
	f.Add([]byte(everyField))
	f.Add([]byte(`{"products":[{"id":1,"tags":"a,b","variants":[{"id":2,"price":1.5,"compare_at_price":""},{"id":2}]}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		products, err := shopify.ParseProducts(bytes.NewReader(data))
		if err != nil {
			require.Nil(t, products)
			return
		}
		var record shopify.Snapshot
		read := snapshotOf(true, products...)
		require.Empty(t, record.Update(read))
		require.Empty(t, record.Update(read), "a catalogue differs from itself")
	})
}

// BenchmarkParseProducts reads a page of 250 products: a real one if there is
// a corpus. The peer is encoding/json into the same structs.
func BenchmarkParseProducts(b *testing.B) {
	page, err := json.Marshal(map[string]any{"products": shopifytest.Products(250)})
	if os.Getenv("BOTIQUETTE_CORPUS") != "" {
		page, err = os.ReadFile(need.Corpus(b, "shopify", "products", "vmax-full-page.json"))
	}
	require.NoError(b, err)

	run := func(name string, parse func(io.Reader) ([]shopify.Product, error)) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(page)))
			b.ReportAllocs()
			for b.Loop() {
				if products, err := parse(bytes.NewReader(page)); err != nil || len(products) != 250 {
					b.Fatal(len(products), err)
				}
			}
		})
	}
	var v1 struct {
		Products []shopify.Product `json:"products"`
	}
	run("botiquette", shopify.ParseProducts)
	run("v1-Decoder", func(r io.Reader) ([]shopify.Product, error) {
		v1.Products = nil
		err := jsonv1.NewDecoder(r).Decode(&v1)
		return v1.Products, err
	})
	run("v1-Unmarshal", func(io.Reader) ([]shopify.Product, error) {
		v1.Products = nil
		err := jsonv1.Unmarshal(page, &v1)
		return v1.Products, err
	})
}
