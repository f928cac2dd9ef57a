package tracker

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/botiquette/botiquette/examples/internal/exclusion"
	"github.com/botiquette/botiquette/examples/internal/queue"
)

// Exclude stops all requests to stores, in every process that shares the
// database or the bot's state. Their turns go on, and send nothing.
func (t *Tracker) Exclude(ctx context.Context, origins ...string) error {
	return t.setExcluded(ctx, origins, true)
}

// Include lifts exclusions. A store that is on the schedule is due at once.
func (t *Tracker) Include(ctx context.Context, origins ...string) error {
	if err := t.setExcluded(ctx, origins, false); err != nil {
		return err
	}
	for _, origin := range origins {
		if still, err := t.excluded(ctx, origin); still || err != nil {
			return cmp.Or(err, fmt.Errorf("%s stays excluded, because a parent domain is", origin))
		}
	}
	return nil
}

// Exclusions returns the excluded domains, in order.
func (t *Tracker) Exclusions(ctx context.Context) ([]string, error) {
	if err := t.SyncExclusions(ctx); err != nil {
		return nil, err
	}
	return t.bot.Exclusions(ctx)
}

// excluded also asks about any store that origin is a name of, since reads go straight there.
func (t *Tracker) excluded(ctx context.Context, origin string) (bool, error) {
	stores, err := t.matches(ctx, origin)
	if err != nil {
		return false, err
	}
	for _, s := range append(stores, Store{Origin: origin}) {
		if excluded, err := t.bot.Excluded(ctx, s.Origin); excluded || err != nil {
			return excluded, err
		}
	}
	return false, nil
}

func (t *Tracker) setExcluded(ctx context.Context, origins []string, excluded bool) error {
	var stores []Store
	for _, origin := range origins {
		some, err := t.matches(ctx, origin)
		if err != nil {
			return err
		}
		stores = append(stores, some...)
	}
	// This commits first, so that a fault of the state loses nothing.
	err := exclusion.Edit(ctx, t.queue, func(tx *queue.Tx, wanted exclusion.Set) error {
		for _, origin := range origins {
			wanted[exclusion.Domain(origin)] = excluded
		}
		return inSteps(ctx, tx, func(tx txn) {
			for _, s := range stores {
				wanted[exclusion.Domain(s.Origin)] = excluded
				if s = tx.lock(s.Origin); s.Excluded && !excluded && !s.Due.IsZero() {
					tx.check(tx.Move(tx.ctx, readJob, s.Origin, time.Now()))
				}
				s.Excluded = excluded
				tx.put(s)
			}
		})
	})
	if err != nil {
		return err
	}
	return t.SyncExclusions(ctx)
}

// SyncExclusions gives the database and the bot's state the same exclusions.
// Call it before the tracker's first use. Reads call it again as they go.
func (t *Tracker) SyncExclusions(ctx context.Context) error { return t.exclusions.Sync(ctx) }
