package tracker

import (
	"context"
	"slices"
)

// Apps are found by their traces in a page, and Shopify may change how those
// look on any day. Every store would then seem to have dropped its apps. The
// canaries are the stores known to have the most; their homepages are read
// weekly, and when apps vanish from all of them, detection is the likelier cause.

const canaries = 3

func (s Store) canaryWorth() int {
	if s.Front.Status != OK || s.Front.Block != "" || s.Excluded || s.MovedTo != "" {
		return 0
	}
	return s.KnownApps
}

func (db *DB) canaries(ctx context.Context) ([]Store, error) {
	return db.stores(ctx, `WHERE canary > 0 ORDER BY canary DESC, store.id LIMIT $1`, canaries)
}

func (db *DB) isCanary(ctx context.Context, s Store) (bool, error) {
	stores, err := db.canaries(ctx)
	return slices.ContainsFunc(stores, func(c Store) bool { return c.ID == s.ID }), err
}

// Blind returns the origins of the canaries if none of them shows an app any
// more, and otherwise nil.
func (db *DB) Blind(ctx context.Context) ([]string, error) {
	stores, err := db.canaries(ctx)
	var origins []string
	for _, s := range stores {
		if s.Homepage != nil && len(s.Homepage.Apps) > 0 {
			return nil, nil
		}
		origins = append(origins, s.Origin)
	}
	return origins, err
}
