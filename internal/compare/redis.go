package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-redis/redis_rate/v10"
	"github.com/redis/go-redis/v9"

	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/fetch/redisstate"
	"github.com/botiquette/botiquette/pacing"
)

// redisAdmissions counts an admission and its release, under the limits of a host, its
// domain and the bot, against one call of redis_rate on one bucket.
func redisAdmissions() (rows []row) {
	for _, c := range []struct {
		callers      int
		disk, target string
		options      []string
	}{
		{32, "no disk", "≥ 0.4", nil},
		{32, "appendfsync always", "≥ 0.4", []string{"--appendonly", "yes", "--appendfsync", "always"}},
		{8, "no disk", "", nil},
		{1, "no disk", "≥ 0.3", nil},
	} {
		address, stop := startRedis(c.options...)
		client := redis.NewClient(must(redis.ParseURL(address + "?context_timeout_enabled=true&pool_size=32")))
		state := must(redisstate.Open(address))
		peer, shares := beside(c.callers, allowing(redis_rate.NewLimiter(client)), admitting(state))
		check(errors.Join(client.Close(), state.Close()))
		stop()
		rows = append(rows, row{
			fmt.Sprintf("Redis admissions as a share of redis_rate's calls, %d at once, %s", c.callers, c.disk), c.target,
			fmt.Sprintf("%.2f (%.0f a second)", shares[0], shares[0]*peer), fmt.Sprintf("redis_rate %.0f a second", peer),
		})
	}
	return rows
}

// Both sides go round the same hosts, under limits that refuse nothing.
var hostTurn atomic.Int64

func nextHost() string { return strconv.FormatInt(hostTurn.Add(1)%1000, 10) + ".example" }

func allowing(limiter *redis_rate.Limiter) func() error {
	return func() error {
		result, err := limiter.Allow(context.Background(), nextHost(), redis_rate.PerSecond(10_000))
		if err == nil && result.Allowed == 0 {
			return errors.New("redis_rate refused a call")
		}
		return err
	}
}

func admitting(s fetch.State) func() error {
	limiter := &pacing.Limiter{
		Host:   pacing.Limit{Every: 100 * time.Microsecond, Burst: 10_000, Concurrent: 32},
		Global: pacing.Limit{Every: time.Microsecond, Burst: 10_000, Concurrent: 64},
		State:  s,
	}
	return func() error {
		release, err := limiter.Wait(context.Background(), nextHost())
		if err == nil {
			release()
		}
		return err
	}
}

// startRedis starts a server on loopback and returns its URL.
func startRedis(options ...string) (address string, stop func()) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	check(listener.Close())
	dir, password := must(os.MkdirTemp("", "redis")), rand.Text()
	server := exec.Command("redis-server", append([]string{
		"--bind", "127.0.0.1", "--port", port, "--requirepass", password, "--dir", dir, "--save", "",
	}, options...)...)
	log := must(server.StdoutPipe())
	check(server.Start())
	for lines := bufio.NewScanner(log); !strings.Contains(lines.Text(), "Ready to accept connections"); {
		if !lines.Scan() {
			check(errors.New("redis-server did not start"))
		}
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return "redis://:" + password + "@127.0.0.1:" + port, func() {
		check(server.Process.Kill())
		_ = server.Wait() // which reports the kill
		check(os.RemoveAll(dir))
	}
}
