package pacing

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/botiquette/botiquette/internal/layer"
	"github.com/botiquette/botiquette/internal/state"
)

// Another process cannot wake this one when it frees a slot, so the front of a
// line asks again, less often the longer it has waited.
const (
	minPoll = 2 * time.Millisecond
	maxPoll = 100 * time.Millisecond
)

// A queuing is one request's wait for its slot.
type queuing struct {
	*slot
	waiter    *waiter   // nil until there is a line to mind
	since     time.Time // when it first had to wait
	announced Reason
}

// admit waits until the state grants s, which must then be released.
func (s *slot) admit(ctx context.Context, l *Limiter, trip *layer.Trip, host string) error {
	s.prepare(l, trip, host)
	q := queuing{slot: s}
	admitted := false
	defer func() { // also if an observer panics
		if l.lines.leave(q.waiter); !admitted && s.claim.Join {
			l.lines.count(q.asWaiter(), &s.claim)
			s.withdraw()
		}
	}()
	for {
		changed := trip.Changes.Next()
		reply, err := q.ask(ctx)
		if err == nil {
			err = q.judge(reply)
		}
		if admitted = err == nil && reply.Reason == 0; admitted || err != nil || trip.Probe != nil {
			return err
		}
		var front *line
		if reply.Reason == state.TooSoon {
			l.lines.leave(q.waiter) // the host's other paths need not wait for this one
		} else {
			var joined bool
			s.claim.Join = true
			if front, joined = l.lines.stand(q.asWaiter(), &s.claim, reply.Level); joined {
				continue // to take a place among the processes, and not to miss a release
			}
		}
		if err := q.wait(ctx, reply, front, changed); err != nil {
			return err
		}
	}
}

func (q *queuing) asWaiter() *waiter {
	if q.waiter == nil {
		q.waiter = &waiter{priority: q.trip.Priority, robots: q.trip.Purpose == layer.Robots, tickets: &q.trip.Tickets}
	}
	return q.waiter
}

// ask asks the state once for the request's turn.
func (q *queuing) ask(ctx context.Context) (state.Reply, error) {
	l, c, trip := q.limiter, &q.claim, q.trip
	if ctx.Err() != nil {
		return state.Reply{}, context.Cause(ctx)
	}
	if err := trip.Check(); err != nil {
		return state.Reply{}, err
	}
	if q.group != nil && c.Group == "" && q.group.has(c.Host) {
		c.Group = q.group.pauseName()
	}
	if !trip.NotBefore.IsZero() {
		c.NotBefore = time.Until(trip.NotBefore)
	}
	if err := l.store.Remind(ctx, c.Host, c.Group); err != nil {
		return state.Reply{}, err
	}
	if l.lines.open.Load() > 0 || q.waiter != nil {
		l.lines.count(q.asWaiter(), c)
	}

	if p := trip.Probe; p != nil {
		reply, err := state.Do(ctx, l.store, state.Op{Kind: state.Peek, Claim: c})
		p.Asked, p.Reply, p.WaitsFor = true, reply, string(reasonOf(reply.Wait))
		p.Queued = max(c.Buckets[state.Host].Ahead, c.Buckets[state.Domain].Ahead, c.Buckets[state.Global].Ahead)
		return reply, err
	}
	if l.store.Remote {
		q.leased = time.Now()
	}
	reply, err := state.Do(ctx, l.store, state.Op{Kind: state.Take, Claim: c})
	switch {
	case err != nil:
		c.Join = true // so that it withdraws: the slot may have been granted, and only the reply lost
	case l.store.Remote && reply.Reason == state.NoToken:
		reply.For -= time.Since(q.leased) // the next call takes as long as this one did
	case reply.OK && !l.lag.unusual(time.Since(q.leased)):
		q.booked = time.Now()
	}
	return reply, err
}

// judge refuses a request that may not wait for what the reply asks of it.
func (q *queuing) judge(reply state.Reply) error {
	if reply.Reason == 0 {
		return nil
	}
	now, most, patience := time.Now(), q.limiter.maxWait(), q.trip.Patience()
	early := reply.Reason == state.TooSoon && reply.For <= q.trip.Early && (patience.IsZero() || now.Add(reply.For).Before(patience))
	if reply.Reason >= state.IsExcluded && !early {
		return &state.Refusal{Host: q.claim.Host, Wait: reply.Wait}
	}
	if q.since.IsZero() {
		q.since = now
	}
	e := WaitError{Host: q.claim.Host, Reason: reasonOf(reply.Wait), RetryAt: now.Add(reply.Ready)}
	switch {
	case reply.Paused > most:
		e.Reason = Paused
	case reply.Delayed > most:
		e.Reason = CrawlDelay
	case reply.Reason == state.NoRoom && now.Sub(q.since) > most:
	case !patience.IsZero() && !e.RetryAt.Before(patience):
		e.Deadline = true
	default:
		return nil
	}
	if reply.Ready == 0 { // nobody knows when a slot will be free
		e.RetryAt = now.Add(maxPoll)
	}
	return new(e)
}

// wait returns when it is worth asking again. front is the line at whose front
// the request waits for the reply's reason, or nil if others go first.
func (q *queuing) wait(ctx context.Context, reply state.Reply, front *line, changed <-chan struct{}) error {
	if reason := reasonOf(reply.Wait); reason != q.announced {
		q.announced = reason
		q.trip.Announce()
		q.trip.Emit(layer.Event{Kind: layer.Waiting, Duration: reply.Ready, Detail: string(reason)})
	}
	if q.trip.OnWait != nil {
		q.trip.OnWait(reply.Ready)
	}
	var timer, late <-chan time.Time
	var freed chan struct{}
	switch b := &q.claim.Buckets[reply.Level]; {
	case reply.Reason == state.TooSoon:
		timer = time.After(reply.For)
	case front == nil:
	case b.Ahead > 0:
		return nil // those who were ahead have gone since it asked
	case reply.Reason == state.NoSlot:
		d := min(max(time.Since(q.since)/8, minPoll), maxPoll)
		timer, freed = time.After(d/2+rand.N(d)), front.freed
	default:
		timer = time.After(min(reply.For, state.AskAgain))
	}
	if !q.trip.LeaveBy.IsZero() {
		late = time.After(time.Until(q.trip.LeaveBy))
	}
	select {
	case <-q.asWaiter().turn:
	case <-timer:
	case <-freed:
	case <-changed:
	case <-late:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	return nil
}
