package fetch

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/botiquette/botiquette/fetch/policy"
	"github.com/botiquette/botiquette/internal/layer"
	"github.com/botiquette/botiquette/pacing"
)

// transport is the outermost layer.
type transport struct{ visit *Visit }

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	c, err := t.visit.newCall(req)
	var resp *http.Response
	if err == nil {
		resp, err = c.do()
	}
	c.noteFailure(resp, err)
	return c.finish(resp, err)
}

func (t transport) CloseIdleConnections() { t.visit.bot.CloseIdleConnections() }

// A call is one request on its way through the layers, with its retries.
type call struct {
	bot     *Bot
	visit   *Visit
	given   *http.Request // the caller's, which is never changed
	req     *http.Request // canonical, and the call's own
	purpose Purpose
	foreign bool // an asset, or its robots.txt, on a host that is not being visited

	rule    policy.Rule // the allow rule that matched
	terms   pacing.Terms
	permits permits
	claims  claims

	ownsBody bool      // no lower layer has been given req.Body to close
	queued   time.Time // when the current attempt began to wait, if anyone observes
}

type callKey struct{}

func callOf(ctx context.Context) *call {
	c, _ := ctx.Value(callKey{}).(*call)
	return c
}

// newCall takes step 1. The call that it returns can report a refusal even
// when there is an error.
func (v *Visit) newCall(given *http.Request) (*call, error) {
	c := &call{bot: v.bot, visit: v, given: given, purpose: Page, ownsBody: true}
	ctx := given.Context()
	c.req = given.WithContext(pacing.WithTerms(context.WithValue(ctx, callKey{}, c), &c.terms))
	if err := c.canonicalise(); err != nil {
		return c, refuse(RuleURL, err.Error())
	}
	if pageHost, ok := layer.AssetOf(ctx); ok && v.bot.policy.UserAgent == policy.Browser {
		c.purpose, c.terms.Aside = Asset, &v.bot.assets
		c.foreign = c.req.URL.Hostname() != pageHost && !v.has(c.req.URL)
	} else if layer.IsSitemap(ctx) {
		c.purpose = Sitemap
	}
	c.terms.Check = c.recheck
	if v.bot.observe != nil {
		c.terms.OnWait, c.terms.OnPause = c.waiting, c.paused
	}
	return c, nil
}

// do takes the request through steps 2 to 7.
func (c *call) do() (*http.Response, error) {
	if err := c.checkScope(); err != nil {
		return nil, err
	}
	// Last, so that it refuses only what the policy allows.
	if v := c.visit; c.isPage() && v.maxPages > 0 && v.pages.Load() >= v.maxPages {
		return nil, v.pageLimit()
	}
	defer c.settle()
	return c.retry()
}

// attempt sends the request once.
func (c *call) attempt() (*http.Response, error) {
	for {
		if err := c.obeyRobots(); err != nil {
			return nil, err
		}
		if err := c.claim(); err != nil {
			return nil, err
		}
		resp, err := c.send()
		if !errors.Is(err, errStale) {
			return resp, err
		}
		// Nothing was spent. Read robots.txt again, and keep the place in the queue.
		if !c.rewind() {
			return nil, refuse(RuleRobots, "robots.txt ran out during the wait, and the request's body cannot be read twice")
		}
		c.terms.Resumed = true
	}
}

// send hands the request to pacing, signing and the wire.
func (c *call) send() (*http.Response, error) {
	c.allowed()
	c.ownsBody = false
	return c.visit.paced.RoundTrip(c.req)
}

// recheck runs after a wait: what was true when the request joined the queue
// may be so no longer.
func (c *call) recheck() error {
	if err := c.checkSite(); err != nil {
		return err
	}
	if c.robotsStale() {
		return errStale
	}
	return c.reserve()
}

// rewind readies the request to be sent again.
func (c *call) rewind() bool {
	req, ok := layer.Rewind(c.req)
	if ok {
		c.req, c.ownsBody = req, true
	}
	return ok
}

// finish turns the outcome into what the caller gets.
func (c *call) finish(resp *http.Response, err error) (*http.Response, error) {
	if c.ownsBody && c.req.Body != nil {
		c.req.Body.Close()
	}
	if err != nil {
		return nil, c.explain(err)
	}
	resp.Request = c.given // the one that was sent holds signatures
	return resp, nil
}
