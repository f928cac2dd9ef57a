package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/botiquette/botiquette/internal/cli"
)

// textList is how much of a list the text format shows. A link in the footer
// has every page as a referrer.
const textList = 10

func (r *Report) text(w io.Writer) error {
	line := func(format string, args ...any) { fmt.Fprintln(w, cli.Text(fmt.Sprintf(format, args...))) }
	heading := func(title string, n int) {
		if n > 0 {
			line("%s (%d)", title, n)
		}
	}
	gap := func(n int) {
		if n > 0 {
			line("")
		}
	}
	for _, section := range []struct {
		title   string
		verdict Verdict
	}{{"Broken", Broken}, {"Unverified", Unverified}} {
		heading(section.title, r.Count(section.verdict))
		for p := range r.With(section.verdict) {
			if r.IsNew(p) {
				line("  %s  (new)", p.URL)
			} else {
				line("  %s", p.URL)
			}
			for _, detail := range r.details(p, textList) {
				line("    %s", detail)
			}
		}
		gap(r.Count(section.verdict))
	}

	if r.Changes != nil {
		heading("Mended since "+r.Changes.Since.Format(time.DateOnly), len(r.Changes.Mended))
		for _, url := range r.Changes.Mended {
			line("  %s", url)
		}
		gap(len(r.Changes.Mended))
	}

	skipped := map[string][]string{}
	for p := range r.With(Skipped) {
		address := p.URL
		if end := p.End(); end != "" {
			address += " → " + end
		}
		skipped[p.Reason] = append(skipped[p.Reason], address)
	}
	heading("Skipped", r.Count(Skipped))
	for _, reason := range slices.Sorted(maps.Keys(skipped)) {
		urls := skipped[reason]
		heading("  "+reason, len(urls))
		for _, url := range urls[:min(len(urls), textList)] {
			line("    %s", url)
		}
		if len(urls) > textList {
			line("    and %d more", len(urls)-textList)
		}
	}
	gap(len(skipped))

	for _, note := range r.Notes {
		line("Note: %s", note)
	}
	line("%s: %s", r.Store, r.Summary())
	return nil
}

// details returns, a line each, what is wrong with p and up to limit links to it.
func (r *Report) details(p *Page, limit int) []string {
	lines := []string{p.Reason}
	if len(p.Redirects) > 0 {
		lines = append(lines, "redirects: "+p.Chain())
	}
	if p.InSitemap {
		lines = append(lines, "in the sitemap")
	}
	shown := 0
	for link := range r.Links(p) {
		if shown == limit {
			return append(lines, fmt.Sprintf("and %d more links", p.Refs.Len-limit))
		}
		shown++
		line := fmt.Sprintf("on %s  %s", link.From, link.Element)
		if link.Text != "" {
			line += " “" + link.Text + "”"
		}
		lines = append(lines, line)
	}
	return lines
}
