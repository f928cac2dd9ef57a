package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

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
