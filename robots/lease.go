package robots

import (
	"context"
	"errors"
	"time"
)

const (
	// A lease is renewed several times within its life, so it ends early only
	// if its holder has died.
	leaseTime  = 30 * time.Second
	renewEvery = leaseTime / 3

	// keepRecords outlasts any copy, for its validators and its count of failures.
	keepRecords = 2 * MaxRefresh
)

// errNoLease means that someone else is fetching, or that the host was
// forgotten during the fetch.
var errNoLease = errors.New("the lease is not held")

// A lease is the right to fetch an origin's robots.txt for all who share a State.
type lease struct {
	state  State
	origin Origin
	holder string
}

func (l lease) take(ctx context.Context) error {
	return asHolder(ctx, func(ctx context.Context) (bool, error) {
		return l.state.LeaseRobots(ctx, l.origin, l.holder, leaseTime)
	})
}

func (l lease) renew(ctx context.Context, ttl time.Duration) error {
	return asHolder(ctx, func(ctx context.Context) (bool, error) {
		return l.state.RenewRobots(ctx, l.origin, l.holder, ttl)
	})
}

// save stores e with its file, stamps it and ends the lease.
func (l lease) save(ctx context.Context, e *entry, body []byte) error {
	now := time.Now()
	e.stamp, e.recheck = l.holder, now.Add(recheckEvery)
	return asHolder(ctx, func(ctx context.Context) (bool, error) {
		data, err := encodeRecord(e, body, now)
		if err != nil {
			return false, err
		}
		return l.state.SaveRobots(ctx, l.origin, l.holder, data, keepRecords)
	})
}

func asHolder(ctx context.Context, f func(context.Context) (bool, error)) error {
	held, err := call(ctx, f)
	if err == nil && !held {
		return errNoLease
	}
	return err
}

// hold renews the lease until stop is called. If it cannot, the context ends
// with the cause.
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
