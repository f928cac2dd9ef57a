package pacing

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/botiquette/botiquette/internal/canon"
	"github.com/botiquette/botiquette/internal/challenge"
	"github.com/botiquette/botiquette/internal/layer"
	"github.com/botiquette/botiquette/internal/state"
)

const (
	minPause     = time.Second
	firstBackOff = 5 * time.Second
)

// Pause holds back requests to host for d. It never shortens a pause. A
// [Transport] does this by itself when a reply asks for it.
func (l *Limiter) Pause(ctx context.Context, host string, d time.Duration) error {
	host, err := canon.Host(host)
	if err != nil {
		return fmt.Errorf("pacing: %w", err)
	}
	l.init()
	_, err = l.store.Pause(ctx, state.Pause, host, min(d, layer.MaxPause))
	return err
}

// pauseIfAsked pauses the host, and its group, if resp asks for that. It returns what
// the reply means for the host's run of failures.
func (s *slot) pauseIfAsked(resp *http.Response) state.Outcome {
	l, host, status := s.limiter, s.claim.Host, resp.StatusCode
	if g := s.group; g != nil && g.Recognise != nil && g.Recognise(resp) {
		g.Add(host)
	}
	outcome := state.Answered
	if layer.Throttles(status) {
		outcome = state.Unclear
	} else if status >= http.StatusInternalServerError {
		outcome = state.Failed
	}
	if status < http.StatusMultipleChoices {
		return outcome
	}

	// If a shared state misses a pause, it is reminded before the slot is released.
	kind, d := state.BackOff, firstBackOff+s.claim.Buckets[state.Host].Every
	if asked, ok := layer.RetryAfter(status, resp.Header, time.Now()); ok {
		kind, d = state.Pause, max(asked, minPause)
	} else if !layer.Throttles(status) {
		return outcome
	}
	d, _ = l.store.Pause(s.trip, kind, host, d)
	if g := s.group; g != nil && g.has(host) && status == http.StatusTooManyRequests && challenge.Detect(status, resp.Header, nil) == "" {
		// One store must not be able to stop the bot on all the others for long.
		_, _ = l.store.Pause(s.trip, state.Pause, g.pauseName(), min(d, max(l.maxWait(), defaultMaxWait)))
	}
	s.trip.Emit(layer.Event{Kind: layer.Paused, Duration: d})
	return outcome
}

// awaitRedirect holds a redirect to another host until the end of the pause that
// came with it. It waits outside that host's queue, so as not to hold up others.
func (l *Limiter) awaitRedirect(trip *layer.Trip, req *http.Request) error {
	via := req.Response
	if via == nil || via.Request == nil || via.Header["Retry-After"] == nil || trip.Probe != nil {
		return nil
	}
	from, _ := canon.Host(via.Request.URL.Hostname())
	if _, ok := layer.RetryAfter(via.StatusCode, via.Header, time.Now()); !ok || from == req.URL.Hostname() {
		return nil
	}
	l.init()
	for first := true; ; first = false {
		if err := l.store.Remind(trip, from); err != nil {
			return err
		}
		reply, err := state.Do(trip, l.store, state.Op{Kind: state.Pause, Name: from}) // of no length, so it only asks
		left := reply.Paused
		if err != nil || left == 0 {
			return err
		}
		end, patience := time.Now().Add(left), trip.Patience()
		if tooLong := left > l.maxWait(); tooLong || !patience.IsZero() && !end.Before(patience) {
			return &WaitError{Host: from, Reason: Paused, RetryAt: end, Deadline: !tooLong}
		}
		if first {
			trip.Announce()
			trip.Emit(layer.Event{Kind: layer.Waiting, Duration: left, Detail: string(Paused)})
		}
		if err := trip.Wait(left); err != nil {
			return err
		}
	}
}
