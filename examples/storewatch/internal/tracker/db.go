package tracker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/botiquette/botiquette/examples/internal/queue"
)

// ErrUnknown is a store that is not in the database.
var ErrUnknown = errors.New("no such store in the database")

func unknown(origin string) error { return fmt.Errorf("%s: %w", origin, ErrUnknown) }

// A DB holds the tracker's readings and its schedule.
type DB struct{ queue *queue.Queue }

// Open opens a SQLite file or a postgres:// URL, and creates whatever is missing.
func Open(ctx context.Context, source string) (*DB, error) {
	q, err := queue.Open(ctx, source, "storewatch", migrations...)
	if err != nil {
		return nil, err
	}
	db := &DB{q}
	if err := db.finishUpgrade(ctx); err != nil {
		return nil, errors.Join(err, q.Close())
	}
	return db, nil
}

// Close closes the database.
func (db *DB) Close() error { return db.queue.Close() }

// Queue returns the schedule, to run [Tracker.Workers] on.
func (db *DB) Queue() *queue.Queue { return db.queue }

const (
	storeColumns = `store.id, store.origin, store.body, queue_entry.due`
	joinSchedule = `LEFT JOIN queue_entry ON queue_entry.key = store.origin AND queue_entry.kind = '` + readJob + `' `
	selectStores = `SELECT ` + storeColumns + ` FROM store ` + joinSchedule
)

func (s *Store) columns() []any { return []any{&s.ID, &s.Origin, decoded{s}, (*queue.Time)(&s.Due)} }

// stores returns the stores that the rest of a query chooses.
func (db *DB) stores(ctx context.Context, rest string, args ...any) ([]Store, error) {
	return queue.All(ctx, db.queue.DB(), (*Store).columns, selectStores+rest, args...)
}

// Stores returns every store, in the order of their origins.
func (db *DB) Stores(ctx context.Context) ([]Store, error) {
	return db.stores(ctx, `ORDER BY store.origin`)
}

// Scheduled returns how many stores are on the schedule, and how many of them are due.
func (db *DB) Scheduled(ctx context.Context) (all, due int, err error) {
	err = db.queue.DB().QueryRowContext(ctx, `SELECT count(*), count(*) FILTER (WHERE due <= $1) FROM queue_entry WHERE kind = $2`,
		time.Now().UnixMilli(), readJob).Scan(&all, &due)
	return all, due, err
}

// Store finds a store by its origin or one that redirects to it, or failing
// that by the same name with or without www.
func (db *DB) Store(ctx context.Context, origin string) (Store, error) {
	stores, err := db.matches(ctx, origin)
	if len(stores) == 0 {
		return Store{}, cmp.Or(err, unknown(origin))
	}
	return stores[0], nil
}

func (db *DB) matches(ctx context.Context, origin string) ([]Store, error) {
	return db.stores(ctx, `JOIN name ON name.store = store.id WHERE name.site = $1 ORDER BY name.origin <> $2, store.id`, site(origin), origin)
}

func site(origin string) string {
	_, host, _ := strings.Cut(origin, "://")
	return strings.TrimPrefix(host, "www.")
}

// named returns the store that has exactly this origin among its names.
func (tx txn) named(origin string) (_ Store, ok bool) {
	if stores := tx.all((*Store).columns, selectStores+`JOIN name ON name.store = store.id WHERE name.origin = $1`, origin); len(stores) > 0 {
		return stores[0], true
	}
	return Store{}, false
}

// lock returns a store that no other transaction can change until tx ends, and
// fails if there is none. It takes the schedule's row first, as a finishing job does.
func (tx txn) lock(origin string) Store {
	s, _ := tx.named(origin)
	tx.check(tx.Lock(tx.ctx, readJob, s.Origin))
	tx.exec(`UPDATE store SET canary = canary WHERE id = $1`, s.ID)
	s, ok := tx.named(origin)
	if !ok {
		tx.fail(unknown(origin))
	}
	return s
}

// create makes a store like s at each origin, unless another process has just made it.
func (tx txn) create(s Store, origins ...string) {
	table, pairs := tx.Pairs(withSites(origins))
	tx.exec(`INSERT INTO store (origin, body) SELECT key, $2 FROM `+table+` WHERE TRUE ON CONFLICT DO NOTHING`, pairs, tx.encode(s))
	tx.exec(`INSERT INTO name SELECT key, value, (SELECT id FROM store WHERE origin = pairs.key) FROM `+table+` WHERE TRUE ON CONFLICT DO NOTHING`, pairs)
}

func withSites(origins []string) map[string]string {
	sites := make(map[string]string, len(origins))
	for _, origin := range origins {
		sites[origin] = site(origin)
	}
	return sites
}

func (tx txn) put(s Store) {
	tx.exec(`UPDATE store SET origin = $1, canary = $2, moved_to = $3, body = $4 WHERE id = $5`, s.Origin, s.canaryWorth(), s.MovedTo, tx.encode(s), s.ID)
}
