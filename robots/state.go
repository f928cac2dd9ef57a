package robots

import (
	"cmp"
	"context"
	"sync"
	"time"
)

// State holds the copies of robots.txt that several Transports share, in one
// process or in many. For each origin it has at most one record and one lease,
// which says who is fetching.
//
// Each method must be atomic and safe for concurrent use. Times are durations
// on the store's own clock, so the callers' clocks need not agree. A holder is
// a random word that stands for one fetch.
type State interface {
	// LoadRobots returns the origin's record, or the zero Record if there is
	// none. If the record's Stamp equals known, Data may be left out.
	LoadRobots(ctx context.Context, origin Origin, known string) (Record, error)

	// LeaseRobots gives holder the origin's lease for ttl, unless another holder
	// has one that has not run out. It reports whether it did.
	LeaseRobots(ctx context.Context, origin Origin, holder string, ttl time.Duration) (bool, error)

	// RenewRobots makes holder's lease end after ttl, or at once if ttl is zero.
	// If holder has no lease any more, it changes nothing and reports false.
	RenewRobots(ctx context.Context, origin Origin, holder string, ttl time.Duration) (bool, error)

	// SaveRobots stores data for keep, with holder as its Stamp, and ends the
	// lease. If holder has no lease any more, it changes nothing and reports false.
	SaveRobots(ctx context.Context, origin Origin, holder string, data []byte, keep time.Duration) (bool, error)

	// ForgetRobots removes the records and the leases of every origin whose
	// Hostname is host. A fetch that is under way can then save nothing.
	ForgetRobots(ctx context.Context, host string) error
}

// A Record is a stored outcome of asking an origin for its robots.txt.
type Record struct {
	// Stamp is the holder that saved the record.
	Stamp string
	// Age is the time since then.
	Age time.Duration
	// Data is opaque, may hold any bytes and is shorter than 1 MiB. Neither
	// the State nor its caller changes it.
	Data []byte
}

// MemoryState is a [State] for Transports within one process. The zero value is
// ready to use.
type MemoryState struct {
	// MaxBytes bounds the records; the least recently used go first. Zero means
	// 64 MiB.
	MaxBytes int64

	mu      sync.Mutex
	records lru[Origin, memoryRecord]
	leases  map[Origin]memoryLease
}

type memoryRecord struct {
	stamp string
	data  []byte
	saved time.Time
	keep  time.Duration
}

type memoryLease struct {
	holder string
	ends   time.Time
}

// LoadRobots implements [State].
func (m *MemoryState) LoadRobots(_ context.Context, origin Origin, _ string) (Record, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.records.get(origin)
	age := time.Since(r.saved)
	if age >= r.keep {
		m.records.remove(origin)
		return Record{}, nil
	}
	return Record{Stamp: r.stamp, Age: age, Data: r.data}, nil
}

// LeaseRobots implements [State].
func (m *MemoryState) LeaseRobots(_ context.Context, origin Origin, holder string, ttl time.Duration) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if current := m.holder(origin); current != "" && current != holder {
		return false, nil
	}
	if m.leases == nil {
		m.leases = map[Origin]memoryLease{}
	}
	m.leases[origin] = memoryLease{holder, time.Now().Add(ttl)}
	return true, nil
}

// RenewRobots implements [State].
func (m *MemoryState) RenewRobots(_ context.Context, origin Origin, holder string, ttl time.Duration) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.holder(origin) != holder:
		return false, nil
	case ttl > 0:
		m.leases[origin] = memoryLease{holder, time.Now().Add(ttl)}
	default:
		delete(m.leases, origin)
	}
	return true, nil
}

// SaveRobots implements [State].
func (m *MemoryState) SaveRobots(_ context.Context, origin Origin, holder string, data []byte, keep time.Duration) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.holder(origin) != holder {
		return false, nil
	}
	delete(m.leases, origin)
	size := entryOverhead + len(origin.Host) + cap(data)
	m.records.put(origin, memoryRecord{holder, data, time.Now(), keep}, int64(size), cmp.Or(m.MaxBytes, defaultMaxBytes))
	return true, nil
}

// ForgetRobots implements [State].
func (m *MemoryState) ForgetRobots(_ context.Context, host string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for origin := range m.records.all() {
		if origin.Hostname() == host {
			m.records.remove(origin)
		}
	}
	for origin := range m.leases {
		if origin.Hostname() == host {
			delete(m.leases, origin)
		}
	}
	return nil
}

// holder returns who has the origin's lease, or "".
func (m *MemoryState) holder(origin Origin) string {
	lease := m.leases[origin]
	if !time.Now().Before(lease.ends) {
		delete(m.leases, origin)
		return ""
	}
	return lease.holder
}
