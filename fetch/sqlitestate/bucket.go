package sqlitestate

import (
	"time"

	"github.com/botiquette/botiquette/pacing"
)

// linger keeps the time of a host's latest request for a Crawl-delay that only
// the next request knows of.
const linger = 10 * time.Minute

// A bucket is the running count of one limit. Its slots are the holds on its key.
type bucket struct {
	key   []byte
	limit pacing.Limit

	refilled instant // when the tokens spent at admission are all back
	due      instant // the same for arrivals, which are booked ahead
	last     instant // the latest admission or arrival
	arrived  instant // the latest arrival
	hold     instant // the end of the jitter
	gap      instant // the end of the Crawl-delay
}

func (t *tx) bucket(key []byte, limit pacing.Limit) bucket {
	b := bucket{key: key, limit: limit}
	t.row(`SELECT refilled, due, last, arrived, hold, gap FROM buckets WHERE key = ? AND ends > ?`, key, t.now).
		scan(&b.refilled, &b.due, &b.last, &b.arrived, &b.hold, &b.gap)
	return b
}

func (t *tx) save(b bucket) {
	t.exec(`REPLACE INTO buckets VALUES (?, ?, ?, ?, ?, ?, ?, ?)`, b.key,
		b.refilled, b.due, b.last, b.arrived, b.hold, b.gap, max(b.refilled, b.due, b.last+linger, b.hold, b.gap))
}

func (t *tx) full(b bucket) bool {
	return b.limit.Concurrent > 0 && t.holders(b.key) >= b.limit.Concurrent
}

func (b bucket) admitIn(now instant) time.Duration  { return b.tokenIn(b.refilled, now) }
func (b bucket) arriveIn(now instant) time.Duration { return b.tokenIn(b.due, now) }

// tokenIn returns how long it is until there is one token, if there are all of
// them at full.
func (b bucket) tokenIn(full, now instant) time.Duration {
	if b.limit.Every <= 0 || full <= now {
		return 0
	}
	return full - now - time.Duration(b.limit.Burst-1)*b.limit.Every
}

func (b bucket) admit(now instant, delay time.Duration) bucket {
	b.refilled = max(b.refilled, now) + b.limit.Every
	return b.space(now, delay)
}

func (b bucket) arrive(at instant, delay time.Duration) bucket {
	b.due = max(b.due, at) + b.limit.Every
	b.arrived = max(b.arrived, at)
	return b.space(at, delay)
}

// space starts the jitter and the Crawl-delay that follow a request.
func (b bucket) space(at instant, delay time.Duration) bucket {
	b.last = max(b.last, at)
	if b.limit.Jitter > 0 {
		b.hold = max(b.hold, at+max(0, b.admitIn(at), b.arriveIn(at))+b.limit.Jitter)
	}
	if delay > 0 {
		b.gap = max(b.gap, at+delay+b.limit.Jitter)
	}
	return b
}
