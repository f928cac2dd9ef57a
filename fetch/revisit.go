package fetch

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/botiquette/botiquette/internal/canon"
	"github.com/botiquette/botiquette/pacing"
)

// grantLife is how long a failure entitles the bot to its fallback.
const grantLife = 24 * time.Hour

// claims are what a call has set aside before it leaves, so that two callers
// cannot both have the last of something. They go back if it never leaves.
type claims struct {
	made     bool
	page     bool
	floor    string // the key of the revisit floor
	floorID  string
	fallback string // the key of the grant that was redeemed
	left     time.Time
}

// claim takes step 4. Retries share the claims of the first attempt.
func (c *call) claim() error {
	k, u := &c.claims, c.req.URL
	if k.made {
		return c.reserve()
	}
	k.made = true
	c.terms.OnLeave = func(at time.Time) { k.left = at }

	if c.rule.AfterFailureOf != "" {
		key := fallbackKey(u, c.rule.Path)
		granted, err := c.bot.ledger.Redeem(c.req.Context(), key)
		if err != nil {
			return err
		}
		if !granted {
			return refuse(RuleFallback, fmt.Sprintf("%s is asked for only once after %s has failed", c.rule.Path, c.rule.AfterFailureOf))
		}
		k.fallback = key
	}
	if c.rule.Every > 0 && !c.rule.LaterPage(u) {
		k.floor, k.floorID = canon.Origin(u)+u.EscapedPath(), rand.Text()
		if err := c.reserve(); err != nil {
			return err
		}
	}
	if c.isPage() {
		if k.page = c.visit.takePage(); !k.page {
			return c.visit.pageLimit()
		}
	}
	return nil
}

// reserve holds the revisit floor for as long as an attempt that began now
// could need it. A process that dies thus errs on the side of the site.
func (c *call) reserve() error {
	k := &c.claims
	if k.floor == "" {
		return nil
	}
	wait, err := c.bot.ledger.Reserve(c.req.Context(), k.floor, k.floorID, c.rule.Every+c.bot.policy.Timeout)
	if err != nil || wait <= 0 {
		return err
	}
	e := refuse(RuleRevisit, fmt.Sprintf("%.200s is read at most once in %s", c.req.URL.EscapedPath(), span(c.rule.Every)))
	e.RetryAt = time.Now().Add(wait)
	return e
}

// settle starts the revisit floor from when the request left, or gives back
// what was set aside. If the State fails, the claims stand, which is the safe side.
func (c *call) settle() {
	k := &c.claims
	if k.page && k.left.IsZero() {
		c.visit.pages.Add(-1)
	}
	if k.floor != "" {
		var rest time.Duration
		if !k.left.IsZero() {
			rest = c.rule.Every - time.Since(k.left)
		}
		_, _ = c.bot.ledger.Reserve(context.WithoutCancel(c.req.Context()), k.floor, k.floorID, rest)
	}
	if k.fallback != "" && k.left.IsZero() {
		c.grant(k.fallback)
	}
}

// noteFailure grants the fallbacks of a path that has failed: it gave no
// answer, a status of 400 or above, or a redirect that cannot be followed. A
// refusal of the path itself is no failure, and nor is the caller's giving up.
func (c *call) noteFailure(resp *http.Response, err error) {
	if len(c.bot.fallbacks) == 0 || c.purpose == Asset || !c.failed(resp, err) {
		return
	}
	if !Refused(err) && c.grantFallbacks(c.req.URL) {
		return
	}
	for _, u := range earlier(c.req) {
		if c.grantFallbacks(u) {
			return
		}
	}
}

// failed reports whether the outcome is bad, and is none of the bot's own doing.
func (c *call) failed(resp *http.Response, err error) bool {
	if err == nil {
		if status := resp.StatusCode; status/100 != 3 || status == http.StatusNotModified {
			return status >= 400
		}
		_, err := resp.Location()
		return err != nil
	}
	if wait, ok := errors.AsType[*pacing.WaitError](err); ok && wait.Deadline {
		return false
	}
	return c.req.Context().Err() == nil && (!Refused(err) || classify(err).Rule != RuleState)
}

// grantFallbacks reports whether u has any.
func (c *call) grantFallbacks(u *url.URL) (found bool) {
	matched, _ := c.bot.scope.Allow(u)
	for _, rule := range c.bot.fallbacks {
		if rule.AfterFailureOf == matched.Path || rule.AfterFailureOf == u.EscapedPath() {
			c.grant(fallbackKey(u, rule.Path))
			found = true
		}
	}
	return found
}

func (c *call) grant(key string) {
	// A grant that is lost only holds a request back.
	_ = c.bot.ledger.Grant(context.WithoutCancel(c.req.Context()), key, rand.Text(), grantLife)
}

func fallbackKey(u *url.URL, path string) string { return canon.Origin(u) + " " + path }
