//go:build unix

package statetest

import (
	"bytes"
	"crypto/rand"
	"math"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/internal/need"
	"github.com/botiquette/botiquette/pacing"
	"github.com/botiquette/botiquette/robots"
)

func TestContract(t *testing.T) {
	for name, start := range map[string]func(*testing.T) kind{
		"memory": func(*testing.T) kind { return inMemory },
		"SQLite": func(*testing.T) kind { return inSQLite },
		"Redis":  func(t *testing.T) kind { return inRedis(t, connect(t, need.Redis(t))) },
		"Sentinel": func(t *testing.T) kind {
			sentinel, _, _ := startSentinel(t)
			return inRedis(t, redis.NewFailoverClient(&redis.FailoverOptions{
				MasterName: "bots", SentinelAddrs: []string{sentinel.Addr},
				SentinelPassword: sentinel.Password, Password: sentinel.Password,
			}))
		},
		"Cluster": func(t *testing.T) kind {
			node := startCluster(t)[0]
			return inRedis(t, redis.NewClusterClient(&redis.ClusterOptions{Addrs: []string{node.Addr}, Password: node.Password}))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run := start(t)
			for _, term := range contract {
				if !term.leases || name != "memory" {
					t.Run(term.name, func(t *testing.T) {
						run(t, func(t *testing.T, s store) { term.check(caller{t, s}) })
					})
				}
			}
		})
	}
}

// A caller makes calls that must not fail.
type caller struct {
	*testing.T
	store
}

func must[T any](v T, err error) func(caller) T {
	return func(c caller) T {
		c.Helper()
		require.NoError(c, err)
		return v
	}
}

func (c caller) take(k pacing.Claim) pacing.Wait   { return must(c.Take(c.Context(), k))(c) }
func (c caller) depart(k pacing.Claim) pacing.Wait { return must(c.Depart(c.Context(), k))(c) }
func (c caller) renew(k pacing.Claim) bool         { return must(c.Renew(c.Context(), k))(c) }
func (c caller) release(k pacing.Claim)            { require.NoError(c, c.Release(c.Context(), k)) }
func (c caller) pause(n string, d time.Duration)   { require.NoError(c, c.Pause(c.Context(), n, d)) }
func (c caller) redeem(key string) bool            { return must(c.Redeem(c.Context(), key))(c) }
func (c caller) excluded(host string) bool         { return must(c.Excluded(c.Context(), host))(c) }

func (c caller) reserve(key, id string, d time.Duration) time.Duration {
	return must(c.Reserve(c.Context(), key, id, d))(c)
}

func (c caller) grant(key, id string, d time.Duration) {
	require.NoError(c, c.Grant(c.Context(), key, id, d))
}

func (c caller) load(o robots.Origin) robots.Record {
	return must(c.LoadRobots(c.Context(), o, ""))(c)
}

func (c caller) lease(o robots.Origin, holder string) bool {
	return must(c.LeaseRobots(c.Context(), o, holder, time.Minute))(c)
}

func (c caller) save(o robots.Origin, holder string, data []byte) bool {
	return must(c.SaveRobots(c.Context(), o, holder, data, time.Hour))(c)
}

const lease = 12 * time.Second

func claim(host string, limit, global pacing.Limit) pacing.Claim {
	limit.Burst, global.Burst = max(limit.Burst, 1), max(global.Burst, 1)
	return pacing.Claim{ID: rand.Text(), Lease: lease, Key: host, Host: host, Limit: limit, Global: global}
}

func wait(reason pacing.Reason, d time.Duration) pacing.Wait {
	return pacing.Wait{Reason: reason, For: d}
}

var (
	none    pacing.Limit
	oneSlot = pacing.Limit{Concurrent: 1}
	slow    = pacing.Limit{Every: 4 * time.Second}
	shop    = robots.Origin{Scheme: "https", Host: "shop.example"}
)

var contract = []struct {
	name   string
	leases bool // slots in memory end with their process, and so have none
	check  func(caller)
}{
	{name: "a burst is followed by the pace", check: func(c caller) {
		limit := pacing.Limit{Every: 4 * time.Second, Burst: 2}
		assert.Zero(c, c.take(claim("a", limit, none)))
		assert.Zero(c, c.take(claim("a", limit, none)))
		c.pass(time.Second)
		assert.Equal(c, wait(pacing.HostRate, 3*time.Second), c.take(claim("a", limit, none)))
		assert.Zero(c, c.take(claim("b", limit, none)))
		c.pass(3 * time.Second)
		assert.Zero(c, c.take(claim("a", limit, none)))
	}},
	{name: "a refusal spends nothing", check: func(c caller) {
		global := pacing.Limit{Every: time.Second}
		assert.Zero(c, c.take(claim("a", slow, global)))
		assert.Equal(c, wait(pacing.GlobalRate, time.Second), c.take(claim("b", slow, global)))
		assert.Equal(c, wait(pacing.HostRate, 4*time.Second), c.take(claim("a", slow, global)))
		c.pass(time.Second)
		assert.Equal(c, wait(pacing.HostRate, 3*time.Second), c.take(claim("a", slow, global)))
		assert.Zero(c, c.take(claim("b", slow, global)))
	}},
	{name: "slots are held until they are released", check: func(c caller) {
		first := claim("a", oneSlot, oneSlot)
		assert.Zero(c, c.take(first))
		assert.Equal(c, wait(pacing.HostBusy, 0), c.take(claim("a", oneSlot, oneSlot)))
		assert.Equal(c, wait(pacing.GlobalBusy, 0), c.take(claim("b", oneSlot, oneSlot)))
		c.release(first)
		assert.Zero(c, c.take(claim("a", oneSlot, oneSlot)))
	}},
	{name: "arrivals are spaced however the dials fall", check: func(c caller) {
		global := pacing.Limit{Every: time.Second}
		a, b := claim("a", slow, global), claim("b", slow, global)
		assert.Zero(c, c.take(a))
		c.pass(time.Second)
		assert.Zero(c, c.take(b))
		assert.Zero(c, c.depart(b))
		assert.Equal(c, wait("", time.Second), c.depart(a))
		c.pass(4 * time.Second)
		assert.Equal(c, wait(pacing.HostRate, time.Second), c.take(claim("a", slow, global)))
	}},
	{name: "a pause holds its host or group and never shrinks", check: func(c caller) {
		admitted, member := claim("a", none, none), claim("b", none, none)
		assert.Zero(c, c.take(admitted))
		c.pause("a", 5*time.Second)
		c.pause("a", time.Second)
		assert.Equal(c, wait(pacing.Paused, 5*time.Second), c.depart(admitted))
		aside := claim("a", none, none)
		aside.Key = "a aside"
		assert.Equal(c, wait(pacing.Paused, 5*time.Second), c.take(aside))
		member.Group = "group"
		c.pause("group", 365*24*time.Hour)
		c.pass(5 * time.Second)
		assert.Zero(c, c.take(aside))
		assert.Equal(c, wait(pacing.Paused, 365*24*time.Hour-5*time.Second), c.take(member))
	}},
	{name: "a Crawl-delay runs before and after its request", check: func(c caller) {
		delayed := claim("a", none, none)
		delayed.Delay = time.Minute
		assert.Zero(c, c.take(claim("a", none, none)))
		c.pass(20 * time.Second)
		assert.Equal(c, wait(pacing.CrawlDelay, 40*time.Second), c.take(delayed))
		c.pass(40 * time.Second)
		assert.Zero(c, c.take(delayed))
		assert.Equal(c, wait(pacing.CrawlDelay, time.Minute), c.take(claim("a", none, none)))
	}},
	{name: "extreme limits neither overflow nor vanish", check: func(c caller) {
		yearly := pacing.Limit{Every: 365 * 24 * time.Hour, Burst: 100}
		for range 100 {
			require.Zero(c, c.take(claim("a", yearly, none)))
		}
		assert.InDelta(c, yearly.Every, c.take(claim("a", yearly, none)).For, float64(time.Millisecond))
		free := pacing.Limit{Every: 1, Burst: math.MaxInt32, Concurrent: math.MaxInt32}
		assert.Zero(c, c.take(claim("b", free, free)))
		assert.Zero(c, c.take(claim("b", free, free)))
		assert.Zero(c, c.reserve("k", "first", math.MaxInt64))
		assert.Greater(c, c.reserve("k", "second", time.Hour), 100*yearly.Every)
	}},
	{name: "of many at once only the allowed win", check: func(c caller) {
		var taken, reserved, leased, redeemed atomic.Int32
		count := func(n *atomic.Int32, won bool, err error) {
			if assert.NoError(c, err) && won {
				n.Add(1)
			}
		}
		c.grant("k", "failure", time.Hour)
		var wg sync.WaitGroup
		for range 40 {
			wg.Go(func() {
				w, err := c.Take(c.Context(), claim("a", pacing.Limit{Concurrent: 3}, none))
				count(&taken, w.Reason == "", err)
				left, err := c.Reserve(c.Context(), "k", rand.Text(), time.Hour)
				count(&reserved, left == 0, err)
				won, err := c.LeaseRobots(c.Context(), shop, rand.Text(), time.Hour)
				count(&leased, won, err)
				won, err = c.Redeem(c.Context(), "k")
				count(&redeemed, won, err)
			})
		}
		wg.Wait()
		assert.Equal(c, []int32{3, 1, 1, 1}, []int32{taken.Load(), reserved.Load(), leased.Load(), redeemed.Load()})
	}},

	{name: "a repeated call costs nothing more", leases: true, check: func(c caller) {
		limit := pacing.Limit{Every: time.Hour, Burst: 3, Concurrent: 2}
		first := claim("a", limit, limit)
		for range 3 {
			assert.Zero(c, c.take(first))
		}
		assert.Zero(c, c.take(claim("a", limit, limit)))
		c.release(first)
		c.release(first)
		limit.Concurrent = 1
		assert.Equal(c, wait(pacing.HostBusy, 0), c.take(claim("a", limit, limit)))
	}},
	{name: "a dead worker's slots free themselves", leases: true, check: func(c caller) {
		dead, next := claim("a", oneSlot, oneSlot), claim("a", oneSlot, oneSlot)
		assert.Zero(c, c.take(dead))
		c.pass(lease - time.Second)
		assert.True(c, c.renew(dead))
		c.pass(lease - time.Second)
		assert.Equal(c, wait(pacing.HostBusy, 0), c.take(next))
		assert.Equal(c, wait(pacing.GlobalBusy, 0), c.take(claim("b", oneSlot, oneSlot)))
		c.pass(time.Second)
		assert.Zero(c, c.take(next))

		assert.False(c, c.renew(dead))
		assert.Equal(c, wait(pacing.HostBusy, 0), c.depart(dead))
		c.release(dead)
		assert.True(c, c.renew(next))
	}},

	{name: "a revisit floor has one holder", check: func(c caller) {
		key := "https://shop.example/" + strings.Repeat("\x00{é}", 5000)
		assert.Zero(c, c.reserve(key, "first", 24*time.Hour))
		c.pass(time.Hour)
		assert.Equal(c, 23*time.Hour, c.reserve(key, "second", time.Hour))
		assert.Equal(c, 23*time.Hour, c.reserve(key, "second", 0))
		assert.Zero(c, c.reserve(key+"2", "second", time.Hour))
		assert.Zero(c, c.reserve(key, "first", time.Minute))
		c.pass(time.Minute)
		assert.Zero(c, c.reserve(key, "second", time.Hour))
		assert.Zero(c, c.reserve(key, "second", -time.Second))
		assert.Zero(c, c.reserve(key, "third", time.Hour))
	}},
	{name: "a grant is redeemed once", check: func(c caller) {
		assert.False(c, c.redeem("k"))
		c.grant("k", "first", time.Hour)
		c.grant("k", "first", time.Hour)
		assert.Zero(c, c.reserve("k", "other", time.Hour), "floors and grants have keys of their own")
		assert.True(c, c.redeem("k"))
		assert.False(c, c.redeem("k"))
		c.grant("k", "second", time.Hour)
		c.pass(time.Hour)
		assert.False(c, c.redeem("k"))
	}},
	{name: "grants do not pile up", check: func(c caller) {
		for i := range 70 {
			c.grant("k", strconv.Itoa(i), time.Hour)
		}
		for range 64 {
			require.True(c, c.redeem("k"))
		}
		assert.False(c, c.redeem("k"))
	}},
	{name: "an exclusion covers subdomains and lasts", check: func(c caller) {
		assert.Empty(c, must(c.Exclusions(c.Context()))(c))
		for _, domain := range []string{"shop.example", "::1", "a.example", "shop.example"} {
			require.NoError(c, c.SetExcluded(c.Context(), domain, true))
		}
		c.pass(2 * 365 * 24 * time.Hour)
		c.pause("a", time.Second) // a write, after which a store may sweep
		for host, want := range map[string]bool{
			"shop.example": true, "a.b.shop.example": true, "::1": true,
			"myshop.example": false, "example": false, "shop.example.org": false,
		} {
			assert.Equal(c, want, c.excluded(host), host)
		}
		assert.Equal(c, []string{"::1", "a.example", "shop.example"}, must(c.Exclusions(c.Context()))(c))
		require.NoError(c, c.SetExcluded(c.Context(), "shop.example", false))
		assert.False(c, c.excluded("shop.example"))
	}},

	{name: "a copy of robots.txt keeps every byte until it ends", check: func(c caller) {
		data := bytes.Repeat([]byte("\x00\xff\r\né'"), 140_000)
		assert.Zero(c, c.load(shop))
		assert.False(c, c.save(shop, "first", data), "without the lease")
		assert.True(c, c.lease(shop, "first"))
		assert.True(c, c.save(shop, "first", data))
		c.pass(59 * time.Minute)
		r := c.load(shop)
		assert.True(c, bytes.Equal(data, r.Data))
		assert.Equal(c, "first", r.Stamp)
		assert.Equal(c, 59*time.Minute, r.Age)
		assert.Equal(c, "first", must(c.LoadRobots(c.Context(), shop, "first"))(c).Stamp)
		assert.Zero(c, c.load(robots.Origin{Scheme: "http", Host: shop.Host}))
		c.pass(time.Minute)
		assert.Zero(c, c.load(shop))
	}},
	{name: "one holder fetches robots.txt", check: func(c caller) {
		renew := func(holder string, ttl time.Duration) bool {
			return must(c.RenewRobots(c.Context(), shop, holder, ttl))(c)
		}
		assert.True(c, c.lease(shop, "first"))
		assert.True(c, c.lease(shop, "first"))
		assert.False(c, renew("second", 0))
		assert.True(c, renew("first", time.Hour))
		c.pass(59 * time.Minute)
		assert.False(c, c.lease(shop, "second"))
		c.pass(time.Minute)
		assert.False(c, renew("first", time.Hour))
		assert.True(c, c.lease(shop, "second"))
		assert.False(c, c.save(shop, "first", []byte("late")))
		assert.True(c, renew("second", 0))
		assert.True(c, c.lease(shop, "third"))
		assert.True(c, c.save(shop, "third", nil))
		assert.Equal(c, "third", c.load(shop).Stamp)
		assert.True(c, c.lease(shop, "fourth"))
	}},
	{name: "forgetting takes every origin of one host", check: func(c caller) {
		port, sub := robots.Origin{Scheme: "http", Host: "shop.example:8080"}, robots.Origin{Scheme: "https", Host: "www.shop.example"}
		for _, o := range []robots.Origin{shop, port, sub} {
			require.True(c, c.lease(o, "first") && c.save(o, "first", []byte("rules")) && c.lease(o, "second"))
		}
		require.NoError(c, c.ForgetRobots(c.Context(), "shop.example"))
		assert.Zero(c, c.load(shop))
		assert.Zero(c, c.load(port))
		assert.False(c, c.save(port, "second", []byte("under way")))
		assert.Equal(c, "rules", string(c.load(sub).Data))
		assert.True(c, c.save(sub, "second", []byte("under way")))
	}},
}
