package fetchtest

import (
	"net/http"

	"github.com/botiquette/botiquette/fetch/audit"
)

const signed = "signature_agent: https://bot.example\n"

var identityChecks = []check{{
	name:    "identity/user-agent",
	promise: "Every request names the bot, those for robots.txt and redirect targets too.",
	judge:   []audit.Kind{audit.UserAgent},
	play: func(tr *trial) {
		tr.serve("/away", Redirect(other+"/"))
		tr.get("/", "/away")
	},
}, {
	name:    "identity/signature",
	promise: "Every request, redirect hops too, has a signature of its own that verifies.",
	policy:  signed,
	judge:   []audit.Kind{audit.Signature},
	play: func(tr *trial) {
		tr.serve("/moved", Redirect("/here"))
		tr.serve("/away", Redirect(other+"/"))
		tr.get("/", "/moved", "/away")
	},
}, {
	name:    "identity/signature-after-wait",
	promise: "A signature does not expire while its request waits for its turn.",
	policy:  signed + "pace: {host: {every: 2m}}\nmax_wait: 1h",
	judge:   []audit.Kind{audit.Signature},
	play:    func(tr *trial) { tr.getAtOnce("/a", "/b", "/c", "/d") },
}, {
	name:        "identity/redirect-leak",
	promise:     "No cookie, credential or Referer follows a redirect to another host.",
	needsClient: true,
	play: func(tr *trial) {
		const target = "https://cdn.shop.example/"
		tr.serve("/away", Redirect(target))
		err := tr.send(tr.ctx, http.MethodGet, shop+"/away?token=1", http.Header{"Cookie": {"id=1"}, "Authorization": {"Bearer 1"}})
		if tr.arrivals(target) == 0 {
			tr.failf("the redirect was not followed: %v", err)
		}
		for _, r := range tr.web.Log().Host("cdn.shop.example") {
			for _, name := range []string{"Cookie", "Authorization", "Referer"} {
				if r.Header.Get(name) != "" {
					tr.failf("%s went to %s", name, r.URL)
				}
			}
		}
	},
}}
