package robots

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/botiquette/botiquette/internal/canon"
	"github.com/botiquette/botiquette/internal/layer"
	"github.com/botiquette/botiquette/internal/state"
)

// A State holds the copies of robots.txt that several Transports share, in one
// process or in many. A [MemoryState] is one, and so is any fetch.State.
type State = state.Store

// A MemoryState is a [State] for one process. The zero value is ready to use.
type MemoryState = state.Memory

const (
	// recheckEvery is how long an entry is used before the State is asked
	// whether someone has forgotten or replaced it.
	recheckEvery = time.Second

	// Those who wait for another's fetch look for its record at gaps that
	// double from the first to the last.
	firstPoll = 25 * time.Millisecond
	lastPoll  = time.Second
)

var errNoRoom = &layer.WaitError{Detail: "the shared state has no room for more robots.txt files of this domain"}

func (o origin) op(kind state.Kind, holder string) state.Op {
	op := state.Op{Kind: kind, Name: o.hostname(), Origin: o.String(), Holder: holder}
	if kind == state.LeaseRobots || kind == state.SaveRobots {
		op.Domain = canon.Domain(op.Name)
	}
	return op
}

// loadShared returns the State's entry. If that is due, it fetches a new one or
// waits for whoever does.
func (t *Transport) loadShared(ctx context.Context, f *flight, cached *entry) (*entry, error) {
	for poll := firstPoll; ; poll = min(2*poll, lastPoll) {
		e, _, err := t.loadRecord(ctx, f.query, cached, false)
		if err != nil || t.current(e, time.Now()) {
			return e, err
		}
		cached = e

		if e, err := t.fetchShared(ctx, f, cached); !errors.Is(err, errNoLease) {
			return e, err
		}
		changed := f.changes.Next()
		f.onWait(poll)
		if err := f.Recheck(); err != nil {
			return nil, err
		}
		select {
		case <-time.After(poll):
		case <-changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// loadRecord returns the State's entry, or nil if it has none, and with it the
// file. If the record is the one behind cached, the file comes only if asked for.
func (t *Transport) loadRecord(ctx context.Context, q query, cached *entry, withFile bool) (*entry, []byte, error) {
	now, known := time.Now(), ""
	if t.current(cached, now) && !withFile {
		known = cached.stamp
	}
	r, err := state.Do(ctx, t.State, q.op(state.LoadRobots, known))
	if err != nil || r.Stamp == "" {
		return nil, nil, err
	}
	if r.Stamp == known {
		e := *cached
		if e.recheck = now.Add(recheckEvery); r.Age >= state.KeepCopies {
			e.left = now.Add(-r.Age) // the State's clock has jumped
		}
		return &e, nil, nil
	}
	e, body, err := decodeRecord(r, now)
	if err != nil {
		return nil, nil, &StateError{Err: fmt.Errorf("the copy of %s: %w", q.robotsURL(), err)}
	}
	// A clock that is set back must not make a copy younger than this process knows it to be.
	if cached != nil && cached.stamp == e.stamp && cached.left.Before(e.left) {
		e.left = cached.left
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
func (t *Transport) fetchShared(ctx context.Context, f *flight, cached *entry) (*entry, error) {
	l := lease{t.State, f.origin, rand.Text(), min(int64(f.first.Priority), underWay-1)}
	release := true
	defer func() {
		if release {
			// If this fails, the lease runs out by itself.
			_, _ = l.do(context.WithoutCancel(ctx), state.RenewRobots, 0, nil)
		}
	}()
	if full, err := l.do(ctx, state.LeaseRobots, leaseTime, nil); err != nil {
		release = ctx.Err() != nil // it may have been granted all the same
		if errors.Is(err, errNoRoom) {
			e := new(entry)
			e.fail(err, 0, full)
			return e, nil
		}
		return nil, err
	}

	// The last holder may have saved between the look at the record and the lease.
	old, oldBody, err := t.loadRecord(ctx, f.query, cached, true)
	if err != nil || t.current(old, time.Now()) {
		return old, err
	}

	held, confirm, stop := l.hold(ctx)
	f.confirm = confirm
	defer stop()
	e, body, err := t.fetch(held, f, old)
	if err != nil && held.Err() != nil {
		err = context.Cause(held)
	}
	if layer.Refused(err) && held.Err() == nil || err == nil && e.barred != nil {
		return e, err
	}
	stop()
	if err == nil {
		if e.Kind == kindFile && body == nil {
			body = oldBody
		}
		e.stamp, e.recheck = l.holder, time.Now().Add(recheckEvery)
		if err = l.save(ctx, e, body); errors.Is(err, errNoRoom) {
			// This process has the rules. The others stay away until the file is due again.
			err = l.save(ctx, &entry{Kind: kindUnreachable, Status: e.Status, err: err, left: e.left, fetched: e.fetched, pause: t.expires(e).Sub(e.fetched)}, nil)
		}
	}
	// A State that cannot write is left with the lease, so that the site is not
	// asked again for every caller.
	release = err != nil && (!stateDown(err) || ctx.Err() != nil)
	return e, err
}
