package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/botiquette/botiquette/fetch/audit"
	"github.com/botiquette/botiquette/fetch/policy"
	"github.com/botiquette/botiquette/internal/cli"
)

type auditCmd struct {
	policyFlag `embed:""`

	Robots    string        `placeholder:"FILE" help:"The site's robots.txt, to judge requests against its rules."`
	Site      string        `placeholder:"HOST" help:"The site of log lines that name none, which makes all the logs one site's."`
	Tolerance time.Duration `placeholder:"TIME" help:"How far the network may have moved an arrival, such as 250ms."`
	JSON      bool          `help:"Print the report as JSON."`
	Logs      []string      `arg:"" name:"log" help:"Access logs of nginx, Apache or Caddy, plain or gzipped; - for standard input."`
}

func (c *auditCmd) Run(ctx context.Context, p *cli.Program) error {
	pol, err := policy.Load(c.Policy)
	if err != nil {
		return err
	}
	if c.Tolerance < 0 {
		return errors.New("--tolerance is negative; write a time such as 250ms")
	}
	opts := audit.Options{Site: c.Site, Tolerance: c.Tolerance}
	if c.Robots != "" {
		if opts.Robots, err = readRobots(c.Robots, p.Stdin); err != nil {
			return err
		}
	}
	report, err := audit.Files(ctx, pol, opts, c.Logs...)
	if err != nil {
		return err
	}
	if c.JSON {
		err = report.WriteJSON(p.Stdout)
	} else {
		_, err = fmt.Fprint(p.Stdout, report)
	}
	if err != nil {
		return err
	}
	switch report.Verdict {
	case audit.Pass:
		return nil
	case audit.Fail:
		return cli.ErrFindings
	}
	return errors.New("the audit is inconclusive")
}
