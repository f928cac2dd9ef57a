package redisstate

import (
	"context"
	"encoding/binary"
	"time"
)

// The first bytes of the MessagePack types that the script is sent.
const (
	packFalse  = 0xc2
	packInt    = 0xd3
	packString = 0xdb
	packArray  = 0xdc
)

// maxDuration keeps times within the integers that Lua holds exactly.
const maxDuration = 150 * 365 * 24 * time.Hour

// op begins a call of an operation of the script. Its methods add arguments.
func op(name string) *call {
	return (&call{packed: append(make([]byte, 0, 384), packArray, 0, 0), keys: make([]key, 0, 4)}).string(name)
}

func (c *call) add(kind byte) {
	c.packed[2]++ // the length of the array
	c.packed = append(c.packed, kind)
}

func (c *call) string(s string) *call {
	c.add(packString)
	c.packed = append(binary.BigEndian.AppendUint32(c.packed, uint32(len(s))), s...)
	return c
}

func (c *call) int(n int64) *call {
	c.add(packInt)
	c.packed = binary.BigEndian.AppendUint64(c.packed, uint64(n))
	return c
}

// duration rounds up to microseconds, so that no limit is loosened.
func (c *call) duration(d time.Duration) *call {
	return c.int((min(max(d, 0), maxDuration) + time.Microsecond - 1).Microseconds())
}

func (c *call) key(k key) *call {
	if k == "" {
		c.add(packFalse)
		return c
	}
	c.keys = append(c.keys, k)
	return c.string(string(k))
}

// run is do for an operation that has nothing to say.
func (b *batcher) run(ctx context.Context, c *call) error {
	_, err := b.do(ctx, c)
	return err
}

// ask is do for an operation that says yes or no.
func (b *batcher) ask(ctx context.Context, c *call) (bool, error) {
	reply, err := b.do(ctx, c)
	return reply == int64(1), err
}

// microseconds reads a duration in a reply.
func microseconds(reply any) time.Duration {
	n, _ := reply.(int64)
	return time.Duration(n) * time.Microsecond
}
