//go:build unix

package statetest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/internal/need"
	"github.com/botiquette/botiquette/internal/state"
)

func TestStoresAnswerAsMemoryDoes(t *testing.T) {
	t.Parallel()
	onRedis := inRedis(t, connect(t, need.Redis(t)))
	seen := map[state.Wait]bool{}
	for seed := range uint64(16) {
		var want, got []answer
		inMemory(t, func(t *testing.T, s store) { want = randomHistory(caller{t, s}, seed) })
		for name, run := range map[string]kind{"SQLite": inSQLite, "Redis": onRedis} {
			run(t, func(t *testing.T, s store) { got = randomHistory(caller{t, s}, seed) })
			for i := range want {
				require.Equal(t, want[i], got[i], "%s, seed %d, after %+v", name, seed, want[max(i-8, 0):i])
			}
		}
		for _, a := range want {
			seen[wait(a.reply.Wait, 0)] = true
		}
	}
	require.Len(t, seen, 12, "the calls must meet an admission and each reason to wait but a full store")
}

type answer struct {
	call  string
	reply state.Reply
}

// randomHistory sends every kind of operation, and returns the replies.
func randomHistory(c caller, seed uint64) (answers []answer) {
	r := rand.New(rand.NewPCG(seed, 0))
	ticks := func(choices ...int) time.Duration {
		return 125 * time.Millisecond * time.Duration(choices[r.IntN(len(choices))])
	}
	one := func(in int) bool { return r.IntN(in) == 0 }
	limits := [state.Levels]state.Limit{
		{Every: ticks(0, 2, 8, 16), Burst: 1 + r.IntN(3), Concurrent: r.IntN(3), Jitter: ticks(0, 0, 3)},
		{Every: ticks(0, 2, 6), Burst: 1 + r.IntN(3), Concurrent: r.IntN(3), Jitter: ticks(0, 0, 0, 1)},
		{Every: ticks(0, 1, 4, 8), Burst: 1 + r.IntN(3), Concurrent: r.IntN(2) * (2 + r.IntN(4)), Jitter: ticks(0, 0, 2)},
	}
	do := func(op state.Op) state.Reply {
		reply, claim := c.do(op), op.Claim
		op.Claim = nil
		answers = append(answers, answer{fmt.Sprintf("%+v %+v", op, claim), reply})
		return reply
	}

	var known []*state.Claim
	for i := range state.ID(400) {
		domain := string(rune('x' + r.IntN(2)))
		host := string(rune('a'+r.IntN(2))) + "." + domain
		switch n := r.IntN(40); {
		case n < 14:
			k := &state.Claim{ID: i + 1, Lease: ticks(20, 400), Host: host, Limiter: state.ID(1 + r.IntN(3)), Priority: r.IntN(4) / 3, Join: one(2), Prompt: one(3)}
			for level, name := range []string{host, domain, ""} {
				k.Buckets[level] = state.Bucket{Name: name, Limit: limits[level], Ahead: r.IntN(12) / 10, Others: one(3)}
			}
			if one(10) {
				k.Buckets[r.IntN(3)].Every = ticks(1, 40) // as after a change of policy
			}
			if host == "a.x" {
				k.Delay, k.NotBefore, k.Group = ticks(0, 12), ticks(0, 0, 0, 3), "b.y"
			}
			if one(4) {
				k.Visit = state.Visit{Key: host, Every: ticks(10, 60), Keep: time.Hour, Retry: one(5)}
			}
			if one(8) {
				k.Visit.Grant = domain
			}
			if do(state.Op{Kind: state.Peek, Claim: k}); do(state.Op{Kind: state.Take, Claim: k}).Reason == 0 || one(6) {
				known = append(known, k)
			}
		case n < 26 && len(known) > 0:
			at := r.IntN(len(known))
			kind := []state.Kind{state.Depart, state.Depart, state.Renew, state.Release, state.Release}[r.IntN(5)]
			do(state.Op{Kind: kind, Claim: known[at], Outcome: state.Outcome(r.IntN(5)), For: ticks(0, 0, 5)})
			if kind == state.Release && !one(5) {
				known = slices.Delete(known, at, at+1)
			}
		case n < 28:
			kind := []state.Kind{state.Pause, state.BackOff, state.Remind, state.Unpause}[r.IntN(4)]
			do(state.Op{Kind: kind, Name: host, For: ticks(1, 20), Age: ticks(0, 40)})
		case n == 28:
			do(state.Op{Kind: state.Grant, Name: domain, ID: i + 1})
			c.pass(ticks(1)) // so that no two grants end together
		case n == 29:
			do(state.Op{Kind: []state.Kind{state.Exclude, state.Include, state.Include, state.Include, state.Excluded, state.Exclusions}[r.IntN(6)], Name: domain})
		case n < 34:
			kinds := []state.Kind{state.LoadRobots, state.LeaseRobots, state.LeaseRobots, state.RenewRobots, state.SaveRobots, state.SaveRobots, state.ForgetRobots}
			do(state.Op{Kind: kinds[r.IntN(7)], Name: domain, Domain: domain, Origin: "https://" + domain, Holder: host, Priority: r.Int64N(2), For: ticks(0, 80, 800), Data: []byte(host)})
		default:
			c.pass(ticks(1, 1, 2, 5, 30))
		}
	}
	return answers
}
