package shopify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/fetch/policy"
	"github.com/botiquette/botiquette/internal/canon"
	"github.com/botiquette/botiquette/internal/challenge"
	"github.com/botiquette/botiquette/pacing"
)

// A Client reads stores through a bot, whose policy decides what is sent and
// when. It is safe for concurrent use. Keep one for all stores: Shopify limits
// a client's address across stores, so when one of them answers 429, the Client
// holds its requests to every host that it knows to be Shopify's.
type Client struct {
	// Apps names the apps on homepages. It starts as [BuiltinApps].
	Apps *AppList

	bot   *fetch.Bot
	http  *http.Client
	group *pacing.Group
}

// NewClient returns a client that sends its requests through bot.
func NewClient(bot *fetch.Bot) *Client {
	return &Client{
		Apps: BuiltinApps(),
		http: bot.Client(),
		bot:  bot,
		group: &pacing.Group{
			Name:      "shopify",
			Recognise: func(resp *http.Response) bool { return FromShopify(resp.Header) },
		},
	}
}

// Within returns a client that sends through one of the bot's visits, such as
// one with a merchant's signature, and shares what c knows of hosts.
func (c *Client) Within(visit *fetch.Visit) *Client {
	within := *c
	within.http = visit.Client()
	return &within
}

// rule returns the rule of the bot's policy that allows a path, if any does.
func (c *Client) rule(path string) (policy.Rule, bool) {
	return c.bot.Policy().Scope().Allow(&url.URL{Path: path, RawQuery: "limit=250&page=1"})
}

// Store begins one read of a store, named as people type it (see [Origin]).
// It sends nothing.
func (c *Client) Store(typed string) (*Store, error) {
	origin, err := Origin(typed)
	if err != nil {
		return nil, err
	}
	s := &Store{client: c, origin: origin, primary: origin}
	if strings.HasSuffix(s.host(), myshopifySuffix) {
		c.group.Add(s.host())
	}
	return s, nil
}

// A Store is one read of one store. It remembers what each reply showed: after
// a redirect to the primary domain it goes straight there, and after a
// challenge or a password page it sends nothing more. Make a new one for the
// next read. It is not safe for concurrent use.
type Store struct {
	client    *Client
	origin    string
	primary   string
	market    market
	published int   // the count of products in /meta.json, if that was read
	shopify   bool  // some reply, or the caller, said so
	absence   error // what the homepage gave as the reason for a lack of feed
	halt      error // why nothing more is sent
}

// Origin returns where the store's requests go now.
func (s *Store) Origin() string { return s.origin }

// Primary returns the origin to begin the next read at: the one that permanent
// redirects led to. A temporary redirect moves only [Store.Origin].
func (s *Store) Primary() string { return s.primary }

// IsShopify reports whether anything so far has shown the store to be on Shopify.
func (s *Store) IsShopify() bool { return s.shopify }

// AssumeShopify records what an earlier read showed, so that the store shares
// Shopify's pauses from its first request.
func (s *Store) AssumeShopify() {
	s.shopify = true
	s.client.group.Add(s.host())
}

func (s *Store) host() string {
	u, _ := url.Parse(s.origin) // a canonical origin always parses
	return u.Hostname()
}

// get returns the 200 reply for a path and query or, given an ETag, a 304. The
// caller closes its body.
func (s *Store) get(ctx context.Context, target, etag string) (*http.Response, error) {
	if s.halt != nil {
		return nil, s.halt
	}
	req, err := http.NewRequestWithContext(pacing.WithGroup(ctx, s.client.group), http.MethodGet, s.origin+target, nil)
	if err != nil {
		return nil, err
	}
	if etag != "" {
		req.Header.Set("If-None-Match", etag)
	}
	resp, err := s.client.http.Do(req)
	if refused, ok := errors.AsType[*fetch.RefusedError](err); ok && refused.Via != nil {
		s.learn(req.URL.Path, refused.Via)
		switch to, badLocation := refused.Via.Location(); {
		case badLocation != nil:
		case Classify(to).Kind == PasswordPage:
			return nil, s.fail(refused.Via, ErrPassword)
		case target == "/" && Classify(to).Kind == HomePage && Classify(to).Locale != "" && forbidsPath(refused):
			return nil, fmt.Errorf("shopify: %w: it redirects to %s: %w", ErrLocale, to.Redacted(), refused)
		}
	}
	if err != nil {
		return nil, err
	}
	s.learn(req.URL.Path, resp)

	if resp.StatusCode == http.StatusNotModified && etag != "" {
		return resp, nil
	}
	// A challenge may come with any status, so the start of every body is checked.
	start, err := io.ReadAll(io.LimitReader(resp.Body, challenge.Peek))
	if cause := causeOf(resp, start); cause != nil {
		err = s.fail(resp, cause) // the status tells enough if the body broke off
	} else if err != nil {
		err = fmt.Errorf("shopify: reading %s: %w", resp.Request.URL, err)
	}
	if err != nil {
		resp.Body.Close()
		return nil, err
	}
	resp.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(start), resp.Body), resp.Body}
	return resp, nil
}

// forbidsPath reports whether the policy or robots.txt rules the path out, now and later.
func forbidsPath(refused *fetch.RefusedError) bool {
	switch refused.Rule {
	case fetch.RuleAllow, fetch.RuleDeny, fetch.RuleNever:
		return true
	}
	return refused.Rule == fetch.RuleRobots && refused.RetryAt.IsZero()
}

// learn notes what a reply, and the redirects before it, show of the store.
func (s *Store) learn(path string, resp *http.Response) {
	var replies []*http.Response
	for r := resp; r != nil; r = r.Request.Response {
		replies = append(replies, r)
	}
	for _, r := range slices.Backward(replies) {
		to, err := r.Location()
		if err == nil {
			to, err = canon.URL(to)
		}
		// A redirect to the primary domain keeps the path. One to another
		// path leads to some page, and says nothing of where the store is.
		if err != nil || r.StatusCode/100 != 3 || to.Path != path {
			break
		}
		if s.primary == s.origin && (r.StatusCode == http.StatusMovedPermanently || r.StatusCode == http.StatusPermanentRedirect) {
			s.primary = canon.Origin(to)
		}
		s.origin = canon.Origin(to)
	}
	if s.shopify || FromShopify(resp.Header) {
		s.AssumeShopify()
	}
}

// causeOf returns why a reply is not the page that was asked for, or nil.
func causeOf(resp *http.Response, body []byte) error {
	switch status := resp.StatusCode; {
	case fetch.Challenge(resp, body) != "":
		return ErrChallenged
	case fetch.Toll(resp, body) != "":
		return fmt.Errorf("%w %s", ErrToll, fetch.Toll(resp, body))
	case status == http.StatusUnauthorized, Classify(resp.Request.URL).Kind == PasswordPage:
		return ErrPassword
	case status == http.StatusOK:
		return nil
	case status == http.StatusTooManyRequests, status == challenge.StatusRejected:
		return ErrThrottled
	case status == http.StatusPaymentRequired, status == http.StatusLocked:
		if FromShopify(resp.Header) {
			return ErrClosed
		}
		return ErrForbidden // by a service in front of the store
	case status == http.StatusNotFound && resp.Request.URL.Path == "/" && FromShopify(resp.Header):
		return ErrClosed // every open store has a homepage
	case status == http.StatusForbidden:
		return ErrForbidden
	case status == http.StatusBadRequest && bytes.Contains(body, []byte("Page * Limit exceeds")):
		return errCapped
	}
	return ErrStatus
}

// fail returns the error for a reply, and ends the read if the reply says to stay out.
func (s *Store) fail(resp *http.Response, cause error) *ReplyError {
	err := &ReplyError{URL: resp.Request.URL.String(), Status: resp.StatusCode, ContentType: resp.Header.Get("Content-Type"), Err: cause}
	if errors.Is(cause, ErrChallenged) || errors.Is(cause, ErrPassword) {
		s.halt = err
	}
	return err
}
