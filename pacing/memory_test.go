package pacing_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/pacing"
)

func TestHostDoesNotKeepTheTextThatItCameFrom(t *testing.T) {
	heap := func() int64 {
		runtime.GC()
		var m runtime.MemStats
		runtime.ReadMemStats(&m)
		return int64(m.HeapAlloc)
	}
	l := &pacing.Limiter{Host: pacing.Limit{Every: time.Hour}}
	before := heap()
	for i := range 500 {
		host, _, _ := strings.Cut(fmt.Sprintf("h%d.example/%s", i, strings.Repeat("x", 16<<10)), "/")
		release, err := l.Wait(t.Context(), host)
		require.NoError(t, err)
		release()
		require.NoError(t, l.Pause(t.Context(), host, time.Hour))
	}
	assert.Less(t, heap()-before, int64(2<<20), "the URLs take 8 MiB")
	runtime.KeepAlive(l)
}
