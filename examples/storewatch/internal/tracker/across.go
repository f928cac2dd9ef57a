package tracker

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/botiquette/botiquette/examples/internal/queue"
	"github.com/botiquette/botiquette/internal/cli"
	"github.com/botiquette/botiquette/shopify"
)

// A Feature is a sort of thing that stores run.
type Feature string

// The features.
const (
	App   Feature = "app"
	Theme Feature = "theme"
)

// featureName returns a name from a store as text that both databases can index.
func featureName(name string) string { return fmt.Sprintf("%.200s", cli.Text(name)) }

// indexFeatures records what a store runs. One that has moved counts under its new name only.
func (tx txn) indexFeatures(s Store) {
	tx.exec(`DELETE FROM feature WHERE store = $1`, s.ID)
	if s.Homepage == nil || !s.Homepage.Shopify || s.MovedTo != "" {
		return
	}
	apps := map[string]string{}
	for _, app := range s.Homepage.Apps {
		apps[featureName(cmp.Or(app.Name, app.ID))] = featureName(app.ID)
	}
	table, pairs := tx.Pairs(apps)
	tx.exec(`INSERT INTO feature SELECT 'app', key, value, $2 FROM `+table, pairs, s.ID)
	if name := featureName(cmp.Or(s.Homepage.Theme.Base, s.Homepage.Theme.Name)); name != "" {
		tx.exec(`INSERT INTO feature VALUES ('theme', $1, '', $2)`, name, s.ID)
	}
}

// A Share is how many stores run an app or a theme, and how an app's number has moved.
type Share struct {
	Name   string `json:"name"`
	Stores int    `json:"stores"`
	Gained int    `json:"gained"`
	Lost   int    `json:"lost"`
	Hidden int    `json:"no_longer_visible"`
}

// Shares returns each app or theme, the most used first. The moves are those from a time on.
func (db *DB) Shares(ctx context.Context, of Feature, since time.Time) ([]Share, error) {
	stores, err := queue.Map[string, int](ctx, db.queue.DB(), `SELECT name, count(*) FROM feature WHERE kind = $1 GROUP BY name`, string(of))
	type move struct {
		shopify.Change
		stores int
	}
	var moves []move
	if err == nil && of == App {
		moves, err = queue.All(ctx, db.queue.DB(), func(m *move) []any { return []any{decoded{&m.Change}, &m.stores} },
			`SELECT body, count(*) FROM event WHERE `+appMoves+` AND at >= $1 GROUP BY body`, since.UnixMilli())
	}
	shares := make(map[string]Share, len(stores))
	for name, n := range stores {
		shares[name] = Share{Name: name, Stores: n}
	}
	for _, m := range moves {
		name := featureName(m.Title)
		s := cmp.Or(shares[name], Share{Name: name})
		switch m.Kind {
		case shopify.AppAdded:
			s.Gained += m.stores
		case shopify.AppRemoved:
			s.Lost += m.stores
		default:
			s.Hidden += m.stores
		}
		shares[name] = s
	}
	return slices.SortedFunc(maps.Values(shares), func(a, b Share) int { return cmp.Or(b.Stores-a.Stores, strings.Compare(a.Name, b.Name)) }), err
}

// A Use is a store that runs an app or a theme.
type Use struct {
	Store string `json:"store"`
	Name  string `json:"name"`
}

// Uses returns the stores that run an app or a theme, given by its name or ID in
// any letter case. If there are none, similar holds the names that contain it.
func (db *DB) Uses(ctx context.Context, of Feature, typed string) (uses []Use, similar []string, err error) {
	// Each step finds the next name in the index, without reading the rows between.
	ids, err := queue.Map[string, string](ctx, db.queue.DB(), `WITH RECURSIVE known (name) AS (
			SELECT min(name) FROM feature WHERE kind = $1
			UNION ALL SELECT (SELECT min(name) FROM feature WHERE kind = $1 AND name > known.name) FROM known WHERE name IS NOT NULL)
		SELECT name, (SELECT min(id) FROM feature WHERE kind = $1 AND name = known.name) FROM known WHERE name IS NOT NULL`, string(of))
	typed = strings.ToLower(strings.TrimSpace(typed))
	for _, known := range slices.Sorted(maps.Keys(ids)) {
		switch name, id := strings.ToLower(known), strings.ToLower(ids[known]); {
		case name == typed, id == typed && id != "":
			some, failure := queue.All(ctx, db.queue.DB(), func(u *Use) []any { return []any{&u.Store, &u.Name} },
				`SELECT origin, name FROM feature JOIN store ON store.id = feature.store WHERE kind = $1 AND name = $2`, string(of), known)
			uses, err = append(uses, some...), cmp.Or(err, failure)
		case strings.Contains(name, typed), strings.Contains(id, typed):
			similar = append(similar, known)
		}
	}
	slices.SortFunc(uses, func(a, b Use) int { return strings.Compare(a.Store, b.Store) })
	return uses, similar, err
}

// Kinds are the kinds of change.
var Kinds = []shopify.ChangeKind{
	shopify.PriceChanged, shopify.CompareAtChanged, shopify.SoldOut, shopify.Restocked,
	shopify.ProductAdded, shopify.ProductRemoved, shopify.VariantAdded, shopify.VariantRemoved,
	shopify.CurrencyChanged, shopify.Repriced, shopify.AppAdded, shopify.AppRemoved, shopify.AppHidden, shopify.ThemeChanged,
}

// recent returns the condition and arguments for the changes of some kinds, or of all, from a time on.
func recent(since time.Time, kinds []shopify.ChangeKind) (where string, args []any) {
	where, args = `WHERE held = FALSE AND at >= $1`, []any{since.UnixMilli()}
	var marks []string
	for _, kind := range kinds {
		args = append(args, string(kind))
		marks = append(marks, fmt.Sprint("$", len(args)))
	}
	if len(marks) > 0 {
		where += ` AND kind IN (` + strings.Join(marks, ", ") + `)`
	}
	return where, args
}

// Changes is [DB.History] for every store, and for some kinds of change or all.
func (db *DB) Changes(ctx context.Context, since time.Time, kinds ...shopify.ChangeKind) iter.Seq2[Event, error] {
	where, args := recent(since, kinds)
	return queue.Rows(ctx, db.queue.DB(), (*Event).columns, selectEvents+where+` ORDER BY at, event.id`, args...)
}

// A Tally is a number of changes that have a kind, a day or a store in common.
type Tally struct {
	Kind    shopify.ChangeKind `json:"kind"`
	Changes int                `json:"changes"`
	Day     time.Time          `json:"-"`
	Store   int64              `json:"-"`
}

// Tallies counts what [DB.Changes] yields, by kind, the commonest first.
func (db *DB) Tallies(ctx context.Context, since time.Time, kinds ...shopify.ChangeKind) ([]Tally, error) {
	where, args := recent(since, kinds)
	return queue.All(ctx, db.queue.DB(), func(t *Tally) []any { return []any{&t.Kind, &t.Changes} },
		`SELECT kind, count(*) FROM event `+where+` GROUP BY kind ORDER BY 2 DESC, 1`, args...)
}

// Activity counts the changes from a time on by store and day.
func (db *DB) Activity(ctx context.Context, since time.Time) iter.Seq2[Tally, error] {
	where, args := recent(since, nil)
	return queue.Rows(ctx, db.queue.DB(), func(t *Tally) []any { return []any{&t.Store, (*queue.Time)(&t.Day), &t.Changes} },
		`SELECT store, at / 86400000 * 86400000, count(*) FROM event `+where+` GROUP BY 1, 2`, args...)
}
