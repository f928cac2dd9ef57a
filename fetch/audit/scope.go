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
	if why := a.forbids(r.url, r.role.asset()); why != "" {
		a.breach(r, Path, "%s", why)
		return false
	}
	return true
}

// forbids says why the policy keeps the bot from u, or returns "".
func (a *Auditor) forbids(u *url.URL, asset bool) string {
	if area, ok := a.scope.Never(u); ok {
		return "the policy says never: " + string(area)
	}
	if pattern, ok := a.scope.Deny(u); ok {
		return "the policy denies " + pattern
	}
	if _, ok := a.scope.Allow(u); !ok && !asset {
		return "no rule of the policy allows this path"
	}
	return ""
}
