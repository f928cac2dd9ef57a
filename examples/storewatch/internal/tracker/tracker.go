// Package tracker follows Shopify stores over time. It decides when each is
// read, and keeps the latest reading and the changes that led to it.
//
// Every read has two steps. A visit uses the network and touches no table; its
// results are then compared and saved in one transaction. A crash at any point
// therefore loses no change and repeats none: the next read finds it.
package tracker

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/botiquette/botiquette/examples/internal/exclusion"
	"github.com/botiquette/botiquette/examples/internal/outage"
	"github.com/botiquette/botiquette/examples/internal/queue"
	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/shopify"
)

// A Tracker reads stores into a database. It is safe for concurrent use, and
// any number of processes may track into the same one.
type Tracker struct {
	*DB
	// OnPage, if set, is called as each page of a catalogue arrives.
	OnPage func(origin string, page, products int)
	// OnStateFault, if set, is called when a read begins to wait for the bot's state.
	OnStateFault func(error)
	// Webhooks, if set, carries alerts in place of [http.DefaultTransport].
	Webhooks http.RoundTripper

	bot        *fetch.Bot
	exclusions *exclusion.List
	client     *shopify.Client
}

// New returns a tracker that reads through bot and names apps from apps. state
// is from [exclusion.StateName].
func New(db *DB, bot *fetch.Bot, state string, apps *shopify.AppList) *Tracker {
	client := shopify.NewClient(bot)
	client.Apps = apps
	return &Tracker{DB: db, bot: bot, exclusions: &exclusion.List{Queue: db.queue, Bot: bot, State: state}, client: client}
}

// Bot returns the bot that the tracker reads through.
func (t *Tracker) Bot() *fetch.Bot { return t.bot }

// floor returns the least time between two reads of a path, under the policy as it is now.
func (t *Tracker) floor(path string) time.Duration {
	rule, _ := t.bot.Policy().Scope().Allow(&url.URL{Path: path})
	return rule.Every
}

// A Result is a store after a read.
type Result struct {
	Store   Store
	Changes []Event
	// NewHomepage and NewCatalogue say which readings are this read's. The
	// others are stored ones, because it was too soon or the read failed.
	NewHomepage, NewCatalogue bool
	// Paused says that the read has not ended, and goes on at Store.Due.
	Paused bool
}

// LookUp raises a store's interest, and reads whatever the policy lets it read now.
func (t *Tracker) LookUp(ctx context.Context, origin string) (Result, error) {
	var excluded bool
	err := t.waitOutFaults(ctx)(func() (err error) {
		if err = t.SyncExclusions(ctx); err == nil {
			excluded, err = t.excluded(ctx, origin)
		}
		return err
	})
	if excluded || err != nil {
		return Result{Store: Store{Origin: origin, Excluded: true}}, err // and its name is not written down
	}
	var s Store
	err = t.update(ctx, func(tx txn) {
		if _, known := tx.named(origin); !known {
			tx.create(Store{}, origin)
		}
		s = tx.lock(origin)
		s.Interest, s.Excluded = s.Interest.raised(time.Now()), false
		tx.put(s)
	})
	if err != nil {
		return Result{}, err
	}
	return t.read(ctx, s, plan{homepage: true})
}

// Recheck reads a store's robots.txt at once, however fresh the bot's copy is,
// so that a block or its lifting takes effect. Then it reads what is due.
func (t *Tracker) Recheck(ctx context.Context, name string) (Result, error) {
	s, err := t.Store(ctx, name)
	if err != nil {
		return Result{}, err
	}
	if err := t.bot.ForgetRobots(ctx, s.Origin); err != nil {
		return Result{}, err
	}
	return t.read(ctx, s, plan{homepage: s.homepageDue(false), robots: true})
}

// Workers returns what [queue.Queue.Run] needs to read stores as they fall
// due. done is called after each read, also if it could not be made or saved.
func (t *Tracker) Workers(done func(Result, error)) queue.Workers {
	return queue.Workers{Timeout: jobTimeout, Handlers: map[string]queue.Handler{
		readJob: func(ctx context.Context, job *queue.Job) error {
			result, err := t.readDue(ctx, job)
			done(result, err)
			return err
		},
		alertJob: func(ctx context.Context, job *queue.Job) error {
			err := t.deliver(ctx, job)
			done(Result{}, err)
			return err
		},
	}}
}

func (t *Tracker) readDue(ctx context.Context, job *queue.Job) (Result, error) {
	s, err := t.Store(ctx, job.Key)
	if err != nil {
		return Result{}, err
	}
	canary, err := t.isCanary(ctx, s)
	if err != nil {
		return Result{}, err
	}
	return t.read(ctx, s, plan{homepage: s.homepageDue(canary), job: job, pauseAt: time.Now().Add(slice)})
}

// read visits a store, and saves what it found. If the state's fault outlasts
// the wait, the error comes with the saved result.
func (t *Tracker) read(ctx context.Context, s Store, p plan) (result Result, err error) {
	// The store will have served its pages, so their saving outlasts ctx.
	saving, release := queue.Linger(ctx, time.Minute)
	defer release()
	if p.job == nil {
		ctx = fetch.WithPriority(ctx, 1) // someone is waiting for it
	} else {
		ctx, saving = fetch.WithMaxWait(ctx, slice), p.job.Saving
	}
	p.retry = t.waitOutFaults(ctx)
	if err := p.retry(func() error { return t.SyncExclusions(ctx) }); err != nil {
		return Result{}, err
	}
	if time.Since(s.Feed.Sent) >= t.floor(cataloguePath) || s.Feed.Status.temporary() {
		err := t.queue.DB().QueryRowContext(ctx, `SELECT (SELECT body FROM progress WHERE store = $1)`, s.ID).Scan(&p.progress)
		if err != nil {
			return Result{}, err
		}
	}
	stop := t.exclusions.Watch(ctx)
	v := t.visit(ctx, s, p)
	stop()

	save := func(tx *queue.Tx) error {
		return inSteps(saving, tx, func(tx txn) { result = t.save(tx, s.Origin, v) })
	}
	switch {
	case p.job == nil:
		err = t.queue.Save(saving, save)
	case v.goOnAt.IsZero() || v.feed != nil && v.feed.status == Failed: // a failure waits behind other stores
		err = p.job.Finish(saving, save)
	default:
		err = p.job.Snooze(saving, v.goOnAt, save)
	}
	if err != nil {
		return Result{}, err
	}
	return result, v.fault
}

// A retrier calls try until it meets no fault of the bot's state, or gives up.
type retrier func(try func() error) error

// waitOutFaults returns the retrier for one read.
func (t *Tracker) waitOutFaults(ctx context.Context) retrier {
	var waiter outage.Waiter
	told := t.OnStateFault == nil
	return func(try func() error) error {
		var last error
		err := waiter.Do(ctx, func() error {
			if last = try(); outage.Is(last) && !told {
				t.OnStateFault(last)
				told = true
			}
			return last
		})
		if outage.Is(last) && errors.Is(err, context.DeadlineExceeded) {
			return last // the fault has outlasted the job
		}
		return err
	}
}
