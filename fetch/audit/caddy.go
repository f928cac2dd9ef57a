package audit

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// networkJitter is how far the way to a site may move one request's arrival
// against another's. It stands as the precision of a log that has exact times.
const networkJitter = 250 * time.Millisecond

var (
	errJSON      = errors.New("not one whole JSON object: Caddy writes each entry on one line")
	errNotCaddys = errors.New("not an entry of Caddy's access log: it has no request.method and request.uri")
)

// parseCaddy reads an entry of Caddy's JSON log.
func parseCaddy(line string, r *Record) error {
	var logger, level, ts, duration string
	c := &jsonCursor{rest: line}
	for name := range c.members {
		switch name {
		case "logger":
			logger = c.text()
		case "level":
			level = c.text()
		case "ts":
			ts = c.text()
		case "duration":
			duration = c.text()
		case "request":
			caddyRequest(c, r)
		case "status":
			r.Status, _ = strconv.Atoi(c.text())
		case "resp_headers":
			r.ReplyHeader = caddyHeader(c, nil)
		}
	}
	switch {
	case !c.whole():
		return errJSON
	case logger != "" && !strings.HasPrefix(logger, "http.log.access"), logger == "" && r.Target == "" && level != "" && ts != "":
		return errNoRequest
	case r.Method == "" || r.Target == "":
		return errNotCaddys
	case r.Status == statusClosedByClient:
		r.Status = 0
	case r.Status == 0 && strings.HasSuffix(r.Target, "robots.txt"):
		// Caddy logs no status when no handler answers, and sends an empty 200.
		// For a page, the reading that excuses more is a failure.
		r.Status, r.Body = http.StatusOK, []byte{}
	}

	end, ok := caddyTime(ts)
	if !ok {
		return fmt.Errorf("ts is %s, not a Unix time or a date with its zone", cmp.Or(ts, "missing"))
	}
	if r.Time, r.Precision = end, networkJitter; end.Nanosecond() == 0 {
		r.Precision += time.Second
	}
	if took, ok := caddyDuration(duration); ok {
		r.Time, r.End = end.Add(-took), end
	}
	return nil
}

func caddyRequest(c *jsonCursor, r *Record) {
	var client, peer string
	for name := range c.members {
		switch name {
		case "client_ip":
			client = c.text()
		case "remote_ip", "remote_addr":
			peer = c.text()
		case "method":
			r.Method = c.text()
		case "host":
			r.Host = c.text()
		case "uri":
			r.Target = c.text()
		case "tls":
			r.Scheme = "https"
		case "headers":
			r.Header = caddyHeader(c, r)
		}
	}
	r.Addr, r.Scheme = parseAddr(cmp.Or(client, peer)), cmp.Or(r.Scheme, "http")
}

// noHeaders is shared by the many records that have none to judge. It is never written to.
var noHeaders = http.Header{}

// caddyHeader returns the headers that are judged. Those with a field in r go
// there, if r is not nil.
func caddyHeader(c *jsonCursor, r *Record) http.Header {
	h := noHeaders
	for name := range c.members {
		switch {
		case name == "Accept", name == "Sec-Fetch-Dest", name == "Location", name == "Retry-After", strings.HasPrefix(name, "Signature"):
			if len(h) == 0 {
				h = http.Header{}
			}
			h[name] = []string{c.text()}
		case r == nil:
		case name == "User-Agent":
			r.UserAgent = c.text()
		case name == "Referer":
			r.Referer = c.text()
		case name == "X-Forwarded-Proto" && c.text() == "https":
			r.Scheme = "https"
		}
	}
	return h
}

// caddyTime reads each of Caddy's time formats that says its zone.
func caddyTime(ts string) (time.Time, bool) {
	if n, _ := strconv.ParseFloat(ts, 64); n > 0 && n < maxSeconds*1e9 {
		for n > maxSeconds { // it is in a smaller unit
			n /= 1000
		}
		seconds, fraction := math.Modf(n)
		return time.Unix(int64(seconds), int64(fraction*1e9)).UTC(), true
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", combinedLayout} {
		if t, err := time.Parse(layout, ts); err == nil {
			return t.UTC(), plausible(t)
		}
	}
	return time.Time{}, false
}

// caddyDuration reads seconds, or a Go duration. A whole number may be in any
// of three units, and is left unread.
func caddyDuration(duration string) (time.Duration, bool) {
	if n, err := strconv.ParseFloat(duration, 64); err == nil {
		return time.Duration(n * float64(time.Second)), n == 0 || n > 0 && n < maxPause.Seconds() && n != math.Trunc(n)
	}
	d, err := time.ParseDuration(duration)
	return d, err == nil && d >= 0
}
