package audit

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strings"
	"time"
)

// networkJitter is how far the way to a site may move one request's arrival
// against another's. It stands as the precision of a log that has exact times.
const networkJitter = 250 * time.Millisecond

// A caddyLine holds the parts of an entry in Caddy's access log that are judged.
type caddyLine struct {
	Logger   string `json:"logger"`
	Level    string `json:"level"`
	Time     any    `json:"ts"`
	Duration any    `json:"duration"`
	Status   int    `json:"status"`
	Request  struct {
		ClientIP   string    `json:"client_ip"`
		RemoteIP   string    `json:"remote_ip"`
		RemoteAddr string    `json:"remote_addr"`
		Method     string    `json:"method"`
		Host       string    `json:"host"`
		URI        string    `json:"uri"`
		TLS        *struct{} `json:"tls"`
		Headers    struct {
			UserAgent      []string `json:"User-Agent"`
			Referer        []string `json:"Referer"`
			Accept         []string `json:"Accept"`
			Dest           []string `json:"Sec-Fetch-Dest"`
			Proto          []string `json:"X-Forwarded-Proto"`
			Signature      []string `json:"Signature"`
			SignatureInput []string `json:"Signature-Input"`
			SignatureAgent []string `json:"Signature-Agent"`
		} `json:"headers"`
	} `json:"request"`
	ReplyHeaders *struct {
		Location   []string `json:"Location"`
		RetryAfter []string `json:"Retry-After"`
	} `json:"resp_headers"`
}

var caddyOptions = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

func parseCaddy(text string, r *Record) error {
	var line caddyLine
	if err := json.Unmarshal([]byte(text), &line, caddyOptions); err != nil {
		return fmt.Errorf("not an entry of Caddy's access log: %w", err)
	}
	req, headers := &line.Request, &line.Request.Headers
	switch {
	case line.Logger != "" && !strings.HasPrefix(line.Logger, "http.log.access"), req.Method == "" && line.Level != "" && line.Time != nil:
		return errNoRequest
	case req.Method == "" || req.URI == "":
		return errors.New("not an entry of Caddy's access log: it has no request.method and request.uri")
	}

	end, precision, err := caddyTime(line.Time)
	if err != nil {
		return err
	}
	r.Time, r.Precision = end, precision
	if took, ok := caddyDuration(line.Duration); ok {
		r.Time, r.Answered, r.End = end.Add(-took), end, end
	}

	r.Addr = parseAddr(cmp.Or(req.ClientIP, req.RemoteIP, req.RemoteAddr))
	r.Method, r.Scheme, r.Host, r.Target = req.Method, "http", req.Host, req.URI
	if req.TLS != nil || first(headers.Proto) == "https" {
		r.Scheme = "https"
	}
	r.UserAgent, r.Referer = first(headers.UserAgent), first(headers.Referer)
	r.Header = headerOf(
		field{"Accept", headers.Accept}, field{"Sec-Fetch-Dest", headers.Dest}, field{"Signature", headers.Signature},
		field{"Signature-Input", headers.SignatureInput}, field{"Signature-Agent", headers.SignatureAgent})

	if r.Status = line.Status; r.Status == statusClosedByClient {
		r.Status = 0
	}
	if reply := line.ReplyHeaders; reply != nil {
		r.ReplyHeader = headerOf(field{"Location", reply.Location}, field{"Retry-After", reply.RetryAfter})
	}
	return nil
}

// caddyTime reads each of Caddy's time formats that says its zone.
func caddyTime(v any) (t time.Time, precision time.Duration, err error) {
	switch v := v.(type) {
	case float64:
		for v > 1e11 { // milliseconds or nanoseconds
			v /= 1000
		}
		seconds, fraction := math.Modf(max(v, 0))
		t = time.Unix(int64(seconds), int64(fraction*1e9))
	case string:
		if t, err = time.Parse(time.RFC3339, v); err != nil {
			t, err = time.Parse("2006-01-02T15:04:05Z0700", v)
		}
		if err != nil {
			t, err = time.Parse("02/Jan/2006:15:04:05 -0700", v)
		}
	}
	if t.IsZero() || err != nil {
		return t, 0, fmt.Errorf("ts is %v, not a Unix time or a date with its zone", v)
	}
	if precision = networkJitter; t.Nanosecond() == 0 {
		precision += time.Second
	}
	return t.UTC(), precision, nil
}

// caddyDuration reads seconds, or a Go duration. A whole number may be in any
// of three units, and is left unread.
func caddyDuration(v any) (time.Duration, bool) {
	switch v := v.(type) {
	case float64:
		return time.Duration(v * float64(time.Second)), v >= 0 && v < maxPause.Seconds() && (v == 0 || v != math.Trunc(v))
	case string:
		d, err := time.ParseDuration(v)
		return d, err == nil && d >= 0
	}
	return 0, false
}

type field struct {
	name   string
	values []string
}

// noHeaders is never written to.
var noHeaders = http.Header{}

func headerOf(fields ...field) http.Header {
	h := noHeaders
	for _, f := range fields {
		if len(f.values) > 0 {
			if len(h) == 0 {
				h = http.Header{}
			}
			h[f.name] = f.values
		}
	}
	return h
}

func first(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[0]
}
