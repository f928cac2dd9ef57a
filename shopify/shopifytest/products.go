package shopifytest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/botiquette/botiquette/shopify"
)

var (
	colours = []string{"Moss", "Clay", "Slate", "Oat", "Rust", "Indigo", "Pine"}
	fabrics = []string{"Linen", "Merino", "Canvas", "Twill", "Cord"}
	goods   = []string{"Shirt", "Jacket", "Cap", "Apron", "Scarf", "Trousers", "Vest", "Smock", "Gloves"}
	sizes   = []string{"S", "M", "L"}
)

// Products returns a catalogue of n products as [Product] makes them, newest
// first: their IDs run from n down to 1.
func Products(n int) []shopify.Product {
	products := make([]shopify.Product, n)
	for i := range products {
		products[i] = Product(int64(n - i))
	}
	return products
}

// Product makes up a garment, always the same for one ID, which must be positive.
// It is in stock in three sizes at one price. Their IDs are 10×id+1, +2 and +3.
func Product(id int64) shopify.Product {
	pick := func(from []string) string { return from[id%int64(len(from))] }
	title := pick(colours) + " " + pick(fabrics) + " " + pick(goods)
	published := time.Date(1999, time.January, 1, 0, 0, int(id%1e7), 0, time.UTC) // before synctest's clock starts
	p := shopify.Product{
		ID:          id,
		Title:       title,
		Handle:      fmt.Sprintf("%s-%d", strings.ReplaceAll(strings.ToLower(title), " ", "-"), id),
		BodyHTML:    "<p>Cut and sewn to last.</p>",
		Vendor:      "Test Shop",
		ProductType: pick(goods),
		Tags:        []string{pick(colours), pick(fabrics)},
		PublishedAt: published,
		CreatedAt:   published,
		Options:     []shopify.Option{{Name: "Size", Position: 1, Values: []string{sizes[0], sizes[1], sizes[2]}}},
	}
	for i, size := range sizes {
		p.Variants = append(p.Variants, shopify.Variant{
			ID: id*10 + int64(i) + 1, ProductID: id, Position: i + 1, Title: size, Option1: size,
			SKU: fmt.Sprintf("%d-%s", id, size), Price: decimal.New(1800+id%23*600, -2), Available: true,
			RequiresShipping: true, Taxable: true, Grams: 250, CreatedAt: published,
		})
	}
	return p
}

// Variant returns the variant with that ID, for [Store.Change] to edit. It
// panics if the shop has none.
func (s *Shop) Variant(id int64) *shopify.Variant {
	for _, p := range s.Products {
		for i := range p.Variants {
			if p.Variants[i].ID == id {
				return &p.Variants[i]
			}
		}
	}
	panic(fmt.Sprintf("shopifytest: no variant %d", id))
}

// Publish puts p at the head of the feed.
func (s *Shop) Publish(p shopify.Product) {
	p.PublishedAt = time.Now().Truncate(time.Second)
	s.Products = slices.Insert(s.Products, 0, p)
}

// Withdraw takes the product with that ID out of the feed.
func (s *Shop) Withdraw(id int64) {
	s.Products = slices.DeleteFunc(s.Products, func(p shopify.Product) bool { return p.ID == id })
}
