package audit

import (
	"strings"

	"github.com/botiquette/botiquette/fetch/policy"
	"github.com/botiquette/botiquette/internal/guard"
)

// named reports whether one of names is a product token in a User-Agent, and
// not part of a longer name or of a URL.
func named(userAgent string, names []string) bool {
	for word := range strings.FieldsFuncSeq(userAgent, func(c rune) bool {
		return c == ' ' || c == '(' || c == ')' || c == ';' || c == ',' || c == '"'
	}) {
		token, _, _ := strings.Cut(word, "/")
		for _, name := range names {
			if len(token) == len(name) && strings.EqualFold(token, name) {
				return true
			}
		}
	}
	return false
}

// judgeAddress reports whether r came from the bot, as far as its address shows.
func (a *Auditor) judgeAddress(r *request) bool {
	if len(a.policy.Egress) == 0 || !r.Addr.IsValid() {
		a.doubts[doubtAddress]++
		return true
	}
	addr := r.Addr.Unmap().WithZone("")
	for _, prefixes := range a.policy.Egress {
		for _, p := range prefixes {
			if p.Contains(addr) {
				return true
			}
		}
	}
	if !guard.Public(addr) {
		a.doubts[doubtProxy]++
	}
	a.breach(r, Address, "%s is not among the bot's addresses: someone else may be using its name", addr)
	return a.ignores(Address)
}

// judgeUserAgent leaves real logs alone: they span versions of the bot.
func (a *Auditor) judgeUserAgent(r *request) {
	if !a.opts.Whole {
		return
	}
	want := a.policy.Agent("")
	if r.UserAgent != want && (a.policy.UserAgent != policy.Browser || !strings.HasSuffix(r.UserAgent, " "+want)) {
		a.breach(r, UserAgent, "the User-Agent is %q, not %q", r.UserAgent, want)
	}
}
