package robots

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/botiquette/botiquette/internal/layer"
	"github.com/botiquette/botiquette/internal/state"
)

const (
	// A lease is renewed several times within its life, so it ends early only
	// if its holder has died.
	leaseTime  = 30 * time.Second
	renewEvery = leaseTime / 3
)

// errNoLease means that someone else is fetching, or that the host was
// forgotten during the fetch.
var errNoLease = errors.New("the lease is not held")

// A lease is the right to fetch an origin's robots.txt for all who share a State.
type lease struct {
	store  State
	origin origin
	holder string

	// A fetch that is still in its queue gives way to one of a higher priority.
	priority int64
}

// underWay is the priority of a lease whose request has left.
const underWay = 1 << 50

// do runs an operation that needs the lease. With errNoRoom, it says for how long.
func (l lease) do(ctx context.Context, kind state.Kind, d time.Duration, data []byte) (time.Duration, error) {
	op := l.origin.op(kind, l.holder)
	op.For, op.Data, op.Priority = d, data, l.priority
	switch reply, err := state.Do(ctx, l.store, op); {
	case err != nil || reply.OK:
		return 0, err
	case reply.Reason == state.NoRoom:
		return reply.For, errNoRoom
	}
	return 0, errNoLease
}

// save stores e with its file, and ends the lease.
func (l lease) save(ctx context.Context, e *entry, body []byte) error {
	data, err := encodeRecord(e, body, time.Now())
	if err == nil {
		_, err = l.do(ctx, state.SaveRobots, 0, data)
	}
	return err
}

// hold renews the lease until stop is called. If it cannot, the context ends
// with the cause. confirm does so at once, and keeps others from taking over.
func (l lease) hold(ctx context.Context) (held context.Context, confirm func() error, stop func()) {
	held, cancel := context.WithCancelCause(ctx)
	renew := func(l lease) error {
		_, err := l.do(held, state.RenewRobots, leaseTime, nil)
		if err != nil {
			cancel(err)
		}
		return err
	}
	confirm = func() error { return renew(lease{l.store, l.origin, l.holder, underWay}) }
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for layer.Sleep(held, renewEvery) == nil {
			_ = renew(l) // which ends held if it fails
		}
	})
	return held, confirm, func() {
		cancel(nil)
		renewing.Wait()
	}
}
