package sqlitestate

import "time"

// hold gives key to holder for d from now, beside any other holders.
func (t *tx) hold(key []byte, holder string, d time.Duration) {
	t.exec(`REPLACE INTO holds VALUES (?, ?, ?)`, key, holder, t.after(d))
}

// drop ends holder's hold on key, and reports whether there was one.
func (t *tx) drop(key []byte, holder string) bool {
	return t.exec(`DELETE FROM holds WHERE key = ? AND holder = ? AND ends > ?`, key, holder, t.now)
}

// extend makes holder's hold on key end after d, and reports whether there was one.
func (t *tx) extend(key []byte, holder string, d time.Duration) bool {
	return t.exec(`UPDATE holds SET ends = ? WHERE key = ? AND holder = ? AND ends > ?`, t.after(d), key, holder, t.now)
}

// left returns how long holder still has key for.
func (t *tx) left(key []byte, holder string) time.Duration {
	var ends instant
	t.row(`SELECT ends FROM holds WHERE key = ? AND holder = ?`, key, holder).scan(&ends)
	return max(ends-t.now, 0)
}

// holders returns how many have key.
func (t *tx) holders(key []byte) (n int) {
	t.row(`SELECT count(*) FROM holds WHERE key = ? AND ends > ?`, key, t.now).scan(&n)
	return n
}

// holdAlone is hold for a key with one holder at a time. If another has it, it
// changes nothing and returns the time that is left.
func (t *tx) holdAlone(key []byte, holder string, d time.Duration) time.Duration {
	var ends instant
	if t.row(`SELECT ends FROM holds WHERE key = ? AND holder != ? AND ends > ?`, key, holder, t.now).scan(&ends) {
		return ends - t.now
	}
	t.exec(`DELETE FROM holds WHERE key = ?`, key)
	if d > 0 {
		t.hold(key, holder, d)
	}
	return 0
}
