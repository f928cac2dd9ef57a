package shopify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
)

const (
	// MaxPageSize is the most products that Shopify puts on a page.
	MaxPageSize = 250
	// MaxProducts is where each of Shopify's feeds stops.
	MaxProducts = 25_000
	// MaxVariants is the most variants that a feed lists for one product.
	MaxVariants = 250

	rootFeed = "/products.json"
)

// A Catalogue reads a store's products from /products.json. Past [MaxProducts]
// it goes on through the feeds of the store's collections, if the bot's policy
// allows /collections.json and /collections/*/products.json.
type Catalogue struct {
	// PageSize is how many products to ask for at a time. Zero means [MaxPageSize].
	PageSize int
	// OnPage, if set, is called after each page with products. It may call
	// [Catalogue.Save].
	OnPage func(page, products int)
	// Retry, if set, is called to read each page. It may call read again after
	// an error, and so let the pass go on.
	Retry func(read func() error) error

	store    *Store
	maxBytes int
	pass     progress // the latest pass
	earlier  progress // the pass before it, for its ETags
	resume   bool     // pass came from Resume, and may be continued
}

// Catalogue returns the store's catalogue. Nothing is sent until it is read.
func (s *Store) Catalogue() *Catalogue { return &Catalogue{store: s, maxBytes: maxSnapshot} }

// Complete reports whether the last pass reached every product.
func (c *Catalogue) Complete() bool { return c.pass.Read.Complete }

// Pages returns how many pages of the last pass had products.
func (c *Catalogue) Pages() int { return c.pass.Count }

// All yields each product once, newest first. It holds one page at a time,
// and no connection while the loop's body runs. A throttled page is asked for
// once more, after the pause, if the bot's policy allows that.
//
// An error comes last, and means that the products before it are only a part
// of the catalogue. A resumed pass yields the products that it had not reached.
func (c *Catalogue) All(ctx context.Context) iter.Seq2[Product, error] {
	return func(yield func(Product, error) bool) {
		c.begin(false)
		err := c.run(ctx, func(p Product) error {
			if !yield(p, nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(Product{}, err)
		}
	}
}

var errStopped = errors.New("the loop ended")

// Snapshot reads the whole catalogue. With an error, the snapshot is incomplete
// and holds what came before it, which [Snapshot.Update] can still use. That of
// a resumed pass includes the earlier pages, and has the time when it began.
//
// Its currency and country are those that the feed's replies name, or else the
// homepage's if this read included that.
func (c *Catalogue) Snapshot(ctx context.Context) (Snapshot, error) {
	c.begin(true)
	err := c.run(ctx, func(p Product) error { return c.keep(p.ID, listingOf(p)) })
	read := c.pass.Read
	read.Products = maps.Clone(read.Products) // the caller may make it a record, and Save later
	return read, err
}

// maxSnapshot has room for [MaxProducts] with 60 variants each. Without it a
// site could fill the memory with a hundred of the largest pages.
const maxSnapshot = 256 << 20

// keep adds a listing to the snapshot, in the market of the page that it is on.
func (c *Catalogue) keep(id int64, l Listing) error {
	const perOffer = 150
	size := len(l.Title) + len(l.Handle)
	for i := range l.Offers {
		size += perOffer + len(l.Offers[i].Title)
	}
	if c.pass.Bytes += size; c.pass.Bytes > c.maxBytes {
		return c.truncated("it takes more than %d MiB to hold", c.maxBytes>>20)
	}
	c.pass.Read.Products[id] = l.in(c.pass.Read.market())
	return nil
}

func (c *Catalogue) truncated(format string, args ...any) error {
	return fmt.Errorf("shopify: %s: %w: %s", c.store.origin, ErrTruncated, fmt.Sprintf(format, args...))
}

// run takes the pass to its end, and gives each product to take once.
func (c *Catalogue) run(ctx context.Context, take func(Product) error) (err error) {
	p := &c.pass
	if p.Feed.Path == rootFeed {
		err = c.readFeed(ctx, take)
	}
	if p.Feed.Path != rootFeed || errors.Is(err, errCapped) && c.store.client.readsCollections() {
		err = c.readCollections(ctx, take)
	}
	p.Read.Complete, p.Done = err == nil, err == nil || errors.Is(err, ErrTruncated)
	return err
}

// readFeed reads the current feed from its next page on. It returns nil at the
// feed's end: a short page is not the end, and only an empty one is.
func (c *Catalogue) readFeed(ctx context.Context, take func(Product) error) error {
	p, f := &c.pass, &c.pass.Feed
	for {
		target := fmt.Sprintf("%s?limit=%d&page=%d", f.Path, p.PageSize, f.Pages+1)
		saved := c.earlier.Pages[target]
		var got feedPage
		err := c.retry(func() (err error) {
			got, err = c.store.feedPage(ctx, target, saved.ETag)
			return err
		})
		if errors.Is(err, errCapped) && len(f.Last) < f.Longest {
			return nil // Shopify refuses the page after the cap even if it would be empty
		} else if err != nil {
			return err
		}
		if got.unchanged {
			got.ids = saved.IDs
		}
		m := c.store.market.or(p.Read.market())
		p.Read.Currency, p.Read.Country = m.currency, m.country
		switch {
		case len(got.ids) == 0:
			return c.takePage(target, got, take)
		case slices.Equal(got.ids, f.Last):
			return c.truncated("page %d repeats the one before", f.Pages+1)
		case f.Pages*p.PageSize >= MaxProducts || f.Products >= MaxProducts:
			return fmt.Errorf("shopify: %s: %w", c.store.origin, errCapped)
		}
		if err := c.takePage(target, got, take); err != nil {
			return err
		}
		f.Last, f.Longest, f.Products = got.ids, max(f.Longest, len(got.ids)), f.Products+len(got.ids)
		f.Pages++
		if p.Count++; c.OnPage != nil {
			c.OnPage(p.Count, len(got.ids))
		}
	}
}

// takePage passes on the products that the pass has not had. One that is
// published meanwhile pushes the others down a place, so that one comes twice.
func (c *Catalogue) takePage(target string, got feedPage, take func(Product) error) (err error) {
	p := &c.pass
	for i, id := range got.ids {
		if p.Seen[id] {
			got.etag = "" // the product's listing is that of another page
			continue
		}
		if got.unchanged {
			err = c.keep(id, c.earlier.Read.Products[id])
		} else {
			err = take(got.products[i])
		}
		if p.Seen[id] = true; err != nil {
			return err
		}
	}
	if got.etag != "" && p.Listings {
		p.Pages[target] = savedPage{ETag: got.etag, IDs: got.ids}
	}
	return nil
}

func (c *Catalogue) retry(read func() error) error {
	if c.Retry == nil {
		return read()
	}
	failure := errors.New("shopify: Retry did not read the page") // or it would pass for the empty one
	err := c.Retry(func() error {
		failure = read()
		return failure
	})
	return cmp.Or(err, failure)
}
