package pacing

import (
	"container/list"
	"context"
	"sync"
	"time"
)

// A line is a fair queue. Only the request at its head asks the [State], so
// the cost of an admission does not grow with the number of callers.
type line struct {
	users int // requests in the line or in flight; guarded by Limiter.mu

	mu             sync.Mutex
	headed         bool
	resumed, fresh list.List     // of chan struct{}, closed when its owner becomes the head
	notBefore      time.Time     // the head cannot leave earlier
	freed          chan struct{} // wakes a head that waits for a slot
}

func newLine() *line { return &line{freed: make(chan struct{}, 1)} }

// A place is a request's position in a line.
type place struct {
	turn      chan struct{} // nil for a request that became the head at once
	ahead     int
	notBefore time.Time
	list      *list.List
	element   *list.Element
}

func (q *line) occupied() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.headed
}

// join takes a place, which the caller must await or abandon.
func (q *line) join(resumed bool) place {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.headed {
		q.headed = true
		return place{}
	}
	p := place{turn: make(chan struct{}), ahead: 1 + q.resumed.Len(), notBefore: q.notBefore, list: &q.resumed}
	if !resumed {
		p.ahead, p.list = p.ahead+q.fresh.Len(), &q.fresh
	}
	p.element = p.list.PushBack(p.turn)
	return p
}

// await returns nil once p is the head, which must then leave.
func (q *line) await(ctx context.Context, p place) error {
	select {
	case <-p.turn:
		return nil
	case <-ctx.Done():
		q.abandon(p)
		return context.Cause(ctx)
	}
}

func (q *line) abandon(p place) {
	q.mu.Lock()
	defer q.mu.Unlock()
	select {
	case <-p.turn:
		q.advance()
	default:
		p.list.Remove(p.element)
	}
}

// leave hands the head's place to the next request.
func (q *line) leave() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.advance()
}

func (q *line) advance() {
	q.notBefore = time.Time{}
	for _, l := range [...]*list.List{&q.resumed, &q.fresh} {
		if e := l.Front(); e != nil {
			close(l.Remove(e).(chan struct{}))
			return
		}
	}
	q.headed = false
}

// expect tells those who join how long the head will wait.
func (q *line) expect(t time.Time) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.notBefore = t
}

// free tells the head that a slot has been released.
func (q *line) free() {
	select {
	case q.freed <- struct{}{}:
	default:
	}
}
