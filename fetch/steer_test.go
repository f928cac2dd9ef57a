package fetch_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/fetch/fetchtest"
	"github.com/botiquette/botiquette/fetch/sqlitestate"
)

// withFleet runs test in fake time on two bots that share a SQLite file, as two processes would.
func withFleet(t *testing.T, rules string, test func(t *testing.T, service, operator *rig)) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "state.db")
		service := newRig(t, rules, fetch.Config{State: openFile(t, path)})
		test(t, service, rigOn(t, service.Web, rules, fetch.Config{State: openFile(t, path)}))
	})
}

func openFile(t *testing.T, path string) fetch.State {
	state, err := sqlitestate.Open(path)
	require.NoError(t, err)
	t.Cleanup(func() {
		synctest.Wait()
		assert.NoError(t, state.Close())
	})
	return state
}

func (r *rig) status(url string) fetch.Status {
	r.t.Helper()
	s, err := r.bot.Status(r.t.Context(), url)
	require.NoError(r.t, err)
	return s
}

// backlog queues a request for each URL, in order, and returns a function that ends those that are left.
func (r *rig) backlog(n int, url func(int) string) (stop func()) {
	ctx, cancel := context.WithCancel(r.t.Context())
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { _, _ = r.try(ctx, url(i)) })
		synctest.Wait()
	}
	return func() { cancel(); wg.Wait() }
}

func newHost(i int) string { return fmt.Sprintf("https://h%d.example/", i) }

func TestStatusSaysWhyAndWhenAndSpendsNothing(t *testing.T) {
	withFleet(t, storeRules+"deny: [/en]\npace: {host: {every: 5s}}", func(t *testing.T, r, operator *rig) {
		feed, start := shop+"/products.json", time.Now()
		r.robots("User-agent: *", "Disallow: /*?private")
		assert.Equal(t, fetch.Status{ReadyAt: start}, r.status(feed))
		assert.Empty(t, r.Log())

		r.get(feed)
		for _, r := range []*rig{r, operator} {
			assert.Equal(t, fetch.Status{
				ReadyAt: start.Add(10 * time.Second), WaitsFor: "the host's pace", RobotsFetched: start, RobotsExpires: start.Add(24 * time.Hour),
			}, r.status(shop))
			s := r.status(feed)
			assert.Equal(t, fetch.RuleRevisit, s.Refusal.Rule)
			assert.Equal(t, []time.Duration{time.Hour, time.Hour}, []time.Duration{time.Until(s.ReadyAt), time.Until(s.RevisitAt)})
			for path, rule := range map[string]fetch.Rule{"/x": fetch.RuleAllow, "/en": fetch.RuleDeny, "/?private": fetch.RuleRobots, "/meta.json": fetch.RuleFallback} {
				s := r.status(shop + path)
				assert.Equal(t, rule, s.Refusal.Rule)
				assert.Zero(t, s.ReadyAt)
				assert.Equal(t, start, s.RobotsFetched)
			}
		}

		r.page("/", fetchtest.Throttled(2*time.Hour))
		r.get(shop)
		s := operator.status(feed)
		assert.Equal(t, []time.Duration{2 * time.Hour, 2 * time.Hour}, []time.Duration{time.Until(s.ReadyAt), time.Until(s.PausedUntil)})
		require.NoError(t, operator.bot.Exclude(t.Context(), shop))
		assert.Equal(t, fetch.RuleExcluded, r.status(feed).Refusal.Rule)
		assert.Equal(t, seconds(0, 5, 10), r.Log().Offsets())

		_, err := r.bot.Status(t.Context(), "https://me:secret@shop.example:port")
		assert.NotContains(t, err.Error(), "secret")
	})
}

func TestACallerLearnsThatTheQueueIsTooLong(t *testing.T) {
	withBot(t, allowAll, func(t *testing.T, r *rig) {
		r.get(shop)
		defer r.backlog(100, func(int) string { return shop })()
		s, start := r.status(shop), time.Now()
		assert.Equal(t, 100, s.Queued)
		assert.Equal(t, 101*time.Second, time.Until(s.ReadyAt))

		_, err := r.try(fetch.WithMaxWait(t.Context(), time.Minute), shop)
		assert.Equal(t, s.ReadyAt, refusal(t, fetch.RuleWait, err).RetryAt)
		assert.Zero(t, time.Since(start))

		r.Set("*", "/*", fetchtest.Slow(20*time.Second, ok))
		_, err = r.try(fetch.WithMaxWait(t.Context(), 2*time.Second), other)
		assert.NoError(t, err, "the reply may take longer")
	})
}

func TestMaxWaitEndsAWaitForASlot(t *testing.T) {
	withBot(t, roomy, func(t *testing.T, r *rig) {
		r.page("/slow", fetchtest.Slow(20*time.Second, ok))
		defer r.backlog(1, func(int) string { return shop + "/slow" })()
		for _, most := range seconds(0, 3) {
			start := time.Now()
			_, err := r.try(fetch.WithMaxWait(t.Context(), most), shop)
			assert.True(t, refusal(t, fetch.RuleWait, err).RetryAt.After(time.Now()))
			assert.Equal(t, most, time.Since(start))
		}
	})
}

func TestALookUpPassesTheBacklog(t *testing.T) {
	const rules = allowAll + "pace: {host: {every: 1s}, global: {every: 1s}}"
	for name, c := range map[string]struct {
		backlog func(int) string
		lookUp  string
	}{
		"of its own host":           {func(int) string { return shop }, shop + "/look-up"},
		"of new hosts":              {newHost, shop + "/look-up"},
		"that holds its robots.txt": {newHost, newHost(99) + "look-up"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, elsewhere := range []bool{false, true} {
				withFleet(t, rules, func(t *testing.T, r, operator *rig) {
					defer r.backlog(100, c.backlog)()
					time.Sleep(2500 * time.Millisecond)
					asker, before := map[bool]*rig{false: r, true: operator}[elsewhere], len(r.Log())
					_, err := asker.try(fetch.WithPriority(t.Context(), 1), c.lookUp)
					require.NoError(t, err)
					assert.LessOrEqual(t, len(r.Log())-before, 3, "its robots.txt, one other while it waits for its host, and itself")
					r.Assert(r.bot.Policy())
				})
			}
		})
	}
}

func TestNewHostsAndKnownOnesTakeTurns(t *testing.T) {
	withBot(t, allowAll+"pace: {global: {every: 5s}}", func(t *testing.T, r *rig) {
		r.get(shop)
		defer r.backlog(200, newHost)()
		before := len(r.Log())
		r.get(shop + "/known")
		assert.LessOrEqual(t, len(r.Log())-before, 3)
		time.Sleep(500 * time.Second)
		assert.InDelta(t, 50, len(r.Log().Path("/")), 3)
	})
}

func TestUnpause(t *testing.T) {
	for _, path := range []string{"/", "/robots.txt"} {
		withFleet(t, allowAll, func(t *testing.T, r, operator *rig) {
			r.page(path, fetchtest.Sequence(fetchtest.Throttled(300*24*time.Hour), ok))
			_, _ = r.try(t.Context(), shop)
			time.Sleep(time.Minute)
			assert.True(t, fetch.Refused(r.within(time.Hour, shop)))
			require.NoError(t, operator.bot.Unpause(t.Context(), "www.shop.example"))
			time.Sleep(time.Second)
			assert.NoError(t, r.within(2*time.Second, shop))
		})
	}
	withBot(t, allowAll, func(t *testing.T, r *rig) {
		r.page("/", fetchtest.Sequence(fetchtest.Throttled(4*time.Minute), ok))
		time.AfterFunc(8*time.Second, func() { assert.NoError(t, r.bot.Unpause(t.Context(), shop)) })
		r.get(shop, shop)
		assert.Equal(t, seconds(0, 1, 8), r.Log().Offsets())
	})
}

func TestReloadJudgesWaitingRequestsAtOnce(t *testing.T) {
	withBot(t, allowAll+"pace: {host: {every: 1h}}", func(t *testing.T, r *rig) {
		visit, _ := r.visit(fetch.VisitOptions{})
		var wg sync.WaitGroup
		for _, path := range []string{"/a", "/denied", "/b", "/c"} {
			wg.Go(func() {
				if path == "/denied" {
					visit.refused(fetch.RuleDeny, shop+path)
				} else {
					r.get(shop + path)
				}
			})
			synctest.Wait()
		}
		time.Sleep(time.Second)
		assert.Error(t, r.bot.Reload(parse(t, allowAll+signed)), "it has no key")
		next := parse(t, allowAll+"deny: [/denied]\npace: {host: {every: 2s}}")
		next.Version = "2.0"
		require.NoError(t, r.bot.Reload(next))
		wg.Wait()
		assert.Equal(t, []string{"/robots.txt", "/a", "/b", "/c"}, r.Log().Paths())
		assert.Equal(t, seconds(0, 2, 4, 6), r.Log().Offsets())
		assert.Contains(t, r.Log()[1].Header.Get("User-Agent"), "/2.0")
	})
}

func TestALongerEveryCountsFromTheLastRequest(t *testing.T) {
	withFleet(t, "allow: [{path: /, every: 1h}, {path: /a}]", func(t *testing.T, r, _ *rig) {
		r.get(shop)
		time.Sleep(10 * time.Second)
		require.NoError(t, r.bot.Reload(parse(t, "allow: [{path: /, every: 1h}, {path: /a}]\npace: {host: {every: 1m}}")))
		r.get(shop + "/a")
		assert.Equal(t, seconds(1, 60), r.Log().Gaps())

		time.Sleep(3*time.Hour - time.Minute)
		require.NoError(t, r.bot.Reload(parse(t, "allow: [{path: /, every: 1d}]")))
		assert.Equal(t, 21*time.Hour, time.Until(r.refused(fetch.RuleRevisit, shop).RetryAt))
	})
}

func TestExcludeRefusesWaitersAtOnce(t *testing.T) {
	withFleet(t, allowAll+"pace: {host: {every: 1h}, global: {every: 1m}}", func(t *testing.T, r, _ *rig) {
		require.NoError(t, r.bot.CheckRobots(t.Context(), get(t, shop, nil).URL))
		var wg sync.WaitGroup
		for _, url := range []string{shop, shop, "https://new.shop.example"} {
			wg.Go(func() { r.refused(fetch.RuleExcluded, url) })
		}
		synctest.Wait()
		start := time.Now()
		require.NoError(t, r.bot.Exclude(t.Context(), shop))
		wg.Wait()
		assert.Zero(t, time.Since(start))
	})
}

func TestASiteMayHaveItsOwnPace(t *testing.T) {
	withBot(t, allowAll+"pace: {host: {burst: 2}, sites: {Shop.Example: {every: 10ms, burst: 1}, other.example: {every: 30s}}}", func(t *testing.T, r *rig) {
		r.get(shop, shop, other, "https://www.other.example", newHost(1), newHost(1))
		assert.Equal(t, seconds(0.01, 0.01, 0, 30, 30, 30, 0, 0, 1), r.Log().Gaps())
	})
}

func TestRestFollowsTheReplysDuration(t *testing.T) {
	withBot(t, allowAll+"pace: {host: {rest: 2}}", func(t *testing.T, r *rig) {
		r.page("/slow", fetchtest.SlowBody(3*time.Second, ok))
		r.get(shop+"/slow", shop, shop)
		assert.Equal(t, seconds(1, 9, 1), r.Log().Gaps())
	})
}

func TestFailuresInARowSlowAHostDown(t *testing.T) {
	for reply, want := range map[*fetchtest.Page][]time.Duration{
		new(fetchtest.Status(500)): seconds(1, 1, 1, 2, 4, 8, 16, 32, 32, 1),
		nil:                        seconds(1, 30, 30, 32, 34, 38, 46, 62, 62, 1),
	} {
		withBot(t, allowAll, func(t *testing.T, r *rig) {
			if r.page("/bad", fetchtest.Hung()); reply != nil {
				r.page("/bad", *reply)
			}
			for range 8 {
				_, _ = r.try(t.Context(), shop+"/bad")
			}
			r.get(shop, shop)
			assert.Equal(t, want, r.Log().Gaps())
		})
	}
}

func TestAnHourlyTickerGetsEveryRead(t *testing.T) {
	withBot(t, "allow: [{path: /, every: 1h}, {path: /a}]", func(t *testing.T, r *rig) {
		ticks := time.Tick(time.Hour)
		for range 72 {
			r.get(shop)
			<-ticks
		}
		r.Assert(r.bot.Policy())

		r.get(shop)
		time.Sleep(58 * time.Minute)
		defer r.backlog(1, func(int) string { return shop })()
		assert.NoError(t, r.within(time.Millisecond, shop+"/a"), "the early request holds no other path up")
	})
}

func TestAQueuedPageCausesNoRevisitRefusal(t *testing.T) {
	withBot(t, "allow: [{path: /, every: 1h}]\npace: {host: {every: 1m}}", func(t *testing.T, r *rig) {
		time.AfterFunc(10*time.Second, r.backlog(1, func(int) string { return shop }))
		assert.Nil(t, r.status(shop).Refusal)
		r.get(shop)
		assert.Len(t, r.Log().Path("/"), 1)
	})
}

// trickle sends 20 kB, a kilobyte at each gap.
func trickle(gaps ...time.Duration) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		for i := range 20 {
			w.Write(make([]byte, 1000))
			w.(http.Flusher).Flush()
			select {
			case <-time.After(gaps[min(i, len(gaps)-1)]):
			case <-req.Context().Done():
				return
			}
		}
	}
}

func TestASteadyDownloadMayOutlastTheTimeout(t *testing.T) {
	withBot(t, allowAll+"timeout: 5s\nmin_speed: 1kB/s", func(t *testing.T, r *rig) {
		r.page("/steady", trickle(time.Second))
		r.page("/stalled", trickle(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 6*time.Second, 0))
		r.page("/dripping", trickle(2*time.Second))
		r.get(shop + "/steady")
		for _, path := range []string{"/stalled", "/dripping"} {
			_, err := r.try(t.Context(), shop+path)
			assert.ErrorContains(t, err, "timeout", path)
		}
	})
}

func TestASitesWishesAboutUses(t *testing.T) {
	for lines, refusedUses := range map[string][]string{
		"Content-Signal: search=yes, ai-train=no": {"ai-train"},
		"Content-Usage: train-ai=n":               {"ai-train"},
		"Content-Usage: bots=n, search=y":         {"ai-input", "ai-train"},
		"Content-Signal: /private search=no":      nil,
	} {
		for _, use := range []string{"", "search", "ai-input", "ai-train"} {
			synctest.Test(t, func(t *testing.T) {
				r := newRig(t, allowAll+"uses: ["+use+"]", fetch.Config{})
				r.robots("User-agent: *", lines)
				if slices.Contains(refusedUses, use) {
					assert.Contains(t, r.refused(fetch.RuleUse, shop).Detail, "against "+use)
					assert.Empty(t, r.Log().Path("/"))
				} else {
					r.get(shop)
				}
			})
		}
	}
}

func TestEventsCarryTheContextAndTheBodysEnd(t *testing.T) {
	type key struct{}
	synctest.Test(t, func(t *testing.T) {
		var done []fetch.Event
		r := newRig(t, allowAll+"max_body: 1kB", fetch.Config{Observe: func(e fetch.Event) {
			assert.Equal(t, []any{"mine", "shop.example"}, []any{e.Context.Value(key{}), e.Host})
			if e.Kind == fetch.Done && e.Purpose == fetch.Page {
				done = append(done, e)
			}
		}})
		for _, page := range []http.Handler{fetchtest.Huge(700), fetchtest.Truncated(fetchtest.HTML("cut off")), fetchtest.Huge(5000), fetchtest.SlowBody(time.Hour, ok)} {
			r.page("/", page)
			_, _ = r.try(context.WithValue(t.Context(), key{}, "mine"), shop+":8443")
		}
		require.Len(t, done, 4)
		assert.Equal(t, []any{int64(700), nil}, []any{done[0].Bytes, done[0].Err})
		assert.ErrorIs(t, done[1].Err, io.ErrUnexpectedEOF)
		assert.ErrorAs(t, done[2].Err, new(*fetch.BodyTooLargeError))
		assert.True(t, errors.Is(done[3].Err, context.DeadlineExceeded), done[3].Err)
	})
}

func TestMaxWaitHoldsWhileRobotsIsFetched(t *testing.T) {
	withFleet(t, allowAll+"pace: {host: {every: 1m, concurrent: 3}}", func(t *testing.T, r, _ *rig) {
		hurried := fetch.WithMaxWait(t.Context(), 0)
		r.page("/robots.txt", fetchtest.Redirect("/en/robots.txt"))
		start := time.Now()
		_, err := r.try(hurried, shop)
		assert.Equal(t, start.Add(time.Minute), refusal(t, fetch.RuleWait, err).RetryAt)
		assert.Zero(t, time.Since(start))
		time.Sleep(time.Hour)
		assert.Equal(t, []string{"/robots.txt", "/en/robots.txt"}, r.Log().Paths(), "the fetch went on")

		var wg sync.WaitGroup
		for range 3 { // they share one look at the state's copy, which is no wait
			wg.Go(func() { assert.NoError(t, r.bot.CheckRobots(hurried, get(t, shop, nil).URL)) })
		}
		wg.Wait()
	})
}

func TestEachRetryHasTheWholeMaxWait(t *testing.T) {
	withBot(t, allowAll+"retries: 2", func(t *testing.T, r *rig) {
		r.page("/", fetchtest.Slow(6*time.Second, fetchtest.Status(502)))
		_, _ = r.try(fetch.WithMaxWait(t.Context(), 5*time.Second), shop)
		assert.Len(t, r.Log().Path("/"), 3)
	})
}

func TestBrokenPagesDoNotLengthenALaterBackOff(t *testing.T) {
	withBot(t, allowAll, func(t *testing.T, r *rig) {
		r.page("/broken", fetchtest.Status(500))
		r.page("/busy", fetchtest.Unavailable(0))
		r.get(slices.Repeat([]string{shop + "/broken"}, 8)...)
		r.get(shop + "/busy")
		assert.Equal(t, 6*time.Second, time.Until(r.status(shop).PausedUntil))
	})
}

func TestSteeringEndsAWaitOutsideTheQueue(t *testing.T) {
	exclude := func(r *rig) error { return r.bot.Exclude(r.t.Context(), other) }
	for name, c := range map[string]struct {
		path   string
		reply  http.Handler
		steer  func(*rig) error
		status int // or zero for a refusal
	}{
		"Exclude, a retry":      {"/", fetchtest.Status(500), func(r *rig) error { return r.bot.Exclude(r.t.Context(), shop) }, 500},
		"Reload, a retry":       {"/", fetchtest.Status(500), func(r *rig) error { return r.bot.Reload(parse(r.t, allowAll)) }, 500},
		"Exclude, robots.txt":   {"/robots.txt", fetchtest.Hung(), func(r *rig) error { return r.bot.Exclude(r.t.Context(), shop) }, 0},
		"Exclude, a redirect":   {"/", fetchtest.Redirect(other).With("Retry-After", "200"), exclude, 0},
		"Unpause, the redirect": {"/", fetchtest.Redirect(other).With("Retry-After", "200"), func(r *rig) error { return r.bot.Unpause(r.t.Context(), shop) }, 200},
	} {
		t.Run(name, func(t *testing.T) {
			withState(t, allowAll+"retries: 5", func(t *testing.T, r *rig) {
				r.get(other)
				r.page(c.path, c.reply)
				start := time.Now()
				time.AfterFunc(18*time.Second, func() { assert.NoError(t, c.steer(r)) })
				status, err := r.try(t.Context(), shop)
				if assert.Equal(t, c.status, status); c.status == 0 {
					refusal(t, fetch.RuleExcluded, err)
				}
				assert.Equal(t, 18*time.Second, time.Since(start))
			})
		})
	}
}

func TestStatusKnowsAPrivateAddress(t *testing.T) {
	for _, allowed := range []bool{false, true} {
		bot, err := fetch.New(parse(t, allowAll), fetch.Config{AllowPrivate: allowed})
		require.NoError(t, err)
		s, err := bot.Status(t.Context(), "http://127.0.0.1/")
		require.NoError(t, err)
		assert.Equal(t, !allowed, s.Refusal != nil && s.Refusal.Rule == fetch.RuleAddress)
	}
}

func TestReloadBindsTheRedirectsOfRobots(t *testing.T) {
	for _, patience := range seconds(90, 3600) { // with nobody waiting for it, too
		withBot(t, allowAll+"pace: {host: {every: 2m}}", func(t *testing.T, r *rig) {
			r.page("/robots.txt", fetchtest.Redirect("/private/robots.txt"))
			time.AfterFunc(100*time.Second, func() { assert.NoError(t, r.bot.Reload(parse(t, allowAll+"deny: [/private/*]"))) })
			assert.Error(t, r.within(patience, shop))
			time.Sleep(time.Hour)
			assert.Empty(t, r.Log().Path("/private/robots.txt"))
		})
	}
}

func TestStatusCallsADeadHostDead(t *testing.T) {
	withFleet(t, allowAll, func(t *testing.T, r, operator *rig) {
		r.page("/robots.txt", fetchtest.Dropped())
		_, err := r.try(t.Context(), shop)
		assert.ErrorAs(t, err, new(*fetch.UnreachableError))
		s := operator.status(shop)
		assert.Regexp(t, "^shop.example cannot be reached: ", s.Refusal.Detail)
		assert.Equal(t, time.Minute, time.Until(s.ReadyAt))
	})
}

func TestStatusNamesAnExclusionBeforeAnyOtherRule(t *testing.T) {
	for rule, rules := range map[fetch.Rule]string{
		fetch.RuleMethod: "methods: [HEAD]",
		fetch.RuleDeny:   "deny: [/page]",
		fetch.RuleWait:   "robots: {refresh: 1h}", // less than the Crawl-delay
	} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, allowAll+rules, fetch.Config{State: fetch.NewMemoryState()})
			r.robots("User-agent: *", "Crawl-delay: 7200")
			_ = r.bot.CheckRobots(t.Context(), get(t, shop, nil).URL)
			require.Equal(t, rule, r.status(shop+"/page").Refusal.Rule)
			require.NoError(t, r.bot.Exclude(t.Context(), shop))
			assert.Equal(t, fetch.RuleExcluded, r.status(shop+"/page").Refusal.Rule, rule)
		})
	}
}
