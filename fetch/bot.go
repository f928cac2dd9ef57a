package fetch

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"golang.org/x/net/http/httpguts"

	"github.com/botiquette/botiquette/fetch/policy"
	"github.com/botiquette/botiquette/internal/guard"
	"github.com/botiquette/botiquette/internal/layer"
	"github.com/botiquette/botiquette/internal/state"
	"github.com/botiquette/botiquette/robots"
	"github.com/botiquette/botiquette/signing"
)

// Config holds what a bot needs besides its policy: the things that it does
// not publish. The zero value suits an unsigned bot.
type Config struct {
	// Key signs requests. A policy with a signature_agent needs one, and a
	// policy without one leaves it unused.
	Key *signing.Key

	// BrowserUserAgent is the real browser's User-Agent, which a policy with
	// user_agent: browser needs.
	BrowserUserAgent string

	// AllowPrivate lets the bot reach loopback and private addresses. Leave it
	// off wherever a URL or a redirect can come from a stranger.
	AllowPrivate bool

	// Proxy is the one HTTP or SOCKS5 proxy through which all requests leave. It
	// may be on a private network. The bot looks up each site's addresses itself,
	// and refuses private ones before it asks the proxy.
	Proxy *url.URL

	// LocalAddr is the address that connections come from. Zero lets the system choose.
	LocalAddr netip.Addr

	// RootCAs replaces the system's certificate authorities.
	RootCAs *x509.CertPool

	// Base replaces the transport that dials. The address guard lives there,
	// so Base needs AllowPrivate.
	Base http.RoundTripper

	// Wrap goes around the transport that dials, for tracing. It sees each
	// request as it leaves, signatures included.
	Wrap func(http.RoundTripper) http.RoundTripper

	// State keeps what the promises depend on across restarts and processes.
	// A policy with every needs one, and so does [Bot.Exclude]. Nil keeps the
	// pace, pauses and robots.txt in this Bot's own memory.
	State State

	// Observe is called for each decision and reply, from many goroutines at
	// once. It should return quickly. See [Log].
	Observe func(Event)

	// MaxMemory bounds, in bytes, what the Bot remembers about hosts: half for
	// robots.txt, a quarter each for pacing and revisits. That includes a State from
	// [NewMemoryState]. Zero means 512 MiB.
	MaxMemory int64
}

// minMemory leaves room for the largest robots.txt.
const minMemory = 4 << 20

// A Bot sends requests under one policy. It is safe for concurrent use. Make
// one for the life of the program: its limits are counted for each Bot, or for
// each [State].
type Bot struct {
	config    Config
	maxRobots int64 // bytes of parsed robots.txt
	observe   func(*layer.Trip, layer.Event)
	dialer    http.RoundTripper
	wire      http.RoundTripper // dialer inside a decoder and Config.Wrap
	state     *state.Client     // Config.State, or the Bot's own memory
	robots    robots.Cache
	whole     *Visit // serves Client and Transport

	terms   atomic.Pointer[terms]
	changes layer.Signal // has waiting requests look again

	mu          sync.Mutex
	visitRobots []weak.Pointer[robots.Cache]
}

// New returns a Bot that keeps p. It fails if p is not valid, or needs
// something that cfg lacks.
func New(p policy.Policy, cfg Config) (*Bot, error) {
	if err := cfg.check(); err != nil {
		return nil, err
	}
	b := &Bot{config: cfg, maxRobots: cmp.Or(cfg.MaxMemory, state.DefaultMaxBytes) / 2, observe: observer(cfg.Observe), dialer: cfg.Base, state: state.ClientOf(cfg.State)}
	if b.dialer == nil {
		b.dialer = guard.Route{AllowPrivate: cfg.AllowPrivate, Proxy: cfg.Proxy, LocalAddr: cfg.LocalAddr, RootCAs: cfg.RootCAs}.Transport()
	}
	b.dialer = withDowngrade(b.dialer)
	if b.wire = (decoder{b.dialer}); cfg.Wrap != nil {
		b.wire = cfg.Wrap(b.wire)
	}
	if memory, ok := b.state.Store.(*state.Memory); ok && cfg.MaxMemory != 0 {
		memory.Limit(cfg.MaxMemory)
	}
	if cfg.State != nil && !b.state.Remote {
		b.maxRobots /= 2 // the state keeps the files' text in the other quarter
	}
	t, err := b.newTerms(p)
	if err != nil {
		return nil, err
	}
	b.terms.Store(t)
	b.whole = &Visit{bot: b}
	return b, nil
}

func (cfg *Config) check() error {
	switch {
	case !httpguts.ValidHeaderFieldValue(cfg.BrowserUserAgent):
		return errors.New("fetch: Config.BrowserUserAgent holds a control character")
	case cfg.Base != nil && !cfg.AllowPrivate:
		return errors.New("fetch: Config.Base replaces the address guard; set AllowPrivate with it, or use Wrap")
	case cfg.Base != nil && (cfg.Proxy != nil || cfg.LocalAddr.IsValid() || cfg.RootCAs != nil):
		return errors.New("fetch: Config.Base does its own dialling, so Proxy, LocalAddr and RootCAs would have no effect")
	case cfg.Proxy != nil && (cfg.Proxy.Host == "" || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, cfg.Proxy.Scheme)):
		return errors.New("fetch: Config.Proxy must be like http://proxy.example:3128, or have the scheme https or socks5")
	case cfg.MaxMemory != 0 && cfg.MaxMemory < minMemory:
		return fmt.Errorf("fetch: Config.MaxMemory is in bytes and must be at least %d", minMemory)
	}
	return nil
}

// Client returns a new client that sends through [Bot.Transport]. Give it a
// Jar if you need one. Leave its Timeout zero, since that would count the time
// in the queue; the policy's timeout bounds each attempt.
func (b *Bot) Client() *http.Client { return b.anyVisit().Client() }

// Transport returns the bot as a layer for another HTTP client. It takes the
// place of that client's transport.
//
// Under robots.refresh: visit, each call of Transport or [Bot.Client] begins a
// visit, which reads robots.txt anew.
func (b *Bot) Transport() http.RoundTripper { return b.anyVisit().Transport() }

func (b *Bot) anyVisit() *Visit {
	if b.terms.Load().policy.Robots.PerVisit {
		return &Visit{bot: b}
	}
	return b.whole
}

// Policy returns a copy of the bot's policy, with its defaults filled in.
func (b *Bot) Policy() policy.Policy {
	p, _ := b.terms.Load().policy.Resolve() // New has checked it
	return p
}

// UserAgent returns the User-Agent header that every request carries.
func (b *Bot) UserAgent() string { return b.terms.Load().agent }

// CloseIdleConnections closes the connections that are not in use, and ends the
// fetches of robots.txt for which nobody waits any more.
func (b *Bot) CloseIdleConnections() {
	for _, t := range b.allRobots() {
		t.CloseIdleConnections()
	}
}
