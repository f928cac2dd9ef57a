package audit

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// A field is one thing that a log can say about a request.
type field uint8

const (
	fNone field = iota

	fStart
	fEnd
	fExactEnd // beats fEnd
	fDate     // makes fEnd a time of day, in UTC
	fSeconds  // how long the request took
	fMillis
	fMicros
	fGoDuration

	fPeer      // the other end of the connection
	fClient    // the client, as the server has worked it out
	fForwarded // a list of addresses that proxies added to
	fRealIP    // one address that a proxy named

	fRequest // the request line
	fMethod
	fTarget
	fPath
	fDecodedPath
	fQuery
	fScheme
	fForwardedScheme
	fHost
	fHostName // the host without its port
	fServer   // the server's own name, which may stand for several hosts
	fStatus
	fAgent
	fReferer

	fAccept
	fDest
	fSignature
	fSignatureInput
	fSignatureAgent
	fLocation
	fRetryAfter

	fAllHeaders // an object that holds every header of the request
	fAllReplyHeaders
	fSomeHeaders  // an object that holds those which the site chose to log
	fCaddyRequest // the object in which Caddy describes the request

	fWrapped // a line in another format
	fKind    // fKind and fLevel are for format.message
	fLevel
	fieldCount
)

var headerNames = [...]string{
	fForwarded: "X-Forwarded-For", fRealIP: "Cf-Connecting-Ip", fForwardedScheme: "X-Forwarded-Proto", fAgent: "User-Agent", fReferer: "Referer",
	fAccept: "Accept", fDest: "Sec-Fetch-Dest", fSignature: "Signature", fSignatureInput: "Signature-Input", fSignatureAgent: "Signature-Agent",
	fLocation: "Location", fRetryAfter: "Retry-After",
}

// An entry is one line of a log, cut into fields.
type entry struct {
	text      [fieldCount]string
	logged    uint64 // a bit for each field that the line has, even if it is empty
	emptyBody bool
}

func (e *entry) has(f field) bool { return e.logged&(1<<f) != 0 }

func (e *entry) set(f field, text string) {
	if e.logged |= 1 << f; text != "-" && text != "" {
		e.text[f] = text
	}
}

const (
	combinedLayout = "2/Jan/2006:15:04:05 -0700"

	// networkJitter is how far the way to a site may move one request's arrival
	// against another's. It stands as the precision of a log that has exact times.
	networkJitter = 250 * time.Millisecond

	// maxSeconds is a Unix time in the year 5138.
	maxSeconds = 1e11
)

var errUserAgent = errors.New("the line has no User-Agent: add it to the log's format")

// record fills r with what e says.
func (e *entry) record(r *Record, clock *clock) error {
	t := &e.text
	r.Method, r.Target = t[fMethod], t[fTarget]
	if method, target, _ := strings.Cut(t[fRequest], " "); r.Target == "" && method != "" {
		if i := strings.LastIndex(target, " HTTP/"); i >= 0 {
			target = target[:i]
		}
		r.Method, r.Target = method, target
	}
	if r.Target == "" && t[fPath]+t[fDecodedPath] != "" {
		// Sites also put the whole target under the name of the decoded path.
		if r.Target = cmp.Or(t[fPath], t[fDecodedPath]); t[fPath] == "" {
			if _, err := url.ParseRequestURI(r.Target); err != nil {
				r.Target = escapePath(r.Target)
			}
		} else if !e.has(fQuery) {
			return errors.New("the line has a path and no query: log the whole request")
		}
		if query := strings.TrimPrefix(t[fQuery], "?"); query != "" && !strings.Contains(r.Target, "?") {
			r.Target += "?" + query
		}
	}
	status, err := strconv.Atoi(t[fStatus])
	switch {
	case !e.has(fRequest) && (r.Method == "" || r.Target == ""):
		return errors.New("the line has no method and path under names that are known: give its format with --log-format")
	case !e.has(fAgent) && !e.has(fAllHeaders):
		return errUserAgent
	case err != nil && (t[fStatus] != "" || !e.has(fStatus)):
		return errors.New("the line has no status")
	case status != 444 && status != 460 && status != 499: // nginx's and AWS's ways to say that no answer was sent
		r.Status = status
	}

	r.Scheme, r.Host, r.sharedName = t[fScheme], cmp.Or(t[fHost], t[fHostName], t[fServer]), t[fHost] == "" && t[fHostName] == ""
	r.rewritten = t[fHost] == "" || t[fDecodedPath] != "" && t[fRequest] == "" && t[fTarget] == ""
	if t[fForwardedScheme] == "https" {
		r.Scheme = "https"
	} else if r.Scheme != "http" && r.Scheme != "https" {
		r.Scheme = ""
	}
	if scheme, rest, ok := strings.Cut(r.Target, "://"); ok && (scheme == "http" || scheme == "https") {
		if i := strings.IndexByte(rest, '/'); i > 0 {
			r.Scheme, r.Host, r.Target, r.sharedName = scheme, rest[:i], rest[i:], false
		}
	}
	r.Addr, r.Forwarded = parseAddr(cmp.Or(t[fClient], t[fPeer])), cmp.Or(t[fForwarded], t[fRealIP])
	r.UserAgent, r.Referer = t[fAgent], t[fReferer]
	if e.emptyBody {
		r.Body = []byte{}
	}

	r.sent = headers{accept: t[fAccept], dest: t[fDest], signature: t[fSignature], input: t[fSignatureInput], agent: t[fSignatureAgent]}
	if t[fLocation] != "" || t[fRetryAfter] != "" {
		r.ReplyHeader = http.Header{"Location": {t[fLocation]}, "Retry-After": {t[fRetryAfter]}}
	}
	r.hidesForwarded = !e.has(fAllHeaders) && !e.has(fForwarded) && !e.has(fRealIP)
	r.hidesSignature = !e.has(fAllHeaders) && (!e.has(fSignature) || !e.has(fSignatureInput) || !e.has(fSignatureAgent))
	r.hidesLocation = !e.has(fAllReplyHeaders) && !e.has(fLocation)
	r.hidesRetryAfter = !e.has(fAllReplyHeaders) && !e.has(fRetryAfter)
	return e.times(r, clock)
}

func escapePath(path string) string { return (&url.URL{Path: path}).EscapedPath() }

// times works out when the request began and ended.
func (e *entry) times(r *Record, clock *clock) (err error) {
	start, end := e.text[fStart], cmp.Or(e.text[fExactEnd], e.text[fEnd])
	if err := clock.set(e.text[fDate], cmp.Or(start, end)); err != nil {
		return err
	}
	if r.Time, r.Precision = clock.time, networkJitter; clock.coarse {
		r.Precision = time.Second
	}
	switch took, known := e.duration(); {
	case start != "" && end != "":
		r.End, _, err = parseTime(end)
	case !known:
	case start != "":
		r.End = r.Time.Add(took)
	case clock.coarse:
		// Taking a fraction from a rounded time could put a request before the one
		// that led to it. Leaving the fraction out costs a second of precision.
		r.Time, r.End, r.Precision = r.Time.Add(-took.Truncate(time.Second)), r.Time, 2*time.Second
	default:
		r.Time, r.End = r.Time.Add(-took), r.Time
	}
	return err
}

func (e *entry) duration() (time.Duration, bool) {
	text, unit := cmp.Or(e.text[fSeconds], e.text[fGoDuration]), time.Second
	if e.text[fMillis] != "" {
		text, unit = e.text[fMillis], time.Millisecond
	} else if e.text[fMicros] != "" {
		text, unit = e.text[fMicros], time.Microsecond
	}
	if text == "" {
		return 0, false
	}
	n, err := strconv.ParseFloat(text, 64)
	if err != nil {
		d, err := time.ParseDuration(text)
		return d, err == nil && d >= 0
	}
	// In Caddy's log a whole number may be in any of three units.
	unclear := e.has(fGoDuration) && n != 0 && n == math.Trunc(n)
	n *= float64(unit)
	return time.Duration(math.Round(n)), n >= 0 && n < float64(maxPause) && !unclear
}

// A clock remembers the last time that was read, which most lines repeat.
type clock struct {
	date, stamp string
	time        time.Time
	coarse      bool // it is in whole seconds
}

func (c *clock) set(date, stamp string) error {
	if stamp == c.stamp && date == c.date && stamp != "" {
		return nil
	}
	text := stamp
	if date != "" {
		text = date + "T" + stamp + "Z"
	}
	t, coarse, err := parseTime(text)
	if err == nil {
		*c = clock{date, stamp, t, coarse}
	}
	return err
}

var timeLayouts = []string{
	time.RFC3339, combinedLayout, "2/Jan/2006 15:04:05 -0700",
	"2006-01-02T15:04:05Z0700", "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z0700", "2006-01-02 15:04:05 Z0700",
}

// parseTime reads a date with its zone, or a Unix time in any unit.
func parseTime(text string) (t time.Time, coarse bool, err error) {
	coarse = strings.IndexByte(text, '.') < 0
	if strings.IndexByte(text, ':') >= 0 {
		for _, layout := range timeLayouts {
			if t, err := time.Parse(layout, text); err == nil && t.Unix() >= 0 && t.Unix() <= maxSeconds {
				return t.UTC(), coarse, nil
			}
		}
	} else if n, _ := strconv.ParseFloat(text, 64); n > 0 && n < maxSeconds*1e9 {
		for ; n > maxSeconds; n /= 1000 {
			coarse = false
		}
		return time.UnixMicro(int64(math.Round(n * 1e6))).UTC(), coarse, nil
	}
	return t, false, fmt.Errorf("the time %q is not a Unix time or a date with its zone, like 31/Jan/2026:09:30:00 +0000 or 2026-01-31T09:30:00Z", text)
}

// parseAddr returns the zero Addr for a host name.
func parseAddr(s string) netip.Addr {
	if colon := strings.IndexByte(s, ':'); colon > 0 && s[0] != '[' && strings.IndexByte(s[:colon], '.') > 0 {
		s = s[:colon]
	} else if strings.HasPrefix(s, "[") {
		s, _, _ = strings.Cut(s[1:], "]")
	}
	addr, _ := netip.ParseAddr(s)
	return addr.Unmap().WithZone("")
}
