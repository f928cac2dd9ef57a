//go:build unix

package main

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/fetch/audit"
	"github.com/botiquette/botiquette/fetch/fetchtest"
	"github.com/botiquette/botiquette/fetch/policy"
	"github.com/botiquette/botiquette/internal/need"
)

// process runs botiquette as a process of its own, and returns all that it prints.
func process(t *testing.T, args ...string) (string, error) {
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Env = append(os.Environ(), asProgram+"=1", "GORACE=atexit_sleep_ms=0")
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func TestFourRunsOnOneStateAreOneBot(t *testing.T) {
	const yaml = identity + "allow: [/*]\npace: {host: {every: 1s}}"
	p, err := policy.Parse([]byte(yaml))
	require.NoError(t, err)
	for name, state := range map[string]func(*testing.T) string{
		"SQLite": func(*testing.T) string { return "sqlite:state.db" },
		"Redis":  func(t *testing.T) string { return need.Redis(t).URL() },
	} {
		t.Run(name, func(t *testing.T) {
			web, origin := shop(t, yaml)
			address := state(t)
			for range 4 {
				out, err := process(t, "get", "--allow-private", "--state", address, origin+"/b")
				require.NoError(t, err, out)
			}
			assert.Equal(t, []string{"/robots.txt", "/b", "/b", "/b", "/b"}, web.Log().Paths())
			web.Log().Assert(t, p, audit.Options{Tolerance: 750 * time.Millisecond})
		})
	}
}

func TestAStateThatCannotBeUsedStopsTheRun(t *testing.T) {
	web, origin := shop(t, unpaced+"allow: [/*]")
	write(t, "notes.txt", "no database")
	server := need.Redis(t)
	for state, want := range map[string]string{
		"sqlite:notes.txt":                   "notes.txt: the file is corrupt",
		"sqlite:":                            "the path is empty",
		"state.db":                           "memory, sqlite:PATH or redis://HOST",
		"postgres://:hunter2@" + server.Addr: "memory, sqlite:PATH or redis://HOST",
		"redis://:hunter2@" + server.Addr:    "WRONGPASS",
	} {
		r := run(t, "get", "--allow-private", "--state", state, origin+"/b")
		assert.Equal(t, 2, r.status, state)
		assert.Contains(t, r.stderr, want)
		assert.NotContains(t, r.stderr, "hunter2")
	}
	assert.Equal(t, "no database", read(t, "notes.txt"))

	server.Kill()
	out, err := process(t, "get", "--allow-private", "--state", server.URL(), origin+"/b")
	assert.EqualError(t, err, "exit status 2")
	assert.Contains(t, out, "redisstate: ")
	assert.NotContains(t, out, server.Password)
	for line := range strings.Lines(out) {
		assert.True(t, strings.HasPrefix(line, "botiquette: "), "go-redis must not log: %s", line)
	}
	assert.Empty(t, web.Log())
}

func TestStateFromTheEnvironment(t *testing.T) {
	web, origin := shop(t, unpaced+"allow: [/*]")
	t.Setenv("BOTIQUETTE_STATE", "sqlite:state.db")
	for range 2 {
		assert.Zero(t, run(t, "get", "--allow-private", origin+"/b").status)
	}
	assert.Equal(t, []string{"/robots.txt", "/b", "/b"}, web.Log().Paths())
}

func TestAnOperatorAsksAndSteers(t *testing.T) {
	web, origin := shop(t, unpaced+"allow: [{path: /b, every: 1h}, /busy, /c]")
	say := func(status int, args ...string) string {
		t.Helper()
		out, err := process(t, append(args, "--allow-private", "--state", "sqlite:state.db")...)
		if exit := new(exec.ExitError); assert.Equal(t, status != 0, errors.As(err, &exit), out) && status != 0 {
			assert.Equal(t, status, exit.ExitCode(), out)
		}
		return out
	}
	assert.Contains(t, say(0, "exclude"), "state.db did not exist, so no running bot uses it")
	assert.Regexp(t, `pause +none\n +robots.txt +due before the next request\n +/b +ready`, say(0, "status", origin))
	assert.Empty(t, web.Log())

	web.Set("shop", "/busy", fetchtest.Throttled(300*24*time.Hour))
	say(0, "get", origin+"/b", origin+"/busy")
	assert.Regexp(t, `pause +until .*\(in 7[12]\d\dh.*\n +robots.txt +asked for .* ago.*\n +/b +refused \(revisit\) until .*\n +/busy +refused \(wait\)`, say(1, "status", origin))
	say(1, "get", origin+"/c")
	say(0, "unpause", origin)
	say(0, "forget-robots", origin)
	say(0, "get", origin+"/c")

	say(0, "exclude", origin)
	assert.Equal(t, "127.0.0.1\n", say(0, "exclude"))
	assert.Contains(t, say(1, "status", origin+"/c"), "refused (excluded)")
	say(1, "get", origin+"/c")
	say(0, "exclude", "--lift", origin)
	say(0, "get", origin+"/c")
	assert.Equal(t, []string{"/robots.txt", "/b", "/busy", "/robots.txt", "/c", "/c"}, web.Log().Paths())
}

func TestExcludingAPublicSuffixMustBeMeant(t *testing.T) {
	folder(t)
	for _, site := range []string{"com", "COM.", "co.uk", "https://myshopify.com/", "рф"} {
		r := run(t, "exclude", "shop.example", site)
		assert.Equal(t, 2, r.status, site)
		assert.Contains(t, r.stderr, "add --suffix", site)
	}
	assert.Empty(t, run(t, "exclude").stdout)

	assert.Zero(t, run(t, "exclude", "hats.myshopify.com", "www.shop.co.uk", "www.gov.uk", "intranet", "127.0.0.2").status)
	assert.Zero(t, run(t, "exclude", "--suffix", "mil").status)
	assert.Equal(t, "127.0.0.2\nhats.myshopify.com\nintranet\nmil\nshop.co.uk\nwww.gov.uk\n", run(t, "exclude").stdout)
	assert.Zero(t, run(t, "exclude", "--lift", "mil").status)
}
