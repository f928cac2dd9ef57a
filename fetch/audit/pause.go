package audit

import (
	"time"

	"github.com/botiquette/botiquette/fetch/policy"
	"github.com/botiquette/botiquette/internal/layer"
)

const (
	// leastPause is expected after a reply that asks for a pause and names none.
	leastPause = time.Second
	// maxPause is the longest pause or Crawl-delay that is judged.
	maxPause = 30 * 24 * time.Hour

	// A bot that is given no Retry-After backs off for this long, and twice as long
	// each time in a row. The audit expects that up to maxDoublings times.
	firstBackOff = 5 * time.Second
	maxDoublings = 6
)

// A pause is what a host has asked of the bot.
type pause struct {
	from, until time.Time
	status      int
	timedOut    time.Time // when the bot would have given up on that reply; zero once it is known to have come
	lost        bool      // the reply may have been lost
	everLost    bool

	run     int       // throttled replies in a row
	backOff time.Time // until when the bot is likely to stay away after them
}

// judgePause checks that the bot stayed away when told to, and notes if r was.
func (a *Auditor) judgePause(r *request) {
	p := &r.host.pause
	if p.status != 0 {
		a.keepPause(r, p)
	}
	earliest, latest := r.Answered, r.Answered
	if r.Answered.IsZero() {
		earliest, latest = r.Time, later(r.Time, r.End)
	}
	asked, named := layer.RetryAfter(r.Status, r.ReplyHeader, earliest)
	if !named && !layer.Throttles(r.Status) || latest.Sub(r.Time) >= a.policy.Timeout {
		p.run = 0
		return
	}
	if !named {
		asked, p.backOff = leastPause, earliest.Add(firstBackOff<<min(p.run, maxDoublings))
		p.run++
	}
	if r.hidesRetryAfter || a.policy.Services > 1 {
		a.unseen.pause++
		p.status = r.Status
	} else if until := earliest.Add(min(asked, maxPause)); until.After(p.until) {
		p.from, p.until, p.status, p.timedOut, p.lost = latest, until, r.Status, r.Time.Add(a.policy.Timeout), false
	}
}

func (a *Auditor) keepPause(r *request, p *pause) {
	// With several slots, a request may have left before the reply came. Where times
	// are rounded, it may also have been stamped later than one that came after it.
	alone := a.slots(r.host) == 1 && a.policy.UserAgent != policy.Browser && r.Precision < time.Second
	told := r.Time.After(p.from.Add(a.blur(r))) || alone && !r.Time.Before(p.from)
	now := r.Time.Add(a.blur(r))
	if !told || !now.Before(p.until) {
		if now.Before(p.backOff) && told {
			a.suspect(r, doubtBackOff)
		}
		return
	}
	// A lost reply is believed once, and only if the bot waited for it.
	if !a.opts.Whole && !p.everLost && !p.timedOut.IsZero() && !now.Before(p.timedOut) {
		p.lost, p.everLost = true, true
	}
	switch p.timedOut = (time.Time{}); {
	case p.lost:
		a.suspect(r, doubtLostPause)
	case r.sharedName && a.originsBehind(r, p.from) > 1:
		a.suspect(r, doubtAlias)
	default:
		a.breach(r, Pause, "%s after a %s that called for a pause of %s", elapsed(p.from, r.Time), statusText(p.status), elapsed(p.from, p.until))
	}
}
