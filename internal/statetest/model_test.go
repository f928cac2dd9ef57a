//go:build unix

package statetest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/internal/need"
	"github.com/botiquette/botiquette/pacing"
)

func TestStoresAnswerAsMemoryDoes(t *testing.T) {
	t.Parallel()
	onRedis := inRedis(t, connect(t, need.Redis(t)))
	seen := map[pacing.Reason]bool{}
	for seed := range uint64(12) {
		var want, got []answer
		inMemory(t, func(t *testing.T, s store) { want = randomCalls(caller{t, s}, seed) })
		for name, run := range map[string]kind{"SQLite": inSQLite, "Redis": onRedis} {
			run(t, func(t *testing.T, s store) { got = randomCalls(caller{t, s}, seed) })
			for i := range want {
				require.Equal(t, want[i], got[i], "%s, seed %d, after %v", name, seed, want[max(i-8, 0):i])
			}
		}
		for _, a := range want {
			seen[a.wait.Reason] = true
		}
	}
	require.Len(t, seen, 7, "the calls must meet a grant and each of six reasons to wait")
}

type answer struct {
	call string
	wait pacing.Wait
}

// randomCalls uses times that are exact in binary, since memory counts tokens in floats.
func randomCalls(c caller, seed uint64) (answers []answer) {
	const tick = 125 * time.Millisecond
	r := rand.New(rand.NewPCG(seed, 0))
	ticks := func(choices ...int) time.Duration { return tick * time.Duration(choices[r.IntN(len(choices))]) }
	host := pacing.Limit{Every: ticks(0, 2, 8, 16), Burst: 1 + r.IntN(3), Concurrent: r.IntN(3)}
	global := pacing.Limit{Every: ticks(0, 1, 4, 8), Burst: 1 + r.IntN(3), Concurrent: r.IntN(2) * (2 + r.IntN(4))}
	hostJitter, globalJitter := r.IntN(3) == 0, r.IntN(3) == 0

	var held []pacing.Claim
	for i := range 200 {
		name := string(rune('a' + r.IntN(4)))
		switch n := r.IntN(20); {
		case n < 7:
			k := claim(name, host, global)
			k.ID, k.Lease = strconv.Itoa(i), 24*time.Hour
			if name == "a" {
				k.Delay, k.Group = ticks(0, 12), "d"
			}
			if hostJitter {
				k.Limit.Jitter = ticks(1, 3)
			}
			if globalJitter {
				k.Global.Jitter = ticks(1, 2)
			}
			w := c.take(k)
			if answers = append(answers, answer{fmt.Sprintf("take %+v", k), w}); w.Reason == "" {
				held = append(held, k)
			}
		case n < 11 && len(held) > 0:
			k := held[r.IntN(len(held))]
			answers = append(answers, answer{"depart " + k.ID, c.depart(k)})
		case n < 13 && len(held) > 0:
			at := r.IntN(len(held))
			c.release(held[at])
			held = slices.Delete(held, at, at+1)
		case n == 13:
			c.pause(name, ticks(1, 20))
		default:
			c.pass(ticks(1, 1, 2, 5, 30))
		}
	}
	return answers
}
