package pacing

import (
	"cmp"
	"context"
	"maps"
	"strings"
	"sync"
	"time"
)

const (
	defaultMaxHosts = 500_000
	minSweep        = 1024        // fewer hosts than this are not worth a sweep
	sweepWhenFull   = time.Second // bounds the work of a table that stays full
)

// MemoryState is a [State] for the limiters of one process. The zero value is
// ready to use.
type MemoryState struct {
	// MaxHosts bounds the hosts that are remembered, at about 350 bytes each.
	// A host is forgotten only when that changes nothing, so past the bound new
	// hosts wait. Zero means 500,000.
	MaxHosts int

	// Keys are cloned, since a host name is often a slice of a long URL or a page.
	mu      sync.Mutex
	global  bucket
	buckets map[string]*bucket
	pauses  map[string]pause
	kept    int // entries left by the last sweep
	swept   time.Time
}

type pause struct {
	until   time.Time
	strikes int // throttled replies in a row
}

// Take implements [State].
func (m *MemoryState) Take(_ context.Context, c Claim) (Wait, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	b := m.buckets[c.Key]
	if w := m.hostWait(now, b, &c); w.Reason != "" {
		return w, nil
	}
	if w := m.globalWait(now, &c); w.Reason != "" {
		return w, nil
	}
	if b == nil {
		if !m.makeRoom(now) {
			return Wait{Full, sweepWhenFull}, nil
		}
		b = new(bucket)
		m.buckets[strings.Clone(c.Key)] = b
	}
	b.admit(now, c.Limit, c.Delay)
	if !c.Global.none() {
		m.global.admit(now, c.Global, 0)
	}
	return Wait{}, nil
}

// peek returns what c's host makes it wait for, and spends nothing.
func (m *MemoryState) peek(c *Claim) Wait {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.hostWait(time.Now(), m.buckets[c.Key], c)
}

func (m *MemoryState) hostWait(now time.Time, b *bucket, c *Claim) Wait {
	w := m.pauseWait(now, c)
	if b == nil {
		return w
	}
	w = w.atLeast(CrawlDelay, max(until(b.gap, now), until(b.last.Add(c.Delay), now)))
	w = w.atLeast(HostRate, max(b.admitIn(now, c.Limit), b.arriveIn(now, c.Limit), until(b.hold, now)))
	if w.Reason == "" && b.full(c.Limit) {
		w.Reason = HostBusy
	}
	return w
}

func (m *MemoryState) globalWait(now time.Time, c *Claim) Wait {
	if c.Global.none() {
		return Wait{}
	}
	g := &m.global
	w := Wait{}.atLeast(GlobalRate, max(g.admitIn(now, c.Global), g.arriveIn(now, c.Global)-MaxBacklog, until(g.hold, now)))
	if w.Reason == "" && g.full(c.Global) {
		w.Reason = GlobalBusy
	}
	return w
}

func (m *MemoryState) pauseWait(now time.Time, c *Claim) Wait {
	if len(m.pauses) == 0 {
		return Wait{}
	}
	return Wait{}.atLeast(Paused, until(later(m.pauses[c.Host].until, m.pauses[c.Group].until), now))
}

// Depart implements [State].
func (m *MemoryState) Depart(_ context.Context, c Claim) (Wait, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	b := m.buckets[c.Key]
	if b == nil {
		return Wait{Reason: HostBusy}, nil
	}
	w := m.pauseWait(now, &c).atLeast(HostRate, b.arriveIn(now, c.Limit))
	if c.Delay > 0 {
		w = w.atLeast(CrawlDelay, until(b.arrived.Add(c.Delay), now))
	}
	if w.Reason != "" {
		return w, nil
	}
	if !c.Global.none() {
		w.For = max(0, m.global.arriveIn(now, c.Global))
		m.global.arrive(now.Add(w.For), c.Global, 0)
	}
	b.arrive(now.Add(w.For), c.Limit, c.Delay)
	return w, nil
}

// Renew implements [State]. Slots in memory end with their process, so they
// need no lease.
func (m *MemoryState) Renew(context.Context, Claim) (bool, error) { return true, nil }

// Release implements [State]. Call it once for each Take that succeeded.
func (m *MemoryState) Release(_ context.Context, c Claim) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if b := m.buckets[c.Key]; b != nil && b.busy > 0 {
		b.busy--
		if !c.Global.none() {
			m.global.busy--
		}
	}
	return nil
}

// Pause implements [State].
func (m *MemoryState) Pause(_ context.Context, name string, d time.Duration) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	m.makeRoom(now) // a pause is kept even without room
	p := m.pauses[name]
	p.until = later(p.until, now.Add(d))
	m.pauses[strings.Clone(name)] = p
	return nil
}

// strike counts a throttled reply and returns how many came in a row. Replies
// to requests that were already in flight when a pause began count as one.
func (m *MemoryState) strike(host string) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	m.makeRoom(now)
	p := m.pauses[host]
	if p.strikes == 0 || !p.until.After(now) {
		p.strikes++
		p.until = later(p.until, now)
	}
	m.pauses[strings.Clone(host)] = p
	return p.strikes
}

// forgive ends a run of throttled replies.
func (m *MemoryState) forgive(host string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if p, ok := m.pauses[host]; ok && !p.until.After(time.Now()) {
		delete(m.pauses, host)
	}
}

// makeRoom reports whether another entry fits. It sweeps each time that the
// table has doubled, so a request pays a constant share of the sweeps.
func (m *MemoryState) makeRoom(now time.Time) bool {
	if m.buckets == nil {
		m.buckets, m.pauses = map[string]*bucket{}, map[string]pause{}
	}
	most := cmp.Or(m.MaxHosts, defaultMaxHosts)
	size := len(m.buckets) + len(m.pauses)
	full := size >= most
	if size < max(2*m.kept, minSweep) && (!full || now.Sub(m.swept) < sweepWhenFull) {
		return !full
	}
	maps.DeleteFunc(m.buckets, func(_ string, b *bucket) bool { return b.idle(now) })
	maps.DeleteFunc(m.pauses, func(_ string, p pause) bool {
		// A pause that has ended is only the memory of a back-off, which gives way first.
		return !p.until.After(now) && (full || now.Sub(p.until) > maxBackoff)
	})
	m.kept, m.swept = len(m.buckets)+len(m.pauses), now
	return m.kept < most
}
