package shopify

import (
	"cmp"
	"context"
	"errors"

	"github.com/botiquette/botiquette/fetch"
)

// An Identity is what a store runs on. At most one of its fields is set.
type Identity struct {
	Homepage *Homepage // if the homepage loaded
	Meta     *Meta     // if it failed, and /meta.json answered
}

// Identify reads the homepage, and asks once for /meta.json if that fails.
// The error is the homepage's, so it may come with an Identity that has Meta.
//
// A request that the bot held back has not failed, and a challenge or a
// password page ends the read: none of them leads to /meta.json.
func (s *Store) Identify(ctx context.Context) (Identity, error) {
	home, err := s.Homepage(ctx)
	if err == nil {
		return Identity{Homepage: &home}, nil
	}
	if !homepageFailed(err) {
		return Identity{}, err
	}
	if meta, metaErr := s.Meta(ctx); metaErr == nil {
		return Identity{Meta: &meta}, err
	}
	return Identity{}, err
}

// homepageFailed reports whether a request left and brought no homepage.
func homepageFailed(err error) bool {
	refused, ok := errors.AsType[*fetch.RefusedError](err)
	if !ok {
		return !fetch.Refused(err)
	}
	// Of refused redirects, those to the same path on the primary domain are
	// refusals of the homepage itself.
	if refused.Via == nil || refused.Rule == fetch.RuleState {
		return false
	}
	to, err := refused.Via.Location()
	return err != nil || cmp.Or(to.Path, "/") != "/"
}

// Homepage reads the store's homepage, through a redirect to a locale if the
// policy allows that path. A page that is not Shopify's is no error: its Shopify
// field is false.
func (s *Store) Homepage(ctx context.Context) (Homepage, error) {
	resp, err := s.get(ctx, "/", "")
	if errors.Is(err, ErrClosed) {
		s.absence = ErrClosed
	}
	if err != nil {
		return Homepage{}, err
	}
	defer resp.Body.Close()
	home, err := s.client.Apps.ParseHomepage(resp.Body, resp.Header)
	if err != nil {
		return Homepage{}, err
	}
	// The feed has no locale's prefix, so it is not priced for that market.
	if home.Locale = Classify(resp.Request.URL).Locale; home.Locale == "" {
		s.market = market{home.Currency, home.Country}
	}
	s.shopify = home.Shopify
	if home.Shopify {
		s.AssumeShopify()
	} else {
		s.absence = ErrNotShopify
	}
	return home, nil
}

// Meta reads the store's /meta.json.
func (s *Store) Meta(ctx context.Context) (Meta, error) {
	resp, err := s.get(ctx, "/meta.json", "")
	if err != nil {
		return Meta{}, err
	}
	defer resp.Body.Close()
	meta, err := ParseMeta(resp.Body)
	if err == nil {
		s.AssumeShopify()
		s.published = meta.PublishedProductsCount
	}
	return meta, err
}
