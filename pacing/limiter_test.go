package pacing_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/fetch/fetchtest"
	"github.com/botiquette/botiquette/pacing"
)

const a, b = "https://a.example/", "https://b.example/"

var none pacing.Limit

func TestZeroTransportSendsOneASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, nil)
		r.together(a, "http://A.Example.:8080/", a, b)
		assert.Equal(t, seconds(0, 0, 1, 2), r.Log().Offsets())
	})
}

func TestBurstThenSteady(t *testing.T) {
	paced(t, pacing.Limit{Every: 5 * time.Second, Burst: 4}, none, func(t *testing.T, r *rig) {
		r.get(slices.Repeat([]string{a}, 6)...)
		time.Sleep(time.Hour)
		r.get(slices.Repeat([]string{a}, 5)...)
		assert.Equal(t, seconds(0, 0, 0, 0, 5, 10, 3610, 3610, 3610, 3610, 3615), r.Log().Offsets())
	})
}

func TestCallersAreServedInOrder(t *testing.T) {
	paced(t, none, pacing.Limit{Every: time.Minute}, func(t *testing.T, r *rig) {
		var urls []string
		for i := range 20 {
			urls = append(urls, fmt.Sprintf("https://h%d.example/", i))
		}
		r.together(urls...)
		assert.Equal(t, urls, r.Log().URLs())
	})
}

func TestBusyHostDoesNotStarveAQuietOne(t *testing.T) {
	paced(t, none, pacing.Limit{Every: 5 * time.Second}, func(t *testing.T, r *rig) {
		r.together(append(slices.Repeat([]string{a}, 50), b)...)
		assert.Equal(t, b, r.Log().URLs()[1])
		assert.Equal(t, 5*time.Second, slices.Min(r.Log().Gaps()))
	})
}

// With two Wait calls in a row, tokens taken early are used late and bunch up.
func TestWaitingForOneLimitSpendsNothingOfTheOther(t *testing.T) {
	paced(t, pacing.Limit{Every: 10 * time.Second}, pacing.Limit{Every: 3 * time.Second}, func(t *testing.T, r *rig) {
		r.together(b, "https://c.example/", "https://d.example/", a, a, b)
		assert.Equal(t, seconds(0, 3, 6, 9, 12, 19), r.Log().Offsets())
		assert.Equal(t, seconds(10), r.Log().Host("a.example").Gaps())
	})
}

func TestSlots(t *testing.T) {
	quick := time.Millisecond
	paced(t, pacing.Limit{Every: quick, Concurrent: 2}, pacing.Limit{Concurrent: 3}, func(t *testing.T, r *rig) {
		r.Set("*", "/*", fetchtest.SlowBody(time.Minute, fetchtest.HTML("slow")))
		r.together(a, a, a, a, b, b, b, b)
		assert.Equal(t, 2, r.Log().Host("a.example").MaxInFlight())
		assert.Equal(t, 3, r.Log().MaxInFlight())
	})
}

func TestJitterAddsToTheGap(t *testing.T) {
	paced(t, pacing.Limit{Every: 2500 * time.Millisecond, Jitter: 1500 * time.Millisecond}, none, func(t *testing.T, r *rig) {
		r.get(slices.Repeat([]string{a}, 200)...)
		gaps := r.Log().Gaps()
		assert.InDelta(t, 2.6, slices.Min(gaps).Seconds(), 0.1)
		assert.InDelta(t, 3.9, slices.Max(gaps).Seconds(), 0.1)
	})
}

func TestCrawlDelayHasNoBurst(t *testing.T) {
	paced(t, pacing.Limit{Burst: 4}, none, func(t *testing.T, r *rig) {
		r.get(a)
		ctx := pacing.WithTerms(t.Context(), &pacing.Terms{Delay: 10 * time.Second})
		require.NoError(t, r.try(ctx, a))
		require.NoError(t, r.try(ctx, a))
		r.get(a, a)
		assert.Equal(t, seconds(0, 10, 20, 30, 30), r.Log().Offsets())
	})
}

func TestAsideRequestsHaveTheirOwnLimit(t *testing.T) {
	paced(t, pacing.Limit{Every: time.Hour}, pacing.Limit{Every: time.Hour}, func(t *testing.T, r *rig) {
		aside := pacing.WithTerms(t.Context(), &pacing.Terms{Aside: &pacing.Limit{Concurrent: 6}})
		r.get(a)
		require.NoError(t, r.try(aside, a))
		require.NoError(t, r.limiter.Pause(t.Context(), "a.example", time.Minute))
		require.NoError(t, r.try(aside, a))
		r.get(a)
		assert.Equal(t, seconds(0, 0, 60, 3600), r.Log().Offsets())
	})
}

func TestHopelessWaitIsRefusedAtOnce(t *testing.T) {
	paced(t, pacing.Limit{Every: 10 * time.Second}, none, func(t *testing.T, r *rig) {
		start := time.Now()
		refused := func(timeout, retry time.Duration) {
			ctx, cancel := context.WithTimeout(t.Context(), timeout)
			defer cancel()
			err := r.try(ctx, a)
			e, ok := errors.AsType[*pacing.WaitError](err)
			require.True(t, ok, "%v", err)
			assert.ErrorIs(t, err, context.DeadlineExceeded)
			assert.Equal(t, retry, e.RetryAt.Sub(start))
			assert.Zero(t, time.Since(start))
		}
		r.get(a)
		refused(9*time.Second, 10*time.Second)

		var wg sync.WaitGroup
		for range 3 {
			wg.Go(func() { r.get(a) })
		}
		synctest.Wait()
		refused(35*time.Second, 40*time.Second)
		wg.Wait()
		assert.Equal(t, seconds(0, 10, 20, 30), r.Log().Offsets())
	})
}

func TestCallerWhoLeavesSpendsNothing(t *testing.T) {
	paced(t, pacing.Limit{Every: 10 * time.Second}, pacing.Limit{Every: 10 * time.Second}, func(t *testing.T, r *rig) {
		r.get(a)
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(9*time.Second, cancel)
		var wg sync.WaitGroup
		for _, url := range []string{a, a, b, b} {
			wg.Go(func() { assert.ErrorIs(t, r.try(ctx, url), context.Canceled) })
		}
		wg.Wait()

		changed := errors.New("changed its mind")
		assert.ErrorIs(t, r.try(pacing.WithTerms(t.Context(), &pacing.Terms{Check: func() error { return changed }}), a), changed)
		r.get(a)
		assert.Equal(t, seconds(0, 10), r.Log().Offsets())
	})
}

func TestEvictionForgetsNoPauseAndNoSpentToken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := &pacing.Limiter{Host: pacing.Limit{Every: time.Minute}, MaxHosts: 10, MaxWait: 24 * time.Hour}
		start := time.Now()
		turn := func(host string) time.Duration {
			release, err := l.Wait(t.Context(), host)
			require.NoError(t, err)
			release()
			return time.Since(start)
		}
		require.NoError(t, l.Pause(t.Context(), "paused.example", 3*time.Hour))
		for i := range 9 {
			assert.Zero(t, turn(fmt.Sprint("early", i)))
		}
		assert.Equal(t, time.Minute, turn("late"), "a new host waits until an old one can be forgotten")
		for i := range 100 {
			turn(fmt.Sprint("later", i))
		}
		assert.Equal(t, 3*time.Hour, turn("paused.example"))
	})
}

func TestLimitersThatShareAStateShareTheLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		state := new(pacing.MemoryState)
		one := newRig(t, &pacing.Limiter{State: state})
		one.Set("*", "/*", fetchtest.Sequence(fetchtest.Throttled(time.Minute), fetchtest.Slow(5*time.Second, fetchtest.HTML("ok"))))
		two := newRig(t, &pacing.Limiter{State: state})
		two.transport.Base = one.Transport()

		one.get(a)
		var wg sync.WaitGroup
		wg.Go(func() { two.get(a, a, a) })
		wg.Go(func() { time.Sleep(61 * time.Second); one.get(a, a) })
		wg.Wait()
		assert.Equal(t, time.Minute, one.Log().Gaps()[0])
		assert.Equal(t, 1, one.Log().MaxInFlight())
	})
}
