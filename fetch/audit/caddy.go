package audit

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// networkJitter is how far the way to a site may move one request's arrival
// against another's. It stands as the precision of a log that has exact times.
const networkJitter = 250 * time.Millisecond

var (
	errJSON      = errors.New("not one whole JSON object: Caddy writes each entry on one line")
	errNotCaddys = errors.New("not an entry of Caddy's access log: it has no request.method and request.uri")
)

// parseCaddy reads an entry of Caddy's JSON log. Most of an entry is of no
// interest, and gjson skips that much faster than encoding/json.
func parseCaddy(line string, r *Record) error {
	if !gjson.Valid(line) {
		return errJSON
	}
	var logger, level string
	var ts, duration gjson.Result
	for key, value := range gjson.Parse(line).ForEach {
		switch key.Str {
		case "logger":
			logger = value.Str
		case "level":
			level = value.Str
		case "ts":
			ts = value
		case "duration":
			duration = value
		case "request":
			caddyRequest(value, r)
		case "status":
			r.Status = int(value.Int())
		case "resp_headers":
			r.ReplyHeader = caddyHeader(value, nil)
		}
	}
	switch {
	case logger != "" && !strings.HasPrefix(logger, "http.log.access"), r.Method == "" && level != "" && ts.Exists():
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
		return fmt.Errorf("ts is %s, not a Unix time or a date with its zone", cmp.Or(ts.Raw, "missing"))
	}
	if r.Time, r.Precision = end, networkJitter; end.Nanosecond() == 0 {
		r.Precision += time.Second
	}
	if took, ok := caddyDuration(duration); ok {
		r.Time, r.End = end.Add(-took), end
	}
	return nil
}

func caddyRequest(request gjson.Result, r *Record) {
	var client, peer string
	for key, value := range request.ForEach {
		switch key.Str {
		case "client_ip":
			client = value.Str
		case "remote_ip", "remote_addr":
			peer = value.Str
		case "method":
			r.Method = value.Str
		case "host":
			r.Host = value.Str
		case "uri":
			r.Target = value.Str
		case "tls":
			r.Scheme = "https"
		case "headers":
			r.Header = caddyHeader(value, r)
		}
	}
	r.Addr, r.Scheme = parseAddr(cmp.Or(client, peer)), cmp.Or(r.Scheme, "http")
}

// noHeaders is shared by the many records that have none to judge. It is never written to.
var noHeaders = http.Header{}

// caddyHeader returns the headers that are judged. Those with a field in r go
// there, if r is not nil.
func caddyHeader(headers gjson.Result, r *Record) http.Header {
	h := noHeaders
	for key, values := range headers.ForEach {
		switch name := key.Str; {
		case name == "Accept", name == "Sec-Fetch-Dest", name == "Location", name == "Retry-After", strings.HasPrefix(name, "Signature"):
			if len(h) == 0 {
				h = http.Header{}
			}
			h[name] = []string{first(values)}
		case r == nil:
		case name == "User-Agent":
			r.UserAgent = first(values)
		case name == "Referer":
			r.Referer = first(values)
		case name == "X-Forwarded-Proto" && first(values) == "https":
			r.Scheme = "https"
		}
	}
	return h
}

func first(values gjson.Result) string {
	for _, v := range values.ForEach {
		return v.Str
	}
	return ""
}

// caddyTime reads each of Caddy's time formats that says its zone.
func caddyTime(ts gjson.Result) (time.Time, bool) {
	if n := ts.Float(); n > 0 && n < maxSeconds*1e9 {
		for n > maxSeconds { // it is in a smaller unit
			n /= 1000
		}
		seconds, fraction := math.Modf(n)
		return time.Unix(int64(seconds), int64(fraction*1e9)).UTC(), true
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", combinedLayout} {
		if t, err := time.Parse(layout, ts.Str); err == nil {
			return t.UTC(), plausible(t)
		}
	}
	return time.Time{}, false
}

// caddyDuration reads seconds, or a Go duration. A whole number may be in any
// of three units, and is left unread.
func caddyDuration(duration gjson.Result) (time.Duration, bool) {
	if n := duration.Float(); n != 0 || duration.Type == gjson.Number {
		return time.Duration(n * float64(time.Second)), n == 0 || n > 0 && n < maxPause.Seconds() && n != math.Trunc(n)
	}
	d, err := time.ParseDuration(duration.Str)
	return d, err == nil && d >= 0
}
