package audit

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/botiquette/botiquette/fetch/policy"
)

const (
	// statusRejected is Shopify's 429.
	statusRejected = 430

	// drainTime is how long net/http reads on from a body that was closed
	// early, in the hope of keeping the connection.
	drainTime = 50 * time.Millisecond

	// leastPause is expected after a reply that asks for a pause and names none.
	leastPause = time.Second
	// maxPause is the longest pause or Crawl-delay that is judged.
	maxPause = 30 * 24 * time.Hour
)

// A host holds the recent traffic to one host name.
type host struct {
	pages, aliases, assets traffic

	delayed meter         // under Crawl-delay
	delay   time.Duration // at which delayed was charged

	pausedAt, pausedUntil time.Time
	pausedBy              int

	redirected time.Time // when it last answered with a redirect
	blindUntil time.Time // until when a request may be the hop of a robots.txt redirect
}

// traffic is a stream of requests under one limit.
type traffic struct {
	meter
	last time.Time
	open []time.Time // when the requests in flight end
}

// A meter tests a stream against "no more than burst + w/every requests in any
// window of length w". It holds the time by which all that it admitted is paid for.
type meter struct{ paid time.Time }

// An allowance is the cost of one request and how far ahead a stream may run.
type allowance struct{ cost, credit time.Duration }

// admit does not charge for a request that it refuses, so that one hasty
// request does not turn those after it into breaches.
func (m *meter) admit(now time.Time, limit allowance) bool {
	if m.paid.After(now.Add(limit.credit)) {
		return false
	}
	m.paid = later(m.paid, now).Add(limit.cost)
	return true
}

// allowance adds up the limits of all who may have sent r without knowing of
// each other. slack is how far the log may have pulled requests together.
func (a *Auditor) allowance(r *request, limit policy.Limit, slack time.Duration) allowance {
	senders := time.Duration(a.policy.Services)
	if r.alias {
		senders *= aliases
	}
	cost := limit.Every / senders
	return allowance{cost, (senders*time.Duration(limit.Burst)-1)*cost + slack}
}

// bunching is the slack for a log that may stamp a request when it ends. Slow
// replies then bunch up, but only those in flight, and only until they time out.
func (a *Auditor) bunching(r *request, every time.Duration, inFlight int) time.Duration {
	switch {
	case !r.End.IsZero():
		return a.blur(r)
	case inFlight == 0:
		return a.lag(r)
	}
	return min(a.blur(r)+time.Duration(inFlight)*every, a.lag(r))
}

func (a *Auditor) judgePace(r *request) {
	h, pace := r.host, a.policy.Pace
	a.judgePause(r)
	switch {
	case r.role == rolePossibleAsset:
	case r.role == roleAsset:
		a.judgeLimit(r, &h.assets, pace.Assets, pace.Assets.Concurrent, "for a page's assets")
	case r.role == roleRobots && a.policy.UserAgent == policy.Browser:
		// On a host that only serves assets, robots.txt goes at their pace. It
		// still counts against a page that follows.
		h.pages.admit(r.Time, a.allowance(r, pace.Host, 0))
		h.pages.last = later(h.pages.last, r.Time)
	case r.alias:
		a.judgeLimit(r, &h.aliases, pace.Host, pace.Host.Concurrent, "to one host")
		r.alias = false
		a.judgeGlobal(r)
	default:
		a.judgeDelay(r)
		if a.judgeLimit(r, &h.pages, pace.Host, pace.Host.Concurrent, "to one host") {
			a.judgeGlobal(r)
		}
	}
}

func (a *Auditor) judgeGlobal(r *request) {
	if pace := a.policy.Pace; pace.Global != (policy.Limit{}) {
		inFlight := len(a.hosts.entries) * (1 + aliases) * pace.Host.Concurrent
		a.judgeLimit(r, &a.global, pace.Global, min(cmp.Or(pace.Global.Concurrent, inFlight), inFlight), "over all hosts")
	}
}

// judgeLimit reports whether r keeps a limit.
func (a *Auditor) judgeLimit(r *request, t *traffic, limit policy.Limit, inFlight int, where string) bool {
	if r.Time.Before(t.last) {
		a.doubts[doubtOrder]++
		return true
	}
	t.last = r.Time

	if limit.Every > 0 && !t.admit(r.Time, a.allowance(r, limit, a.bunching(r, limit.Every, inFlight))) {
		a.breach(r, Pace, "faster than one request in %s after a burst of %d %s%s", span(limit.Every), limit.Burst, where, a.eachService())
		return false
	}
	if r.End.IsZero() {
		a.doubts[doubtEnd]++
		return true
	}
	if limit.Concurrent == 0 {
		return true
	}
	now := r.Time.Add(a.blur(r))
	t.open = slices.DeleteFunc(t.open, func(end time.Time) bool { return !end.After(now) })
	if len(t.open) >= limit.Concurrent*a.policy.Services {
		a.breach(r, Concurrency, "more than %d at once %s%s", limit.Concurrent, where, a.eachService())
		return false
	}
	// The bot's slot is free once it has given up, whatever the server still does.
	took := r.End.Sub(r.Time)
	if r.Cut {
		took -= drainTime
	}
	if end := r.Time.Add(min(took, a.policy.Timeout)); end.After(now) {
		t.open = append(t.open, end)
	}
	return true
}

func (a *Auditor) eachService() string {
	if a.policy.Services == 1 {
		return ""
	}
	return fmt.Sprintf(", for each of %d services", a.policy.Services)
}

// judgeDelay checks Crawl-delay, which runs from the last request to the host,
// one for robots.txt included.
func (a *Auditor) judgeDelay(r *request) {
	h := r.host
	if r.delay == 0 || r.Time.Before(h.pages.last) {
		h.delay = 0
		return
	}
	limit := a.allowance(r, policy.Limit{Every: r.delay, Burst: 1}, a.bunching(r, r.delay, a.policy.Pace.Host.Concurrent))
	if r.delay != h.delay {
		h.delay, h.delayed = r.delay, meter{paid: h.pages.last.Add(limit.cost)}
	}
	if !h.delayed.admit(r.Time, limit) {
		a.breach(r, CrawlDelay, "faster than the Crawl-delay of %s: %s after the last request", span(r.delay), span(r.Time.Sub(h.pages.last)))
	}
}

// judgePause checks that the bot stayed away when told to, and notes if r was.
func (a *Auditor) judgePause(r *request) {
	if r.ReplyHeader == nil || a.policy.Services > 1 {
		a.doubts[doubtPause] += count(pauses(r.Status))
		return
	}
	h := r.host
	// With several slots, a request may have left before the reply came.
	alone := a.policy.Pace.Host.Concurrent == 1 && a.policy.UserAgent != policy.Browser
	told := r.Time.After(h.pausedAt.Add(a.blur(r))) || alone && !r.Time.Before(h.pausedAt)
	if told && r.Time.Add(a.blur(r)).Before(h.pausedUntil) {
		a.breach(r, Pause, "%s after a %s that called for a pause of %s", span(r.Time.Sub(h.pausedAt)), statusText(h.pausedBy), span(h.pausedUntil.Sub(h.pausedAt)))
	}

	earliest, latest := r.Answered, r.Answered
	if r.Answered.IsZero() {
		earliest, latest = r.Time, later(r.Time, r.End)
	}
	if !pauses(r.Status) || latest.Sub(r.Time) >= a.policy.Timeout {
		return
	}
	if until := earliest.Add(pauseOf(r.ReplyHeader, earliest)); until.After(h.pausedUntil) {
		h.pausedAt, h.pausedUntil, h.pausedBy = latest, until, r.Status
	}
}

func pauses(status int) bool {
	return status == http.StatusTooManyRequests || status == statusRejected || status == http.StatusServiceUnavailable
}

// pauseOf returns the shortest pause that a reply at that time can be taken to ask for.
func pauseOf(h http.Header, at time.Time) time.Duration {
	value := h.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return min(time.Duration(seconds)*time.Second, maxPause)
	}
	if date, err := http.ParseTime(value); err == nil {
		return min(date.Sub(at), maxPause)
	}
	return leastPause
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
