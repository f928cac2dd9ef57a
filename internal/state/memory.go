package state

import (
	"cmp"
	"context"
	"errors"
	"hash/maphash"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/botiquette/botiquette/internal/lru"
)

const (
	// DefaultMaxBytes is the bound of a [Memory] that states none.
	DefaultMaxBytes = 512 << 20

	recordBytes   = 192         // a record, a slot and a map entry
	minSweep      = 1024        // fewer records than this are not worth a sweep
	sweepWhenFull = time.Second // bounds the work of a store that stays full
)

var errVisitsFull = errors.New("the times of visits fill their share of Config.MaxMemory; raise it, or use a State on disk")

// Memory is a store for one process. The zero value is ready to use.
type Memory struct {
	// MaxBytes bounds the store. A quarter is for copies of robots.txt, of which the
	// least recently used go first, and a quarter is left for their parsed rules. A
	// quarter each is for hosts and for visits, which are never forgotten early: past
	// the bound, new ones are held back. Zero means 512 MiB.
	MaxBytes int64

	mu    sync.Mutex
	start time.Time
	data  memoryTx
}

// Limit changes MaxBytes while m may be in use.
func (m *Memory) Limit(maxBytes int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.MaxBytes = maxBytes
}

// Apply implements [Store].
func (m *Memory) Apply(_ context.Context, op Op) (Reply, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.start.IsZero() {
		m.start = time.Now()
	}
	clock := Clock{Now: Time(m.start.UnixNano()) + time.Since(m.start)} // which is monotonic
	tx := &m.data
	tx.maxBytes = cmp.Or(m.MaxBytes, DefaultMaxBytes)

	if c := op.Claim; op.Kind == Take {
		most := int(tx.maxBytes / 4 / recordBytes)
		hostsFull := !tx.hosts.makeRoom(clock.Now, most) && tx.Read(Hosts, c.Buckets[Host].Name) == nil
		visitsFull := c.Visit.Key != "" && !tx.visits.makeRoom(clock.Now, most) && tx.Read(Visits, c.Visit.Key) == nil
		if visitsFull {
			return Reply{}, errVisitsFull
		}
		if hostsFull {
			reply := Apply(tx, clock, &Op{Kind: Peek, Claim: c})
			reply.Wait = cmp.Or(reply.Wait, Wait{NoRoom, Host, sweepWhenFull})
			return reply, nil
		}
	}
	return Apply(tx, clock, &op), nil
}

// memoryTx is the data of a Memory.
type memoryTx struct {
	maxBytes      int64
	hosts, visits records
	exclusions    map[string]bool
	copies        lru.Map[string, []memoryCopy] // by host
}

// records are kept by hash, so a long URL costs no more than a short one.
type records struct {
	byHash map[uint64]*Record
	kept   int // by the last sweep
	swept  Time
}

var seed = maphash.MakeSeed()

func (tx *memoryTx) locate(t Table, name string) (*records, uint64) {
	if t == Visits {
		return &tx.visits, maphash.String(seed, name)
	}
	return &tx.hosts, maphash.String(seed, name) + uint64(t)
}

func (tx *memoryTx) Read(t Table, name string) *Record {
	r, hash := tx.locate(t, name)
	return r.byHash[hash]
}

func (tx *memoryTx) Edit(t Table, name string) *Record {
	r, hash := tx.locate(t, name)
	record := r.byHash[hash]
	if record == nil {
		if r.byHash == nil {
			r.byHash = map[uint64]*Record{}
		}
		record = new(Record)
		r.byHash[hash] = record
	}
	return record
}

// makeRoom reports whether another record fits. It sweeps each time that their
// number has doubled, so a request pays a constant share of the sweeps.
func (r *records) makeRoom(now Time, most int) bool {
	full := len(r.byHash) >= most
	if len(r.byHash) >= max(2*r.kept, minSweep) || full && now-r.swept >= sweepWhenFull {
		maps.DeleteFunc(r.byHash, func(_ uint64, record *Record) bool {
			if len(record.Holds) == 0 {
				record.Holds = nil // most hosts are idle
			}
			return record.Needed() <= now && (full || record.Keep <= now)
		})
		r.kept, r.swept = len(r.byHash), now
	}
	return len(r.byHash) < most
}

func (tx *memoryTx) HasExclusion(domain string) bool { return tx.exclusions[domain] }
func (tx *memoryTx) Exclusions() []string            { return slices.Sorted(maps.Keys(tx.exclusions)) }

func (tx *memoryTx) SetExclusion(domain string, excluded bool) {
	if tx.exclusions == nil {
		tx.exclusions = map[string]bool{}
	}
	if tx.exclusions[domain] = true; !excluded {
		delete(tx.exclusions, domain)
	}
}

type memoryCopy struct {
	Copy
	origin string
	data   []byte
}

func (tx *memoryTx) copyOf(host, origin string) memoryCopy {
	for _, c := range tx.copies.Get(host) {
		if c.origin == origin {
			return c
		}
	}
	return memoryCopy{}
}

func (tx *memoryTx) Copy(host, origin string) Copy       { return tx.copyOf(host, origin).Copy }
func (tx *memoryTx) CopyData(host, origin string) []byte { return tx.copyOf(host, origin).data }
func (tx *memoryTx) DropCopies(host string)              { tx.copies.Remove(host) }
func (tx *memoryTx) RobotsBudget() int64                 { return math.MaxInt64 } // it drops the oldest

func (tx *memoryTx) SetCopy(host, origin string, c Copy, data []byte) {
	if data == nil {
		data = tx.CopyData(host, origin)
	}
	copies := slices.DeleteFunc(tx.copies.Get(host), func(c memoryCopy) bool { return c.origin == origin })
	copies = append(copies, memoryCopy{c, origin, data})
	size := 0
	for _, c := range copies {
		size += copyOverhead + cap(c.data)
	}
	tx.copies.Put(strings.Clone(host), copies, int64(size), tx.maxBytes/4)
}
