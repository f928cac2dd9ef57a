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
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/internal/state"
)

// A State is a [fetch.State] in one file. It is safe for concurrent use, and
// any number of processes may have the file open. The file must be on a local
// disk. If it is deleted or replaced, every later call fails.
type State struct {
	batcher state.Batcher
	path    string
	file    fs.FileInfo // the one that was opened

	mu    sync.Mutex
	tx    tx
	ended error // why the connection was closed
}

var _ fetch.State = (*State)(nil)

var (
	errClosed   = errors.New("the state is closed")
	errReplaced = errors.New("the file was deleted or replaced while in use, and exclusions may have gone with it; restore it, and restart the program")
)

// Apply implements [fetch.State].
func (s *State) Apply(ctx context.Context, op state.Op) (state.Reply, error) {
	if reply, ok := s.glance(&op); ok {
		return reply, nil
	}
	reply, err := s.batcher.Apply(ctx, op)
	if err == nil && op.Kind == state.ForgetRobots {
		// The write-ahead log still holds earlier versions of the copies.
		err = s.use(ctx, (*tx).emptyLog)
	}
	return reply, s.wrap(err)
}

// glance answers a call that changes nothing, if that needs no wait and no
// transaction. In any other case, a failure included, the call must join a batch.
func (s *State) glance(op *state.Op) (reply state.Reply, ok bool) {
	if !changesNothing(op.Kind) || !s.mu.TryLock() {
		return reply, false
	}
	defer s.mu.Unlock()
	err := s.try(func(t *tx) {
		ok = t.view(func() { reply = state.Apply(t, t.clock, op) })
	})
	return reply, ok && err == nil
}

func changesNothing(kind state.Kind) bool {
	return kind == state.Peek || kind == state.Excluded || kind == state.Exclusions || kind == state.LoadRobots
}

// run applies a batch of calls in one transaction.
func (s *State) run(calls []*state.Call) error {
	return s.use(context.Background(), func(t *tx) {
		t.update(slices.ContainsFunc(calls, outlastsReboot), func() {
			for _, c := range calls {
				c.Reply = state.Apply(t, t.clock, &c.Op)
			}
		})
	})
}

// outlastsReboot reports whether c must wait for the disk. Every change outlasts
// the death of a process, but only these matter for longer than a power cut.
func outlastsReboot(c *state.Call) bool {
	switch c.Kind {
	case state.Pause, state.BackOff, state.Remind, state.Exclude, state.Include:
		return true
	case state.Take:
		return c.Claim.Visit != state.Visit{Retry: c.Claim.Visit.Retry}
	}
	return false
}

// lockTimeout is the longest wait for a process that has the file locked.
const lockTimeout = 30 * time.Second

// use gives f the connection, again and again while another process is in the way.
func (s *State) use(ctx context.Context, f func(*tx)) error {
	return whileLocked(ctx, func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.try(f)
	})
}

// try gives f the connection once. The caller holds s.mu.
func (s *State) try(f func(*tx)) error {
	if s.ended != nil {
		return s.ended
	}
	if now, err := os.Stat(s.tx.path); errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(now, s.file) {
		s.ended = errReplaced
		return errors.Join(s.ended, s.tx.close())
	}
	s.tx.err = nil
	f(&s.tx)
	return s.tx.err
}

// Close closes the file. Calls that follow fail.
func (s *State) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended != nil {
		return nil
	}
	s.ended = errClosed
	return s.wrap(s.tx.close())
}

func (s *State) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("sqlitestate: %s: %w", s.path, err)
}
