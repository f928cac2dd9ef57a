package audit

import (
	"cmp"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/botiquette/botiquette/fetch/policy"
)

// A role is what a request was for, which decides the rules that bind it.
type role int

const (
	rolePage role = iota
	roleRobots
	roleAsset
	rolePossibleAsset // a browser's request that may be a page or a script's fetch
)

func (r role) asset() bool { return r == roleAsset || r == rolePossibleAsset }

func (a *Auditor) classify(r *request) {
	switch {
	case a.asksForRobots(r):
		r.role = roleRobots
	case a.policy.UserAgent == policy.Browser:
		r.role = a.browserRole(r)
	}
	if r.role != roleRobots && !r.redirected() {
		r.host.blindUntil = time.Time{}
	}
	a.unseen.asset += count(r.role == rolePossibleAsset)
	if r.role.asset() {
		a.report.Assets++
	}

	if r.Scheme == "" {
		// A redirect to another name of the site is followed by that name's robots.txt.
		r.alias = r.redirected() || r.role == roleRobots && r.Time.Sub(r.host.redirected) < a.patience()
		if r.redirected() {
			r.host.redirected = r.Time
		}
	}
}

func (a *Auditor) browserRole(r *request) role {
	accept := r.sent.accept
	switch dest := r.sent.dest; {
	case dest == "document":
		return rolePage
	case dest != "":
		return roleAsset
	case strings.HasPrefix(accept, "text/html"):
		return rolePage
	case assetFiles[strings.ToLower(path.Ext(r.url.Path))], strings.HasPrefix(accept, "image/"), a.opts.Whole && accept != "" && r.Referer != "":
		return roleAsset
	case accept != "", r.Referer != "":
		return rolePossibleAsset
	}
	return rolePage
}

// maxUnclear is how many requests that look like pages one page is believed to
// load: a script's fetches, and images with no file extension.
const maxUnclear = 30

// A page is a request that a later one may name as its Referer.
type page struct {
	opened bool // it is known to be a page, and has been paced as one
	loads  int  // how many unclear requests it may still explain
}

// judgeAsset holds a request that may be a page or an asset to one of two
// stories: a page that was opened has loaded it, or it is a page that keeps the policy.
func (a *Auditor) judgeAsset(r *request) {
	if a.policy.UserAgent != policy.Browser || r.role == roleAsset {
		return
	}
	paced := func() bool {
		limit := r.host.limit
		return pay(&r.host.referred, r.Time, limit, a.policy.Services, a.bunching(r, limit.Every, limit.Concurrent))
	}
	var from *page
	if u, err := url.Parse(r.Referer); err == nil && r.Referer != "" {
		from = a.pages.find(hashOf(cmp.Or(u.Path, "/")), r.Time)
	}
	if from != nil && !from.opened && r.role == rolePossibleAsset {
		if from.opened = true; paced() {
			from.loads = maxUnclear
		}
	}
	var own page
	switch {
	case r.role == rolePage:
		paced()
		own = page{true, maxUnclear}
	case from != nil && from.loads > 0:
		from.loads--
	case r.rule.Path != "" && r.rule.Every == 0 && paced():
		own = page{true, maxUnclear}
	default:
		a.suspect(r, doubtAsset)
		own.opened = true
	}
	*a.pages.at(hashOf(r.url.Path), r.Time, a.patience()) = own
}

var assetFiles = map[string]bool{
	".css": true, ".js": true, ".mjs": true, ".map": true, ".wasm": true, ".webmanifest": true,
	".png": true, ".jpg": true, ".jpeg": true, ".gif": true, ".webp": true, ".avif": true, ".svg": true, ".ico": true,
	".woff": true, ".woff2": true, ".ttf": true, ".otf": true, ".eot": true,
	".mp4": true, ".webm": true, ".mp3": true,
}
