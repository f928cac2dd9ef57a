package robots

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/botiquette/botiquette/internal/canon"
)

// Forget drops what is known of a host name's robots.txt under every scheme and
// port, so that the next request fetches it anew. A fetch that is under way
// starts again. If the file is a redirect to another host's, that is dropped
// too, since the rules come from there.
//
// Other Transports with the same State follow within a second.
func (t *Transport) Forget(ctx context.Context, host string) error {
	host, err := canon.Host(host)
	if err != nil {
		return urlError{err}
	}
	var errs []error
	hosts := []string{host}
	for i := 0; i < len(hosts); i++ {
		// The State goes first, or the cache could fill from it again.
		shared, err := t.forgetShared(ctx, hosts[i])
		errs = append(errs, err)
		for _, target := range append(shared, t.forgetCached(hosts[i])...) {
			if name := target.Hostname(); !slices.Contains(hosts, name) {
				hosts = append(hosts, name)
			}
		}
	}
	if err := errors.Join(errs...); err != nil {
		return &StateError{err}
	}
	return nil
}

// forgetCached drops the host's entries and flights, and returns the origins to
// which it had moved.
func (t *Transport) forgetCached(host string) (targets []Origin) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for key, e := range t.cache.all() {
		if key.Hostname() == host {
			t.cache.remove(key)
			if e.Kind == kindMoved {
				targets = append(targets, *e.MovedTo)
			}
		}
	}
	for key, f := range t.flights {
		if key.Hostname() == host {
			t.callOff(key, f)
		}
	}
	return targets
}

// forgetShared is forgetCached for the State. That cannot list a host's
// origins, so redirects are looked for on the default ports.
func (t *Transport) forgetShared(ctx context.Context, host string) (targets []Origin, err error) {
	if t.State == nil {
		return nil, nil
	}
	for _, scheme := range []string{"http", "https"} {
		r, err := t.State.LoadRobots(ctx, Origin{scheme, host}, "")
		if err != nil {
			return nil, err
		}
		// Forgetting is also the cure for a record that cannot be read.
		if e, _, err := t.decodeRecord(r, time.Now()); err == nil && e.Kind == kindMoved {
			targets = append(targets, *e.MovedTo)
		}
	}
	return targets, t.State.ForgetRobots(ctx, host)
}
