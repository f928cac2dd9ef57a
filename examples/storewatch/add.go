package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/botiquette/botiquette/examples/storewatch/internal/tracker"
	"github.com/botiquette/botiquette/internal/cli"
)

type addCmd struct {
	Stores []string `arg:"" optional:"" name:"store"`
	File   string   `placeholder:"FILE" help:"Add the stores in this list or CSV file; - is standard input."`
	Column string   `placeholder:"NAME|NUMBER" help:"The file's column that has the stores, if several could."`
	Every  string   `placeholder:"INTERVAL" help:"Read them this often, such as 6h or daily, whatever the interest in them. auto undoes that."`
}

func (c *addCmd) Run(ctx context.Context, p *cli.Program, a *app) error {
	wishes, err := c.wishes(p)
	if err != nil {
		return err
	}
	return a.withTracker(ctx, quiet(p), func(t *tracker.Tracker) (findings error) {
		done, err := t.Add(ctx, wishes)
		if err != nil {
			return err
		}
		out := bufio.NewWriter(p.Stdout)
		for _, w := range wishes {
			if fmt.Fprintf(out, "%s: %s\n", tracker.Short(w.Origin), done[w.Origin]); done[w.Origin] == tracker.Skipped {
				findings = cli.ErrFindings
			}
		}
		return cmp.Or(out.Flush(), findings)
	})
}

// wishes returns each store once. One bad name stops the command before it has done anything.
func (c *addCmd) wishes(p *cli.Program) (all []tracker.Wish, err error) {
	pin, err := parsePin(c.Every)
	if err != nil {
		return nil, err
	}
	var typed []string
	for _, arg := range c.Stores {
		typed = append(typed, splitStores(arg)...)
	}
	named, err := origins(typed...)
	if err != nil {
		return nil, err
	}
	var listed []tracker.Wish
	for _, origin := range named {
		listed = append(listed, tracker.Wish{Origin: origin})
	}
	if c.File != "" {
		more, err := readSheet(p, c.File, c.Column)
		if err != nil {
			return nil, err
		}
		listed = append(listed, more...)
	}
	seen := make(map[string]bool, len(listed))
	for _, w := range listed {
		if !seen[w.Origin] {
			all, seen[w.Origin] = append(all, tracker.Wish{Origin: w.Origin, Pin: cmp.Or(w.Pin, pin)}), true
		}
	}
	if len(all) == 0 {
		return nil, errors.New("there is no store to add; name some, or a --file that lists them")
	}
	return all, nil
}
