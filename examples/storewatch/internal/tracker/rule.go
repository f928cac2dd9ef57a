package tracker

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/botiquette/botiquette/examples/internal/queue"
	"github.com/botiquette/botiquette/shopify"
)

// A Rule says which changes are posted to a webhook. A change must meet each
// condition that is set.
type Rule struct {
	ID      int64  `json:"-"`
	Store   string `json:"-"` // an origin
	Webhook string `json:"webhook"`

	Kinds   []shopify.ChangeKind `json:"kinds,omitzero"`
	Product string               `json:"product,omitzero"` // its ID, handle or title
	// Below and Above are met by a price that crosses them, and by one beyond
	// them that a change of another kind names, such as a restock.
	Below *decimal.Decimal `json:"below,omitzero"`
	Above *decimal.Decimal `json:"above,omitzero"`

	// Waiting is how many of its alerts are not yet delivered, and Error why the last try failed.
	Waiting int    `json:"-"`
	Error   string `json:"-"`
}

// Host names the webhook without its path, which is often its secret.
func (r Rule) Host() string {
	u, err := url.Parse(r.Webhook)
	if err != nil {
		return ""
	}
	return u.Host
}

// key is the webhook's entry in the queue. Rules that share a webhook share its order.
func (r Rule) key() string { return fmt.Sprintf("webhook %.8x", sha256.Sum256([]byte(r.Webhook))) }

func (r Rule) matches(e Event) bool {
	return (len(r.Kinds) == 0 || slices.Contains(r.Kinds, e.Kind)) &&
		(r.Product == "" || e.isAbout(r.Product)) && e.passes(r.Below, -1) && e.passes(r.Above, +1)
}

func (e Event) isAbout(product string) bool {
	page, err := url.Parse(e.Path)
	return e.ProductID != 0 && (product == strconv.FormatInt(e.ProductID, 10) || strings.EqualFold(product, e.Title) ||
		err == nil && strings.EqualFold(product, path.Base(page.Path)))
}

// passes reports whether the new price is on that side of limit, and the old one was not.
func (e Event) passes(limit *decimal.Decimal, side int) bool {
	beyond := func(text string) bool {
		price, err := decimal.NewFromString(text)
		return err == nil && price.Cmp(*limit) == side
	}
	return limit == nil || e.ProductID != 0 && beyond(e.New) && !beyond(e.Old)
}

// AddRule saves a rule and returns its ID. It applies to the changes that are found from now on.
func (db *DB) AddRule(ctx context.Context, r Rule) (id int64, err error) {
	var store *int64
	if r.Store != "" {
		s, err := db.Store(ctx, r.Store)
		if err != nil {
			return 0, err
		}
		store = &s.ID
	}
	err = db.update(ctx, func(tx txn) {
		tx.check(tx.QueryRowContext(tx.ctx, `INSERT INTO rule (store, webhook, body) VALUES ($1, $2, $3) RETURNING id`, store, r.key(), tx.encode(r)).Scan(&id))
	})
	return id, err
}

// RemoveRule removes a rule, and its alerts that are not yet delivered.
func (db *DB) RemoveRule(ctx context.Context, id int64) error {
	return db.update(ctx, func(tx txn) {
		keys := tx.all(queue.Column[string], `SELECT webhook FROM rule WHERE id = $1`, id)
		if len(keys) == 0 {
			tx.fail(fmt.Errorf("there is no rule %d", id))
		}
		tx.check(tx.EnrolAll(tx.ctx, alertJob, keys, longestRetry)) // the entry is the lock that raiseAlerts takes
		tx.exec(`DELETE FROM rule WHERE id = $1`, id)
	})
}

// Rules returns every rule, oldest first.
func (db *DB) Rules(ctx context.Context) ([]Rule, error) {
	return queue.All(ctx, db.queue.DB(), func(r *Rule) []any { return append(r.columns(), &r.Store, &r.Waiting, &r.Error) },
		`SELECT rule.id, rule.body, COALESCE(origin, ''), (SELECT count(*) FROM alert WHERE webhook = rule.webhook AND alert.rule = rule.id), COALESCE(error, '')
		FROM rule LEFT JOIN store ON store.id = rule.store LEFT JOIN queue_entry ON key = rule.webhook ORDER BY rule.id`)
}

func (r *Rule) columns() []any { return []any{&r.ID, decoded{r}} }
