package audit

import (
	"fmt"
	"strings"

	"github.com/botiquette/botiquette/internal/words"
)

// unseen counts the requests of which something could not be judged at all.
type unseen struct {
	rules, host, end, pause, asset, signature, keys, address, forwarded, gap int
}

// notes says what the records could not show, and which of it rules out a pass.
func (a *Auditor) notes() (notes, unsettled []string) {
	some := func(n int) string { return words.Count(n, "request") }
	for _, t := range a.doubts {
		text := strings.TrimSpace(fmt.Sprintf("%s, first at %s, %s %s", some(t.uses), t.first, t.text, t.settle))
		if t.over > 0 {
			unsettled = append(unsettled, text)
		} else {
			notes = append(notes, "In doubt: "+text)
		}
	}
	note := func(n int, text string) {
		if n > 0 {
			notes = append(notes, text)
		}
	}
	u, requests := a.unseen, a.report.Requests
	note(u.rules, "The log does not hold the text of robots.txt, so its rules and Crawl-delay were not judged. Give the file with --robots.")
	if a.given != nil {
		note(requests, "The given robots.txt was taken to hold for every site in the log, from start to end.")
	}
	if a.policy.Robots.PerVisit {
		note(requests, "The log does not show where a visit begins, so a copy of robots.txt was taken to last "+words.Duration(a.policy.Robots.Refresh)+".")
	}
	note(u.host, "The log names no host. Files whose names differ only by rotation were taken as one server's, unless --site names one site for all.")
	note(u.end, "The log has one time for each request, which may be its start or its end. How many ran at once was not judged.")
	if a.policy.Services > 1 {
		note(u.pause, "The length of pauses was not judged, since the bot's services do not share them.")
	} else {
		note(u.pause, "The log does not hold Retry-After, so the length of pauses after a 429, 430 or 503 was not judged.")
	}
	note(u.asset, some(u.asset)+" may be pages or a script's requests, and were judged as assets.")
	note(u.signature, "The log does not hold signatures.")
	note(u.keys, "The signatures of "+some(u.keys)+" were not checked against a key.")
	if len(a.policy.Egress) == 0 {
		note(u.address, "The policy lists no egress addresses, so anyone who used the name was taken for the bot.")
	} else {
		note(u.address, some(u.address)+" had no IP address to check against egress.")
	}
	note(u.forwarded, "The log does not hold X-Forwarded-For, and shows no sign of a proxy or CDN. If the site has one, name it with --trusted-proxy.")
	note(u.gap, "Part of the log is missing or unreadable, and may hold requests for robots.txt.")
	return notes, unsettled
}
