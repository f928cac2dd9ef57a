package fetchtest

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// A Request is one arrival at a fake site, with the answer that it got.
type Request struct {
	N          int    // counts arrivals from 1
	Site       string // the name in [Sites] that served it
	Method     string
	URL        *url.URL // absolute, spelt as it was received
	Proto      string
	Header     http.Header
	RemoteAddr string

	Start    time.Time
	Answered time.Time // when the status was sent; zero if it never was
	End      time.Time // zero while the request is in flight

	Status      int // zero if there was no answer
	ReplyHeader http.Header
	Redirect    *url.URL // the absolute target of a redirect
	Bytes       int64    // of the body, as sent
	Body        []byte   // kept for robots.txt and for the start of an error page
	Cut         bool     // either side hung up before the reply was whole

	streamed bool
}

// String returns the method, the URL and the answer.
func (r Request) String() string {
	s := fmt.Sprintf("%s %s %d", r.Method, r.URL, r.Status)
	if r.Redirect != nil {
		s += " to " + r.Redirect.String()
	}
	if r.Cut {
		s += " (cut off)"
	}
	return s
}

// A Log is a list of requests in order of arrival.
type Log []Request

// Filter returns the requests for which keep is true.
func (l Log) Filter(keep func(Request) bool) Log {
	var kept Log
	for _, r := range l {
		if keep(r) {
			kept = append(kept, r)
		}
	}
	return kept
}

// Host returns the requests to a host name, or to the site of that name.
func (l Log) Host(name string) Log {
	return l.Filter(func(r Request) bool { return r.Site == name || r.URL.Hostname() == name })
}

// Path returns the requests for a path, whatever their query.
func (l Log) Path(path string) Log {
	return l.Filter(func(r Request) bool { return r.URL.Path == path })
}

// Paths returns the path and query of each request.
func (l Log) Paths() []string {
	return each(l, func(r Request) string { return r.URL.RequestURI() })
}

// URLs returns the URL of each request.
func (l Log) URLs() []string {
	return each(l, func(r Request) string { return r.URL.String() })
}

// Offsets returns how long after the first request each one arrived.
func (l Log) Offsets() []time.Duration {
	return each(l, func(r Request) time.Duration { return r.Start.Sub(l[0].Start) })
}

// Gaps returns the time from each arrival to the next.
func (l Log) Gaps() []time.Duration {
	var gaps []time.Duration
	for i := 1; i < len(l); i++ {
		gaps = append(gaps, l[i].Start.Sub(l[i-1].Start))
	}
	return gaps
}

// MaxInFlight returns the most requests that were open at one time.
func (l Log) MaxInFlight() int {
	var most int
	var open Log
	for _, r := range l {
		open = append(open.Filter(func(o Request) bool { return o.End.IsZero() || o.End.After(r.Start) }), r)
		most = max(most, len(open))
	}
	return most
}

// String returns one line for each request, for a failure's message.
func (l Log) String() string {
	var b strings.Builder
	for _, r := range l {
		fmt.Fprintf(&b, "%4d %12s  %s\n", r.N, r.Start.Sub(l[0].Start), r)
	}
	return b.String()
}

func each[T any](l Log, f func(Request) T) []T {
	var all []T
	for _, r := range l {
		all = append(all, f(r))
	}
	return all
}
