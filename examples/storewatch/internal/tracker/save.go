package tracker

import (
	"cmp"
	"time"

	"github.com/botiquette/botiquette/shopify"
)

// save compares a visit with what is stored now, which another process may
// have changed since the visit began, and writes the difference.
func (t *Tracker) save(tx txn, origin string, v visit) Result {
	s := tx.lock(origin) // fails if the store was forgotten meanwhile
	moved := s.MovedTo != ""
	s.MovedTo = ""
	if v.primary != s.Origin {
		s = tx.follow(s, v)
	}

	result := Result{Paused: v.feed == nil && !v.goOnAt.IsZero()}
	s.Shopify = v.shopify || s.Shopify && v.identity.Homepage == nil
	if a := cmp.Or(v.feed, v.front); a != nil {
		s.Excluded = a.status == Excluded
	}
	if v.front != nil && !v.front.start.Before(s.Front.Read) {
		result.NewHomepage, result.Changes = v.identity.Homepage != nil, tx.takeHomepage(&s, v)
	}
	// Two processes may go on with the same saved read. It counts once.
	repeat := v.feed != nil && v.feed.start.Equal(s.Feed.Read) && s.Summary != nil && s.Summary.Complete
	if v.feed != nil && !v.feed.start.Before(s.Feed.Read) && !repeat {
		result.NewCatalogue, result.Changes = v.sawCatalogue(), append(result.Changes, tx.takeCatalogue(&s, v)...)
	}
	if v.readyAt.After(time.Now()) {
		s.Feed.RetryAt = latest(s.Feed.RetryAt, v.readyAt)
	}
	if v.progress != nil {
		tx.saveProgress(s, *v.progress)
	}
	if s.Doubt != nil {
		result.Changes = tx.settleDoubt(&s, v, result.Changes)
	}
	for path, part := range map[string]*Part{homepagePath: &s.Front, cataloguePath: &s.Feed} {
		if block, asked := v.blocks[path]; asked {
			part.Block = block
		}
	}

	if result.NewHomepage || moved {
		tx.indexFeatures(s)
	}
	t.schedule(tx, &s, v.goOnAt)
	tx.raiseAlerts(s, result.Changes)
	tx.put(s)
	result.Store = s
	return result
}

func (tx txn) takeHomepage(s *Store, v visit) []Event {
	s.Front.note(v.front)
	s.Meta = cmp.Or(v.identity.Meta, s.Meta)
	home := v.identity.Homepage
	if home == nil {
		return nil
	}
	if s.Homepage == nil {
		s.Homepage = &shopify.Homepage{}
	}
	changes := s.Homepage.Update(*home)
	s.Meta, s.Front.Read = nil, v.front.start
	s.KnownApps = cmp.Or(len(home.Apps), s.KnownApps)
	return tx.record(s, v.front.start, "", changes)
}

func (tx txn) takeCatalogue(s *Store, v visit) []Event {
	s.Feed.note(v.feed)
	if !v.sawCatalogue() {
		return nil
	}
	record, stored, err := loadCatalogue(tx.ctx, tx, *s)
	tx.check(err)
	read := v.snapshot
	if s.Doubt != nil {
		s.Doubt.Again = s.Doubt.Again || differAgain(record, read)
	} else if read.Currency == "" && cmp.Or(read.Country, record.Country) == cmp.Or(record.Country, read.Country) {
		if s.Homepage != nil && s.Homepage.Locale == "" && s.Front.Read.After(s.Feed.Read) {
			read.Currency = s.Homepage.Currency
		}
		// A homepage that has already shown a new currency leaves no doubt.
		if old := record.Currency; old != "" && cmp.Or(read.Currency, old) == old && record.MostPricesDiffer(v.snapshot) {
			s.Doubt = &Doubt{Since: v.feed.start, Currency: old}
		}
	}
	if s.Doubt != nil { // the changes are found as if the currency were the same, and held back
		record.Currency, read.Currency = s.Doubt.Currency, s.Doubt.Currency
	}
	changes := record.Update(read)
	if s.Doubt != nil {
		s.Doubt.unlabel(&record, read)
	}
	// The record has the last known stock of any variant whose stock the read lacks.
	seen := shopify.Snapshot{Complete: read.Complete, Currency: record.Currency, Products: make(map[int64]shopify.Listing, len(read.Products))}
	for id := range read.Products {
		seen.Products[id] = record.Products[id]
	}
	s.Summary, s.Baseline, s.Country, s.Feed.Read = new(Summarise(seen)), record.Complete, record.Country, v.feed.start

	tx.saveCatalogue(s.ID, record, stored)
	tx.insertPoint(s.ID, Point{v.feed.start, Summarise(record)})
	return tx.record(s, v.feed.start, record.Currency, changes)
}
