package sqlitestate

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"time"

	"github.com/botiquette/botiquette/robots"
)

// originKey begins with the digest of the host name, so that a host's origins
// are one range of keys.
func originKey(o robots.Origin) []byte {
	return append(digest("robots", o.Hostname()), digest("origin", o.String())...)
}

// mask scrambles a record's data under its origin, or restores it. The data may
// name the host, and when SQLite moves a row between pages it leaves a copy
// that no deletion overwrites.
func mask(o robots.Origin, stamp string, data []byte) []byte {
	if len(data) == 0 {
		return nil
	}
	block, _ := aes.NewCipher(digest("mask", o.String())) // fails only for a key of another length
	masked := make([]byte, len(data))
	cipher.NewCTR(block, digest("stamp", stamp)).XORKeyStream(masked, data)
	return masked
}

// LoadRobots implements [robots.State].
func (s *State) LoadRobots(ctx context.Context, origin robots.Origin, known string) (r robots.Record, err error) {
	err = s.update(ctx, func(t *tx) {
		t.row(`SELECT stamp, ?1 - saved, iif(stamp = ?2, NULL, data) FROM robots WHERE key = ?3 AND ends > ?1`,
			t.now, known, originKey(origin)).scan(&r.Stamp, &r.Age, &r.Data)
	})
	r.Data = mask(origin, r.Stamp, r.Data)
	return r, err
}

// LeaseRobots implements [robots.State].
func (s *State) LeaseRobots(ctx context.Context, origin robots.Origin, holder string, ttl time.Duration) (held bool, err error) {
	err = s.update(ctx, func(t *tx) { held = t.holdAlone(originKey(origin), holder, ttl) == 0 })
	return held && err == nil, err
}

// RenewRobots implements [robots.State].
func (s *State) RenewRobots(ctx context.Context, origin robots.Origin, holder string, ttl time.Duration) (held bool, err error) {
	err = s.update(ctx, func(t *tx) { held = t.extend(originKey(origin), holder, ttl) })
	return held && err == nil, err
}

// SaveRobots implements [robots.State].
func (s *State) SaveRobots(ctx context.Context, origin robots.Origin, holder string, data []byte, keep time.Duration) (saved bool, err error) {
	key, data := originKey(origin), mask(origin, holder, data)
	err = s.update(ctx, func(t *tx) {
		if saved = t.drop(key, holder); saved {
			t.exec(`REPLACE INTO robots VALUES (?, ?, ?, ?, ?)`, key, holder, t.now, t.after(keep), data)
		}
	})
	return saved && err == nil, err
}

// ForgetRobots implements [robots.State]. It overwrites the records, and empties
// the write-ahead log of their earlier versions.
func (s *State) ForgetRobots(ctx context.Context, host string) error {
	first := digest("robots", host)
	last := append(bytes.Clone(first), bytes.Repeat([]byte{0xff}, len(first))...)
	err := s.update(ctx, func(t *tx) {
		t.exec(`DELETE FROM robots WHERE key BETWEEN ? AND ?`, first, last)
		t.exec(`DELETE FROM holds WHERE key BETWEEN ? AND ?`, first, last)
	})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	return whileLocked(ctx, func() error {
		var busy, pages, moved int
		// One attempt for each turn, so that a long reader holds up no request.
		err := s.use(ctx, func(t *tx) { t.row(`PRAGMA wal_checkpoint(TRUNCATE)`).scan(&busy, &pages, &moved) })
		if busy != 0 {
			return errLocked
		}
		return err
	})
}
