package pacing

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/botiquette/botiquette/internal/canon"
	"github.com/botiquette/botiquette/internal/layer"
	"github.com/botiquette/botiquette/internal/state"
)

const defaultMaxWait = 5 * time.Minute

// A Limiter decides when requests may leave. Callers are served in order at each
// host, and hosts take turns at the wider limits.
//
// The zero value allows each host one request a second, one at a time. A
// Limiter is safe for concurrent use; do not change or copy it after first use.
type Limiter struct {
	// Host is the limit of each host name, whatever the port or scheme.
	// A zero Every means one second and a zero Concurrent means one.
	Host Limit

	// Domain is the limit of all hosts of one registrable domain together, such
	// as example.co.uk. The zero Limit means ten times Host.
	Domain Limit

	// Global is the limit over all hosts. A zero Every or Concurrent means no
	// such limit.
	Global Limit

	// Sites replaces Host and Domain for some domains, named in lower case. A
	// domain and its subdomains share one such limit, and the longest name wins.
	Sites map[string]Limit

	// MaxWait is the longest pause or Crawl-delay that a request waits out.
	// A longer one is a [*WaitError]. Zero means five minutes.
	MaxWait time.Duration

	// State shares the limits with other limiters and processes: it is any
	// fetch.State. Nil means the Limiter's own memory.
	State state.Store

	once  sync.Once
	store *state.Client
	lines lines
	lag   lag
}

// Wait blocks until a request to host may leave. Send it at once, and call
// release when its reply has been read.
//
// A wait that cannot end before ctx's deadline is refused at once.
func (l *Limiter) Wait(ctx context.Context, host string) (release func(), err error) {
	host, err = canon.Host(host)
	if err != nil {
		return nil, fmt.Errorf("pacing: %w", err)
	}
	for trip := layer.New(ctx, "", nil); ; {
		s := new(slot)
		if err := s.admit(ctx, l, trip, host); err != nil {
			return nil, err
		}
		if err = s.depart(ctx); err == nil {
			s.keep(func(error) {})
			return func() { s.release(state.Unclear) }, nil
		}
		s.release(state.Unsent)
		if err != errRequeue { //nolint:errorlint // never wrapped
			return nil, err
		}
	}
}

func (l *Limiter) init() { l.once.Do(func() { l.store = state.ClientOf(l.State) }) }

func (l *Limiter) maxWait() time.Duration { return cmp.Or(l.MaxWait, defaultMaxWait) }

// buckets returns the limits that bind a request to host, and the host's Rest.
func (l *Limiter) buckets(host string) (b [state.Levels]state.Bucket, rest float64) {
	limit, site := l.Host, ""
	for name, more := host, len(l.Sites) > 0; more; _, name, more = strings.Cut(name, ".") {
		if own, ok := l.Sites[name]; ok {
			limit, site = own, name
			break
		}
	}
	limit.Every, limit.Concurrent = cmp.Or(max(limit.Every, 0), time.Second), max(limit.Concurrent, 1)
	b[state.Host] = state.Bucket{Name: host, Limit: limit.forRequest()}
	b[state.Global].Limit = l.Global.forRequest()

	switch domain := &b[state.Domain]; {
	case site != "":
		domain.Name, domain.Limit = "site "+site, b[state.Host].Limit
	case l.Domain == Limit{}:
		domain.Name, domain.Limit = canon.Domain(host), b[state.Host].Tenfold()
	default:
		domain.Name, domain.Limit = canon.Domain(host), l.Domain.forRequest()
	}
	return b, limit.Rest
}
