//go:build unix

package redisstate_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/internal/need"
	"github.com/botiquette/botiquette/pacing"
)

// BenchmarkAdmission shows what Take, Depart and Release together cost Redis.
// internal/compare measures their rate beside redis_rate's.
func BenchmarkAdmission(b *testing.B) {
	for _, callers := range []int{8, 32, 256} {
		b.Run(strconv.Itoa(callers), func(b *testing.B) {
			server := need.Redis(b)
			state := open(b, server.URL())
			limit := pacing.Limit{Every: time.Microsecond, Burst: 10_000, Concurrent: 1000}
			b.SetParallelism(max(callers/runtime.GOMAXPROCS(0), 1))
			b.ResetTimer()
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					id := rand.Text()
					c := pacing.Claim{ID: id, Lease: time.Minute, Key: id[:2], Host: id[:2], Limit: limit, Global: limit}
					taken, takeErr := state.Take(b.Context(), c)
					booked, departErr := state.Depart(b.Context(), c)
					if err := errors.Join(takeErr, departErr, state.Release(b.Context(), c)); err != nil || taken.Reason != "" || booked.Reason != "" {
						assert.Fail(b, "not admitted", "%v, %v, %v", taken, booked, err)
					}
				}
			})
			b.StopTimer()

			info := connect(b, server).InfoMap(b.Context(), "cpu", "commandstats")
			var user, system, runs float64
			_, err := fmt.Sscanf(info.Item("CPU", "used_cpu_user")+" "+info.Item("CPU", "used_cpu_sys")+" "+info.Item("Commandstats", "cmdstat_evalsha"),
				"%g %g calls=%g", &user, &system, &runs)
			require.NoError(b, err)
			b.ReportMetric((user+system)*1e6/float64(b.N), "redis-µs/op")
			b.ReportMetric(3*float64(b.N)/runs, "calls/batch")
		})
	}
}
