package pacing

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/botiquette/botiquette/internal/layer"
)

// Another process cannot wake this one when it frees a slot, so the head of a
// line asks again, less often the longer it has waited.
const (
	minPoll = 4 * time.Millisecond
	maxPoll = 250 * time.Millisecond
)

// queue waits until the State grants p's claim.
//
// The request first becomes the head of its host's line. It stands in the
// global line only while nothing but the global limit holds it back, so a slow
// host never blocks the others.
func (p *pass) queue(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if !p.terms.NotBefore.IsZero() {
		if d := time.Until(p.terms.NotBefore); d > 0 {
			if err := p.wait(ctx, Wait{CrawlDelay, d}, nil); err != nil {
				return err
			}
		}
	}
	if err := p.enter(ctx, p.line); err != nil {
		return err
	}
	defer p.line.leave()

	for {
		w, err := p.ask(ctx)
		if err == nil && w.Reason.global() {
			w, err = p.queueGlobally(ctx)
		}
		if err != nil || w.Reason == "" {
			return err
		}
		if err := p.wait(ctx, w, p.line); err != nil {
			return err
		}
	}
}

// ask takes the turn unless others are waiting for the global limit.
func (p *pass) ask(ctx context.Context) (Wait, error) {
	if p.claim.Global.none() || !p.limiter.global.occupied() {
		return p.take(ctx)
	}
	p.joinGroup()
	if w := p.limiter.local.peek(&p.claim); w.Reason != "" {
		return w, nil
	}
	return Wait{Reason: GlobalRate}, nil
}

// queueGlobally waits in the global line until the claim is granted or the
// host holds it back.
func (p *pass) queueGlobally(ctx context.Context) (Wait, error) {
	global := p.limiter.global
	if err := p.enter(ctx, global); err != nil {
		return Wait{}, err
	}
	defer global.leave()
	for {
		w, err := p.take(ctx)
		if err != nil || !w.Reason.global() {
			return w, err
		}
		if err := p.wait(ctx, w, global); err != nil {
			return Wait{}, err
		}
	}
}

// enter waits to become the head of q.
func (p *pass) enter(ctx context.Context, q *line) error {
	place := q.join(p.terms.Resumed)
	if place.turn == nil {
		return nil
	}
	reason, limit := HostRate, p.claim.Limit
	if q == p.limiter.global {
		reason, limit = GlobalRate, p.claim.Global
	} else if p.claim.Delay > limit.Every {
		limit.Every, limit.Burst = p.claim.Delay, 1
	}
	if place.head.spent {
		limit.Burst = 1
	}
	least := float64(until(place.head.notBefore, time.Now())) + float64(max(place.ahead+1-limit.Burst, 0))*float64(limit.Every)

	var reached bool
	defer func() {
		if !reached { // also if OnWait panics
			q.abandon(place)
		}
	}()
	if err := p.consent(ctx, Wait{reason, time.Duration(min(least, float64(maxPause)))}); err != nil {
		return err
	}
	select {
	case <-place.turn:
		reached = true
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// wait sleeps through w, as the head of q if there is one.
func (p *pass) wait(ctx context.Context, w Wait, q *line) error {
	if err := p.consent(ctx, w); err != nil {
		return err
	}
	if !w.Reason.busy() {
		if q != nil {
			// Jitter holds a request back while the bucket still has tokens.
			spent := w.Reason == HostRate && p.claim.Limit.Jitter == 0 || w.Reason == GlobalRate && p.claim.Global.Jitter == 0
			q.expect(outlook{time.Now().Add(w.For), spent})
		}
		return layer.Sleep(ctx, w.For)
	}
	var poll <-chan time.Time
	if p.limiter.State != nil {
		d := min(max(time.Since(p.since)/4, minPoll), maxPoll)
		poll = time.After(d/2 + rand.N(d))
	}
	select {
	case <-q.freed:
	case <-poll:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	return nil
}

// consent refuses a wait that is too long, and announces any other.
func (p *pass) consent(ctx context.Context, w Wait) error {
	now := time.Now()
	if p.since.IsZero() {
		p.since = now
	}
	end := now.Add(w.For)
	imposed := w.Reason == Paused || w.Reason == CrawlDelay
	if most := p.limiter.maxWait(); imposed && w.For > most || w.Reason == Full && end.Sub(p.since) > most {
		return &WaitError{Host: p.claim.Host, Reason: w.Reason, RetryAt: end}
	}
	if deadline, ok := layer.Deadline(ctx); ok && !end.Before(deadline) {
		return &WaitError{Host: p.claim.Host, Reason: w.Reason, RetryAt: end, Deadline: true}
	}
	if p.terms.OnWait != nil && w.Reason != p.announced {
		p.announced = w.Reason
		p.terms.OnWait(w)
	}
	return nil
}
