package robots

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"
)

const (
	// recheckEvery is how long an entry is used before the State is asked
	// whether someone has forgotten or replaced it.
	recheckEvery = time.Second

	// Those who wait for another's fetch look for its record at gaps that
	// double from the first to the last.
	firstPoll = 25 * time.Millisecond
	lastPoll  = time.Second

	// stateTimeout bounds one call to the State.
	stateTimeout = 10 * time.Second
)

// loadShared returns the State's entry. If that is due, it fetches a new one or
// waits for whoever does.
func (t *Transport) loadShared(ctx context.Context, q query, cached *entry) (*entry, error) {
	for poll := firstPoll; ; poll = min(2*poll, lastPoll) {
		e, _, err := t.loadRecord(ctx, q, cached)
		if err != nil || e != nil && time.Now().Before(e.expires) {
			return e, err
		}
		cached = e

		if e, err := t.fetchShared(ctx, q); !errors.Is(err, errNoLease) {
			return e, err
		}
		select {
		case <-time.After(poll):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// loadRecord returns the State's entry and its file, or nil if it has none. If
// the record is the one behind cached, it is not read again and there is no file.
func (t *Transport) loadRecord(ctx context.Context, q query, cached *entry) (*entry, []byte, error) {
	now, known := time.Now(), ""
	if cached != nil && now.Before(cached.expires) {
		known = cached.stamp
	}
	r, err := call(ctx, func(ctx context.Context) (Record, error) { return t.State.LoadRobots(ctx, q.Origin, known) })
	if err != nil || r.Stamp == "" {
		return nil, nil, err
	}
	if r.Stamp == known {
		e := *cached
		e.recheck = now.Add(recheckEvery)
		return &e, nil, nil
	}
	e, body, err := t.decodeRecord(r, now)
	if err != nil {
		return nil, nil, &StateError{fmt.Errorf("the record of %s: %w", q.Origin, err)}
	}
	switch e.Kind {
	case kindFile:
		t.read(e, body, q.cacheKey)
	case kindMoved:
		e.Failures = cached.failures() // a redirect that is held back fails in this process only
	}
	return e, body, nil
}

// fetchShared fetches and saves an entry, if it can get and keep the lease.
func (t *Transport) fetchShared(ctx context.Context, q query) (*entry, error) {
	l := lease{t.State, q.Origin, rand.Text()}
	release := true
	defer func() {
		if release {
			// If this fails, the lease runs out by itself.
			_ = l.renew(context.WithoutCancel(ctx), 0)
		}
	}()
	if err := l.take(ctx); err != nil {
		release = ctx.Err() != nil // it may have been granted all the same
		return nil, err
	}

	// The last holder may have saved between the look at the record and the lease.
	old, oldBody, err := t.loadRecord(ctx, q, nil)
	if err != nil || old != nil && time.Now().Before(old.expires) {
		return old, err
	}

	held, stop := l.hold(ctx)
	defer stop() // after a panic
	e, body, err := t.fetch(held, q, old)
	if err != nil && held.Err() != nil {
		err = context.Cause(held)
	}
	stop()
	if err == nil {
		if e.Kind == kindFile && body == nil {
			body = oldBody
		}
		err = l.save(ctx, e, body)
	}
	// A State that cannot write is left with the lease, so that the site is not
	// asked again for every caller.
	_, stateDown := errors.AsType[*StateError](err)
	release = err != nil && (!stateDown || ctx.Err() != nil)
	return e, err
}

// call makes one call to the State, in bounded time.
func call[T any](ctx context.Context, f func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, stateTimeout)
	defer cancel()
	result, err := f(ctx)
	if err != nil {
		return result, &StateError{err}
	}
	return result, nil
}
