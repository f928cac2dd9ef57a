// Storewatch tracks what Shopify stores run and sell, and keeps the promises
// in its bot.yaml while it does. With no arguments it gives a demonstration on
// a local store. The manual is docs/storewatch.md.
package main

import (
	"context"
	_ "embed"
	"errors"
	"io"
	"path/filepath"

	"github.com/botiquette/botiquette/examples/internal/exclusion"
	"github.com/botiquette/botiquette/examples/internal/outage"
	"github.com/botiquette/botiquette/examples/internal/queue"
	"github.com/botiquette/botiquette/examples/storewatch/internal/tracker"
	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/internal/cli"
	"github.com/botiquette/botiquette/shopify"
)

//go:embed bot.yaml
var botYAML []byte

func main() { newProgram().Main(&app{}) }

func newProgram() *cli.Program {
	return &cli.Program{
		Name:        "storewatch",
		Description: "Tracks what Shopify stores run and sell.",
		Policy:      botYAML,
	}
}

// app is the command line. Its flags hold for every command but the demo.
type app struct {
	Bot      cli.Flags   `embed:""`
	Database queue.Flags `embed:""`
	Apps     string      `placeholder:"FILE" help:"More app fingerprints, added to the built-in list."`

	Demo     demoCmd     `cmd:"" default:"1" help:"Read a local store and show both sides. This is the default."`
	Read     readCmd     `cmd:"" help:"Look stores up: platform, theme, apps and catalogue."`
	Add      addCmd      `cmd:"" help:"Put stores on the schedule."`
	Daemon   runCmd      `cmd:"" name:"run" help:"Read stores as they fall due, until stopped."`
	List     listCmd     `cmd:"" help:"Show each store's status and its next read."`
	History  historyCmd  `cmd:"" help:"Show what has changed in a store."`
	Changes  changesCmd  `cmd:"" help:"Show what has changed in all stores."`
	AppUse   appsCmd     `cmd:"" name:"apps" help:"Show which apps are run, gained and lost, or who runs one."`
	Themes   themesCmd   `cmd:"" help:"Show which themes are run, or who runs one."`
	Alert    alertCmd    `cmd:"" help:"Post changes to webhooks."`
	Export   exportCmd   `cmd:"" help:"Write changes or catalogues as CSV or JSON Lines."`
	Report   reportCmd   `cmd:"" help:"Write one HTML page about a store, with charts."`
	Overview overviewCmd `cmd:"" help:"Write an HTML page about all stores, and one about each."`
	Exclude  excludeCmd  `cmd:"" help:"Stop all requests to stores, or lift that."`
	Recheck  recheckCmd  `cmd:"" help:"Read stores' robots.txt now, to notice a block or its lifting."`
	Forget   forgetCmd   `cmd:"" help:"Remove all readings of stores."`

	config fetch.Config // what no flag sets
}

// withDB opens the tracker's database for the length of do.
func (a *app) withDB(ctx context.Context, p *cli.Program, do func(*tracker.DB) error) error {
	source := a.Database.DB
	if source == "" {
		dir, err := p.StateDir()
		if err != nil {
			return err
		}
		source = filepath.Join(dir, "tracker.db")
	}
	db, err := tracker.Open(ctx, source)
	if err != nil {
		return err
	}
	return errors.Join(do(db), db.Close())
}

// withTracker is withDB for the commands that need the bot too.
func (a *app) withTracker(ctx context.Context, p *cli.Program, do func(*tracker.Tracker) error) (err error) {
	apps := shopify.BuiltinApps()
	if a.Apps != "" {
		if apps, err = shopify.LoadApps(a.Apps); err != nil {
			return err
		}
	}
	bot, closer, err := a.Bot.Bot(p, a.config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, closer.Close()) }()
	state, err := exclusion.StateName(p, a.Bot.State)
	if err != nil {
		return err
	}
	return a.withDB(ctx, p, func(db *tracker.DB) error {
		t := tracker.New(db, bot, state, apps)
		t.Webhooks = a.config.Base
		t.OnStateFault = func(err error) { p.Notef("waiting for the state: %v", err) }
		t.OnPage = func(origin string, page, products int) {
			if products == shopify.MaxPageSize || page > 1 { // only catalogues that take a while
				p.Notef("%s: page %d, %d products", tracker.Short(origin), page, products)
			}
		}
		// A fault of the state is left to the command, which may wait it out.
		if err := t.SyncExclusions(ctx); err != nil && !outage.Is(err) {
			return err
		}
		err := do(t)
		if outage.Is(err) {
			return errors.New(err.Error()) // exit status 2: unlike other refusals, it is no finding
		}
		return err
	})
}

// withStore finds one store in the database, named as people type it.
func (a *app) withStore(ctx context.Context, p *cli.Program, typed string, do func(*tracker.DB, tracker.Store) error) error {
	names, err := origins(typed)
	if err != nil {
		return err
	}
	return a.withDB(ctx, p, func(db *tracker.DB) error {
		s, err := db.Store(ctx, names[0])
		if err != nil {
			return err
		}
		return do(db, s)
	})
}

// quiet returns p for a bot that will send nothing, and so has no need to say
// that its requests go unsigned.
func quiet(p *cli.Program) *cli.Program {
	return &cli.Program{Name: p.Name, Policy: p.Policy, Stderr: io.Discard}
}
