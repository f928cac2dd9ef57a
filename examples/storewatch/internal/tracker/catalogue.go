package tracker

import (
	"bytes"
	"cmp"
	"context"

	"github.com/botiquette/botiquette/examples/internal/queue"
	"github.com/botiquette/botiquette/shopify"
)

// Catalogue returns a store's products as they were last seen.
func (db *DB) Catalogue(ctx context.Context, s Store) (shopify.Snapshot, error) {
	record, _, err := loadCatalogue(ctx, db.queue.DB(), s)
	return record, err
}

// loadCatalogue also returns each product's row, for saveCatalogue.
func loadCatalogue(ctx context.Context, q queue.Querier, s Store) (shopify.Snapshot, map[int64][]byte, error) {
	record := shopify.Snapshot{Time: s.Feed.Read, Complete: s.Baseline, Country: s.Country, Products: map[int64]shopify.Listing{}}
	if s.Summary != nil {
		record.Currency = s.Summary.Currency
	}
	stored, err := queue.Map[int64, []byte](ctx, q, `SELECT id, body FROM product WHERE store = $1`, s.ID)
	for id, body := range stored {
		var listing shopify.Listing
		err = cmp.Or(err, decode(body, &listing))
		record.Products[id] = listing
	}
	return record, stored, err
}

// saveCatalogue writes only the products that differ from their stored rows.
func (tx txn) saveCatalogue(store int64, record shopify.Snapshot, stored map[int64][]byte) {
	upsert, err := tx.PrepareContext(tx.ctx, `INSERT INTO product VALUES ($1, $2, $3) ON CONFLICT (store, id) DO UPDATE SET body = excluded.body`)
	if err != nil {
		tx.fail(err)
		return
	}
	defer upsert.Close() //nolint:errcheck // it ends with the transaction anyway
	for id, listing := range record.Products {
		if body := tx.encode(listing); !bytes.Equal(body, stored[id]) {
			_, err := upsert.ExecContext(tx.ctx, store, id, body)
			tx.check(err)
		}
	}
	for id := range stored {
		if _, kept := record.Products[id]; !kept {
			tx.exec(`DELETE FROM product WHERE store = $1 AND id = $2`, store, id)
		}
	}
}

func (tx txn) saveProgress(s Store, body []byte) {
	if body == nil {
		tx.exec(`DELETE FROM progress WHERE store = $1`, s.ID)
	} else {
		tx.exec(`INSERT INTO progress VALUES ($1, $2) ON CONFLICT (store) DO UPDATE SET body = excluded.body`, s.ID, body)
	}
}
