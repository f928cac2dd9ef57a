package fetch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"

	"github.com/botiquette/botiquette/robots"
	"github.com/botiquette/botiquette/signing"
)

// VisitOptions narrow a bot's policy for one [Visit].
type VisitOptions struct {
	// Hosts are the only hosts that the visit asks, through redirects too. Each
	// is a name, which stands for every port, or a name and a port. A www twin
	// is another host. Empty means any host.
	Hosts []string

	// MaxPages is the most pages that the visit asks for. robots.txt, sitemaps,
	// a browser's assets, redirect hops and retries do not count. Zero means no limit.
	MaxPages int

	// Merchant replaces the bot's signature on that merchant's host.
	Merchant *signing.Merchant
}

// A Visit is one job of a bot, such as the scan of one site. It shares the
// bot's pace, revisit times and exclusions. Under robots.refresh: visit it reads
// a robots.txt of its own; otherwise it shares the bot's, which keeps the
// promise of how often that file is read.
//
// A Visit is safe for concurrent use, and needs no closing.
type Visit struct {
	bot      *Bot
	robots   *robots.Transport
	paced    http.RoundTripper
	merchant *signing.Merchant
	hosts    map[site]bool
	maxPages int64
	pages    atomic.Int64
	heeded   heeded
}

// Visit begins a visit. It fails if a host cannot be read or the merchant's
// signature has expired.
func (b *Bot) Visit(opts VisitOptions) (*Visit, error) {
	if opts.MaxPages < 0 {
		return nil, errors.New("fetch: VisitOptions.MaxPages is negative")
	}
	if opts.Merchant != nil {
		if err := opts.Merchant.Check(); err != nil {
			return nil, err
		}
	}
	v := b.stack(b.visitRobots(), opts.Merchant)
	v.maxPages = int64(opts.MaxPages)
	v.hosts = make(map[site]bool, len(opts.Hosts))
	for _, host := range opts.Hosts {
		s, err := parseSite(host)
		if err != nil {
			return nil, err
		}
		v.hosts[s] = true
	}
	return v, nil
}

// Bot returns the bot that is visiting.
func (v *Visit) Bot() *Bot { return v.bot }

// Client is like [Bot.Client], for this visit.
func (v *Visit) Client() *http.Client {
	return &http.Client{
		Transport: v.Transport(),
		// The transport ends a long chain, with a refusal that carries it.
		CheckRedirect: func(*http.Request, []*http.Request) error { return nil },
	}
}

// Transport is like [Bot.Transport], for this visit.
func (v *Visit) Transport() http.RoundTripper { return transport{v} }

// Pages returns how many pages count towards MaxPages so far.
func (v *Visit) Pages() int { return int(v.pages.Load()) }

// Check returns the refusal that the scope or robots.txt has for a GET of u, or
// nil. It reads robots.txt if that is due, does not ask for u, and takes no
// account of MaxPages.
func (v *Visit) Check(ctx context.Context, u *url.URL) error {
	return v.inquire(ctx, u, func(c *call) error {
		if err := c.checkScope(); err != nil {
			return err
		}
		_, err := c.permit()
		return err
	})
}

// Sitemaps returns the sitemaps that the robots.txt of u's origin names.
func (v *Visit) Sitemaps(ctx context.Context, u *url.URL) (sitemaps []string, err error) {
	err = v.inquire(ctx, u, func(c *call) error {
		if err := c.checkSite(); err != nil {
			return err
		}
		v.heedForgets(ctx, c.req.URL.Hostname())
		sitemaps, err = v.robots.Sitemaps(c.req.Context(), c.req.URL)
		return err
	})
	return sitemaps, err
}

// inquire runs ask on a GET of u that is not sent.
func (v *Visit) inquire(ctx context.Context, u *url.URL, ask func(*call) error) error {
	c, err := v.newCall((&http.Request{Method: http.MethodGet, URL: u}).WithContext(ctx))
	if err == nil {
		err = ask(c)
	}
	return c.explain(err)
}

// has reports whether u is on a host that the visit was given.
func (v *Visit) has(u *url.URL) bool {
	port := u.Port()
	if port == "" {
		port = defaultPorts[u.Scheme]
	}
	return v.hosts[site{host: u.Hostname()}] || v.hosts[site{u.Hostname(), port}]
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

func (v *Visit) pageLimit() *RefusedError {
	return refuse(RulePageLimit, fmt.Sprintf("the visit has reached its limit of %d pages", v.maxPages))
}

// takePage counts a page, unless the limit has been reached.
func (v *Visit) takePage() bool {
	for {
		n := v.pages.Load()
		if v.maxPages > 0 && n >= v.maxPages {
			return false
		}
		if v.pages.CompareAndSwap(n, n+1) {
			return true
		}
	}
}
