// Package challenge recognises the replies with which bot-protection services
// challenge or block a client.
package challenge

import (
	"bytes"
	"net/http"
	"strings"
)

// StatusRejected is how Shopify turns away traffic that it finds too fast or
// suspect. It is a throttle, and no challenge.
const StatusRejected = 430

// Peek is how much of a body [Detect] reads.
const Peek = 64 << 10

// Detect names the service whose challenge or block a reply is, or returns "".
// With a nil body it goes by the headers alone.
//
// Scripts and cookies that these services add to ordinary pages do not count.
func Detect(status int, header http.Header, body []byte) string {
	body = body[:min(len(body), Peek)]
	has := func(s string) bool { return bytes.Contains(body, []byte(s)) }
	is := func(name, value string) bool { return strings.EqualFold(header.Get(name), value) }
	forbidden := status == http.StatusForbidden

	switch {
	case is("Cf-Mitigated", "challenge"),
		status >= 400 && has("_cf_chl_opt"),
		forbidden && has("error code: 1020"):
		return "Cloudflare"
	case is("X-Amzn-Waf-Action", "challenge"), is("X-Amzn-Waf-Action", "captcha"):
		return "AWS WAF"
	case forbidden && is("Server", "AkamaiGHost"), has(`id="sec-if-cpt-container"`):
		return "Akamai"
	case forbidden && (header.Get("X-Dd-B") != "" || is("Server", "DataDome") || has("captcha-delivery.com")):
		return "DataDome"
	case forbidden && (has("px-captcha") || has(`"blockScript"`)):
		return "PerimeterX"
	case has("<title>Client Challenge</title>") && has("/_fs-ch-"):
		return "Fastly"
	}
	return ""
}
