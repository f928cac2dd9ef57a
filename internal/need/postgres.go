//go:build unix

package need

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
)

// Postgres starts an empty PostgreSQL server on loopback, returns the URL of
// its database, and stops it when the test ends. That takes a second or two.
func Postgres(t testing.TB) string {
	t.Helper()
	initdb := Program(t, "apt-get install postgresql", "initdb", "/usr/lib/postgresql/*/bin/initdb")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("starting PostgreSQL: %v", err)
		}
	}
	// Not t.TempDir, whose parent the postgres user may not enter.
	dir, err := os.MkdirTemp("", "postgres")
	must(err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	owner, err := postgresOwner(dir)
	must(err)
	run := func(program string, args ...string) error {
		cmd := exec.CommandContext(context.Background(), filepath.Join(filepath.Dir(initdb), program), append(args, "--pgdata=data")...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: owner}
		if out, err := cmd.CombinedOutput(); err != nil {
			log, _ := os.ReadFile(filepath.Join(dir, "log"))
			return fmt.Errorf("%s: %w\n%s%s", program, err, out, log)
		}
		return nil
	}

	// Other users of the machine can reach loopback, hence a password.
	password := rand.Text()
	must(os.WriteFile(filepath.Join(dir, "password"), []byte(password), 0o644))
	must(run("initdb", "--username=test", "--pwfile=password", "--auth=password", "--encoding=UTF8", "--no-locale", "--no-sync"))

	port := freePort(t)
	must(run("pg_ctl", "start", "--wait", "--log=log", "-o",
		fmt.Sprintf("-h 127.0.0.1 -p %d -c unix_socket_directories= -c fsync=off -c shared_buffers=16MB", port)))
	t.Cleanup(func() {
		if err := run("pg_ctl", "stop", "--wait", "--mode=immediate"); err != nil {
			t.Errorf("stopping PostgreSQL: %v", err)
		}
	})
	return fmt.Sprintf("postgres://test:%s@127.0.0.1:%d/postgres?sslmode=disable", password, port)
}

// postgresOwner hands dir to the postgres user if the test runs as root, which
// the server refuses to be. For anyone else it returns nil.
func postgresOwner(dir string) (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	u, err := user.Lookup("postgres")
	if err != nil {
		return nil, err
	}
	uid, _ := strconv.Atoi(u.Uid) // numeric on every Unix
	gid, _ := strconv.Atoi(u.Gid)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, os.Chown(dir, uid, gid)
}
