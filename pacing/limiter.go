package pacing

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"sync"
	"time"

	"github.com/botiquette/botiquette/internal/canon"
)

// A Limiter decides when requests may leave. Callers are served in order, for
// each host and over all hosts.
//
// The zero value allows each host one request a second, one at a time. A
// Limiter is safe for concurrent use; do not change or copy it after first use.
type Limiter struct {
	// Host is the limit of each host name, whatever the port or scheme.
	// A zero Every means one second and a zero Concurrent means one.
	Host Limit

	// Global is the limit over all hosts. A zero Every or Concurrent means no
	// such limit.
	Global Limit

	// MaxWait is the longest pause or Crawl-delay that a request waits out.
	// A longer one is a [*WaitError]. Zero means five minutes.
	MaxWait time.Duration

	// MaxHosts is [MemoryState.MaxHosts] for the Limiter's own memory.
	MaxHosts int

	// State shares the limits with other limiters and processes. When it fails,
	// requests are refused with a [*StateError]. Nil means the Limiter's own memory.
	State State

	once   sync.Once
	local  MemoryState // the State if there is no other; otherwise a copy of its pauses
	global *line
	lag    lag

	mu    sync.Mutex
	lines map[string]*line // by Claim.Key, while in use
}

// Wait blocks until a request to host may leave. Send it at once, and call
// release when its reply has been read. [WithTerms] and [WithGroup] apply.
//
// A wait that cannot end before ctx's deadline is refused at once.
func (l *Limiter) Wait(ctx context.Context, host string) (release func(), err error) {
	host, err = canon.Host(host)
	if err != nil {
		return nil, fmt.Errorf("pacing: %w", err)
	}
	for {
		p := new(pass)
		if err := l.admit(ctx, host, p); err != nil {
			return nil, err
		}
		if err = p.depart(ctx); err == nil {
			p.keep(func(error) {})
			return p.release, nil
		}
		p.release()
		if err != errRequeue { //nolint:errorlint // never wrapped
			return nil, err
		}
	}
}

func (l *Limiter) init() {
	l.once.Do(func() {
		l.local.MaxHosts = l.MaxHosts
		l.global = newLine()
		l.lines = map[string]*line{}
	})
}

func (l *Limiter) maxWait() time.Duration { return cmp.Or(l.MaxWait, 5*time.Minute) }

// admit waits for a turn and fills in p, which must then be released.
func (l *Limiter) admit(ctx context.Context, host string, p *pass) error {
	l.init()
	p.limiter, p.terms, p.group = l, termsOf(ctx), groupOf(ctx)
	p.claim = l.claim(host, p.terms)
	p.line = l.openLine(p.claim.Key)
	if err := p.queue(ctx); err != nil {
		l.closeLine(p.claim.Key, p.line)
		return err
	}
	return nil
}

func (l *Limiter) claim(host string, terms *Terms) Claim {
	c := Claim{Key: host, Host: host}
	if terms.Aside != nil {
		c.Key, c.Limit = host+" aside", *terms.Aside
	} else {
		c.Limit, c.Global, c.Delay = l.Host, l.Global, min(terms.Delay, maxPause)
		c.Limit.Every = cmp.Or(max(c.Limit.Every, 0), time.Second)
		c.Limit.Concurrent = max(c.Limit.Concurrent, 1)
	}
	c.Limit, c.Global = draw(c.Limit), draw(c.Global)
	if l.State != nil {
		c.ID, c.Lease = rand.Text(), lease
	}
	return c
}

// draw returns l as a [Claim] states it.
func draw(l Limit) Limit {
	l.Burst = max(l.Burst, 1)
	if l.Every > 0 {
		l.Burst = int(min(int64(l.Burst), max(int64(100*maxPause/l.Every), 1))) // Burst × Every must fit in a Duration
	}
	if l.Jitter > 0 {
		l.Jitter = 1 + mathrand.N(l.Jitter)
	}
	return l
}

func (l *Limiter) openLine(key string) *line {
	l.mu.Lock()
	defer l.mu.Unlock()
	q := l.lines[key]
	if q == nil {
		q = newLine()
		l.lines[key] = q
	}
	q.users++
	return q
}

func (l *Limiter) closeLine(key string, q *line) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if q.users--; q.users == 0 {
		delete(l.lines, key)
	}
}
