package tracker

import (
	"cmp"
	"context"
	"time"

	"github.com/botiquette/botiquette/examples/internal/queue"
	"github.com/botiquette/botiquette/shopify"
)

// save compares a visit with what is stored now, which another process may
// have changed since the visit began, and writes the difference.
func (t *Tracker) save(ctx context.Context, tx *queue.Tx, origin string, v visit) (Result, error) {
	s, err := lock(ctx, tx, origin) // fails if the store was forgotten meanwhile
	if err != nil {
		return Result{}, err
	}
	s.MovedTo = ""
	if v.primary != s.Origin {
		if s, err = follow(ctx, tx, s, v); err != nil {
			return Result{}, err
		}
	}

	var result Result
	s.Shopify = v.shopify || s.Shopify && v.identity.Homepage == nil
	if a := cmp.Or(v.feed, v.front); a != nil {
		s.Excluded = a.status == Excluded
	}
	if v.front != nil && !v.front.start.Before(s.Front.Read) {
		result.NewHomepage = v.identity.Homepage != nil
		result.Changes = s.takeHomepage(v)
		if err := settleRepricing(ctx, tx, &s, v); err != nil {
			return Result{}, err
		}
	}
	if v.feed != nil && !v.feed.start.Before(s.Feed.Read) {
		result.NewCatalogue = v.sawCatalogue()
		s.Feed.note(v.feed)
		changes, err := takeCatalogue(ctx, tx, &s, v)
		if err != nil {
			return Result{}, err
		}
		result.Changes = append(result.Changes, changes...)
	}
	for path, part := range map[string]*Part{homepagePath: &s.Front, cataloguePath: &s.Feed} {
		if block, asked := v.blocks[path]; asked {
			part.Block = block
		}
	}

	if err := insertEvents(ctx, tx, s.ID, result.Changes); err != nil {
		return Result{}, err
	}
	if err := t.schedule(ctx, tx, &s); err != nil {
		return Result{}, err
	}
	result.Store = s
	return result, put(ctx, tx, s)
}

func (s *Store) takeHomepage(v visit) []Event {
	s.Front.note(v.front)
	s.Meta = cmp.Or(v.identity.Meta, s.Meta)
	home := v.identity.Homepage
	if home == nil {
		return nil
	}
	var changes []shopify.Change
	if s.Homepage != nil {
		changes = shopify.CompareHomepages(*s.Homepage, *home)
	}
	s.Homepage, s.Meta, s.Front.Read = home, nil, v.front.start
	s.KnownApps = cmp.Or(len(home.Apps), s.KnownApps)
	return s.events(v.front.start, "", changes)
}

func takeCatalogue(ctx context.Context, tx *queue.Tx, s *Store, v visit) ([]Event, error) {
	if !v.sawCatalogue() {
		return nil, nil
	}
	record, stored, err := loadCatalogue(ctx, tx, *s)
	if err != nil {
		return nil, err
	}
	read := v.snapshot
	named := read.Currency != ""
	if !named && s.Homepage != nil && (record.Currency == "" || s.Front.Read.After(s.Feed.Read)) {
		read.Currency = s.Homepage.Currency
	}
	changes := record.Update(read)
	if !named && s.Repriced.IsZero() && sweeping(changes, read) {
		s.Repriced = v.feed.start
	}
	read.Currency = record.Currency
	s.Summary, s.Baseline, s.Feed.Read = new(Summarise(read)), record.Complete, v.feed.start

	if err := saveCatalogue(ctx, tx, s.ID, record, stored); err != nil {
		return nil, err
	}
	return s.events(v.feed.start, record.Currency, changes), insertPoint(ctx, tx, s.ID, Point{v.feed.start, Summarise(record)})
}

func (s *Store) events(at time.Time, currency string, changes []shopify.Change) []Event {
	events := make([]Event, len(changes))
	for i, c := range changes {
		events[i] = Event{Store: s.Origin, Time: at.UTC().Truncate(time.Millisecond), Change: c, Currency: currency}
	}
	return events
}
