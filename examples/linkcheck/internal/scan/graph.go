package scan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/botiquette/botiquette/examples/linkcheck/internal/markup"
	"github.com/botiquette/botiquette/examples/linkcheck/internal/report"
	"github.com/botiquette/botiquette/fetch/crawl"
)

// A node is one address.
type node struct {
	report.Page // Got is copied into it when the scan ends

	ID        uint32 // its place in the graph, from one
	Canonical uint32 // the other node that it names as canonical, or zero
	Priority  int
	Trusted   bool // the owner named it, so it is no trap
	Done      bool
	Trail     trail
	Got       outcome
	Wanted    []wanted // fragments that it is not known to have
}

type wanted struct {
	Fragment string
	Doubtful bool // see [markup.Link]
	Ref      report.Ref
}

// identity is the same for all addresses of one page.
func (n *node) identity() uint32 { return cmp.Or(n.Canonical, n.ID) }

// graph is the addresses found so far and the links between them.
type graph struct {
	Nodes    []*node // in the order found
	Labels   []report.Label
	Progress Progress

	byURL    map[string]*node
	labelIDs map[report.Label]uint32
}

// index makes the maps, which are not saved.
func (g *graph) index() {
	g.byURL, g.labelIDs = map[string]*node{}, map[report.Label]uint32{}
	for _, n := range g.Nodes {
		g.byURL[n.URL] = n
	}
	for i, l := range g.Labels {
		g.labelIDs[l] = uint32(i)
	}
}

// node returns nil for zero.
func (g *graph) node(id uint32) *node {
	if id == 0 {
		return nil
	}
	return g.Nodes[id-1]
}

// unrequested is the outcome of each kind of address that cannot be asked for.
var unrequested = map[markup.Kind]outcome{
	markup.Other:    {Verdict: report.Skipped, Reason: "not a plain web address"},
	markup.ByScript: {Verdict: report.Skipped, Reason: "a script fills it in or takes the click"},
	markup.Invalid:  {Verdict: report.Broken, Reason: "not a valid address"},
}

// add returns the node of t, which it makes if it is new.
func (g *graph) add(t markup.Target) *node {
	n := g.byURL[t.URL]
	if n != nil {
		return n
	}
	n = &node{URL: t.URL, ID: uint32(len(g.Nodes) + 1)}
	g.Nodes, g.byURL[n.URL] = append(g.Nodes, n), n
	g.Progress.Found++
	if o, ok := unrequested[t.Kind]; ok {
		g.settle(n, o)
	}
	return n
}

// unqueued returns a request for each node past the first *queued that needs one, and counts them in.
func (g *graph) unqueued(queued *int) (requests []crawl.Request) {
	for _, n := range g.Nodes[*queued:] {
		if !n.Done {
			requests = append(requests, crawl.Request{URL: n.URL, Priority: n.Priority})
		}
	}
	*queued = len(g.Nodes)
	return requests
}

// settle gives n its outcome, and reports false if it had one already.
func (g *graph) settle(n *node, o outcome) bool {
	if n.Done {
		return false
	}
	n.Got, n.Done = o, true
	g.Progress.Done++
	if o.Verdict == report.Broken {
		g.Progress.Broken++
	}
	n.Wanted = slices.Clone(slices.DeleteFunc(n.Wanted, func(w wanted) bool { return o.Anchors.Has(w.Fragment) }))
	return true
}

// addLinks returns the nodes that are new.
func (g *graph) addLinks(from *node, links []markup.Link) []*node {
	before := len(g.Nodes)
	for _, link := range links {
		to := g.add(link.Target)
		ref := report.Ref{From: from.ID, Label: g.label(to, report.Label{Element: link.Element, Text: link.Text})}
		if to != from || link.Fragment == "" {
			to.Refs.Add(ref)
		}
		if link.StrayPercent != "" {
			n := g.add(markup.Target{URL: link.StrayPercent})
			n.Refs.Add(ref)
			g.settle(n, outcome{Verdict: report.Unverified, Lasting: true, Reason: "many servers reject a % that starts no escape; write it as %25"})
		}
		if link.Fragment != "" && !to.Got.Anchors.Has(link.Fragment) {
			to.Wanted = append(to.Wanted, wanted{link.Fragment, link.Doubtful, ref})
		}
	}
	return g.Nodes[before:]
}

// label returns the ID of a link's label. Most links to a page read the same as the one before.
func (g *graph) label(to *node, l report.Label) uint32 {
	if last := to.Refs.Last.Label; to.Refs.Len > 0 && g.Labels[last] == l {
		return last
	}
	id, ok := g.labelIDs[l]
	if !ok {
		id = uint32(len(g.Labels))
		g.Labels, g.labelIDs[l] = append(g.Labels, l), id
	}
	return id
}

// report uses the graph up, and lets go of each node once it is copied, so that a large
// store is not in memory twice. Its order does not depend on which answer came first.
func (g *graph) report() *report.Report {
	g.byURL, g.labelIDs = nil, nil
	slices.SortFunc(g.Nodes, func(a, b *node) int { return strings.Compare(a.URL, b.URL) })
	place := make([]uint32, len(g.Nodes)+1)
	for i, n := range g.Nodes {
		place[n.ID] = uint32(i)
	}
	r := &report.Report{Pages: make([]report.Page, len(g.Nodes)), Labels: g.Labels}
	anchors := make([]markup.Anchors, len(r.Pages))
	r.HasAnchor = func(address string) bool {
		address, fragment, _ := strings.Cut(address, "#")
		i, found := r.Index(address)
		return found && anchors[i].Has(fragment)
	}
	var refs []report.Ref
	for i, n := range g.Nodes {
		refs = refs[:0]
		for ref := range n.Refs.All() {
			refs = append(refs, report.Ref{From: place[ref.From], Label: ref.Label})
		}
		slices.SortFunc(refs, func(a, b report.Ref) int {
			if a.From != b.From {
				return cmp.Compare(a.From, b.From)
			}
			x, y := g.Labels[a.Label], g.Labels[b.Label]
			return cmp.Or(strings.Compare(x.Element, y.Element), strings.Compare(x.Text, y.Text))
		})
		n.Refs = report.Refs{Packed: n.Refs.Packed[:0]}
		for _, ref := range slices.Compact(refs) {
			n.Refs.Add(ref)
		}
		n.Status, n.Verdict, n.Reason = n.Got.Status, n.Got.Verdict, n.Got.Reason
		if n.Got.HasAnchors {
			anchors[i] = n.Got.Anchors
		}
		r.Pages[i], g.Nodes[i] = n.Page, nil
	}
	return r
}
