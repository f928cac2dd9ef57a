package pacing

import (
	"context"
	"time"
)

// Terms are what an outer layer knows about one request and the [Limiter] does
// not. Attach them with [WithTerms]. The functions may be nil, and may be
// called on another goroutine, but not after the request has returned.
type Terms struct {
	// Delay is the site's Crawl-delay: a least gap before and after this
	// request, with no burst.
	Delay time.Duration

	// NotBefore is when the Crawl-delay ends that began with the fetch of robots.txt.
	NotBefore time.Time

	// Aside, if set, is taken in place of the host's limit and the global one,
	// and is counted apart from them. Pauses still hold.
	Aside *Limit

	// Resumed lets a request that has queued once already go ahead of those
	// that have not.
	Resumed bool

	// Check is called after any wait, just before the request would spend its
	// turn. If it fails, nothing is spent and the request ends with that error.
	Check func() error

	// OnWait is called before the request waits.
	OnWait func(Wait)

	// OnLeave is given the time at which the request left. It is not called if
	// the site cannot have received the request.
	OnLeave func(time.Time)

	// OnPause is called when the reply pauses the host.
	OnPause func(time.Duration)
}

type termsKey struct{}

// WithTerms returns a context whose requests are admitted under terms.
func WithTerms(ctx context.Context, terms *Terms) context.Context {
	return context.WithValue(ctx, termsKey{}, terms)
}

var noTerms Terms

func termsOf(ctx context.Context) *Terms {
	if terms, _ := ctx.Value(termsKey{}).(*Terms); terms != nil {
		return terms
	}
	return &noTerms
}
