package redisstate

import (
	"context"
	_ "embed" // for the script
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

var (
	//go:embed lua/store.lua
	storeLua string
	//go:embed lua/pacing.lua
	pacingLua string
	//go:embed lua/robots.lua
	robotsLua string
	//go:embed lua/ledger.lua
	ledgerLua string
	//go:embed lua/batch.lua
	batchLua string

	script = redis.NewScript(storeLua + pacingLua + robotsLua + ledgerLua + batchLua)
)

const (
	// Redis serves nobody else during a batch, so it is kept to milliseconds.
	maxBatch      = 256
	maxBatchBytes = 1 << 20

	// batchTimeout is less than a bot waits for its State, so that the cause of
	// a failure reaches the bot's caller, and not just a deadline.
	batchTimeout = 3500 * time.Millisecond
)

// A batcher sends a call at once if it can. Calls that come while it is busy go
// together as one run of the script, which costs Redis far less than one each,
// and one wait for its disk. It has no goroutine while it is idle.
type batcher struct {
	client redis.UniversalClient
	clock  string // the key that every batch needs

	mu      sync.Mutex
	waiting []*call
	sending bool
}

// A call is one operation of the script, with its arguments in MessagePack.
type call struct {
	packed []byte
	keys   []key

	ctx   context.Context
	done  chan struct{}
	reply any
	err   error
}

// do runs c, and returns when it has a reply or ctx ends.
func (b *batcher) do(ctx context.Context, c *call) (any, error) {
	c.ctx, c.done = ctx, make(chan struct{})
	b.mu.Lock()
	b.waiting = append(b.waiting, c)
	if !b.sending {
		b.sending = true
		go b.drain()
	}
	b.mu.Unlock()

	select {
	case <-c.done:
		if c.err != nil {
			return nil, explain(c.err)
		}
		return c.reply, nil
	case <-ctx.Done():
		return nil, explain(ctx.Err())
	}
}

func explain(err error) error {
	if redis.HasErrorPrefix(err, "MOVED") {
		return fmt.Errorf("redisstate: the server is part of a cluster; add cluster=true to the URL: %w", err)
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return fmt.Errorf("redisstate: Redis does not answer: %w", err)
	}
	return fmt.Errorf("redisstate: %w", err)
}

func (b *batcher) drain() {
	for batch := b.next(); len(batch) > 0; batch = b.next() {
		replies, err := b.send(batch)
		for i, c := range batch {
			if c.err = err; err == nil {
				c.reply = replies[i]
				c.err, _ = c.reply.(error)
			}
			close(c.done)
		}
	}
}

// next returns the calls that go next, without those that were given up. If
// there are none, drain must end.
func (b *batcher) next() []*call {
	runtime.Gosched() // callers that were just answered often have another call to make
	b.mu.Lock()
	defer b.mu.Unlock()
	batch, size := make([]*call, 0, min(len(b.waiting), maxBatch)), 0
	for len(b.waiting) > 0 && len(batch) < maxBatch && size < maxBatchBytes {
		if c := b.waiting[0]; c.ctx.Err() == nil {
			batch, size = append(batch, c), size+len(c.packed)
		}
		b.waiting[0], b.waiting = nil, b.waiting[1:]
	}
	b.sending = len(batch) > 0
	return batch
}

func (b *batcher) send(batch []*call) ([]any, error) {
	packed := binary.BigEndian.AppendUint16([]byte{packArray}, uint16(len(batch)))
	keys := make([]string, 1, 1+2*len(batch))
	for _, c := range batch {
		packed = append(packed, c.packed...)
		for _, k := range c.keys {
			keys = append(keys, string(k))
		}
	}
	keys[0] = b.clock
	slices.Sort(keys[1:])

	// The batch serves many callers, so none of their contexts may end it.
	ctx, cancel := context.WithTimeout(context.Background(), batchTimeout)
	defer cancel()
	replies, err := script.Run(ctx, b.client, slices.Compact(keys), packed).Slice()
	if err == nil && len(replies) != len(batch) {
		err = fmt.Errorf("there were %d replies to %d calls", len(replies), len(batch))
	}
	return replies, err
}
