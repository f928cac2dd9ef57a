package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"time"

	"github.com/botiquette/botiquette/examples/storewatch/internal/tracker"
	"github.com/botiquette/botiquette/internal/cli"
)

type historyCmd struct {
	Store string `arg:""`
	Days  uint16 `placeholder:"N" help:"Only the last N days."`
	formatFlags
}

func (c *historyCmd) Run(ctx context.Context, p *cli.Program, a *app) error {
	var since time.Time
	if c.Days > 0 {
		since = time.Now().AddDate(0, 0, -int(c.Days))
	}
	return a.withStore(ctx, p, c.Store, func(db *tracker.DB, s tracker.Store) error {
		n, err := c.printChanges(p.Stdout, db.History(ctx, s, since), false)
		if note := heldBack(s); note != "" {
			p.Notef("%s: %s", tracker.Short(s.Origin), note)
		} else if n == 0 && err == nil {
			p.Notef("%s: no changes; the first reading of a store is its baseline", tracker.Short(s.Origin))
		}
		return err
	})
}

// printChanges returns how many it printed. As text they are lines, not
// columns, so that the first need not wait for the last.
func (f formatFlags) printChanges(w io.Writer, changes iter.Seq2[tracker.Event, error], nameStores bool) (n int, err error) {
	out := bufio.NewWriter(w)
	write, end := func(e tracker.Event) { fmt.Fprintln(out, historyLine(e, nameStores)) }, out.Flush
	if f.JSON || f.CSV {
		t := f.table(w, changeColumns...)
		write, end = t.change, t.close
	}
	for e, err := range changes {
		if err != nil {
			return n, errors.Join(err, end())
		}
		write(e)
		n++
	}
	return n, end()
}

const minute = "2006-01-02 15:04Z07:00"

func historyLine(e tracker.Event, nameStore bool) string {
	var store string
	if nameStore {
		store = tracker.Short(e.Store)
	}
	return cli.Text(join("  ", e.Time.Format(minute), store, changeLine(e)))
}
