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

	// A lease is renewed several times within its life, so it ends early only
	// if its holder has died.
	leaseTime  = 30 * time.Second
	renewEvery = leaseTime / 3

	// Those who wait for another's fetch look for its record at gaps that
	// double from the first to the last.
	firstPoll = 25 * time.Millisecond
	lastPoll  = time.Second

	// stateTimeout bounds one call to the State.
	stateTimeout = 10 * time.Second

	// keepRecords outlasts any copy, for its validators and its count of failures.
	keepRecords = 2 * MaxRefresh
)

// errLeaseLost means that the host was forgotten during a fetch, or that the
// fetch has passed to someone else.
var errLeaseLost = errors.New("the lease was lost")

// loadShared returns the State's entry. If that is due, it fetches a new one or
// waits for whoever does.
func (t *Transport) loadShared(ctx context.Context, q query, cached *entry) (*entry, error) {
	for poll := firstPoll; ; poll = min(2*poll, lastPoll) {
		e, _, err := t.loadRecord(ctx, q, cached)
		if err != nil || e != nil && time.Now().Before(e.expires) {
			return e, err
		}
		cached = e

		l := lease{t.State, q.Origin, rand.Text()}
		granted, err := call(ctx, func(ctx context.Context) (bool, error) {
			return t.State.LeaseRobots(ctx, l.origin, l.holder, leaseTime)
		})
		if err != nil {
			return nil, err
		}
		if granted {
			if e, err := t.fetchShared(ctx, q, l); !errors.Is(err, errLeaseLost) {
				return e, err
			}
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
	if e.Kind == kindFile {
		t.read(e, body, q.cacheKey)
	}
	return e, body, nil
}

// fetchShared fetches and saves an entry under a lease, which it ends.
func (t *Transport) fetchShared(ctx context.Context, q query, l lease) (*entry, error) {
	saved := false
	defer func() {
		if !saved {
			// If this fails too, the lease runs out by itself.
			_ = l.renew(context.WithoutCancel(ctx), 0)
		}
	}()

	// The last holder may have saved between the look at the record and the lease.
	old, oldBody, err := t.loadRecord(ctx, q, nil)
	if err != nil || old != nil && time.Now().Before(old.expires) {
		return old, err
	}

	held, stop := l.hold(ctx)
	e, body, err := t.fetch(held, q, old)
	if err != nil && held.Err() != nil {
		err = context.Cause(held)
	}
	stop()
	if err != nil {
		return nil, err
	}
	if e.Kind == kindFile && body == nil {
		body = oldBody
	}

	now := time.Now()
	data, err := encodeRecord(e, body, now)
	if err != nil {
		return nil, &StateError{err}
	}
	saved, err = call(ctx, func(ctx context.Context) (bool, error) {
		return t.State.SaveRobots(ctx, l.origin, l.holder, data, keepRecords)
	})
	if err != nil {
		return nil, err
	}
	if !saved {
		return nil, errLeaseLost
	}
	e.stamp, e.recheck = l.holder, now.Add(recheckEvery)
	return e, nil
}

// A lease is the right to fetch an origin's robots.txt for all who share a State.
type lease struct {
	state  State
	origin Origin
	holder string
}

func (l lease) renew(ctx context.Context, ttl time.Duration) error {
	held, err := call(ctx, func(ctx context.Context) (bool, error) {
		return l.state.RenewRobots(ctx, l.origin, l.holder, ttl)
	})
	if err == nil && !held {
		return errLeaseLost
	}
	return err
}

// hold renews the lease until stop is called. The context ends, with the cause,
// if it cannot.
func (l lease) hold(ctx context.Context) (held context.Context, stop func()) {
	held, cancel := context.WithCancelCause(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for held.Err() == nil {
			select {
			case <-time.After(renewEvery):
				if err := l.renew(held, leaseTime); err != nil {
					cancel(err)
				}
			case <-held.Done():
			}
		}
	}()
	return held, func() {
		cancel(nil)
		<-done
	}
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
