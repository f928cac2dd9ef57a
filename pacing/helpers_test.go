package pacing_test

import (
	"context"
	"io"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"go.uber.org/goleak"

	"github.com/botiquette/botiquette/fetch/fetchtest"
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
	for name, state := range map[string]pacing.State{"own": nil, "shared": new(pacing.MemoryState)} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				test(t, newRig(t, &pacing.Limiter{Host: host, Global: global, State: state}))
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
