package tracker

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// readJob is the queue's name for the recurring read of a store.
const readJob = "read"

const (
	day  = 24 * time.Hour
	week = 7 * day

	// halfLife is how fast interest fades. One look-up a day keeps a store hourly.
	halfLife = week
	// maxInterest lets a store that was looked up all day long cool off within weeks.
	maxInterest = 10

	// slowest is an hour short of a week, so that a queue does not make it more.
	slowest = week - time.Hour
	// monthly and weekly fall short enough for a read at the slowest interval to find them due.
	monthly = 27 * day
	weekly  = 6 * day
)

// Interest is how much a store is looked up. Each look-up adds a point, and
// each point halves the time between reads.
type Interest struct {
	Score float64   `json:"score"`
	At    time.Time `json:"at,omitzero"`
}

// Level returns what is left of the score at a time.
func (i Interest) Level(at time.Time) float64 {
	return i.Score * math.Exp2(-float64(max(at.Sub(i.At), 0))/float64(halfLife))
}

// Interval returns the time between two reads of the catalogue, from an hour to a week.
func (i Interest) Interval(at time.Time) time.Duration {
	return min(max(time.Duration(float64(week)/math.Exp2(i.Level(at))).Round(time.Minute), time.Hour), slowest)
}

func (i Interest) raised(at time.Time) Interest {
	return Interest{Score: min(i.Level(at)+1, maxInterest), At: at}
}

// Interval returns the time from a store's last read to its next.
func (s Store) Interval() time.Duration {
	every := min(cmp.Or(s.Pinned, s.Interest.Interval(time.Now())), slowest)
	switch status, _ := s.Outcome(); {
	case status == Challenged, status == Toll, status == Forbidden:
		return slowest // however much it is wanted, it has said no
	case s.Feed.Failures > 0:
		return min(every, time.Hour<<min(s.Feed.Failures-1, 8))
	}
	return every
}

// homepageDue reports whether a scheduled read includes the homepage.
func (s Store) homepageDue(canary bool) bool {
	every := monthly
	if canary || s.Front.Status != OK && s.Front.Status != Locale {
		every = weekly
	}
	return time.Since(s.Front.Sent) >= every || s.Doubt != nil
}

// schedule sets a store's next read, or takes it off the schedule. goOnAt is
// when an unfinished read continues, or zero.
func (t *Tracker) schedule(tx txn, s *Store, goOnAt time.Time) {
	status, _ := s.Outcome()
	switch {
	case goOnAt.IsZero() && (status == Blocked || status == NotShopify && s.Summary == nil):
		s.Due = time.Time{}
		tx.unschedule(s.Origin)
		return
	case s.Due.IsZero() && !s.Shopify && !s.Added:
		return // a look-up of a mistyped name must not be repeated for ever
	}

	tx.enrol(s.Origin)
	s.Due = latest(s.Feed.Checked.Add(s.Interval()), s.Feed.Sent.Add(t.floor(cataloguePath)), s.Feed.RetryAt)
	if s.Doubt != nil && s.Front.Checked.Before(s.Doubt.Since) {
		if confirm := latest(s.Front.Sent.Add(t.floor(homepagePath)), s.Front.RetryAt); confirm.Before(s.Due) {
			s.Due = confirm
		}
	}
	s.Due = latest(cmp.Or(goOnAt, s.Due), time.Now())
	tx.check(tx.Move(tx.ctx, readJob, s.Origin, s.Due))
}

// enrol puts stores on the schedule. The queue's own interval hardly matters,
// since each read sets the time of the next.
func (tx txn) enrol(origins ...string) { tx.check(tx.EnrolAll(tx.ctx, readJob, origins, slowest)) }

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
