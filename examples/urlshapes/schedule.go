package main

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/botiquette/botiquette/examples/internal/queue"
	"github.com/botiquette/botiquette/internal/cli"
)

const (
	week = 7 * 24 * time.Hour
	// Each region has a kind of job of its own, so that only its machines take its visits.
	kindPrefix = "visit:"
)

// Every site has an entry in the queue for every region that has ever run.
var migrations = []string{`
CREATE TABLE site (name TEXT PRIMARY KEY, url TEXT NOT NULL);
CREATE TABLE region (name TEXT PRIMARY KEY)`, `
CREATE TABLE exclusion (state TEXT NOT NULL, site TEXT NOT NULL, PRIMARY KEY (state, site))`,
}

const defaultDB = "schedule.db"

// hasDatabase reports whether a database is named, or the default one may exist. A single visit makes none.
func hasDatabase(p *cli.Program, f queue.Flags) bool {
	if f.DB != "" {
		return true
	}
	dir, err := p.StateDir()
	if err != nil {
		return false
	}
	_, err = os.Stat(filepath.Join(dir, defaultDB))
	return !errors.Is(err, fs.ErrNotExist)
}

func openQueue(ctx context.Context, p *cli.Program, f queue.Flags) (*queue.Queue, error) {
	if f.DB == "" {
		dir, err := p.StateDir()
		if err != nil {
			return nil, err
		}
		f.DB = filepath.Join(dir, defaultDB)
	}
	return queue.Open(ctx, f.DB, p.Name, migrations...)
}

// siteName is the same for every way of writing a site, so that it is scheduled once.
func siteName(site *url.URL) string { return strings.TrimPrefix(site.Host, "www.") }

// enrolEverywhere schedules these sites in every region.
func enrolEverywhere(ctx context.Context, tx *queue.Tx, sites ...string) error {
	regions, err := queue.All(ctx, tx, queue.Column[string], `SELECT name FROM region`)
	if err != nil {
		return err
	}
	for _, region := range regions {
		for _, site := range sites {
			if err := tx.Enrol(ctx, kindPrefix+region, site, week); err != nil {
				return err
			}
		}
	}
	return nil
}

type runCmd struct {
	visitFlags
	cli.MetricsFlag
	Out  string `placeholder:"DIR" help:"Where to keep the visits, a folder for each site. Default: visits in the state folder."`
	Once bool   `help:"Make the visits that are due, and exit."`
}

func (c *runCmd) Run(ctx context.Context, p *cli.Program) (err error) {
	c.scheduled = true
	v := &visitor{visitFlags: c.visitFlags, p: p}
	stopMetrics, err := c.ServeMetrics(p, &v.config)
	if err != nil {
		return err
	}
	defer stopMetrics()
	if err := v.reload(ctx); err != nil {
		return err
	}
	if len(v.policy.Egress) < 2 {
		c.Region = "" // one place has one schedule, whatever the policy calls it
	}
	if c.Out == "" {
		if c.Out, err = p.StateDir(); err != nil {
			return err
		}
		c.Out = filepath.Join(c.Out, "visits")
	}

	q, err := openQueue(ctx, p, c.Queue)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, q.Close()) }()
	if err := joinRegion(ctx, q, c.Region); err != nil {
		return err
	}
	v.queue = q
	var stopped atomic.Bool
	workers := weekly(q, c.Region, func(ctx context.Context, site *url.URL) error {
		p.Notef("visiting %s", site)
		dir := filepath.Join(c.Out, folder.Replace(siteName(site)), folder.Replace(c.Region))
		err := v.visit(ctx, site, dir)
		if err != nil {
			stopped.Store(true)
			if !errors.Is(err, cli.ErrFindings) {
				p.Report(err)
			}
		}
		return err
	})
	workers.Log = slog.New(slog.NewTextHandler(cli.TextWriter(p.Stderr), nil))
	workers.Timeout = 10*time.Minute + time.Duration(c.MaxPages)*time.Minute // many times what a visit takes
	v.reloadOnHangup(ctx)
	if !c.Once {
		return q.Run(ctx, workers)
	}
	if err := q.RunDue(ctx, workers); err != nil || !stopped.Load() {
		return err
	}
	return cli.ErrFindings
}

var folder = strings.NewReplacer(":", "_", "/", "_", `\`, "_", "..", "_")

func joinRegion(ctx context.Context, q *queue.Queue, region string) error {
	return q.Update(ctx, func(tx *queue.Tx) error {
		if _, err := tx.ExecContext(ctx, `INSERT INTO region VALUES ($1) ON CONFLICT DO NOTHING`, region); err != nil {
			return err
		}
		sites, err := queue.All(ctx, tx, queue.Column[string], `SELECT name FROM site`)
		if err != nil {
			return err
		}
		return enrolEverywhere(ctx, tx, sites...)
	})
}

// weekly returns a region's workers. A visit that went badly counts all the same:
// the queue would try a failed job again in a minute, and the promise is weekly.
// Only one that sent nothing is tried again, after the site's pause if it asked for one.
func weekly(q *queue.Queue, region string, visit func(context.Context, *url.URL) error) queue.Workers {
	return queue.Workers{Handlers: map[string]queue.Handler{kindPrefix + region: func(ctx context.Context, job *queue.Job) error {
		var address string
		if err := q.DB().QueryRowContext(ctx, `SELECT url FROM site WHERE name = $1`, job.Key).Scan(&address); err != nil {
			return err
		}
		site, err := url.Parse(address)
		if err != nil {
			return err
		}
		switch unsent, ok := errors.AsType[notStarted](visit(ctx, site)); {
		case ok && !unsent.until.IsZero():
			return job.Snooze(job.Saving, unsent.until, nil)
		case ok:
			return unsent
		case errors.Is(ctx.Err(), context.DeadlineExceeded):
			return job.Finish(job.Saving, nil)
		}
		return ctx.Err()
	}}}
}
