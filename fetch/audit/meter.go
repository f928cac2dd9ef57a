package audit

import (
	"time"

	"github.com/botiquette/botiquette/fetch/policy"
)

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
	senders := a.policy.Services
	if r.alias {
		senders *= aliases
	}
	cost := limit.Every / time.Duration(senders)
	return allowance{cost, time.Duration(senders*limit.Burst-1)*cost + slack}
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
