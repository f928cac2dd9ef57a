package fetch_test

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/fetch/fetchtest"
	"github.com/botiquette/botiquette/robots"
)

func TestRedirectTargetIsCheckedAgainstItsOwnRobots(t *testing.T) {
	withBot(t, allowAll+"former_names: [OldBot]", func(t *testing.T, r *rig) {
		r.robots("User-agent: *", "Allow: /", "", "User-agent: oldbot", "Disallow: /private")
		r.Set("*", "/", fetchtest.Redirect(shop+"/private"))
		e := r.refused(fetch.RuleRobots, other)
		why, ok := errors.AsType[*robots.DisallowedError](&e)
		require.True(t, ok)
		assert.Equal(t, 5, why.Decision.Line)
		assert.ErrorContains(t, &e, "line 5")
		assert.Equal(t, []string{other + "/robots.txt", other + "/", shop + "/robots.txt"}, r.Log().URLs())
	})
}

func TestCrawlDelayCountsFromRobots(t *testing.T) {
	for rules, want := range map[string][]time.Duration{
		"": seconds(0, 30, 60), "robots: {max_crawl_delay: 10s}": seconds(0, 10, 20),
	} {
		withBot(t, allowAll+"pace: {host: {every: 1s, burst: 4}}\n"+rules, func(t *testing.T, r *rig) {
			r.robots("User-agent: *", "Crawl-delay: 30")
			r.get(shop, shop)
			assert.Equal(t, want, r.Log().Offsets())
		})
	}
}

func TestCrawlDelayCountsFromRobotsOnAnotherHost(t *testing.T) {
	withBot(t, allowAll, func(t *testing.T, r *rig) {
		r.page("/robots.txt", fetchtest.Redirect(other+"/robots.txt"))
		r.Set("*", "/robots.txt", fetchtest.Slow(5*time.Second, fetchtest.Text("User-agent: *", "Crawl-delay: 30")))
		r.get(shop)
		assert.Equal(t, seconds(0, 0, 35), r.Log().Offsets())
	})
}

func TestLongCrawlDelayIsARefusalThatSaysWhen(t *testing.T) {
	withBot(t, allowAll, func(t *testing.T, r *rig) {
		r.robots("User-agent: *", "Crawl-delay: 3600")
		for range 2 {
			wait := time.Until(r.refused(fetch.RuleWait, shop).RetryAt)
			assert.Equal(t, time.Hour, wait)
			time.Sleep(wait)
			r.get(shop)
		}
		assert.Equal(t, seconds(0, 3600, 7200), r.Log().Offsets())
	})
}

func TestCrawlDelayThatOutlastsRobotsIsRefused(t *testing.T) {
	withBot(t, allowAll+"robots: {refresh: 2m}", func(t *testing.T, r *rig) {
		r.robots("User-agent: *", "Crawl-delay: 120")
		r.refused(fetch.RuleWait, shop)
		assert.Len(t, r.Log(), 1)
	})
}

func TestRobotsThatRunsOutInTheQueueIsReadAgain(t *testing.T) {
	withBot(t, allowAll+"pace: {host: {every: 10m}}", func(t *testing.T, r *rig) {
		r.get(shop)
		time.Sleep(24*time.Hour - 15*time.Minute)
		r.get(shop)
		r.robots("User-agent: *", "Disallow: /")
		r.refused(fetch.RuleRobots, shop)
		assert.Equal(t, []string{"/robots.txt", "/", "/", "/robots.txt"}, r.Log().Paths())
		assert.Equal(t, 10*time.Minute, r.Log().Gaps()[2], "the turn was not spent")
	})
}

func TestQueueLongerThanRefreshStillMoves(t *testing.T) {
	withBot(t, allowAll+"robots: {refresh: 1m}\npace: {global: {every: 5s}}", func(t *testing.T, r *rig) {
		var wg sync.WaitGroup
		for i := range 50 {
			wg.Go(func() { r.get(fmt.Sprintf("https://s%d.example/", i)) })
		}
		wg.Wait()
		assert.Len(t, r.Log().Path("/"), 50)
		assert.LessOrEqual(t, len(r.Log()), 150)
	})
}

func TestForgetRobotsReachesWaitingRequests(t *testing.T) {
	withBot(t, allowAll+"pace: {host: {every: 1m}}", func(t *testing.T, r *rig) {
		r.get(shop)
		var wg sync.WaitGroup
		wg.Go(func() { r.refused(fetch.RuleRobots, shop) })
		synctest.Wait()
		r.robots("User-agent: *", "Disallow: /")
		require.NoError(t, r.bot.ForgetRobots(t.Context(), "www.shop.example"))
		wg.Wait()
		refusal(t, fetch.RuleRobots, r.bot.CheckRobots(t.Context(), get(t, shop, nil).URL))
		assert.Equal(t, []string{"/robots.txt", "/", "/robots.txt"}, r.Log().Paths())
	})
}

func TestVisitsShareRobotsUnlessThePolicySaysOtherwise(t *testing.T) {
	for refresh, want := range map[string]int{"24h": 1, "visit": 2} {
		withBot(t, allowAll+"robots: {refresh: "+refresh+"}", func(t *testing.T, r *rig) {
			for range 2 {
				v, _ := r.visit(fetch.VisitOptions{})
				v.get(shop, shop)
			}
			assert.Len(t, r.Log().Path("/robots.txt"), want)
			assert.Equal(t, time.Second, slices.Min(r.Log().Gaps()), "visits share the pace")
		})
	}
}

func TestRobotsRedirectsKeepThePolicy(t *testing.T) {
	const rules = "allow: [{path: /, every: 24h}, {path: /feed}]\nnever: [account]"
	for target, want := range map[string][]string{
		"/files/robots.txt":   {"/robots.txt", "/files/robots.txt", "/feed"},
		"/":                   {"/robots.txt", "/", "/feed"},
		"/password":           {"/robots.txt"},
		"/account/robots.txt": {"/robots.txt"},
	} {
		withBot(t, rules, func(t *testing.T, r *rig) {
			r.page("/robots.txt", fetchtest.Redirect(target))
			if _, err := r.try(t.Context(), shop+"/feed"); len(want) == 1 {
				refusal(t, fetch.RuleRobots, err)
			}
			if target == "/" {
				r.refused(fetch.RuleRevisit, shop)
			}
			assert.Equal(t, want, r.Log().Paths())
			assert.Equal(t, seconds(0, 1, 2)[:len(want)], r.Log().Offsets())
		})
	}
}

func TestOneVisitsHostsDoNotRefuseAnotherVisit(t *testing.T) {
	withBot(t, allowAll, func(t *testing.T, r *rig) {
		r.page("/robots.txt", fetchtest.Redirect(other+"/robots.txt"))
		narrow, _ := r.visit(fetch.VisitOptions{Hosts: []string{"shop.example"}})
		assert.Contains(t, narrow.refused(fetch.RuleRobots, shop).Detail, "other.example is not one of the visit's hosts")
		assert.Equal(t, []string{shop + "/robots.txt"}, r.Log().URLs())
		r.get(shop)
		assert.Equal(t, []string{shop + "/robots.txt", other + "/robots.txt", shop + "/"}, r.Log().URLs())
	})
}

func TestForgetRobotsReachesAVisitsOwnCopy(t *testing.T) {
	withBot(t, allowAll+"robots: {refresh: visit}", func(t *testing.T, r *rig) {
		r.get(shop)
		r.robots("User-agent: *", "Disallow: /")
		require.NoError(t, r.bot.ForgetRobots(t.Context(), shop))
		r.refused(fetch.RuleRobots, shop)
		r.refused(fetch.RuleRobots, shop)
		assert.Equal(t, []string{"/robots.txt", "/", "/robots.txt"}, r.Log().Paths())
	})
}

func TestAVisitThatMayNotFollowRobotsLeavesItToOthers(t *testing.T) {
	for _, target := range []string{other + "/robots.txt", other + "/shop/robots.txt"} {
		withFleet(t, allowAll, func(t *testing.T, r, elsewhere *rig) {
			r.page("/robots.txt", fetchtest.Redirect(target))
			narrow, _ := r.visit(fetch.VisitOptions{Hosts: []string{"shop.example"}})
			for range 3 {
				assert.Zero(t, narrow.refused(fetch.RuleRobots, shop).RetryAt, "waiting does not help")
			}
			assert.Equal(t, []string{shop + "/robots.txt"}, r.Log().URLs())
			assert.Nil(t, r.status(shop).Refusal)
			assert.Nil(t, elsewhere.status(shop).Refusal)
			r.get(shop)
			elsewhere.get(shop)
			assert.Len(t, r.Log().Host("other.example"), 1)
		})
	}
}

func TestRobotsTakesHalfOfMaxMemoryWithAMemoryStateToo(t *testing.T) {
	const bound = 16 << 20
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	for _, state := range []fetch.State{nil, fetch.NewMemoryState()} {
		bot, err := fetch.New(parse(t, allowAll), fetch.Config{State: state, MaxMemory: bound, AllowPrivate: true, Base: unlikeRobots{}})
		require.NoError(t, err)
		before := heap()
		for i := range 300 {
			require.NoError(t, bot.CheckRobots(t.Context(), &url.URL{Scheme: "https", Host: fmt.Sprint("h", i, ".example"), Path: "/"}))
		}
		assert.InDelta(t, 0.4, float64(heap()-before)/bound, 0.15)
		bot.CloseIdleConnections()
	}
}

// unlikeRobots gives each host 50 KB of rules that do not pack.
type unlikeRobots struct{}

func (unlikeRobots) RoundTrip(req *http.Request) (*http.Response, error) {
	text := bytes.NewBufferString("User-agent: *\n")
	for text.Len() < 50_000 {
		fmt.Fprintln(text, "Disallow: /"+rand.Text()+rand.Text()+rand.Text())
	}
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(text), Request: req}, nil
}
