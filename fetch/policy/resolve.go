package policy

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/botiquette/botiquette/internal/canon"
)

const (
	// maxRefresh is the longest that RFC 9309, section 2.4, lets a copy of
	// robots.txt be used.
	maxRefresh = 24 * time.Hour
	// maxDuration and maxCount are far above real use, and low enough that sums
	// of durations and products of counts do not overflow.
	maxDuration = 10 * 365 * day
	maxCount    = 1_000_000_000
	// maxRefill bounds the time that a spent burst takes to come back.
	maxRefill = 10 * maxDuration
	// maxRest is far above the ten or so that the most careful crawlers use.
	maxRest = 1000
	// maxRetries is where repeating a request stops being polite.
	maxRetries = 100
	// maxIdentity keeps User-Agent well within what servers accept.
	maxIdentity = 1024
)

var (
	productToken = regexp.MustCompile(`^[A-Za-z_-]+$`)
	headerToken  = regexp.MustCompile("^[A-Za-z0-9!#$%&'*+.^_`|~-]*$")
	parameter    = regexp.MustCompile(`^[^\s\pC=&?#%,;]*$`)
)

// Resolve checks p and returns a deep copy with its defaults filled in and its
// patterns in canonical spelling. Resolving a resolved policy changes nothing.
// Each mistake is an [*Error].
func (p Policy) Resolve() (Policy, error) {
	r := &report{source: p.source}
	p.resolveIdentity(r)
	p.resolvePage(r)
	p.resolveSigning(r)
	p.resolveEgress(r)
	p.resolveScope(r)
	p.resolveLimits(r)
	if len(r.mistakes) == 0 {
		p.checkFallbacks(r)
	}
	if err := r.err(); err != nil {
		return Policy{}, err
	}
	return p, nil
}

func (p *Policy) resolveIdentity(r *report) {
	const tokenFix = "%.60q is not a robots.txt product token; use only letters, - and _, as in StoreWatch, and put any version under version"
	switch {
	case p.Name == "":
		r.failf("name", "is required; add the name that robots.txt will call the bot, as in name: StoreWatch")
	case !productToken.MatchString(p.Name) || len(p.Name) > maxIdentity:
		r.failf("name", tokenFix, p.Name)
	}
	seen := map[string]bool{strings.ToLower(p.Name): true}
	p.FormerNames = each("former_names", p.FormerNames, func(field, name string) string {
		switch {
		case !productToken.MatchString(name):
			r.failf(field, tokenFix, name)
		case seen[strings.ToLower(name)]:
			r.failf(field, "the bot already has the name %.60q, since robots.txt ignores case; remove it", name)
		}
		seen[strings.ToLower(name)] = true
		return name
	})
	if !headerToken.MatchString(p.Version) || len(p.Version) > maxIdentity {
		r.failf("version", "%.60q cannot stand in a User-Agent header; use letters, digits, dots and hyphens, as in 1.0", p.Version)
	}
	if p.URL == "" {
		r.failf("url", "is required; add the address of the bot's page, as in url: https://bot.example/about")
	} else if _, err := webAddress(p.URL); err != nil {
		r.failf("url", "%w", err)
	} else if i := strings.IndexFunc(p.URL, unfitForComment); i >= 0 {
		c, _ := utf8.DecodeRuneInString(p.URL[i:])
		r.failf("url", "%q cannot stand in a User-Agent header; write it as %s, or a host name in its xn-- form", c, strings.ReplaceAll(url.QueryEscape(string(c)), "+", "%20"))
	}
	p.UserAgent = oneOf(r, "user_agent", cmp.Or(p.UserAgent, Plain), Plain, Compatible, Browser)
	p.Contact = r.prose("contact", p.Contact)
	p.Purpose = r.prose("purpose", p.Purpose)
	p.Data = r.prose("data", p.Data)
}

// unfitForComment reports whether c could end or garble the bracketed comment
// of a User-Agent header, or the quoted field of an access log.
func unfitForComment(c rune) bool { return c <= ' ' || c > '~' || strings.ContainsRune(`()\"<>`, c) }

// webAddress returns the canonical form of an absolute http or https URL.
func webAddress(s string) (*url.URL, error) {
	u, err := url.Parse(s)
	switch {
	case err == nil && u.User != nil:
		return nil, fmt.Errorf("the address of %.60q holds a user name or password, which every site would see; remove it", u.Host)
	case len(s) > maxIdentity:
		return nil, fmt.Errorf("is longer than %d bytes; use a shorter address", maxIdentity)
	case err == nil:
		u, err = canon.URL(u)
	}
	if err != nil {
		return nil, fmt.Errorf("%.100q is not a web address; write it in full, as in https://bot.example", s)
	}
	return u, nil
}

// prose trims the operator's words and refuses what is not text.
func (r *report) prose(field, s string) string {
	if !utf8.ValidString(s) || strings.ContainsFunc(s, func(c rune) bool { return unicode.IsControl(c) && c != '\n' && c != '\t' }) {
		r.failf(field, "%.60q holds a control character or is not UTF-8; write plain text", s)
	}
	return strings.TrimSpace(s)
}

func (p *Policy) resolveSigning(r *report) {
	p.Signature.Form = oneOf(r, "signature.form", cmp.Or(p.Signature.Form, "string"), "string", "dictionary", "directory")
	if p.SignatureAgent != "" {
		switch u, err := webAddress(p.SignatureAgent); {
		case err != nil:
			r.failf("signature_agent", "%w", err)
		case u.Scheme != "https" && !canon.Loopback(u.Hostname()): // a bot is tried out before it has a certificate
			r.failf("signature_agent", "verifiers fetch keys only over https; write https://%s", u.Host)
		case u.RequestURI() == "/":
			p.SignatureAgent = canon.Origin(u)
		case p.Signature.Form == "directory":
			p.SignatureAgent = u.String()
		default:
			r.failf("signature_agent", "is an origin, with no path; write %s", canon.Origin(u))
		}
	}
	p.Signature.Cover = someOf(r, "signature.cover", p.Signature.Cover, "@method", "@path")
}

func (p *Policy) resolveEgress(r *report) {
	given := p.Egress
	p.Egress = nil
	if len(given) > 0 {
		p.Egress = make(map[string][]netip.Prefix, len(given))
	}
	for _, region := range slices.Sorted(maps.Keys(given)) {
		field := "egress"
		if region != "" {
			field = child(field, region)
		}
		r.prose(field, region)
		if len(given[region]) == 0 {
			r.failf(field, "has no addresses; list some, as in [192.0.2.0/28], or remove it")
		}
		p.Egress[region] = unique(each(field, given[region], func(field string, prefix netip.Prefix) netip.Prefix {
			switch addr := prefix.Addr(); {
			case !prefix.IsValid():
				r.failf(field, "is not an address range; write one like 192.0.2.0/28")
			case addr.Is4In6():
				r.failf(field, "%s is IPv4 written as IPv6; write it as %s, with its IPv4 length", prefix, addr.Unmap())
			case prefix != prefix.Masked():
				r.failf(field, "%s does not start its range; write %s for the range, or %s for the one address", prefix, prefix.Masked(), addr)
			}
			return prefix
		}))
	}
}

func (p *Policy) resolveScope(r *report) {
	if len(p.Methods) == 0 {
		p.Methods = []string{"GET", "HEAD"}
	}
	p.Methods = someOf(r, "methods", p.Methods, "GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
	if len(p.Allow) == 0 {
		r.failf("allow", `is required; list the paths that the bot reads, as in allow: [{path: "/*"}] for all of them`)
	}
	seen := map[string]bool{}
	p.Allow = each("allow", p.Allow, func(field string, rule Rule) Rule {
		rule.Path = r.pattern(field+".path", rule.Path)
		if seen[rule.Path] {
			r.failf(field+".path", "%.100q already has a rule; merge the two", rule.Path)
		}
		seen[rule.Path] = true
		r.span(field+".every", rule.Every)
		if !parameter.MatchString(rule.PagedBy) {
			r.failf(field+".paged_by", "%.60q is not a query parameter; write only its name, as in paged_by: page", rule.PagedBy)
		}
		if rule.AfterFailureOf != "" {
			rule.AfterFailureOf = r.pattern(field+".after_failure_of", rule.AfterFailureOf)
		}
		rule.Why = r.prose(field+".why", rule.Why)
		return rule
	})
	var deny []string
	for _, pattern := range each("deny", p.Deny, r.pattern) {
		deny = append(deny, widen(pattern)...)
	}
	p.Deny = unique(deny)
	p.Uses = someOf(r, "uses", p.Uses, Search, AIInput, AITrain)
	p.Never = someOf(r, "never", p.Never, Cart, Checkout, Account)
}

func (r *report) pattern(field, pattern string) string {
	spelt, err := spell(pattern)
	if err != nil {
		r.failf(field, "%w", err)
		return pattern
	}
	return spelt
}

// checkFallbacks reports each after_failure_of that nothing could set off.
func (p *Policy) checkFallbacks(r *report) {
	scope := p.Scope()
	waitsFor := map[string]string{} // a rule's pattern to that of the rule it waits for
	for i, rule := range p.Allow {
		if rule.AfterFailureOf == "" {
			continue
		}
		field := item("allow", i) + ".after_failure_of"
		u, err := url.ParseRequestURI(rule.AfterFailureOf)
		if err != nil || strings.ContainsAny(rule.AfterFailureOf, "*?") {
			r.failf(field, "%.100q is a pattern; name one exact path, as in after_failure_of: /", rule.AfterFailureOf)
			continue
		}
		first, ok := scope.Permits(u)
		if !ok {
			r.failf(field, "the policy does not allow %.100q, so it can never fail; allow it, or name a path that is allowed", rule.AfterFailureOf)
			continue
		}
		at := first.Path
		for waitsFor[at] != "" {
			at = waitsFor[at]
		}
		if at == rule.Path {
			r.failf(field, "%.100q itself waits for this rule, so neither would be asked for; name a path that is read first", rule.AfterFailureOf)
			continue
		}
		waitsFor[rule.Path] = at
	}
}

func (p *Policy) resolveLimits(r *report) {
	p.Services = r.count("services", cmp.Or(p.Services, 1))
	p.MaxWait = r.span("max_wait", cmp.Or(p.MaxWait, 5*time.Minute))
	p.Timeout = r.span("timeout", cmp.Or(p.Timeout, 30*time.Second))
	if p.MaxBody = cmp.Or(p.MaxBody, 64<<20); p.MaxBody < 0 {
		r.failf("max_body", "is negative; write a size such as 64MiB")
	}
	if p.MinSpeed < 0 {
		r.failf("min_speed", "is negative; write a size such as 100kB")
	}
	if p.Retries < 0 || p.Retries > maxRetries {
		r.failf("retries", "%d is out of range; write a number from 0 to %d", p.Retries, maxRetries)
	}
	if p.Robots.Refresh = cmp.Or(p.Robots.Refresh, maxRefresh); p.Robots.Refresh < 0 || p.Robots.Refresh > maxRefresh {
		r.failf("robots.refresh", "is out of range: a copy of robots.txt may be trusted for a day at most; write 24h or less, or visit")
	}
	r.span("robots.max_crawl_delay", p.Robots.MaxCrawlDelay)

	pace := &p.Pace
	pace.Host.Every = cmp.Or(pace.Host.Every, time.Second)
	pace.Host.Concurrent = cmp.Or(pace.Host.Concurrent, 1)
	pace.Assets.Concurrent = cmp.Or(pace.Assets.Concurrent, 6)
	pace.Host.resolve(r, "pace.host")
	pace.Domain.defaultTo(pace.Host)
	pace.Domain.resolve(r, "pace.domain")
	pace.Assets.resolve(r, "pace.assets")
	if pace.Global != (Limit{}) {
		pace.Global.resolve(r, "pace.global")
	}
	if l := &pace.UnnamedSites; *l != (Limit{}) {
		l.Every, l.Concurrent = cmp.Or(l.Every, pace.Host.Every), cmp.Or(l.Concurrent, pace.Host.Concurrent)
		l.resolve(r, "pace.unnamed_sites")
	}
	pace.resolveSites(r)
}

func (p *Pace) resolveSites(r *report) {
	given := p.Sites
	p.Sites = nil
	if len(given) > 0 {
		p.Sites = make(map[string]Limit, len(given))
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		field, l := child("pace.sites", name), given[name]
		domain, err := canon.Host(name)
		if _, repeated := p.Sites[domain]; err != nil {
			r.failf(field, "is not a domain; write the name alone, as in shop.example, which covers its subdomains and ports")
		} else if repeated {
			r.failf(field, "%s already has a limit; merge the two", domain)
		}
		// A site that needs less must not inherit a burst.
		if l.Every > p.Host.Every {
			l.Burst, l.Concurrent = cmp.Or(l.Burst, 1), cmp.Or(l.Concurrent, 1)
		}
		l = Limit{
			cmp.Or(l.Every, p.Host.Every), cmp.Or(l.Burst, p.Host.Burst), cmp.Or(l.Concurrent, p.Host.Concurrent),
			cmp.Or(l.Jitter, p.Host.Jitter), cmp.Or(l.Rest, p.Host.Rest),
		}
		l.resolve(r, field)
		p.Sites[domain] = l
	}
}

// defaultTo fills the zero fields of a domain's limit with ten times what host
// allows, or as near to that as is in range.
func (l *Limit) defaultTo(host Limit) {
	tenfold := func(n int) int { return 10 * min(max(n, 1), maxCount/10) }
	l.Every = cmp.Or(l.Every, min(max(host.Every/10, 1), maxDuration))
	l.Burst = cmp.Or(l.Burst, int(min(int64(tenfold(host.Burst)), max(int64(maxRefill/l.Every), 1))))
	l.Concurrent = cmp.Or(l.Concurrent, tenfold(host.Concurrent))
}

func (l *Limit) resolve(r *report, field string) {
	r.span(field+".every", l.Every)
	r.span(field+".jitter", l.Jitter)
	r.count(field+".concurrent", l.Concurrent)
	l.Burst = r.count(field+".burst", cmp.Or(l.Burst, 1))
	if l.Rest != 0 && field != "pace.host" && !strings.HasPrefix(field, "pace.sites") {
		r.failf(field+".rest", "follows one host's replies; move it to pace.host")
	} else if !(l.Rest >= 0 && l.Rest <= maxRest) {
		r.failf(field+".rest", "%v is out of range; write a number from 0 to %d", l.Rest, maxRest)
	}
	if l.Every == 0 && l.Burst > 1 {
		r.failf(field+".burst", "limits nothing without a rate; add one, as in every: 1s")
	}
	if l.Every > 0 && l.Every <= maxDuration && int64(l.Burst) > int64(maxRefill/l.Every) {
		r.failf(field+".burst", "would take over a century to refill; write a smaller burst")
	}
}

func (r *report) span(field string, d time.Duration) time.Duration {
	if d < 0 || d > maxDuration {
		r.failf(field, "%v is out of range; write a time above zero and under ten years", d)
	}
	return d
}

func (r *report) count(field string, n int) int {
	if n < 0 || n > maxCount {
		r.failf(field, "%d is out of range; write a number from 1 to %d", n, maxCount)
	}
	return n
}

// each returns a new list of what resolve makes of each entry.
func each[T any](field string, list []T, resolve func(field string, entry T) T) []T {
	var resolved []T
	for i, entry := range list {
		resolved = append(resolved, resolve(item(field, i), entry))
	}
	return resolved
}

// unique drops repeated entries and keeps the order.
func unique[T comparable](list []T) []T {
	seen := make(map[T]bool, len(list))
	return slices.DeleteFunc(list, func(entry T) bool {
		repeated := seen[entry]
		seen[entry] = true
		return repeated
	})
}

func item(field string, i int) string { return fmt.Sprintf("%s[%d]", field, i) }

func child(field, key string) string {
	if quoted := fmt.Sprintf("%.60q", key); quoted != `"`+key+`"` {
		key = quoted
	}
	return strings.TrimPrefix(field+"."+key, ".")
}
