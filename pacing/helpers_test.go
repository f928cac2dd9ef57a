package pacing_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"go.uber.org/goleak"

	"github.com/botiquette/botiquette/fetch/fetchtest"
	"github.com/botiquette/botiquette/internal/layer"
	"github.com/botiquette/botiquette/internal/state"
	"github.com/botiquette/botiquette/pacing"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A rig is a paced client and the sites that it reaches.
type rig struct {
	*fetchtest.Web
	t         *testing.T
	limiter   *pacing.Limiter
	transport *pacing.Transport
	client    *http.Client
}

// paced runs test in fake time, with the limiter's own memory and with a shared State.
func paced(t *testing.T, host, global pacing.Limit, test func(*testing.T, *rig)) {
	t.Helper()
	for name, store := range map[string]state.Store{"own": nil, "shared": new(remoteState)} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				test(t, newRig(t, &pacing.Limiter{Host: host, Global: global, State: store}))
			})
		})
	}
}

func newRig(t *testing.T, limiter *pacing.Limiter) *rig {
	web := fetchtest.New(t, fetchtest.Sites{"*": {"/*": fetchtest.HTML("ok")}})
	transport := &pacing.Transport{Base: web.Transport(), Limiter: limiter}
	return &rig{web, t, limiter, transport, &http.Client{Transport: transport}}
}

func (r *rig) open(ctx context.Context, url string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	return r.client.Do(req)
}

func (r *rig) try(ctx context.Context, url string) error {
	resp, err := r.open(ctx, url)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	_, err = io.Copy(io.Discard, resp.Body)
	return err
}

// get asks for each URL in turn.
func (r *rig) get(urls ...string) {
	r.t.Helper()
	for _, url := range urls {
		assert.NoError(r.t, r.try(r.t.Context(), url))
	}
}

// together asks for all URLs at once. They queue in the order given.
func (r *rig) together(urls ...string) {
	var wg sync.WaitGroup
	for _, url := range urls {
		wg.Go(func() { r.get(url) })
		synctest.Wait()
	}
	wg.Wait()
}

func seconds(s ...float64) []time.Duration {
	d := make([]time.Duration, len(s))
	for i := range s {
		d[i] = time.Duration(s[i] * float64(time.Second))
	}
	return d
}

// A remoteState is a shared state that can be taken down or slowed.
type remoteState struct {
	memory state.Memory
	down   atomic.Bool
	lag    atomic.Int64  // of the next Depart's reply
	away   time.Duration // in each direction, for Take
	calls  atomic.Int64
}

var errDown = errors.New("connection refused")

func (s *remoteState) Apply(ctx context.Context, op state.Op) (state.Reply, error) {
	switch s.calls.Add(1); {
	case s.down.Load():
		return state.Reply{}, errDown
	case op.Kind == state.Depart:
		defer time.Sleep(time.Duration(s.lag.Swap(0)))
	case op.Kind == state.Take:
		time.Sleep(s.away)
		defer time.Sleep(s.away)
	}
	return s.memory.Apply(ctx, op)
}

// A toldLayer stands for an outer layer that tells pacing about each request.
type toldLayer struct {
	base http.RoundTripper
	tell func(*layer.Trip)
}

func (l toldLayer) RoundTrip(req *http.Request) (*http.Response, error) {
	req, trip, err := layer.Enter(req)
	if err != nil {
		return nil, err
	}
	l.tell(trip)
	return l.base.RoundTrip(req)
}

// told returns the same rig, under a layer that calls tell.
func (r rig) told(tell func(*layer.Trip)) *rig {
	r.client = &http.Client{Transport: toldLayer{r.transport, tell}}
	return &r
}

func delay(d time.Duration) func(*layer.Trip) { return func(t *layer.Trip) { t.Delay = d } }
