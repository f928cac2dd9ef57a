package browser

import (
	"context"
	"errors"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const (
	// searchAttempts is how often the page is looked over for its box. Between
	// two looks it opens a toggle, or is given time to draw itself.
	searchAttempts = 5
	// searchPatience is how many times Config.Quiet a script may take to react to a search.
	searchPatience = 4
)

// Search types term into the search box of the page in the tab, presses Enter
// and returns the page that results. It opens a box that hides behind a button.
// If a script takes over a form that posts, and may not post itself, the form is
// submitted as it would be without scripts.
// Where robots.txt forbids the search, the error is a [*RequestError] that holds
// the address which the box produced.
func (b *Browser) Search(ctx context.Context, term string) (*Page, error) {
	if strings.TrimSpace(term) == "" {
		return nil, errors.New("browser: the search term is empty")
	}
	return call(ctx, b, func(ctx context.Context) (*Page, error) {
		if err := b.focusSearchBox(ctx); err != nil {
			return nil, err
		}
		s := &step{term: term, patience: searchPatience * b.cfg.Quiet}
		entered, err := b.take(ctx, s, func() error { return b.enterTerm(ctx, term) })
		if err != nil || b.hasMoved(s) {
			return entered, err
		}
		// Some boxes ignore Enter and wait for their button.
		script := "botiquette.pressButton()"
		if s.termRefused { // the step is over, so nothing writes this any more
			script = "botiquette.postForm() || " + script
		}
		return b.run(ctx, &step{term: term, requests: entered.Requests}, script)
	})
}

func (b *Browser) hasMoved(s *step) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return s.moved
}

func (b *Browser) focusSearchBox(ctx context.Context) error {
	for range searchAttempts {
		var focused bool
		if err := b.evaluate(ctx, "botiquette.focusBox()", &focused); focused || err != nil && !errors.Is(err, errInterrupted) {
			return err
		}
		// The toggle may be a link to a search page, which is loaded or refused like any other.
		if _, err := b.run(ctx, &step{}, "botiquette.openBox()"); err != nil {
			return err
		}
	}
	return ErrNoSearchBox
}

func (b *Browser) enterTerm(ctx context.Context, term string) error {
	if _, err := cdp.Call(ctx, b.process.tab, input.InsertText, input.InsertTextParams{Text: term}); err != nil {
		return err
	}
	// A newsletter popup may have taken the focus, and Enter with it.
	var ready bool
	if err := b.evaluate(ctx, "botiquette.arm()", &ready); err != nil {
		return err
	}
	if !ready {
		return ErrNoSearchBox
	}
	// The key may end the document before Chromium has confirmed it.
	if _, err := chromedp.KeyEvent(kb.Enter)(ctx, b.process.tab); err != nil {
		return errors.Join(errInterrupted, err)
	}
	return nil
}
