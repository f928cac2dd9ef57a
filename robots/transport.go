package robots

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/botiquette/botiquette/internal/canon"
	"github.com/botiquette/botiquette/internal/layer"
	"github.com/botiquette/botiquette/internal/words"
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

	// Uses are what the bot does with pages: "search", "ai-input" or "ai-train".
	// A URL is refused if the site's Content-Signal or Content-Usage is against one.
	Uses []string

	// MayFollow reports whether a request for robots.txt may follow a redirect
	// to a URL whose path does not end in robots.txt. Nil means never.
	MayFollow func(*url.URL) bool

	// MaxCrawlDelay caps the Crawl-delay that is handed to a pacing.Transport
	// below. Zero means that it is honoured in full.
	MaxCrawlDelay time.Duration

	// Cache holds the rules in memory, and may serve several Transports that have
	// the same Reader and State. Nil means one of this Transport's own.
	Cache *Cache

	// MaxBytes bounds the cache; the least recently used origins go first. Zero
	// means 64 MiB.
	MaxBytes int64

	// State shares fetches and copies with other Transports. Nil means that
	// this one keeps its own, in memory.
	State State

	// Reader reads the files in place of [Parse]. Sitemap, Content-Signal and
	// Content-Usage lines are not its job.
	Reader Reader

	once  sync.Once
	cache *Cache
	names string // Names and BothGroups, as part of a cacheKey
}

// A Permit says that robots.txt allows a URL, and gives the site's Crawl-delay.
type Permit struct {
	Decision Decision
	// CrawlDelay is the gap between requests that the site asks for.
	CrawlDelay time.Duration
	// Fetched is when the reply with robots.txt came.
	Fetched time.Time
	// Expires is when the permit ends. A request that has not left by then must
	// be checked again.
	Expires time.Time
	// Rules are the bot's, for their Content-Signal and Content-Usage. They are
	// empty if the site has no file.
	Rules *Rules
}

var noRules = new(Rules)

// RoundTrip checks the request's URL in its canonical spelling, and sends that
// same URL: /a/../cart is judged and sent as /cart.
//
// A pacing.Transport below is told the site's Crawl-delay. If robots.txt runs
// out while the request waits there, it is read again and the request judged anew.
func (t *Transport) RoundTrip(given *http.Request) (*http.Response, error) {
	req, trip, err := layer.Enter(given)
	if err != nil {
		return layer.Reject(req, urlError{err})
	}
	if trip.Probe != nil {
		return t.probe(req, trip)
	}
	t.init()
	for expiries := 0; expiries < 2; req = layer.Restart(req) {
		forgets := t.cache.forgets.Load()
		a, err := t.resolve(req.Context(), req.URL, req.Header.Get("User-Agent"))
		if err == nil {
			err = t.obey(trip, a)
		}
		if err != nil {
			return layer.Reject(req, err)
		}

		check := &stillAllowed{cache: t.cache, forgets: forgets, expires: a.expires}
		resp, err := trip.Checked(check, t.Base, req)
		if !check.failed || !errors.Is(err, layer.ErrRestart) {
			if resp != nil {
				resp.Request = given
			}
			return resp, err
		}
		if !before(time.Now(), a.expires) {
			expiries++
		}
	}
	// Otherwise the bot would read robots.txt for ever and nothing else.
	return layer.Reject(req, t.errGapTooLong())
}

// stillAllowed checks that the robots.txt which allowed a waiting request has
// neither run out nor been forgotten.
type stillAllowed struct {
	cache   *Cache
	expires time.Time
	forgets uint32
	failed  bool
}

func (c *stillAllowed) Recheck() error {
	if c.failed = !before(time.Now(), c.expires) || c.cache.forgets.Load() != c.forgets; c.failed {
		return layer.ErrRestart
	}
	return nil
}

// obey returns the refusal that a has for the trip, or tells it the Crawl-delay.
func (t *Transport) obey(trip *layer.Trip, a answer) error {
	permit, err := t.judge(trip.URL, a)
	// Object stores answer 403 for any file that they do not have.
	e := a.entry
	missing := trip.ThirdParty && e.Kind == kindWithheld && e.Status == http.StatusForbidden && e.Challenge == ""
	if err != nil && !missing {
		return err
	}
	if trip.Allowed != "" && err == nil {
		allowed, _, _ := strings.Cut(trip.Allowed, "; robots.txt: ")
		trip.Allowed = allowed + "; robots.txt: " + permit.Decision.String()
	}
	if trip.Delay, trip.NotBefore = permit.CrawlDelay, (time.Time{}); t.MaxCrawlDelay > 0 {
		trip.Delay = min(trip.Delay, t.MaxCrawlDelay)
	}
	switch {
	case trip.Purpose == layer.Asset:
		trip.Delay = 0
	case trip.Delay >= t.refresh():
		return t.errGapTooLong()
	case trip.Delay > 0:
		trip.NotBefore = permit.Fetched.Add(trip.Delay)
	}
	return nil
}

func (t *Transport) errGapTooLong() error {
	return &layer.WaitError{Detail: "robots.txt runs out after " + words.Duration(t.refresh()) + ", before the gap that must follow it"}
}

// probe answers a question about a request by what is known, and fetches nothing.
// It asks the layers below even about a request that it would refuse.
func (t *Transport) probe(req *http.Request, trip *layer.Trip) (*http.Response, error) {
	a, err := t.resolve(req.Context(), req.URL, "")
	switch {
	case err == nil:
		trip.Probe.RobotsFetched, trip.Probe.RobotsExpires = a.fetched, a.expires
		trip.Probe.RobotsFailed = a.entry.Kind == kindUnreachable
		err = t.obey(trip, a)
	case errors.Is(err, errDue):
		err = nil
	}
	resp, below := layer.Base(t.Base).RoundTrip(req)
	if err = cmp.Or(err, below); err != nil {
		return nil, err
	}
	return resp, nil
}

// CloseIdleConnections passes the call on to Base and Fetcher, and ends the
// fetches of robots.txt for which nobody waits any more.
func (t *Transport) CloseIdleConnections() {
	t.init()
	t.cache.endFlights(func(f *flight) bool { return f.waiters == 0 })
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
	u, a, err := t.ask(ctx, u)
	if err != nil {
		return Permit{}, err
	}
	return t.judge(u, a)
}

// ask returns u in canonical form, and the answer that governs it.
func (t *Transport) ask(ctx context.Context, u *url.URL) (_ *url.URL, a answer, err error) {
	if !t.known(u) {
		if u, err = canon.URL(u); err != nil {
			return nil, a, urlError{err}
		}
	}
	a, err = t.resolve(ctx, u, "")
	return u, a, err
}

// known reports, with no allocation, that u is as good as canonical: its origin
// is spelt like one in the cache, and its path needs nothing that the matcher
// does not do.
func (t *Transport) known(u *url.URL) bool {
	if u == nil || u.User != nil || u.Opaque != "" || u.RawPath != "" || len(u.Path)+len(u.RawQuery) > canon.MaxURL ||
		!strings.HasPrefix(u.Path, "/") || strings.Contains(u.Path, "/.") {
		return false
	}
	key := t.keyFor(u, "")
	t.cache.mu.Lock()
	defer t.cache.mu.Unlock()
	return t.cache.entries.Get(key) != nil
}

func (t *Transport) judge(u *url.URL, a answer) (Permit, error) {
	e, p := a.entry, Permit{Fetched: a.fetched, Expires: a.expires, Rules: noRules}
	if e.Kind != kindFile {
		if err := t.refusal(u, e); err != nil {
			return Permit{}, err
		}
		p.Decision = Decision{Allowed: true, Note: notes[e.Kind]}
		return p, nil
	}
	p.Decision, p.CrawlDelay, p.Rules = e.matcher.Decide(u), e.matcher.CrawlDelay(), e.rules
	if !p.Decision.Allowed {
		return Permit{}, &DisallowedError{URL: u.String(), Reason: ByRule, Decision: p.Decision, Status: e.Status}
	}
	for _, use := range t.Uses {
		if line := e.rules.Against(u, use); line != "" {
			return Permit{}, &DisallowedError{URL: u.String(), Reason: ByUse, Decision: Decision{Note: "the site's " + line + " is against " + use}, Status: e.Status}
		}
	}
	return p, nil
}

// notes explain the decisions for which there is no file.
var notes = map[kind]string{
	kindAbsent:      "the site has no robots.txt",
	kindWithheld:    "the site withholds its robots.txt",
	kindUnreachable: "robots.txt is unreachable",
}

// refusal returns the error for u if e forbids its whole origin.
func (t *Transport) refusal(u *url.URL, e *entry) error {
	if e.Kind != kindUnreachable && (e.Kind != kindWithheld || t.AllowWithheld) {
		return nil
	}
	err := &DisallowedError{URL: u.String(), Reason: Reason(e.Kind), Decision: Decision{Note: notes[e.Kind]}, Status: e.Status, Challenge: e.Challenge, Err: e.err}
	if e.Kind == kindUnreachable && !errors.Is(e.err, layer.ErrPersonal) {
		err.RetryAt = e.retry()
	}
	return err
}

// Sitemaps returns the absolute URLs of the sitemaps that the robots.txt of u's
// origin lists, even if it disallows u. Where there is no file to read, it
// returns the error of [Transport.Check], if any.
func (t *Transport) Sitemaps(ctx context.Context, u *url.URL) ([]string, error) {
	u, a, err := t.ask(ctx, u)
	if err != nil {
		return nil, err
	}
	var urls []string
	seen := map[string]bool{}
	for line := range strings.Lines(a.entry.sitemaps) {
		s, err := canon.Resolve(a.origin.robotsURL(), strings.TrimSpace(line))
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
