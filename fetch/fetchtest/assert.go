package fetchtest

import (
	"crypto/ed25519"
	"net/http"
	"testing"
	"time"

	"github.com/botiquette/botiquette/fetch/audit"
	"github.com/botiquette/botiquette/fetch/policy"
	"github.com/botiquette/botiquette/signing"
)

const (
	// realTolerance is how far a busy machine may move an arrival.
	realTolerance = 250 * time.Millisecond
	// maxShown bounds the requests that a failure prints.
	maxShown = 100
)

// Assert fails the test unless all that the sites have received keeps p: its
// paths, methods, pace, revisits and fallbacks, the robots.txt that was served,
// pauses, the User-Agent and signatures. Given keys, signatures must verify with
// one of them. It also fails if nothing was received.
//
// Under [testing/synctest] times must be exact. On a real clock an arrival may
// be 250 ms early; [Log.Assert] takes another tolerance.
func (w *Web) Assert(p policy.Policy, keys ...*signing.Key) bool {
	w.t.Helper()
	opts := audit.Options{Keys: publicKeys(keys)}
	if !inBubble() {
		opts.Tolerance = realTolerance
	}
	return w.Log().Assert(w.t, p, opts)
}

// Assert is like [Web.Assert] for part of a log, or with other options.
func (l Log) Assert(t testing.TB, p policy.Policy, opts audit.Options) bool {
	t.Helper()
	report, err := l.Audit(p, opts)
	switch {
	case err != nil:
		t.Errorf("fetchtest: %v", err)
	case len(l) == 0:
		t.Errorf("fetchtest: the sites received no request")
	case !report.Passed():
		report.Notes = nil
		t.Errorf("fetchtest: the sites received:\n%s\n%s", l[:min(len(l), maxShown)], report)
	default:
		return true
	}
	return false
}

// Audit judges the log as all that the bot ever sent. Use it to see a breach
// caught: the report's Kinds are those that were found.
func (l Log) Audit(p policy.Policy, opts audit.Options) (*audit.Report, error) {
	opts.Whole = true
	auditor, err := audit.New(p, opts)
	if err != nil {
		return nil, err
	}
	for _, r := range l {
		auditor.Add(r.Record())
	}
	return auditor.Report(), nil
}

// Watch judges each later request as it ends and keeps it out of [Web.Log], for
// runs too long to hold in memory. Call the result once, when the bot is done.
func (w *Web) Watch(p policy.Policy, opts audit.Options) (report func() *audit.Report) {
	w.t.Helper()
	opts.Whole = true
	auditor, err := audit.New(p, opts)
	if err != nil {
		w.t.Fatalf("fetchtest: %v", err)
	}
	w.Stream(func(r Request) { auditor.Add(r.Record()) })
	return func() *audit.Report {
		w.mu.Lock()
		defer w.mu.Unlock()
		return auditor.Report()
	}
}

// Record returns the request for an [audit.Auditor]. It has no address, since
// no test runs from a bot's egress.
func (r Request) Record() audit.Record {
	record := audit.Record{
		Source: "request", Line: r.N,
		Time: r.Start, Answered: r.Answered, End: r.End,
		Method: r.Method, Scheme: r.URL.Scheme, Host: r.URL.Host, Target: r.URL.RequestURI(),
		UserAgent: r.Header.Get("User-Agent"), Referer: r.Header.Get("Referer"), Header: r.Header,
		Status: r.Status, ReplyHeader: r.ReplyHeader, Body: r.Body, Cut: r.Cut,
	}
	if r.End.IsZero() {
		record.End = time.Now()
	} else if r.Body == nil {
		record.Body = []byte{}
	}
	if r.ReplyHeader == nil {
		record.ReplyHeader = http.Header{}
	}
	return record
}

func publicKeys(keys []*signing.Key) []ed25519.PublicKey {
	var public []ed25519.PublicKey
	for _, key := range keys {
		if key != nil {
			public = append(public, key.Public())
		}
	}
	return public
}

// inBubble reports whether the clock is that of [testing/synctest], which alone
// has no monotonic reading.
func inBubble() bool {
	now := time.Now()
	return now.String() == now.Round(0).String()
}
