package redisstate

import (
	"context"
	"time"

	"github.com/botiquette/botiquette/pacing"
)

// Take implements [pacing.State].
func (s *State) Take(ctx context.Context, c pacing.Claim) (pacing.Wait, error) {
	return s.wait(ctx, s.claim("take", &c).
		duration(c.Lease).int(int64(c.Limit.Concurrent)).key(s.slots(&c)).int(int64(c.Global.Concurrent)))
}

// Depart implements [pacing.State].
func (s *State) Depart(ctx context.Context, c pacing.Claim) (pacing.Wait, error) {
	return s.wait(ctx, s.claim("depart", &c))
}

// Renew implements [pacing.State].
func (s *State) Renew(ctx context.Context, c pacing.Claim) (bool, error) {
	return s.ask(ctx, s.slot("renew", &c))
}

// Release implements [pacing.State].
func (s *State) Release(ctx context.Context, c pacing.Claim) error {
	return s.run(ctx, s.slot("release", &c))
}

// Pause implements [pacing.State].
func (s *State) Pause(ctx context.Context, name string, d time.Duration) error {
	return s.run(ctx, op("pause").key(s.paceKey(name)).duration(d))
}

// paceKey returns the key of both the bucket and the pause of a name, so that
// most requests need one key of their own.
func (s *State) paceKey(name string) key {
	if name == "" {
		return ""
	}
	return s.key("pace", name)
}

// claim begins a call with the arguments that take and depart share.
func (s *State) claim(name string, c *pacing.Claim) *call {
	bucket := s.paceKey(c.Key)
	host := bucket
	if c.Host != c.Key {
		host = s.paceKey(c.Host)
	}
	var global key
	if g := c.Global; g.Every > 0 || g.Concurrent > 0 || g.Jitter > 0 {
		global = s.global
	}
	return op(name).key(bucket).string(c.ID).key(host).key(s.paceKey(c.Group)).duration(c.Delay).
		rate(c.Limit).key(global).rate(c.Global)
}

func (c *call) rate(l pacing.Limit) *call {
	return c.duration(l.Every).int(int64(l.Burst)).duration(l.Jitter)
}

// slot returns a call that concerns only c's slots.
func (s *State) slot(name string, c *pacing.Claim) *call {
	return op(name).key(s.paceKey(c.Key)).string(c.ID).duration(c.Lease).key(s.slots(c))
}

// slots returns the key of the global slots, if c counts them.
func (s *State) slots(c *pacing.Claim) key {
	if c.Global.Concurrent <= 0 {
		return ""
	}
	return s.globalSlots
}

var reasons = map[any]pacing.Reason{
	"paused":      pacing.Paused,
	"crawl-delay": pacing.CrawlDelay,
	"host-rate":   pacing.HostRate,
	"host-busy":   pacing.HostBusy,
	"global-rate": pacing.GlobalRate,
	"global-busy": pacing.GlobalBusy,
}

func (s *State) wait(ctx context.Context, c *call) (pacing.Wait, error) {
	reply, err := s.do(ctx, c)
	if refusal, ok := reply.([]any); ok {
		return pacing.Wait{Reason: reasons[refusal[0]], For: microseconds(refusal[1])}, nil
	}
	return pacing.Wait{For: microseconds(reply)}, err
}
