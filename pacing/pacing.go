// Package pacing spaces out the requests that a bot sends, to each host and
// over all hosts.
//
// Put a [Transport] under a [net/http.Client], or call [Limiter.Wait] from an
// HTTP stack of your own. A request leaves when its host has a free slot and a
// token, and the global limit has both too. All four are taken at one instant,
// so a request that waits for one wastes none of the others, and a busy host
// cannot starve a quiet one.
//
// The limits are promises about arrival. The Transport checks them a second
// time once it has a connection, so that a slow dial does not bring two
// requests closer, and it stops net/http from resending a request unpaced.
// A reply of 429, 430 or 503 pauses the whole host.
package pacing

import "time"

// A Limit is a token bucket together with a number of slots.
type Limit struct {
	// Every is the interval between requests once the burst is spent.
	Every time.Duration

	// Burst is how many requests may leave at once after a quiet spell.
	// Zero means one.
	Burst int

	// Concurrent is how many requests may be in flight. A request is in flight
	// until its body has been read or closed.
	Concurrent int

	// Jitter is the most that is added, at random, to the wait after a request.
	Jitter time.Duration
}

// none reports whether l holds nothing back.
func (l Limit) none() bool { return l.Every <= 0 && l.Concurrent <= 0 && l.Jitter <= 0 }

// A Reason says what a request is waiting for.
type Reason string

// The reasons to wait.
const (
	Paused     Reason = "the pause that the host asked for"
	CrawlDelay Reason = "the host's Crawl-delay"
	HostRate   Reason = "the host's pace"
	HostBusy   Reason = "a free slot on the host"
	GlobalRate Reason = "the global pace"
	GlobalBusy Reason = "a free global slot"
	Full       Reason = "room to remember another host"
)

func (r Reason) global() bool { return r == GlobalRate || r == GlobalBusy }
func (r Reason) busy() bool   { return r == HostBusy || r == GlobalBusy }

// A Wait says why a request cannot leave yet, and for how long at least.
type Wait struct {
	Reason Reason
	For    time.Duration // zero when the wait is for a slot
}

// atLeast returns the longer of w and a wait of d for reason.
func (w Wait) atLeast(reason Reason, d time.Duration) Wait {
	if d > w.For {
		return Wait{reason, d}
	}
	return w
}
