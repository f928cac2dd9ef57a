package redisstate

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/botiquette/botiquette/internal/state"
)

// batchTimeout is how long a stalled Redis holds a request up.
const batchTimeout = 3500 * time.Millisecond

// run sends calls as one run of the script.
func (s *State) run(calls []*state.Call) error {
	ctx, cancel := context.WithTimeout(context.Background(), batchTimeout)
	defer cancel()
	if err := s.inspect(ctx); err != nil {
		return err
	}

	b := batch{State: s, keys: []string{s.tag + "clock", s.tag + "exclusions", s.tag + "v1:stepped"}}
	ops, script := make([]any, len(calls)), claimsScript
	for i, c := range calls {
		if ops[i] = b.arguments(&c.Op); c.Claim == nil {
			script = wholeScript
		}
	}
	var packed bytes.Buffer
	if err := pack(msgpack.NewEncoder(&packed), ops); err != nil {
		return err
	}
	slices.Sort(b.keys[3:])

	replies, err := script().Run(ctx, s.client, slices.Compact(b.keys), packed.Bytes()).Slice()
	if err == nil && len(replies) != len(calls) {
		err = fmt.Errorf("there were %d replies to %d calls", len(replies), len(calls))
	}
	if err != nil {
		return err
	}
	for i, c := range calls {
		c.Reply, c.Err = readReply(c.Kind, replies[i])
	}
	return nil
}

// pack encodes nested lists without the reflection that Encode would use on them.
func pack(e *msgpack.Encoder, v any) error {
	list, ok := v.([]any)
	if !ok {
		return e.Encode(v)
	}
	err := e.EncodeArrayLen(len(list))
	for i := 0; i < len(list) && err == nil; i++ {
		err = pack(e, list[i])
	}
	return err
}

// A batch collects the keys that its calls name, which Redis wants listed.
type batch struct {
	*State
	keys []string
}

// key returns the key of a name, or false for no name. Each kind of name has
// its own keys.
func (b *batch) key(kind, name string) any {
	if name == "" {
		return false
	}
	return b.list(kind + ":" + digest(name))
}

func (b *batch) list(key string) string {
	b.keys = append(b.keys, b.tag+"v1:"+key)
	return b.keys[len(b.keys)-1]
}

func digest(name string) string {
	sum := sha256.Sum256([]byte(name))
	return base64.RawURLEncoding.EncodeToString(sum[:15])
}

// arguments returns the name of op's function in the script, and its arguments.
func (b *batch) arguments(op *state.Op) []any {
	kind := string(op.Kind)
	switch op.Kind {
	case state.Peek, state.Take, state.Depart, state.Renew, state.Release:
		return []any{kind, b.claim(op.Claim), int(op.Outcome), micros(op.For)}
	case state.Pause, state.BackOff, state.Remind, state.Unpause:
		return []any{kind, b.key("pace", op.Name), micros(op.For), micros(op.Age)}
	case state.Grant:
		return []any{kind, b.key("grant", op.Name), id(op.ID)}
	case state.Exclude, state.Include, state.Excluded, state.Exclusions:
		return []any{kind, op.Name}
	}
	return []any{
		kind, b.key("robots", op.Name), digest(op.Origin), op.Holder, micros(op.For), string(op.Data),
		b.key("space", op.Domain), b.list("space"), b.server.robotsBudget, op.Priority,
	}
}

// claim lays c out as admit.lua reads it. A host's bucket and its pause share a key.
func (b *batch) claim(c *state.Claim) []any {
	var buckets []any
	for level, k := range c.Buckets {
		var key any
		switch {
		case level == int(state.Host):
			key = b.key("pace", k.Name)
		case k.None():
			continue
		case level == int(state.Domain):
			key = b.key("domain", k.Name)
		default:
			key = b.list("global")
		}
		buckets = append(buckets, []any{key, level, micros(k.Every), k.Burst, k.Concurrent, micros(k.Jitter), k.Ahead, k.Others})
	}
	var visit any = false
	if v := c.Visit; v.Key != "" || v.Grant != "" {
		visit = []any{b.key("floor", v.Key), micros(v.Every), micros(v.Keep), b.key("grant", v.Grant), v.Retry}
	}
	return []any{
		id(c.ID), micros(c.Lease), c.Host, b.key("pace", c.Host), b.key("pace", c.Group), buckets,
		micros(c.Delay), micros(c.NotBefore), visit, id(c.Limiter), c.Priority, c.Join, c.Prompt,
	}
}

func id(n state.ID) string { return strconv.FormatInt(int64(n), 36) }

// micros rounds up, so that no limit is loosened.
func micros(d time.Duration) int64 { return (max(d, 0) + time.Microsecond - 1).Microseconds() }

var errReply = errors.New("the script's reply cannot be read")

// readReply reads a list: the fields of a [state.Reply] in the order that
// store.lua gives, or the excluded domains.
func readReply(kind state.Kind, raw any) (reply state.Reply, err error) {
	list, ok := raw.([]any)
	if !ok {
		if err, ok = raw.(error); !ok {
			err = errReply
		}
		return reply, err
	}
	text := func(i int) (s string) { s, _ = at(list, i).(string); return s }
	number := func(i int) (n int64) { n, _ = at(list, i).(int64); return n }
	duration := func(i int) time.Duration { return time.Duration(number(i)) * time.Microsecond }

	switch kind {
	case state.Exclusions:
		for i := range list {
			reply.Domains = append(reply.Domains, text(i))
		}
		slices.Sort(reply.Domains)
	case state.LoadRobots:
		if reply.Stamp, reply.Age = text(0), duration(1); text(2) != "" {
			reply.Data = []byte(text(2))
		}
	default:
		reply.OK = number(0) == 1
		reply.Wait = state.Wait{Reason: state.Reason(number(1)), Level: state.Level(number(2)), For: duration(3)}
		reply.Paused, reply.Ready, reply.Delayed, reply.Revisit = duration(4), duration(5), duration(6), duration(7)
	}
	return reply, nil
}

func at(list []any, i int) any {
	if i < len(list) {
		return list[i]
	}
	return nil
}
