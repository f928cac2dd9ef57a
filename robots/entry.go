package robots

import (
	"context"
	"net/url"
	"strings"
	"time"

	"github.com/botiquette/botiquette/internal/layer"
)

const (
	robotsPath = "/robots.txt"

	// entryOverhead is what an entry takes beside its text and rules: the
	// structs, the list node and the map slot.
	entryOverhead = 512

	// The pause after a failure doubles from the first to the last. A
	// Retry-After header can ask for more.
	firstPause = time.Minute
	lastPause  = time.Hour
)

// An origin is what one robots.txt governs: a scheme, a host and a port, in
// canonical spelling.
type origin struct {
	Scheme string `json:"scheme"`
	Host   string `json:"host"` // with the port, unless that is the scheme's default
}

func (o origin) hostname() string { return (&url.URL{Host: o.Host}).Hostname() }

func (o origin) String() string { return o.Scheme + "://" + o.Host }

func (o origin) robotsURL() *url.URL {
	return &url.URL{Scheme: o.Scheme, Host: o.Host, Path: robotsPath}
}

// A kind is one of the things that asking for robots.txt can come to.
type kind string

const (
	kindFile        kind = "file"
	kindAbsent      kind = "absent"
	kindWithheld         = kind(Withheld)
	kindUnreachable      = kind(Unreachable)
	// kindMoved is a redirect to another origin's /robots.txt. The fetch ends
	// there, and whoever needs the rules asks the cache for that origin. So both
	// origins share one copy, and no fetch ever waits for another.
	kindMoved kind = "moved"
)

// An outcome is the part of a fetch's result that holds for any bot.
type outcome struct {
	Kind      kind    `json:"kind"`
	Status    int     `json:"status,omitzero"`
	Challenge string  `json:"challenge,omitzero"`
	Redirects int     `json:"redirects,omitzero"`
	MovedTo   *origin `json:"moved_to,omitzero"`
	Failures  int     `json:"failures,omitzero"` // in a row

	// The validators of the file, and the URL they came from if it is not the
	// origin's own /robots.txt.
	ETag         string `json:"etag,omitzero"`
	LastModified string `json:"last_modified,omitzero"`
	Source       string `json:"source,omitzero"`
}

// An entry is an outcome made ready for one bot. It does not change once it is
// in the cache.
type entry struct {
	outcome
	content
	err error

	// barred is the redirect that the caller who asked could not follow, though
	// others may. Such a failure is not shared, and binds only callers like that one.
	barred *url.URL

	left    time.Time     // when the first request left
	fetched time.Time     // when the last reply came
	pause   time.Duration // from fetched until a failure is tried again

	stamp   string    // of the State's record
	recheck time.Time // when to see whether the State still has that record
}

// content is what a bot keeps of a file. It is zero for any other outcome.
type content struct {
	rules    *Rules
	matcher  Matcher // the rules, or what Transport.Reader made of the file
	sitemaps string  // one a line
	text     *string // if the cache keeps it
}

// read gives e the content of body, and reports whether that is text.
func (t *Transport) read(e *entry, body []byte, key cacheKey) bool {
	names := t.Names
	if len(names) == 0 {
		names = []string{strings.TrimPrefix(key.names, t.names)}
	}
	f := Parse(body)
	rules := f.choose(names, t.BothGroups)
	e.content = content{rules: rules, matcher: rules, sitemaps: strings.Join(f.Sitemaps(), "\n")}
	if t.Reader != nil && !f.binary {
		e.matcher = t.Reader(body[:min(len(body), MaxSize)], names, t.BothGroups)
	}
	if t.cache.keepsText.Load() {
		e.text = new(string(body))
	}
	return !f.binary
}

// expires returns when e must be replaced.
func (t *Transport) expires(e *entry) time.Time {
	if e.Kind == kindUnreachable {
		return e.retry()
	}
	return e.left.Add(t.refresh())
}

// current reports whether e, which may be nil, has not expired.
func (t *Transport) current(e *entry, now time.Time) bool {
	return e != nil && before(now, t.expires(e))
}

// spares reports whether e, which may be nil, is another caller's failure that would not be this one's.
func (e *entry) spares(ctx context.Context) bool {
	if e == nil || e.barred == nil {
		return false
	}
	trip := layer.Current(ctx)
	return trip == nil || trip.CheckHop == nil || trip.CheckHop(&layer.Trip{URL: e.barred, ThirdParty: trip.ThirdParty}) == nil
}

// before goes by both of Go's clocks: the wall clock may be set back, and the
// monotonic one stops while the machine sleeps.
func before(now, end time.Time) bool { return now.Before(end) && now.Round(0).Before(end.Round(0)) }

func (e *entry) size() int {
	size := len(e.ETag) + len(e.LastModified) + len(e.Source) + len(e.sitemaps)
	if e.rules != nil {
		size += e.rules.Size()
	}
	if e.rules != nil && e.matcher != Matcher(e.rules) {
		size += e.matcher.Size()
	}
	if e.text != nil {
		size += len(*e.text)
	}
	if e.MovedTo != nil {
		size += len(e.MovedTo.Host)
	}
	if e.barred != nil {
		size += len(e.barred.String())
	}
	if e.err != nil {
		size += entryOverhead + len(e.err.Error())
	}
	return entryOverhead + size + size/8 // the allocator rounds sizes up
}

// fail turns e into a failure that follows the given number of others.
func (e *entry) fail(err error, earlier int, retryAfter time.Duration) {
	e.outcome = outcome{Kind: kindUnreachable, Status: e.Status, Failures: earlier + 1}
	e.content, e.err = content{}, err
	pause := min(firstPause<<min(earlier, 16), lastPause)
	e.fetched, e.pause = time.Now(), max(pause, min(retryAfter, MaxRefresh))
}

func (e *entry) retry() time.Time { return e.fetched.Add(e.pause) }

// failures returns how many fetches in a row had failed by e, which may be nil.
func (e *entry) failures() int {
	if e == nil || e.Kind != kindUnreachable {
		return 0
	}
	return e.Failures
}
