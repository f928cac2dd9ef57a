package audit

import (
	"slices"

	"github.com/botiquette/botiquette/fetch/policy"
)

// A pageHop is an expected request: the target of a redirect from a path that
// has a fallback. The redirect counts as a failure until the hop succeeds.
type pageHop struct {
	from    *origin
	path    string
	revoked bool
}

func (a *Auditor) judgeFallback(r *request, rule policy.Rule) {
	switch o := r.origin; {
	case rule.AfterFailureOf == "", r.alias:
	case o.grants[rule.Path] > 0:
		o.grants[rule.Path]--
	case !a.opts.Whole && !o.sawPage && len(o.copies) == 0 && r.Time.Sub(r.log.since) < a.patience():
		a.suspect(r, doubtEarlierFailure)
	case a.lost(r):
	default:
		a.breach(r, Fallback, "the policy reads %s only once after each failure of %s", rule.Path, rule.AfterFailureOf)
	}
}

// lost reports whether r may follow a failure that only the bot saw.
func (a *Auditor) lost(r *request) bool { return !a.opts.Whole && a.afford(r, doubtLostReply) }

// noteFailure keeps count of the fallback requests that failures have granted.
func (a *Auditor) noteFailure(r *request, retry bool) {
	failed := r.Status == 0 || r.Status >= 400 || r.Cut || r.redirected()
	a.followPageHop(r, failed)

	if !failed && !retry {
		return
	}
	from := pageHop{from: r.origin, path: r.url.EscapedPath()}
	// With several services or origins, what looks like a retry or a hop may be another's request.
	alone := a.policy.Services == 1 && !a.mayBeAnothers(r)
	if retry && alone {
		a.grant(from, -1) // a request and its retries fail or succeed as one
	}
	if failed && a.grant(from, +1) && r.redirected() && alone {
		a.expectPageHop(r, from)
	}
}

// grant changes the grants of each fallback of a path, and reports whether it has any.
func (a *Auditor) grant(of pageHop, n int) (found bool) {
	for _, rule := range a.policy.Allow {
		if rule.AfterFailureOf != of.path {
			continue
		}
		if of.from.grants == nil {
			of.from.grants = map[string]int{}
		}
		of.from.grants[rule.Path], found = max(of.from.grants[rule.Path]+n, 0), true
	}
	return found
}

// expectPageHop awaits the target of r's redirect, if nothing in the policy can
// keep the bot from it. A path with an interval can: another caller may be first.
func (a *Auditor) expectPageHop(r *request, hop pageHop) {
	target, _ := r.location()
	if target == nil {
		return
	}
	if rule, ok := a.scope.Permits(target); ok && rule.Every == 0 && rule.AfterFailureOf == "" {
		*a.pageHops.at(target.String(), r.Time, a.patience()) = hop
	}
}

// followPageHop takes back the grant of a redirect that r has followed to a
// page. r may be another caller's request, so a failure there restores the grant.
func (a *Auditor) followPageHop(r *request, failed bool) {
	if len(a.pageHops.entries) == 0 {
		return
	}
	key := r.url.String()
	hop := a.pageHops.find(key, r.Time)
	switch {
	case hop == nil:
	case failed:
		delete(a.pageHops.entries, key)
		if hop.revoked {
			a.grant(*hop, +1)
		} else if r.redirected() {
			a.expectPageHop(r, *hop)
		}
	case slices.ContainsFunc(r.origin.copies, func(c *robotsCopy) bool { return !c.allows(r) }):
		// robots.txt may have stopped the hop.
	case !hop.revoked:
		hop.revoked = true
		a.grant(*hop, -1)
	}
}
