package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"

	"github.com/botiquette/botiquette/examples/internal/outage"
	"github.com/botiquette/botiquette/examples/internal/queue"
	"github.com/botiquette/botiquette/examples/storewatch/internal/tracker"
	"github.com/botiquette/botiquette/internal/cli"
)

type runCmd struct {
	Workers int  `default:"4" help:"How many stores to have in hand at once. The policy still sets the pace."`
	Once    bool `help:"Read what is due now, and end. For cron."`
	cli.MetricsFlag
}

func (c *runCmd) Run(ctx context.Context, p *cli.Program, a *app) error {
	if c.Workers < 1 || c.Workers > maxWorkers {
		return fmt.Errorf("--workers must be from 1 to %d", maxWorkers)
	}
	stopMetrics, err := c.ServeMetrics(p, &a.config)
	if err != nil {
		return err
	}
	defer stopMetrics()
	return a.withTracker(ctx, p, func(t *tracker.Tracker) error {
		scheduled, due, err := t.Scheduled(ctx)
		if err != nil {
			return err
		}
		if !c.Once {
			a.Bot.ReloadOnHangup(ctx, p, t.Bot())
		}
		p.Notef("%s on the schedule, %d due", count(scheduled, "store"), due)
		if strings.HasPrefix(a.Database.DB, "postgres") && !strings.HasPrefix(a.Bot.State, "redis") {
			p.Notef("workers on several machines keep one pace only if they share --state redis://HOST")
		}

		ctx, stop := context.WithCancelCause(ctx)
		defer stop(nil)
		var printing sync.Mutex
		var failure error
		findings := map[string]bool{} // by each store's latest job
		workers := t.Workers(func(result tracker.Result, err error) {
			printing.Lock()
			defer printing.Unlock()
			if c.Once && outage.Is(err) {
				stop(err) // each of the other stores would wait as long
			}
			if err != nil && !errors.Is(err, queue.ErrNotEnrolled) {
				failure = errors.New("some stores could not be read, or alerts not posted; the next run tries again")
			}
			if result.Store.Origin == "" {
				return
			}
			if !result.Paused {
				p.Notef("%s", progress(result))
			}
			if delete(findings, result.Store.Origin); c.Once && isFinding(result.Store) {
				findings[result.Store.Origin] = true
			}
			for _, e := range result.Changes {
				fmt.Fprintln(p.Stdout, historyLine(e, true))
			}
			if result.NewHomepage {
				if err := warnIfBlind(context.WithoutCancel(ctx), p, t.DB); err != nil {
					p.Report(err)
				}
			}
		})
		workers.Concurrent, workers.Log = c.Workers, slog.New(slog.NewTextHandler(notes{p}, nil))
		if c.Once {
			err := cmp.Or(t.Queue().RunDue(ctx, workers), context.Cause(ctx), failure)
			if err == nil && len(findings) > 0 {
				return cli.ErrFindings
			}
			return err
		}
		defer p.Notef("stopped")
		return t.Queue().Run(ctx, workers)
	})
}

const maxWorkers = 1000

// progress says in one line how a scheduled read went.
func progress(result tracker.Result) string {
	s := result.Store
	var problem, found string
	if status, detail := s.Outcome(); status != tracker.OK {
		problem = join(": ", string(status), detail)
	}
	if result.NewCatalogue {
		found = count(s.Summary.Products, "product") + ", " + count(len(result.Changes), "change")
	}
	return tracker.Short(s.Origin) + ": " + join("; ", problem, found, heldBack(s), "next read "+nextRead(s))
}

func warnIfBlind(ctx context.Context, p *cli.Program, db *tracker.DB) error {
	stores, err := db.Blind(ctx)
	if len(stores) > 0 {
		p.Notef("warning: app detection may be broken: apps have vanished from every store that it is checked on (%s)", strings.Join(stores, ", "))
	}
	return err
}

// notes passes the queue's log lines on as the program's own.
type notes struct{ p *cli.Program }

func (n notes) Write(line []byte) (int, error) {
	n.p.Notef("%s", bytes.TrimSpace(line))
	return len(line), nil
}
