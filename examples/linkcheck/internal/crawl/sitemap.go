package crawl

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/botiquette/botiquette/examples/linkcheck/internal/markup"
	"github.com/botiquette/botiquette/internal/canon"
	"github.com/botiquette/botiquette/robots/sitemap"
)

// spareEntries is how far a sitemap is read past the page limit, since some of
// its addresses will be skipped at no cost.
const spareEntries = 10_000

// maxSitemapNotes keeps an index of missing files from filling the report.
const maxSitemapNotes = 10

// readSitemaps queues the pages in the sitemaps that robots.txt names, or else
// in /sitemap.xml. It runs while no worker does.
func (c *crawler) readSitemaps(ctx context.Context, home *node) {
	u := c.Start
	if end, err := url.Parse(home.end()); err == nil && home.status != 0 {
		u = end // the store's primary domain
	}
	files, err := c.visit.Sitemaps(ctx, u)
	if err != nil {
		return // the homepage's verdict has the same cause
	}
	guessed := ""
	if len(files) == 0 {
		guessed = canon.Origin(u) + "/sitemap.xml"
		files = []string{guessed}
	}
	entries := 0
	for entry, err := range sitemap.Read(ctx, c.visit.Client(), files...) {
		if err != nil {
			e, _ := errors.AsType[*sitemap.Error](err)
			absent := e != nil && e.URL == guessed && entries == 0 && e.Status != 0 && e.Status < http.StatusTooManyRequests
			if !absent && ctx.Err() == nil && len(c.notes) < maxSitemapNotes {
				c.notes = append(c.notes, "could not read a "+err.Error())
			}
			continue
		}
		if entries++; entries-spareEntries > c.MaxPages {
			c.cutShort = fmt.Sprintf("the sitemap lists more than its limit of %d pages (--max-pages)", c.MaxPages)
			return
		}
		c.graph.add(markup.Resolve(entry.Loc)).InSitemap = true
	}
}
