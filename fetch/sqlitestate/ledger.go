package sqlitestate

import (
	"context"
	"encoding/json/v2"
	"strings"
	"time"
)

// maxGrants bounds the grants of one key. Further failures grant nothing more.
const maxGrants = 64

// Reserve implements [fetch.RevisitState].
func (s *State) Reserve(ctx context.Context, key, id string, d time.Duration) (left time.Duration, err error) {
	err = s.updateDurably(ctx, func(t *tx) { left = t.holdAlone(digest("floor", key), id, d) })
	return left, err
}

// Grant implements [fetch.RevisitState].
func (s *State) Grant(ctx context.Context, key, id string, d time.Duration) error {
	return s.update(ctx, func(t *tx) {
		if key := digest("grant", key); t.left(key, id) == 0 && t.holders(key) < maxGrants {
			t.hold(key, id, d)
		}
	})
}

// Redeem implements [fetch.RevisitState].
func (s *State) Redeem(ctx context.Context, key string) (granted bool, err error) {
	err = s.updateDurably(ctx, func(t *tx) {
		key, id := digest("grant", key), ""
		granted = t.row(`SELECT holder FROM holds WHERE key = ? AND ends > ? ORDER BY ends LIMIT 1`, key, t.now).scan(&id) &&
			t.drop(key, id)
	})
	return granted && err == nil, err
}

// SetExcluded implements [fetch.ExclusionState].
func (s *State) SetExcluded(ctx context.Context, domain string, excluded bool) error {
	return s.updateDurably(ctx, func(t *tx) {
		if excluded {
			t.exec(`REPLACE INTO exclusions VALUES (?)`, domain)
		} else {
			t.exec(`DELETE FROM exclusions WHERE domain = ?`, domain)
		}
	})
}

// Excluded implements [fetch.ExclusionState].
func (s *State) Excluded(ctx context.Context, host string) (excluded bool, err error) {
	err = s.use(ctx, func(t *tx) {
		for domain, more := host, true; more && !excluded; _, domain, more = strings.Cut(domain, ".") {
			t.row(`SELECT true FROM exclusions WHERE domain = ?`, domain).scan(&excluded)
		}
	})
	return excluded, err
}

// Exclusions implements [fetch.ExclusionState].
func (s *State) Exclusions(ctx context.Context) (domains []string, err error) {
	err = s.use(ctx, func(t *tx) {
		var list []byte
		if t.row(`SELECT json_group_array(domain ORDER BY domain) FROM exclusions`).scan(&list) {
			t.err = json.Unmarshal(list, &domains)
		}
	})
	return domains, err
}
