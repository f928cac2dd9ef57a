package audit

import (
	"hash/maphash"
	"maps"
	"time"
)

// minSweep is the size below which a ledger is not worth sweeping.
const minSweep = 1 << 10

// A ledger is a map that forgets what no longer matters. The zero value is empty.
type ledger[K comparable, V any] struct {
	entries map[K]*kept[V]
	sweepAt int
}

type kept[V any] struct {
	value V
	until time.Time
}

// at returns the value of key, zero at first, and keeps it for at least d more.
func (l *ledger[K, V]) at(key K, now time.Time, d time.Duration) *V {
	e := l.entries[key]
	if e == nil {
		if l.entries == nil {
			l.entries = map[K]*kept[V]{}
		}
		if len(l.entries) >= max(l.sweepAt, minSweep) {
			maps.DeleteFunc(l.entries, func(_ K, e *kept[V]) bool { return e.until.Before(now) })
			l.sweepAt = 2 * len(l.entries)
		}
		e = new(kept[V])
		l.entries[key] = e
	}
	e.until = later(e.until, now.Add(d))
	return &e.value
}

// find returns the value of key, or nil if it has none or its time has passed.
func (l *ledger[K, V]) find(key K, now time.Time) *V {
	if e := l.entries[key]; e != nil && !e.until.Before(now) {
		return &e.value
	}
	return nil
}

// A hash stands for a key that is cut from a line, so that the line can be freed.
type hash uint64

var seed = maphash.MakeSeed()

func hashOf[T comparable](key T) hash { return hash(maphash.Comparable(seed, key)) }

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
