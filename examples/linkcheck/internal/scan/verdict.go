package scan

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/botiquette/botiquette/examples/linkcheck/internal/report"
	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/pacing"
	"github.com/botiquette/botiquette/robots"
)

// statusShopifyBlock is what Shopify answers a client that it takes for a threat.
const statusShopifyBlock = 430

// judge gives the verdict on a reply. What a site may tell a bot but not a
// visitor is unverified, never broken.
func judge(resp *http.Response, body []byte) outcome {
	status, challenger, price := resp.StatusCode, fetch.Challenge(resp, body), fetch.Toll(resp, body)
	o := outcome{Status: status, Verdict: report.Unverified, Reason: strings.TrimSpace(fmt.Sprintf("%d %s", status, http.StatusText(status)))}
	o.Blocked = challenger != "" || price != "" || status == http.StatusForbidden || status == statusShopifyBlock
	if challenger != "" {
		o.Reason += ", a challenge from " + challenger
		return o
	}
	if price != "" {
		o.Reason += ", crawlers are asked to pay " + price
	}
	switch status {
	case http.StatusMultipleChoices, http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden, http.StatusProxyAuthRequired,
		http.StatusRequestTimeout, http.StatusTooManyRequests, statusShopifyBlock, http.StatusServiceUnavailable:
	default:
		o.Verdict = report.Broken
		if status/100 == 2 {
			o.Verdict, o.Reason = report.OK, ""
		}
	}
	return o
}

// down reports whether o says that the site cannot serve now, and may later.
func (o outcome) down() bool {
	return o.Verdict == report.Unverified && !o.Blocked && !o.Lasting &&
		slices.Contains([]int{0, http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusServiceUnavailable}, o.Status)
}

// failure gives the verdict on a request that got no reply.
func (s *scanner) failure(ctx context.Context, err error) answer {
	verdict := func(v report.Verdict, reason, cutShort string) answer {
		return answer{Verdict: v, Reason: reason, Unreached: cutShort != "", cutShort: cutShort}
	}
	refusal, refused := errors.AsType[*fetch.RefusedError](err)
	dead, unreachable := errors.AsType[*fetch.UnreachableError](err)
	switch {
	case refused && refusal.Rule == fetch.RuleHost:
		return verdict(report.Skipped, report.Elsewhere, "")
	case ctx.Err() != nil:
		return verdict(report.Skipped, "not reached before the scan was interrupted", "it was interrupted")
	case unreachable:
		// Without the time to come back, so that a report can group what one host keeps out.
		return verdict(report.Unverified, fmt.Sprintf("%s gave no answer for robots.txt: %v", dead.Host, dead.Err), "")
	case !refused:
		cause := err
		if e, ok := errors.AsType[*url.Error](err); ok {
			cause = e.Err
		}
		if os.IsTimeout(cause) || errors.Is(cause, context.DeadlineExceeded) {
			return verdict(report.Unverified, "no answer in time", "")
		}
		// A connection that was kept open may be lost by chance, but not at every try.
		lost := errors.Is(cause, pacing.ErrConnectionLost) && s.visit.Bot().Policy().Retries > 0
		if !lost && !connectionFailed(cause) { // a browser puts up with much that net/http rejects
			return answer{Verdict: report.Unverified, Lasting: true, Reason: "the reply could not be read: " + cause.Error()}
		}
		return verdict(report.Broken, "no answer: "+cause.Error(), "")
	}
	switch refusal.Rule {
	case fetch.RulePageLimit:
		return verdict(report.Skipped, "past the page limit", fmt.Sprintf("it reached its limit of %d pages %s", s.MaxPages, report.PageLimit))
	case fetch.RuleAddress:
		return verdict(report.Skipped, private(refusal), "")
	case fetch.RuleRedirects:
		return verdict(report.Broken, "the redirects never end", "")
	case fetch.RuleState:
		return verdict(report.Unverified, "not checked, through a fault of linkcheck's own state", "a fault of linkcheck's own state: "+refusal.Detail)
	case fetch.RuleWait, fetch.RuleMerchant, fetch.RuleKey:
		return verdict(report.Unverified, refusal.Detail, refusal.Detail)
	}
	if e, ok := errors.AsType[*robots.DisallowedError](err); ok {
		switch e.Reason {
		case robots.ByRule:
			// Without the URL, so that a report can group what one rule keeps out.
			return verdict(report.Skipped, "robots.txt: "+e.Decision.String(), "")
		case robots.Unreachable:
			return verdict(report.Unverified, refusal.Detail, "")
		}
	}
	return verdict(report.Skipped, refusal.Detail, "")
}

func private(refusal *fetch.RefusedError) string {
	return refusal.Detail + "; --allow-private allows it"
}

// connectionFailed reports whether err means that a visitor gets no reply either.
// A browser may fetch a certificate that the server has left out of its chain.
func connectionFailed(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || is[*net.OpError](err) || is[*net.DNSError](err) ||
		is[x509.HostnameError](err) || is[x509.CertificateInvalidError](err) || is[tls.RecordHeaderError](err)
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
