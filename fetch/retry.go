package fetch

import (
	"bytes"
	"io"
	"net/http"
	"time"

	"github.com/botiquette/botiquette/internal/layer"
)

const (
	firstRetryWait = time.Second

	// maxKeptBody bounds the error page that is kept in case no retry may be
	// sent. A reply with a longer one is not retried.
	maxKeptBody = 1 << 20
)

// retry makes attempts until one gives an outcome that stands, or the policy's
// retries are spent. When a retry is refused, the last outcome stands.
func (c *call) retry() (*http.Response, error) {
	resp, err := c.attempt()
	for n := range c.bot.policy.Retries {
		ctx := c.req.Context()
		wait := min(firstRetryWait<<min(n, 10), c.bot.policy.MaxWait)
		if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) <= wait {
			break
		}
		if ctx.Err() != nil || !idempotent(c.req.Method) || !worthRetrying(resp, err) || !c.rewind() {
			break
		}
		c.emit(Event{Kind: Waiting, Duration: wait, Detail: "a retry"})
		if err := layer.Sleep(ctx, wait); err != nil {
			return nil, err
		}
		nextResp, nextErr := c.attemptAgain()
		if Refused(nextErr) {
			_ = c.explain(nextErr) // for the observer
			break
		}
		resp, err = nextResp, nextErr
	}
	return resp, err
}

func (c *call) attemptAgain() (*http.Response, error) {
	if err := c.checkSite(); err != nil {
		return nil, err
	}
	return c.attempt()
}

func idempotent(method string) bool {
	switch method {
	case http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodPut, http.MethodDelete:
		return true
	}
	return false
}

// worthRetrying reports whether a failure may pass. If so, it has moved resp's
// body into memory, which frees the host's slot for the retry.
func worthRetrying(resp *http.Response, err error) bool {
	if err != nil {
		return !Refused(err)
	}
	switch resp.StatusCode {
	case http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusBadGateway,
		http.StatusServiceUnavailable, http.StatusGatewayTimeout:
	default:
		return false
	}
	body := resp.Body
	head, err := io.ReadAll(io.LimitReader(body, maxKeptBody))
	var rest io.Reader = body
	if len(head) < maxKeptBody {
		body.Close()
		rest = endedReader{err}
	}
	resp.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(head), rest), body}
	return len(head) < maxKeptBody && Challenge(resp, head) == ""
}

// An endedReader repeats how a body ended.
type endedReader struct{ err error }

func (r endedReader) Read([]byte) (int, error) {
	if r.err != nil {
		return 0, r.err
	}
	return 0, io.EOF
}
