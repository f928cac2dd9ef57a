package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/botiquette/botiquette/fetch/policy"
	"github.com/botiquette/botiquette/internal/cli"
	"github.com/botiquette/botiquette/internal/guard"
	"github.com/botiquette/botiquette/pacing"
	"github.com/botiquette/botiquette/robots"
	"github.com/botiquette/botiquette/robots/temoto"
)

type robotsCmd struct {
	Agent        []string `placeholder:"NAME" sep:"none" xor:"names" required:"" help:"The bot's name. Repeat it for former names."`
	Policy       string   `placeholder:"FILE" xor:"names" required:"" help:"Take the names and the robots settings from a policy instead."`
	Both         bool     `help:"Obey the * group as well as the bot's own."`
	Compare      bool     `help:"Add the reading of temoto/robotstxt, which colly uses."`
	AllowPrivate bool     `help:"Allow fetching from this machine and from private networks."`
	Source       string   `arg:"" name:"file-or-url" help:"A robots.txt: a file, - for standard input, or the URL of a site or of a .txt file."`
	URLs         []string `arg:"" name:"url" help:"The URLs or paths to judge. They are not fetched."`

	allowWithheld bool
}

// ownAgent is sent in place of the name that is asked about, which may be
// someone else's.
const ownAgent = "botiquette (+https://github.com/botiquette/botiquette)"

var (
	productToken = regexp.MustCompile(`^[A-Za-z_-]+$`)
	webAddress   = regexp.MustCompile(`^(?i)https?://`)
)

func (c *robotsCmd) Run(ctx context.Context, p *cli.Program) error {
	if c.Policy != "" {
		pol, err := policy.Load(c.Policy)
		if err != nil {
			return err
		}
		c.Agent, c.Both, c.allowWithheld = pol.Names(), c.Both || pol.Robots.BothGroups, pol.Robots.AllowWithheld
	}
	for _, name := range c.Agent {
		if !productToken.MatchString(name) {
			return fmt.Errorf("--agent %.100q is not a robots.txt product token; give only the name, in letters, - and _, as in StoreWatch", name)
		}
	}
	targets, err := readTargets(c.URLs)
	if err != nil {
		return err
	}
	body, instead, err := c.read(ctx, p.Stdin)
	if err != nil {
		return err
	}

	file := robots.Parse(body)
	rules, other := file.For(c.Agent...), robots.Matcher(nil)
	if c.Both {
		rules = file.ForBoth(c.Agent...)
	}
	if c.Compare && instead == nil {
		other = temoto.Read(body, c.Agent, c.Both)
	}
	for i, u := range targets {
		decision := rules.Decide(u)
		if instead != nil {
			decision = *instead
		}
		why := strings.TrimLeft(strings.TrimPrefix(decision.String(), verdict(decision)), ": ")
		if !decision.Allowed {
			err = cli.ErrFindings
		}
		fmt.Fprintf(p.Stdout, "%-10s  %s  %s%s\n", verdict(decision), cli.Text(c.URLs[i]), cli.Text(why), compare(other, u, decision))
	}
	if delay := rules.CrawlDelay(); delay > 0 {
		p.Notef("the file asks for %v between requests", delay)
	}
	return err
}

func verdict(d robots.Decision) string {
	if d.Allowed {
		return "allowed"
	}
	return "disallowed"
}

func compare(other robots.Matcher, u *url.URL, ours robots.Decision) string {
	if other == nil {
		return ""
	}
	theirs := other.Decide(u)
	if theirs.Allowed != ours.Allowed {
		return "  [temoto differs: " + verdict(theirs) + "]"
	}
	return "  [temoto agrees]"
}

// read returns the robots.txt or, where a site gave none, the decision that
// then holds for every URL.
func (c *robotsCmd) read(ctx context.Context, stdin io.Reader) (body []byte, instead *robots.Decision, err error) {
	if webAddress.MatchString(c.Source) {
		return c.fetch(ctx)
	}
	body, err = readRobots(c.Source, stdin)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w; to read a site's file, start its address with https://", err)
	}
	return body, nil, err
}

// readRobots reads as much of a file as [robots.Parse] needs to see where it is cut.
func readRobots(path string, stdin io.Reader) ([]byte, error) {
	const limit = 4 * robots.MaxSize // UTF-16 is longer than what it stands for
	if path == "-" {
		return io.ReadAll(io.LimitReader(stdin, limit))
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(f, limit))
	return body, errors.Join(err, f.Close())
}

// fetch goes through [robots.Transport], so that redirects and statuses mean
// what they would to a bot.
func (c *robotsCmd) fetch(ctx context.Context) (body []byte, instead *robots.Decision, err error) {
	source, err := cli.Site(c.Source)
	if err != nil {
		return nil, nil, err
	}
	found := false
	t := &robots.Transport{
		Base:          &pacing.Transport{Base: guard.Transport(c.AllowPrivate), Limiter: &pacing.Limiter{}, Timeout: 30 * time.Second},
		Names:         c.Agent,
		AllowWithheld: c.allowWithheld,
		Reader: func(file []byte, _ []string, _ bool) robots.Matcher {
			body, found = bytes.Clone(file), true
			return &robots.Rules{}
		},
	}
	t.Fetcher = fileFetcher{t.Base, source}
	defer t.CloseIdleConnections()

	permit, err := t.Check(ctx, source.ResolveReference(&url.URL{Path: "/"}))
	if refusal, ok := errors.AsType[*robots.DisallowedError](err); ok && refusal.Status != 0 {
		return nil, &robots.Decision{Note: strings.TrimPrefix(refusal.Error(), "robots: ")}, nil
	}
	if _, private := errors.AsType[*guard.Error](err); private {
		return nil, nil, errors.New(err.Error() + "; if the address is your own, add --allow-private")
	}
	if err != nil {
		return nil, nil, errors.New(err.Error()) // no verdict was reached, so this is no refusal
	}
	if !found {
		return nil, &permit.Decision, nil
	}
	return body, nil, nil
}

// A fileFetcher asks under this program's name, and for source in place of
// /robots.txt if source is a text file.
type fileFetcher struct {
	base   http.RoundTripper
	source *url.URL
}

func (f fileFetcher) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set("User-Agent", ownAgent)
	if req.Response == nil && strings.HasSuffix(f.source.Path, ".txt") {
		req.URL = f.source
	}
	return f.base.RoundTrip(req)
}
