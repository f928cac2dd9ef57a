package sqlitestate

import (
	"context"
	"time"

	"github.com/botiquette/botiquette/pacing"
)

var globalKey = digest("global", "")

func hostKey(c pacing.Claim) []byte { return digest("host", c.Key) }

func hasGlobal(c pacing.Claim) bool {
	return c.Global.Every > 0 || c.Global.Concurrent > 0 || c.Global.Jitter > 0
}

// Take implements [pacing.State].
func (s *State) Take(ctx context.Context, c pacing.Claim) (w pacing.Wait, err error) {
	err = s.update(ctx, func(t *tx) { w = t.take(c) })
	return w, err
}

func (t *tx) take(c pacing.Claim) pacing.Wait {
	host := t.bucket(hostKey(c), c.Limit)
	if t.left(host.key, c.ID) > 0 {
		return pacing.Wait{}
	}
	w := t.pauseWait(c)
	w = longer(w, pacing.CrawlDelay, max(host.gap, host.last+c.Delay)-t.now)
	w = longer(w, pacing.HostRate, max(host.admitIn(t.now), host.arriveIn(t.now), host.hold-t.now))
	if w.Reason != "" {
		return w
	}
	if t.full(host) {
		return pacing.Wait{Reason: pacing.HostBusy}
	}
	if hasGlobal(c) {
		global := t.bucket(globalKey, c.Global)
		if d := max(global.admitIn(t.now), global.arriveIn(t.now)-pacing.MaxBacklog, global.hold-t.now); d > 0 {
			return pacing.Wait{Reason: pacing.GlobalRate, For: d}
		}
		if t.full(global) {
			return pacing.Wait{Reason: pacing.GlobalBusy}
		}
		t.save(global.admit(t.now, 0))
		t.hold(global.key, c.ID, c.Lease)
	}
	t.save(host.admit(t.now, c.Delay))
	t.hold(host.key, c.ID, c.Lease)
	return pacing.Wait{}
}

// Depart implements [pacing.State].
func (s *State) Depart(ctx context.Context, c pacing.Claim) (w pacing.Wait, err error) {
	err = s.update(ctx, func(t *tx) { w = t.depart(c) })
	return w, err
}

func (t *tx) depart(c pacing.Claim) pacing.Wait {
	host := t.bucket(hostKey(c), c.Limit)
	if t.left(host.key, c.ID) == 0 {
		return pacing.Wait{Reason: pacing.HostBusy}
	}
	w := longer(t.pauseWait(c), pacing.HostRate, host.arriveIn(t.now))
	if c.Delay > 0 {
		w = longer(w, pacing.CrawlDelay, host.arrived+c.Delay-t.now)
	}
	if w.Reason != "" {
		return w
	}
	if hasGlobal(c) {
		global := t.bucket(globalKey, c.Global)
		w.For = max(0, global.arriveIn(t.now))
		t.save(global.arrive(t.now+w.For, 0))
	}
	t.save(host.arrive(t.now+w.For, c.Delay))
	return w
}

// Renew implements [pacing.State].
func (s *State) Renew(ctx context.Context, c pacing.Claim) (held bool, err error) {
	err = s.update(ctx, func(t *tx) {
		if held = t.extend(hostKey(c), c.ID, c.Lease); held {
			t.extend(globalKey, c.ID, c.Lease)
		}
	})
	return held && err == nil, err
}

// Release implements [pacing.State].
func (s *State) Release(ctx context.Context, c pacing.Claim) error {
	return s.update(ctx, func(t *tx) {
		t.drop(hostKey(c), c.ID)
		t.drop(globalKey, c.ID)
	})
}

// Pause implements [pacing.State].
func (s *State) Pause(ctx context.Context, name string, d time.Duration) error {
	return s.updateDurably(ctx, func(t *tx) {
		if key := digest("pause", name); d > t.left(key, "") {
			t.hold(key, "", d)
		}
	})
}

func (t *tx) pauseWait(c pacing.Claim) pacing.Wait {
	d := t.left(digest("pause", c.Host), "")
	if c.Group != "" {
		d = max(d, t.left(digest("pause", c.Group), ""))
	}
	return longer(pacing.Wait{}, pacing.Paused, d)
}

// longer returns the longer of w and a wait of d for reason.
func longer(w pacing.Wait, reason pacing.Reason, d time.Duration) pacing.Wait {
	if d > w.For {
		return pacing.Wait{Reason: reason, For: d}
	}
	return w
}
