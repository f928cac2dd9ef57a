package pacing

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/botiquette/botiquette/internal/layer"
)

const (
	// A slot in a shared State is renewed after a third of its lease, and a
	// call to the State may take another third, so a live slot never lapses.
	lease        = 12 * time.Second
	stateTimeout = lease / 3

	// maxStateLag is the longest that a booked arrival may take to come back
	// from a shared State. After longer the request would arrive late, and so
	// too near the next one; it is booked again.
	maxStateLag = 50 * time.Millisecond

	// maxHold is the longest that a request waits with a connection in hand.
	// Past it the server may hang up and the signature grow old.
	maxHold = 3 * time.Second
)

// errRequeue sends an admitted request back to the queue before it is written.
var errRequeue = errors.New("pacing: the turn passed while the connection was made")

// A pass is one request's way through a [Limiter]: queue, depart, release.
type pass struct {
	limiter *Limiter
	terms   *Terms
	group   *Group
	claim   Claim
	line    *line

	since     time.Time // when it first had to wait
	announced Reason
	untold    time.Time // the end of a pause that the shared State missed

	mu       sync.Mutex
	leased   time.Time // when the shared State was last asked for the slot
	renewal  *time.Timer
	released bool
}

func (p *pass) joinGroup() {
	if p.group != nil && p.claim.Group == "" && p.group.has(p.claim.Host) {
		p.claim.Group = p.group.pauseName()
	}
}

// take asks the State once for p's turn.
func (p *pass) take(ctx context.Context) (Wait, error) {
	if !p.since.IsZero() {
		if ctx.Err() != nil {
			return Wait{}, context.Cause(ctx)
		}
		if p.terms.Check != nil {
			if err := p.terms.Check(); err != nil {
				return Wait{}, err
			}
		}
	}
	p.joinGroup()
	l := p.limiter
	if l.State == nil {
		return l.local.Take(ctx, p.claim)
	}
	// A replica that takes over may never have heard of a pause.
	if w := l.local.peek(&p.claim); w.Reason != "" {
		return w, nil
	}
	p.leased = time.Now()
	w, err := p.shared(ctx, l.State.Take)
	if err != nil {
		go p.giveBack() // the grant may have been made and only its reply lost
	}
	if w.Reason == HostRate || w.Reason == GlobalRate {
		w.For = max(w.For-time.Since(p.leased), 0) // the next call takes as long as this one did
	}
	return w, err
}

// shared makes one bounded call to the shared State.
func (p *pass) shared(ctx context.Context, call func(context.Context, Claim) (Wait, error)) (Wait, error) {
	bounded, cancel := context.WithTimeout(ctx, stateTimeout)
	defer cancel()
	w, err := call(bounded, p.claim)
	switch {
	case err == nil:
		return w, nil
	case ctx.Err() != nil:
		return Wait{}, context.Cause(ctx)
	}
	return Wait{}, &StateError{err}
}

// depart waits until the request may be written.
func (p *pass) depart(ctx context.Context) error {
	for start := time.Now(); ; {
		w, err := p.book(ctx)
		switch {
		case err != nil:
			return err
		case w.Reason == "" && w.For == 0:
			return nil
		case w.Reason.busy() || time.Since(start)+w.For > maxHold:
			return errRequeue
		}
		if err := layer.Sleep(ctx, w.For); err != nil || w.Reason == "" {
			return err
		}
	}
}

func (p *pass) book(ctx context.Context) (Wait, error) {
	l := p.limiter
	if l.State == nil {
		return l.local.Depart(ctx, p.claim)
	}
	asked := time.Now()
	w, err := p.shared(ctx, l.State.Depart)
	if err == nil && w.Reason == "" && l.lag.unusual(time.Since(asked)) {
		return Wait{Reason: HostRate, For: time.Nanosecond}, nil
	}
	return w, err
}

// keep renews p's slots in a shared State until they are released, and calls
// lost if it cannot.
func (p *pass) keep(lost func(error)) {
	state := p.limiter.State
	if state == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.released {
		return
	}
	p.renewal = time.AfterFunc(lease/3-time.Since(p.leased), func() {
		ctx, cancel := context.WithTimeout(context.Background(), stateTimeout)
		defer cancel()
		p.leased = time.Now()
		switch held, err := state.Renew(ctx, p.claim); {
		case err != nil:
			lost(errors.Join(errLeaseLost, err))
		case !held:
			lost(errLeaseLost)
		default:
			p.keep(lost)
		}
	})
}

var errLeaseLost = errors.New("pacing: the request's slot could not be renewed in the shared state")

// release frees p's slots. Only the first call counts.
func (p *pass) release() {
	p.mu.Lock()
	released := p.released
	p.released = true
	if p.renewal != nil {
		p.renewal.Stop()
	}
	p.mu.Unlock()
	if released {
		return
	}
	p.giveBackOnceTold(reoffers)
	p.line.free()
	if p.claim.Global.Concurrent > 0 {
		p.limiter.global.free()
	}
	p.limiter.closeLine(p.claim.Key, p.line)
}

func (p *pass) giveBack() {
	if p.limiter.State == nil {
		_ = p.limiter.local.Release(context.Background(), p.claim) // memory cannot fail
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), stateTimeout)
	defer cancel()
	_ = p.limiter.State.Release(ctx, p.claim) // the lease runs out by itself
}

// A lag follows how long a shared State usually takes to answer. A steady lag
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
