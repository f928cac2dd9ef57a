//go:build unix

package redisstate_test

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/botiquette/botiquette/fetch/redisstate"
	"github.com/botiquette/botiquette/internal/need"
	"github.com/botiquette/botiquette/pacing"
	"github.com/botiquette/botiquette/robots"
)

func TestMain(m *testing.M) {
	logging.Disable()
	goleak.VerifyTestMain(m)
}

func open(t testing.TB, url string) *redisstate.State {
	state, err := redisstate.Open(url)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, state.Close()) })
	return state
}

func connect(t testing.TB, server *need.RedisServer) *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: server.Addr, Password: server.Password})
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func claim(host string) pacing.Claim {
	limit := pacing.Limit{Burst: 1, Concurrent: 1}
	return pacing.Claim{ID: rand.Text(), Lease: time.Hour, Key: host, Host: host, Limit: limit, Global: limit}
}

func take(t *testing.T, state *redisstate.State, c pacing.Claim) pacing.Wait {
	t.Helper()
	w, err := state.Take(t.Context(), c)
	require.NoError(t, err)
	return w
}

// fill writes a key of each kind.
func fill(t *testing.T, state *redisstate.State) {
	ctx, origin := t.Context(), robots.Origin{Scheme: "https", Host: "shop.example"}
	take(t, state, claim("shop.example"))
	require.NoError(t, state.Pause(ctx, "paused.example", time.Hour))
	require.NoError(t, state.Grant(ctx, "https://shop.example /meta.json", "id", time.Hour))
	require.NoError(t, state.SetExcluded(ctx, "excluded.example", true))
	_, err := state.Reserve(ctx, "https://shop.example/", "id", time.Hour)
	require.NoError(t, err)
	_, err = state.LeaseRobots(ctx, origin, "id", time.Minute)
	require.NoError(t, err)
	_, err = state.SaveRobots(ctx, origin, "id", []byte("rules"), time.Hour)
	require.NoError(t, err)
}

func TestEveryKeyButTheExclusionsExpires(t *testing.T) {
	server := need.Redis(t)
	fill(t, open(t, server.URL()+"?prefix=bots"))
	client := connect(t, server)
	keys := client.Keys(t.Context(), "*").Val()
	assert.Len(t, keys, 9)
	for _, key := range keys {
		assert.NotContains(t, key, "example")
		switch ttl := client.PTTL(t.Context(), key).Val(); key {
		case "{bots}:exclusions":
			assert.EqualValues(t, -1, ttl)
		case "{bots}:clock":
			assert.Greater(t, ttl, 366*24*time.Hour, "it must outlast the longest pause")
		case "{bots}:v1:global":
			assert.InDelta(t, 10*time.Minute, ttl, float64(time.Minute))
		default:
			assert.True(t, strings.HasPrefix(key, "{bots}:v1:"), key)
			assert.InDelta(t, time.Hour, ttl, float64(time.Minute), key)
		}
	}
}

func TestPrefixesKeepFleetsApart(t *testing.T) {
	server := need.Redis(t)
	assert.Zero(t, take(t, open(t, server.URL()), claim("a")))
	assert.Zero(t, take(t, open(t, server.URL()+"/0?prefix=other"), claim("a")))
	assert.NotZero(t, take(t, open(t, server.URL()+"?prefix=botiquette"), claim("a")))
}

// repeating sends each run of the script twice and drops the first reply, as
// go-redis does when a connection breaks.
type repeating struct{ redis.UniversalClient }

func (r repeating) EvalSha(ctx context.Context, sha string, keys []string, args ...any) *redis.Cmd {
	r.UniversalClient.EvalSha(ctx, sha, keys, args...)
	return r.UniversalClient.EvalSha(ctx, sha, keys, args...)
}

func TestResentCallsCountOnce(t *testing.T) {
	state, err := redisstate.New(repeating{connect(t, need.Redis(t))}, "")
	require.NoError(t, err)
	ctx := t.Context()
	require.NoError(t, state.Ping(ctx))

	c := claim("a")
	c.Limit.Every, c.Limit.Burst = time.Hour, 2
	for _, want := range []pacing.Reason{"", "", pacing.HostRate} {
		c.ID = rand.Text()
		assert.Equal(t, want, take(t, state, c).Reason)
		require.NoError(t, state.Release(ctx, c))
	}

	require.NoError(t, state.Grant(ctx, "k", "first", time.Hour))
	require.NoError(t, state.Grant(ctx, "k", "second", time.Hour))
	for _, want := range []bool{true, true, false} {
		granted, err := state.Redeem(ctx, "k")
		require.NoError(t, err)
		assert.Equal(t, want, granted)
		require.NoError(t, state.Grant(ctx, "k", "first", time.Hour)) // a copy that comes late
	}
}

func TestATakeThatItsReleaseOvertookHoldsNoSlot(t *testing.T) {
	state, late := open(t, need.Redis(t).URL()), claim("a")
	require.NoError(t, state.Release(t.Context(), late))
	assert.NotZero(t, take(t, state, late))
	assert.Zero(t, take(t, state, claim("a")))
}

func TestAClockThatJumpsBackLengthensNoWait(t *testing.T) {
	server := need.Redis(t)
	state, client := open(t, server.URL()), connect(t, server)
	day := (24 * time.Hour).Microseconds()
	require.NoError(t, client.Set(t.Context(), "{botiquette}:clock", fmt.Sprintf("1 %d 0", time.Now().UnixMicro()+day), 0).Err())
	require.NoError(t, state.Pause(t.Context(), "a", time.Hour))
	first, second := take(t, state, claim("a")).For, take(t, state, claim("a")).For
	assert.InDelta(t, time.Hour, first, float64(time.Minute))
	assert.Less(t, second, first, "time must go on")
}

func TestANewerOrForeignFormatIsLeftAlone(t *testing.T) {
	server := need.Redis(t)
	state, client := open(t, server.URL()), connect(t, server)
	for clock, want := range map[string]string{"2 anything": "newer version of botiquette (format 2", "noon": "corrupt", "1 2": "corrupt"} {
		require.NoError(t, client.Set(t.Context(), "{botiquette}:clock", clock, 0).Err())
		assert.ErrorContains(t, state.Ping(t.Context()), want)
		assert.ErrorContains(t, state.Pause(t.Context(), "a", time.Hour), want)
		assert.Equal(t, clock, client.Get(t.Context(), "{botiquette}:clock").Val())
		assert.EqualValues(t, 1, client.DBSize(t.Context()).Val())
	}
}

func TestACorruptKeyFailsOnlyItsOwnCalls(t *testing.T) {
	server := need.Redis(t)
	state, client, ctx := open(t, server.URL()), connect(t, server), t.Context()
	require.NoError(t, state.Pause(ctx, "bad", time.Hour))
	key := client.Keys(ctx, "*:pace:*").Val()[0]
	for _, junk := range []string{"", "junk", "\x9a\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01", "\x9a\xa1a\x01\x01\x01\x01\x01\x01\x01\x90\x90"} {
		require.NoError(t, client.Set(ctx, key, junk, 0).Err())
		var wg sync.WaitGroup
		for range 20 {
			wg.Go(func() { assert.ErrorContains(t, state.Pause(ctx, "bad", time.Hour), key+" is corrupt") })
			wg.Go(func() { assert.NoError(t, state.Pause(ctx, "good", time.Hour)) })
		}
		wg.Wait()
		assert.Equal(t, junk, client.Get(ctx, key).Val())
	}
}

func TestARedisThatCannotWriteGrantsNothing(t *testing.T) {
	server := need.Redis(t)
	state, client, ctx := open(t, server.URL()+"?max_retries=-1"), connect(t, server), t.Context()
	for option, want := range map[string]string{"maxmemory": "OOM", "min-replicas-to-write": "NOREPLICAS"} {
		require.NoError(t, client.ConfigSet(ctx, option, "1").Err())
		_, err := state.Take(ctx, claim("a"))
		assert.ErrorContains(t, err, want)
		require.NoError(t, client.ConfigSet(ctx, option, "0").Err())
	}
	require.NoError(t, client.ScriptFlush(ctx).Err())
	assert.Zero(t, take(t, state, claim("a")))
}

func TestAStalledRedisHoldsNoCallerPastItsDeadline(t *testing.T) {
	server := need.Redis(t)
	state := open(t, server.URL())
	require.NoError(t, state.Ping(t.Context()))
	resume := server.Stall()
	for range 5 {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		err := state.Ping(ctx)
		cancel()
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		assert.ErrorContains(t, err, "Redis does not answer")
	}
	resume()
	assert.NoError(t, state.Ping(t.Context()))
}

func TestManyLargeCallsGetTheirOwnReplies(t *testing.T) {
	state, ctx := open(t, need.Redis(t).URL()), t.Context()
	var wg sync.WaitGroup
	for i := range 1000 {
		wg.Go(func() {
			origin := robots.Origin{Scheme: "https", Host: fmt.Sprint(i, ".example")}
			data := strings.Repeat(origin.Host, i)
			_, leaseErr := state.LeaseRobots(ctx, origin, "id", time.Hour)
			_, saveErr := state.SaveRobots(ctx, origin, "id", []byte(data), time.Hour)
			r, err := state.LoadRobots(ctx, origin, "")
			assert.NoError(t, errors.Join(leaseErr, saveErr, err))
			assert.True(t, data == string(r.Data), origin)
		})
	}
	wg.Wait()
}

func TestTLS(t *testing.T) {
	server := need.Redis(t)
	front := httptest.NewUnstartedServer(nil) // for its certificate
	front.StartTLS()
	front.Close()
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: front.TLS.Certificates})
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if back, err := net.Dial("tcp", server.Addr); err == nil {
				go func() { _, _ = io.Copy(back, client); _ = back.Close() }()
				go func() { _, _ = io.Copy(client, back); _ = client.Close() }()
			}
		}
	}()
	url := "rediss://:" + server.Password + "@" + listener.Addr().String()
	assert.NoError(t, open(t, url+"?skip_verify=true").Ping(t.Context()))
	assert.ErrorContains(t, open(t, url+"?max_retries=-1&dialer_retries=1").Ping(t.Context()), "certificate")
}

func TestNoErrorHoldsAPassword(t *testing.T) {
	for url, want := range map[string]string{
		"redis://:hunter2@host:port":                        "percent-encode",
		"redis://:hunter%2@host":                            "percent-encode",
		"redis://user:hunter2/x@host":                       "percent-encode",
		"redis://user:42/hunter2@host":                      "percent-encode",
		"redis://user:42?hunter2@host":                      "percent-encode",
		"redis://user:42#hunter2@host":                      "percent-encode",
		"redis:hunter2@host":                                "percent-encode",
		"http://:hunter2@host":                              "not like redis://",
		"redis://host?master_name=m&password=a&hunter2":     "percent-encode",
		"redis://:hunter2@host/zero":                        "invalid database number",
		"redis://:hunter2@host?colour=red":                  "unexpected option: colour",
		"redis://:hunter2@host?cluster=true&read_only=true": "only the master",
		"redis://host?master_name=m&route_randomly=true":    "only the master",
		"redis://:hunter2@host?prefix={a}":                  "brace",
	} {
		_, err := redisstate.Open(url)
		if assert.ErrorContains(t, err, want, url) {
			assert.NotContains(t, err.Error(), "hunter")
		}
	}
	err := open(t, "redis://:hunter2@"+need.Redis(t).Addr).Ping(t.Context())
	require.ErrorContains(t, err, "WRONGPASS")
	assert.NotContains(t, err.Error(), "hunter")
}
