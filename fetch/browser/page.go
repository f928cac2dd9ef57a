package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/internal/canon"
)

// A Page is the tab as a call left it.
type Page struct {
	URL   string // as the address bar would show it
	Title string
	HTML  string // the document as its scripts have made it, with open shadow roots

	// Status and Header are those of the reply that the document came from.
	Status int
	Header http.Header

	// Via holds the addresses that the call went through before URL, by redirects and scripts.
	Via []string
	// Requests holds the addresses that the page's scripts asked for during the call.
	Requests []string
}

// Load opens an address, waits until the page is complete and returns it. A
// status such as 404 is a page. A navigation that is refused or fails, or meets
// a challenge, is a [*RequestError], and the tab stays where it was.
func (b *Browser) Load(ctx context.Context, address string) (*Page, error) {
	u, err := canon.Parse(address)
	var target *url.URL
	if err == nil {
		target, err = canon.URL(u)
	}
	if err != nil { // Chromium would open file: and chrome: addresses by itself
		refusal := &fetch.RefusedError{Method: http.MethodGet, URL: address, Rule: fetch.RuleURL, Detail: err.Error()}
		return nil, b.note(&RequestError{Method: http.MethodGet, URL: address, Err: refusal})
	}
	target.Fragment, target.RawFragment = u.Fragment, u.RawFragment

	return call(ctx, b, func(ctx context.Context) (*Page, error) {
		return b.take(ctx, &step{target: sameAddress(target.String())}, func() error {
			result, err := cdp.Call(ctx, b.process.tab, page.Navigate, page.NavigateParams{URL: target.String()})
			if err == nil && result.ErrorText == "net::ERR_ABORTED" {
				return errNoPage
			}
			return err
		})
	})
}

// Do runs JavaScript that acts on the page as a person might, such as by choosing
// a sort order, and returns the page that results. The script sees the document
// but not the page's own variables. It cannot submit a form.
func (b *Browser) Do(ctx context.Context, script string) (*Page, error) {
	return call(ctx, b, func(ctx context.Context) (*Page, error) { return b.run(ctx, &step{}, script) })
}

// Screenshot returns a PNG of the window, which is 1280 pixels wide.
func (b *Browser) Screenshot(ctx context.Context) (png []byte, err error) {
	return call(ctx, b, func(ctx context.Context) ([]byte, error) {
		// Chromium waits for a frame, and a page that stopped before its body never paints one.
		ctx, cancel := context.WithTimeout(ctx, b.cfg.Timeout/2)
		defer cancel()
		shot, err := cdp.Call(ctx, b.process.tab, page.CaptureScreenshot, page.CaptureScreenshotParams{Format: "png"})
		if err != nil {
			return nil, fmt.Errorf("browser: taking a screenshot: %w", err)
		}
		return shot.Data, nil
	})
}

// errInterrupted says that the document went away under a script.
var errInterrupted = errors.New("browser: the page changed")

// evaluate runs script in the browser's own world, and decodes its value into result unless that is nil.
func (b *Browser) evaluate(ctx context.Context, script string, result any) error {
	tab := b.process.tab
	in, err := cdp.Call(ctx, tab, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: b.frame, WorldName: world})
	if err != nil {
		return fmt.Errorf("%w: %w", errInterrupted, err)
	}
	reply, err := cdp.Call(ctx, tab, runtime.Evaluate, runtime.EvaluateParams{
		Expression: script, ContextID: in.ExecutionContextID, ReturnByValue: new(result != nil), AwaitPromise: new(true),
	})
	switch {
	case err != nil:
		return fmt.Errorf("%w: %w", errInterrupted, err)
	case reply.ExceptionDetails != nil && reply.ExceptionDetails.Exception != nil:
		return fmt.Errorf("browser: the script failed: %s %s", reply.ExceptionDetails.Text, reply.ExceptionDetails.Exception.Description)
	case result == nil:
		return nil
	}
	return json.Unmarshal(reply.Result.Value, result)
}

var percent = regexp.MustCompile(`%[[:xdigit:]]{2}`)

// sameAddress gives one spelling to an address that Go and Chromium escape differently.
func sameAddress(address string) string {
	address, _, _ = strings.Cut(address, "#")
	return percent.ReplaceAllStringFunc(address, func(s string) string {
		c, _ := url.PathUnescape(s) // it is a whole escape
		return c
	})
}
