package fetchtest

import (
	"compress/gzip"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
	"time"
)

// Sequence answers each request with the next of handlers, and all later ones
// with the last: Sequence(Throttled(time.Minute), HTML("ok")).
func Sequence(handlers ...http.Handler) http.Handler {
	var served atomic.Int64
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handlers[min(int(served.Add(1)), len(handlers))-1].ServeHTTP(w, r)
	})
}

// Throttled is a 429 whose Retry-After is d, rounded up to seconds. It has no
// such header if d is zero.
func Throttled(d time.Duration) Page { return retryAfter(http.StatusTooManyRequests, d) }

// Unavailable is like [Throttled] with a 503.
func Unavailable(d time.Duration) Page { return retryAfter(http.StatusServiceUnavailable, d) }

func retryAfter(status int, d time.Duration) Page {
	if d == 0 {
		return Status(status)
	}
	return Status(status).With("Retry-After", strconv.Itoa(int((d+time.Second-1)/time.Second)))
}

// Challenged is the 403 with which Cloudflare challenges a client.
func Challenged() Page {
	p := HTML("<title>Checking your browser</title>").With("Cf-Mitigated", "challenge")
	p.Status = http.StatusForbidden
	return p
}

// Slow waits for d, or until the client gives up, before h answers.
func Slow(d time.Duration, h http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		wait(r, time.After(d))
		h.ServeHTTP(w, r)
	})
}

// SlowBody sends the headers and half the body of h at once, and the rest after d.
func SlowBody(d time.Duration, h http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		rest := sendHalf(w, r, h)
		wait(r, time.After(d))
		w.Write(rest)
	})
}

// Truncated promises the whole body of h, sends half and hangs up.
func Truncated(h http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sendHalf(w, r, h)
		panic(http.ErrAbortHandler)
	})
}

// Dropped reads the request and hangs up without an answer. On a connection
// that was used before, a plain [http.Transport] silently sends a GET again.
func Dropped() http.Handler {
	return http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
}

// Hung never answers.
func Hung() http.Handler {
	return http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { wait(r, nil) })
}

// RedirectLoop redirects to the same path for ever, with a new query each time.
func RedirectLoop() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		hop, _ := strconv.Atoi(r.URL.Query().Get("hop"))
		Redirect(r.URL.EscapedPath()+"?hop="+strconv.Itoa(hop+1)).ServeHTTP(w, r)
	})
}

// Huge sends size bytes without saying beforehand how many there will be.
func Huge(size int64) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		chunk := make([]byte, 32<<10)
		for left := size; left > 0; left -= int64(len(chunk)) {
			if _, err := w.Write(chunk[:min(left, int64(len(chunk)))]); err != nil {
				return
			}
		}
	})
}

// Gzipped compresses the body of h. Gzipped(Huge(n)) is a small reply that
// unpacks to n bytes.
func Gzipped(h http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		z := gzipWriter{w, gzip.NewWriter(w)}
		h.ServeHTTP(z, r)
		_ = z.body.Close() // the log notes a failed write
	})
}

type gzipWriter struct {
	http.ResponseWriter
	body *gzip.Writer
}

func (z gzipWriter) WriteHeader(status int) {
	z.Header().Del("Content-Length")
	z.ResponseWriter.WriteHeader(status)
}

func (z gzipWriter) Write(p []byte) (int, error) {
	z.Header().Del("Content-Length")
	return z.body.Write(p)
}

// wait ends the handler, with no answer, if the client leaves before done.
func wait(r *http.Request, done <-chan time.Time) {
	select {
	case <-done:
	case <-r.Context().Done():
		panic(http.ErrAbortHandler)
	}
}

func sendHalf(w http.ResponseWriter, r *http.Request, h http.Handler) (rest []byte) {
	whole := httptest.NewRecorder()
	h.ServeHTTP(whole, r)
	body := whole.Body.Bytes()
	maps.Copy(w.Header(), whole.Header())
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(whole.Code)
	w.Write(body[:len(body)/2])
	_ = http.NewResponseController(w).Flush() // fails only when the client has left
	return body[len(body)/2:]
}
