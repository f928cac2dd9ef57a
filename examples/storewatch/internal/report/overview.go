package report

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/botiquette/botiquette/examples/storewatch/internal/tracker"
)

const (
	shownBars = 10
	tableRows = 100 // a browser lays out only the tables that are in view
	day       = 24 * time.Hour
)

type overview struct {
	Now                       time.Time
	Days                      int
	Stores, Products, Changes int
	NotOK                     int
	PerDay                    *dayChart
	Charts                    []barChart
	Tables                    [][]storeRow
}

type storeRow struct {
	tracker.Store
	Name, File, Status, ThemeName string
	Changes                       int
}

type barChart struct {
	Title, Note string
	Bars        []bar
}

type bar struct {
	Label, Link string
	Value       int
	Percent     int // of the longest
}

// WriteOverview writes a page about all stores into dir, and returns its path.
// The page of each store goes into a folder beside it.
func WriteOverview(ctx context.Context, db *tracker.DB, dir string, days int) (string, error) {
	stores, err := db.Stores(ctx)
	if err != nil {
		return "", err
	}
	v, err := newOverview(ctx, db, stores, days)
	if err != nil {
		return "", err
	}
	if err := writeStores(ctx, db, filepath.Join(dir, "stores"), stores); err != nil {
		return "", err
	}
	var out bytes.Buffer
	if err := pages.ExecuteTemplate(&out, "overview.html", v); err != nil {
		return "", err
	}
	index := filepath.Join(dir, "index.html")
	return index, os.WriteFile(index, out.Bytes(), 0o666)
}

// writeStores also removes the pages that it wrote before for stores that are forgotten.
func writeStores(ctx context.Context, db *tracker.DB, dir string, stores []tracker.Store) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	written := map[string]bool{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for _, s := range stores {
		written[fileName(s)] = true
		group.Go(func() error {
			page, err := Page(ctx, db, s, "../index.html")
			if err != nil {
				return err
			}
			return os.WriteFile(filepath.Join(dir, fileName(s)), page, 0o666)
		})
	}
	files, err := os.ReadDir(dir)
	for _, f := range files {
		if path := filepath.Join(dir, f.Name()); !written[f.Name()] && strings.HasSuffix(path, ".html") {
			if old, _ := os.ReadFile(path); bytes.Contains(old, []byte(`<a href="../index.html">All stores</a>`)) {
				err = errors.Join(err, os.Remove(path))
			}
		}
	}
	return errors.Join(err, group.Wait())
}

var notInFileName = regexp.MustCompile(`[^a-z0-9.-]`)

func fileName(s tracker.Store) string {
	name := notInFileName.ReplaceAllString(tracker.Short(s.Origin), "_")
	if len(name) > 200 {
		name = fmt.Sprint(name[:200], "_", s.ID)
	}
	return name + ".html"
}

func newOverview(ctx context.Context, db *tracker.DB, stores []tracker.Store, days int) (*overview, error) {
	v := &overview{Now: time.Now(), Days: days, Stores: len(stores)}
	since := v.Now.UTC().Truncate(day).AddDate(0, 0, 1-days)
	byDay, byStore := make([]int, days), map[int64]int{}
	for t, err := range db.Activity(ctx, since) {
		if err != nil {
			return nil, err
		}
		byDay[min(int(t.Day.Sub(since)/day), days-1)] += t.Changes
		byStore[t.Store] += t.Changes
		v.Changes += t.Changes
	}
	if v.Changes > 0 {
		v.PerDay = newDayChart(since, byDay)
	}

	var rows []storeRow
	var busiest, statuses, kinds, apps, gained, lost, themes []bar
	byStatus := map[tracker.Status]int{}
	for _, s := range stores {
		status, _ := s.Outcome()
		r := storeRow{Store: s, Name: tracker.Short(s.Origin), File: "stores/" + fileName(s), Status: string(status), Changes: byStore[s.ID]}
		if s.Homepage != nil {
			r.ThemeName = cmp.Or(s.Homepage.Theme.Base, s.Homepage.Theme.Name)
		}
		if s.Summary != nil && s.MovedTo == "" {
			v.Products += s.Summary.Products
		}
		byStatus[status]++
		rows, busiest = append(rows, r), append(busiest, bar{Label: r.Name, Link: r.File, Value: r.Changes})
	}
	v.NotOK, v.Tables = len(stores)-byStatus[tracker.OK], slices.Collect(slices.Chunk(rows, tableRows))
	for status, n := range byStatus {
		if status != tracker.OK {
			statuses = append(statuses, bar{Label: string(status), Value: n})
		}
	}

	tallies, err1 := db.Tallies(ctx, since)
	for _, t := range tallies {
		kinds = append(kinds, bar{Label: strings.ReplaceAll(string(t.Kind), "_", " "), Value: t.Changes})
	}
	appShares, err2 := db.Shares(ctx, tracker.App, since)
	for _, s := range appShares {
		apps = append(apps, bar{Label: s.Name, Value: s.Stores})
		gained, lost = append(gained, bar{Label: s.Name, Value: s.Gained}), append(lost, bar{Label: s.Name, Value: s.Lost})
	}
	themeShares, err3 := db.Shares(ctx, tracker.Theme, since)
	for _, s := range themeShares {
		themes = append(themes, bar{Label: s.Name, Value: s.Stores})
	}

	v.addBars("Kinds of change", "Changes", kinds)
	v.addBars("Stores that changed most", "Changes", busiest)
	v.addBars("Apps", "Stores that run it", apps)
	v.addBars("Themes", "Stores that run it", themes)
	v.addBars("Apps gained", "Stores that added it", gained)
	v.addBars("Apps lost", "Stores that removed it", lost)
	v.addBars("Not read in full", "Stores, by status", statuses)
	return v, errors.Join(err1, err2, err3)
}

// addBars adds a chart of the longest bars, unless all are empty.
func (v *overview) addBars(title, note string, bars []bar) {
	bars = slices.DeleteFunc(bars, func(b bar) bool { return b.Value == 0 })
	slices.SortFunc(bars, func(a, b bar) int { return cmp.Or(b.Value-a.Value, strings.Compare(a.Label, b.Label)) })
	if len(bars) > shownBars {
		bars, note = bars[:shownBars], fmt.Sprintf("%s; the top %d", note, shownBars)
	}
	for i := range bars {
		bars[i].Percent = 100 * bars[i].Value / bars[0].Value
	}
	if len(bars) > 0 {
		v.Charts = append(v.Charts, barChart{title, note, bars})
	}
}
