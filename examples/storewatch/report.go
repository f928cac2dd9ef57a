package main

import (
	"context"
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
		page, err := report.Page(ctx, db, s)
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
