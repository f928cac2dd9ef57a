package robots

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"runtime/debug"
	"strings"
	"time"

	"github.com/botiquette/botiquette/internal/layer"
)

// A cacheKey names an entry. Entries hold one bot's rules only, so a Transport
// without Names keeps one for each name that it finds in a User-Agent.
type cacheKey struct {
	Origin
	name string
}

func (t *Transport) keyFor(u *url.URL, userAgent string) cacheKey {
	key := cacheKey{Origin: Origin{u.Scheme, u.Host}}
	if len(t.Names) == 0 {
		key.name = productToken(userAgent)
	}
	return key
}

// A query is a wish for one origin's entry.
type query struct {
	cacheKey
	userAgent string
	via       *query // the origin that redirects here, if any
	viaStatus int
	deadline  time.Time // of the caller for whom the fetch is made, if it has one
}

// An answer is the entry that governs an origin, at the end of any redirects.
type answer struct {
	entry   *entry
	origin  Origin    // whose entry it is
	fetched time.Time // the latest on the way
	expires time.Time // the earliest on the way
}

// resolve finds the entry that governs the canonical URL u.
func (t *Transport) resolve(ctx context.Context, u *url.URL, userAgent string) (answer, error) {
	q := query{cacheKey: t.keyFor(u, userAgent), userAgent: userAgent}
	for {
		e, err := t.lookup(ctx, q)
		if err != nil {
			return answer{}, err
		}
		if e.Kind != kindMoved {
			return answer{e, q.Origin, e.fetched, e.expires}, nil
		}
		// An earlier hop may have run out during the wait for a later one.
		if a, err := t.follow(ctx, q, e); err != nil || time.Now().Before(a.expires) {
			return a, err
		}
	}
}

// follow goes from an origin that has moved to the one with the file.
func (t *Transport) follow(ctx context.Context, start query, moved *entry) (answer, error) {
	a := answer{moved, start.Origin, moved.fetched, moved.expires}
	q, redirects := start, moved.Redirects
	for a.entry.Kind == kindMoved && redirects <= maxRedirects {
		q = query{cacheKey: cacheKey{*a.entry.MovedTo, q.name}, userAgent: q.userAgent, via: new(q), viaStatus: a.entry.Status}
		e, err := t.lookup(ctx, q)
		_, stateDown := errors.AsType[*StateError](err)
		if stateDown || ctx.Err() != nil || errors.Is(err, layer.ErrPersonal) && errors.Is(err, context.DeadlineExceeded) {
			return answer{}, cmp.Or(err, ctx.Err())
		}
		if err != nil {
			e = t.strand(start.cacheKey, moved, err)
			return answer{e, start.Origin, e.fetched, e.expires}, nil
		}
		a.entry, a.origin = e, q.Origin
		if e.fetched.After(a.fetched) {
			a.fetched = e.fetched
		}
		if e.expires.Before(a.expires) {
			a.expires = e.expires
		}
		redirects += e.Redirects
	}
	if redirects > maxRedirects {
		a.entry = &entry{Kind: kindWithheld, Status: moved.Status, err: errRedirects}
	}
	return a, nil
}

// strand records a failure for an origin whose redirect Fetcher would not follow.
func (t *Transport) strand(key cacheKey, moved *entry, err error) *entry {
	e := *moved
	e.fail(err, moved.Failures, 0)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.cache.get(key) == moved && !errors.Is(err, layer.ErrPersonal) {
		t.keep(key.clone(), &e)
	}
	return &e
}

// clone returns a key that does not keep a caller's URL or header in memory.
func (k cacheKey) clone() cacheKey {
	return cacheKey{Origin{strings.Clone(k.Scheme), strings.Clone(k.Host)}, strings.Clone(k.name)}
}

func (t *Transport) keep(key cacheKey, e *entry) {
	t.cache.put(key, e, int64(len(key.Host)+len(key.name)+e.size()), cmp.Or(t.MaxBytes, defaultMaxBytes))
}

// A flight is the one load of an entry for which all its callers wait. Its
// result counts only while it is in Transport.flights.
type flight struct {
	waiters int
	cancel  context.CancelFunc
	done    chan struct{}

	// Both stay nil if the flight was called off.
	entry *entry
	err   error
}

// A panicError carries a panic from a flight's goroutine, where nothing could
// recover it, to the callers.
type panicError struct{ error }

// lookup returns an entry that has not expired, from the cache or from a flight.
func (t *Transport) lookup(ctx context.Context, q query) (*entry, error) {
	for {
		now := time.Now()
		t.mu.Lock()
		e := t.cache.get(q.cacheKey)
		if e.fresh(now) {
			t.mu.Unlock()
			return e, nil
		}
		if err := ctx.Err(); err != nil {
			t.mu.Unlock()
			return nil, err
		}
		f := t.flights[q.cacheKey]
		launched := f == nil
		if launched {
			f = t.launch(ctx, q, e)
		}
		f.waiters++
		t.mu.Unlock()

		select {
		case <-f.done:
			if p, ok := errors.AsType[panicError](f.err); ok {
				panic(p.error)
			}
			if !launched && errors.Is(f.err, layer.ErrPersonal) {
				continue
			}
			if f.err != nil || f.entry != nil && time.Now().Before(f.entry.expires) {
				return f.entry, f.err
			}
		case <-ctx.Done():
			t.mu.Lock()
			if f.waiters--; f.waiters == 0 {
				t.callOff(q.cacheKey, f)
			}
			t.mu.Unlock()
			return nil, ctx.Err()
		}
	}
}

// launch starts the flight that replaces old. The caller holds t.mu.
func (t *Transport) launch(ctx context.Context, q query, old *entry) *flight {
	q.cacheKey = q.clone()
	q.deadline, _ = ctx.Deadline()
	ctx, cancel := context.WithCancel(untraced{context.WithoutCancel(ctx)})
	f := &flight{cancel: cancel, done: make(chan struct{})}
	if t.flights == nil {
		t.flights = map[cacheKey]*flight{}
	}
	t.flights[q.cacheKey] = f

	go func() {
		defer close(f.done)
		e, err := t.load(ctx, q, old)

		t.mu.Lock()
		defer t.mu.Unlock()
		if t.callOff(q.cacheKey, f) {
			if f.entry, f.err = e, err; err == nil {
				t.keep(q.cacheKey, e)
			}
		}
	}()
	return f
}

// callOff ends f, and reports whether it still counted. The caller holds t.mu.
func (t *Transport) callOff(key cacheKey, f *flight) bool {
	f.cancel()
	if t.flights[key] != f {
		return false
	}
	delete(t.flights, key)
	return true
}

func (t *Transport) load(ctx context.Context, q query, old *entry) (e *entry, err error) {
	defer func() {
		if v := recover(); v != nil {
			err = panicError{fmt.Errorf("robots: panic while fetching robots.txt: %v\n\n%s", v, debug.Stack())}
		}
	}()
	if t.State != nil {
		return t.loadShared(ctx, q, old)
	}
	e, _, err = t.fetch(ctx, q, old)
	return e, err
}

// redirect rebuilds the reply that led to q, or returns nil if none did.
func (q query) redirect() *http.Response {
	if q.via == nil {
		return nil
	}
	return &http.Response{
		StatusCode: q.viaStatus,
		Header:     http.Header{"Location": {q.robotsURL().String()}},
		Body:       http.NoBody,
		Request:    &http.Request{Method: http.MethodGet, URL: q.via.robotsURL(), Header: http.Header{}, Response: q.via.redirect()},
	}
}

// untraced hides a caller's httptrace hooks, which are about its own request.
type untraced struct{ context.Context }

// traced has a value for exactly the keys that httptrace uses.
var traced = httptrace.WithClientTrace(context.Background(), &httptrace.ClientTrace{ConnectStart: func(_, _ string) {}})

func (c untraced) Value(key any) any {
	if traced.Value(key) != nil {
		return nil
	}
	return c.Context.Value(key)
}
