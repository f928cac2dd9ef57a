// Package need finds what tests need from outside the module.
package need

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Program returns the path of the first of names that exists; a name may be a
// glob for a program that is not on PATH. Without one the test is skipped, or fails
// when CI is true; install is the command that the message suggests.
func Program(t testing.TB, install string, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
		if paths, _ := filepath.Glob(name); filepath.IsAbs(name) && len(paths) > 0 {
			return paths[len(paths)-1]
		}
	}
	Missing(t, names[0], install)
	return ""
}

// Missing skips the test for want of something, or fails it when CI is true.
func Missing(t testing.TB, what, install string) {
	t.Helper()
	stop := t.Skipf
	if os.Getenv("CI") == "true" {
		stop = t.Fatalf
	}
	stop("%s is missing; install it with: %s", what, install)
}

// Corpus returns a path inside the folder of real files that
// BOTIQUETTE_CORPUS names, and skips the test if there is none.
func Corpus(t testing.TB, elem ...string) string {
	t.Helper()
	dir := os.Getenv("BOTIQUETTE_CORPUS")
	if dir == "" {
		t.Skip("BOTIQUETTE_CORPUS is not set")
	}
	return filepath.Join(append([]string{dir}, elem...)...)
}
