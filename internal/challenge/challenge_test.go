package challenge_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/botiquette/botiquette/internal/challenge"
)

func TestDetect(t *testing.T) {
	for _, c := range []struct {
		status            int
		name, value, body string
		want              string
	}{
		{403, "Cf-Mitigated", "challenge", "", "Cloudflare"},
		{429, "Cf-Mitigated", "challenge", "", "Cloudflare"},
		{503, "", "", "<script>window._cf_chl_opt={}</script>", "Cloudflare"},
		{403, "", "", "error code: 1020", "Cloudflare"},
		{202, "X-Amzn-Waf-Action", "challenge", "", "AWS WAF"},
		{405, "X-Amzn-Waf-Action", "captcha", "", "AWS WAF"},
		{403, "Server", "AkamaiGHost", "Access Denied", "Akamai"},
		{200, "", "", `<div id="sec-if-cpt-container">`, "Akamai"},
		{403, "X-Dd-B", "1", "", "DataDome"},
		{403, "", "", `<div id="px-captcha">`, "PerimeterX"},
		{200, "", "", `<link href="/_fs-ch-1a/styles.css"><title>Client Challenge</title>`, "Fastly"},

		{200, "X-Datadome", "protected", `<script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script> _pxAppId`, ""},
		{200, "Server", "AkamaiGHost", "a post about _cf_chl_opt, px-captcha and error code: 1020", ""},
		{403, "Server", "cloudflare", "Forbidden", ""},
		{429, "Retry-After", "2", "local_rate_limited", ""},
	} {
		assert.Equal(t, c.want, challenge.Detect(c.status, http.Header{c.name: {c.value}}, []byte(c.body)), "%+v", c)
	}
}
