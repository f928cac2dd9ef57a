package fetch

import (
	"context"
	"time"

	"github.com/botiquette/botiquette/pacing"
	"github.com/botiquette/botiquette/robots"
)

// State holds all that a bot's promises depend on. Bots that share one keep
// those promises together, across restarts and machines. When it fails,
// nothing is sent.
//
// Packages sqlitestate and redisstate provide one each.
type State interface {
	pacing.State
	robots.State
	RevisitState
	ExclusionState
}

// RevisitState keeps revisit floors, and the grants that failures give to
// fallbacks. Its methods are atomic and go by the State's own clock.
type RevisitState interface {
	// Reserve makes id the holder of key for d from now, and returns zero. If
	// another id holds key, it changes nothing and returns the time that is left.
	// A d of zero or less gives the key up.
	Reserve(ctx context.Context, key, id string, d time.Duration) (time.Duration, error)

	// Grant adds to key one grant that lasts for d. Repeating the call with the
	// same id adds no second one.
	Grant(ctx context.Context, key, id string, d time.Duration) error

	// Redeem uses up one of key's grants, and reports whether there was one.
	Redeem(ctx context.Context, key string) (bool, error)
}

// ExclusionState keeps the domains that a bot stays away from. They never expire.
type ExclusionState interface {
	// SetExcluded adds or removes a domain.
	SetExcluded(ctx context.Context, domain string, excluded bool) error

	// Excluded reports whether host, or a parent domain of it, has been added.
	Excluded(ctx context.Context, host string) (bool, error)

	// Exclusions returns the domains in order.
	Exclusions(ctx context.Context) ([]string, error)
}

// A ledger is the part of the State that this package uses itself.
type ledger interface {
	RevisitState
	ExclusionState
}

// stateTimeout is how long a stalled State may hold up a request.
const stateTimeout = 4 * time.Second

// A boundedLedger gives each call a deadline, and makes a refusal of each failure.
type boundedLedger struct{ state ledger }

func bounded[T any](ctx context.Context, call func(context.Context) (T, error)) (T, error) {
	limited, cancel := context.WithTimeout(ctx, stateTimeout)
	defer cancel()
	v, err := call(limited)
	switch {
	case err == nil:
		return v, nil
	case ctx.Err() != nil:
		return v, context.Cause(ctx)
	}
	return v, &RefusedError{Rule: RuleState, Detail: "the state cannot be reached: " + err.Error(), Err: err}
}

func (l boundedLedger) Reserve(ctx context.Context, key, id string, d time.Duration) (time.Duration, error) {
	return bounded(ctx, func(ctx context.Context) (time.Duration, error) { return l.state.Reserve(ctx, key, id, d) })
}

func (l boundedLedger) Grant(ctx context.Context, key, id string, d time.Duration) error {
	_, err := bounded(ctx, func(ctx context.Context) (any, error) { return nil, l.state.Grant(ctx, key, id, d) })
	return err
}

func (l boundedLedger) Redeem(ctx context.Context, key string) (bool, error) {
	return bounded(ctx, func(ctx context.Context) (bool, error) { return l.state.Redeem(ctx, key) })
}

func (l boundedLedger) SetExcluded(ctx context.Context, domain string, excluded bool) error {
	_, err := bounded(ctx, func(ctx context.Context) (any, error) { return nil, l.state.SetExcluded(ctx, domain, excluded) })
	return err
}

func (l boundedLedger) Excluded(ctx context.Context, host string) (bool, error) {
	return bounded(ctx, func(ctx context.Context) (bool, error) { return l.state.Excluded(ctx, host) })
}

func (l boundedLedger) Exclusions(ctx context.Context) ([]string, error) {
	return bounded(ctx, l.state.Exclusions)
}
