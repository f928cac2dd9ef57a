package robots

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/botiquette/botiquette/internal/layer"
	"github.com/botiquette/botiquette/internal/lru"
)

// A Cache holds, in memory, what each origin's robots.txt says to a bot. The
// zero value is empty. See [Transport.Cache].
type Cache struct {
	mu      sync.Mutex
	entries lru.Map[cacheKey, *entry]
	flights map[cacheKey]*flight
	forgets atomic.Uint32 // counts the calls of Forget, after which waiting requests are judged again

	keepsText atomic.Bool // see Transport.KeepText
}

// A cacheKey names an entry, which holds the rules for one bot's names only.
type cacheKey struct {
	origin
	names string
}

func (t *Transport) init() {
	t.once.Do(func() {
		t.cache, t.names = cmp.Or(t.Cache, new(Cache)), fmt.Sprint(t.BothGroups, t.Names)
	})
}

func (t *Transport) keyFor(u *url.URL, userAgent string) cacheKey {
	t.init()
	key := cacheKey{origin{u.Scheme, u.Host}, t.names}
	if len(t.Names) == 0 {
		key.names += productToken(userAgent)
	}
	return key
}

// keep caches e. The caller holds the cache's lock.
func (t *Transport) keep(key cacheKey, e *entry) {
	key.origin = origin{strings.Clone(key.Scheme), strings.Clone(key.Host)} // not the caller's whole URL
	t.cache.entries.Put(key, e, int64(len(key.Host)+e.size()), cmp.Or(t.MaxBytes, defaultMaxBytes))
}

// A query asks for one origin's entry.
type query struct {
	cacheKey
	userAgent string
	via       *query // the origin that redirects here, if any
	viaStatus int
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

// An answer is the entry that governs an origin, at the end of any redirects.
type answer struct {
	entry   *entry
	origin  origin    // whose entry it is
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
		a := answer{e, q.origin, e.fetched, t.expires(e)}
		if e.Kind != kindMoved {
			return a, nil
		}
		// An earlier hop may have run out during the wait for a later one.
		if a, err := t.follow(ctx, q, a); err != nil || time.Now().Before(a.expires) {
			return a, err
		}
	}
}

// follow goes from an origin that has moved to the one with the file.
func (t *Transport) follow(ctx context.Context, start query, a answer) (answer, error) {
	moved := a.entry
	q, redirects := start, moved.Redirects
	for a.entry.Kind == kindMoved && redirects <= maxRedirects {
		q = query{cacheKey{*a.entry.MovedTo, q.names}, q.userAgent, new(q), a.entry.Status}
		e, err := t.lookup(ctx, q)
		if err != nil {
			if stateDown(err) || errors.As(err, new(*layer.WaitError)) || !layer.Refused(err) || errors.Is(err, context.DeadlineExceeded) {
				return answer{}, err
			}
			e = t.failRedirect(start.cacheKey, moved, err)
			return answer{e, start.origin, e.fetched, e.retry()}, nil
		}
		a.entry, a.origin = e, q.origin
		if e.fetched.After(a.fetched) {
			a.fetched = e.fetched
		}
		if t.expires(e).Before(a.expires) {
			a.expires = t.expires(e)
		}
		redirects += e.Redirects
	}
	if redirects > maxRedirects {
		a.entry = &entry{Kind: kindWithheld, Status: moved.Status, err: errRedirects}
	}
	return a, nil
}

// failRedirect records a failure for an origin whose redirect the bot may not follow.
func (t *Transport) failRedirect(key cacheKey, moved *entry, err error) *entry {
	e := *moved
	e.fail(err, moved.Failures, 0)
	t.cache.mu.Lock()
	defer t.cache.mu.Unlock()
	if t.cache.entries.Get(key) == moved && !errors.Is(err, layer.ErrPersonal) {
		t.keep(key, &e)
	}
	return &e
}

// errDue answers a probe when robots.txt would have to be fetched.
var errDue = errors.New("robots.txt is due")

// lookup returns an entry that has not expired, from the cache or from a flight.
func (t *Transport) lookup(ctx context.Context, q query) (*entry, error) {
	var trip *layer.Trip
	for priority := 0; ; {
		now := time.Now()
		t.cache.mu.Lock()
		e := t.cache.entries.Get(q.cacheKey)
		if e.spares(ctx) {
			e = nil
		}
		if t.current(e, now) && (e.stamp == "" || before(now, e.recheck)) {
			t.cache.mu.Unlock()
			return e, nil
		}
		if trip == nil {
			if trip = layer.Current(ctx); trip == nil {
				trip = layer.New(ctx, http.MethodGet, nil)
			}
			priority = trip.Priority
		}
		if ctx.Err() != nil || trip.Probe != nil {
			t.cache.mu.Unlock()
			return t.peek(ctx, q, e)
		}
		f := t.cache.flights[q.cacheKey]
		launched := f == nil
		if launched {
			f = t.launch(ctx, trip, priority, q, e)
		}
		f.join(priority)
		t.cache.mu.Unlock()

		if err := f.wait(ctx, trip); err != nil {
			return nil, err
		}
		switch {
		case errors.Is(f.err, layer.ErrRestart):
			priority = f.priority // whoever launches the next flight does so for them all
		case errors.Is(f.err, layer.ErrPersonal) && !launched, f.entry.spares(ctx):
		case f.err != nil || t.current(f.entry, time.Now()):
			return f.entry, f.err
		}
	}
}

// peek is lookup without a fetch.
func (t *Transport) peek(ctx context.Context, q query, cached *entry) (e *entry, err error) {
	if err = ctx.Err(); err == nil && t.State != nil {
		e, _, err = t.loadRecord(ctx, q, cached, false)
	}
	if err == nil && !t.current(e, time.Now()) {
		err = errDue
	}
	return e, err
}
