package crawl

// A ranking orders lanes. One that has just been served usually goes last, and a
// list takes it there in constant time, however many hosts are queued. Lanes that
// belong elsewhere go to a heap.
type ranking struct {
	head, tail *lane
	heap       heapOf[*lane]
}

// A rank is a lane's place in a ranking. The zero value is none.
type rank struct {
	prev, next *lane
	inHeap     int // one more than its index
}

func (r *rank) MovedTo(index int) { r.inHeap = index + 1 }

// first returns the best lane, or nil if there is none.
func (r *ranking) first() *lane {
	if len(r.heap) > 0 && (r.head == nil || r.heap[0].Before(r.head)) {
		return r.heap[0]
	}
	return r.head
}

func (r *ranking) listed(l *lane) bool { return l.prev != nil || r.head == l }

// place adds l, or moves it to where it now belongs.
func (r *ranking) place(l *lane) {
	if r.listed(l) && (l.prev == nil || l.prev.Before(l)) && (l.next == nil || l.Before(l.next)) {
		return
	}
	switch r.remove(l); {
	case r.tail == nil:
		r.head, r.tail = l, l
	case r.tail.Before(l):
		l.prev, r.tail.next, r.tail = r.tail, l, l
	default:
		r.heap.push(l)
	}
}

// remove takes l out, if it is in.
func (r *ranking) remove(l *lane) {
	if l.inHeap > 0 {
		r.heap.remove(l.inHeap - 1)
	}
	if !r.listed(l) {
		return
	}
	if l.prev == nil {
		r.head = l.next
	} else {
		l.prev.next = l.next
	}
	if l.next == nil {
		r.tail = l.prev
	} else {
		l.next.prev = l.prev
	}
	l.rank = rank{}
}
