package pacing_test

import (
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptrace"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/botiquette/botiquette/pacing"
)

// A resender follows net/http's steps when it repeats a request by itself. On
// real sockets, whether the repeat gets out is a race.
type resender struct {
	protocol string
	failures int // of the first writes

	writes []time.Time
	closed bool
}

type resenderConn struct {
	net.Conn
	*resender
}

func (c resenderConn) Close() error { c.closed = true; return nil }
func (c resenderConn) ConnectionState() tls.ConnectionState {
	return tls.ConnectionState{NegotiatedProtocol: c.protocol}
}

func (s *resender) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	trace := httptrace.ContextClientTrace(ctx)
	for {
		trace.GetConn(req.Host)
		trace.GotConn(httptrace.GotConnInfo{Conn: resenderConn{resender: s}})
		// HTTP/1 does not look at the context before it writes.
		if s.closed || s.protocol == "h2" && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		s.writes = append(s.writes, time.Now())
		trace.WroteHeaders()
		if len(s.writes) > s.failures {
			return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
		}
	}
}

func TestNetHTTPRepeatsNothingUnpaced(t *testing.T) {
	for name, c := range map[string]struct {
		base   resender
		want   []time.Duration
		err    error
		closed bool
	}{
		"HTTP/1 may have been served": {resender{protocol: "http/1.1", failures: 1}, seconds(0), pacing.ErrConnectionLost, true},
		"HTTP/2 was turned away":      {resender{protocol: "h2", failures: 1}, seconds(0, 1), nil, false},
		"HTTP/2 always is":            {resender{protocol: "h2", failures: 100}, seconds(0, 1, 2), pacing.ErrConnectionLost, false},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r, start := newRig(t, nil), time.Now()
				r.transport.Base = &c.base
				assert.ErrorIs(t, r.try(t.Context(), a), c.err)
				var got []time.Duration
				for _, at := range c.base.writes {
					got = append(got, at.Sub(start))
				}
				assert.Equal(t, c.want, got)
				assert.Equal(t, c.closed, c.base.closed, "an HTTP/2 connection carries other requests")
			})
		})
	}
}
