// Package sqlitestate keeps a bot's [fetch.State] in a SQLite file, so that its
// promises hold from one run to the next and among the processes of one
// machine. It needs no cgo.
//
// The file names no site but those that are excluded: hosts and URLs are stored
// as digests, and each robots.txt is scrambled under its origin. All but the
// exclusions expires.
package sqlitestate

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/botiquette/botiquette/fetch"
)

// A State is a [fetch.State] in one file. It is safe for concurrent use, and
// any number of processes may have the file open. The file must be on a local
// disk.
type State struct {
	path string
	db   *sql.DB

	turn       chan struct{} // held while the fields below are in use
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	updates    int
}

var _ fetch.State = (*State)(nil)

// Close closes the file. Calls that follow fail.
func (s *State) Close() error {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	if s.conn == nil {
		return nil
	}
	var errs []error
	for _, statement := range s.statements {
		errs = append(errs, statement.Close())
	}
	errs = append(errs, s.conn.Close(), s.db.Close())
	s.conn = nil
	return s.wrap(errors.Join(errs...))
}

func (s *State) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("sqlitestate: %s: %w", s.path, err)
}

var (
	errClosed = errors.New("the state is closed")
	errLocked = errors.New("another process has the file locked")
)

// use gives f the connection, again and again while another process is in the way.
func (s *State) use(ctx context.Context, f func(*tx)) error {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return s.wrap(ctx.Err())
	}
	if s.conn == nil {
		return s.wrap(errClosed)
	}
	if ctx.Err() != nil {
		return s.wrap(ctx.Err())
	}
	return s.wrap(whileLocked(ctx, func() error {
		t := tx{state: s}
		f(&t)
		return t.err
	}))
}

// whileLocked stands in for SQLite's own busy handler, which ignores contexts,
// sleeps for up to 100 ms at a time and does not cover every statement.
func whileLocked(ctx context.Context, try func() error) error {
	for gap := 100 * time.Microsecond; ; gap = min(2*gap, 4*time.Millisecond) {
		err := try()
		if code(err) != sqlite3.SQLITE_BUSY && !errors.Is(err, errLocked) {
			return err
		}
		select {
		case <-time.After(gap/2 + rand.N(gap)):
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", errLocked, ctx.Err())
		}
	}
}

// code returns SQLite's primary result code, or zero.
func code(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}

// digest returns the key of a name. Each kind of name has its own keys.
func digest(kind, name string) []byte {
	sum := sha256.Sum256([]byte(kind + " " + name))
	return sum[:16]
}
