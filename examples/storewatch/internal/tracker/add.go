package tracker

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/botiquette/botiquette/examples/internal/exclusion"
)

// An Addition is what [Tracker.Add] did with one store.
type Addition string

// The additions.
const (
	Added        Addition = "added"
	AlreadyAdded Addition = "already on the schedule"
	Repinned     Addition = "has its new interval"
	Skipped      Addition = "the store is excluded"
)

// A Wish is a store to add. If Pin is not nil it becomes the store's interval;
// zero leaves that to interest again.
type Wish struct {
	Origin string
	Pin    *time.Duration
}

// Add puts stores on the schedule, and sends nothing. It adds none if the
// policy does not allow one of the intervals.
func (t *Tracker) Add(ctx context.Context, wishes []Wish) (map[string]Addition, error) {
	excluded, err := exclusion.Load(ctx, t.queue.DB())
	if err != nil {
		return nil, err
	}
	const unsaid = -1
	least := max(t.floor(cataloguePath), time.Minute)
	done, byPin := make(map[string]Addition, len(wishes)), map[time.Duration][]string{}
	for _, w := range wishes {
		pin := *cmp.Or(w.Pin, new(time.Duration(unsaid)))
		if pin > 0 && pin < least || pin > week {
			return nil, fmt.Errorf("%s: the interval %v is outside what the policy allows: from %v to a week", Short(w.Origin), pin, least)
		}
		if done[w.Origin] = Skipped; !excluded.Covers(w.Origin) {
			done[w.Origin], byPin[pin] = Added, append(byPin[pin], w.Origin)
		}
	}
	for pin, origins := range byPin {
		slices.Sort(origins) // so each batch writes few pages of an index
		for some := range slices.Chunk(origins, batch) {
			if err := t.update(ctx, func(tx txn) { t.add(tx, some, pin, excluded, done) }); err != nil {
				return nil, err
			}
		}
	}
	return done, nil
}

// add adds one batch. A negative pin leaves each store's interval as it is.
func (t *Tracker) add(tx txn, origins []string, pin time.Duration, excluded exclusion.Set, done map[string]Addition) {
	type match struct {
		Store
		typed, name string
	}
	fresh := withSites(origins)
	table, pairs := tx.Pairs(fresh)
	known := tx.all(func(m *match) []any { return append(m.columns(), &m.typed, &m.name) },
		`SELECT `+storeColumns+`, pairs.key, name.origin FROM `+table+` CROSS JOIN name JOIN store ON store.id = name.store `+joinSchedule+`
		WHERE name.site = pairs.value`, pairs)
	for _, m := range known {
		if excluded.Covers(m.Origin) { // reads go straight to the store that it is a name of
			done[m.typed] = Skipped
			delete(fresh, m.typed)
		}
	}
	for _, m := range known {
		if m.name == m.typed && done[m.typed] == Added {
			done[m.typed] = t.addKnown(tx, m.Store, pin)
			delete(fresh, m.typed)
		}
	}
	origins = slices.Collect(maps.Keys(fresh))
	tx.create(Store{Added: true, Pinned: max(pin, 0)}, origins...)
	tx.enrol(origins...)
}

func (t *Tracker) addKnown(tx txn, s Store, pin time.Duration) Addition {
	repin := pin >= 0 && pin != s.Pinned
	if s.Added && !s.Due.IsZero() && !repin {
		return AlreadyAdded
	}
	s = tx.lock(s.Origin)
	if s.Added = true; repin {
		s.Pinned = pin
	}
	tx.put(s)
	switch {
	case s.Due.IsZero():
		tx.enrol(s.Origin)
		return Added
	case !repin:
		return AlreadyAdded
	case !s.Feed.Checked.IsZero():
		t.schedule(tx, &s, time.Time{})
	}
	return Repinned
}
