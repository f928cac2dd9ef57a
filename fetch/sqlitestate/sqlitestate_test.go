package sqlitestate_test

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/botiquette/botiquette/fetch/sqlitestate"
	"github.com/botiquette/botiquette/pacing"
	"github.com/botiquette/botiquette/robots"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newPath(t testing.TB) string { return filepath.Join(t.TempDir(), "state.db") }

func open(t testing.TB, path string) *sqlitestate.State {
	state, err := sqlitestate.Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, state.Close()) })
	return state
}

// another runs statements as another program would, and keeps its connection.
func another(t *testing.T, path, statements string) *sql.DB {
	db, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { _ = db.Close() })
	_, err = db.Exec(statements)
	require.NoError(t, err)
	return db
}

func read(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func claim(host string) pacing.Claim {
	return pacing.Claim{ID: fmt.Sprint(rand.Int()), Lease: time.Minute, Key: host, Host: host, Limit: pacing.Limit{Every: time.Second, Burst: 1}}
}

func waitFor(t *testing.T, state *sqlitestate.State, host string) time.Duration {
	w, err := state.Take(t.Context(), claim(host))
	require.NoError(t, err)
	return w.For
}

func save(t *testing.T, state *sqlitestate.State, host, text string) {
	origin := robots.Origin{Scheme: "https", Host: host}
	_, err := state.LeaseRobots(t.Context(), origin, "id", time.Minute)
	require.NoError(t, err)
	saved, err := state.SaveRobots(t.Context(), origin, "id", []byte(text), time.Hour)
	require.NoError(t, err)
	require.True(t, saved)
}

func TestTimeGoesOnBetweenRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := newPath(t)
		state := open(t, path)
		require.NoError(t, state.Pause(t.Context(), "a", time.Hour))
		require.NoError(t, state.Close())
		assert.ErrorContains(t, state.Pause(t.Context(), "a", time.Hour), "closed")
		time.Sleep(20 * time.Minute)
		assert.Equal(t, 40*time.Minute, waitFor(t, open(t, path), "a"))
	})
}

// Each bubble's clock starts at the same time, so the second is a jump back.
func TestAClockThatJumpsBackChangesNoWait(t *testing.T) {
	const year = 365 * 24 * time.Hour
	path := newPath(t)
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(year)
		require.NoError(t, open(t, path).Pause(t.Context(), "a", time.Hour))
	})
	synctest.Test(t, func(t *testing.T) {
		state := open(t, path)
		assert.Equal(t, time.Hour, waitFor(t, state, "a"))
		time.Sleep(10 * time.Minute)
		assert.Equal(t, 50*time.Minute, waitFor(t, state, "a"))
		time.Sleep(year + time.Minute) // it is put right, a minute later
		assert.Equal(t, 49*time.Minute, waitFor(t, state, "a"))
	})
}

func TestAFileThatCannotBeUsedIsLeftAsItWas(t *testing.T) {
	sound := newPath(t)
	state := open(t, sound)
	for i := range 20 {
		save(t, state, strconv.Itoa(i), strings.Repeat("x", 2000))
	}
	require.NoError(t, state.Close())
	good := read(t, sound)
	changed := func(from []byte, statements string) (file, log []byte) { // as a program that was killed leaves them
		path := newPath(t)
		require.NoError(t, os.WriteFile(path, from, 0o600))
		another(t, path, statements)
		log, _ = os.ReadFile(path + "-wal")
		return read(t, path), log
	}
	newer, newerLog := changed(good, `PRAGMA user_version = 2`)
	foreign, _ := changed(nil, `CREATE TABLE notes (text)`)
	marked, _ := changed(nil, `PRAGMA application_id = 7`)
	logged, foreignLog := changed(nil, `PRAGMA journal_mode = WAL; CREATE TABLE notes (text)`)
	damaged := bytes.Clone(good)
	copy(damaged[len(damaged)-4096:], bytes.Repeat([]byte{0xab}, 4096))

	for name, c := range map[string]struct {
		file, log []byte
		want      string
	}{
		"one byte":       {[]byte("\n"), nil, "corrupt"},
		"text":           {[]byte("name: MyBot\n"), nil, "corrupt"},
		"zeros":          {make([]byte, 8192), nil, "corrupt"},
		"cut short":      {good[:len(good)/2], nil, "corrupt"},
		"one bad page":   {damaged, nil, "corrupt"},
		"newer":          {newer, newerLog, "newer version of botiquette (format 2; this one reads 1)"},
		"foreign":        {foreign, nil, "another program's"},
		"foreign, empty": {marked, nil, "another program's"},
		"foreign, log":   {logged, foreignLog, "another program's"},
	} {
		t.Run(name, func(t *testing.T) {
			path := newPath(t)
			require.NoError(t, os.WriteFile(path, c.file, 0o600))
			if c.log != nil {
				require.NoError(t, os.WriteFile(path+"-wal", c.log, 0o600))
			}
			_, err := sqlitestate.Open(path)
			assert.ErrorContains(t, err, c.want)
			assert.ErrorContains(t, err, path)
			assert.True(t, bytes.Equal(c.file, read(t, path)), "the file has changed")
			log, _ := os.ReadFile(path + "-wal")
			assert.True(t, bytes.Equal(c.log, log), "its log has changed")
		})
	}
}

func TestPaths(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the names and modes are those of Unix")
	}
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("empty", nil, 0o600))
	for _, path := range []string{"empty", ":memory:", "file:x?mode=ro", "new folder/é #1 100%41?.db"} {
		require.NoError(t, open(t, path).SetExcluded(t.Context(), "a.example", true))
		for _, suffix := range []string{"", "-wal", "-shm"} {
			info, err := os.Stat(path + suffix)
			require.NoError(t, err)
			assert.Equal(t, "-rw-------", info.Mode().String())
		}
	}
	info, err := os.Stat("new folder")
	require.NoError(t, err)
	assert.Equal(t, "drwx------", info.Mode().String())

	for path, want := range map[string]string{"": "empty", ".": "not a file", "empty/x": "not a directory"} {
		_, err := sqlitestate.Open(path)
		assert.ErrorContains(t, err, want)
	}
}

func TestManyMayCreateTheFileAtOnce(t *testing.T) {
	for range 5 {
		path := newPath(t)
		var wg sync.WaitGroup
		for i := range 8 {
			wg.Go(func() {
				if state, err := sqlitestate.Open(path); assert.NoError(t, err) {
					assert.NoError(t, state.SetExcluded(t.Context(), strconv.Itoa(i), true))
					assert.NoError(t, state.Close())
				}
			})
		}
		wg.Wait()
		domains, err := open(t, path).Exclusions(t.Context())
		require.NoError(t, err)
		assert.Len(t, domains, 8)
	}
}

func TestALockedFileFailsByTheDeadlineAndRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := newPath(t)
		state := open(t, path)
		locker := another(t, path, `BEGIN IMMEDIATE`)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := state.Take(ctx, claim("a"))
		assert.ErrorContains(t, err, "another process has the file locked")

		time.AfterFunc(time.Second, func() { _ = locker.Close() })
		assert.Zero(t, waitFor(t, state, "a"))
	})
}

func TestTheFileDoesNotGrowWithTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := newPath(t)
		var sizes []int
		for day := range 5 {
			state := open(t, path)
			for i := range 100 {
				host := fmt.Sprint(day, ".", i)
				waitFor(t, state, host)
				save(t, state, host, strings.Repeat("x", 500))
			}
			require.NoError(t, state.Close())
			sizes = append(sizes, len(read(t, path)))
			time.Sleep(24 * time.Hour)
		}
		assert.Less(t, sizes[4], sizes[0]*5/4, sizes)
		var rows int
		require.NoError(t, another(t, path, `SELECT 1`).
			QueryRow(`SELECT (SELECT count(*) FROM buckets) + (SELECT count(*) FROM holds) + (SELECT count(*) FROM robots)`).Scan(&rows))
		assert.Equal(t, 300, rows)
	})
}

func TestTheFilesNameNoSiteAndKeepNoForgottenRecord(t *testing.T) {
	path, ctx := newPath(t), t.Context()
	state, daemon := open(t, path), open(t, path)
	onDisk := func(text string) bool {
		return bytes.Contains(append(read(t, path), read(t, path+"-wal")...), []byte(text))
	}
	origin, stamp := robots.Origin{Scheme: "https", Host: "shop.example"}, "the-stamp-of-the-record"
	waitFor(t, daemon, origin.Host)
	_, reserveErr := daemon.Reserve(ctx, "https://shop.example/", "id", time.Hour)
	_, leaseErr := daemon.LeaseRobots(ctx, origin, stamp, time.Hour)
	_, saveErr := daemon.SaveRobots(ctx, origin, stamp, []byte("Sitemap: https://shop.example/sitemap.xml"), time.Hour)
	require.NoError(t, errors.Join(reserveErr, leaseErr, saveErr,
		daemon.Pause(ctx, origin.Host, time.Hour), daemon.Grant(ctx, "https://shop.example /meta.json", "id", time.Hour)))
	assert.False(t, onDisk("shop"))

	require.True(t, onDisk(stamp))
	require.NoError(t, state.ForgetRobots(ctx, origin.Host))
	assert.False(t, onDisk(stamp))
}

func BenchmarkAdmission(b *testing.B) {
	state, ctx := open(b, newPath(b)), b.Context()
	for i := 0; b.Loop(); i++ {
		c := claim(strconv.Itoa(i))
		c.Global = pacing.Limit{Every: 1, Burst: 1, Concurrent: 1}
		w, takeErr := state.Take(ctx, c)
		_, departErr := state.Depart(ctx, c)
		require.NoError(b, errors.Join(takeErr, departErr, state.Release(ctx, c)))
		require.Zero(b, w)
	}
}
