package main

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"database/sql"
	"encoding/json/v2"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/examples/internal/queue"
	"github.com/botiquette/botiquette/examples/storewatch/internal/tracker"
	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/fetch/fetchtest"
	"github.com/botiquette/botiquette/fetch/policy"
	"github.com/botiquette/botiquette/internal/cli"
	"github.com/botiquette/botiquette/shopify/shopifytest"
	"github.com/botiquette/botiquette/signing"
)

const (
	day   = 24 * time.Hour
	week  = 7 * day
	agent = "https://bot.example"

	page1 = "/products.json?limit=250&page=1"
	page2 = "/products.json?limit=250&page=2"

	asProgram = "STOREWATCH_TEST_AS_PROGRAM"
)

// emptyDB is a new database, made once: River's migrations are slow under the race detector.
var emptyDB []byte

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	dir, err := os.MkdirTemp("", "storewatch")
	if err == nil {
		err = os.Setenv("XDG_STATE_HOME", dir)
	}
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir) //nolint:errcheck // it is a temporary folder
	p := newProgram()
	p.Stdout = io.Discard
	p.Run(context.Background(), &app{}, []string{"list"})
	if emptyDB, err = os.ReadFile(filepath.Join(dir, "storewatch", "tracker.db")); err != nil {
		panic(err)
	}
	// Many tests wait for a process or a real clock, and would leave their core idle. -parallel still overrules this.
	if err := flag.Set("test.parallel", fmt.Sprint(2*runtime.GOMAXPROCS(0))); err != nil {
		panic(err)
	}
	m.Run()
}

// command returns the test binary as storewatch itself.
func command(t *testing.T, args ...string) *exec.Cmd {
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Env = append(os.Environ(), asProgram+"=1", "GORACE=atexit_sleep_ms=0")
	return cmd
}

func newDB(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "tracker.db")
	require.NoError(t, os.WriteFile(path, emptyDB, 0o600))
	return path
}

// A world is storewatch under its published policy, and the stores that it
// reads, on synctest's clock. Each command is a new bot, as in a new process;
// they share a state and a database.
type world struct {
	t      *testing.T
	web    *fetchtest.Web
	key    *signing.Key
	flags  cli.Flags
	db     string
	config fetch.Config
}

func inWorld(t *testing.T, test func(*testing.T, *world)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		key, err := signing.GenerateKey()
		require.NoError(t, err)
		w := &world{t: t, web: fetchtest.New(t, fetchtest.Sites{}), key: key, db: newDB(t)}
		w.flags = cli.Flags{Key: filepath.Join(t.TempDir(), "bot.key"), SignatureAgent: agent}
		require.NoError(t, key.Save(w.flags.Key))
		w.config = fetch.Config{Base: w.web.Transport(), AllowPrivate: true, State: fetch.NewMemoryState()}
		test(t, w)
	})
}

// policy returns the published policy, as it is once the bot has a key.
func (w *world) policy() policy.Policy {
	p, err := w.flags.LoadPolicy(newProgram())
	require.NoError(w.t, err)
	p.SignatureAgent = agent
	return p
}

// audit judges all that the stores have received by the published policy.
func (w *world) audit() { w.t.Helper(); w.web.Assert(w.policy(), w.key) }

// open starts a store. Unless the shop says otherwise it has three products.
func (w *world) open(host string, shop shopifytest.Shop) *shopifytest.Store {
	if shop.Products == nil {
		shop.Products = shopifytest.Products(3)
	}
	store := shopifytest.New(shop)
	store.Verifier = &signing.Verifier{Offline: true, Keys: map[string][]ed25519.PublicKey{agent: {w.key.Public()}}}
	w.web.SetSite(host, fetchtest.Site{"/robots.txt": store, "/*": store})
	return store
}

type outcome struct {
	stdout, stderr string
	code           int
}

func (w *world) exec(args ...string) outcome {
	var stdout, stderr bytes.Buffer
	p := newProgram()
	p.Stdout, p.Stderr = &stdout, &stderr
	if w.flags.Policy != "" {
		args = append(args, "--policy", w.flags.Policy)
	}
	code := p.Run(w.t.Context(), &app{config: w.config}, append(args, "--key", w.flags.Key, "--signature-agent", agent, "--db", w.db, "--state", w.flags.State))
	return outcome{stdout.String(), stderr.String(), code}
}

// must runs a command that must end with that status, and returns its output.
func (w *world) must(code int, args ...string) string {
	w.t.Helper()
	got := w.exec(args...)
	require.Equal(w.t, code, got.code, "storewatch %q\n%s%s", args, got.stdout, got.stderr)
	return got.stdout
}

func (w *world) read(code int, store string) reading {
	w.t.Helper()
	return decodeLines[reading](w.t, w.must(code, "read", store, "--json"))[0]
}

func (w *world) list() []reading { return decodeLines[reading](w.t, w.must(0, "list", "--json")) }

func decodeLines[T any](t *testing.T, text string) (all []T) {
	t.Helper()
	for line := range strings.Lines(text) {
		var v T
		require.NoError(t, json.Unmarshal([]byte(line), &v), line)
		all = append(all, v)
	}
	return all
}

// history returns a store's changes as "day kind product/variant title old new",
// without the parts that are empty. The title is only that of an app.
func (w *world) history(store string) (lines []string) {
	for _, e := range decodeLines[tracker.Event](w.t, w.must(0, "history", store, "--json")) {
		lines = append(lines, fmt.Sprint("day ", e.Time.YearDay(), " ", brief(e)))
	}
	return lines
}

func brief(e tracker.Event) string {
	subject := e.Title
	if e.ProductID != 0 {
		subject = fmt.Sprint(e.ProductID, "/", e.VariantID)
	}
	return join(" ", string(e.Kind), subject, e.Old, e.New)
}

// track gives do a tracker, as a command has.
func (w *world) track(do func(*tracker.Tracker)) {
	p := newProgram()
	p.Stderr = w.t.Output()
	a := &app{Bot: w.flags, Database: queue.Flags{DB: w.db}, config: w.config}
	require.NoError(w.t, a.withTracker(w.t.Context(), p, func(t *tracker.Tracker) error { do(t); return nil }))
}

// pass runs the daemon's work for a span of time. It sleeps to the next turn
// where River would poll every second.
func (w *world) pass(span time.Duration) {
	w.track(func(t *tracker.Tracker) { w.work(t, time.Now().Add(span)) })
}

func (w *world) work(t *tracker.Tracker, end time.Time) {
	workers := t.Workers(func(tracker.Result, error) {})
	workers.Concurrent = 4
	for rounds := 0; time.Now().Before(end); rounds++ {
		require.Less(w.t, rounds, 2000, "the schedule spins")
		entries, err := t.Queue().List(w.t.Context())
		require.NoError(w.t, err)
		if i := slices.IndexFunc(entries, func(e queue.Entry) bool { return e.Failures > 0 }); i >= 0 {
			require.Fail(w.t, "a job failed", entries[i].Error)
		}
		if len(entries) == 0 || !entries[0].Due.Before(end) {
			time.Sleep(time.Until(end))
			return
		}
		time.Sleep(time.Until(entries[0].Due))
		require.NoError(w.t, t.Queue().RunDue(w.t.Context(), workers))
	}
}

// warm looks a store up several times. Eight make it hourly for most of a day.
func (w *world) warm(host string, lookUps int) {
	w.track(func(t *tracker.Tracker) {
		for range lookUps {
			_, err := t.LookUp(w.t.Context(), "https://"+host)
			require.NoError(w.t, err)
		}
	})
}

func (w *world) since(start time.Time) fetchtest.Log {
	return w.web.Log().Filter(func(r fetchtest.Request) bool { return !r.Start.Before(start) })
}

// firstPages returns the requests with which reads of a catalogue began.
func firstPages(log fetchtest.Log) fetchtest.Log {
	return log.Filter(func(r fetchtest.Request) bool { return r.URL.RequestURI() == page1 })
}

func block(store *shopifytest.Store, name, path string) {
	store.Change(func(s *shopifytest.Shop) { s.Robots = "User-agent: " + name + "\nDisallow: " + path + "\n" })
}

func unblock(store *shopifytest.Store) { store.Change(func(s *shopifytest.Shop) { s.Robots = "" }) }

func execute(t *testing.T, db, statement string) {
	conn, err := sql.Open("sqlite", db)
	require.NoError(t, err)
	_, err = conn.Exec(statement)
	require.NoError(t, err)
	require.NoError(t, conn.Close())
}
