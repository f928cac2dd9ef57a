package fetch

import (
	"net/http"

	"github.com/botiquette/botiquette/pacing"
	"github.com/botiquette/botiquette/robots"
	"github.com/botiquette/botiquette/signing"
)

// A stack is the layers of one visit under one policy.
type stack struct {
	*terms
	visit     *Visit
	top       http.RoundTripper
	allowlist *Allowlist
	robots    *robots.Transport
}

// newStack puts the layers together. A request goes from the last to the first:
//
//	entry → fallbacks → Allowlist → retry → robots.txt → revisit → pacing → identity → signing → sender → decoder → downgrade
//
// Each retry and each fetch of robots.txt thus waits its turn, and no signature
// grows old in a queue.
func newStack(v *Visit, t *terms) *stack {
	b, p, s := v.bot, &t.policy, &stack{terms: t, visit: v}

	var rt http.RoundTripper = &sender{base: b.wire, maxBody: p.MaxBody}
	if b.observe != nil {
		rt = observed{rt}
	}
	if t.key != nil || v.merchant != nil {
		rt = t.signer(rt, v.merchant)
	}
	rt = newIdentity(rt, t.agent, &b.config)
	rt = &pacing.Transport{Base: rt, Limiter: t.limiter, Timeout: p.Timeout, MinSpeed: p.MinSpeed}
	if t.revisits {
		rt = &revisit{base: rt, scope: t.scope, maxWait: p.MaxWait}
	}
	rt = &pageLimit{base: rt, visit: v, counts: true}
	s.robots = &robots.Transport{
		Base: rt, Fetcher: rt, MayFollow: t.mayFollow,
		Names: p.Names(), BothGroups: p.Robots.BothGroups, AllowWithheld: p.Robots.AllowWithheld,
		Refresh: p.Robots.Refresh, MaxCrawlDelay: p.Robots.MaxCrawlDelay, Uses: t.uses,
		Cache: &b.robots, MaxBytes: b.maxRobots, State: b.config.State,
	}
	if p.Robots.PerVisit {
		s.robots.Cache, s.robots.State = v.ownRobots(), nil
	}
	rt = &retry{base: s.robots, retries: p.Retries, maxWait: p.MaxWait}
	rt = &pageLimit{base: rt, visit: v}
	s.allowlist = &Allowlist{Base: rt, Methods: p.Methods, scope: t.scope, hosts: v.hosts}
	s.top = s.allowlist
	if len(t.fallbacks) > 0 {
		s.top = &fallbacks{base: s.top, scope: t.scope, rules: t.fallbacks, state: b.state}
	}
	return s
}

func (t *terms) signer(base http.RoundTripper, merchant *signing.Merchant) *signing.Transport {
	return &signing.Transport{
		Base: base, Key: t.key, Merchant: merchant,
		Agent: t.policy.SignatureAgent, Form: signing.Form(t.policy.Signature.Form), Cover: t.policy.Signature.Cover,
	}
}
