package crawl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/internal/layer"
	"github.com/botiquette/botiquette/internal/state"
	"github.com/botiquette/botiquette/pacing"
	"github.com/botiquette/botiquette/robots"
)

const (
	// patience is how long a request that was found ready may wait in the bot's
	// queue after all, which saves a refusal when two race for a token.
	patience = 20 * time.Millisecond

	// maxMisses is how often a lane's turn may go to others before it joins their line.
	maxMisses = 2

	// maxPaceWait ends the wait for a pace so slow that robots.txt is due again at each turn.
	maxPaceWait = 2 * robots.MaxRefresh
)

// try sends a task's request if the bot lets it leave now, and puts it back if it
// may leave later. Asking first keeps waits out of the bot's log of refusals.
func (r *run) try(ctx context.Context, t *task) error {
	visit := r.opts.Visit
	asking := layer.Wish(ctx, func(w *layer.Wishes) { w.Priority, w.Brief = t.priority, true })
	status, err := visit.Status(asking, t.next())
	if err != nil {
		return r.failed(ctx, t, err)
	}
	refusal, reason, wait := status.Refusal, pacing.Reason(status.WaitsFor), time.Until(status.ReadyAt)
	// Status speaks of a first GET. For any other request, only sending it tells.
	first := t.progress == nil && (refusal == nil || refusal.Rule != fetch.RuleMethod)

	maxWait := patience
	switch {
	case refusal != nil && (refusal.Rule != fetch.RuleWait || status.ReadyAt.IsZero()):
	case first && !status.RevisitAt.IsZero():
		t.putBack(status.RevisitAt)
		return nil
	case reason == pacing.GlobalRate || reason == pacing.GlobalBusy:
		// No other site could go sooner, so it waits in the bot's own queue. There it
		// keeps its priority, and takes turns with the bot's other users. Each of
		// the other workers may pass it, with a robots.txt and a page.
		maxWait = time.Second + 2*wait + 2*time.Duration(r.opts.Workers)*r.schedule.globalEvery()
	case r.joinLine(t, reason, wait):
		defer func() { <-r.inLine }()
		maxWait = 2*wait + recheckEvery
	case reason != "" && r.postpone(t, reason, wait):
		return nil
	}
	if first && refusal != nil {
		if refusal.Rule != fetch.RuleRobots && r.putOff(t, refusal) {
			return nil
		}
		return r.failed(ctx, t, r.confirm(asking, t, refusal))
	}

	asking = fetch.WithMaxWait(asking, maxWait)
	if refusal == nil && status.RobotsFetched.IsZero() {
		// robots.txt goes alone, since the page must wait a turn after it.
		u, _ := parse(t.next()) // it is canonical
		if err := visit.Check(asking, u); err != nil {
			return r.failed(ctx, t, err)
		}
		t.readRobots()
		t.putBack(time.Time{})
		return nil
	}
	return r.send(ctx, asking, t)
}

// joinLine reports whether a task should wait in the bot's own queue. The bot's other
// users wait there, so at a site that they keep busy no turn would ever be left over.
func (r *run) joinLine(t *task, reason pacing.Reason, wait time.Duration) bool {
	level := host
	switch reason {
	case pacing.HostRate, pacing.HostBusy, pacing.CrawlDelay:
	case pacing.DomainRate, pacing.DomainBusy:
		level = domain
	default:
		return false
	}
	if wait > min(recheckEvery, r.opts.MaxWait) || t.miss(level) < maxMisses {
		return false
	}
	select {
	case r.inLine <- struct{}{}:
		return true
	default:
		return false
	}
}

// confirm returns the error that a request would get for a refusal which Status
// has foreseen, and so has the bot report it. The page is not asked for.
func (r *run) confirm(ctx context.Context, t *task, refusal *fetch.RefusedError) error {
	status, err := r.opts.Visit.Status(layer.Wish(ctx, func(w *layer.Wishes) { w.Report = true }), t.next())
	if err != nil {
		return err
	}
	return cmp.Or(status.Refusal, refusal)
}

// failed puts a task back if waiting will help, and else gives err to the handler.
func (r *run) failed(ctx context.Context, t *task, err error) error {
	switch {
	case ctx.Err() != nil:
		t.putBack(time.Time{})
		return nil
	case isFault(err):
		return r.waitOutFault(t, err)
	case r.putOff(t, err):
		return nil
	}
	return r.deliver(ctx, t, &Result{Err: err})
}

// putOff puts a task back and reports true, if err will pass soon enough.
func (r *run) putOff(t *task, err error) bool {
	refusal, _ := errors.AsType[*fetch.RefusedError](err)
	paced, _ := errors.AsType[*pacing.WaitError](err)
	dead, _ := errors.AsType[*fetch.UnreachableError](err)
	switch {
	case dead != nil:
		most := time.Duration(r.opts.Visit.Bot().Policy().Retries) * time.Minute
		return holdWithin(t, origin, time.Until(dead.RetryAt), min(most, r.opts.MaxWait))
	case refusal == nil || refusal.RetryAt.IsZero():
		return false
	case refusal.Rule == fetch.RuleRevisit:
		soon := time.Until(refusal.RetryAt) <= r.opts.MaxWait
		if soon {
			t.putBack(refusal.RetryAt)
		}
		return soon
	case refusal.Rule == fetch.RuleWait && paced != nil:
		return r.postpone(t, paced.Reason, time.Until(paced.RetryAt))
	}
	return holdWithin(t, origin, time.Until(refusal.RetryAt), r.opts.MaxWait) // for robots.txt
}

// postpone puts a task back until the bot's pace lets it go. It reports false if
// that is too long to wait.
func (r *run) postpone(t *task, reason pacing.Reason, wait time.Duration) bool {
	level, most := host, max(r.opts.MaxWait, maxPaceWait)
	switch reason {
	case pacing.GlobalRate, pacing.GlobalBusy:
		level, wait = origin, 0 // it has lost a race, and stands in line at its next try
	case pacing.DomainRate, pacing.DomainBusy:
		level = domain
	case pacing.Paused, pacing.CrawlDelay:
		most = r.opts.MaxWait
	}
	if level == origin || reason == pacing.HostBusy || reason == pacing.DomainBusy {
		// The bot's other users are in the way, and nobody knows for how long.
		wait = max(wait, min(max(t.waited(level)/4, 5*time.Millisecond), time.Second))
	}
	return holdWithin(t, level, wait, most)
}

// holdWithin puts a task back and closes its lane for wait, unless the lane would
// then have waited longer than most.
func holdWithin(t *task, level level, wait, most time.Duration) bool {
	if wait > most-t.waited(level) {
		return false
	}
	t.hold(level, wait)
	t.putBack(time.Time{})
	return true
}

// isFault reports whether err comes from the bot's state or key, and so says
// nothing about the site.
func isFault(err error) bool {
	if refusal, ok := errors.AsType[*fetch.RefusedError](err); ok {
		return refusal.Rule == fetch.RuleState || refusal.Rule == fetch.RuleKey
	}
	_, ok := errors.AsType[*state.Error](err)
	return ok
}

// waitOutFault puts a task back and holds up the whole queue, for longer as the
// fault lasts. Its origin waits longer still, in case the fault is in its record.
func (r *run) waitOutFault(t *task, err error) error {
	defer t.putBack(time.Time{})
	since := r.faultSince.Load()
	if since == nil {
		since = new(time.Now())
		r.faultSince.Store(since)
	}
	if time.Since(*since) > r.opts.MaxWait {
		return fmt.Errorf("crawl: no request could leave for %v: %w", r.opts.MaxWait, err)
	}
	wait := min(max(time.Since(*since)/4, 100*time.Millisecond), 5*time.Second)
	t.hold(global, wait)
	t.hold(origin, wait+time.Second)
	return nil
}
