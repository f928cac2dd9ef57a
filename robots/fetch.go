package robots

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/botiquette/botiquette/internal/canon"
	"github.com/botiquette/botiquette/internal/challenge"
	"github.com/botiquette/botiquette/internal/coding"
	"github.com/botiquette/botiquette/internal/layer"
)

const (
	// maxRedirects is what RFC 9309, section 2.3.1.2, asks a crawler to follow.
	maxRedirects = 5

	// Without a Fetcher, a hop has hopTimeout from when Base starts to connect.
	// Base may have a queue before that, or never say that it has started, and
	// for this it has queueTimeout.
	hopTimeout   = 30 * time.Second
	queueTimeout = 10 * time.Minute

	// maxValidator bounds the ETag or date kept for a site.
	maxValidator = 256
)

var (
	errRedirects = fmt.Errorf("more than %d redirects", maxRedirects)
	errTimeout   = fmt.Errorf("no complete reply in time: %w", context.DeadlineExceeded)
	errBinary    = errors.New("robots.txt is not text; it may be compressed without saying so")
	errStale     = errors.New("the reply took longer than a copy may serve")
)

// fetch asks an origin for its robots.txt, conditionally if old has validators.
// It returns the entry and the file, which is nil if old's still holds.
//
// Whatever a site does makes an entry. An error means that there is nothing to
// remember: ctx ended, the policy changed, or the first request was held back.
func (t *Transport) fetch(ctx context.Context, f *flight, old *entry) (*entry, []byte, error) {
	e, u, via := new(entry), f.robotsURL(), f.redirect()
	for spelt := u; ; {
		first, source := e.Redirects == 0, ""
		if !first {
			source = u.String()
		}
		req := t.request(f.hop(ctx, u, first), f.userAgent, spelt, via)
		conditional := old != nil && old.Source == source && old.condition(req.Header)

		r, err := t.send(req)
		switch {
		case ctx.Err() != nil:
			return nil, nil, ctx.Err()
		case stateDown(err), errors.Is(err, layer.ErrRestart), first && layer.Refused(err):
			return nil, nil, err
		case first:
			e.left = r.left
		}
		if e.fetched = time.Now(); r.Response != nil {
			e.Status, e.Challenge = r.StatusCode, challenge.Detect(r.StatusCode, r.Header, r.body)
		}

		switch {
		case errors.Is(err, layer.ErrPersonal):
			e.barred = u
			e.fail(err, 0, min(lastPause, t.refresh()))
		case err != nil || !t.current(e, e.fetched):
			e.fail(cmp.Or(err, errStale), old.failures(), 0)
		case e.Challenge != "":
			e.Kind = kindWithheld
		case r.StatusCode == http.StatusNotModified && conditional:
			e.Kind, e.Status, e.content = old.Kind, old.Status, old.content
			e.ETag, e.LastModified, e.Source = old.ETag, old.LastModified, old.Source
		case r.StatusCode/100 == 3 && r.StatusCode != http.StatusNotModified:
			via = r.Response
			if u, spelt = t.nextHop(e, f.origin, via); u != nil {
				continue
			}
			// The count lives on in case the origin that it moved to cannot be asked.
			e.Failures = old.failures()
		case r.StatusCode/100 == 2:
			e.Kind, e.Source = kindFile, source
			e.ETag, e.LastModified = validator(r.Header, "Etag"), validator(r.Header, "Last-Modified")
			if t.read(e, r.body, f.cacheKey) {
				return e, r.body, nil
			}
			e.fail(errBinary, old.failures(), 0)
		default:
			e.noFile(r, old.failures())
		}
		return e, nil, nil
	}
}

// noFile records what an error status means (RFC 9309, section 2.3.1). It is
// stricter than the RFC, for which every 4xx allows everything.
func (e *entry) noFile(r reply, earlierFailures int) {
	switch price := challenge.Toll(r.StatusCode, r.Header, r.body); {
	case price != "":
		e.Kind, e.err = kindWithheld, errors.New("crawlers are asked to pay "+price)
	case r.StatusCode == http.StatusUnauthorized, r.StatusCode == http.StatusForbidden:
		e.Kind = kindWithheld
	case r.StatusCode/100 == 4 && !layer.Throttles(r.StatusCode):
		e.Kind = kindAbsent
	default:
		pause, _ := layer.RetryAfter(r.StatusCode, r.Header, e.fetched)
		e.fail(nil, earlierFailures, pause)
	}
}

// nextHop returns the URL to ask after a redirect, in canonical form and as the site
// spells it. If the fetch ends here, it returns nil and says why in e.
func (t *Transport) nextHop(e *entry, from origin, resp *http.Response) (u, spelt *url.URL) {
	e.Redirects++
	to, err := canon.Resolve(resp.Request.URL, resp.Header.Get("Location"))
	if err == nil {
		u, err = canon.URL(to)
	}
	// Only a hop of this fetch can wait for the redirect's Retry-After.
	_, pauses := layer.RetryAfter(resp.StatusCode, resp.Header, e.fetched)
	switch {
	case err != nil:
		e.Kind, e.err = kindWithheld, errors.New("a redirect with no usable Location")
	case e.Redirects > maxRedirects:
		e.Kind, e.err = kindWithheld, errRedirects
	case u.RequestURI() == robotsPath && canon.Origin(u) != from.String() && !pauses:
		e.Kind, e.MovedTo = kindMoved, &origin{strings.Clone(u.Scheme), strings.Clone(u.Host)} // not the whole Location
	case strings.HasSuffix(u.Path, "robots.txt"), t.MayFollow != nil && t.MayFollow(u):
		return u, canon.Spelt(u, to)
	default:
		e.Kind, e.err = kindWithheld, fmt.Errorf("a redirect to %.200s", u)
	}
	return nil, nil
}

func (t *Transport) request(ctx context.Context, userAgent string, u *url.URL, via *http.Response) *http.Request {
	req := &http.Request{
		Method: http.MethodGet, URL: u, Host: u.Host, Header: http.Header{}, Response: via,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
	}
	if userAgent != "" {
		req.Header.Set("User-Agent", userAgent)
	} else if len(t.Names) > 0 {
		req.Header.Set("User-Agent", t.Names[0])
	}
	coding.Ask(req)
	layer.ReturnCookies(req)
	return req.WithContext(ctx)
}

// A reply is a response whose body has been read and closed.
type reply struct {
	*http.Response
	body []byte
	left time.Time
}

// send makes one request. Even with an error, the reply says when it left.
func (t *Transport) send(req *http.Request) (r reply, err error) {
	if hop := layer.Of(req.Context()); hop.CheckHop != nil {
		if err := hop.CheckHop(hop); err != nil {
			return r, err
		}
	}
	ctx, cancel := context.WithCancelCause(req.Context())
	defer cancel(nil)

	var wrote atomic.Pointer[time.Time]
	trace := &httptrace.ClientTrace{WroteHeaders: func() { wrote.CompareAndSwap(nil, new(time.Now())) }}
	fetcher := t.Fetcher
	if fetcher == nil {
		fetcher = layer.Base(t.Base)
		timer := time.AfterFunc(queueTimeout, func() { cancel(errTimeout) })
		defer timer.Stop()
		trace.GetConn = func(string) { timer.Reset(hopTimeout) }
	}

	resp, err := fetcher.RoundTrip(req.WithContext(httptrace.WithClientTrace(ctx, trace)))
	wrote.CompareAndSwap(nil, new(time.Now()))
	r.left = *wrote.Load()
	if err == nil {
		resp.Request = req
		r.Response = resp
		r.body, err = readBody(resp)
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return r, err
}

// readBody reads as much as can matter, and closes the body.
func readBody(resp *http.Response) ([]byte, error) {
	if resp.Body == nil {
		resp.Body = http.NoBody
	}
	coding.Unpack(http.MethodGet, resp)
	defer resp.Body.Close()
	switch resp.StatusCode / 100 {
	case 2:
		return io.ReadAll(io.LimitReader(resp.Body, MaxSize+1)) // one more shows a cut line
	case 3:
		return nil, nil
	}
	page, _ := io.ReadAll(io.LimitReader(resp.Body, challenge.Peek)) // the status stands if its page is broken
	return page, nil
}

// condition makes a request conditional on e's validators, if it has any.
func (e *entry) condition(h http.Header) bool {
	if e.ETag != "" {
		h.Set("If-None-Match", e.ETag)
	} else if e.LastModified != "" {
		h.Set("If-Modified-Since", e.LastModified)
	}
	return e.ETag != "" || e.LastModified != ""
}

// validator returns a header's value if it is short and printable ASCII.
func validator(h http.Header, name string) string {
	value := h.Get(name)
	if len(value) > maxValidator || strings.ContainsFunc(value, func(c rune) bool { return c < ' ' || c > '~' }) {
		return ""
	}
	return strings.Clone(value)
}
