package shopify

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/botiquette/botiquette/fetch"
)

// maxETag is ten times the length of Shopify's.
const maxETag = 1024

// A feedPage is one reply from a feed.
type feedPage struct {
	products  []Product
	ids       []int64
	etag      string
	unchanged bool // the reply was 304, and has no products
}

// feedPage reads one page of a feed, unless it still has the given ETag.
func (s *Store) feedPage(ctx context.Context, target, etag string) (page feedPage, err error) {
	resp, err := s.list(ctx, target, etag, func(data []byte) (err error) {
		page.products, err = decodeProducts(data)
		return err
	})
	if err != nil {
		return page, err
	}
	s.market = marketOf(resp).or(s.market)
	if resp.StatusCode == http.StatusNotModified {
		return feedPage{etag: etag, unchanged: true}, nil
	}
	for i := range page.products {
		page.ids = append(page.ids, page.products[i].ID)
	}
	if len(page.ids) > 0 {
		s.AssumeShopify()
	}
	if etag := resp.Header.Get("Etag"); len(etag) <= maxETag {
		page.etag = etag
	}
	return page, nil
}

// list reads a page of a list, which is worth a second try after a pause. It
// gives the body to decode unless the reply is 304, and returns the reply closed.
func (s *Store) list(ctx context.Context, target, etag string, decode func([]byte) error) (*http.Response, error) {
	resp, err := s.get(ctx, target, etag)
	// With retries in its policy, the bot has repeated the request already.
	if throttled := err; errors.Is(throttled, ErrThrottled) && s.client.bot.Policy().Retries == 0 {
		// The bot holds this request for as long as the store asked.
		if resp, err = s.get(ctx, target, etag); fetch.Refused(err) {
			return nil, fmt.Errorf("%w; not repeated: %w", throttled, err)
		}
	}
	if reply, ok := errors.AsType[*ReplyError](err); ok && (reply.Status == http.StatusNotFound || reply.Status == http.StatusGone) && errors.Is(err, ErrStatus) {
		reply.Err = s.noFeed(nil)
	}
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	return resp, readJSON(resp.Body, func(data []byte) error {
		if resp.StatusCode == http.StatusNotModified {
			return nil
		}
		if err := decode(data); err != nil {
			return s.fail(resp, s.noFeed(err))
		}
		return nil
	})
}

// noFeed tells a store without a feed from a closed one, and from a site that is no store.
func (s *Store) noFeed(detail error) error {
	switch {
	case s.absence != nil:
		return s.absence
	case detail != nil:
		return fmt.Errorf("%w: %w", ErrNoCatalogue, detail)
	}
	return ErrNoCatalogue
}
