package policy

import (
	"errors"
	"net/netip"
	"strings"
	"time"

	"github.com/botiquette/botiquette/internal/loose"
	"github.com/botiquette/botiquette/internal/yamlfile"
)

// A key joins a name in the YAML form to a field. [Parse] and [Policy.Public]
// work from the same keys.
type key struct {
	name   string
	read   func(value) // sets the field
	public any         // what Public writes, unless it is zero
}

// keys are those of one mapping, in the order in which they are written.
type keys []key

// schema lists the keys of a policy. In Go a zero field means its default, so a
// zero that is written down and would not mean zero is refused here, with what
// to write instead.
func (p *Policy) schema() keys {
	return keys{
		{"format", format, 1},
		bind("name", &p.Name, text),
		bind("display_name", &p.DisplayName, prose),
		bind("version", &p.Version, text),
		bind("former_names", &p.FormerNames, listOf(text[string])),
		bind("url", &p.URL, text),
		bind("page_url", &p.PageURL, text),
		bind("contact", &p.Contact, prose),
		bind("contact_url", &p.ContactURL, text),
		bind("privacy_url", &p.PrivacyURL, text),
		bind("purpose", &p.Purpose, prose),
		bind("data", &p.Data, prose),
		bind("uses", &p.Uses, listOf(text[Use])),
		section("practice", keys{
			bind("own_domains", &p.Practice.OwnDomains, either("false", "true")),
			bind("page_limit", &p.Practice.PageLimit, nonZero(parseCount, "write the most pages in a visit, or remove it")),
			bind("schedule", &p.Practice.Schedule, prose),
			bind("merchant_signatures", &p.Practice.MerchantSignatures, either("false", "true")),
			bind("forms", &p.Practice.Forms, text),
			bind("also", &p.Practice.Also, listOf(prose)),
			bind("scripts", &p.Practice.NoScripts, either("true", "false")).writtenIf(p.Practice.NoScripts, new(false)),
		}),
		bind("user_agent", &p.UserAgent, text),
		bind("signature_agent", &p.SignatureAgent, text),
		section("signature", keys{
			bind("form", &p.Signature.Form, text),
			bind("cover", &p.Signature.Cover, listOf(text[string])),
		}),
		bind("egress", &p.Egress, egress).writtenIf(len(p.Egress) == 1 && p.Egress[""] != nil, p.Egress[""]),
		bind("services", &p.Services, nonZero(parseCount, "write how many copies of the bot run, 1 or more")),
		bind("methods", &p.Methods, methods),
		bind("allow", &p.Allow, listOf(rule)),
		bind("deny", &p.Deny, listOf(text[string])),
		bind("never", &p.Never, listOf(text[Area])),
		section("robots", keys{
			key{"refresh", p.Robots.refresh, p.Robots.Refresh}.writtenIf(p.Robots.PerVisit, "visit"),
			choice("groups", &p.Robots.BothGroups, "own", "both"),
			choice("withheld", &p.Robots.AllowWithheld, "disallow", "allow"),
			bind("max_crawl_delay", &p.Robots.MaxCrawlDelay, nonZero(parseDuration, "remove it to honour Crawl-delay in full, or write a cap such as 10s")),
		}),
		section("pace", keys{
			section("host", p.Pace.Host.schema(nonZero(parseDuration, "to lift pacing, as for a site of your own, write a tiny interval such as 1ns"))),
			section("domain", p.Pace.Domain.schema(nonZero(parseDuration, "to lift the limit, as for a domain of your own, write a tiny interval such as 1ns"))),
			bind("sites", &p.Pace.Sites, sites),
			section("unnamed_sites", p.Pace.UnnamedSites.schema(parsed(parseDuration))),
			section("global", p.Pace.Global.schema(parsed(parseDuration))),
			section("assets", p.Pace.Assets.schema(parsed(parseDuration))),
		}),
		bind("max_wait", &p.MaxWait, nonZero(parseDuration, "to be refused rather than sit out any pause, write a tiny time such as 1ns")),
		bind("retries", &p.Retries, parsed(parseCount)),
		bind("timeout", &p.Timeout, nonZero(parseDuration, "every attempt has a time limit, so write a long one such as 1h")),
		bind("min_speed", &p.MinSpeed, parsed(parseSpeed)),
		bind("max_body", &p.MaxBody, nonZero(parseSize, "every body has a size limit, so write a large one such as 10GiB")),
	}
}

func (r *Rule) schema() keys {
	return keys{
		bind("path", &r.Path, text),
		bind("every", &r.Every, parsed(parseDuration)),
		bind("paged_by", &r.PagedBy, text),
		bind("after_failure_of", &r.AfterFailureOf, parsed(func(s string) (string, error) { return s, nil })),
		bind("why", &r.Why, prose),
	}
}

func (l *Limit) schema(every func(value) time.Duration) keys {
	return keys{
		bind("every", &l.Every, every),
		bind("burst", &l.Burst, nonZero(parseCount, "write 1 for no burst")),
		bind("concurrent", &l.Concurrent, nonZero(parseCount, "write how many requests may be in flight, 1 or more")),
		bind("jitter", &l.Jitter, parsed(parseDuration)),
		bind("rest", &l.Rest, parsed(parseFactor)),
	}
}

// homes says where the keys of inner sections belong, for one that has lost
// or gained an indent.
var homes = map[string]string{
	"form": "signature", "cover": "signature",
	"path": "an entry of allow", "paged_by": "an entry of allow", "after_failure_of": "an entry of allow", "why": "an entry of allow",
	"own_domains": "practice", "page_limit": "practice", "schedule": "practice", "merchant_signatures": "practice", "forms": "practice", "scripts": "practice", "also": "practice",
	"refresh": "robots", "groups": "robots", "withheld": "robots", "max_crawl_delay": "robots",
	"host": "pace", "domain": "pace", "global": "pace", "assets": "pace", "sites": "pace",
	"every": "pace.host, or an entry of allow", "burst": "pace.host", "concurrent": "pace.host", "jitter": "pace.host", "rest": "pace.host",
}

func bind[T any](name string, field *T, read func(value) T) key {
	return key{name, func(v value) { *field = read(v) }, *field}
}

func section(name string, inner keys) key {
	return key{name, func(v value) { v.fields(inner) }, inner}
}

// choice binds a field that is true for the second of two words.
func choice(name string, field *bool, first, second string) key {
	return bind(name, field, either(first, second)).writtenIf(!*field, first).writtenIf(*field, second)
}

// writtenIf has Public write another value than the field's, in one case.
func (k key) writtenIf(when bool, public any) key {
	if when {
		k.public = public
	}
	return k
}

func format(v value) {
	if format := text[string](v); format != "1" {
		v.failf("this release reads format 1, not %q; upgrade botiquette, or remove the line", format)
	}
}

func methods(v value) []string {
	list := listOf(text[string])(v)
	if len(list) == 0 {
		v.failf("is empty, so nothing could be asked for; list some, or remove it for GET and HEAD")
	}
	return list
}

// sites reads a map from domains to their limits.
func sites(v value) map[string]Limit {
	if !v.isMapping() {
		v.failf("takes a limit for each domain, as in {partner.example: {every: 100ms}}")
		return nil
	}
	limits := map[string]Limit{}
	for domain, entry := range v.entries() {
		var l Limit
		entry.fields(l.schema(nonZero(parseDuration, "to lift pacing for this site, write a tiny interval such as 1ns")))
		limits[domain] = l
	}
	return limits
}

func (r *Robots) refresh(v value) {
	if s, ok := v.scalar(); ok && s != "" && !strings.ContainsAny(s, "0123456789") {
		r.PerVisit = oneOf(v.report, v.field, s, "visit", "24h") == "visit"
	} else if ok {
		r.Refresh = nonZero(parseDuration, "to keep no copy between visits, write refresh: visit")(v)
	}
}

// rule reads an entry of allow, which may be just its path.
func rule(v value) (r Rule) {
	if !v.isMapping() {
		return Rule{Path: text[string](v)}
	}
	v.fields(r.schema())
	return r
}

// egress reads a list of addresses, or a map from regions to such lists.
func egress(v value) map[string][]netip.Prefix {
	prefixes := listOf(parsed(loose.Prefix))
	regions := map[string][]netip.Prefix{}
	if v.isMapping() {
		for region, list := range v.entries() {
			regions[region] = prefixes(list)
		}
	} else if list := prefixes(v); len(list) > 0 {
		regions[""] = list
	}
	return regions
}

// either reads a choice of two, and reports whether it is the second.
func either(first, second string) func(value) bool {
	return func(v value) bool {
		s, ok := v.scalar()
		return ok && oneOf(v.report, v.field, s, first, second) == second
	}
}

func text[T ~string](v value) T {
	s, _ := v.scalar()
	return T(s)
}

// prose reads the operator's own words.
func prose(v value) string {
	if err := yamlfile.CheckProse(v.node); err != nil {
		v.failf("%w", err)
	}
	return text[string](v)
}

func parsed[T any](parse func(string) (T, error)) func(value) T {
	return func(v value) (t T) {
		s, ok := v.scalar()
		if !ok {
			return t
		}
		t, err := parse(s)
		if s == "" {
			v.failf("has no value; write one, or remove the key")
		} else if err != nil {
			v.failf("%w", err)
		}
		return t
	}
}

func nonZero[T ~int | ~int64](parse func(string) (T, error), fix string) func(value) T {
	return parsed(func(s string) (T, error) {
		n, err := parse(s)
		if err == nil && n == 0 {
			err = errors.New("cannot be zero; " + fix)
		}
		return n, err
	})
}

func listOf[T any](read func(value) T) func(value) []T {
	return func(v value) (list []T) {
		for _, entry := range v.items() {
			list = append(list, read(entry))
		}
		return list
	}
}
