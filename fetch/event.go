package fetch

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/botiquette/botiquette/pacing"
)

// A Kind says what an [Event] reports.
type Kind string

// The kinds of event. Each Sent is followed by Replied or Failed.
const (
	Allowed Kind = "allowed" // the rules let the request join the queue; Detail says which
	Denied  Kind = "refused" // Rule and Detail say why; Err is the [*RefusedError]
	Waiting Kind = "waiting" // for Detail, and for Duration at least
	Sent    Kind = "sent"    // after Duration in the queue
	Replied Kind = "replied" // Status came after Duration; Detail names a challenge
	Failed  Kind = "failed"  // Err came after Duration, and no reply
	Paused  Kind = "paused"  // the reply paused the host for Duration
)

// A Purpose says why a request is made.
type Purpose string

// The purposes of a request.
const (
	Page    Purpose = "page"
	Robots  Purpose = "robots.txt"
	Sitemap Purpose = "sitemap"
	Asset   Purpose = "asset" // a browser page's image, style, script or script's request
)

// An Event is one decision or reply, for logs and metrics. It holds no header,
// so no key, signature or cookie.
type Event struct {
	Kind    Kind
	Method  string
	URL     string // with no password
	Purpose Purpose

	// The rest is set as the comment of each [Kind] says.
	Rule     Rule
	Status   int
	Duration time.Duration
	Detail   string
	Err      error
}

// Log returns a [Config.Observe] function that writes to logger: failures and
// pauses as warnings, replies and refusals as information, the rest for debugging.
func Log(logger *slog.Logger) func(Event) {
	return func(e Event) {
		level := slog.LevelDebug
		switch e.Kind {
		case Failed, Paused:
			level = slog.LevelWarn
		case Replied, Denied:
			level = slog.LevelInfo
		}
		ctx := context.Background()
		if !logger.Enabled(ctx, level) {
			return
		}
		attrs := []slog.Attr{slog.String("method", e.Method), slog.String("url", e.URL), slog.String("purpose", string(e.Purpose))}
		add := func(present bool, attr slog.Attr) {
			if present {
				attrs = append(attrs, attr)
			}
		}
		add(e.Rule != "", slog.String("rule", string(e.Rule)))
		add(e.Status != 0, slog.Int("status", e.Status))
		add(e.Duration != 0, slog.Duration("duration", e.Duration))
		add(e.Detail != "", slog.String("detail", e.Detail))
		add(e.Kind == Failed, slog.Any("error", e.Err))
		logger.LogAttrs(ctx, level, string(e.Kind), attrs...)
	}
}

func (c *call) emit(e Event) {
	if c.bot.observe != nil {
		e.Method, e.URL, e.Purpose = c.req.Method, c.req.URL.Redacted(), c.purpose
		c.bot.observe(e)
	}
}

func (c *call) allowed() {
	if c.bot.observe == nil {
		return
	}
	c.queued = time.Now()
	detail := "policy: allow " + c.rule.Path
	switch c.purpose {
	case Robots:
		detail = "robots.txt is due"
	case Asset:
		detail = "policy: a page's asset"
	}
	if !c.permits.Expires.IsZero() {
		detail += "; robots.txt: " + c.permits.Decision.String()
	}
	c.emit(Event{Kind: Allowed, Detail: detail})
}

func (c *call) waiting(w pacing.Wait) {
	c.emit(Event{Kind: Waiting, Duration: w.For, Detail: string(w.Reason)})
}

func (c *call) paused(d time.Duration) { c.emit(Event{Kind: Paused, Duration: d}) }

// errStopped stands for the cancellation with which pacing ends an attempt,
// which would read as the caller's own.
var errStopped = errors.New("fetch: the attempt lost its connection or its turn")

func (c *call) answered(resp *http.Response, err error, took time.Duration) {
	if err != nil {
		if errors.Is(err, context.Canceled) && c.req.Context().Err() == nil {
			err = errStopped
		}
		c.emit(Event{Kind: Failed, Duration: took, Err: err})
		return
	}
	e := Event{Kind: Replied, Status: resp.StatusCode, Duration: took}
	if service := Challenge(resp, nil); service != "" {
		e.Detail = "a challenge or block by " + service
	}
	c.emit(e)
}
