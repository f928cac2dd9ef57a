package main

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/botiquette/botiquette/examples/urlshapes/internal/saved"
	"github.com/botiquette/botiquette/examples/urlshapes/internal/shape"
	"github.com/botiquette/botiquette/internal/cli"
)

type learnCmd struct {
	Dir string `arg:"" help:"The folder of a saved visit."`
}

func (c *learnCmd) Run(_ context.Context, p *cli.Program) error {
	v, err := saved.Read(c.Dir)
	if err != nil {
		return err
	}
	if _, err := readPatterns(c.Dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; remove the file to learn again", err)
	}
	return learn(p, c.Dir, v)
}

func readPatterns(dir string) (*shape.Patterns, error) {
	patterns, err := saved.ReadJSON[shape.Patterns](dir, saved.PatternsFile)
	if err != nil {
		return nil, err
	}
	if err := patterns.Validate(); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", filepath.Join(dir, saved.PatternsFile), err)
	}
	return patterns, nil
}

// learn derives the patterns of a visit, saves them with the contact sheet, and prints them.
func learn(p *cli.Program, dir string, v *saved.Visit) error {
	patterns := shape.Learn(v)
	if err := saved.WriteJSON(dir, saved.PatternsFile, patterns); err != nil {
		return err
	}
	sheet, err := contactSheet(v, patterns)
	if err != nil {
		return err
	}
	if err := saved.WriteFile(dir, saved.SheetFile, sheet); err != nil {
		return err
	}
	table := tabwriter.NewWriter(p.Stdout, 0, 0, 2, ' ', 0)
	for _, pattern := range seen(patterns) {
		fmt.Fprintf(table, "%s\t%s\t%d seen\n", pattern.Kind, cli.Text(pattern.Template), pattern.Examples)
	}
	fmt.Fprintln(table, coverage(v, patterns))
	return table.Flush()
}

// coverage says how much of the site the patterns explain, and which kinds they lack.
func coverage(v *saved.Visit, patterns *shape.Patterns) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Explained: %d of the %d addresses that the visit met (%d%%).", patterns.Explained, patterns.Seen, 100*patterns.Explained/max(patterns.Seen, 1))
	for _, kind := range kinds {
		ofKind := slices.DeleteFunc(seen(patterns), func(p shape.Pattern) bool { return p.Kind != kind })
		if len(ofKind) == 0 {
			fmt.Fprintf(&text, "\nNo %s pattern was found: such addresses will be classified as other.", kind)
			if i := slices.IndexFunc(v.Notes, postedInSearch); kind == shape.Search && i >= 0 {
				fmt.Fprintf(&text, "\nThe search may need a script's POST, which is never sent. One was for %s.", cli.Text(v.Notes[i].URL))
			}
		} else if slices.ContainsFunc(ofKind, func(p shape.Pattern) bool { return p.ByName() && p.Examples > 2 }) {
			fmt.Fprintf(&text, "\nSome %s addresses are known only by name: new ones like them will be classified as other.", kind)
		}
	}
	return text.String()
}

// postedInSearch reports whether n is a POST that a script tried during a search.
func postedInSearch(n saved.Note) bool {
	return n.Step == saved.Search && n.Asset && n.Method == http.MethodPost
}

var kinds = []shape.Kind{shape.Search, shape.Product, shape.Category}

// seen returns the patterns of which the visit has examples, by kind. The others are inferred from them.
func seen(patterns *shape.Patterns) (all []shape.Pattern) {
	for _, kind := range kinds {
		for _, p := range patterns.Patterns {
			if p.Kind == kind && p.Examples > 0 {
				all = append(all, p)
			}
		}
	}
	return all
}

//go:embed sheet.html
var sheetHTML string

var sheet = template.Must(template.New("sheet").Parse(sheetHTML))

func contactSheet(v *saved.Visit, patterns *shape.Patterns) ([]byte, error) {
	data := struct {
		*saved.Visit
		*shape.Patterns
		Found        []shape.Pattern
		Coverage     string
		Asked, Other []saved.Note
	}{Visit: v, Patterns: patterns, Found: seen(patterns), Coverage: coverage(v, patterns)}
	for _, n := range v.Notes {
		if n.Asset || n.Step == saved.Link {
			data.Other = append(data.Other, n)
		} else {
			data.Asked = append(data.Asked, n)
		}
	}
	var page bytes.Buffer
	err := sheet.Execute(cli.TextWriter(&page), data)
	return page.Bytes(), err
}
