package proxy

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/botiquette/botiquette/internal/canon"
	"github.com/botiquette/botiquette/internal/lru"
)

const (
	// followLimit is how long a client may take to follow a redirect. It may have a queue of its own.
	followLimit = 5 * time.Minute
	// maxRedirectBytes holds about three thousand redirects that were not followed.
	maxRedirectBytes = 6 << 20
	maxSameTarget    = 64
	redirectOverhead = 2 << 10
)

// redirects remembers the redirects that clients were given. The bot knows a hop
// by Request.Response, and needs that to end a long chain, to wait as the redirect
// asked, and to keep one host's cookies and credentials from the next.
type redirects struct {
	mu       sync.Mutex
	byTarget lru.Map[string, []redirect] // oldest first
}

type redirect struct {
	resp *http.Response
	at   time.Time
	size int64 // with the earlier hops
}

// add remembers resp if it is a redirect, with no more of req than the bot looks at.
func (rs *redirects) add(req *http.Request, resp *http.Response) {
	location := resp.Header.Get("Location")
	if resp.StatusCode/100 != 3 || location == "" {
		return
	}
	target, err := canon.Parse(location)
	if err != nil {
		return
	}
	// The headers are cloned because all their fields share one array, which a single field would keep alive.
	from := &http.Request{Method: req.Method, URL: req.URL, Header: http.Header{"Cookie": req.Header["Cookie"]}.Clone(), Response: req.Response}
	header := http.Header{"Retry-After": resp.Header["Retry-After"], "Date": resp.Header["Date"]}
	// The next request for the target may be another client's, so a sign-in's cookies are not kept.
	if req.Method == http.MethodGet && req.Header["Cookie"] == nil && req.Header["Authorization"] == nil {
		header["Set-Cookie"] = resp.Header["Set-Cookie"]
	}
	rs.keep(req.URL.ResolveReference(target), &http.Response{StatusCode: resp.StatusCode, Header: header.Clone(), Body: http.NoBody, Request: from})
}

// keep remembers that resp leads to target.
func (rs *redirects) keep(target *url.URL, resp *http.Response) {
	target, err := canon.URL(target)
	if err != nil {
		return // the bot will refuse it
	}
	key, r := target.String(), redirect{resp: resp, at: time.Now()}
	for hop := resp; hop != nil; hop = hop.Request.Response {
		r.size += int64(redirectOverhead + len(key) + len(fmt.Sprint(hop.Request.URL, hop.Request.Header, hop.Header)))
	}
	rs.mu.Lock()
	defer rs.mu.Unlock()
	waiting := append(rs.byTarget.Get(key), r)
	rs.put(key, waiting[max(len(waiting)-maxSameTarget, 0):])
}

// take returns the redirect that a request for u follows, or nil.
func (rs *redirects) take(u *url.URL) *http.Response {
	u, err := canon.URL(u)
	if err != nil {
		return nil
	}
	key := u.String()
	rs.mu.Lock()
	defer rs.mu.Unlock()
	waiting := rs.byTarget.Get(key)
	for i, r := range waiting {
		if time.Since(r.at) < followLimit {
			rs.put(key, waiting[i+1:])
			return r.resp
		}
	}
	return nil
}

func (rs *redirects) put(key string, waiting []redirect) {
	if len(waiting) == 0 {
		rs.byTarget.Remove(key)
		return
	}
	var size int64
	for _, r := range waiting {
		size += r.size
	}
	rs.byTarget.Put(key, slices.Clone(waiting), size, maxRedirectBytes)
}
