package main

import (
	"context"
	"errors"
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/botiquette/botiquette/examples/storewatch/internal/tracker"
	"github.com/botiquette/botiquette/internal/cli"
)

type listCmd struct {
	JSON bool `help:"Print one line of JSON for each store, as read does."`
}

func (c *listCmd) Run(ctx context.Context, p *cli.Program, a *app) error {
	return a.withDB(ctx, p, func(db *tracker.DB) error {
		stores, err := db.Stores(ctx)
		if err != nil {
			return err
		}
		table := tabwriter.NewWriter(p.Stdout, 0, 0, 2, ' ', 0)
		if !c.JSON {
			fmt.Fprintln(table, "STORE\tSTATUS\tPRODUCTS\tREAD\tEVERY\tNEXT")
		}
		for _, s := range stores {
			if c.JSON {
				err = errors.Join(err, cli.JSON(p.Stdout, newReading(tracker.Result{Store: s})))
				continue
			}
			status, _ := s.Outcome()
			products, read, every := "-", "never", "-"
			if !s.Due.IsZero() {
				if every = about(s.Interval()); s.Pinned != 0 {
					every += " (pinned)"
				}
			}
			if s.Summary != nil {
				products, read = fmt.Sprint(s.Summary.Products), about(time.Since(s.Feed.Read))+" ago"
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", tracker.Short(s.Origin), status, products, read, every, nextRead(s))
		}
		return errors.Join(err, table.Flush(), warnIfBlind(ctx, p, db))
	})
}
