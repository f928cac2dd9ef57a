package pacing

import (
	"context"
	"time"
)

// State keeps buckets, slots and pauses for every [Limiter] that shares it.
// [MemoryState] is the model: another State gives the same answers.
//
// Each method is atomic and goes by the State's own clock. A call that is
// repeated with the same [Claim] never lets more requests leave. Queueing and
// fairness are the Limiter's work.
type State interface {
	// Take spends a token and a slot of the host's and of the global limit,
	// and returns the zero Wait. If it cannot have all four, or a pause or a
	// gap is running, it spends nothing and says what to wait for. Reasons that
	// concern the host come before global ones.
	Take(ctx context.Context, c Claim) (Wait, error)

	// Depart books the arrival of a request that holds a slot and is about to
	// be written. Arrivals have buckets of their own, because dials differ in
	// length. A Wait with no Reason is a booking: leave after Wait.For. With a
	// Reason, nothing is booked: the host is not ready, so ask again later.
	// A repeated call may book twice.
	Depart(ctx context.Context, c Claim) (Wait, error)

	// Renew extends c's slots by c.Lease, and reports whether it still had them.
	Renew(ctx context.Context, c Claim) (bool, error)

	// Release frees c's slots.
	Release(ctx context.Context, c Claim) error

	// Pause holds back every Claim whose Host or Group is name, for d from now.
	// It never shortens a pause.
	Pause(ctx context.Context, name string, d time.Duration) error
}

// A Claim is one request's demand on a [State].
type Claim struct {
	ID    string        // unique to this admission
	Lease time.Duration // how long its slots outlive a process that dies

	Key   string // names the bucket and slots that Limit applies to
	Host  string // names the host's pause
	Group string // names a pause shared with other hosts, or is empty

	// In both limits Burst is at least one, a zero Every or Concurrent means
	// no such limit, and Jitter is the amount drawn for this request.
	Limit, Global Limit

	Delay time.Duration // the least gap before and after this request on Key
}

// MaxBacklog is how far ahead global arrivals may be booked before
// [State.Take] holds new requests back. Some backlog lets dials overlap.
const MaxBacklog = time.Second
