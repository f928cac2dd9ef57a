package browser

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"

	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/internal/layer"
)

const (
	// maxNavigations is how often a page may move on by itself in one step: to a
	// language, then to a consent page, and back.
	maxNavigations = 3
	// maxAssets is well above the few hundred requests of a heavy storefront page.
	maxAssets = 2000
	// announceLimit is how long a navigation waits to hear what began it.
	announceLimit = 2 * time.Second
	maxAnnounced  = 64
)

// admit applies the browser's own rules to a request. It returns the context to
// send it in, which says whether it is a page or an asset.
func (b *Browser) admit(x *exchange) (context.Context, error) {
	if x.isPage() {
		return b.admitPage(x)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	header, d := x.req.Header, x.document
	switch d.assets++; {
	case d.assets > maxAssets:
		return nil, x.refuse(RuleChannel, fmt.Sprintf("the page has made %d requests", maxAssets))
	case header.Get("Service-Worker") != "":
		return nil, x.refuse(RuleChannel, "a service worker would load pages out of the bot's sight")
	case x.ResourceType == network.ResourceTypePrefetch || strings.Contains(header.Get("Sec-Purpose")+header.Get("Purpose"), "prefetch"):
		return nil, x.refuse(RuleChannel, "a prefetch would load a page ahead of the pace")
	case header.Get("Accept") == "text/event-stream":
		return nil, x.refuse(RuleChannel, "an event stream never ends")
	case !x.reads() && !b.cfg.ScriptWrites:
		if s := b.step; s != nil && x.carries(s.term) {
			s.termRefused = true
		}
		return nil, x.refuse(RuleForm, "a page's scripts may only read")
	}
	if s := b.step; s != nil && x.byScript() && len(s.requests) < maxAssets {
		s.requests = append(s.requests, x.address())
	}
	return layer.AsAsset(d.ctx, d.host), nil
}

func (b *Browser) admitPage(x *exchange) (context.Context, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	s := b.step
	x.step = s
	switch {
	case !x.main && x.req.Response == nil && x.document.frames >= b.cfg.MaxFrames:
		return nil, x.refuse(RuleFrame, fmt.Sprintf("a page may load %d frames and no popups", b.cfg.MaxFrames))
	case s == nil:
		return nil, x.refuse(RuleNavigation, "the page had been taken as complete")
	case x.req.Response != nil:
		return s.ctx, nil
	case x.main && x.reads() && s.target == sameAddress(x.Request.URL):
		s.target = ""
		return s.ctx, nil
	case s.target != "" && !s.committed:
		x.step = nil // the old page's failure is not the new one's
		return nil, x.refuse(RuleNavigation, "the browser is leaving the page")
	}
	if !x.main {
		x.document.frames++
	}

	reason, known := b.awaitReason(s.ctx, x)
	form := reason == page.ClientNavigationReasonFormSubmissionGet || !x.reads()
	switch {
	case !known && !x.main:
		return nil, x.refuse(RuleFrame, "it is a popup, or inside another site's frame")
	case !known:
		x.step = nil // it may be left over from a call that was cancelled
		return nil, x.refuse(RuleNavigation, "the page itself did not ask for it")
	case form && (!x.main || !x.carries(s.term)):
		if s.term != "" {
			x.step = nil // the search may yet go out
		}
		return nil, x.refuse(RuleForm, "only the search box is submitted")
	case !x.main:
		return s.ctx, nil
	case s.committed && x.document.status >= http.StatusBadRequest:
		return nil, x.refuse(RuleNavigation, "an error page may not try again or move on")
	case s.pages >= maxNavigations || slices.Contains(s.visited, x.address()) && x.address() == x.document.url:
		return nil, x.refuse(RuleNavigation, "the page keeps navigating")
	}
	if s.pages++; form {
		s.term = ""
	}
	return s.ctx, nil
}

// An announcement is a renderer's word that a frame is about to navigate. It
// alone tells a form sent by GET from a link, since form.submit() fires no event.
type announcement struct {
	frame   cdp.FrameID
	address string
	reason  page.ClientNavigationReason
}

// announce is called with b.mu held.
func (b *Browser) announce(ev *page.EventFrameRequestedNavigation) {
	if len(b.announced) == maxAnnounced {
		b.announced = slices.Delete(b.announced, 0, 1)
	}
	b.announced = append(b.announced, announcement{ev.FrameID, sameAddress(ev.URL), ev.Reason})
	b.traffic.active = time.Now()
}

// awaitReason returns what began a navigation. The announcement travels apart
// from the request and may come second, so b.mu is released while it waits.
func (b *Browser) awaitReason(ctx context.Context, x *exchange) (reason page.ClientNavigationReason, known bool) {
	address := sameAddress(x.Request.URL)
	for range announceLimit / tick {
		b.announced = slices.DeleteFunc(b.announced, func(a announcement) bool {
			if a.frame != x.FrameID || a.address != address {
				return false
			}
			if known = true; reason != page.ClientNavigationReasonFormSubmissionGet {
				reason = a.reason
			}
			return true
		})
		if known {
			break
		}
		b.mu.Unlock()
		err := layer.Sleep(ctx, tick)
		b.mu.Lock()
		if err != nil {
			break
		}
	}
	return reason, known
}

// carries reports whether the request holds the term that was typed.
func (x *exchange) carries(term string) bool {
	words := strings.NewReplacer("+", " ", "-", " ")
	sent := words.Replace(strings.ToLower(sameAddress(x.req.URL.RequestURI()) + "\n" + sameAddress(strings.ReplaceAll(string(x.body), "#", "%23"))))
	term, _, _ = strings.Cut(term, "#")
	return term != "" && strings.Contains(sent, words.Replace(strings.ToLower(strings.TrimSpace(term))))
}

func (x *exchange) refuse(rule fetch.Rule, detail string) error {
	address := x.Request.URL
	if u, err := url.Parse(address); err == nil {
		address = u.Redacted()
	}
	return &fetch.RefusedError{Method: x.Request.Method, URL: address, Rule: rule, Detail: detail}
}
