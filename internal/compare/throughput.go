package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/fetch/sqlitestate"
)

// store serves Shopify's robots.txt, and 16 KiB in chunks at every other path.
func store() http.Handler {
	robots, page := shopifyRobots(), bytes.Repeat([]byte("sixteen bytes.\r\n"), 1024)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := page
		if r.URL.Path == "/robots.txt" {
			body = robots
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Write(body)
	})
}

func throughput() []row {
	site := httptest.NewServer(store())
	defer site.Close()
	plain := func() *http.Transport { return &http.Transport{MaxIdleConnsPerHost: 64} }
	var n atomic.Int64
	fetching := func(get getter) func() error {
		return func() error { return get(site.URL + "/products/wool-hat-" + strconv.FormatInt(n.Add(1), 10)) }
	}

	bare, shares := beside(callers, fetching(viaClient(&http.Client{Transport: plain()})),
		fetching(viaClient(newBot(unbound, fetch.Config{}).Client())),
		fetching(viaClient(newBot(unbound+signed, fetch.Config{}).Client())),
		fetching(viaColly(plain())),
		fetching(viaClient(&http.Client{Transport: timed{plain()}})))
	return []row{
		{fmt.Sprintf("Requests a second as a share of bare net/http (%.0f), unsigned", bare), "≥ 0.95", fmt.Sprintf("%.2f", shares[0]), fmt.Sprintf("colly %.2f", shares[2])},
		{"The same, signed", "≥ 0.55", fmt.Sprintf("%.2f", shares[1]), "colly cannot sign"},
		{"The same, net/http with a timeout and a connection trace alone", "", "", fmt.Sprintf("%.2f", shares[3])},
	}
}

// timed asks of net/http what pacing must, and checks nothing: a request that can
// time out, and word of its connection.
type timed struct{ base http.RoundTripper }

func (t timed) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(req.Context())
	timer := time.AfterFunc(time.Minute, cancel)
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) {}}
	resp, err := t.base.RoundTrip(req.WithContext(httptrace.WithClientTrace(ctx, trace)))
	if err == nil {
		resp.Body = timedBody{resp.Body, timer, cancel}
	}
	return resp, err
}

type timedBody struct {
	io.ReadCloser
	timer  *time.Timer
	cancel func()
}

func (b timedBody) Close() error {
	defer b.cancel()
	b.timer.Stop()
	return b.ReadCloser.Close()
}

// sqliteShare sends to 200 hosts that are one server on loopback.
func sqliteShare() []row {
	site := httptest.NewServer(store())
	defer site.Close()
	dir := must(os.MkdirTemp("", "state"))
	defer func() { check(os.RemoveAll(dir)) }()
	state := must(sqlitestate.Open(filepath.Join(dir, "state.db")))
	defer func() { check(state.Close()) }()

	var n atomic.Int64
	under := func(state fetch.State) func() error {
		base := &http.Transport{DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, site.Listener.Addr().String())
		}}
		get := viaClient(newBot(unbound, fetch.Config{Base: base, State: state}).Client())
		return func() error {
			i := n.Add(1)
			return get(fmt.Sprintf("http://store-%d.example/products/%d", i%200, i))
		}
	}
	memory, shares := beside(32, under(fetch.NewMemoryState()), under(state))
	return []row{{fmt.Sprintf("Requests a second on the SQLite state, as a share of the memory state (%.0f)", memory), "≥ 0.40", fmt.Sprintf("%.2f", shares[0]), ""}}
}

// beside returns how often a second peer runs, and each of others as a share
// of that. They take short turns, so that the machine's moods hit all alike,
// and the medians count.
func beside(workers int, peer func() error, others ...func() error) (perSecond float64, shares []float64) {
	const rounds, turn = 21, 300 * time.Millisecond
	var rates []float64
	ratios := make([][]float64, len(others))
	for range rounds {
		rate := runFor(turn, workers, peer)
		rates = append(rates, rate)
		for i, other := range others {
			ratios[i] = append(ratios[i], runFor(turn, workers, other)/rate)
		}
	}
	for _, r := range ratios {
		shares = append(shares, median(r))
	}
	return median(rates), shares
}

func runFor(d time.Duration, workers int, work func() error) (perSecond float64) {
	var done atomic.Int64
	var wg sync.WaitGroup
	start := time.Now()
	for range workers {
		wg.Go(func() {
			for time.Since(start) < d {
				check(work())
				done.Add(1)
			}
		})
	}
	wg.Wait()
	return float64(done.Load()) / time.Since(start).Seconds()
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// rateUsed runs more callers than a limit lets through, and times the arrivals.
func rateUsed() (rows []row) {
	for _, c := range []struct {
		what, pace string
		every      time.Duration
	}{
		{"host limit of one in 100 ms", "{host: {every: 100ms}}", 100 * time.Millisecond},
		{"global limit of one in 5 ms, burst 4", "{host: {every: 1ns, concurrent: 8}, global: {every: 5ms, burst: 4}}", 5 * time.Millisecond},
	} {
		var mu sync.Mutex
		var arrivals []time.Time
		pages := store()
		site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			arrivals = append(arrivals, time.Now())
			mu.Unlock()
			pages.ServeHTTP(w, r)
		}))
		get := viaClient(newBot("pace: "+c.pace, fetch.Config{}).Client())
		runFor(10*time.Second, callers, func() error { return get(site.URL + "/products/wool-hat") })
		site.Close()

		steady := arrivals[10:] // past the burst
		used := float64(len(steady)-1) * float64(c.every) / float64(steady[len(steady)-1].Sub(steady[0]))
		rows = append(rows, row{"Share used of a " + c.what, "≥ 98%", fmt.Sprintf("%.1f%%", 100*used), ""})
	}
	return rows
}
