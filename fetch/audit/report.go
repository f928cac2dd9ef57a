package audit

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/botiquette/botiquette/internal/words"
)

const (
	// maxListed is how many breaches of one kind a report lists. It counts them all.
	maxListed = 100

	// strayLines is how many unreadable lines do no harm even to a short log.
	strayLines = 3

	maxListedUnreadable = 10
	reportVersion       = 1
)

// A Kind is a way to break a policy.
type Kind string

// The kinds of breach.
const (
	Path            Kind = "path"             // outside allow, or inside deny or never
	Method          Kind = "method"           // not among methods
	Pace            Kind = "pace"             // faster than a rate of pace
	Concurrency     Kind = "concurrency"      // more at once than pace allows
	CrawlDelay      Kind = "crawl-delay"      // faster than robots.txt asks
	Pause           Kind = "pause"            // before Retry-After is over, or at once after a 429, 430 or 503
	Revisit         Kind = "revisit"          // sooner than a rule's every
	Fallback        Kind = "fallback"         // without the failure that after_failure_of names
	RobotsUnread    Kind = "robots-unread"    // before robots.txt
	RobotsStale     Kind = "robots-stale"     // with a robots.txt older than refresh
	RobotsDisobeyed Kind = "robots-disobeyed" // against robots.txt, or though it was withheld or failed
	Use             Kind = "use"              // against the site's Content-Signal or Content-Usage
	Address         Kind = "address"          // from outside egress
	UserAgent       Kind = "user-agent"       // under another User-Agent than the policy's
	Signature       Kind = "signature"        // unsigned, expired, replayed or wrongly signed
)

// A Verdict is the outcome of an audit.
type Verdict string

// The verdicts.
const (
	Pass Verdict = "pass"
	Fail Verdict = "fail"
	// Inconclusive means that there was no breach, but that too much is in doubt
	// or unreadable for a pass, or that the log holds none of the bot's requests.
	Inconclusive Verdict = "inconclusive"
)

// A Report holds the findings of an audit. Text from logs is made printable.
type Report struct {
	Version int     `json:"version"` // of the JSON form
	Bot     string  `json:"bot"`
	Verdict Verdict `json:"verdict"`

	Lines      int `json:"lines"`      // that were not blank
	Requests   int `json:"requests"`   // of the bot's
	Assets     int `json:"assets"`     // among Requests
	InDoubt    int `json:"in_doubt"`   // requests that look like breaches, and may have an excuse; see Notes
	Others     int `json:"others"`     // other clients' requests, and the server's own messages
	Unreadable int `json:"unreadable"` // lines in no known format

	// From and To are the times of the first and last request under the bot's name.
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to,omitzero"`

	Counts          map[Kind]int     `json:"counts"`
	Breaches        []Breach         `json:"breaches"`         // the first 100 of each kind, in order of time
	UnreadableLines []UnreadableLine `json:"unreadable_lines"` // the first few
	Notes           []string         `json:"notes"`            // what the records could not show
	Unsettled       []string         `json:"unsettled"`        // what rules out a pass besides breaches, each with what would settle it

	page          string // of the bot
	timeline      timeline
	messages      int  // lines that are the server's own
	unreadableOwn int  // unreadable lines that name the bot
	rulesUnknown  bool // some request came under a robots.txt whose text is not known
}

// A Breach is a request that breaks the policy.
type Breach struct {
	Kind    Kind      `json:"kind"`
	Time    time.Time `json:"time"`
	Request string    `json:"request"` // its method and address
	Detail  string    `json:"detail"`
	Place
}

func (b Breach) String() string {
	return fmt.Sprintf("%s:%d: %s: %s: %s", b.Source, b.Line, b.Kind, b.Request, b.Detail)
}

// An UnreadableLine is a line that was not judged.
type UnreadableLine struct {
	Reason string `json:"reason"`
	Place
}

// Passed reports whether the verdict is [Pass].
func (r *Report) Passed() bool { return r.Verdict == Pass }

// Kinds returns the kinds of breach that were found, sorted.
func (r *Report) Kinds() []Kind { return slices.Sorted(maps.Keys(r.Counts)) }

func (r *Report) cover(t time.Time) {
	if r.From.IsZero() || t.Before(r.From) {
		r.From = t
	}
	r.To = later(r.To, t)
}

// finish returns a copy with the verdict and the notes.
func (r *Report) finish(notes, unsettled []string) *Report {
	if r.unreadableOwn > 0 {
		unsettled = append(unsettled, fmt.Sprintf("%s is named in %s that could not be read. Give the format with --log-format.", r.Bot, words.Count(r.unreadableOwn, "line")))
	} else if r.Unreadable > max(strayLines, r.Lines/10) {
		unsettled = append(unsettled, fmt.Sprintf("%d of %d lines could not be read. Give the format with --log-format, and log the User-Agent.", r.Unreadable, r.Lines))
	}
	done := *r
	done.Counts, done.Breaches, done.Notes, done.Unsettled = maps.Clone(r.Counts), slices.Clone(r.Breaches), notes, unsettled
	done.timeline.bars = slices.Clone(r.timeline.bars)
	switch {
	case len(r.Counts) > 0:
		done.Verdict = Fail
	case r.Requests == 0, len(unsettled) > 0:
		done.Verdict = Inconclusive
	default:
		done.Verdict = Pass
	}
	return &done
}

// WriteJSON writes the report as one indented JSON object.
func (r *Report) WriteJSON(w io.Writer) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.WithIndent("  ")), r, json.Deterministic(true))
}

// String returns the report for a person: each breach with its log line, what
// could not be judged, and the verdict last.
func (r *Report) String() string {
	var breaches, unreadable strings.Builder
	for _, b := range r.Breaches {
		if fmt.Fprintln(&breaches, b); b.Text != "" {
			fmt.Fprintf(&breaches, "    %s\n", b.Text)
		}
	}
	for _, kind := range r.Kinds() {
		if more := r.Counts[kind] - maxListed; more > 0 {
			fmt.Fprintf(&breaches, "... and %d more of the kind %s\n", more, kind)
		}
	}
	for _, u := range r.UnreadableLines {
		fmt.Fprintf(&unreadable, "%s:%d: unreadable: %s\n    %s\n", u.Source, u.Line, u.Reason, u.Text)
	}
	if more := r.Unreadable - len(r.UnreadableLines); more > 0 {
		fmt.Fprintf(&unreadable, "... and %d more unreadable\n", more)
	}
	sections := []string{
		breaches.String(), unreadable.String(), list("What the log cannot show", r.Notes), list("Too much in doubt for a pass", r.Unsettled),
		fmt.Sprintf("Read %s: %d of %s, %d of others, %d unreadable.\n%s: %s\n",
			words.Count(r.Lines, "line"), r.Requests, r.Bot, r.Others, r.Unreadable, strings.ToUpper(string(r.Verdict)), r.summary()),
	}
	return strings.Join(slices.DeleteFunc(sections, func(s string) bool { return s == "" }), "\n")
}

func list(title string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return title + ":\n  - " + strings.Join(items, "\n  - ") + "\n"
}

func (r *Report) summary() string {
	switch {
	case len(r.Counts) == 1 && r.Counts[Address] > 0:
		return fmt.Sprintf("%s used the name %s from an address that is not the bot's.", words.Count(r.Counts[Address], "request"), r.Bot)
	case r.Verdict == Fail:
		var counts []string
		for _, kind := range r.Kinds() {
			counts = append(counts, fmt.Sprintf("%s %d", kind, r.Counts[kind]))
		}
		return "the policy of " + r.Bot + " was broken: " + strings.Join(counts, ", ") + "."
	case r.Requests == 0 && r.unreadableOwn == 0 && r.InDoubt == 0:
		return "the log holds no request of " + r.Bot + "."
	case r.Verdict == Inconclusive:
		return "no breach is proved, but the log does not clear " + r.Bot + " either."
	}
	s := fmt.Sprintf("no breach in %s from %s to %s UTC.", words.Count(r.Requests, "request"), utc(r.From), utc(r.To))
	if r.InDoubt > 0 {
		s += fmt.Sprintf(" In doubt: %d, see above.", r.InDoubt)
	}
	if r.rulesUnknown {
		s += " The rules of robots.txt were not judged."
	}
	return s
}
