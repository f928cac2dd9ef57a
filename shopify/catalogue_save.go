package shopify

import (
	"cmp"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	saveVersion = 1
	// defaultResume is how long a pass can be continued if the feed has no every.
	defaultResume = time.Hour
)

// progress is how far a pass has come. As JSON it is what Save returns.
type progress struct {
	Version  int      `json:"version"`
	Origins  []string `json:"origins"` // where the requests went, and the primary origin
	PageSize int      `json:"page_size"`
	Listings bool     `json:"listings"` // Read has the products, as in a pass by Snapshot
	Done     bool     `json:"done"`     // there is nothing more to ask for

	Read  Snapshot             `json:"read"`
	Bytes int                  `json:"bytes"` // that Read takes, roughly
	Seen  map[int64]bool       `json:"seen"`
	Count int                  `json:"count"` // of pages with products
	Pages map[string]savedPage `json:"pages"` // those with an ETag, by path and query

	Feed        feedProgress `json:"feed"`
	Collections []string     `json:"collections,omitzero"` // the handles still to read
}

// feedProgress is how far a pass has come in one feed.
type feedProgress struct {
	Path     string  `json:"path"`
	Pages    int     `json:"pages"`
	Products int     `json:"products"`
	Longest  int     `json:"longest"` // the most products on one page
	Last     []int64 `json:"last"`    // the products on the latest page
}

type savedPage struct {
	ETag string  `json:"etag"`
	IDs  []int64 `json:"ids"`
}

// Save returns the state of the latest pass, for [Catalogue.Resume] in this
// process or another. It is versioned JSON, about as large as the snapshot. It is
// nil if there is nothing to continue and the store sent no ETags.
func (c *Catalogue) Save() []byte {
	p := c.pass
	if p.Count == 0 && !p.Done {
		p = c.earlier // the pass failed before its first page
	}
	if p.Count == 0 || p.Done && len(p.Pages) == 0 {
		return nil
	}
	if p.Done {
		p.Seen, p.Collections = nil, nil
	}
	if !c.resume && p.Read.Time.Equal(c.pass.Read.Time) {
		p.Origins = []string{c.store.origin, c.store.primary}
	}
	// Only a time outside the years 0 to 9999 can fail, and no feed decodes to one.
	data, _ := json.Marshal(p, forgiving)
	return data
}

// Resume gives the next pass what [Catalogue.Save] returned. Until
// [Catalogue.ResumeBy], an unfinished pass goes on at its next page. Otherwise
// the pass starts afresh, and [Catalogue.Snapshot] asks for each page with its
// saved ETag. Empty data, or that of another store, has no effect.
func (c *Catalogue) Resume(saved []byte) error {
	if len(saved) == 0 {
		return nil
	}
	var p progress
	err := decodeJSON(saved, &p)
	if p.Version > saveVersion {
		return fmt.Errorf("shopify: the saved read has version %d; this release reads version %d", p.Version, saveVersion)
	}
	if err = cmp.Or(err, p.check()); err != nil {
		return fmt.Errorf("shopify: the saved read is damaged: %w", err)
	}
	if slices.Contains(p.Origins, c.store.origin) {
		c.pass, c.resume = p, true
	}
	return nil
}

// check refuses a saved pass that would give a wrong snapshot or ask for another path.
func (p *progress) check() error {
	if p.Version != saveVersion || p.PageSize < 1 || p.Feed.Pages < 0 || p.Seen == nil || p.Pages == nil || p.Read.Products == nil ||
		!feedPath.MatchString(p.Feed.Path) || p.Listings && !p.Done && len(p.Seen) != len(p.Read.Products) {
		return errors.New("a field is missing or wrong")
	}
	for _, page := range p.Pages {
		for _, id := range page.IDs {
			if _, ok := p.Read.Products[id]; !ok {
				return fmt.Errorf("product %d is missing", id)
			}
		}
	}
	return nil
}

// ResumeBy returns until when the latest pass can be continued: its start plus
// the policy's every for /products.json, or an hour if that has none. Later, its
// first pages are out of date. It is zero if there is nothing to continue.
func (c *Catalogue) ResumeBy() time.Time {
	rule, _ := c.store.client.rule(rootFeed)
	until := c.pass.Read.Time.Add(cmp.Or(rule.Every, defaultResume))
	if c.pass.Done || c.pass.Count == 0 || !time.Now().Before(until) {
		return time.Time{}
	}
	return until
}

// begin continues the resumed pass if it can, and else starts a new one.
func (c *Catalogue) begin(listings bool) {
	size := MaxPageSize
	if c.PageSize > 0 {
		size = min(c.PageSize, size)
	}
	continues := c.resume && !c.ResumeBy().IsZero() && c.pass.PageSize == size && c.pass.Listings == listings
	if c.resume = false; continues {
		return
	}
	if !listings {
		c.earlier = progress{} // a 304 has no products to yield
	} else if c.pass.Count > 0 {
		c.earlier = c.pass
	}
	c.pass = progress{
		Version: saveVersion, Origins: []string{c.store.origin}, PageSize: size, Listings: listings,
		Read: Snapshot{Time: time.Now(), Published: c.store.published, Products: map[int64]Listing{}},
		Seen: map[int64]bool{}, Pages: map[string]savedPage{}, Feed: feedProgress{Path: rootFeed},
	}
}
