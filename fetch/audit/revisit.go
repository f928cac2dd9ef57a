package audit

import (
	"strings"
	"time"

	"github.com/botiquette/botiquette/fetch/policy"
	"github.com/botiquette/botiquette/internal/layer"
	"github.com/botiquette/botiquette/internal/words"
)

// maxRetryWait is how long a failed attempt is remembered for its retry.
const maxRetryWait = 24 * time.Hour

// visitKey stands for one page of r's path. The first page has the number "".
func (r *request) visitKey(number string) hash {
	return hashOf(struct {
		originKey
		path, number string
		alias        bool
	}{r.key, r.url.EscapedPath(), number, r.alias})
}

// A visit remembers the requests for one path of one origin.
type visit struct {
	meter
	last    time.Time // of the last request that counted
	retries int       // that may still follow a failed attempt
	failed  bool      // the last attempt may be repeated
}

// judgeRevisit checks every and after_failure_of.
func (a *Auditor) judgeRevisit(r *request) {
	if r.role.asset() {
		return
	}
	rule := r.rule
	if rule.Every > 0 && rule.LaterPage(r.url) {
		a.judgeLaterPage(r)
		rule.Every = 0
	}
	var retry bool
	if rule.Every > 0 || rule.AfterFailureOf != "" {
		keep, failed := rule.Every+a.lag(r), retryable(r)
		if failed && a.policy.Retries > 0 {
			keep = max(keep, maxRetryWait)
		}
		v := a.visits.at(r.visitKey(""), r.Time, keep)
		if retry = v.failed && v.retries > 0 && (rule.Every == 0 || r.Time.Sub(v.last) < rule.Every); retry {
			v.retries--
		} else if retry = !a.judgeEvery(r, rule, v); !retry {
			a.judgeFallback(r, rule)
			v.retries = a.policy.Retries * a.policy.Services
		}
		v.failed = failed
	}
	a.noteFailure(r, retry)
	r.origin.sawPage = true
}

// judgeEvery reports whether r is a new visit, and not the retry of one whose
// reply was lost.
func (a *Auditor) judgeEvery(r *request, rule policy.Rule, v *visit) bool {
	if rule.Every == 0 {
		return true
	}
	limit := policy.Limit{Every: rule.Every, Burst: 1}
	switch {
	case a.admit(r, &v.meter, limit, a.lag(r), a.lag(r)):
	case r.Scheme == "" && !r.sharedName && a.spill(r, &v.meter, limit, a.lag(r), 2): // http and https
	case v.retries > 0 && r.Time.Sub(v.last) < a.patience() && a.lost(r):
		v.retries--
		return false
	default:
		a.breach(r, Revisit, "asked again after %s; the policy reads %s once in %s%s", elapsed(v.last, r.Time), rule.Path, words.Duration(rule.Every), a.eachService())
	}
	v.last = r.Time
	return true
}

// judgeLaterPage expects a later page once for each reading of the first, or
// once in every. The bot does not enforce that, so more is a doubt and no breach.
func (a *Auditor) judgeLaterPage(r *request) {
	every := r.rule.Every
	number := strings.TrimLeft(r.url.Query().Get(r.rule.PagedBy), "0")
	v := a.visits.at(r.visitKey(number), r.Time, every)
	first := a.visits.find(r.visitKey(""), r.Time)
	paid := pay(&v.paid, r.Time, policy.Limit{Every: every, Burst: 1}, a.policy.Services, a.lag(r))
	if !paid && !v.failed && (first == nil || !first.last.After(v.last)) {
		a.suspect(r, doubtLaterPage)
	}
	v.last, v.failed = r.Time, retryable(r)
}

// retryable reports whether a bot with retries may repeat r.
func retryable(r *request) bool {
	if r.Status == 0 || layer.Transient(r.Status) {
		return !r.challenged()
	}
	return r.Cut
}
