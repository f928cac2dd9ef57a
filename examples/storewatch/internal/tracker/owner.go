package tracker

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/botiquette/botiquette/examples/internal/queue"
)

// ErrExcluded is a store that the operator has excluded.
var ErrExcluded = errors.New("the store is excluded")

// origins returns origin, and that of any store which it is a name of. Reads go
// straight to the latter, so what an owner asks must reach it too.
func (db *DB) origins(ctx context.Context, origin string) ([]string, error) {
	stores, err := db.matches(ctx, origin)
	origins := []string{origin}
	for _, s := range stores {
		origins = append(origins, s.Origin)
	}
	return origins, err
}

func (t *Tracker) excluded(ctx context.Context, origin string) (bool, error) {
	origins, err := t.origins(ctx, origin)
	excluded := false
	for _, origin := range origins {
		if err == nil && !excluded {
			excluded, err = t.bot.Excluded(ctx, origin)
		}
	}
	return excluded, err
}

// Exclude stops all requests to a store, in every process that shares the
// bot's state. The store's turns go on, and send nothing.
func (t *Tracker) Exclude(ctx context.Context, origin string) error {
	return t.setExcluded(ctx, origin, true, t.bot.Exclude)
}

// Include lifts an exclusion. A store that is on the schedule is due at once.
func (t *Tracker) Include(ctx context.Context, origin string) error {
	return t.setExcluded(ctx, origin, false, t.bot.Include)
}

func (t *Tracker) setExcluded(ctx context.Context, origin string, excluded bool, tellBot func(context.Context, string) error) error {
	origins, err := t.origins(ctx, origin)
	for _, origin := range origins {
		err = errors.Join(err, tellBot(ctx, origin))
	}
	if err != nil {
		return err
	}
	return t.queue.Update(ctx, func(tx *queue.Tx) error {
		for _, origin := range origins[1:] {
			s, err := lock(ctx, tx, origin)
			if err == nil && s.Excluded && !excluded && !s.Due.IsZero() {
				err = tx.Move(ctx, readJob, s.Origin, time.Now())
			}
			if s.Excluded = excluded; err == nil {
				err = put(ctx, tx, s)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Forget removes every trace of a store from the database, with its www twin
// and any store that moved to it, and drops the bot's copy of its robots.txt.
// A read that is under way saves nothing.
func (t *Tracker) Forget(ctx context.Context, origin string) error {
	doomed, err := t.matches(ctx, origin)
	if err != nil {
		return err
	}
	all, err := t.Stores(ctx)
	if err != nil {
		return err
	}
	for i := 0; i < len(doomed); i++ {
		for _, s := range all {
			related := s.MovedTo == doomed[i].Origin || site(s.Origin) == site(doomed[i].Origin)
			if related && !slices.ContainsFunc(doomed, func(d Store) bool { return d.ID == s.ID }) {
				doomed = append(doomed, s)
			}
		}
	}

	var names []string
	err = t.queue.Update(ctx, func(tx *queue.Tx) error {
		for _, s := range doomed {
			if _, err := tx.Remove(ctx, s.Origin); err != nil {
				return err
			}
			some, err := collect(rows(ctx, tx, scanText, `SELECT origin FROM name WHERE store = $1`, s.ID))
			if err != nil {
				return err
			}
			names = append(names, some...)
			if _, err := tx.ExecContext(ctx, `DELETE FROM store WHERE id = $1 AND origin = $2`, s.ID, s.Origin); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	// Even with nothing to delete: an earlier call may have failed from here on.
	err = t.queue.Scrub(ctx)
	for _, name := range append(names, origin) {
		err = errors.Join(err, t.bot.ForgetRobots(ctx, name))
	}
	if err == nil && len(doomed) == 0 {
		return fmt.Errorf("%s: %w", origin, ErrUnknown)
	}
	return err
}

func scanText(row *sql.Rows) (text string, err error) {
	err = row.Scan(&text)
	return text, err
}

// Exclusions returns the excluded domains.
func (t *Tracker) Exclusions(ctx context.Context) ([]string, error) { return t.bot.Exclusions(ctx) }
