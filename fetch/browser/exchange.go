package browser

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	cdpfetch "github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/internal/canon"
)

// maxBody bounds one reply. Chromium takes a body whole, and stops answering after one of 80 MiB.
const maxBody = 32 << 20

// A document is the page in the tab. Its fields are guarded by Browser.mu.
type document struct {
	ctx    context.Context // of its assets; it ends when the next page arrives
	cancel context.CancelFunc

	url, host      string
	status         int
	header         http.Header
	assets, frames int
	redirects      map[cdpfetch.RequestID]*http.Response // that Chromium has yet to follow
}

func (b *Browser) newDocument() *document {
	d := &document{redirects: map[cdpfetch.RequestID]*http.Response{}}
	d.ctx, d.cancel = context.WithCancel(b.ctx)
	return d
}

// An exchange is one request that Chromium has paused.
type exchange struct {
	*cdpfetch.EventRequestPaused
	main     bool // it navigates the tab
	document *document
	step     *step // that waits for it, if it is a page
	req      *http.Request
	body     []byte
}

func (x *exchange) address() string { return x.Request.URL + x.Request.URLFragment }
func (x *exchange) isPage() bool    { return x.ResourceType == network.ResourceTypeDocument }

func (x *exchange) byScript() bool {
	return x.ResourceType == network.ResourceTypeXHR || x.ResourceType == network.ResourceTypeFetch
}

func (x *exchange) reads() bool {
	return slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, x.Request.Method)
}

// A reply is a whole response.
type reply struct {
	status int
	header http.Header
	body   []byte
}

// serve answers a paused request or fails it. It never lets one continue, which would hand it to Chromium's network.
func (b *Browser) serve(ev *cdpfetch.EventRequestPaused) {
	defer b.count(&b.traffic.open, -1)
	x := &exchange{EventRequestPaused: ev}
	if x.main = x.isPage() && ev.FrameID == b.frame; x.isPage() {
		b.count(&b.traffic.pages, +1)
		defer b.count(&b.traffic.pages, -1)
	}
	p := b.process
	r, err := b.answer(x)
	if err == nil {
		b.arrive(x, r)
		if _, err = cdp.Call(p.ctx, p.root, cdpfetch.FulfillRequest, r.fulfil(ev.RequestID)); err == nil {
			return
		}
	} else {
		b.fail(x, err)
	}
	// Aborted leaves the tab as it is, where any other reason would show an error page.
	// The call fails if Chromium has dropped the request meanwhile, which is as good.
	_, _ = cdp.Call(p.ctx, p.root, cdpfetch.FailRequest, cdpfetch.FailRequestParams{RequestID: ev.RequestID, ErrorReason: network.ErrorReasonAborted})
}

func (b *Browser) answer(x *exchange) (*reply, error) {
	b.mu.Lock()
	x.document = b.document
	via := x.document.redirects[x.RedirectedRequestID]
	delete(x.document.redirects, x.RedirectedRequestID)
	challenge := b.challenges[x.Request.URL]
	b.mu.Unlock()
	if x.RedirectedRequestID != "" && via == nil {
		return nil, context.Canceled // it was the previous page's
	}
	if err := x.translate(via); err != nil {
		return nil, err
	}
	ctx, err := b.admit(x)
	if err != nil {
		return nil, err
	}
	if challenge != nil {
		return nil, challenge
	}
	if r := b.cache.get(x); r != nil {
		return r, nil
	}
	r, err := b.send(ctx, x)
	if err == nil {
		b.cache.put(x, r)
	}
	return r, err
}

// translate builds the request that Go sends. via is the redirect that led to it, or nil.
func (x *exchange) translate(via *http.Response) error {
	for _, entry := range x.Request.PostDataEntries {
		if entry.Bytes == nil {
			return x.refuse(RuleChannel, "the request's body is a stream")
		}
		x.body = append(x.body, entry.Bytes...)
	}
	u, err := canon.Parse(x.Request.URL)
	if err == nil {
		x.req, err = http.NewRequest(x.Request.Method, u.String(), bytes.NewReader(x.body))
	}
	if err != nil {
		return x.refuse(fetch.RuleURL, err.Error())
	}
	for name, value := range x.Request.Headers {
		x.req.Header.Set(name, fmt.Sprint(value))
	}
	x.req.Header.Set("Sec-Fetch-Dest", x.destination())
	x.req.Response = via
	return nil
}

// destination is the header by which a site tells a page from its parts. Chromium
// adds it after the point at which requests are paused.
func (x *exchange) destination() string {
	switch x.ResourceType {
	case network.ResourceTypeDocument:
		if x.main {
			return "document"
		}
		return "iframe"
	case network.ResourceTypeStylesheet:
		return "style"
	case network.ResourceTypeMedia:
		return "video"
	case network.ResourceTypeImage, network.ResourceTypeScript, network.ResourceTypeFont, network.ResourceTypeManifest:
		return strings.ToLower(string(x.ResourceType))
	}
	return "empty"
}

// send takes the request through the visit's layers and reads the whole reply.
func (b *Browser) send(ctx context.Context, x *exchange) (*reply, error) {
	// The layers wait, and only then ask for a connection. They may do both again, for robots.txt or a retry.
	queued, sent, done := &b.traffic.queued, &b.traffic.sent, new(int)
	if x.isPage() {
		queued = &b.traffic.pagesQueued
	}
	in := new(int) // the count that includes this request
	enter := func(next *int) {
		b.mu.Lock()
		defer b.mu.Unlock()
		if in != done { // a shared robots.txt fetch may outlive the request that began it
			*in--
			in = next
			*in++
		}
	}
	defer enter(done)
	enter(queued)
	resp, err := b.transport.RoundTrip(x.req.WithContext(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn:              func(string) { enter(sent) },
		GotFirstResponseByte: func() { enter(queued) },
	})))
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	enter(sent)
	body := bytes.NewBuffer(make([]byte, 0, min(max(resp.ContentLength, 0), 1<<20)+bytes.MinRead))
	if _, err := body.ReadFrom(io.LimitReader(resp.Body, maxBody+1)); err != nil {
		return nil, err
	}
	if body.Len() > maxBody {
		return nil, fmt.Errorf("the body is longer than the %d MiB that a browser is given", maxBody>>20)
	}
	if challenge := TurnedAway(resp, body.Bytes()); challenge != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.challenges[x.Request.URL] = challenge
		return nil, challenge
	}
	return &reply{resp.StatusCode, resp.Header, body.Bytes()}, nil
}

// arrive records a reply that Chromium is about to get.
func (b *Browser) arrive(x *exchange, r *reply) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if x.main {
		x.step.visited, x.step.moved = append(x.step.visited, x.address()), true
	}
	switch r.status {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		if r.header.Get("Location") != "" {
			x.document.redirects[x.RequestID] = &http.Response{StatusCode: r.status, Header: r.header, Body: http.NoBody, Request: x.req}
			return
		}
	}
	if x.main {
		b.document.cancel()
		d := b.newDocument()
		d.url, d.status, d.header = x.address(), r.status, r.header
		d.host, _ = canon.Host(x.req.URL.Hostname()) // the layers have accepted it
		b.document, b.traffic.parsed = d, false
	}
}

// fail records a request that gets no reply.
func (b *Browser) fail(x *exchange, err error) {
	if errors.Is(err, context.Canceled) {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	failure := b.noteLocked(&RequestError{Method: x.Request.Method, URL: x.address(), Asset: !x.main, Err: err})
	if x.main && x.step != nil {
		x.step.failure, x.step.moved, b.traffic.active = failure, true, time.Now()
	}
}

func (b *Browser) note(e *RequestError) *RequestError {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.noteLocked(e)
}

// noteLocked keeps room for pages, which matter more than a flood of assets.
func (b *Browser) noteLocked(e *RequestError) *RequestError {
	if n := len(b.failures); n < maxFailures/2 || n < maxFailures && !e.Asset {
		b.failures = append(b.failures, e)
	}
	return e
}

func (r *reply) fulfil(id cdpfetch.RequestID) cdpfetch.FulfillRequestParams {
	// The binary form alone carries bytes that are not UTF-8.
	var header []byte
	for name, values := range r.header {
		for _, value := range values {
			header = fmt.Appendf(header, "%s: %s\x00", name, value)
		}
	}
	return cdpfetch.FulfillRequestParams{
		RequestID:             id,
		ResponseCode:          int64(r.status),
		ResponsePhrase:        cmp.Or(http.StatusText(r.status), "Unknown"), // Chromium rejects an unknown status without one
		BinaryResponseHeaders: header,
		Body:                  r.body,
	}
}
