package pacing

import (
	"math"
	"time"

	"golang.org/x/time/rate"
)

// A bucket is the running count of one [Limit].
type bucket struct {
	tokens *rate.Limiter // spent at admission; nil until a limit with a rate is used
	every  time.Duration // the rate that tokens is set to
	busy   int           // slots in use

	// due is when the bucket of arrivals is full again. Arrivals are booked
	// ahead of time, which rate.Limiter cannot undo or look behind.
	due time.Time

	last    time.Time // the latest admission or arrival
	arrived time.Time // the latest arrival
	hold    time.Time // the end of the jitter
	gap     time.Time // the end of the Crawl-delay
}

// admitIn returns how long it is until the bucket has a token.
func (b *bucket) admitIn(now time.Time, l Limit) time.Duration {
	if l.Every <= 0 || b.tokens == nil {
		return 0
	}
	return time.Duration(math.Round((1 - b.tokens.TokensAt(now)) * float64(b.every)))
}

// arriveIn returns how long it is until another arrival keeps the limit.
func (b *bucket) arriveIn(now time.Time, l Limit) time.Duration {
	if l.Every <= 0 || !b.due.After(now) {
		return 0
	}
	return b.due.Sub(now) - time.Duration(l.Burst-1)*l.Every
}

func (b *bucket) full(l Limit) bool { return l.Concurrent > 0 && b.busy >= l.Concurrent }

// admit spends a token and takes a slot.
func (b *bucket) admit(now time.Time, l Limit, delay time.Duration) {
	if l.Every > 0 {
		switch {
		case b.tokens == nil:
			b.tokens = rate.NewLimiter(rate.Every(l.Every), l.Burst)
		case b.every != l.Every || b.tokens.Burst() != l.Burst:
			b.tokens.SetLimitAt(now, rate.Every(l.Every))
			b.tokens.SetBurstAt(now, l.Burst)
		}
		b.every = l.Every
		b.tokens.ReserveN(now, 1)
	}
	b.busy++
	b.space(now, l, delay)
}

// arrive books an arrival.
func (b *bucket) arrive(at time.Time, l Limit, delay time.Duration) {
	b.due = later(b.due, at).Add(l.Every)
	b.arrived = later(b.arrived, at)
	b.space(at, l, delay)
}

// space starts the jitter and the Crawl-delay that follow a request.
func (b *bucket) space(at time.Time, l Limit, delay time.Duration) {
	b.last = later(b.last, at)
	if l.Jitter > 0 {
		b.hold = later(b.hold, at.Add(max(0, b.admitIn(at, l), b.arriveIn(at, l))+l.Jitter))
	}
	if delay > 0 {
		b.gap = later(b.gap, at.Add(delay+l.Jitter))
	}
}

// idle reports whether a new bucket would give the same answers as b.
func (b *bucket) idle(now time.Time) bool {
	return b.busy == 0 && !b.due.After(now) && !b.hold.After(now) && !b.gap.After(now) &&
		(b.tokens == nil || b.tokens.TokensAt(now) >= float64(b.tokens.Burst()))
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// until is t.Sub(now), but quick for the many times that have passed.
func until(t, now time.Time) time.Duration {
	if !t.After(now) {
		return 0
	}
	return t.Sub(now)
}
