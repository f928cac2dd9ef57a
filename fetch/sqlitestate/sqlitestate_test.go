package sqlitestate_test

import (
	"bytes"
	"database/sql"
	"fmt"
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

	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/fetch/fetchtest"
	"github.com/botiquette/botiquette/fetch/policy"
	"github.com/botiquette/botiquette/fetch/sqlitestate"
	"github.com/botiquette/botiquette/internal/state"
	"github.com/botiquette/botiquette/pacing"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newPath(t testing.TB) string { return filepath.Join(t.TempDir(), "state.db") }

func open(t testing.TB, path string) *sqlitestate.State {
	s, err := sqlitestate.Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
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

func do(t testing.TB, s *sqlitestate.State, op state.Op) state.Reply {
	reply, err := s.Apply(t.Context(), op)
	assert.NoError(t, err)
	return reply
}

func claim(host string) *state.Claim {
	return &state.Claim{ID: state.NewID(), Lease: time.Minute, Host: host, Buckets: [state.Levels]state.Bucket{{Name: host, Every: time.Second, Burst: 1}}}
}

func waitFor(t *testing.T, s *sqlitestate.State, host string) time.Duration {
	return do(t, s, state.Op{Kind: state.Take, Claim: claim(host)}).For
}

func pause(host string) state.Op { return state.Op{Kind: state.Pause, Name: host, For: time.Hour} }

func robots(kind state.Kind, host, text string) state.Op {
	return state.Op{Kind: kind, Name: host, Domain: host, Origin: "https://" + host, Holder: "the-stamp", For: time.Minute, Data: []byte(text)}
}

func save(t *testing.T, s *sqlitestate.State, host, text string) {
	do(t, s, robots(state.LeaseRobots, host, ""))
	require.True(t, do(t, s, robots(state.SaveRobots, host, text)).OK)
}

func TestTimeGoesOnBetweenRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := newPath(t)
		s := open(t, path)
		do(t, s, pause("a"))
		require.NoError(t, s.Close())
		_, err := s.Apply(t.Context(), pause("a"))
		assert.ErrorContains(t, err, "closed")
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
		do(t, open(t, path), pause("a"))
	})
	synctest.Test(t, func(t *testing.T) {
		s := open(t, path)
		assert.Equal(t, time.Hour, waitFor(t, s, "a"))
		time.Sleep(10 * time.Minute)
		assert.Equal(t, 50*time.Minute, waitFor(t, s, "a"))
		time.Sleep(year + time.Minute) // it is put right, a minute later
		assert.Equal(t, 49*time.Minute, waitFor(t, s, "a"))
	})
}

func TestAFileThatCannotBeUsedIsLeftAsItWas(t *testing.T) {
	sound := newPath(t)
	s := open(t, sound)
	for i := range 20 {
		save(t, s, strconv.Itoa(i), strings.Repeat("x", 2000))
	}
	require.NoError(t, s.Close())
	good := read(t, sound)
	changed := func(from []byte, statements string) (file, log []byte) { // as a program that was killed leaves them
		path := newPath(t)
		require.NoError(t, os.WriteFile(path, from, 0o600))
		another(t, path, statements)
		log, _ = os.ReadFile(path + "-wal")
		return read(t, path), log
	}
	newer, newerLog := changed(good, `PRAGMA user_version = 3`)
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
		"newer":          {newer, newerLog, "newer version of botiquette (format 3; this one reads 2)"},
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
		do(t, open(t, path), state.Op{Kind: state.Exclude, Name: "a.example"})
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
				if s, err := sqlitestate.Open(path); assert.NoError(t, err) {
					do(t, s, state.Op{Kind: state.Exclude, Name: strconv.Itoa(i)})
					assert.NoError(t, s.Close())
				}
			})
		}
		wg.Wait()
		assert.Len(t, do(t, open(t, path), state.Op{Kind: state.Exclusions}).Domains, 8)
	}
}

func TestALockedFileIsWaitedForAndThenFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := newPath(t)
		s := open(t, path)
		locker := another(t, path, `BEGIN IMMEDIATE`)
		start := time.Now()
		_, err := s.Apply(t.Context(), pause("b"))
		assert.InDelta(t, 30, time.Since(start).Seconds(), 0.1)
		assert.ErrorContains(t, err, "another process has the file locked")

		time.AfterFunc(20*time.Second, func() { _ = locker.Close() })
		assert.Zero(t, waitFor(t, s, "a"))
	})
}

func TestReadsTakeNoLockAndMissNoWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := newPath(t)
		reader, writer := open(t, path), open(t, path)
		excluded := func() bool { return do(t, reader, state.Op{Kind: state.Excluded, Name: "a"}).OK }
		paused := func() time.Duration { return do(t, reader, state.Op{Kind: state.Peek, Claim: claim("a")}).Paused }
		assert.False(t, excluded())
		do(t, writer, state.Op{Kind: state.Exclude, Name: "a"})
		assert.True(t, excluded())
		assert.Zero(t, paused())
		do(t, writer, pause("a"))
		assert.Equal(t, time.Hour, paused())

		another(t, path, `BEGIN IMMEDIATE`)
		assert.True(t, excluded())
		assert.Equal(t, time.Hour, paused())
	})
}

// Each bubble's clock starts at the same time, so the second is a jump back.
func TestReadsStoreTheClock(t *testing.T) {
	path := newPath(t)
	peek := state.Op{Kind: state.Peek, Claim: claim("a")}
	synctest.Test(t, func(t *testing.T) {
		s := open(t, path)
		do(t, s, pause("a"))
		time.Sleep(20 * time.Minute)
		assert.Equal(t, 40*time.Minute, do(t, s, peek).Paused)
	})
	synctest.Test(t, func(t *testing.T) { assert.Equal(t, 40*time.Minute, do(t, open(t, path), peek).Paused) })
}

func TestTheFileDoesNotGrowWithTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := newPath(t)
		var sizes []int
		for day := range 5 {
			s := open(t, path)
			for i := range 100 {
				host := fmt.Sprint(day, ".", i)
				waitFor(t, s, host)
				save(t, s, host, strings.Repeat("x", 500))
			}
			require.NoError(t, s.Close())
			sizes = append(sizes, len(read(t, path)))
			time.Sleep(49 * time.Hour)
		}
		assert.Less(t, sizes[4], sizes[0]*5/4, sizes)
		var rows int
		require.NoError(t, another(t, path, `SELECT 1`).
			QueryRow(`SELECT (SELECT count(*) FROM records) + (SELECT count(*) FROM robots)`).Scan(&rows))
		assert.Equal(t, 301, rows)
	})
}

func TestTheFilesNameNoSiteAndKeepNoForgottenRecord(t *testing.T) {
	path := newPath(t)
	s, daemon := open(t, path), open(t, path)
	onDisk := func(text string) bool {
		return bytes.Contains(append(read(t, path), read(t, path+"-wal")...), []byte(text))
	}
	c := claim("shop.example")
	c.Visit = state.Visit{Key: "https://shop.example/", Every: time.Hour}
	do(t, daemon, state.Op{Kind: state.Take, Claim: c})
	do(t, daemon, pause("shop.example"))
	do(t, daemon, state.Op{Kind: state.Grant, Name: "https://shop.example /meta.json", ID: 1})
	save(t, daemon, "shop.example", "Sitemap: https://shop.example/sitemap.xml")
	assert.False(t, onDisk("shop"))

	require.True(t, onDisk("the-stamp"))
	do(t, s, state.Op{Kind: state.ForgetRobots, Name: "shop.example"})
	assert.False(t, onDisk("the-stamp"))
}

func TestADeletedOrReplacedFileStopsTheBot(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be deleted")
	}
	for _, replaced := range []bool{false, true} {
		path := newPath(t)
		daemon := open(t, path)
		waitFor(t, daemon, "a")
		for _, suffix := range []string{"", "-wal", "-shm"} {
			require.NoError(t, os.Remove(path+suffix))
		}
		if replaced {
			do(t, open(t, path), state.Op{Kind: state.Exclude, Name: "b"})
		}
		for _, kind := range []state.Kind{state.Peek, state.Take} {
			_, err := daemon.Apply(t.Context(), state.Op{Kind: kind, Claim: claim("b")})
			assert.ErrorContains(t, err, "deleted or replaced")
		}
		assert.Equal(t, replaced, do(t, open(t, path), state.Op{Kind: state.Excluded, Name: "b"}).OK, "the new file is left whole")
	}
}

// Each bubble's clock starts at the same time, so the second is a jump back.
func TestAClockThatJumpsBackMakesNoRobotsYounger(t *testing.T) {
	path := newPath(t)
	visit := func(t *testing.T, first, then time.Duration) []string {
		time.Sleep(first)
		web := fetchtest.New(t, fetchtest.Sites{"*": {"/*": fetchtest.HTML("ok")}})
		bot, err := fetch.New(policy.Policy{Name: "Bot", URL: "https://bot.example", Allow: []policy.Rule{{Path: "/*"}}},
			fetch.Config{State: open(t, path), Base: web.Transport(), AllowPrivate: true})
		require.NoError(t, err)
		time.Sleep(then)
		for range 2 {
			resp, err := bot.Client().Get("https://shop.example/")
			require.NoError(t, err)
			resp.Body.Close()
			time.Sleep(time.Minute)
		}
		return web.Log().Paths()
	}
	synctest.Test(t, func(t *testing.T) { visit(t, 8*time.Hour, 0) })
	synctest.Test(t, func(t *testing.T) { assert.Equal(t, []string{"/robots.txt", "/", "/"}, visit(t, 0, 25*time.Hour)) })
}

func TestACrowdOfCallersIsAQueueAndNoOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := newPath(t)
		limiter := &pacing.Limiter{State: open(t, path)}
		locker := another(t, path, `BEGIN IMMEDIATE`)
		time.AfterFunc(10*time.Second, func() { _ = locker.Close() }) // as a long queue would
		var wg sync.WaitGroup
		for i := range 1000 {
			wg.Go(func() {
				if release, err := limiter.Wait(t.Context(), fmt.Sprint("h", i)); assert.NoError(t, err) {
					release()
				}
			})
		}
		wg.Wait()
	})
}

func BenchmarkAdmission(b *testing.B) {
	s := open(b, newPath(b))
	for i := 0; b.Loop(); i++ {
		c := claim(strconv.Itoa(i))
		c.Buckets[state.Global].Limit = state.Limit{Every: 1, Burst: 1, Concurrent: 1}
		for _, kind := range []state.Kind{state.Take, state.Depart, state.Release} {
			require.Zero(b, do(b, s, state.Op{Kind: kind, Claim: c, Outcome: state.Answered}).Wait)
		}
	}
}
