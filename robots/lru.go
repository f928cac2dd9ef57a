package robots

import "iter"

// An lru is a map that is bounded in bytes and drops what was least recently
// used. The zero value is empty. Its owner does the locking.
type lru[K comparable, V any] struct {
	nodes map[K]*node[K, V]
	ring  node[K, V] // ring.next is the newest, ring.prev the oldest
	bytes int64
}

type node[K comparable, V any] struct {
	key        K
	value      V
	size       int64
	prev, next *node[K, V]
}

func (c *lru[K, V]) get(key K) (value V) {
	n := c.nodes[key]
	if n == nil {
		return value
	}
	n.unlink()
	c.link(n)
	return n.value
}

// put always keeps the new value, even one that alone is past the limit:
// dropping it would mean a fetch for every request.
func (c *lru[K, V]) put(key K, value V, size, limit int64) {
	if c.nodes == nil {
		c.nodes = map[K]*node[K, V]{}
		c.ring.prev, c.ring.next = &c.ring, &c.ring
	}
	c.remove(key)
	for len(c.nodes) > 0 && c.bytes+size > limit {
		c.remove(c.ring.prev.key)
	}
	n := &node[K, V]{key: key, value: value, size: size}
	c.nodes[key] = n
	c.bytes += size
	c.link(n)
}

func (c *lru[K, V]) remove(key K) {
	if n := c.nodes[key]; n != nil {
		n.unlink()
		delete(c.nodes, key)
		c.bytes -= n.size
	}
}

// all visits the values in no order, and does not count as a use. The loop may
// call remove.
func (c *lru[K, V]) all() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for key, n := range c.nodes {
			if !yield(key, n.value) {
				return
			}
		}
	}
}

func (c *lru[K, V]) link(n *node[K, V]) {
	n.prev, n.next = &c.ring, c.ring.next
	n.prev.next, n.next.prev = n, n
}

func (n *node[K, V]) unlink() { n.prev.next, n.next.prev = n.next, n.prev }
