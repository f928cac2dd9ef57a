package fetch

import (
	"errors"
	"net/http"

	"github.com/botiquette/botiquette/internal/layer"
)

// robotsFetcher sends each hop of a robots.txt fetch as a request of its own,
// within the visit whose request made it due.
type robotsFetcher struct{}

func (robotsFetcher) RoundTrip(req *http.Request) (*http.Response, error) {
	cause := callOf(req.Context())
	c, err := cause.visit.newCall(req)
	c.purpose, c.foreign = Robots, cause.foreign
	if !c.foreign {
		c.terms.Aside = nil
	}
	var resp *http.Response
	if err == nil {
		resp, err = c.fetchRobots()
	}
	resp, err = c.finish(resp, err)
	if e, ok := errors.AsType[*RefusedError](err); ok && (e.Rule == RuleHost || e.Rule == RuleMerchant) {
		err = visitError{e}
	}
	return resp, err
}

// A visitError refuses robots.txt for a reason that binds one visit only.
type visitError struct{ error }

func (e visitError) Unwrap() error      { return e.error }
func (visitError) Is(target error) bool { return target == layer.ErrPersonal }

func (c *call) fetchRobots() (*http.Response, error) {
	if err := c.checkSite(); err != nil {
		return nil, err
	}
	if u := c.req.URL; u.Path != "/robots.txt" {
		if err := c.checkForbidden(); err != nil {
			return nil, err
		}
		// A redirect to a page is a visit to that page.
		c.rule, _ = c.bot.scope.Allow(u)
		defer c.settle()
		if err := c.claim(); err != nil {
			return nil, err
		}
	}
	return c.send()
}
