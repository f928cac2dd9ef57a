package sqlitestate

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	sqlite3 "modernc.org/sqlite/lib"

	"github.com/botiquette/botiquette/internal/sqlitefile"
)

// Open opens the state in the file at path. If there is none, it creates the
// file and its folders, for this user alone. A file of an earlier format is upgraded.
//
// A file that is corrupt, belongs to another program or comes from a newer
// version is an error, and is left as it was.
func Open(path string) (*State, error) {
	if path == "" {
		return nil, errors.New("sqlitestate: the path is empty")
	}
	s := &State{path: path}
	s.batcher.Run = s.run
	if err := s.open(); err != nil {
		return nil, s.wrap(err)
	}
	return s, nil
}

func (s *State) open() (err error) {
	if err := sqlitefile.Create(s.path); err != nil {
		return err
	}
	if s.file, err = os.Stat(s.path); err != nil {
		return err
	}
	if s.tx.path, err = filepath.Abs(s.path); err != nil {
		return err
	}

	// Read only at first: a connection that may write moves the log into the
	// file as it closes, whoever's they are.
	if err := s.tx.open("ro"); err != nil {
		return err
	}
	if err := errors.Join(s.use(context.Background(), (*tx).inspect), s.tx.close()); err != nil {
		return err
	}

	if err := s.tx.open("rw"); err != nil {
		return err
	}
	if err := s.use(context.Background(), (*tx).setUp); err != nil {
		return errors.Join(err, s.tx.close())
	}
	return nil
}

// inspect fails unless the file is sound, and is blank or a state.
func (t *tx) inspect() {
	t.format()
	verdict := "ok"
	t.get(`PRAGMA quick_check(1)`, nil, &verdict)
	if c := code(t.err); c == sqlite3.SQLITE_CORRUPT || c == sqlite3.SQLITE_NOTADB {
		t.err = sqlitefile.Corrupt(t.err.Error())
	} else if verdict != "ok" {
		t.err = sqlitefile.Corrupt(strings.Join(strings.Fields(verdict), " "))
	}
}

func (t *tx) setUp() {
	t.execOnce(`PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 8388608`)
	t.atomically(t.upgrade)

	// This reads the clock, so a jump since the last run is seen before time hides it.
	t.unswept = sweepEvery
	t.update(false, func() {})
}
