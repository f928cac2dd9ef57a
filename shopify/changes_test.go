package shopify_test

import (
	"encoding/json/v2"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/shopify"
	"github.com/botiquette/botiquette/shopify/shopifytest"
)

func snapshotOf(complete bool, products ...shopify.Product) shopify.Snapshot {
	s := shopify.Snapshot{Time: time.Now(), Complete: complete}
	for _, p := range products {
		s.Add(p)
	}
	return s
}

// brief writes each change as "kind product/variant old new".
func brief(changes []shopify.Change) []string {
	var lines []string
	for _, c := range changes {
		line := fmt.Sprintf("%s %d/%d %s %s", c.Kind, c.ProductID, c.VariantID, c.Old, c.New)
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return lines
}

var item = shopifytest.Product

func priced(p shopify.Product, price string) shopify.Product {
	for i := range p.Variants {
		p.Variants[i].Price = decimal.RequireFromString(price)
	}
	return p
}

func TestChangesWithinAProduct(t *testing.T) {
	before, after := priced(item(1), "20.00"), priced(item(1), "20")
	before.Variants[1].Available = false
	before.Variants[1].CompareAtPrice = decimal.NewNullDecimal(decimal.Zero)
	after.Variants[0].Available = false
	after.Variants[0].Price = decimal.RequireFromString("15.5")
	after.Variants[0].CompareAtPrice = decimal.NewNullDecimal(decimal.New(20, 0))
	after.Variants[2].ID = 14
	after.Title, after.UpdatedAt = "Renamed", time.Now()

	record := snapshotOf(true, before)
	changes := record.Update(snapshotOf(true, after))
	assert.Equal(t, []string{
		"sold_out 1/11 15.50",
		"price_changed 1/11 20.00 15.50",
		"compare_at_changed 1/11 20.00",
		"restocked 1/12 20.00",
		"variant_removed 1/13 20.00",
		"variant_added 1/14 20.00",
	}, brief(changes))
	assert.Equal(t, shopify.Change{
		Kind: shopify.SoldOut, ProductID: 1, VariantID: 11, Title: "Renamed", Variant: "S", Path: after.Path() + "?variant=11", New: "15.50",
	}, changes[0])
	assert.Empty(t, record.Update(snapshotOf(true, after)))
}

func TestRemovalTakesTwoCompleteReads(t *testing.T) {
	var record shopify.Snapshot
	for i, step := range []struct {
		read shopify.Snapshot
		want []string
	}{
		{snapshotOf(true, item(1), item(2)), nil},
		{snapshotOf(true, item(1)), nil},
		{snapshotOf(true, item(1), item(2)), nil}, // it had slipped between pages
		{snapshotOf(true, item(1)), nil},
		{snapshotOf(false, item(1)), nil},
		{snapshotOf(false), nil},
		{snapshotOf(true, item(1)), []string{"product_removed 2/0"}},
		{snapshotOf(true, item(1)), nil},
		{snapshotOf(false, item(2)), []string{"product_added 2/0"}},
	} {
		assert.Equal(t, step.want, brief(record.Update(step.read)), "read %d", i+1)

		stored, err := json.Marshal(record)
		require.NoError(t, err)
		record = shopify.Snapshot{}
		require.NoError(t, json.Unmarshal(stored, &record))
	}
}

func TestAnIncompleteReadRemovesNoVariant(t *testing.T) {
	fewer := priced(item(1), "5")
	fewer.Variants = fewer.Variants[:2]
	record := snapshotOf(true, priced(item(1), "5"))
	assert.Empty(t, record.Update(snapshotOf(false, fewer)))
	assert.Equal(t, []string{"variant_removed 1/13 5.00"}, brief(record.Update(snapshotOf(true, fewer))))
}

func TestTheRestOfAnIncompleteBaselineIsNotNew(t *testing.T) {
	fresh := item(4)
	fresh.PublishedAt = time.Now().Add(time.Hour)

	var record shopify.Snapshot
	assert.Empty(t, record.Update(snapshotOf(false)))
	assert.Empty(t, record.Update(snapshotOf(false, item(3))))
	assert.Equal(t, []string{"product_added 4/0"}, brief(record.Update(snapshotOf(true, fresh, item(3), item(2), item(1)))))
}

func TestAnEmptyCatalogueIsABaselineToo(t *testing.T) {
	var record shopify.Snapshot
	assert.Empty(t, record.Update(snapshotOf(true)))
	assert.Equal(t, []string{"product_added 1/0"}, brief(record.Update(snapshotOf(true, item(1)))))
}

func TestAChangeOfCurrencyIsNoPriceChange(t *testing.T) {
	in := func(currency string, s shopify.Snapshot) shopify.Snapshot { s.Currency = currency; return s }
	record := in("USD", snapshotOf(true, priced(item(1), "10"), priced(item(2), "10")))

	yen := priced(item(1), "1500")
	yen.Variants[0].Available = false
	assert.Equal(t, []string{"currency_changed 0/0 USD JPY", "sold_out 1/11 1500.00"}, brief(record.Update(in("JPY", snapshotOf(false, yen)))))
	assert.Empty(t, record.Update(snapshotOf(true, yen, priced(item(2), "1500"))), "product 2 was last seen in dollars")

	cheaper := priced(item(2), "1500")
	cheaper.Variants[0].Price = decimal.New(1200, 0)
	assert.Equal(t, []string{"price_changed 2/21 1500.00 1200.00"}, brief(record.Update(snapshotOf(true, yen, cheaper))))
}

func TestRealReadsThatDifferOnlyInUpdatedAt(t *testing.T) {
	record := snapshotOf(true, realFeed(t, "kith-read-1")...)
	assert.Empty(t, record.Update(snapshotOf(true, realFeed(t, "kith-read-2")...)))
}

func TestCompareHomepages(t *testing.T) {
	old := shopify.Homepage{
		Shopify: true, Theme: shopify.Theme{Name: "Live", Base: "Dawn", Version: "15.0.0"},
		Apps: []shopify.App{{ID: "a", Name: "App A"}, {ID: "b", Name: "App B"}},
	}
	now := old
	now.Theme.Name = "Live, autumn"
	now.Apps = []shopify.App{{ID: "b", Name: "App B, renamed", Evidence: []string{"pixel: 1"}}, old.Apps[0]}
	assert.Empty(t, shopify.CompareHomepages(old, now))
	assert.Empty(t, shopify.CompareHomepages(old, shopify.Homepage{}))

	now.Theme.Base, now.Apps[1] = "Craft", shopify.App{ID: "c"}
	assert.Equal(t, []shopify.Change{
		{Kind: shopify.ThemeChanged, Old: "Dawn 15.0.0", New: "Craft 15.0.0"},
		{Kind: shopify.AppAdded, App: "c", Title: "c"},
		{Kind: shopify.AppRemoved, App: "a", Title: "App A"},
	}, shopify.CompareHomepages(old, now))
}

func TestUnknownStockIsNoChange(t *testing.T) {
	stock := func(state rune) shopify.Snapshot {
		p := priced(item(1), "5")
		p.Variants[0].Available, p.Variants[0].StockUnknown = state == 'y', state == '?'
		return snapshotOf(true, p)
	}
	for states, want := range map[string][]string{
		"y?y": nil, "n?n": nil, "?y": nil, "??n": nil,
		"y??n": {"sold_out 1/11 5.00"}, "n?y": {"restocked 1/11 5.00"},
	} {
		var record shopify.Snapshot
		var got []shopify.Change
		for _, state := range states {
			read := stock(state)
			got = append(got, record.Update(read)...)
			assert.Equal(t, state == '?', read.Products[1].Offers[0].StockUnknown, "the read is not edited")
		}
		assert.Equal(t, want, brief(got), states)
	}
}

func TestACompareAtPriceThatIsLeftOutIsNoChange(t *testing.T) {
	fields := map[rune]string{'?': "", '-': `,"compare_at_price":null`, '8': `,"compare_at_price":"8"`, '9': `,"compare_at_price":"9"`}
	for states, want := range map[string][]string{
		"9?9": nil, "-?-": nil, "?9": nil, "??-": nil,
		"9??8": {"compare_at_changed 1/11 9.00 8.00"}, "9?-": {"compare_at_changed 1/11 9.00"}, "?-9": {"compare_at_changed 1/11 9.00"},
	} {
		var record shopify.Snapshot
		var got []shopify.Change
		for _, state := range states {
			got = append(got, record.Update(snapshotOf(true, parseOne(t, `"variants":[{"id":11,"price":"5"`+fields[state]+`}]`)))...)
		}
		assert.Equal(t, want, brief(got), states)
	}
}

func TestAPartialListOfVariants(t *testing.T) {
	// Variants from 900 on were created after the first read.
	variants := func(from, to int64, more ...int64) shopify.Snapshot {
		p := shopify.Product{ID: 1}
		for _, id := range more {
			p.Variants = append(p.Variants, shopify.Variant{ID: id, CreatedAt: time.Now().Add(time.Hour)})
		}
		for id := from; id <= to; id++ {
			p.Variants = append(p.Variants, shopify.Variant{ID: id})
		}
		return snapshotOf(true, p)
	}
	for name, c := range map[string]struct {
		reads []shopify.Snapshot
		want  []string
	}{
		"pushed off":         {[]shopify.Snapshot{variants(1, 250), variants(1, 249, 900)}, []string{"variant_added 1/900 0.00"}},
		"pulled into view":   {[]shopify.Snapshot{variants(1, 250), variants(2, 251)}, nil},
		"short again":        {[]shopify.Snapshot{variants(1, 250), variants(2, 251), variants(3, 251)}, []string{"variant_removed 1/1 0.00", "variant_removed 1/2 0.00"}},
		"grown to the cut":   {[]shopify.Snapshot{variants(1, 249), variants(1, 250)}, []string{"variant_added 1/250 0.00"}},
		"no list for once":   {[]shopify.Snapshot{variants(1, 3), variants(1, 0), variants(1, 3)}, nil},
		"no list at first":   {[]shopify.Snapshot{variants(1, 0), variants(1, 3)}, nil},
		"a feed with no cut": {[]shopify.Snapshot{variants(1, 300), variants(2, 300)}, []string{"variant_removed 1/1 0.00"}},
	} {
		var record shopify.Snapshot
		var got []shopify.Change
		for _, read := range c.reads {
			got = append(got, record.Update(read)...)
		}
		assert.Equal(t, c.want, brief(got), name)
	}
}

func TestPricesAreComparedOnlyWithinAMarket(t *testing.T) {
	// A read is "CURRENCY/COUNTRY price price ...", one price for each product.
	for name, c := range map[string]struct{ reads, want string }{
		"unnamed, most the same":        {"USD/ 1 2 3; / 1 2 4; USD/ 1 2 4", "price_changed"},
		"unnamed, most differ":          {"USD/ 1 2 3; / 150 300 3; JPY/ 150 300 3", "repriced"},
		"unnamed, and back":             {"USD/ 1 2 3; / 150 300 450; USD/ 1 2 3", "repriced repriced"},
		"named at last":                 {"/ 1 2; JPY/ 150 300", "repriced"},
		"named for a part":              {"/ 1 2 3; JPY/ 150; JPY/ 150 300 450", "repriced repriced"},
		"never named, small":            {"/ 1; / 2", "price_changed"},
		"one product, 75% off and back": {"/ 24; / 6; / 24", "price_changed price_changed"},
		"one product, given away":       {"/ 24; / 0", "price_changed"},
		"one product, a leap and back":  {"/ 24; / 3600; / 24", "repriced repriced"},
		"one product, currency gone":    {"USD/ 24; / 22", "repriced"},
		"one product, a named leap":     {"USD/ 24; USD/ 3600", "price_changed"},
		"a leap among the same":         {"/ 1 2 3; / 1 2 300", "price_changed"},
		"never named, two products":     {"/ 1 2; / 150 300", "repriced"},
		"country unnamed, two":          {"EUR/DE 1 2; EUR/ 2 3", "repriced"},
		"never named, all at once":      {"/ 1 1 1 1 1; / 2 2 2 2 2", "repriced"},
		"a sale":                        {"USD/US 2 2; USD/US 1 1", "price_changed price_changed"},
		"another country":               {"EUR/DE 1 2 3; EUR/FR 1 2 4; EUR/FR 1 2 5", "repriced price_changed"},
		"another country, same price":   {"EUR/DE 1 2; EUR/FR 1 2", ""},
		"another currency":              {"USD/US 1 2; CAD/CA 2 3", "currency_changed"},
	} {
		var record shopify.Snapshot
		var kinds []string
		for text := range strings.SplitSeq(c.reads, ";") {
			words := strings.Fields(text)
			read := snapshotOf(false)
			read.Currency, read.Country, _ = strings.Cut(words[0], "/")
			for i, price := range words[1:] {
				p := priced(item(int64(i+1)), price)
				p.Variants = p.Variants[:1]
				read.Add(p)
			}
			mostDiffer := record.MostPricesDiffer(read)
			for _, change := range record.Update(read) {
				assert.True(t, mostDiffer || change != shopify.Change{Kind: shopify.Repriced}, name)
				kinds = append(kinds, string(change.Kind))
			}
		}
		assert.Equal(t, c.want, strings.Join(kinds, " "), name)
	}
}
