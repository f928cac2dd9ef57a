package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/fetch/audit"
	"github.com/botiquette/botiquette/fetch/fetchtest"
)

var faults = fetchtest.Site{
	"/robots.txt": fetchtest.Text("User-agent: *", "Disallow: /private"),
	"/ok":         fetchtest.Huge(16 << 10),
	"/reset":      fetchtest.Dropped(),
	"/hung":       fetchtest.Hung(),
	"/stalled":    fetchtest.SlowBody(time.Hour, fetchtest.HTML("half of this")),
	"/cut":        fetchtest.Truncated(fetchtest.HTML("half of this")),
	"/endless":    fetchtest.Huge(1 << 60),
	"/oversize":   fetchtest.Gzipped(fetchtest.Huge(1 << 20)),
	"/loop":       fetchtest.RedirectLoop(),
	"/throttled":  fetchtest.Throttled(time.Second),
	"/moved":      fetchtest.Redirect("/private"),
}

type usage struct {
	goroutines, files int
	heap              float64
}

// TestSoak runs only when it is given a length, as in -soak=10m.
func TestSoak(t *testing.T) {
	asked := false
	flag.Visit(func(f *flag.Flag) { asked = asked || f.Name == "soak" })
	if !asked {
		t.Skip("give -soak=10m to run it")
	}

	web := fetchtest.Listen(t, fetchtest.Sites{"*": faults})
	bot := newBot(signed+`robots: {refresh: 1m}
pace: {host: {every: 50ms, burst: 2, concurrent: 2}, global: {every: 2ms, burst: 8, concurrent: 100}}
retries: 1
timeout: 2s
max_body: 256KiB
`, fetch.Config{Base: web.Transport()})
	report := web.Watch(bot.Policy(), audit.Options{Whole: true, Tolerance: 100 * time.Millisecond})

	// Usage is read at rest, after each tenth of the run.
	var usages []usage
	for range 10 {
		hammer(t, bot.Client(), *soakFor/10)
		<-time.After(3 * time.Second) // abandoned bodies run into their timeout
		bot.CloseIdleConnections()
		<-time.After(time.Second)
		files, err := os.ReadDir("/proc/self/fd")
		require.NoError(t, err)
		usages = append(usages, usage{runtime.NumGoroutine(), len(files), liveHeap() / (1 << 20)})
	}

	r := report()
	early, last := usages[2], usages[9]
	t.Logf("%+v", usages)
	t.Logf("result: goroutines %d → %d, files %d → %d, heap %.1f → %.1f MiB; %d requests, %d breaches",
		early.goroutines, last.goroutines, early.files, last.files, early.heap, last.heap, r.Requests, len(r.Breaches))
	assert.True(t, r.Passed(), "%v", r)
	assert.LessOrEqual(t, last.goroutines, early.goroutines+2)
	assert.LessOrEqual(t, last.files, early.files+2)
	assert.Less(t, last.heap, early.heap*1.25+1)
}

func hammer(t *testing.T, client *http.Client, d time.Duration) {
	paths := []string{"/ok", "/ok", "/ok", "/ok", "/ok", "/ok", "/ok", "/ok"}
	for path := range faults {
		paths = append(paths, path)
	}
	var wg sync.WaitGroup
	end := time.Now().Add(d)
	for range 128 {
		wg.Go(func() {
			for time.Now().Before(end) {
				path, patience := paths[rand.N(len(paths))], rand.N(10*time.Second)
				if path == "/throttled" {
					patience = time.Minute // a caller who hangs up first cannot learn of the pause
				}
				url := fmt.Sprintf("%s://s%d.example%s", []string{"http", "https"}[rand.N(2)], rand.N(100), path)
				ctx, cancel := context.WithTimeout(t.Context(), patience)
				resp, err := client.Do(must(http.NewRequestWithContext(ctx, http.MethodGet, url, nil)))
				if err == nil && rand.N(20) == 0 {
					time.AfterFunc(time.Second, cancel) // a body that is never closed
					continue
				}
				if err == nil {
					_, _ = io.Copy(io.Discard, resp.Body)
					resp.Body.Close()
				}
				cancel()
			}
		})
	}
	wg.Wait()
}
