package audit

import (
	"net/url"
	"slices"
	"strings"
)

// judgeScope reports whether the policy lets the bot ask for r at all.
func (a *Auditor) judgeScope(r *request) bool {
	if !slices.Contains(a.policy.Methods, r.Method) {
		a.breach(r, Method, "the policy's methods are %s", strings.Join(a.policy.Methods, ", "))
		return false
	}
	if area, ok := a.scope.Never(r.url); ok {
		a.breach(r, Path, "the policy says never: %s", area)
		return false
	}
	if pattern, ok := a.scope.Deny(r.url); ok {
		a.breach(r, Path, "the policy denies %s", pattern)
		return false
	}
	var allowed bool
	if r.rule, allowed = a.scope.Allow(r.url); !allowed && !r.role.asset() { // an asset needs no rule
		a.breach(r, Path, "no rule of the policy allows this path")
		return false
	}
	return true
}

func (a *Auditor) forbids(u *url.URL) bool {
	_, ok := a.scope.Permits(u)
	return !ok
}
