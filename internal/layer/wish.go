package layer

import (
	"context"
	"time"
)

// Wishes are what a caller says about its requests, through their context.
type Wishes struct {
	Priority int
	MaxWait  *time.Duration // in the queue
	Group    any            // a *pacing.Group

	// RetryLater, if set, is told when to retry a failure, by a caller that will not
	// wait for it. Retries counts the attempts that such a caller has made, of which
	// the first has counted as the page and the visit.
	RetryLater func(time.Duration)
	Retries    int

	// Brief lets a probe end at the first refusal. Report has that refusal treated as
	// a request's, for a caller that gives up on it.
	Brief, Report bool

	// These exempt a request from some limits, so only this module can set them.
	Sitemap  bool
	PageHost string // of the browser's page for which the request is an asset
}

// A wished context carries wishes to the trips that begin under it.
type wished struct {
	context.Context
	Wishes
}

func (w *wished) Value(key any) any {
	if key == (tripKey{}) {
		return w
	}
	return w.Context.Value(key)
}

func wishesOf(ctx context.Context) Wishes {
	switch outer := ctx.Value(tripKey{}).(type) {
	case *Trip:
		return outer.Wishes
	case *wished:
		return outer.Wishes
	}
	return Wishes{}
}

// Wish returns a context whose requests have the wishes of ctx, as changed by edit.
func Wish(ctx context.Context, edit func(*Wishes)) context.Context {
	w := &wished{ctx, wishesOf(ctx)}
	edit(&w.Wishes)
	return w
}

// AsSitemap marks requests made with ctx as sitemap fetches, which do not count
// towards a visit's page limit.
func AsSitemap(ctx context.Context) context.Context {
	return Wish(ctx, func(w *Wishes) { w.Sitemap = true })
}

// AsAsset marks requests made with ctx as a browser's, for a page on pageHost.
func AsAsset(ctx context.Context, pageHost string) context.Context {
	return Wish(ctx, func(w *Wishes) { w.PageHost = pageHost })
}
