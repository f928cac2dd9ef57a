package fetch

import (
	"fmt"
	"net/url"
	"sync/atomic"

	"github.com/botiquette/botiquette/fetch/policy"
	"github.com/botiquette/botiquette/internal/layer"
	"github.com/botiquette/botiquette/internal/state"
	"github.com/botiquette/botiquette/pacing"
	"github.com/botiquette/botiquette/signing"
)

// terms are a policy made ready for the layers.
type terms struct {
	policy    policy.Policy
	scope     *policy.Scope
	revisits  bool          // some rule has every or after_failure_of
	fallbacks []policy.Rule // the rules with after_failure_of
	uses      []string
	agent     string       // the User-Agent header
	key       *signing.Key // nil if the policy does not sign
	limiter   *pacing.Limiter
	assets    state.Limit

	replaced atomic.Bool // by Reload
}

// Recheck has a waiting request start again under a new policy.
func (t *terms) Recheck() error {
	if t.replaced.Load() {
		return layer.ErrRestart
	}
	return nil
}

// newTerms fails if p is not valid, or needs something that the bot lacks.
func (b *Bot) newTerms(p policy.Policy) (*terms, error) {
	p, err := p.Resolve()
	if err != nil {
		return nil, err
	}
	cfg, assets := &b.config, p.Pace.Assets
	t := &terms{
		policy: p, scope: p.Scope(), agent: p.Agent(cfg.BrowserUserAgent),
		assets: state.Limit{Every: assets.Every, Burst: assets.Burst, Concurrent: assets.Concurrent, Jitter: assets.Jitter},
		limiter: &pacing.Limiter{
			Host: pacing.Limit(p.Pace.Host), Domain: pacing.Limit(p.Pace.Domain), Global: pacing.Limit(p.Pace.Global),
			Sites: map[string]pacing.Limit{}, MaxWait: p.MaxWait, State: b.state,
		},
	}
	for domain, limit := range p.Pace.Sites {
		t.limiter.Sites[domain] = pacing.Limit(limit)
	}
	for _, use := range p.Uses {
		t.uses = append(t.uses, string(use))
	}
	for _, rule := range p.Allow {
		if rule.Every > 0 && cfg.State == nil {
			return nil, fmt.Errorf("fetch: the policy's every for %s %s", rule.Path, needsState)
		}
		if rule.AfterFailureOf != "" {
			t.fallbacks = append(t.fallbacks, rule)
		}
		t.revisits = t.revisits || rule.Every > 0 || rule.AfterFailureOf != ""
	}
	switch {
	case p.UserAgent == policy.Browser && cfg.BrowserUserAgent == "":
		return nil, p.Errorf("user_agent", "browser needs the real browser's user agent; set fetch.Config.BrowserUserAgent, or choose plain or compatible")
	case p.SignatureAgent == "":
		return t, nil
	case cfg.Key == nil:
		return nil, p.Errorf("signature_agent", "the bot signs but has no key; give it one (botiquette keygen FILE makes one), or remove signature_agent")
	}
	t.key = cfg.Key
	return t, t.signer(nil, nil).Validate()
}

// mayFollow reports whether a request for robots.txt may be redirected to the page u.
func (t *terms) mayFollow(u *url.URL) bool {
	rule, permitted := t.scope.Permits(u)
	return permitted && rule.AfterFailureOf == ""
}
