package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/botiquette/botiquette/examples/storewatch/internal/tracker"
	"github.com/botiquette/botiquette/internal/cli"
)

type addCmd struct {
	Stores []string `arg:"" optional:"" name:"store"`
	File   string   `placeholder:"FILE" help:"Add the stores in this file, one to a line; - is standard input."`
}

func (c *addCmd) Run(ctx context.Context, p *cli.Program, a *app) error {
	listed, err := c.listed(p.Stdin)
	if err != nil {
		return err
	}
	typed := slices.Concat(c.Stores, listed)
	if len(typed) == 0 {
		return errors.New("there is no store to add; name some, or a --file that lists them")
	}
	return a.forEach(ctx, p, typed, func(t *tracker.Tracker, origin string) (string, error) {
		added, err := t.Add(ctx, origin)
		if !added {
			return "already on the schedule", err
		}
		return "added", err
	})
}

// listed returns the stores in the command's file, without blank lines and # comments.
func (c *addCmd) listed(r io.Reader) ([]string, error) {
	switch c.File {
	case "":
		return nil, nil
	case "-":
	default:
		f, err := os.Open(c.File)
		if err != nil {
			return nil, err
		}
		defer f.Close() //nolint:errcheck // it is only read
		r = f
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxList+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxList {
		return nil, fmt.Errorf("%s is larger than %d MiB, which is no list of stores", c.File, maxList>>20)
	}
	var stores []string
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		u, err := cli.Site(line)
		if err == nil && !strings.ContainsAny(u.Host, ".:") {
			err = fmt.Errorf("%.200q is not a store's domain; if it is a heading, put # before it", line)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", c.File, i+1, err)
		}
		stores = append(stores, line)
	}
	return stores, nil
}

// maxList holds several hundred thousand stores, far more than a week has turns for.
const maxList = 16 << 20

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

// forEach does one thing to each store and prints how it went. A store that
// is unknown or excluded does not hold up the others.
func (a *app) forEach(ctx context.Context, p *cli.Program, typed []string, do func(*tracker.Tracker, string) (string, error)) error {
	stores, err := origins(typed...)
	if err != nil {
		return err
	}
	return a.withTracker(ctx, quiet(p), func(t *tracker.Tracker) (findings error) {
		for _, origin := range stores {
			outcome, err := do(t, origin)
			for _, finding := range []error{tracker.ErrUnknown, tracker.ErrExcluded} {
				if errors.Is(err, finding) {
					outcome, err, findings = finding.Error(), nil, cli.ErrFindings
				}
			}
			if err != nil {
				return err
			}
			fmt.Fprintf(p.Stdout, "%s: %s\n", short(origin), outcome)
		}
		return findings
	})
}

// quiet returns p for a bot that will send nothing, and so has no need to say
// that its requests go unsigned.
func quiet(p *cli.Program) *cli.Program {
	return &cli.Program{Name: p.Name, Policy: p.Policy, Remember: p.Remember, Stderr: io.Discard}
}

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
				err = errors.Join(err, writeJSON(p.Stdout, newReading(tracker.Result{Store: s})))
				continue
			}
			status, _ := s.Outcome()
			products, read := "-", "never"
			if s.Summary != nil {
				products, read = fmt.Sprint(s.Summary.Products), about(time.Since(s.Feed.Read))+" ago"
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", short(s.Origin), status, products, read, about(s.Interest.Interval(time.Now())), nextRead(s))
		}
		return errors.Join(err, table.Flush(), warnIfBlind(ctx, p, db))
	})
}
