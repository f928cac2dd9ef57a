package main

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"regexp"
	"time"

	"github.com/botiquette/botiquette/examples/storewatch/internal/tracker"
	"github.com/botiquette/botiquette/internal/cli"
	"github.com/botiquette/botiquette/shopify"
)

type readCmd struct {
	Stores []string `arg:"" name:"store" help:"A domain, or the address of any page of the store."`
	JSON   bool     `help:"Print one line of JSON for each store."`
}

func (c *readCmd) Run(ctx context.Context, p *cli.Program, a *app) error {
	return c.each(ctx, p, a, (*tracker.Tracker).LookUp)
}

type recheckCmd readCmd

func (c *recheckCmd) Run(ctx context.Context, p *cli.Program, a *app) error {
	return (*readCmd)(c).each(ctx, p, a, (*tracker.Tracker).Recheck)
}

// each reads the stores in turn and prints each result as it comes.
func (c *readCmd) each(ctx context.Context, p *cli.Program, a *app, read func(*tracker.Tracker, context.Context, string) (tracker.Result, error)) error {
	stores, err := origins(c.Stores...)
	if err != nil {
		return err
	}
	return a.withTracker(ctx, p, func(t *tracker.Tracker) error {
		t.OnPage = pageNotes(p)
		var findings error
		for i, origin := range stores {
			result, err := read(t, ctx, origin)
			if err == nil {
				err = ctx.Err()
			}
			if err == nil && c.JSON {
				err = writeJSON(p.Stdout, newReading(result))
			}
			if err != nil {
				return err
			}
			if !c.JSON {
				if i > 0 {
					fmt.Fprintln(p.Stdout)
				}
				printReading(p.Stdout, "", result)
			}
			if status, _ := result.Store.Outcome(); status != tracker.OK || result.Store.Front.Block != "" {
				findings = cli.ErrFindings
			}
		}
		return findings
	})
}

// pageNotes shows progress through the catalogues that take a while.
func pageNotes(p *cli.Program) func(origin string, page, products int) {
	return func(origin string, page, products int) {
		if products == shopify.MaxPageSize || page > 1 {
			p.Notef("%s: page %d, %d products", short(origin), page, products)
		}
	}
}

// A reading is a result as --json prints it.
type reading struct {
	Store    string         `json:"store"`
	Status   tracker.Status `json:"status"`
	Detail   string         `json:"detail,omitzero"`
	Shopify  bool           `json:"shopify"`
	Headless bool           `json:"headless"`
	Shop     string         `json:"shop"`
	Theme    *shopify.Theme `json:"theme"`
	Apps     []shopify.App  `json:"apps"`
	Meta     *shopify.Meta  `json:"meta,omitzero"`

	Homepage struct {
		Status tracker.Status `json:"status"`
		Detail string         `json:"detail,omitzero"`
		ReadAt time.Time      `json:"read_at,omitzero"`
	} `json:"homepage"`

	Catalogue  *tracker.Summary `json:"catalogue"`
	ReadAt     time.Time        `json:"read_at,omitzero"`
	Stored     bool             `json:"stored"`
	AgeSeconds int64            `json:"age_seconds"`
	Changes    []tracker.Event  `json:"changes"`
	HeldSince  time.Time        `json:"prices_held_since,omitzero"`
	NextRead   time.Time        `json:"next_read,omitzero"`
}

func newReading(result tracker.Result) reading {
	s := result.Store
	toSecond := func(t time.Time) time.Time { return t.UTC().Truncate(time.Second) }
	r := reading{
		Store: s.Origin, Shopify: s.Shopify, Shop: s.Shop(), Meta: s.Meta, Catalogue: s.Summary,
		ReadAt: toSecond(s.Feed.Read), Changes: result.Changes, NextRead: toSecond(s.Due),
	}
	r.Status, r.Detail = s.Outcome()
	r.Homepage.Status, r.Homepage.Detail = s.Front.Outcome()
	r.Homepage.ReadAt = toSecond(s.Front.Read)
	if home := s.Homepage; home != nil {
		r.Headless, r.Apps = home.Headless, home.Apps
		if home.Theme != (shopify.Theme{}) {
			r.Theme = &home.Theme
		}
	}
	if s.Doubt != nil {
		r.HeldSince = toSecond(s.Doubt.Since)
	}
	if r.Stored = s.Summary != nil && !result.NewCatalogue; r.Stored {
		r.AgeSeconds = int64(time.Since(s.Feed.Read).Seconds())
	}
	return r
}

// writeJSON writes one line of JSON. It often goes to a terminal, so the
// control characters that JSON allows are escaped too.
func writeJSON(w io.Writer, v any) error {
	line, err := json.Marshal(v, jsontext.AllowInvalidUTF8(true))
	if err == nil {
		_, err = fmt.Fprintln(w, controls.ReplaceAllStringFunc(string(line), func(c string) string {
			return fmt.Sprintf(`\u%04x`, []rune(c)[0])
		}))
	}
	return err
}

var controls = regexp.MustCompile(`[\p{Cc}\x{061c}\x{200e}\x{200f}\x{2028}-\x{202e}\x{2066}-\x{2069}]`)
