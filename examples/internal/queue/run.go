package queue

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"
	"golang.org/x/time/rate"
)

// Workers says what a process works on.
type Workers struct {
	// Handlers holds a handler for each kind that this process works. Entries
	// of other kinds are left to other processes.
	Handlers map[string]Handler

	// Concurrent is the number of runs at once for each kind. Zero means 1.
	Concurrent int

	// Timeout limits a run. That of a worker that died is repeated within a
	// minute after it. Zero means a minute.
	Timeout time.Duration

	// Grace is how long runs may go on once [Queue.Run] is told to stop. They
	// are then cancelled and stay due. Zero means 5 seconds.
	Grace time.Duration

	// Log gets failed runs and database trouble. Nil discards them.
	Log *slog.Logger
}

// Run works entries as they fall due until ctx ends, then stops cleanly and
// returns nil.
func (q *Queue) Run(ctx context.Context, w Workers) error { return q.run(ctx, w, math.MaxInt64) }

// RunDue works the entries that are due now, and returns. It waits for those
// that snooze for no longer than the timeout. It suits cron, and is safe beside [Queue.Run].
func (q *Queue) RunDue(ctx context.Context, w Workers) error {
	return q.run(ctx, w, time.Now().UnixMilli())
}

// rescueAfter is how long past its time limit River gives a run up for dead.
const rescueAfter = 15 * time.Second

// run works the entries that are due by last, in Unix milliseconds.
func (q *Queue) run(ctx context.Context, w Workers, last int64) error {
	w.Timeout, w.Log = cmp.Or(w.Timeout, time.Minute), cmp.Or(w.Log, slog.New(slog.DiscardHandler))
	working, stop := context.WithCancel(ctx)
	defer stop()
	trouble := slog.New(fewErrors{w.Log.Handler(), working, &rate.Sometimes{Interval: time.Minute}})
	config := &river.Config{
		Logger:                      trouble,
		Queues:                      map[string]river.QueueConfig{},
		Workers:                     river.NewWorkers(),
		FetchCooldown:               5 * time.Millisecond,
		JobTimeout:                  w.Timeout,
		RescueStuckJobsAfter:        w.Timeout + rescueAfter,
		SoftStopTimeout:             cmp.Or(w.Grace, 5*time.Second),
		CompletedJobRetentionPeriod: time.Minute,
	}
	if !q.postgres { // River's SQLite driver hears of each new job, so its costly poll is only a safeguard
		config.FetchPollInterval = 15 * time.Second
	}
	for kind := range w.Handlers {
		config.Queues[riverQueue(kind)] = river.QueueConfig{MaxWorkers: max(w.Concurrent, 1)}
	}
	saving, release := Linger(ctx, time.Minute)
	defer release()
	var running atomic.Int32
	ended := make(chan struct{}, 1)
	river.AddWorker(config.Workers, river.WorkFunc(func(ctx context.Context, job *river.Job[turn]) error {
		running.Add(1)
		err := q.work(ctx, saving, job.ID, w)
		running.Add(-1)
		select {
		case ended <- struct{}{}:
		default:
		}
		if errors.Is(err, ErrNotEnrolled) {
			return nil
		}
		return err
	}))
	client, err := river.NewClient(q.driver, config)
	if err != nil {
		return fmt.Errorf("queue: %w", err)
	}

	for started := false; ctx.Err() == nil; started = true {
		more, err := q.dispatch(ctx, w, last)
		if !started && more && err == nil {
			if err = client.Start(working); err == nil {
				defer func() { stop(); <-client.Stopped() }()
			}
		}
		switch {
		case ctx.Err() != nil, err == nil && !more && running.Load() == 0:
			return nil
		case err != nil && !started:
			return fmt.Errorf("queue: %w", err)
		case err != nil:
			trouble.Error("could not check the schedule", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-ended:
		case <-time.After(time.Second):
		}
	}
	return nil
}

// dispatch gives River jobs to some of the entries that are due by now and by
// last, or whose snooze is over. It reports whether there is more to wait for.
func (q *Queue) dispatch(ctx context.Context, w Workers, last int64) (more bool, err error) {
	now, skipLocked := time.Now().UnixMilli(), ""
	if q.postgres {
		skipLocked = ` FOR UPDATE SKIP LOCKED`
	}
	err = q.Update(ctx, func(tx *Tx) error {
		for kind := range w.Handlers {
			for i, by := range []int64{now, min(now, last)} { // the snoozed come first
				due, err := All(ctx, tx, (*Entry).columns, `SELECT `+columns+` FROM queue_entry
					WHERE job = 0 AND kind = $1 AND resumed = $2 AND due <= $3 ORDER BY due LIMIT 100`+skipLocked, kind, i == 0, by)
				for _, e := range due {
					err = cmp.Or(err, tx.giveJob(ctx, e, 1+i))
				}
				if err != nil {
					return err
				}
			}
			if more = more || last > now; !more {
				// Another worker's run is not waited for, unless it is overdue for rescue.
				if err := tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM queue_entry WHERE kind = $1 AND started < $2
					AND (due <= $3 OR resumed AND due <= $4))`,
					kind, now-(w.Timeout+rescueAfter).Milliseconds(), last, now+w.Timeout.Milliseconds()).Scan(&more); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return more, err
}

func (tx *Tx) giveJob(ctx context.Context, e Entry, priority int) error {
	// River must never discard the job: the entry would wait for it for ever.
	inserted, err := tx.q.river.InsertTx(ctx, tx.Tx, turn{}, &river.InsertOpts{Queue: riverQueue(e.Kind), Priority: priority, MaxAttempts: math.MaxInt16})
	if err == nil {
		_, err = tx.ExecContext(ctx, `UPDATE queue_entry SET job = $1 WHERE kind = $2 AND key = $3`, inserted.Job.ID, e.Kind, e.Key)
	}
	return err
}

// turn is the River job. It is empty because its entry is found by its ID.
type turn struct{}

func (turn) Kind() string { return "turn" }

// riverQueue gives each kind a queue, under a name that River accepts.
func riverQueue(kind string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(kind))) }

// fewErrors passes on one error a minute, and nothing less grave. While the
// database is busy, each of River's services reports it again and again. Once
// work is stopping it passes on none: River then reports its own cancelled queries.
type fewErrors struct {
	slog.Handler
	working context.Context
	limit   *rate.Sometimes
}

func (h fewErrors) Handle(ctx context.Context, r slog.Record) (err error) {
	if r.Level >= slog.LevelError && h.working.Err() == nil {
		r.Level, r.Message = slog.LevelWarn, "the database is busy or out of reach; work goes on when it answers"
		h.limit.Do(func() { err = h.Handler.Handle(ctx, r) })
	}
	return err
}
