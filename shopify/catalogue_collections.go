package shopify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"

	"github.com/botiquette/botiquette/fetch"
)

const (
	collectionList = "/collections.json"
	// maxReach bounds the products of a pass through collections, whose feeds
	// could otherwise go on for 25,000 times 25,000.
	maxReach = 2_000_000
)

var feedPath = regexp.MustCompile(`^(/collections/[^/?#]+)?/products\.json$`)

func collectionFeed(handle string) string { return "/collections/" + url.PathEscape(handle) + rootFeed }

// readsCollections reports whether the policy allows the list of collections and their feeds.
func (c *Client) readsCollections() bool {
	_, list := c.rule(collectionList)
	_, feeds := c.rule(collectionFeed("any"))
	return list && feeds
}

// readCollections reads the feeds of a store's collections, the largest first,
// until the pass has as many products as the store publishes. A product in no
// collection cannot be reached, so nothing else proves the catalogue complete.
func (c *Catalogue) readCollections(ctx context.Context, take func(Product) error) error {
	p := &c.pass
	if p.Feed.Path == rootFeed {
		if err := c.planCollections(ctx); err != nil {
			return err
		}
	}
	// Shopify documents that its storefront counts stop at 25,001, which only means "more".
	reachedAll := func() bool {
		return p.Read.Published >= MaxProducts && p.Read.Published != MaxProducts+1 && len(p.Seen) >= p.Read.Published
	}
	for ; len(p.Collections) > 0 && !reachedAll() && len(p.Seen) < maxReach; p.Collections = p.Collections[1:] {
		if path := collectionFeed(p.Collections[0]); p.Feed.Path != path {
			p.Feed = feedProgress{Path: path}
		}
		if err := c.readFeed(ctx, take); err != nil && !errors.Is(err, errCapped) && !offLimits(err) {
			return err
		}
	}
	switch {
	case reachedAll():
		return nil
	case p.Read.Published > 0:
		return c.truncated("its feeds reach %d of %d products", len(p.Seen), p.Read.Published)
	}
	return c.truncated("its feeds reach %d products, and /meta.json did not say how many there are", len(p.Seen))
}

// offLimits reports whether err concerns one address alone, and waiting would not help the pass.
func offLimits(err error) bool {
	if refused, ok := errors.AsType[*fetch.RefusedError](err); ok {
		return refused.Rule == fetch.RuleRevisit || refused.Rule == fetch.RuleFallback || forbidsPath(refused)
	}
	reply, ok := errors.AsType[*ReplyError](err)
	return errors.Is(err, ErrNoCatalogue) || errors.Is(err, ErrNotShopify) || errors.Is(err, ErrForbidden) ||
		ok && reply.Status == http.StatusNotFound
}

type collection struct {
	Handle   string `json:"handle"`
	Products int    `json:"products_count"`
}

// planCollections learns how many products there are, and which collections to read.
func (c *Catalogue) planCollections(ctx context.Context) error {
	if rule, ok := c.store.client.rule("/meta.json"); ok && rule.AfterFailureOf == "" && c.store.published == 0 {
		err := c.retry(func() error { _, err := c.store.Meta(ctx); return err })
		if err != nil && !offLimits(err) {
			return err
		}
	}
	c.pass.Read.Published = cmp.Or(c.store.published, c.pass.Read.Published)

	var all []collection
	listed := map[string]bool{"": true, ".": true, "..": true}
	for page := 1; page <= MaxProducts/MaxPageSize; page++ {
		var got struct {
			Collections []collection `json:"collections"`
		}
		err := c.retry(func() error {
			target := fmt.Sprintf("%s?limit=%d&page=%d", collectionList, MaxPageSize, page)
			_, err := c.store.list(ctx, target, "", func(data []byte) error { return decodeJSON(data, &got) })
			return err
		})
		if err != nil && !offLimits(err) {
			return err
		}
		before := len(all)
		for _, one := range got.Collections {
			if err == nil && !listed[one.Handle] && len(one.Handle) <= maxHandle && len(all) < MaxProducts {
				listed[one.Handle], all = true, append(all, one)
			}
		}
		if len(all) == before {
			break
		}
	}
	slices.SortStableFunc(all, func(a, b collection) int { return cmp.Compare(b.Products, a.Products) })
	c.pass.Collections = nil
	for _, one := range all {
		c.pass.Collections = append(c.pass.Collections, one.Handle)
	}
	return nil
}

// maxHandle has room for Shopify's 255 characters in any script.
const maxHandle = 1024
