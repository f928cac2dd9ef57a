package tracker

import (
	"context"

	"github.com/botiquette/botiquette/examples/internal/queue"
)

// appMoves is the condition of an index, which a query must repeat to use it.
const appMoves = `kind IN ('app_added', 'app_removed', 'app_no_longer_visible')`

// migrations are the versions of the tracker's tables. Times are Unix
// milliseconds. Text from stores is kept inside JSON, where any byte is safe.
var migrations = []string{`
CREATE TABLE store (
	id     INTEGER PRIMARY KEY,
	origin TEXT NOT NULL UNIQUE,
	canary BIGINT NOT NULL DEFAULT 0, -- its worth as a check on app detection
	body   BLOB NOT NULL              -- a Store
);
CREATE INDEX store_canary ON store (canary DESC, id);

CREATE TABLE name ( -- a store's origin, and those that redirect to it
	origin TEXT PRIMARY KEY,
	site   TEXT NOT NULL, -- without the scheme and www
	store  BIGINT NOT NULL REFERENCES store ON DELETE CASCADE
);
CREATE INDEX name_site ON name (site);
CREATE INDEX name_store ON name (store);

CREATE TABLE product ( -- the catalogue as it is now
	store BIGINT NOT NULL REFERENCES store ON DELETE CASCADE,
	id    BIGINT NOT NULL,
	body  BLOB NOT NULL, -- a shopify.Listing
	PRIMARY KEY (store, id)
);

CREATE TABLE event (
	id       INTEGER PRIMARY KEY,
	store    BIGINT NOT NULL REFERENCES store ON DELETE CASCADE,
	at       BIGINT NOT NULL,
	kind     TEXT NOT NULL,
	currency TEXT NOT NULL,
	body     BLOB NOT NULL -- a shopify.Change
);
CREATE INDEX event_store ON event (store, at, id);

CREATE TABLE point ( -- the catalogue's figures, each time that they changed
	id       INTEGER PRIMARY KEY,
	store    BIGINT NOT NULL REFERENCES store ON DELETE CASCADE,
	at       BIGINT NOT NULL,
	currency TEXT NOT NULL,
	body     BLOB NOT NULL -- a Summary
);
CREATE INDEX point_store ON point (store, id);
`, `
CREATE TABLE exclusion (
	state TEXT NOT NULL, -- '' for those in force; or a state's name, for those that it held at its last sync
	site  TEXT NOT NULL, -- a domain or an origin
	PRIMARY KEY (state, site)
);
-- Version 1 only marked the stores. PostgreSQL matches the bytes, and SQLite the cast.
INSERT INTO exclusion SELECT '', origin FROM store
	WHERE body LIKE '%"excluded":true%' OR CAST(body AS TEXT) LIKE '%"excluded":true%';
`, `
ALTER TABLE store ADD COLUMN moved_to TEXT NOT NULL DEFAULT '';
CREATE INDEX store_moved ON store (moved_to);
ALTER TABLE event ADD COLUMN held BOOLEAN NOT NULL DEFAULT FALSE; -- by a Doubt
CREATE INDEX event_time ON event (held, at, id, kind, store);
CREATE INDEX event_app ON event (at) WHERE ` + appMoves + `;

CREATE TABLE feature ( -- the apps and the theme that each store runs
	kind  TEXT NOT NULL,
	name  TEXT NOT NULL,
	id    TEXT NOT NULL,
	store BIGINT NOT NULL REFERENCES store ON DELETE CASCADE,
	PRIMARY KEY (kind, name, id, store)
) WITHOUT ROWID;
CREATE INDEX feature_store ON feature (store);

CREATE TABLE unindexed ( -- stores whose body has yet to fill in the above
	store BIGINT PRIMARY KEY
);
INSERT INTO unindexed SELECT id FROM store;

CREATE TABLE progress ( -- how far the last read of a catalogue came, and its ETags
	store BIGINT PRIMARY KEY REFERENCES store ON DELETE CASCADE,
	body  BLOB NOT NULL -- from shopify.Catalogue.Save
);

CREATE TABLE rule (
	id      INTEGER PRIMARY KEY,
	store   BIGINT REFERENCES store ON DELETE CASCADE, -- NULL for every store
	webhook TEXT NOT NULL, -- its key in the queue
	body    BLOB NOT NULL  -- a Rule
);
CREATE INDEX rule_store ON rule (store);

CREATE TABLE alert ( -- those not yet delivered
	id      INTEGER PRIMARY KEY,
	rule    BIGINT NOT NULL REFERENCES rule ON DELETE CASCADE,
	store   BIGINT NOT NULL REFERENCES store ON DELETE CASCADE,
	webhook TEXT NOT NULL,
	body    BLOB NOT NULL -- an Alert
);
CREATE INDEX alert_webhook ON alert (webhook, id);
CREATE INDEX alert_store ON alert (store);
`}

// finishUpgrade does the part of version 3 that needs each store's JSON. It
// works in short transactions, and goes on where an earlier call was stopped.
func (db *DB) finishUpgrade(ctx context.Context) error {
	for {
		ids, err := queue.All(ctx, db.queue.DB(), queue.Column[int64], `SELECT store FROM unindexed ORDER BY store LIMIT $1`, batch)
		if err != nil || len(ids) == 0 {
			return err
		}
		last := ids[len(ids)-1]
		if err := db.update(ctx, func(tx txn) {
			tx.check(tx.Exclusive(tx.ctx))
			for _, s := range tx.all((*Store).columns, selectStores+`JOIN unindexed ON unindexed.store = store.id WHERE unindexed.store <= $1`, last) {
				tx.indexFeatures(s)
				if s.MovedTo != "" {
					tx.put(s)
				}
				if s.Doubt != nil {
					tx.exec(`UPDATE event SET held = TRUE WHERE store = $1 AND at >= $2 AND kind IN ('price_changed', 'compare_at_changed')`, s.ID, s.Doubt.Since.UnixMilli())
				}
			}
			tx.exec(`DELETE FROM unindexed WHERE store <= $1`, last)
		}); err != nil {
			return err
		}
	}
}
