package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/botiquette/botiquette/examples/storewatch/internal/report"
	"github.com/botiquette/botiquette/examples/storewatch/internal/tracker"
	"github.com/botiquette/botiquette/internal/cli"
)

type reportCmd struct {
	Store  string `arg:""`
	Output string `short:"o" placeholder:"FILE" help:"Write the page here, not to standard output."`
}

func (c *reportCmd) Run(ctx context.Context, p *cli.Program, a *app) error {
	return a.withStore(ctx, p, c.Store, func(db *tracker.DB, s tracker.Store) error {
		page, err := report.Page(ctx, db, s, "")
		if err != nil {
			return err
		}
		if c.Output != "" {
			return os.WriteFile(c.Output, page, 0o666)
		}
		_, err = p.Stdout.Write(page)
		return err
	})
}

type overviewCmd struct {
	Output string `short:"o" default:"overview" placeholder:"DIR" help:"The folder to write. Default: overview."`
	Days   uint8  `default:"30" placeholder:"N" help:"Count the changes of the last N days. Default: 30."`
}

func (c *overviewCmd) Run(ctx context.Context, p *cli.Program, a *app) error {
	if c.Days == 0 {
		return errors.New("--days must be at least 1")
	}
	return a.withDB(ctx, p, func(db *tracker.DB) error {
		index, err := report.WriteOverview(ctx, db, c.Output, int(c.Days))
		if err == nil {
			fmt.Fprintln(p.Stdout, index)
		}
		return err
	})
}
