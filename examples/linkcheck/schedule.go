package main

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/botiquette/botiquette/examples/internal/queue"
	"github.com/botiquette/botiquette/internal/cli"
)

const day = 24 * time.Hour

var intervals = map[string]time.Duration{"daily": day, "weekly": 7 * day, "monthly": 30 * day}

const minute = "2006-01-02 15:04 MST"

type enrolCommand struct {
	storeFlags
	Every string `enum:"daily,weekly,monthly" default:"weekly" help:"One of daily, weekly and monthly."`
	Now   bool   `help:"Make the next scan due now, as the first one is."`
	dbFlag
}

func (c *enrolCommand) Run(ctx context.Context, p *cli.Program) error {
	s, opts, err := c.read(p)
	if err != nil {
		return err
	}
	key := storeKey(opts.Start)
	return c.with(ctx, p, func(q *queue.Queue) error {
		// A store that is new, or whose settings are corrupt, has nothing to keep.
		switch old, err := loadSettings(ctx, q, key); {
		case err == nil:
			s.inherit(p, old)
		case !errors.Is(err, sql.ErrNoRows) && !errors.Is(err, errCorrupt):
			return err
		}
		var entry queue.Entry
		err := q.Update(ctx, func(tx *queue.Tx) (err error) {
			if err := tx.Enrol(ctx, scanKind, key, intervals[c.Every]); err != nil {
				return err
			}
			if c.Now {
				if err := tx.Move(ctx, scanKind, key, time.Now()); err != nil {
					return err
				}
			}
			if entry, err = tx.Get(ctx, scanKind, key); err != nil {
				return err
			}
			return errors.Join(deleteProgress(ctx, tx, key), saveSettings(ctx, tx, key, s))
		})
		if err != nil {
			return err
		}
		fmt.Fprintf(p.Stdout, "%s is scanned %s by \"linkcheck run\"; next: %s\n", key, c.Every, next(entry))
		if opts.Merchant != nil {
			p.Notef("its merchant's signature expires on %s; enrol it again with a new one by then", opts.Merchant.Expires().Format(time.DateOnly))
		}
		return nil
	})
}

func next(e queue.Entry) string {
	switch {
	case e.Running:
		return "running"
	case e.Due.After(time.Now()):
		return e.Due.Local().Format(minute)
	}
	return "due now"
}

type removeCommand struct {
	storeArg
	Purge bool `help:"Delete the store's reports too."`
	dbFlag
}

func (c *removeCommand) Run(ctx context.Context, p *cli.Program) error {
	key, err := c.key()
	if err != nil {
		return err
	}
	return c.with(ctx, p, func(q *queue.Queue) error {
		err := q.Update(ctx, func(tx *queue.Tx) error {
			enrolled, err := tx.Remove(ctx, key)
			if err != nil {
				return err
			}
			purged, err := deleteStore(ctx, tx, key, c.Purge)
			if err == nil && !enrolled && purged == 0 {
				err = fmt.Errorf("%s is not enrolled; \"linkcheck list\" shows the stores that are", key)
			}
			return err
		})
		if err != nil {
			return err
		}
		reports := "its reports are kept until you add --purge"
		if c.Purge {
			reports = "its reports are deleted"
		}
		fmt.Fprintf(p.Stdout, "%s is removed; %s\n", key, reports)
		return q.Scrub(ctx) // the settings may hold a signature
	})
}

type listCommand struct{ dbFlag }

func (c *listCommand) Run(ctx context.Context, p *cli.Program) error {
	return c.with(ctx, p, func(q *queue.Queue) error {
		entries, err := q.List(ctx)
		if err != nil {
			return err
		}
		names := map[time.Duration]string{}
		for name, every := range intervals {
			names[every] = name
		}
		table := tabwriter.NewWriter(p.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "STORE\tEVERY\tNEXT\tLATEST")
		for _, e := range entries {
			latest, err := latestSummary(ctx, q, e.Key)
			if err != nil {
				return err
			}
			if e.Error != "" {
				latest = "failed: " + e.Error
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", e.Key, names[e.Every], next(e), cli.Text(cmp.Or(latest, "not scanned yet")))
		}
		return table.Flush()
	})
}

type reportCommand struct {
	storeArg
	Back uint8 `placeholder:"N" help:"Go this many scans back from the latest."`
	formatFlag
	dbFlag
}

func (c *reportCommand) Run(ctx context.Context, p *cli.Program) error {
	key, err := c.key()
	if err != nil {
		return err
	}
	return c.with(ctx, p, func(q *queue.Queue) error {
		r, err := loadReport(ctx, q, key, int(c.Back))
		if err != nil {
			return err
		}
		if r == nil {
			return fmt.Errorf("there is no such report of %s; \"linkcheck run\" makes them for enrolled stores, and the last %d are kept", key, keptReports)
		}
		return c.write(p, r)
	})
}
