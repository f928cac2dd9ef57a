package shopify

import (
	"errors"
	"fmt"
)

// Why a store could not be read. Test for them with [errors.Is].
var (
	// ErrPassword is a store behind its password page.
	ErrPassword = errors.New("password-protected")
	// ErrClosed is a store that Shopify has frozen, locked or taken down.
	ErrClosed = errors.New("closed")
	// ErrChallenged is a browser check or a bot-protection service's block,
	// whatever its status.
	ErrChallenged = errors.New("challenged")
	// ErrToll is a 402 that asks crawlers to pay. The error's text has the price.
	ErrToll = errors.New("crawlers are asked to pay")
	// ErrThrottled is a 429 or 430 that is no challenge.
	ErrThrottled = errors.New("rate limited")
	// ErrForbidden is a 403 that is no challenge, or a 402 or 423 that is not Shopify's.
	ErrForbidden = errors.New("forbidden")
	// ErrNotShopify is a site that answers, and shows no sign of Shopify.
	ErrNotShopify = errors.New("not a Shopify store")
	// ErrNoCatalogue is a feed that is absent, as on headless stores, or a
	// reply that is something else.
	ErrNoCatalogue = errors.New("not a catalogue")
	// ErrTruncated is a feed that has more than it will serve: it stops at
	// [MaxProducts], or gives the same page whichever is asked for.
	ErrTruncated = errors.New("catalogue truncated")
	// ErrLocale is a homepage that redirects to a language or market, such as /fr,
	// that the policy or robots.txt rules out. It comes with the bot's refusal, whose Via is the redirect.
	ErrLocale = errors.New("the homepage is at a locale that the bot may not read")
	// ErrStatus is any other status, such as a server's error.
	ErrStatus = errors.New("unexpected status")
)

// errCapped is a feed that stops at Shopify's limit.
var errCapped = fmt.Errorf("%w: the feed stops at %d products", ErrTruncated, MaxProducts)

// A ReplyError is a reply that was not what the client asked for. A request
// that the bot held back gives a *fetch.RefusedError instead.
type ReplyError struct {
	URL         string
	Status      int
	ContentType string
	Err         error // matches one of this package's Err values
}

func (e *ReplyError) Error() string {
	if e.ContentType == "" {
		return fmt.Sprintf("shopify: %s: %v (status %d)", e.URL, e.Err, e.Status)
	}
	return fmt.Sprintf("shopify: %s: %v (status %d, %.100q)", e.URL, e.Err, e.Status, e.ContentType)
}

// Unwrap returns e.Err.
func (e *ReplyError) Unwrap() error { return e.Err }
