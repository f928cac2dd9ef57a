package fetch

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"github.com/botiquette/botiquette/internal/guard"
	"github.com/botiquette/botiquette/internal/layer"
	"github.com/botiquette/botiquette/internal/state"
)

// A Status says whether a GET of a URL could leave, when, and why not sooner.
type Status struct {
	// ReadyAt is the earliest time at which it could leave, behind those who wait
	// already. It is zero if waiting does not help. If robots.txt is due, that
	// leaves then, and the request a turn later.
	ReadyAt time.Time

	// Refusal is what the request would be refused with now, as far as is known, or nil.
	// An [UnreachableError] shows here under [RuleRobots].
	Refusal *RefusedError

	// WaitsFor names the first limit that holds it back, or is empty. Queued is
	// how many requests of this Bot would go first, at least.
	WaitsFor string
	Queued   int

	// PausedUntil ends the host's pause, and RevisitAt the path's every. Each is
	// zero if none is running.
	PausedUntil, RevisitAt time.Time

	// RobotsFetched is when the site last answered for robots.txt, and
	// RobotsExpires when it is due again. Both are zero if it is due now.
	RobotsFetched, RobotsExpires time.Time
}

// Status says what would become of a GET of a URL, made with ctx's priority. It
// sends nothing, looks up no name and spends nothing. It fails if the URL cannot be
// parsed or the [State] fails.
func (b *Bot) Status(ctx context.Context, address string) (Status, error) {
	return b.anyVisit().Status(ctx, address)
}

// Status is like [Bot.Status], for this visit.
func (v *Visit) Status(ctx context.Context, address string) (Status, error) {
	u, err := url.Parse(address)
	if err != nil {
		return Status{}, errors.New("fetch: the URL cannot be parsed: " + errors.Unwrap(err).Error())
	}
	var p layer.Probe
	err = v.probe(ctx, u, &p)
	refusal, _ := errors.AsType[*RefusedError](err)
	if err != nil && (refusal == nil || refusal.Rule == RuleState) {
		return Status{}, err
	}

	now := time.Now()
	s := Status{Refusal: refusal, WaitsFor: p.WaitsFor, Queued: p.Queued, RobotsFetched: p.RobotsFetched, RobotsExpires: p.RobotsExpires}
	if p.Reply.Paused > 0 {
		s.PausedUntil = now.Add(p.Reply.Paused)
	}
	if p.Reply.Revisit > 0 {
		s.RevisitAt = now.Add(p.Reply.Revisit)
	}
	if refusal == nil {
		s.ReadyAt = now.Add(p.Reply.Ready)
	} else if !refusal.RetryAt.IsZero() {
		s.ReadyAt = now.Add(max(p.Reply.Ready, refusal.RetryAt.Sub(now)))
	}
	return s, nil
}

// probe sends a question about u down the layers that a request would take.
func (v *Visit) probe(ctx context.Context, u *url.URL, p *layer.Probe) error {
	return entry{v}.inquire(ctx, u, p, func(s *stack, req *http.Request, trip *layer.Trip) error {
		_, err := s.top.RoundTrip(req)
		if !p.Asked && !trip.Brief { // the policy refuses u, but what is known of its site is still of use
			_, _ = s.robots.RoundTrip(req)
		}
		if p.Reply.Reason == state.IsExcluded { // which comes before any other rule
			return &state.Refusal{Host: trip.URL.Hostname(), Reason: state.IsExcluded}
		}
		if addr, notIP := netip.ParseAddr(trip.URL.Hostname()); err == nil && notIP == nil && !v.bot.config.AllowPrivate && !guard.Public(addr) {
			return &guard.Error{Addr: addr.String()}
		}
		return err
	})
}
