package audit

import (
	"slices"
	"time"
)

const (
	maxBars = 180
	// maxRecent bounds the requests that are remembered for a host's window.
	maxRecent = 1 << 14
)

// A timeline holds how busy the bot was over the whole log, in bars that grow
// wider as the log grows longer.
type timeline struct {
	window  time.Duration // over which requests to a host are counted
	allowed int           // in one window, at the usual pace

	start int64 // in Unix seconds
	width int64 // of a bar, in seconds
	bars  []bar
}

type bar struct{ peak, requests, breaches, doubts int }

func (b bar) plus(c bar) bar {
	return bar{max(b.peak, c.peak), b.requests + c.requests, b.breaches + c.breaches, b.doubts + c.doubts}
}

// add counts a request that has been judged.
func (t *timeline) add(r *request) {
	b := bar{requests: 1, breaches: count(r.breached), doubts: count(r.doubts != nil && !r.breached)}
	if h := r.host; h != nil && !r.role.asset() {
		now := r.Time.UnixMilli()
		for len(h.recent) > 0 && (now-h.recent[0] >= t.window.Milliseconds() || len(h.recent) >= maxRecent) {
			h.recent = h.recent[1:]
		}
		h.recent = append(h.recent, now)
		b.peak = len(h.recent)
	}

	now := r.Time.Unix()
	if t.width == 0 {
		t.start, t.width = now, 1
	}
	for now < t.start || now >= t.start+maxBars*t.width {
		if early := (t.start - now + t.width - 1) / t.width; now < t.start && early+int64(len(t.bars)) <= maxBars {
			t.start, t.bars = t.start-early*t.width, append(make([]bar, early), t.bars...)
			continue
		}
		var wider []bar
		for pair := range slices.Chunk(append(t.bars, make([]bar, len(t.bars)%2)...), 2) {
			wider = append(wider, pair[0].plus(pair[1]))
		}
		t.bars, t.width = wider, 2*t.width
	}
	i := int((now - t.start) / t.width)
	for len(t.bars) <= i {
		t.bars = append(t.bars, bar{})
	}
	t.bars[i] = t.bars[i].plus(b)
}
