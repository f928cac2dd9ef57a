package layer

import (
	"context"
	"errors"
	"time"
)

// One fetch of robots.txt serves many callers, but is sent on behalf of the
// first. This file keeps that caller's limits from binding the others.

// ErrPersonal matches a refusal that holds for one caller only, such as for its
// deadline. It must not be remembered, or passed on to other callers.
var ErrPersonal = errors.New("the refusal holds for this caller only")

type deadlineKey struct{}

// WithDeadline returns a context that does not end at t, but under which no
// wait is begun that would outlast t.
func WithDeadline(ctx context.Context, t time.Time) context.Context {
	return context.WithValue(ctx, deadlineKey{}, t)
}

// Deadline returns the time given to [WithDeadline], or else ctx's own deadline.
func Deadline(ctx context.Context) (time.Time, bool) {
	if t, ok := ctx.Value(deadlineKey{}).(time.Time); ok {
		return t, true
	}
	return ctx.Deadline()
}
