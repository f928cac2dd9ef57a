package fetch

import (
	"fmt"
	"slices"
	"strings"
)

// maxRedirects is the longest chain that is followed, as in net/http.
const maxRedirects = 10

// checkScope takes step 2: all that can be decided without asking the site.
func (c *call) checkScope() error {
	if methods := c.bot.policy.Methods; !slices.Contains(methods, c.req.Method) {
		return refuse(RuleMethod, fmt.Sprintf("the policy allows %s, not %.20q", strings.Join(methods, ", "), c.req.Method))
	}
	if err := c.checkSite(); err != nil {
		return err
	}
	if err := c.checkForbidden(); err != nil {
		return err
	}
	if c.purpose != Asset {
		var ok bool
		if c.rule, ok = c.bot.scope.Allow(c.req.URL); !ok {
			return refuse(RuleAllow, fmt.Sprintf("no allow rule of the policy matches %.200s", c.req.URL.EscapedPath()))
		}
	}
	hops := 0
	for range earlier(c.req) {
		if hops++; hops > maxRedirects {
			return refuse(RuleRedirects, fmt.Sprintf("more than %d redirects in a row", maxRedirects))
		}
	}
	return nil
}

// checkSite asks whether the bot may send anything at all to the request's host.
func (c *call) checkSite() error {
	v, u := c.visit, c.req.URL
	excluded, err := c.bot.ledger.Excluded(c.req.Context(), u.Hostname())
	switch {
	case err != nil:
		return err
	case excluded:
		return refuse(RuleExcluded, u.Hostname()+" is excluded")
	case len(v.hosts) > 0 && !c.foreign && c.purpose != Asset && !v.has(u):
		return refuse(RuleHost, u.Host+" is not one of the visit's hosts")
	case v.merchant != nil:
		return v.merchant.Check()
	}
	return nil
}

func (c *call) checkForbidden() error {
	if area, ok := c.bot.scope.Never(c.req.URL); ok {
		return refuse(RuleNever, fmt.Sprintf("the bot never asks for %s addresses", area))
	}
	if pattern, ok := c.bot.scope.Deny(c.req.URL); ok {
		return refuse(RuleDeny, "the policy denies "+pattern)
	}
	return nil
}

// isPage reports whether the call counts towards the visit's page limit.
func (c *call) isPage() bool { return c.purpose == Page && c.req.Response == nil }
