package sqlitequeue

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/botiquette/botiquette/internal/sqlitefile"
)

const (
	applicationID = 0x626f7463 // "botc"
	formatVersion = 1

	// not_before is in milliseconds since 1970. targets are those of redirects.
	request = `method TEXT NOT NULL, url TEXT NOT NULL, priority INTEGER NOT NULL, not_before INTEGER,
	depth INTEGER NOT NULL, value BLOB, again INTEGER NOT NULL`
	schema = `
CREATE TABLE queued (id INTEGER PRIMARY KEY, ` + request + `) STRICT;
CREATE TABLE finished (n INTEGER PRIMARY KEY, ` + request + `, saved BLOB, UNIQUE (url, method)) STRICT;
CREATE TABLE targets (method TEXT NOT NULL, url TEXT NOT NULL) STRICT;`
)

// Open opens the queue in the file at path. If there is none, it creates the file
// and its folders, for this user alone. Nobody else can open it until it is closed.
//
// A file that belongs to another program or comes from a newer version is an
// error, and keeps its data.
func Open(ctx context.Context, path string) (*File, error) {
	if path == "" {
		return nil, errors.New("sqlitequeue: the path is empty")
	}
	f := &File{path: path}
	absolute, err := filepath.Abs(path)
	if err == nil {
		err = sqlitefile.Create(absolute)
	}
	if err == nil {
		name := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(absolute), RawQuery: "_pragma=locking_mode(EXCLUSIVE)&_pragma=synchronous(NORMAL)"}
		f.db, err = sql.Open("sqlite", name.String())
	}
	if err != nil {
		return nil, f.wrap(err)
	}
	f.db.SetMaxOpenConns(1)
	if err := f.setUp(ctx); err != nil {
		return nil, errors.Join(f.wrap(err), f.Close())
	}
	return f, nil
}

func (f *File) setUp(ctx context.Context) error {
	var id, version, objects int
	err := f.db.QueryRowContext(ctx, `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&id, &version, &objects)
	tables := ""
	switch {
	case err != nil:
		return err
	case id == 0 && version == 0 && objects == 0:
		tables = schema + fmt.Sprintf(`PRAGMA application_id = %d; PRAGMA user_version = %d;`, applicationID, formatVersion)
	case id != applicationID:
		return errors.New("the file holds other data than a crawl's queue; name a different one")
	case version != formatVersion:
		return fmt.Errorf("the file is from a newer version of botiquette (format %d; this one reads %d); upgrade, or name a different file", version, formatVersion)
	}
	if _, err := f.db.ExecContext(ctx, `PRAGMA journal_mode = WAL; BEGIN EXCLUSIVE;`+tables+`COMMIT`); err != nil {
		return err
	}
	return f.prepare(ctx)
}

// explain says what to do about the errors of SQLite that a user can cause.
func explain(err error) error {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		switch e.Code() & 0xff {
		case sqlite3.SQLITE_BUSY:
			return fmt.Errorf("another crawl has the file open: %w", err)
		case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
			return fmt.Errorf("the file is corrupt, or is no database; move it away to start afresh: %w", err)
		}
	}
	return err
}
