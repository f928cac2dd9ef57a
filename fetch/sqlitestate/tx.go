package sqlitestate

import (
	"context"
	"database/sql"
	"errors"
	"math"
	"time"
)

// One update in sweepEvery deletes rows that have ended, more than that many
// updates can add and few enough to hold nobody up.
const (
	sweepEvery = 64
	sweepRows  = 4 * sweepEvery
)

// An instant is a time on the state's clock, which counts from 1970.
type instant = time.Duration

// A tx runs statements until one fails, and then keeps that error and does
// nothing more. Statements are short, so none is interrupted.
type tx struct {
	state *State
	err   error

	// These are set within an update.
	now     instant
	changed bool
}

// update runs f as one transaction, which outlasts the death of any process.
func (s *State) update(ctx context.Context, f func(*tx)) error {
	return s.use(ctx, func(t *tx) { t.update(f) })
}

// updateDurably is update for promises that are longer than a reboot. It waits
// for the disk, so that they outlast a power cut too.
func (s *State) updateDurably(ctx context.Context, f func(*tx)) error {
	return s.use(ctx, func(t *tx) {
		t.execOnce(`PRAGMA synchronous = FULL`)
		t.update(f)
		(&tx{state: s}).execOnce(`PRAGMA synchronous = NORMAL`) // if this fails, updates are only slower
	})
}

func (t *tx) update(f func(*tx)) {
	t.atomically(func() {
		lead := t.tick()
		if t.state.updates%sweepEvery == 0 {
			t.sweep()
		}
		if f(t); t.changed { // so that asking alone writes nothing
			t.exec(`UPDATE clock SET latest = ?, lead = ?`, t.now, lead)
		}
	})
	if t.err == nil {
		t.state.updates++
	}
}

func (t *tx) atomically(f func()) {
	if t.exec(`BEGIN IMMEDIATE`); t.err != nil {
		return
	}
	f()
	if t.exec(`COMMIT`); t.err != nil {
		(&tx{state: t.state}).exec(`ROLLBACK`) // fails if SQLite has rolled back by itself
	}
}

// tick reads the state's clock: the wall clock, plus a lead that keeps it from
// going back. So setting the wall clock back by a day makes nobody wait a day.
func (t *tx) tick() (lead time.Duration) {
	var latest instant
	if !t.row(`SELECT latest, lead FROM clock`).scan(&latest, &lead) && t.err == nil {
		t.err = corrupt("its clock is missing")
	}
	wall := instant(time.Now().UnixNano())
	t.now = max(wall+lead, latest)
	if wall >= latest {
		t.now = wall // the wall clock may have been put right, which must not end promises early
	}
	t.changed = t.now-wall != lead
	return t.now - wall
}

func (t *tx) sweep() {
	t.exec(`DELETE FROM buckets WHERE key IN (SELECT key FROM buckets WHERE ends <= ? LIMIT ?)`, t.now, sweepRows)
	t.exec(`DELETE FROM holds WHERE (key, holder) IN (SELECT key, holder FROM holds WHERE ends <= ? LIMIT ?)`, t.now, sweepRows)
	t.exec(`DELETE FROM robots WHERE rowid IN (SELECT rowid FROM robots WHERE ends <= ? LIMIT ?)`, t.now, sweepRows)
}

// after returns the instant d from now. It cannot overflow.
func (t *tx) after(d time.Duration) instant { return t.now + min(d, math.MaxInt64-t.now) }

func (t *tx) prepare(query string) *sql.Stmt {
	statement := t.state.statements[query]
	if statement == nil && t.err == nil {
		if statement, t.err = t.state.conn.PrepareContext(context.Background(), query); t.err == nil {
			t.state.statements[query] = statement
		}
	}
	return statement
}

// exec reports whether the statement changed a row.
func (t *tx) exec(query string, args ...any) bool {
	statement := t.prepare(query)
	if t.err != nil {
		return false
	}
	var changed int64
	result, err := statement.Exec(args...)
	if err == nil {
		changed, err = result.RowsAffected()
	}
	t.err, t.changed = err, t.changed || changed > 0
	return changed > 0
}

// execOnce is for pragmas, which take effect as they are prepared.
func (t *tx) execOnce(query string) {
	if t.err == nil {
		_, t.err = t.state.conn.ExecContext(context.Background(), query)
	}
}

type row struct {
	t   *tx
	row *sql.Row
}

func (t *tx) row(query string, args ...any) row {
	statement := t.prepare(query)
	if t.err != nil {
		return row{}
	}
	return row{t, statement.QueryRow(args...)}
}

// scan reports whether there was a row.
func (r row) scan(into ...any) bool {
	if r.row == nil {
		return false
	}
	err := r.row.Scan(into...)
	if !errors.Is(err, sql.ErrNoRows) {
		r.t.err = err
	}
	return err == nil
}
