package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/botiquette/botiquette/examples/storewatch/internal/tracker"
	"github.com/botiquette/botiquette/internal/cli"
)

type excludeCmd struct {
	Stores []string `arg:"" optional:"" name:"store" help:"With none, list the exclusions."`
	Lift   bool     `help:"Lift the exclusion."`
}

func (c *excludeCmd) Run(ctx context.Context, p *cli.Program, a *app) error {
	switch {
	case len(c.Stores) == 0 && c.Lift:
		return errors.New("--lift needs the store whose exclusion ends")
	case len(c.Stores) == 0:
		return a.withTracker(ctx, quiet(p), func(t *tracker.Tracker) error {
			sites, err := t.Exclusions(ctx)
			for _, site := range sites {
				fmt.Fprintln(p.Stdout, cli.Text(site))
			}
			return err
		})
	case a.Bot.State == "memory":
		return errors.New("an exclusion in memory would end with this command; leave out --state memory")
	}
	return a.forEach(ctx, p, c.Stores, func(t *tracker.Tracker, origin string) (string, error) {
		if c.Lift {
			return "no longer excluded", t.Include(ctx, origin)
		}
		return "excluded", t.Exclude(ctx, origin)
	})
}

type forgetCmd struct {
	Stores []string `arg:"" name:"store"`
}

func (c *forgetCmd) Run(ctx context.Context, p *cli.Program, a *app) error {
	return a.forEach(ctx, p, c.Stores, func(t *tracker.Tracker, origin string) (string, error) {
		return "forgotten", t.Forget(ctx, origin)
	})
}
