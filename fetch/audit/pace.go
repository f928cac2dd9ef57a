package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/botiquette/botiquette/fetch/policy"
	"github.com/botiquette/botiquette/internal/canon"
	"github.com/botiquette/botiquette/internal/words"
	"github.com/botiquette/botiquette/robots"
)

// drainTime is how long net/http reads on from a body that was closed early, in
// the hope of keeping the connection.
const drainTime = 50 * time.Millisecond

// A host holds the recent traffic to one host name.
type host struct {
	limit  policy.Limit // its own
	domain string       // the name under which it shares a limit with other hosts
	shared policy.Limit // that limit
	unsure bool         // it may be one of the sites with a pace of their own

	pages, aliases, assets, agreed traffic
	together                       time.Time // by when pages and aliases are paid for, if they are one host's

	replied, restUntil time.Time // the end of its last reply, and of the rest after it

	delayed meter         // under Crawl-delay
	delay   time.Duration // at which delayed was charged

	referred time.Time // by when the pages that a Referer names are paid for
	pause    pause

	redirected  time.Time // when it last answered with a redirect
	robotsMoved time.Time // when it last redirected robots.txt, and the log does not show where to
	blindUntil  time.Time // until when a request for robots.txt may be the hop of a redirected one
	hopUntil    time.Time // until when a page may be
	hopURL      string    // that page, if the log shows which

	requests int
	budgets  map[*doubt]budget
	recent   []int64 // for the timeline, in Unix milliseconds
}

// traffic is a stream of requests under one limit.
type traffic struct {
	meter
	last time.Time
	open []span // the requests in flight
}

type span struct{ start, end time.Time }

// setLimits finds the limits of a host that is new. If the log names none, name
// stands for the log.
func (a *Auditor) setLimits(h *host, name string, known bool) {
	pace := &a.policy.Pace
	h.limit, h.shared, h.domain = pace.Host, pace.Domain, name
	h.unsure = !a.opts.NoAgreement && a.unnamed != policy.Limit{} && (!known || pace.UnnamedSites != policy.Limit{})
	if !known {
		return
	}
	h.domain = canon.Domain(name)
	for more := true; more; _, name, more = strings.Cut(name, ".") {
		if own, ok := pace.Sites[name]; ok {
			h.limit, h.shared, h.domain, h.unsure = own, own, "site "+name, false
			return
		}
	}
}

func (a *Auditor) judgePace(r *request) {
	h, pace := r.host, &a.policy.Pace
	a.judgePause(r)
	switch {
	case r.role == rolePossibleAsset:
	case r.role == roleAsset:
		a.judgeLimit(r, &h.assets, pace.Assets, pace.Assets.Concurrent, "for a page's assets")
	case r.role == roleRobots && a.policy.UserAgent == policy.Browser:
		// On a host that only serves assets, robots.txt goes at their pace. It
		// still counts against a page that follows.
		pay(&h.pages.paid, r.Time, h.limit, a.policy.Services, 0)
		h.pages.last = later(h.pages.last, r.Time)
	default:
		if !r.alias {
			a.judgeDelay(r)
		}
		if a.judgeSite(r) && pace.Global != (policy.Limit{}) {
			inFlight := len(a.hosts.entries) * (1 + aliases) * max(pace.Host.Concurrent, a.unnamed.Concurrent)
			a.judgeLimit(r, &a.global, pace.Global, min(cmp.Or(pace.Global.Concurrent, inFlight), inFlight), "over all hosts")
		}
	}
}

// judgeSite reports whether r keeps the limits of its host and its domain.
func (a *Auditor) judgeSite(r *request) bool {
	h, own := r.host, &r.host.pages
	if h.unsure && !r.alias && !a.judgeLimit(r, &h.agreed, a.unnamed, a.unnamed.Concurrent, "to any site") {
		return false
	}
	r.mayBeAgreed = h.unsure
	defer func() { r.mayBeAgreed = false }()
	if r.alias {
		own = &h.aliases
	} else if h.limit.Rest > 0 {
		a.judgeRest(r)
	}
	if !a.judgeLimit(r, own, h.limit, h.limit.Concurrent, "to one host") {
		return false
	}
	// A redirect is free of the pace only if another host may have sent it, and
	// the bot would have read that host's robots.txt too.
	if r.Scheme == "" && !pay(&h.together, r.Time, h.limit, a.policy.Services, a.bunching(r, h.limit.Every, h.limit.Concurrent)) &&
		(r.Host != "" && !r.sharedName || a.originsBehind(r, r.Time) < 2) {
		a.suspect(r, doubtAlias)
	}
	r.alias = false
	return a.judgeLimit(r, a.domains.at(h.domain, r.Time, robots.MaxRefresh), h.shared, h.shared.Concurrent, "to one domain")
}

// tooFast reports a breach of a limit, unless the site may have agreed to another.
func (a *Auditor) tooFast(r *request, kind Kind, format string, args ...any) {
	if r.mayBeAgreed {
		a.suspect(r, doubtAgreement)
	} else {
		a.breach(r, kind, format, args...)
	}
}

// judgeRest checks the rest after a reply, where the log shows how long it took.
func (a *Auditor) judgeRest(r *request) {
	h := r.host
	if r.End.IsZero() || a.policy.Services > 1 || r.sharedName && a.originsBehind(r, h.replied) > 1 {
		return
	}
	// With several slots, a request may have left before the reply ended.
	after := r.Time.After(h.replied.Add(a.blur(r))) || h.limit.Concurrent == 1 && !r.Time.Before(h.replied)
	if after && r.Time.Add(a.blur(r)).Before(h.restUntil) {
		a.tooFast(r, Pace, "%s after a reply that called for a rest of %s", elapsed(h.replied, r.Time), elapsed(h.replied, h.restUntil))
	}
	// A server may go on with a request that the bot has given up.
	if took := r.End.Sub(r.Time); r.Status != 0 && !r.Cut && took < a.policy.Timeout {
		if until := r.End.Add(time.Duration(h.limit.Rest * float64(took-a.blur(r)))); until.After(h.restUntil) {
			h.replied, h.restUntil = r.End, until
		}
	}
}

// judgeLimit reports whether r keeps a limit.
func (a *Auditor) judgeLimit(r *request, t *traffic, limit policy.Limit, inFlight int, where string) bool {
	if r.Time.Before(t.last) {
		a.suspect(r, doubtOrder)
		return true
	}
	t.last = r.Time

	if limit.Every > 0 && !a.admit(r, &t.meter, limit, a.bunching(r, limit.Every, inFlight), a.blur(r)) {
		var burst string
		if limit.Burst > 1 {
			burst = fmt.Sprintf(", after a burst of %d", limit.Burst)
		}
		a.tooFast(r, Pace, "faster than one request in %s %s%s%s", words.Duration(limit.Every), where, burst, a.eachService())
		return false
	}
	if r.End.IsZero() {
		a.unseen.end++
		return true
	}
	if limit.Concurrent == 0 {
		return true
	}
	now := r.Time.Add(a.blur(r))
	t.open = slices.DeleteFunc(t.open, func(s span) bool { return !s.end.After(now) })
	open, most := len(t.open), limit.Concurrent*a.policy.Services
	if open >= most && !r.End.After(now) {
		// A short request may have ended before one that was stamped just earlier began.
		for i := open - 1; i >= 0 && t.open[i].start.Add(a.blur(r)).After(r.Time); i-- {
			open--
		}
	}
	if open >= most && r.sharedName && open < most*a.originsBehind(r, r.Time) {
		a.suspect(r, doubtAlias)
	} else if open >= most {
		a.tooFast(r, Concurrency, "more than %d at once %s%s", limit.Concurrent, where, a.eachService())
		return false
	}
	// The bot's slot is free once it has given up, whatever the server still does.
	took := r.End.Sub(r.Time)
	if r.Cut {
		took -= drainTime
	}
	if end := r.Time.Add(min(took, a.policy.Timeout)); end.After(now) {
		t.open = append(t.open, span{r.Time, end})
	}
	return true
}

// slots is how many requests to h may be in flight.
func (a *Auditor) slots(h *host) int {
	if h.unsure {
		return max(h.limit.Concurrent, a.unnamed.Concurrent)
	}
	return h.limit.Concurrent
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
	if r.delay != h.delay {
		paid := h.pages.last.Add(r.delay / time.Duration(a.policy.Services))
		h.delay, h.delayed = r.delay, meter{paid: paid, paidAtFace: paid}
	}
	if !a.admit(r, &h.delayed, policy.Limit{Every: r.delay, Burst: 1}, a.bunching(r, r.delay, a.slots(h)), a.blur(r)) {
		a.breach(r, CrawlDelay, "faster than the Crawl-delay of %s: %s after the last request", words.Duration(r.delay), elapsed(h.pages.last, r.Time))
	}
}
