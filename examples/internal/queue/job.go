package queue

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"time"
)

// A Handler does one run of an entry within [Workers.Timeout], and ends it with
// [Job.Finish] or [Job.Snooze]. Returning nil without either finishes too. An
// error is tried again after a minute, then two, four and so on up to the
// entry's interval. A run is repeated if its worker seems to have died, so it
// must be safe to repeat.
type Handler func(ctx context.Context, job *Job) error

// Job is one run of an entry.
type Job struct {
	Entry
	// Saving is the context in which to save results. It outlives the run's
	// time limit, and ends a minute after the worker is told to stop.
	Saving context.Context

	q     *Queue
	ended bool
}

// Finish ends the job, schedules the next run one interval from now and calls
// save, which may be nil, all in one transaction of [Queue.Save]. Within save,
// [Tx.Enrol], [Tx.Move] and [Tx.Remove] overrule that next run.
//
// A job that was given up for dead still saves its results. If the entry has
// been removed, save is not called and the error is [ErrNotEnrolled].
func (j *Job) Finish(ctx context.Context, save func(*Tx) error) error {
	return j.end(ctx, save, `finished = $3, due = $3 + every, resumed = FALSE, failures = 0, error = ''`, time.Now().Add(time.Millisecond-1).UnixMilli())
}

// Snooze is [Job.Finish] for a run that is not done, and saves its progress.
// The entry runs again at until, ahead of those that have not begun.
func (j *Job) Snooze(ctx context.Context, until time.Time, save func(*Tx) error) error {
	return j.end(ctx, save, `due = $3, resumed = TRUE`, millis(until))
}

func (j *Job) fail(ctx context.Context, failure error) error {
	// PostgreSQL's text holds neither NUL nor broken UTF-8, and errors quote sites.
	reason := strings.ToValidUTF8(strings.ReplaceAll(failure.Error(), "\x00", ""), "?")
	wait := min(time.Minute<<min(j.Failures, 20), j.Every)
	return j.end(ctx, nil, `due = $3, resumed = FALSE, failures = failures + 1, error = $4`, millis(time.Now().Add(wait)), reason)
}

// end takes the entry from its job, sets more of its columns and calls save.
func (j *Job) end(ctx context.Context, save func(*Tx) error, set string, args ...any) error {
	err := j.q.Save(ctx, func(tx *Tx) error {
		_, err := entry(ctx, tx, `UPDATE queue_entry SET job = 0, started = 0, `+set+`
			WHERE kind = $1 AND key = $2 RETURNING `+columns, append([]any{j.Kind, j.Key}, args...)...)
		if err != nil || save == nil {
			return err
		}
		return save(tx)
	})
	j.ended = j.ended || err == nil
	return err
}

// work runs the entry that has River's job id, if there still is one. Its error
// is the database's, never the handler's, which could name the key.
func (q *Queue) work(ctx, saving context.Context, id int64, w Workers) error {
	e, err := entry(ctx, q.db, `UPDATE queue_entry SET started = $1 WHERE job = $2 RETURNING `+columns, time.Now().UnixMilli(), id)
	if err != nil {
		return err
	}
	job := &Job{Entry: e, Saving: saving, q: q}
	switch failure := call(ctx, w.Handlers[e.Kind], job); {
	case failure == nil && job.ended:
		return nil
	case errors.Is(ctx.Err(), context.Canceled), errors.Is(failure, ErrNotEnrolled): // stopped or removed
		_, err := q.db.ExecContext(saving, `UPDATE queue_entry SET job = 0, started = 0 WHERE job = $1`, id)
		return err
	case failure == nil:
		return job.Finish(saving, nil)
	default:
		w.Log.Warn("run failed", "kind", e.Kind, "key", e.Key, "error", failure)
		if job.ended {
			return nil
		}
		return job.fail(saving, failure)
	}
}

// call keeps one site's panic from stopping the work for all others.
func call(ctx context.Context, h Handler, job *Job) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	return h(ctx, job)
}
