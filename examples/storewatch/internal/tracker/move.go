package tracker

import (
	"cmp"
	"time"
)

// follow deals with a store that redirects for good, and returns the store
// that the visit's findings belong to.
func (tx txn) follow(s Store, v visit) Store {
	target, known := tx.named(v.primary)
	if known = known && target.ID != s.ID; !known && !v.gaveReading() {
		return s // the new domain may be dead, and the redirect withdrawn
	}
	tx.unschedule(s.Origin)
	if !known {
		s.Origin = v.primary
		tx.exec(`INSERT INTO name VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, s.Origin, site(s.Origin), s.ID)
		return s
	}

	target = tx.lock(v.primary)
	now := time.Now()
	target.Interest = Interest{Score: min(target.Interest.Level(now)+s.Interest.Level(now), maxInterest), At: now}
	target.Added, target.Pinned = target.Added || s.Added, cmp.Or(target.Pinned, s.Pinned)
	tx.exec(`UPDATE rule SET store = $1 WHERE store = $2`, target.ID, s.ID)
	if s.Homepage != nil || s.Summary != nil {
		// Two histories cannot be joined; the old one stays under its own name.
		s.MovedTo, s.Interest = target.Origin, Interest{}
		tx.put(s)
		tx.indexFeatures(s)
	} else {
		tx.exec(`UPDATE name SET store = $1 WHERE store = $2`, target.ID, s.ID)
		tx.exec(`DELETE FROM store WHERE id = $1`, s.ID)
	}
	return target
}
