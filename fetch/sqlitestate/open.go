package sqlitestate

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	sqlite3 "modernc.org/sqlite/lib"
)

const (
	applicationID = 0x626f7471 // "botq"
	formatVersion = 1

	// lockTimeout is the longest wait for a process that has the file locked.
	lockTimeout = 30 * time.Second
)

// Times are nanoseconds on the state's clock. A row counts until it ends.
const schema = `
CREATE TABLE clock (latest INTEGER NOT NULL, lead INTEGER NOT NULL) STRICT;
INSERT INTO clock VALUES (0, 0);

CREATE TABLE buckets (
	key BLOB PRIMARY KEY,
	refilled INTEGER NOT NULL, due INTEGER NOT NULL,
	last INTEGER NOT NULL, arrived INTEGER NOT NULL,
	hold INTEGER NOT NULL, gap INTEGER NOT NULL,
	ends INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX buckets_ends ON buckets (ends);

-- Slots, pauses, revisit floors, grants, and the leases on robots.txt.
CREATE TABLE holds (
	key BLOB, holder TEXT, ends INTEGER NOT NULL,
	PRIMARY KEY (key, holder)
) STRICT, WITHOUT ROWID;
CREATE INDEX holds_ends ON holds (ends);

CREATE TABLE robots (
	key BLOB PRIMARY KEY, stamp TEXT NOT NULL,
	saved INTEGER NOT NULL, ends INTEGER NOT NULL, data BLOB
) STRICT;
CREATE INDEX robots_ends ON robots (ends);

CREATE TABLE exclusions (domain TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
`

// Open opens the state in the file at path. If there is none, it creates the
// file and its folders, for this user alone.
//
// A file that is corrupt, belongs to another program or comes from a newer
// version is an error, and is left as it was.
func Open(path string) (*State, error) {
	if path == "" {
		return nil, errors.New("sqlitestate: the path is empty")
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	s := &State{path: path, turn: make(chan struct{}, 1)}
	if err := create(path); err != nil {
		return nil, s.wrap(err)
	}

	// Read only at first: a connection that may write moves the log into the
	// file as it closes, whoever's they are.
	if err := s.connect(ctx, "ro"); err != nil {
		return nil, err
	}
	if err := errors.Join(s.use(ctx, (*tx).inspect), s.Close()); err != nil {
		return nil, err
	}

	if err := s.connect(ctx, "rw"); err != nil {
		return nil, err
	}
	if err := s.use(ctx, (*tx).setUp); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// create makes an empty file if there is none. SQLite would let all users read it.
func create(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// An existing file is never opened here, since closing any descriptor of a
	// file drops the locks that this process has on it.
	creating.Lock()
	defer creating.Unlock()
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		f, err := os.OpenFile(path, os.O_CREATE, 0o600)
		if err != nil {
			return err
		}
		return f.Close()
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("this is not a file")
	case info.Size() == 1: // which SQLite takes for an empty database
		return corrupt("it is one byte long")
	}
	return nil
}

var creating sync.Mutex

func (s *State) connect(ctx context.Context, mode string) error {
	path, err := filepath.Abs(s.path)
	if err != nil {
		return s.wrap(err)
	}
	name := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: "mode=" + mode}
	if s.db, err = sql.Open("sqlite", name.String()); err != nil {
		return s.wrap(err)
	}
	if s.conn, err = s.db.Conn(ctx); err != nil {
		return s.wrap(errors.Join(err, s.db.Close()))
	}
	s.statements = map[string]*sql.Stmt{}
	return nil
}

func corrupt(why string) error {
	return fmt.Errorf("the file is corrupt, or is no database (%s); restore it, or move it away to start afresh", why)
}

// inspect fails unless the file is sound, and is blank or of this format.
func (t *tx) inspect() {
	t.blank()
	verdict := "ok"
	t.row(`PRAGMA quick_check(1)`).scan(&verdict)
	if c := code(t.err); c == sqlite3.SQLITE_CORRUPT || c == sqlite3.SQLITE_NOTADB {
		t.err = corrupt(t.err.Error())
	} else if verdict != "ok" {
		t.err = corrupt(strings.Join(strings.Fields(verdict), " "))
	}
}

// blank reports whether the file holds nothing yet, and fails if it holds
// anything but a state of this format.
func (t *tx) blank() bool {
	var id, version, objects int
	t.row(`SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).scan(&id, &version, &objects)
	switch {
	case t.err != nil:
	case id == 0 && version == 0 && objects == 0:
		return true
	case id != applicationID:
		t.err = errors.New("the file holds another program's data; name a different one")
	case version > formatVersion:
		t.err = fmt.Errorf("the file is from a newer version of botiquette (format %d; this one reads %d); upgrade, or name a different file", version, formatVersion)
	case version != formatVersion:
		t.err = corrupt(fmt.Sprintf("it names format %d", version))
	}
	return false
}

func (t *tx) setUp() {
	t.execOnce(`PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 8388608`)
	t.atomically(func() {
		if t.blank() { // another process may have been quicker
			t.execOnce(fmt.Sprintf(`PRAGMA application_id = %d; PRAGMA user_version = %d; %s`, applicationID, formatVersion, schema))
		}
	})
}
