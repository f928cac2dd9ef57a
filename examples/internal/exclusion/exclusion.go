// Package exclusion keeps the sites whose owners asked a bot to stay away in
// the bot's database, so that a new or emptied state loses none of them.
//
// A bot enforces the exclusions in its state, so a [List] copies them to
// whichever state it runs with. It also notes what it has seen in each state.
// That tells a copy of an exclusion that has been lifted since, which it
// removes, from one that somebody else made, which it adopts.
//
// The database needs this table. Its state is empty for the exclusions in force.
//
//	CREATE TABLE exclusion (state TEXT NOT NULL, site TEXT NOT NULL, PRIMARY KEY (state, site))
package exclusion

import (
	"context"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/net/publicsuffix"

	"github.com/botiquette/botiquette/examples/internal/outage"
	"github.com/botiquette/botiquette/examples/internal/queue"
	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/internal/cli"
)

// A Set holds excluded sites, each under its [Domain].
type Set map[string]bool

// Domain returns the name under which a bot excludes a domain or an origin: the host, without www.
func Domain(site string) string {
	if u, err := url.Parse(site); err == nil && u.Host != "" {
		site = u.Hostname()
	}
	bare, ok := strings.CutPrefix(site, "www.")
	if _, err := publicsuffix.EffectiveTLDPlusOne(bare); ok && err == nil { // www.gov.uk is one site, and gov.uk many
		return Domain(bare)
	}
	return site
}

// Covers reports whether s holds a site's domain or a parent of it.
func (s Set) Covers(site string) bool {
	name, more := Domain(site), true
	for more && !s[name] {
		_, name, more = strings.Cut(name, ".")
	}
	return more
}

// Load returns the exclusions that are in force.
func Load(ctx context.Context, q queue.Querier) (Set, error) { return load(ctx, q, "") }

// Edit saves what edit makes of the exclusions that are in force. Call [List.Sync] after it.
func Edit(ctx context.Context, q *queue.Queue, edit func(*queue.Tx, Set) error) error {
	return q.Update(ctx, func(tx *queue.Tx) error {
		if err := tx.Exclusive(ctx); err != nil {
			return err
		}
		wanted, err := Load(ctx, tx)
		if err == nil {
			err = edit(tx, wanted)
		}
		if err != nil {
			return err
		}
		return save(ctx, tx, "", wanted)
	})
}

func load(ctx context.Context, q queue.Querier, state string) (Set, error) {
	sites, err := queue.All(ctx, q, queue.Column[string], `SELECT site FROM exclusion WHERE state = $1`, state)
	return setOf(sites), err
}

func setOf(sites []string) Set {
	set := make(Set, len(sites))
	for _, site := range sites {
		set[Domain(site)] = true
	}
	return set
}

func save(ctx context.Context, tx *queue.Tx, state string, domains Set) error {
	_, err := tx.ExecContext(ctx, `DELETE FROM exclusion WHERE state = $1`, state)
	for d, excluded := range domains {
		if excluded && err == nil {
			_, err = tx.ExecContext(ctx, `INSERT INTO exclusion VALUES ($1, $2)`, state, d)
		}
	}
	return err
}

// A List joins the exclusions of a database to those of a bot.
type List struct {
	Queue *queue.Queue
	Bot   *fetch.Bot
	State string // from [StateName]

	synced atomic.Int64 // in Unix nanoseconds
}

// StateName tells the state at a --state address from others that are used
// with the same database. It holds no password, and is "" for memory.
func StateName(p *cli.Program, address string) (string, error) {
	scheme, path, _ := strings.Cut(address, ":")
	var err error
	switch strings.ToLower(scheme) {
	case "memory":
		return "", nil
	case "":
		path, err = p.StateDir()
		path = filepath.Join(path, "state.db")
	case "sqlite":
		path, err = filepath.Abs(path)
	default:
		return path[strings.LastIndex(path, "@")+1:], nil
	}
	machine, _ := os.Hostname() // the same path is another file on each machine
	return machine + " " + path, err
}

// Sync gives the database and the bot's state the same exclusions. Call it before the bot's first request.
func (l *List) Sync(ctx context.Context) error {
	l.synced.Store(time.Now().UnixNano())
	wanted, err := Load(ctx, l.Queue.DB())
	if err != nil {
		return err
	}
	held, seen, err := l.inState(ctx, l.Queue.DB())
	if err != nil || maps.Equal(wanted, held) && maps.Equal(held, seen) {
		return err
	}
	// Both sides are read again under the lock: another process may be in the middle of a change.
	return Edit(ctx, l.Queue, func(tx *queue.Tx, wanted Set) error {
		held, seen, err := l.inState(ctx, tx)
		if err != nil {
			return err
		}
		for d := range held {
			if !seen[d] {
				wanted[d] = true
			} else if !wanted[d] {
				// Include also fails, with its work done, while a parent domain is excluded.
				if err := l.Bot.Include(ctx, d); outage.Is(err) {
					return err
				}
			}
		}
		for d := range wanted {
			if !held[d] {
				if err := l.Bot.Exclude(ctx, d); err != nil {
					return err
				}
			}
		}
		if l.State == "" {
			return nil
		}
		return save(ctx, tx, l.State, wanted)
	})
}

// inState returns the exclusions that the bot's state holds, and those that it held at the last sync.
func (l *List) inState(ctx context.Context, q queue.Querier) (held, seen Set, err error) {
	domains, err := l.Bot.Exclusions(ctx)
	if held = setOf(domains); err != nil || l.State == "" {
		return held, held, err // nobody else can write to this process's memory
	}
	seen, err = load(ctx, q, l.State)
	return held, seen, err
}

// SyncEvery is how often [List.Watch] syncs, however many callers it has.
const SyncEvery = time.Second / 2

// Watch syncs until stop is called, so that an exclusion reaches a request that is waiting for its turn.
func (l *List) Watch(ctx context.Context) (stop func()) {
	stopped, tick := make(chan struct{}), time.NewTicker(SyncEvery)
	go func() {
		for {
			select {
			case <-stopped:
				return
			case <-tick.C:
				if time.Since(time.Unix(0, l.synced.Load())).Abs() >= SyncEvery {
					_ = l.Sync(ctx) // the next tick tries again
				}
			}
		}
	}()
	return func() { tick.Stop(); stopped <- struct{}{} }
}
