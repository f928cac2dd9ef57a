package robots

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/botiquette/botiquette/internal/layer"
	"github.com/botiquette/botiquette/internal/state"
)

// A flight is the one load of an entry for which all its callers wait. Its
// result counts only while it is in Cache.flights.
//
// While its first request is in a pacing queue, it can be recalled: when nobody
// waits any more, or to be launched again with a higher priority. Once that has
// left it goes on to the end, or impatient callers would have a slow file fetched
// again and again. Only a new policy stops it then, before its next redirect.
type flight struct {
	query
	cache  *Cache
	cancel context.CancelFunc
	first  layer.Trip // the trip of its first request, and the model for the others

	waiters, priority int // guarded by the cache's lock

	recalled atomic.Bool
	changes  layer.Signal // to its request in the queue

	heldUntil atomic.Pointer[time.Time] // the least end of its wait, or nil if it is not waiting
	held      layer.Signal              // to its callers
	confirm   func() error              // makes sure of the lease, if there is a State

	done  chan struct{}
	entry *entry // nil, like err, if the flight was ended
	err   error
}

// A panicError carries a panic from a flight's goroutine, where nothing could
// recover it, to the callers.
type panicError struct{ error }

// launch starts the flight that replaces old, on behalf of the caller's trip.
// The caller holds the cache's lock.
func (t *Transport) launch(ctx context.Context, caller *layer.Trip, priority int, q query, old *entry) *flight {
	f := &flight{query: q, cache: t.cache, priority: priority, done: make(chan struct{})}
	f.first = layer.Trip{
		Wishes: caller.Wishes, Method: http.MethodGet, Purpose: layer.Robots, ThirdParty: caller.ThirdParty,
		CheckHop: caller.CheckHop, Policy: caller.Policy, Observe: caller.Observe,
		Checks: []layer.Check{f}, Changes: &f.changes, LeaveBy: caller.Patience(),
		OnWait: f.onWait, OnLeave: f.onLeave,
	}
	f.first.Retries, f.first.Priority, f.first.Tickets[state.Host] = 0, priority, caller.Tickets[state.Host]
	if caller.ThirdParty {
		f.first.AssetLimit = caller.AssetLimit
	}
	ctx, f.cancel = context.WithCancel(untraced{context.WithoutCancel(ctx)})
	if t.cache.flights == nil {
		t.cache.flights = map[cacheKey]*flight{}
	}
	t.cache.flights[q.cacheKey] = f

	go func() {
		defer close(f.done)
		defer f.cancel()
		e, err := t.load(ctx, f, old)

		t.cache.mu.Lock()
		defer t.cache.mu.Unlock()
		if t.cache.flights[q.cacheKey] == f {
			delete(t.cache.flights, q.cacheKey)
			if f.entry, f.err = e, err; err == nil {
				t.keep(q.cacheKey, e)
			}
		}
	}()
	return f
}

func (t *Transport) load(ctx context.Context, f *flight, old *entry) (e *entry, err error) {
	defer func() {
		if v := recover(); v != nil {
			err = panicError{fmt.Errorf("robots: panic while fetching robots.txt: %v\n\n%s", v, debug.Stack())}
		}
	}()
	if t.State != nil {
		return t.loadShared(ctx, f, old)
	}
	e, _, err = t.fetch(ctx, f, old)
	return e, err
}

// hop returns the trip of one of f's requests.
func (f *flight) hop(ctx context.Context, u *url.URL, first bool) *layer.Trip {
	f.heldUntil.Store(nil)
	hop := f.first
	hop.Context, hop.URL = ctx, u
	if hop.Observe != nil {
		hop.Allowed = "robots.txt is due"
	}
	if !first { // to refuse it would waste the earlier ones
		hop.Checks, hop.LeaveBy = nil, time.Time{}
	}
	if hop.Policy != nil {
		hop.Checks = append(hop.Checks, hop.Policy)
	}
	return &hop
}

// Recheck runs while the first request waits.
func (f *flight) Recheck() error {
	if f.recalled.Load() {
		return layer.ErrRestart
	}
	return nil
}

func (f *flight) onWait(d time.Duration) {
	f.heldUntil.Store(new(time.Now().Add(d)))
	f.held.Fire()
}

func (f *flight) onLeave() error {
	if f.heldUntil.Store(nil); f.confirm != nil {
		return f.confirm()
	}
	return nil
}

func (f *flight) recall() {
	f.recalled.Store(true)
	f.changes.Fire()
}

// join adds a caller, who must then wait. The caller holds the cache's lock.
func (f *flight) join(priority int) {
	if f.waiters++; priority > f.priority {
		f.priority = priority
		f.recall()
	}
}

// wait returns when f is done, or with the reason why the caller has left.
func (f *flight) wait(ctx context.Context, caller *layer.Trip) (err error) {
	defer func() {
		f.cache.mu.Lock()
		defer f.cache.mu.Unlock()
		if f.waiters--; f.waiters == 0 || errors.Is(err, layer.ErrRestart) {
			f.recall()
		}
	}()
	var late <-chan time.Time
	if !caller.LeaveBy.IsZero() {
		late = time.After(time.Until(caller.LeaveBy))
	}
	for {
		changed, held := caller.Changes.Next(), f.held.Next()
		if err := caller.Check(); err != nil {
			return err
		}
		if until := f.heldUntil.Load(); late == nil {
			held = nil
		} else if until != nil && (!until.Before(caller.LeaveBy) || !time.Now().Before(caller.LeaveBy)) {
			return &layer.WaitError{Detail: "the request for robots.txt is waiting for its turn", RetryAt: time.Now().Add(max(time.Until(*until), firstPoll))}
		}
		select {
		case <-f.done:
			if p, ok := errors.AsType[panicError](f.err); ok {
				panic(p.error)
			}
			return nil
		case <-changed:
			f.changes.Fire()
			if err := caller.CheckExcluded(); err != nil {
				return err
			}
		case <-held:
		case <-late:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// endFlights cancels the flights that match, and discards their results.
func (c *Cache) endFlights(match func(*flight) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, f := range c.flights {
		if match(f) {
			f.cancel()
			delete(c.flights, key)
		}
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
