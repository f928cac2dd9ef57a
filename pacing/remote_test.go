package pacing_test

import (
	"context"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/botiquette/botiquette/fetch/fetchtest"
	"github.com/botiquette/botiquette/pacing"
)

func TestSlotIsKeptUntilTheStateHasHeardOfAPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		state := new(flakyState)
		fast := pacing.Limit{Every: time.Millisecond}
		r := newRig(t, &pacing.Limiter{State: state, Host: fast})
		r.Set("*", "/busy", http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			state.down.Store(true)
			fetchtest.Throttled(time.Minute).ServeHTTP(w, req)
		}))
		r.get("http://a.example/busy")
		state.down.Store(false)

		r.transport.Limiter = &pacing.Limiter{State: state, Host: fast} // another process
		r.get("http://a.example/")
		assert.Equal(t, seconds(60), r.Log().Gaps())
	})
}

// A distantState is 10 ms away in each direction.
type distantState struct{ pacing.MemoryState }

func (s *distantState) Take(ctx context.Context, c pacing.Claim) (pacing.Wait, error) {
	time.Sleep(10 * time.Millisecond)
	defer time.Sleep(10 * time.Millisecond)
	return s.MemoryState.Take(ctx, c)
}

func TestTheTripToAStateCostsNoRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, &pacing.Limiter{State: new(distantState), Global: pacing.Limit{Every: 125 * time.Millisecond}})
		r.get("http://a.example/", "http://b.example/", "http://c.example/")
		assert.Equal(t, seconds(0.125, 0.125), r.Log().Gaps())
	})
}
