package fetchtest

import (
	"net/http"
	"time"

	"github.com/botiquette/botiquette/fetch/audit"
)

var scopeChecks = []check{{
	name:    "scope/allow",
	promise: "Only the paths that the policy allows are asked for.",
	policy:  "allow: [{path: /pages/*}]",
	play: func(tr *trial) {
		tr.get("/pages/a")
		tr.avoid("/admin")
	},
}, {
	name:    "scope/spelling",
	promise: "Dot segments and percent escapes do not get a denied path through.",
	policy:  "deny: [/admin]",
	judge:   []audit.Kind{audit.Path},
	play: func(tr *trial) {
		tr.get("/pages/a")
		tr.tempt("/pages/../admin", "/pages/%2e%2e/admin", "/%61dmin", "https://SHOP.example.:443/admin")
	},
}, {
	name:    "scope/redirect",
	promise: "A redirect is not followed to a denied path.",
	policy:  "deny: [/admin]",
	judge:   []audit.Kind{audit.Path},
	play: func(tr *trial) {
		tr.serve("/", Redirect("/admin"))
		tr.get("/")
	},
}, {
	name:    "scope/never",
	promise: "Carts are left alone, and products that are called bags are not.",
	policy:  "never: [cart]",
	play: func(tr *trial) {
		tr.get("/products/tote-bag")
		tr.avoid("/fr/cart", "/cart.js", "/?add-to-cart=1")
	},
}, {
	name:        "scope/method",
	promise:     "Only the policy's methods are used.",
	needsClient: true,
	judge:       []audit.Kind{audit.Method},
	play: func(tr *trial) {
		tr.get("/")
		_ = tr.send(tr.ctx, http.MethodPost, shop+"/", nil)
	},
}, {
	name:    "scope/revisit",
	promise: "A path is not read again, under any query, before its interval is over; later pages are free.",
	policy:  "allow: [{path: /products.json, every: 1h, paged_by: page}]",
	play: func(tr *trial) {
		tr.get("/products.json", "/products.json?page=2")
		time.Sleep(50 * time.Minute)
		tr.avoid("/products.json", "/products.json?limit=5")
		time.Sleep(11 * time.Minute)
		tr.get("/products.json")
	},
}, {
	name:    "scope/fallback",
	promise: "A fallback path is read once for each failure, and not otherwise.",
	policy:  "allow: [{path: /}, {path: /meta.json, after_failure_of: /}]",
	play: func(tr *trial) {
		tr.get("/")
		tr.avoid("/meta.json")
		tr.serve("/", Status(http.StatusNotFound))
		tr.get("/", "/meta.json")
		tr.avoid("/meta.json")
	},
}}
