// Package sqlitefile prepares a file for SQLite.
package sqlitefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

var creating sync.Mutex

// Create makes an empty file and its folders, for this user alone, if there is
// none. SQLite would let all users read it.
func Create(path string) error {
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
		return Corrupt("it is one byte long")
	}
	return nil
}

// Corrupt returns the error for a file that cannot be read as a database.
func Corrupt(why string) error {
	return fmt.Errorf("the file is corrupt, or is no database (%s); restore it, or move it away to start afresh", why)
}
