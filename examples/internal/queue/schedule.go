package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/riverqueue/river"
)

// Entry is one recurring piece of work.
type Entry struct {
	Kind, Key string
	Every     time.Duration // from the end of one run to the start of the next
	Due       time.Time
	Finished  time.Time // when it last succeeded; zero if never
	Running   bool
	Resumed   bool   // the last run ended with [Job.Snooze]
	Failures  int    // since it last succeeded
	Error     string // of the latest failure

	job int64
}

// ErrNotEnrolled says that an entry is not in the schedule.
var ErrNotEnrolled = errors.New("queue: not in the schedule")

// Enrol adds an entry, due at once. For an entry that exists it changes the
// interval, and the next run then comes that long after the last one.
func (tx *Tx) Enrol(ctx context.Context, kind, key string, every time.Duration) error {
	return tx.EnrolAll(ctx, kind, []string{key}, every)
}

// EnrolAll is [Tx.Enrol] for many keys, in one statement.
func (tx *Tx) EnrolAll(ctx context.Context, kind string, keys []string, every time.Duration) error {
	if every < time.Millisecond {
		return fmt.Errorf("queue: the interval %v is too short", every)
	}
	set := make(map[string]string, len(keys))
	for _, key := range keys {
		set[key] = ""
	}
	table, pairs := tx.Pairs(set)
	_, err := tx.ExecContext(ctx, `INSERT INTO queue_entry AS e (kind, key, every, due) SELECT $2, key, $3, $4 FROM `+table+` WHERE TRUE
		ON CONFLICT (key, kind) DO UPDATE SET every = excluded.every,
			due = CASE WHEN e.job > 0 OR e.resumed OR e.finished = 0 THEN e.due ELSE e.finished + excluded.every END
		WHERE e.every <> excluded.every`, pairs, kind, every.Milliseconds(), time.Now().UnixMilli())
	return err
}

// Move sets when an entry next runs, sooner or later. An entry that is running
// is left alone: that run counts as the next.
func (tx *Tx) Move(ctx context.Context, kind, key string, due time.Time) error {
	_, err := entry(ctx, tx, `UPDATE queue_entry SET
			due = CASE WHEN started > 0 THEN due ELSE $1 END,
			job = CASE WHEN started > 0 THEN job ELSE 0 END
		WHERE kind = $2 AND key = $3 RETURNING `+columns, millis(due), kind, key)
	return err
}

// Lock keeps other transactions from an entry, if there is one. [Job.Finish]
// locks its entry before save touches the application's rows; a transaction
// that needs both must take them in that order, or PostgreSQL may deadlock.
func (tx *Tx) Lock(ctx context.Context, kind, key string) error {
	_, err := tx.ExecContext(ctx, `UPDATE queue_entry SET due = due WHERE kind = $1 AND key = $2`, kind, key)
	return err
}

// Get returns an entry, or [ErrNotEnrolled].
func (tx *Tx) Get(ctx context.Context, kind, key string) (Entry, error) {
	return entry(ctx, tx, `SELECT `+columns+` FROM queue_entry WHERE kind = $1 AND key = $2`, kind, key)
}

// Remove takes all of key's entries out of the schedule, and reports whether there
// were any. A run in progress, in any process, is cancelled within seconds and can save nothing.
func (tx *Tx) Remove(ctx context.Context, key string) (bool, error) {
	removed, err := All(ctx, tx, (*Entry).columns, `DELETE FROM queue_entry WHERE key = $1 RETURNING `+columns, key)
	for _, e := range removed {
		if !e.Running {
			continue // a job that is waiting will find no entry
		}
		if _, err := tx.q.river.JobCancelTx(ctx, tx.Tx, e.job); err != nil && !errors.Is(err, river.ErrNotFound) {
			return false, err
		}
	}
	return len(removed) > 0, err
}

// List returns the whole schedule, soonest first.
func (q *Queue) List(ctx context.Context) ([]Entry, error) {
	return All(ctx, q.db, (*Entry).columns, `SELECT `+columns+` FROM queue_entry ORDER BY due, key`)
}

// millis rounds a time to come up, so that no run comes before a floor that it was taken from.
func millis(due time.Time) int64 {
	if due.After(time.Now()) {
		due = due.Add(time.Millisecond - 1)
	}
	return max(due.UnixMilli(), 1)
}

const columns = `kind, key, every * 1000000, due, finished, started > 0, resumed, failures, error, job`

func (e *Entry) columns() []any {
	return []any{&e.Kind, &e.Key, &e.Every, (*Time)(&e.Due), (*Time)(&e.Finished), &e.Running, &e.Resumed, &e.Failures, &e.Error, &e.job}
}

// entry runs a statement that returns the columns of one entry.
func entry(ctx context.Context, q Querier, statement string, args ...any) (Entry, error) {
	entries, err := All(ctx, q, (*Entry).columns, statement, args...)
	if len(entries) == 0 {
		return Entry{}, cmp.Or(err, ErrNotEnrolled)
	}
	return entries[0], nil
}
