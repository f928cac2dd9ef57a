package pacing

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/botiquette/botiquette/internal/layer"
	"github.com/botiquette/botiquette/internal/state"
)

const (
	// A slot in a shared state lapses after lease, in case its process has died.
	// There are two tries to renew it, and the second ends before the lease does.
	lease        = 12 * time.Second
	renewEvery   = lease / 3
	renewTimeout = lease / 4

	// A release that the state misses is repeated for a minute. Its caller waits
	// for the first try, and one that was never admitted only for a moment.
	releaseEvery = 250 * time.Millisecond
	releaseTries = 240
	releaseWait  = 4 * time.Second
	withdrawWait = 100 * time.Millisecond

	// maxStateLag is the longest that a booked arrival may take to come back from
	// a shared state. After longer the request would arrive late, and so too near
	// the next one; it is booked again.
	maxStateLag = 50 * time.Millisecond

	// A request that has a connection this soon after its admission has left promptly,
	// so one call to a shared state can serve for both.
	promptly = time.Millisecond

	// maxHold is the longest that a request waits with a connection in hand.
	// Past it the server may hang up and the signature grow old.
	maxHold = 3 * time.Second
)

var (
	// errRequeue sends an admitted request back to the queue before it is written.
	errRequeue   = errors.New("pacing: the turn passed while the connection was made")
	errLeaseLost = errors.New("the request's slot could not be renewed")
)

// A slot is one attempt's right to be in flight. It is admitted, departs when
// it has a connection, and is released when its reply has been read.
type slot struct {
	limiter *Limiter
	trip    *layer.Trip
	group   *Group
	claim   state.Claim
	rest    float64
	booked  time.Time // when the admission came back, if it booked the arrival too

	mu       sync.Mutex
	leased   time.Time // when the shared state was last asked for the slot
	departed time.Time
	renewal  *time.Timer
	released bool
}

func (s *slot) prepare(l *Limiter, trip *layer.Trip, host string) {
	l.init()
	s.limiter, s.trip = l, trip
	s.group, _ = trip.Group.(*Group)

	c := &s.claim
	*c = state.Claim{ID: state.NewID(), Lease: layer.MaxPause, Host: host, Visit: trip.Visit, Limiter: l.store.ID, Priority: trip.Priority}
	c.Visit.Retry = trip.Retries > 0 || !trip.Left.IsZero()
	if l.store.Remote {
		c.Lease = lease
	}
	if trip.AssetLimit != nil {
		c.Buckets[state.Host] = state.Bucket{Name: host + " aside", Limit: trip.AssetLimit.ForRequest()}
		return
	}
	c.Buckets, s.rest = l.buckets(host)
	c.Delay = min(trip.Delay, layer.MaxPause)

	// A prompt request that is held up is counted twice, and so loses a turn. A Transport
	// is held up by every dial, so its turns must be too short to notice. A caller of
	// Wait is held up only by a slow state, and can risk a second.
	slowest := max(c.Delay, c.Buckets[state.Host].Every, c.Buckets[state.Domain].Every, c.Buckets[state.Global].Every)
	c.Prompt = l.store.Remote && (slowest <= promptly || trip.URL == nil && slowest <= time.Second)
}

// depart waits until the request may be written.
func (s *slot) depart(ctx context.Context) error {
	if s.trip.OnLeave != nil {
		if err := s.trip.OnLeave(); err != nil {
			return err
		}
	}
	for start := time.Now(); ; {
		if s.trip.Check() != nil {
			return errRequeue // where the check fails again, with the request's body unread
		}
		w, err := s.book(ctx)
		if err != nil {
			return err
		}
		if w.Reason >= state.NoSlot || w != (state.Wait{}) && time.Since(start)+w.For > maxHold {
			return errRequeue
		}
		if err := layer.Sleep(ctx, w.For); err != nil {
			return err
		}
		if w.Reason == 0 {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.departed = time.Now()
			return nil
		}
	}
}

// book asks the state for the request's arrival, unless it has only just been given.
func (s *slot) book(ctx context.Context) (state.Wait, error) {
	l, asked := s.limiter, time.Now()
	if asked.Sub(s.booked) < promptly {
		return state.Wait{}, nil
	}
	reply, err := state.Do(ctx, l.store, state.Op{Kind: state.Depart, Claim: &s.claim})
	if err == nil && reply.Reason == 0 && l.store.Remote && l.lag.unusual(time.Since(asked)) {
		return state.Wait{Reason: state.NoToken}, nil
	}
	return reply.Wait, err
}

// keep renews the slot in a shared state until it is released, and calls lost
// if it cannot.
func (s *slot) keep(lost func(error)) {
	if !s.limiter.store.Remote {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.renewal = time.AfterFunc(renewEvery-time.Since(s.leased), func() {
		ctx, cancel := context.WithTimeout(context.Background(), renewTimeout)
		defer cancel()
		asked := time.Now()
		reply, err := s.limiter.store.Apply(ctx, state.Op{Kind: state.Renew, Claim: &s.claim})

		s.mu.Lock()
		if reply.OK {
			s.leased = asked
		}
		alive := reply.OK || err != nil && asked.Sub(s.leased) < 3*renewEvery/2
		if alive && !s.released {
			s.renewal.Reset(renewEvery - time.Since(asked))
		}
		released := s.released
		s.mu.Unlock()
		if !alive && !released {
			lost(&state.Error{Err: errors.Join(errLeaseLost, err)})
		}
	})
}

// release frees the slot. Only the first call counts.
func (s *slot) release(outcome state.Outcome) {
	s.mu.Lock()
	released := s.released
	s.released = true
	if s.renewal != nil {
		s.renewal.Stop()
	}
	op := state.Op{Kind: state.Release, Claim: &s.claim, Outcome: outcome}
	if s.rest > 0 && !s.departed.IsZero() {
		op.For = time.Duration(min(s.rest*float64(time.Since(s.departed)), float64(layer.MaxPause)))
	}
	s.mu.Unlock()
	if !released {
		s.sendRelease(op, releaseWait, releaseTries)
	}
}

// sendRelease frees the slot only once the state knows of any pause that the
// reply asked for. Otherwise another process could take the slot first.
func (s *slot) sendRelease(op state.Op, wait time.Duration, tries int) {
	l, ctx := s.limiter, context.Background()
	var err error
	if l.store.Remote {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, wait)
		defer cancel()
		if l.store.Missed(s.claim.Host) {
			err = l.store.Remind(ctx, s.claim.Host, s.claim.Group)
		}
	}
	if err == nil {
		_, err = l.store.Apply(ctx, op)
	}
	if err != nil && tries > 1 {
		again := op // so that only a failure moves it to the heap
		time.AfterFunc(releaseEvery, func() { s.sendRelease(again, wait, tries-1) })
	}
	l.lines.free(&s.claim)
}

// withdraw gives up a request's place among the processes.
func (s *slot) withdraw() {
	s.sendRelease(state.Op{Kind: state.Release, Claim: &s.claim, Outcome: state.Unsent}, withdrawWait, 1)
}

// A lag follows how long a shared state usually takes to answer. A steady lag
// delays every request alike and so keeps their spacing.
type lag struct {
	mu    sync.Mutex
	usual time.Duration
}

func (l *lag) unusual(d time.Duration) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	excess := d - l.usual
	l.usual += min(excess, maxStateLag) / 4
	return excess > maxStateLag
}
