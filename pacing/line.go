package pacing

import (
	"container/list"
	"sync"
	"time"
)

// A line is a fair queue. Only the request at its head asks the [State], so
// the cost of an admission does not grow with the number of callers.
type line struct {
	users int // requests in the line or in flight; guarded by Limiter.mu

	mu             sync.Mutex
	headed         bool
	resumed, fresh list.List // of chan struct{}, closed when its owner becomes the head
	head           outlook
	freed          chan struct{} // wakes a head that waits for a slot
}

// An outlook is what the head of a line knows about its wait.
type outlook struct {
	notBefore time.Time // it cannot leave earlier
	spent     bool      // it waits for a token, so no burst is left for those behind it
}

func newLine() *line { return &line{freed: make(chan struct{}, 1)} }

// A place is a request's position in a line.
type place struct {
	turn    chan struct{} // nil for a request that became the head at once
	ahead   int
	head    outlook
	list    *list.List
	element *list.Element
}

func (q *line) occupied() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.headed
}

// join takes a place. The caller must abandon it, or wait for its turn and leave.
func (q *line) join(resumed bool) place {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.headed {
		q.headed = true
		return place{}
	}
	p := place{turn: make(chan struct{}), ahead: 1 + q.resumed.Len(), head: q.head, list: &q.resumed}
	if !resumed {
		p.ahead, p.list = p.ahead+q.fresh.Len(), &q.fresh
	}
	p.element = p.list.PushBack(p.turn)
	return p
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
	q.head = outlook{}
	for _, l := range [...]*list.List{&q.resumed, &q.fresh} {
		if e := l.Front(); e != nil {
			close(l.Remove(e).(chan struct{}))
			return
		}
	}
	q.headed = false
}

// expect tells those who join how long the head will wait.
func (q *line) expect(o outlook) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.head = o
}

// free tells the head that a slot has been released.
func (q *line) free() {
	select {
	case q.freed <- struct{}{}:
	default:
	}
}
