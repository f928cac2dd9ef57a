package main

import (
	"context"
	"errors"
	"fmt"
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
		t := formatFlags{JSON: c.JSON}.table(p.Stdout, "store", "status", "products", "read", "every", "next")
		for _, s := range stores {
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
			t.row(newReading(tracker.Result{Store: s}), tracker.Short(s.Origin), string(status), products, read, every, nextRead(s))
		}
		return errors.Join(t.close(), warnIfBlind(ctx, p, db))
	})
}
