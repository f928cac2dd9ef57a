package tracker

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/robots"
	"github.com/botiquette/botiquette/shopify"
)

// A Status says how a read went.
type Status string

// The statuses. docs/storewatch.md says what follows from each.
const (
	OK               Status = "ok"
	Unread           Status = "unread"
	TooSoon          Status = "too soon"
	Truncated        Status = "truncated"
	Blocked          Status = "blocked"
	CatalogueBlocked Status = "catalogue blocked"
	Excluded         Status = "excluded"
	Refused          Status = "refused" // by the bot's own policy
	Locale           Status = "locale"  // the homepage redirects to one that the bot may not read
	Moved            Status = "moved"
	Password         Status = "password"
	Closed           Status = "closed"
	Challenged       Status = "challenged"
	Toll             Status = "toll"
	Forbidden        Status = "forbidden"
	NotShopify       Status = "not shopify"
	NoCatalogue      Status = "no catalogue"
	Throttled        Status = "throttled"
	Failed           Status = "failed"
	Interrupted      Status = "interrupted" // by a signal or a fault of the bot's state
)

// temporary reports whether the status is likely to clear by itself.
func (s Status) temporary() bool { return s == Throttled || s == Failed || s == Interrupted }

// An attempt is how one try at a path went.
type attempt struct {
	status     Status
	detail     string
	start, end time.Time
	sent       bool // a request for the path reached the store
	retryAt    time.Time
}

var replyStatuses = []struct {
	err    error
	status Status
}{
	{shopify.ErrLocale, Locale},
	{shopify.ErrPassword, Password},
	{shopify.ErrClosed, Closed},
	{shopify.ErrChallenged, Challenged},
	{shopify.ErrToll, Toll},
	{shopify.ErrForbidden, Forbidden},
	{shopify.ErrNotShopify, NotShopify},
	{shopify.ErrNoCatalogue, NoCatalogue},
	{shopify.ErrTruncated, Truncated},
	{shopify.ErrThrottled, Throttled},
}

// judge returns the attempt that began at start and ended with err.
func judge(start time.Time, err error) *attempt {
	a := &attempt{status: OK, start: start, end: time.Now(), sent: true}
	if err == nil {
		return a
	}
	a.status, a.detail = Failed, describe(err)
	if refused, ok := errors.AsType[*fetch.RefusedError](err); ok {
		a.status, a.retryAt = refusalStatus(refused), refused.RetryAt
		a.sent = refused.Via != nil && a.status == Refused
	}
	if dead, ok := errors.AsType[*fetch.UnreachableError](err); ok {
		a.retryAt, a.sent = dead.RetryAt, false
	}
	for _, r := range replyStatuses {
		if errors.Is(err, r.err) {
			a.status, a.sent = r.status, true
		}
	}
	if reply, ok := errors.AsType[*shopify.ReplyError](err); ok && reply.Status == http.StatusTooManyRequests {
		a.status = Throttled // with a challenge too: that is how Shopify's rate limit often looks
	}
	return a
}

func refusalStatus(refused *fetch.RefusedError) Status {
	switch refused.Rule {
	case fetch.RuleRobots:
		if e, ok := errors.AsType[*robots.DisallowedError](refused); ok && e.Reason != robots.Unreachable {
			return Blocked
		}
		return Failed
	case fetch.RuleRevisit:
		return TooSoon
	case fetch.RuleExcluded:
		return Excluded
	case fetch.RuleWait:
		return Throttled
	}
	return Refused
}

// describe gives the reason for a status, without the names of the packages
// that the error came through.
func describe(err error) string {
	if reply, ok := errors.AsType[*shopify.ReplyError](err); ok {
		return describeReply(reply)
	}
	if refused, ok := errors.AsType[*fetch.RefusedError](err); ok {
		if errors.Is(err, shopify.ErrLocale) {
			to, _ := refused.Via.Location() // the locale was read from it
			return "it redirects to " + to.Redacted() + ", which the bot may not read"
		}
		if refused.Rule == fetch.RuleAddress {
			return refused.Detail + "; --allow-private permits it"
		}
		return refused.Detail
	}
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	return strings.TrimPrefix(err.Error(), "shopify: ")
}

// describeReply leaves out the cause where the status already names it.
func describeReply(reply *shopify.ReplyError) string {
	text := fmt.Sprintf("%s answered %d", reply.URL, reply.Status)
	if errors.Is(reply, shopify.ErrToll) {
		return fmt.Sprintf("%s: %v", text, reply.Err) // for the price
	}
	if reply.Status != http.StatusOK {
		return text
	}
	if reply.ContentType != "" {
		text += fmt.Sprintf(" with %.100q", reply.ContentType)
	}
	return fmt.Sprintf("%s: %v", text, reply.Err)
}

// note records an attempt. One that was blocked, excluded or too soon leaves
// the last real one standing.
func (p *Part) note(a *attempt) {
	if a.status == TooSoon {
		p.Block, p.RetryAt = "", a.retryAt
		if p.Sent.IsZero() {
			p.Status, p.Detail = a.status, a.detail
		}
		return
	}
	again := a.start.Equal(p.Sent) && p.Failures > 0 // a read that was resumed fails once
	p.Checked, p.RetryAt = a.end, a.retryAt
	if a.sent {
		p.Sent, p.Block = a.start, ""
	}
	switch {
	case a.status == Excluded:
		p.Failures = 0
	case a.status == Blocked:
		p.Block, p.Failures = a.detail, 0
	case a.status.temporary():
		p.Status, p.Detail = a.status, a.detail
		if !again {
			p.Failures++
		}
	default:
		p.Status, p.Detail, p.Block, p.Failures = a.status, a.detail, "", 0
	}
}
