package fetch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/botiquette/botiquette/fetch/policy"
	"github.com/botiquette/botiquette/robots"
)

// errStale ends a wait that outlasted the robots.txt which allowed the request.
var errStale = errors.New("fetch: robots.txt ran out during the wait")

// visitRobots returns the copies of robots.txt that a new visit goes by.
func (b *Bot) visitRobots() *robots.Transport {
	if b.policy.Robots.PerVisit {
		return b.newRobots(nil)
	}
	return b.whole.robots
}

func (b *Bot) newRobots(state robots.State) *robots.Transport {
	return &robots.Transport{
		Names:         b.policy.Names(),
		Fetcher:       robotsFetcher{},
		Refresh:       b.policy.Robots.Refresh,
		BothGroups:    b.policy.Robots.BothGroups,
		AllowWithheld: b.policy.Robots.AllowWithheld,
		MayFollow:     b.robotsMayFollow,
		MaxBytes:      b.maxMemory / 2,
		State:         state,
	}
}

func (b *Bot) robotsMayFollow(u *url.URL) bool {
	rule, allowed := b.scope.Allow(u)
	_, never := b.scope.Never(u)
	_, denied := b.scope.Deny(u)
	return allowed && !never && !denied && rule.AfterFailureOf == ""
}

// CheckRobots returns the refusal that robots.txt has for u, or nil. It reads
// robots.txt if that is due, and does not ask for u.
func (b *Bot) CheckRobots(ctx context.Context, u *url.URL) error {
	return b.anyVisit().inquire(ctx, u, func(c *call) error {
		if err := c.checkSite(); err != nil {
			return err
		}
		_, err := c.permit()
		return err
	})
}

// permits is what robots.txt last said about a call.
type permits struct {
	robots.Permit
	forgets uint32
}

func (c *call) permit() (robots.Permit, error) {
	c.visit.heedForgets(c.req.Context(), c.req.URL.Hostname())
	permit, err := c.visit.robots.Check(c.req.Context(), c.req.URL)
	if err != nil && c.foreign {
		// Object stores answer 403 for any file that they do not have.
		if e, ok := errors.AsType[*robots.DisallowedError](err); ok && e.Reason == robots.Withheld && e.Status == http.StatusForbidden && e.Challenge == "" {
			return robots.Permit{}, nil
		}
	}
	return permit, err
}

// obeyRobots takes step 3, and passes the site's Crawl-delay on to pacing.
func (c *call) obeyRobots() error {
	forgets := c.bot.forgets.of(c.req.URL.Hostname()).Load()
	asked := time.Now()
	permit, err := c.permit()
	if err != nil {
		return err
	}
	// The site may have been excluded during a fetch. Only a permit shows that there was none.
	if permit.Fetched.IsZero() || !permit.Fetched.Before(asked) {
		if err := c.checkSite(); err != nil {
			return err
		}
	}
	c.permits = permits{permit, forgets}
	if c.purpose == Asset {
		return nil
	}

	p := &c.bot.policy
	delay := permit.CrawlDelay
	if p.Robots.MaxCrawlDelay > 0 {
		delay = min(delay, p.Robots.MaxCrawlDelay)
	}
	c.terms.Delay, c.terms.NotBefore = delay, time.Time{}
	if delay > 0 {
		c.terms.NotBefore = permit.Fetched.Add(delay)
	}
	// Without this the bot would read robots.txt for ever and nothing else.
	if gap := max(delay, c.leastGap(p.Pace.Host), c.leastGap(p.Pace.Global)); gap >= p.Robots.Refresh && delay <= p.MaxWait {
		return refuse(RuleWait, fmt.Sprintf("robots.txt runs out after %v, before the gap of %v that must follow it", p.Robots.Refresh, gap))
	}
	return nil
}

// leastGap returns how long after robots.txt l lets the call leave. A call for
// which robots.txt has run out once has found the burst spent.
func (c *call) leastGap(l policy.Limit) time.Duration {
	if l.Burst > 1 && !c.terms.Resumed {
		return 0
	}
	return l.Every
}

func (c *call) robotsStale() bool {
	p := &c.permits
	return !p.Expires.IsZero() && (!time.Now().Before(p.Expires) || p.forgets != c.bot.forgets.of(c.req.URL.Hostname()).Load())
}
