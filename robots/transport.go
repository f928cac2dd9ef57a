package robots

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/botiquette/botiquette/internal/canon"
	"github.com/botiquette/botiquette/internal/layer"
)

const (
	// MaxRefresh is the longest that a copy may serve (RFC 9309, section 2.4).
	MaxRefresh = 24 * time.Hour

	// defaultMaxBytes holds the rules of about 30,000 Shopify stores.
	defaultMaxBytes = 64 << 20
)

// Transport is an [http.RoundTripper] that sends only what robots.txt allows.
// For any other request it returns a [*DisallowedError].
//
// The zero value is ready to use. A Transport is safe for concurrent use, and
// must not be changed or copied after its first.
type Transport struct {
	// Base sends the allowed requests. Nil means [http.DefaultTransport].
	Base http.RoundTripper

	// Names are the bot's product tokens, as for [File.For]. With none, the name
	// is read from each request's User-Agent. A name that is no product token,
	// such as Shop2Bot, still obeys a group that spells it out.
	Names []string

	// Fetcher sends the requests for robots.txt, each redirect hop on its own
	// with Request.Response set. It must time out its own attempts, since only
	// it can tell its queue from a slow site. Nil means Base, with 30 seconds
	// for each hop.
	Fetcher http.RoundTripper

	// Refresh is how long a copy serves, counted from when its request left.
	// Zero, like anything above it, means [MaxRefresh].
	Refresh time.Duration

	// BothGroups makes the * group apply beside the bot's own, as in
	// [File.ForBoth].
	BothGroups bool

	// AllowWithheld treats a [Withheld] file as a missing one, which allows
	// everything. By default it allows nothing.
	AllowWithheld bool

	// MayFollow reports whether a request for robots.txt may follow a redirect
	// to a URL whose path does not end in robots.txt. Nil means never.
	MayFollow func(*url.URL) bool

	// MaxBytes bounds the cache; the least recently used origins go first. Zero
	// means 64 MiB.
	MaxBytes int64

	// State shares fetches and copies with other Transports. Nil means that
	// this one keeps its own, in memory.
	State State

	// Reader reads the files in place of [Parse]. Sitemap lines are not its job.
	Reader Reader

	mu      sync.Mutex
	cache   lru[cacheKey, *entry]
	flights map[cacheKey]*flight
}

// A Permit is leave to fetch one URL.
type Permit struct {
	Decision Decision
	// CrawlDelay is the gap between requests that the site asks for.
	CrawlDelay time.Duration
	// Fetched is when the reply with robots.txt came.
	Fetched time.Time
	// Expires is when the permit ends. A request that has not left by then must
	// be checked again.
	Expires time.Time
	// Rules are those that decided, for their Content-Signal and Content-Usage.
	// They are empty if the site has no file or another Reader read it.
	Rules *Rules
}

var noRules = new(Rules)

// RoundTrip checks the request's URL in its canonical spelling, and sends that
// same URL: /a/../cart is judged and sent as /cart.
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	u, err := canon.URL(req.URL)
	if err != nil {
		return layer.Reject(req, urlError{err})
	}
	if req.Host != "" && req.Host != u.Host {
		if host, _ := canon.Authority(u.Scheme, req.Host); host != u.Host {
			return layer.Reject(req, urlError{fmt.Errorf("the Host header %q names another site than the URL", req.Host)})
		}
	}
	if _, err := t.check(req.Context(), u, req.Header.Get("User-Agent")); err != nil {
		return layer.Reject(req, err)
	}
	out := *req
	out.URL, out.Host = u, u.Host
	return layer.Base(t.Base).RoundTrip(&out)
}

// CloseIdleConnections passes the call on to Base and Fetcher.
func (t *Transport) CloseIdleConnections() {
	layer.CloseIdle(t.Base)
	if t.Fetcher != nil {
		layer.CloseIdle(t.Fetcher)
	}
}

// Check does what [Transport.RoundTrip] does before it calls Base: it fetches
// robots.txt if that is due, and judges u. It has no User-Agent to read a name
// from, so set Names.
//
// The error is a [*DisallowedError], a [*StateError], that of ctx, or the one
// with which Fetcher held back the request for robots.txt.
func (t *Transport) Check(ctx context.Context, u *url.URL) (Permit, error) {
	if !t.known(u) {
		var err error
		if u, err = canon.URL(u); err != nil {
			return Permit{}, urlError{err}
		}
	}
	return t.check(ctx, u, "")
}

// known reports, with no allocation, that u is as good as canonical: its origin
// is spelt like one in the cache, and its path needs nothing that the matcher
// does not do.
func (t *Transport) known(u *url.URL) bool {
	if u == nil || u.User != nil || u.Opaque != "" || u.RawPath != "" || len(u.Path)+len(u.RawQuery) > canon.MaxURL ||
		!strings.HasPrefix(u.Path, "/") || strings.Contains(u.Path, "/.") {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.cache.get(t.keyFor(u, "")) != nil
}

func (t *Transport) check(ctx context.Context, u *url.URL, userAgent string) (Permit, error) {
	a, err := t.resolve(ctx, u, userAgent)
	if err != nil {
		return Permit{}, err
	}
	if err := t.refusal(u, a.entry); err != nil {
		return Permit{}, err
	}
	p := Permit{Fetched: a.fetched, Expires: a.expires, Rules: noRules}
	switch a.entry.Kind {
	case kindAbsent:
		p.Decision = Decision{Allowed: true, Note: "the site has no robots.txt"}
	case kindWithheld:
		p.Decision = Decision{Allowed: true, Note: "the site withholds its robots.txt"}
	default:
		p.Decision, p.CrawlDelay = a.entry.matcher.Decide(u), a.entry.matcher.CrawlDelay()
		if rules, ok := a.entry.matcher.(*Rules); ok {
			p.Rules = rules
		}
	}
	if !p.Decision.Allowed {
		return Permit{}, &DisallowedError{URL: u.String(), Reason: ByRule, Decision: p.Decision, Status: a.entry.Status}
	}
	return p, nil
}

// refusal returns the error for u if e forbids its whole origin.
func (t *Transport) refusal(u *url.URL, e *entry) error {
	switch {
	case e.Kind == kindUnreachable:
		return &DisallowedError{
			URL: u.String(), Reason: Unreachable, Decision: Decision{Note: "robots.txt is unreachable"},
			Status: e.Status, RetryAt: e.expires, Err: e.err,
		}
	case e.Kind == kindWithheld && !t.AllowWithheld:
		return &DisallowedError{
			URL: u.String(), Reason: Withheld, Decision: Decision{Note: "the site withholds its robots.txt"},
			Status: e.Status, Challenge: e.Challenge, Err: e.err,
		}
	}
	return nil
}

// Sitemaps returns the absolute URLs of the sitemaps that the robots.txt of u's
// origin lists, even if it disallows u. Where there is no file to read, it
// returns the error of [Transport.Check], if any.
func (t *Transport) Sitemaps(ctx context.Context, u *url.URL) ([]string, error) {
	u, err := canon.URL(u)
	if err != nil {
		return nil, urlError{err}
	}
	a, err := t.resolve(ctx, u, "")
	if err != nil {
		return nil, err
	}
	var urls []string
	seen := map[string]bool{}
	for line := range strings.Lines(a.entry.sitemaps) {
		s, err := a.origin.robotsURL().Parse(strings.TrimSuffix(line, "\n"))
		if err != nil || s.Host == "" || s.Scheme != "http" && s.Scheme != "https" {
			continue
		}
		if text := s.String(); !seen[text] {
			seen[text] = true
			urls = append(urls, text)
		}
	}
	return urls, t.refusal(u, a.entry)
}

func (t *Transport) refresh() time.Duration {
	if t.Refresh <= 0 {
		return MaxRefresh
	}
	return min(t.Refresh, MaxRefresh)
}

// read gives e the rules and the sitemaps of body.
func (t *Transport) read(e *entry, body []byte, key cacheKey) {
	names := t.Names
	if len(names) == 0 {
		names = []string{key.name}
	}
	f := Parse(body)
	e.sitemaps = strings.Join(f.Sitemaps(), "\n")
	if t.Reader != nil {
		e.matcher = t.Reader(body[:min(len(body), MaxSize)], names, t.BothGroups)
	} else {
		e.matcher = f.choose(names, t.BothGroups)
	}
}
