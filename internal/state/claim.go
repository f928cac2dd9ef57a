package state

import (
	"math/rand/v2"
	"time"
)

// A Level is one of the limits that a request must pass.
type Level int

// The levels, in the order in which they are checked.
const (
	Host Level = iota
	Domain
	Global
	Levels
)

// A Limit is a token bucket and a number of slots. A zero Every or Concurrent
// means no such limit.
type Limit struct {
	Every      time.Duration
	Burst      int
	Concurrent int
	Jitter     time.Duration
}

// None reports whether l holds nothing back.
func (l Limit) None() bool { return l.Every <= 0 && l.Concurrent <= 0 && l.Jitter <= 0 }

// Tenfold returns the limit of a domain whose hosts have l each.
func (l Limit) Tenfold() Limit {
	tenfold := func(n int) int { return 10 * min(max(n, 1), 1e8) }
	return Limit{Every: max(l.Every/10, 1), Burst: tenfold(l.Burst), Concurrent: tenfold(l.Concurrent)}
}

// ForRequest returns l as one request's [Bucket] states it.
func (l Limit) ForRequest() Limit {
	if l.Burst = max(l.Burst, 1); l.Jitter > 0 {
		l.Jitter = 1 + rand.N(l.Jitter)
	}
	return l
}

// A Claim is what one request needs in order to leave.
type Claim struct {
	ID    ID            // unique to this attempt
	Lease time.Duration // how long its slots outlive a process that dies

	Host  string // for its pause and its exclusion
	Group string // names a pause shared with other hosts, or is empty

	Buckets [Levels]Bucket

	Delay     time.Duration // the Crawl-delay: the least gap before and after this request
	NotBefore time.Duration // what is left of the Crawl-delay that began with robots.txt

	Visit Visit

	// Prompt has Take book the arrival too, if that can be at once. It saves a call
	// when the request leaves straight away. One that does not must still Depart,
	// and is then counted twice.
	Prompt bool

	// Limiters that share a store take turns at each bucket, by priority and then
	// in order. Join asks for a place if the request has to wait.
	Limiter  ID
	Priority int
	Join     bool
}

// A Bucket is a claim's demand on one level.
type Bucket struct {
	Name  string
	Limit // Burst is at least one, and Jitter is the amount drawn for this request

	Ahead  int  // requests of the same limiter that go first; each has a token and a slot set aside
	Others bool // more requests of the limiter wait here, so it keeps its place
}

// A Visit is a claim's demand on a path that the policy limits.
type Visit struct {
	Key   string        // names the path, or is empty if it has no every
	Every time.Duration // the least time since the last request for it
	Keep  time.Duration // how long the request is remembered, in case Every grows

	Grant string // names the grants of a fallback, one of which is used up; or is empty

	Retry bool // an earlier attempt has passed these checks, and has left
}

// An Outcome says how a request ended.
type Outcome int

// The outcomes. The Lua rules use the same numbers.
const (
	Unsent    Outcome = iota // the site cannot have received it, so its visit is given back
	Unreached                // Unsent, because no connection could be made; that is a failure too
	Unclear                  // it was throttled, or the caller gave up
	Answered                 // this ends a run of failures
	Failed                   // a server error or a timeout
)
