//go:build unix

package audit_test

import (
	"bufio"
	"fmt"
	"io"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/fetch/audit"
)

// busyPolicy makes the audit remember each path for a while.
const busyPolicy = "allow: [{path: /*, every: 1m}]\nnever: [cart, checkout, account]\negress: [192.0.2.0/28]\npace: {host: {every: 1s}}"

const busyRobots = "User-agent: *\nDisallow: /admin\nDisallow: /*?sort=\nDisallow: /search\n"

// busyLine returns line i of a log in which the bot, and no other client, reads
// 100 hosts once a second and no path twice.
func busyLine(format string, i int) string {
	second, host := i/100, fmt.Sprintf("shop%d.example", i%100)
	path := fmt.Sprintf("/products/item-%d", i)
	if second%3600 == 0 {
		path = "/robots.txt"
	}
	if format == "combined" {
		return host + ":443 " + ok(second, path)
	}
	line := swap(caddy(float64(second)+0.5, 0.01, path, 200, ""), "shop.example", host)
	if format == "signed" {
		created := epoch.Unix() + int64(second)
		line = swap(line, `"Accept-Encoding"`, fmt.Sprintf(`"Signature":["sig1=:%086d==:"],"Signature-Agent":["\"https://bot.example\""],`+
			`"Signature-Input":["sig1=(\"@authority\" \"signature-agent\");created=%d;expires=%d;nonce=\"%086d==\";alg=\"ed25519\";tag=\"web-bot-auth\";keyid=\"%043d\""],`+
			`"Accept-Encoding"`, 0, created, created+60, i, 0))
	}
	return line
}

func liveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// heapAfter audits a log of n lines that is never in memory, and returns the
// live heap at each tenth of it.
func heapAfter(t testing.TB, n int) (heap []int64) {
	r, w := io.Pipe()
	base := liveHeap()
	go func() {
		out := bufio.NewWriter(w)
		for i := range n {
			fmt.Fprint(out, busyLine("combined", i))
			if (i+1)%(n/10) == 0 {
				heap = append(heap, liveHeap()-base)
			}
		}
		w.CloseWithError(out.Flush())
	}()
	report, err := audit.Logs(t.Context(), parse(t, busyPolicy), audit.Options{Robots: []byte(busyRobots)}, audit.Log{Name: "log", Reader: r})
	require.NoError(t, err)
	require.True(t, report.Passed(), report)
	require.Equal(t, n, report.Requests)
	return heap
}

func TestMemoryDoesNotGrowWithTheLog(t *testing.T) {
	heap := heapAfter(t, 60_000)
	assert.Less(t, heap[9], heap[3]+2<<20, "bytes at each tenth: %d", heap)
}

func BenchmarkMillionLinesHeap(b *testing.B) {
	for b.Loop() {
		heap := heapAfter(b, 1_000_000)
		b.ReportMetric(float64(heap[0])/1e6, "MB@100k")
		b.ReportMetric(float64(heap[9])/1e6, "MB@1M")
	}
}

// cpuTime is steadier than the clock on a busy machine.
func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func BenchmarkLogs(b *testing.B) {
	for _, c := range []struct {
		name, format string
		lines        int
		pack         bool
	}{
		{"combined", "combined", 1_000_000, false},
		{"combined.gz", "combined", 1_000_000, true},
		{"caddy", "caddy", 250_000, false},
		{"caddy-signed", "signed", 100_000, false},
	} {
		b.Run(c.name, func(b *testing.B) {
			var log strings.Builder
			for i := range c.lines {
				log.WriteString(busyLine(c.format, i))
			}
			text, p := log.String(), parse(b, busyPolicy)
			if c.format == "signed" {
				p.SignatureAgent = "https://bot.example"
			}
			if c.pack {
				text = gzipped(text)
			}
			start := cpuTime(b)
			for b.Loop() {
				report := run(b, p, audit.Options{Robots: []byte(busyRobots)}, "log", text)
				require.True(b, report.Passed(), report)
			}
			b.ReportMetric(float64(c.lines*b.N)/b.Elapsed().Seconds(), "lines/s")
			b.ReportMetric(float64(c.lines*b.N)/(cpuTime(b)-start).Seconds(), "lines/cpu-s")
		})
	}
}
