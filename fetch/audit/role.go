package audit

import (
	"net/http"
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
	rolePossibleHop   // a page, or the end of a robots.txt redirect whose target was not logged
)

func (r role) asset() bool { return r == roleAsset || r == rolePossibleAsset }

func (a *Auditor) classify(r *request) {
	switch {
	case a.asksForRobots(r):
		r.role = roleRobots
	case r.Method == http.MethodGet && r.Time.Before(r.host.blindUntil):
		r.role = rolePossibleHop
		if !r.redirected() {
			r.host.blindUntil = time.Time{}
		}
	case a.policy.UserAgent == policy.Browser:
		r.role = browserRole(r)
	}
	if r.role == rolePossibleAsset {
		a.doubts[doubtAsset]++
	}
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

func browserRole(r *request) role {
	accept := r.Header.Get("Accept")
	switch dest := r.Header.Get("Sec-Fetch-Dest"); {
	case dest == "document":
		return rolePage
	case dest != "":
		return roleAsset
	case strings.HasPrefix(accept, "text/html"):
		return rolePage
	case assetFiles[strings.ToLower(path.Ext(r.url.Path))], accept != "" && r.Referer != "":
		return roleAsset
	case accept != "", r.Referer != "":
		return rolePossibleAsset
	}
	return rolePage
}

var assetFiles = map[string]bool{
	".css": true, ".js": true, ".mjs": true, ".map": true, ".wasm": true, ".webmanifest": true,
	".png": true, ".jpg": true, ".jpeg": true, ".gif": true, ".webp": true, ".avif": true, ".svg": true, ".ico": true,
	".woff": true, ".woff2": true, ".ttf": true, ".otf": true, ".eot": true,
	".mp4": true, ".webm": true, ".mp3": true,
}
