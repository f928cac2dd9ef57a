package browser

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"github.com/botiquette/botiquette/internal/layer"
)

// A step is one action on the tab, with all that follows from it. Pages are
// loaded only during a step. Its fields are guarded by Browser.mu.
type step struct {
	ctx      context.Context
	target   string        // the address that Load asked for, until it has been seen
	term     string        // what Search typed, until a form has carried it
	patience time.Duration // how long to wait for the page to react at all

	committed bool     // a new document is showing
	moved     bool     // the address changed, or a navigation was tried
	pages     int      // navigations that the page began
	visited   []string // the main frame's addresses
	requests  []string
	failure   *RequestError // the navigation that did not arrive

	termRefused bool // a script tried to post the term, and was refused
}

// traffic is what the tab is waiting for. It is guarded by Browser.mu.
type traffic struct {
	loading bool      // the main frame has not had its load event
	parsed  bool      // it has had DOMContentLoaded
	active  time.Time // when anything last began or ended
	open    int       // requests that have no answer yet

	// Of the open requests:
	pages, pagesQueued int // pages, and those that wait for the pace
	queued, sent       int // all that wait for the pace, and all that have left
}

func (b *Browser) count(n *int, change int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	*n += change
	b.traffic.active = time.Now()
}

// pacing reports whether it is the policy, not the site, that keeps the page waiting.
func (b *Browser) pacing() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.traffic.pagesQueued > 0 || b.traffic.queued > 0 && b.traffic.sent == 0
}

const tick = 5 * time.Millisecond

// call runs do when its turn comes, and ends Chromium if it hangs.
func call[T any](ctx context.Context, b *Browser, do func(context.Context) (T, error)) (result T, err error) {
	select {
	case b.turn <- struct{}{}:
		defer func() { <-b.turn }()
	case <-ctx.Done():
		return result, context.Cause(ctx)
	}
	inner, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(b.ctx, cancel)()
	go b.watch(inner)

	if err = context.Cause(b.ctx); err == nil {
		result, err = do(inner)
	}
	select {
	case <-b.process.root.LostConnection:
		b.end(ErrCrashed)
	default:
	}
	if err != nil && b.ctx.Err() != nil {
		err = errors.Join(context.Cause(b.ctx), b.Close())
	} else if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return result, err
}

// watch counts ticks, not time, so that a suspended machine is no hung page either.
func (b *Browser) watch(ctx context.Context) {
	const beat = 10 * tick
	b.spent.Store(0)
	for time.Duration(b.spent.Load()) < b.cfg.Timeout {
		if layer.Sleep(ctx, beat) != nil {
			return
		}
		if !b.pacing() {
			b.spent.Add(int64(beat))
		}
	}
	b.end(fmt.Errorf("%w: it was not done after %v", ErrHung, b.cfg.Timeout))
}

var errNoPage = errors.New("the reply is not a page that a browser shows")

// take does act as step s, and returns the page once it has settled.
func (b *Browser) take(ctx context.Context, s *step, act func() error) (*Page, error) {
	target := s.target
	b.spent.Store(0) // a search takes several steps, and each may be a page
	b.mu.Lock()
	s.ctx, b.step = ctx, s
	b.mu.Unlock()
	defer func() {
		b.mu.Lock()
		b.step = nil
		b.mu.Unlock()
	}()

	var p *Page
	err := act()
	if err == nil || errors.Is(err, errInterrupted) { // an action may well end its own document
		p, err = b.settle(ctx, s)
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case s.failure != nil && (!s.committed || errors.As(s.failure, new(*ChallengeError)) || errors.As(s.failure, new(*TollError))):
		return nil, s.failure
	case errors.Is(err, errNoPage), err == nil && len(s.visited) > 0 && !s.committed:
		return nil, b.noteLocked(&RequestError{Method: http.MethodGet, URL: last(s.visited, target), Err: errNoPage})
	case err != nil:
		return nil, err
	}
	p.Status, p.Header, p.Requests = b.document.status, b.document.header.Clone(), slices.Clone(s.requests)
	if strings.HasPrefix(p.URL, "chrome-error:") { // Chromium's stand-in for an empty error page, or for one that it rejects
		if p.URL, p.Title, p.HTML = last(s.visited, b.document.url), "", ""; p.Status < http.StatusBadRequest {
			return nil, b.noteLocked(&RequestError{Method: http.MethodGet, URL: p.URL, Err: errNoPage})
		}
	}
	if p.Via = slices.Clone(s.visited); sameAddress(last(p.Via, "")) == sameAddress(p.URL) {
		p.Via = p.Via[:len(p.Via)-1]
	}
	return p, nil
}

// run takes a step whose action is a script.
func (b *Browser) run(ctx context.Context, s *step, script string) (*Page, error) {
	return b.take(ctx, s, func() error { return b.evaluate(ctx, script, nil) })
}

func last(all []string, otherwise string) string {
	if len(all) == 0 {
		return otherwise
	}
	return all[len(all)-1]
}

// restless is how many times Config.Quiet a loaded page is given to fall quiet. Some poll for ever.
const restless = 6

// A wait measures how long a step has been in each state.
type wait struct {
	began, looked time.Time
	// Since the document was parsed, and since it was loaded. Both leave out the pace.
	parsed, loaded time.Duration
	paced          time.Duration // what they left out since it was loaded
}

// settled reports whether the page has loaded and fallen quiet, or has had its time to.
func (b *Browser) settled(s *step, w *wait) bool {
	pacing := b.pacing()
	b.mu.Lock()
	defer b.mu.Unlock()
	t, now := b.traffic, time.Now()
	passed := now.Sub(w.looked)
	w.looked = now
	switch {
	case t.pages > 0 || t.loading && !t.parsed:
		w.parsed, w.loaded, w.paced = 0, 0, 0
		return false
	case t.loading:
		if !pacing {
			w.parsed += passed
		}
		return false
	case pacing:
		w.paced += passed
	default:
		w.loaded += passed
	}
	if !s.moved && now.Sub(w.began) < s.patience {
		return false
	}
	quiet := t.open == 0 && min(now.Sub(t.active), now.Sub(w.began)) >= b.cfg.Quiet
	return quiet || w.loaded > max(restless*b.cfg.Quiet, time.Second) || w.paced > b.cfg.Timeout
}

// settle waits until the page is complete, and copies it.
func (b *Browser) settle(ctx context.Context, s *step) (*Page, error) {
	w := &wait{began: time.Now(), looked: time.Now()}
	for {
		if b.settled(s, w) {
			var p Page
			// A page that is busy makes no requests either, so look again once it has answered.
			switch err := b.evaluate(ctx, "botiquette.copy()", &p); {
			case err == nil && b.settled(s, w):
				return &p, nil
			case err != nil && !errors.Is(err, errInterrupted):
				return nil, err
			}
		}
		// A page that only waits for a slow picture or tracker has not hung. A person would press Stop.
		if w.parsed > b.cfg.Timeout/3 {
			if _, err := cdp.Call(ctx, b.process.tab, page.StopLoading, cdp.Empty{}); err != nil {
				return nil, fmt.Errorf("browser: stopping the page: %w", err)
			}
			w.parsed = 0
		}
		if err := layer.Sleep(ctx, tick); err != nil {
			return nil, err
		}
	}
}
