package pacing

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/botiquette/botiquette/internal/layer"
)

// An exchange follows one admitted request to the end of its reply. It is also
// the body of that reply.
type exchange struct {
	pass

	ctx     context.Context
	cancel  context.CancelFunc
	stopped atomic.Pointer[error] // why the exchange itself cancelled ctx

	trace   httptrace.ClientTrace
	traced  atomic.Bool // the base reports its connections, as http.Transport does
	written atomic.Bool
	h2      atomic.Bool // the latest connection speaks HTTP/2
	left    atomic.Pointer[time.Time]

	body    io.ReadCloser
	unwatch func() bool
}

func (x *exchange) send(base http.RoundTripper, req *http.Request, timeout time.Duration) (resp *http.Response, err error) {
	if timeout > 0 {
		x.ctx, x.cancel = context.WithTimeoutCause(req.Context(), timeout, timeoutError(timeout))
	} else {
		x.ctx, x.cancel = context.WithCancel(req.Context())
	}
	if x.limiter.State != nil {
		x.keep(x.stop)
	}
	x.trace.GetConn, x.trace.GotConn, x.trace.WroteHeaders = x.getConn, x.gotConn, x.wroteHeaders

	// Deferred, so that a panic neither costs the slots nor hides that the request left.
	defer func() {
		if x.body == nil {
			defer x.end()
		}
		x.reportLeaving(err)
	}()
	resp, err = base.RoundTrip(req.WithContext(httptrace.WithClientTrace(x.ctx, &x.trace)))
	if err != nil {
		return nil, x.explain(err)
	}
	x.heed(req.Context(), resp) // before the release, or the next request would slip out
	resp.Request = req
	if resp.Body == nil || resp.Body == http.NoBody {
		return resp, nil
	}
	x.body, resp.Body = resp.Body, x
	x.unwatch = context.AfterFunc(x.ctx, x.release)
	return resp, nil
}

func (x *exchange) getConn(string) {
	x.traced.Store(true)
	switch {
	case !x.written.Load():
	case x.h2.Load():
		x.stop(errTurnedAway)
	default:
		x.stop(ErrConnectionLost)
	}
}

func (x *exchange) wroteHeaders() { x.written.Store(true) }

// gotConn runs between the dial and the write, which is the last moment at
// which the request can be held.
func (x *exchange) gotConn(info httptrace.GotConnInfo) {
	x.getConn("")
	secure, ok := info.Conn.(interface{ ConnectionState() tls.ConnectionState })
	x.h2.Store(ok && secure.ConnectionState().NegotiatedProtocol == "h2")
	if x.ctx.Err() == nil {
		err := x.depart(x.ctx)
		if err == nil {
			if x.terms.OnLeave != nil {
				x.left.Store(new(time.Now()))
			}
			return
		}
		x.stop(err)
	}
	// HTTP/1 writes a request without looking at its context again. HTTP/2
	// looks, and its connection carries other requests.
	if !x.h2.Load() && info.Conn != nil {
		_ = info.Conn.Close() // the request has failed already
	}
}

func (x *exchange) reportLeaving(err error) {
	if x.terms.OnLeave == nil {
		return
	}
	if at := x.left.Load(); at != nil {
		x.terms.OnLeave(*at)
	} else if err == nil || !x.traced.Load() && !layer.Refused(err) {
		x.terms.OnLeave(time.Now())
	}
}

// stop cancels the exchange for a reason of its own.
func (x *exchange) stop(why error) {
	if x.ctx.Err() == nil {
		x.stopped.CompareAndSwap(nil, &why)
	}
	x.cancel()
}

// explain replaces the error that a stop has caused with its reason.
func (x *exchange) explain(err error) error {
	if why := x.stopped.Load(); why != nil {
		return *why
	}
	return err
}

func (x *exchange) end() {
	if x.unwatch != nil {
		x.unwatch()
	}
	x.cancel()
	x.release()
}

func (x *exchange) Read(p []byte) (int, error) {
	n, err := x.body.Read(p)
	if err != nil {
		x.end()
		if !errors.Is(err, io.EOF) {
			err = x.explain(err)
		}
	}
	return n, err
}

func (x *exchange) Close() error {
	// Cancel first. Otherwise net/http goes on reading an unfinished body in the
	// background, and the site sees it overlap the next request.
	x.unwatch()
	x.cancel()
	defer x.release()
	return x.body.Close()
}
