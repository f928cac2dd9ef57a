//go:build unix

package need

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A RedisServer is a redis-server on loopback that a test has started.
type RedisServer struct {
	Addr string
	// Password keeps out the machine's other users, who can reach loopback. It is
	// the same for all servers of one test binary, so that they can talk.
	Password string

	t    testing.TB
	dir  string
	args []string
	cmd  *exec.Cmd
	done chan struct{} // closed when cmd has ended
}

var redisPassword = rand.Text()

// Redis starts an empty Redis that keeps nothing on disk, and stops it when the
// test ends. Each line of config is one of redis.conf, and overrides that. With
// a line that begins "sentinel", the server is a Sentinel.
func Redis(t testing.TB, config ...string) *RedisServer {
	t.Helper()
	r := &RedisServer{Password: redisPassword, t: t, dir: t.TempDir()}
	r.args = []string{Program(t, "apt-get install redis-server", "redis-server"), "redis.conf"}
	text := "\n" + strings.Join(config, "\n") + "\n"
	if strings.Contains(text, "\nsentinel ") {
		r.args = append(r.args, "--sentinel")
	}
	t.Cleanup(r.Kill)

	var err error
	for range 5 { // another program may take a port before Redis does
		port := freePort(t)
		r.Addr = fmt.Sprintf("127.0.0.1:%d", port)
		base := fmt.Sprintf("bind 127.0.0.1\nport %d\ncluster-port %d\nsave \"\"\nrequirepass %s\nmasterauth %[3]s", port, freePort(t), r.Password)
		if err = os.WriteFile(filepath.Join(r.dir, "redis.conf"), []byte(base+text), 0o600); err == nil {
			err = r.start()
		}
		if err == nil {
			return r
		}
	}
	t.Fatalf("starting Redis: %v", err)
	return nil
}

func freePort(t testing.TB) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	return listener.Addr().(*net.TCPAddr).Port
}

// URL returns the server's redis:// URL.
func (r *RedisServer) URL() string { return "redis://:" + r.Password + "@" + r.Addr }

// Start starts the server again after [RedisServer.Kill], on the same port and files.
func (r *RedisServer) Start() {
	r.t.Helper()
	if err := r.start(); err != nil {
		r.t.Fatalf("starting Redis again: %v", err)
	}
}

var redisReady = regexp.MustCompile(`Ready to accept connections|\+monitor master`)

// start goes by the server's own log, since whatever answers at the port may
// be another program.
func (r *RedisServer) start() error {
	log, err := os.Create(filepath.Join(r.dir, "log"))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	cmd, done := exec.Command(r.args[0], r.args[1:]...), make(chan struct{})
	cmd.Dir, cmd.Stdout, cmd.Stderr = r.dir, log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	r.cmd, r.done = cmd, done
	go func() {
		_ = cmd.Wait() // it ends by being killed
		close(done)
	}()
	for deadline := time.After(time.Minute); ; {
		text, _ := os.ReadFile(log.Name())
		if redisReady.Match(text) {
			return nil
		}
		select {
		case <-time.After(5 * time.Millisecond):
			continue
		case <-done:
		case <-deadline:
			r.Kill()
		}
		text, _ = os.ReadFile(log.Name())
		return fmt.Errorf("it did not get ready:\n%s", bytes.TrimSpace(text))
	}
}

// Kill ends the server as kill -9 does.
func (r *RedisServer) Kill() {
	if r.cmd != nil {
		_ = r.cmd.Process.Kill() // it may have ended
		<-r.done
	}
}

// Stall freezes the server, with its connections open, until resume is called.
func (r *RedisServer) Stall() (resume func()) {
	signal := func(s syscall.Signal) {
		if err := r.cmd.Process.Signal(s); err != nil {
			r.t.Errorf("sending Redis %v: %v", s, err)
		}
	}
	signal(syscall.SIGSTOP)
	return func() { signal(syscall.SIGCONT) }
}
