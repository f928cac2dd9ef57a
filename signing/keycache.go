package signing

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/botiquette/botiquette/internal/lru"
)

// Any visitor can name any URL, so the work and memory that it causes are bounded.
const (
	maxCachedSets = 1024
	maxFetches    = 64 // at one time
	// minRefetch spaces the fetches of one URL, whatever its cache headers say
	// and however many unknown keys are tried.
	minRefetch = 10 * time.Second
	// failurePause is how long a failed fetch is remembered.
	failurePause = time.Minute
	// maxStale is how long keys outlive their freshness while the directory is down.
	maxStale = 24 * time.Hour
)

var errBusy = errors.New("too many directories are being fetched")

// A keyCache fetches key sets and keeps them as their cache headers allow.
type keyCache struct {
	transport http.RoundTripper

	mu      sync.Mutex
	fetches int
	// By URL. Those without keys are kept apart, so that made-up URLs push out no real agent.
	sets, keyless lru.Map[string, *cachedSet]
}

type cachedSet struct {
	keys      keySet
	fresh     time.Time // keys need no new fetch before this
	err       error     // of the last fetch
	nextFetch time.Time
	fetching  chan struct{} // closed when the fetch under way ends; nil without one
}

// get returns the key set at keysURL. It fetches the set early if that lacks
// id, so that an agent which rotates in a hurry is not turned away for long.
func (c *keyCache) get(ctx context.Context, keysURL, id string) (keySet, error) {
	set, done := c.refresh(ctx, keysURL, id)
	if set == nil {
		return nil, errBusy
	}
	if done != nil {
		select {
		case <-done:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if _, ok := set.keys.find(id); ok && time.Since(set.fresh) < maxStale {
		return set.keys, nil
	}
	if set.err == nil && time.Since(set.fresh) >= maxStale {
		return nil, errBusy
	}
	return set.keys, set.err
}

// refresh starts a fetch if one is due, and returns a channel if the caller
// should wait for one. The set is nil if it is unknown and cannot be fetched now.
func (c *keyCache) refresh(ctx context.Context, keysURL, id string) (set *cachedSet, done <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if set = cmp.Or(c.sets.Get(keysURL), c.keyless.Get(keysURL)); set == nil {
		if c.fetches >= maxFetches {
			return nil, nil
		}
		set = new(cachedSet)
		c.keep(keysURL, set)
	}
	if _, ok := set.keys.find(id); ok && now.Before(set.fresh) {
		return set, nil
	}
	// A set that has keys is renewed even when the others are at their limit,
	// or a flood of slow URLs would keep a removed key alive.
	if set.fetching == nil && !now.Before(set.nextFetch) && (c.fetches < maxFetches || len(set.keys) > 0) {
		set.fetching = make(chan struct{})
		c.fetches++
		// Others may come to wait for this fetch, so it outlives its first caller.
		go c.fetch(context.WithoutCancel(ctx), keysURL, set)
	}
	return set, set.fetching
}

func (c *keyCache) fetch(ctx context.Context, keysURL string, set *cachedSet) {
	start := time.Now()
	keys, freshFor, err := fetchKeySet(ctx, c.transport, keysURL)

	c.mu.Lock()
	defer c.mu.Unlock()
	if set.err = err; err != nil {
		set.nextFetch = time.Now().Add(failurePause)
	} else {
		set.keys, set.fresh, set.nextFetch = keys, start.Add(freshFor), start.Add(minRefetch)
	}
	c.keep(keysURL, set)
	close(set.fetching)
	set.fetching = nil
	c.fetches--
}

func (c *keyCache) keep(keysURL string, set *cachedSet) {
	to, from := &c.sets, &c.keyless
	if len(set.keys) == 0 {
		to, from = from, to
	}
	from.Remove(keysURL)
	to.Put(keysURL, set, 1, maxCachedSets)
}
