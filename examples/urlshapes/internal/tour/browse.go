package tour

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/botiquette/botiquette/examples/internal/outage"
	"github.com/botiquette/botiquette/examples/urlshapes/internal/acting"
	"github.com/botiquette/botiquette/examples/urlshapes/internal/personal"
	"github.com/botiquette/botiquette/examples/urlshapes/internal/saved"
	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/fetch/browser"
)

// terms are typed into the search box. The one with two words shows how the site writes a space.
var terms = []string{"shirt", "dark blue", "gift"}

const (
	pagesPerSearch = 5 // a small budget goes mostly to samples
	keptForSamples = 3
)

// chooseSort picks another order in a list's sort menu. A menu that submits a form is refused.
const chooseSort = `(() => {
	const menu = [...document.querySelectorAll('select')].find(s => s.options.length > 1 &&
		/sort|orderby/i.test([s.name, s.id, s.className, s.ariaLabel, s.labels[0]?.textContent]));
	if (!menu) return;
	menu.selectedIndex = (menu.selectedIndex + 1) % menu.options.length;
	for (const type of ['input', 'change']) menu.dispatchEvent(new Event(type, {bubbles: true}));
})()`

// left returns how many more pages the visit may see. A page that a script draws counts too.
func (r *run) left() int {
	return max(r.MaxPages-max(r.visit.Pages(), len(r.record.Pages)+1), 0)
}

// browse searches, sorts, filters and pages, and then samples.
func (r *run) browse(ctx context.Context, home string) error {
	if ok, err := r.load(ctx, saved.Page{Step: saved.Home, URL: home}); err != nil {
		return err
	} else if !ok {
		return errors.New("the browser could not show the homepage")
	}
	if err := r.search(ctx, home); err != nil {
		return err
	}
	// An address that is refused or fails costs no page, so the tries have a limit of their own.
	for range 4 * r.MaxPages {
		r.noteRefusedLinks(ctx)
		next := r.guide.Next()
		if next == "" || r.left() == 0 {
			break
		}
		ok, err := r.load(ctx, saved.Page{Step: saved.Sample, URL: next})
		if ok {
			err = r.refine(ctx, r.refinements(""), true)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) search(ctx context.Context, home string) error {
	var links map[saved.Step]saved.Page
	var showing bool
	for i, term := range terms[:min(max(r.MaxPages/pagesPerSearch, 1), len(terms))] {
		search := func() (*browser.Page, error) { return r.browser.Search(ctx, term) }
		ok, err := r.step(ctx, saved.Page{Step: saved.Search, Term: term}, search)
		if errors.Is(err, browser.ErrNoSearchBox) && i > 0 { // the results have none
			if _, err = r.load(ctx, saved.Page{Step: saved.Home, URL: home}); err == nil {
				ok, err = r.step(ctx, saved.Page{Step: saved.Search, Term: term}, search)
			}
		}
		if errors.Is(err, browser.ErrNoSearchBox) {
			r.note(saved.Page{Step: saved.Search, URL: home}, errors.New("no search box was found"))
			break
		} else if err != nil {
			return err
		}
		// The word with the most results has the most to sort, filter and page.
		if showing = ok; ok {
			if found := r.refinements(term); links == nil || len(found) > len(links) {
				links = found
			}
		}
	}
	return r.refine(ctx, links, showing)
}

// refinements returns the pages that would refine the list now showing, or nil if it is no list.
func (r *run) refinements(term string) map[saved.Step]saved.Page {
	links, ok := r.guide.Refinements()
	if !ok {
		return nil
	}
	pages := map[saved.Step]saved.Page{}
	for step, link := range links {
		pages[step] = saved.Page{Step: step, Term: term, URL: link}
	}
	return pages
}

// refine sorts, filters and pages a list, as far as the visit has not done so already.
func (r *run) refine(ctx context.Context, links map[saved.Step]saved.Page, showing bool) (err error) {
	if links == nil {
		return nil
	}
	for _, step := range []saved.Step{saved.Sort, saved.Filter, saved.Turn} {
		switch link, ok := links[step]; {
		case r.refined[step] || r.left() <= keptForSamples:
		case ok:
			r.refined[step], err = r.load(ctx, link)
		case step == saved.Sort && showing:
			list := r.record.Pages[len(r.record.Pages)-1]
			r.refined[step], err = r.step(ctx, saved.Page{Step: step, Term: list.Term, URL: list.URL}, func() (*browser.Page, error) {
				p, err := r.browser.Do(ctx, chooseSort)
				if err == nil && p.URL == list.URL {
					return nil, nil
				}
				return p, err
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) load(ctx context.Context, p saved.Page) (ok bool, err error) {
	r.guide.Tried(p.URL)
	// Sitemaps and structured data lead to such addresses too.
	if u, err := url.Parse(p.URL); p.Step != saved.Home && (personal.In(p.URL) || err == nil && acting.Is(u)) {
		return false, nil
	}
	return r.step(ctx, p, func() (*browser.Page, error) { return r.browser.Load(ctx, p.URL) })
}

// step saves the page that act leads to, if any, and reports whether that is a
// good one. An address that is refused or broken is noted; an error ends the visit.
func (r *run) step(ctx context.Context, p saved.Page, act func() (*browser.Page, error)) (ok bool, err error) {
	if r.left() == 0 {
		return false, nil
	}
	var page *browser.Page
	err = r.outage.Do(ctx, func() (err error) {
		page, err = act()
		for _, failure := range r.browser.Failures() {
			if outage.Is(failure) {
				err = failure // the page lacks a part that the site would have served
			} else {
				r.note(p, failure)
			}
		}
		return err
	})
	refusal, _ := errors.AsType[*fetch.RefusedError](err)
	switch {
	case errors.As(err, new(*browser.ChallengeError)), errors.As(err, new(*browser.TollError)),
		refusal != nil && (refusal.Rule == fetch.RuleExcluded || refusal.Rule == fetch.RuleWait || refusal.Rule == fetch.RuleState):
		return false, r.stop(p, err)
	case errors.As(err, new(*browser.RequestError)):
		return false, nil
	case err != nil || page == nil:
		return false, err
	}

	p.URL, p.Via, p.Status, p.Title, p.HTML = page.URL, page.Via, page.Status, page.Title, page.HTML
	if p.Step == saved.Search {
		p.Requests = page.Requests
	}
	screenshot, shotErr := r.browser.Screenshot(ctx)
	if err := r.save(p, screenshot); err != nil {
		return false, err
	}
	if errors.Is(shotErr, context.DeadlineExceeded) && ctx.Err() == nil {
		r.Progress("%-7s no screenshot: the page draws nothing", p.Step)
	} else if shotErr != nil {
		return false, shotErr
	}
	if status := statusError(p.Status); status.blocks() {
		return false, r.stop(p, status)
	}
	return p.Status < http.StatusBadRequest, nil
}

// noteRefusedLinks notes the links that the bot may not follow. It asks only
// about the origin in the tab, whose robots.txt is at hand, so it sends nothing.
func (r *run) noteRefusedLinks(ctx context.Context) {
	here, err := url.Parse(r.record.Pages[0].URL)
	if err != nil {
		return
	}
	for _, link := range r.guide.Links() {
		u, err := url.Parse(link)
		if err != nil || u.Scheme != here.Scheme || u.Host != here.Host || r.checked[link] {
			continue
		}
		r.checked[link] = true
		if refusal, ok := errors.AsType[*fetch.RefusedError](r.visit.Check(ctx, u)); ok && refusal.Rule != fetch.RulePageLimit && refusal.Rule != fetch.RuleState {
			r.note(saved.Page{Step: saved.Link, URL: link}, refusal)
			r.guide.Tried(link)
		}
	}
}
