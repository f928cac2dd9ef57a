package pacing

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/botiquette/botiquette/internal/canon"
	"github.com/botiquette/botiquette/internal/challenge"
)

const (
	minPause     = time.Second
	firstBackoff = 5 * time.Second
	maxBackoff   = time.Hour
	maxPause     = 365 * 24 * time.Hour // keeps sums of durations from overflowing

	// A pause that the shared State missed is offered again for a minute.
	reofferEvery = 250 * time.Millisecond
	reoffers     = 240
)

// Pause holds back requests to host for d. It never shortens a pause. A
// [Transport] does this by itself when a reply asks for it.
func (l *Limiter) Pause(ctx context.Context, host string, d time.Duration) error {
	host, err := canon.Host(host)
	if err != nil {
		return fmt.Errorf("pacing: %w", err)
	}
	l.init()
	return l.pause(ctx, host, time.Now().Add(min(d, maxPause)), 0)
}

func (l *Limiter) pause(ctx context.Context, name string, end time.Time, reoffers int) error {
	d := time.Until(end)
	if d <= 0 {
		return nil
	}
	if err := l.local.Pause(ctx, name, d); l.State == nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	bounded, cancel := context.WithTimeout(ctx, stateTimeout)
	defer cancel()
	err := l.State.Pause(bounded, name, d)
	if err == nil {
		return nil
	}
	if reoffers > 0 {
		time.AfterFunc(reofferEvery, func() { _ = l.pause(ctx, name, end, reoffers-1) })
	}
	return &StateError{err}
}

// heed pauses the host, and its group, if resp asks for that.
func (p *pass) heed(ctx context.Context, resp *http.Response) {
	l, host := p.limiter, p.claim.Host
	if g := p.group; g != nil && g.Recognise != nil && g.Recognise(resp) {
		g.Add(host)
	}
	switch resp.StatusCode {
	case http.StatusTooManyRequests, challenge.StatusRejected, http.StatusServiceUnavailable:
	default:
		l.local.forgive(host)
		return
	}

	now := time.Now()
	strikes := l.local.strike(host)
	d, ok := retryAfter(resp.Header, now)
	if !ok {
		d = min(min(firstBackoff+p.claim.Limit.Every, maxBackoff)<<min(strikes-1, 10), maxBackoff)
	}
	// If the shared State fails, the pause holds here and is offered again.
	if l.pause(ctx, host, now.Add(d), reoffers) != nil {
		p.untold = now.Add(d)
	}
	if p.group != nil && p.group.has(host) &&
		resp.StatusCode == http.StatusTooManyRequests && challenge.Detect(resp.StatusCode, resp.Header, nil) == "" {
		_ = l.pause(ctx, p.group.pauseName(), now.Add(min(d, l.maxWait())), reoffers)
	}
	if p.terms.OnPause != nil {
		p.terms.OnPause(d)
	}
}

// giveBackOnceTold keeps p's slot until the shared State has heard of the pause
// that p's reply asked for. Otherwise another process could take the slot first.
func (p *pass) giveBackOnceTold(reoffers int) {
	if p.untold.IsZero() || reoffers == 0 || p.limiter.pause(context.Background(), p.claim.Host, p.untold, 0) == nil {
		p.giveBack()
		return
	}
	time.AfterFunc(reofferEvery, func() { p.giveBackOnceTold(reoffers - 1) })
}

// retryAfter reads Retry-After as seconds or as a date (RFC 9110, section 10.2.3).
func retryAfter(h http.Header, now time.Time) (time.Duration, bool) {
	value := strings.TrimSpace(h.Get("Retry-After"))
	if s, err := strconv.ParseFloat(value, 64); (err == nil || errors.Is(err, strconv.ErrRange)) && s >= 0 {
		return max(time.Duration(min(s, maxPause.Seconds())*float64(time.Second)), minPause), true
	}
	at, err := http.ParseTime(value)
	if err != nil {
		return 0, false
	}
	// Either clock may be wrong, so wait until the date has come on both.
	d := at.Sub(now)
	if sent, err := http.ParseTime(h.Get("Date")); err == nil && now.Sub(sent).Abs() > 2*time.Second {
		d = max(d, at.Sub(sent))
	}
	return min(max(d, minPause), maxPause), d > 0
}
