package audit

import (
	"cmp"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/botiquette/botiquette/fetch/policy"
	"github.com/botiquette/botiquette/internal/canon"
	"github.com/botiquette/botiquette/internal/challenge"
	"github.com/botiquette/botiquette/robots"
)

// A Record is one request as a site saw it. Time, Method, Target and UserAgent
// are required; the more of the rest is known, the more is judged.
type Record struct {
	Place

	// Time is when the request arrived. If End is zero, it may be any moment
	// from the arrival to the end of the reply.
	Time time.Time
	// Answered is when the status was sent. Zero means some moment before End.
	Answered time.Time
	// End is when the reply ended.
	End time.Time
	// Precision is how much later than stated the times may be: a second for a
	// combined log. Zero means that they come from the bot's own clock.
	Precision time.Duration

	Addr      netip.Addr // of the connection
	Forwarded string     // X-Forwarded-For, which is believed as far as Options.Proxies says
	Method    string
	Scheme    string // empty if unknown: the record may then be of any origin that shares the log
	Host      string // with its port, if known
	Target    string // the path and query, as received
	UserAgent string
	Referer   string
	Header    http.Header // nil if unknown

	Status      int         // zero if there was no answer
	ReplyHeader http.Header // nil if unknown
	Body        []byte      // of a robots.txt or an error page; nil if unknown
	Cut         bool        // the reply broke off

	series     string // the log, across its rotations
	afterGap   bool   // records of the series are missing just before it
	chunked    bool   // the series is a format's, not a file's
	rewritten  bool   // Host or Target may not be spelt as it was sent
	sharedName bool   // Host is the server's name, which several hosts may share

	// A log may hold some headers and not others.
	sent                                                           headers
	hidesForwarded, hidesSignature, hidesLocation, hidesRetryAfter bool
}

// headers are those of a request that the audit reads. A map for each line of a
// log would cost too much.
type headers struct{ accept, dest, signature, input, agent string }

func headersOf(h http.Header) headers {
	return headers{
		accept: h.Get("Accept"), dest: h.Get("Sec-Fetch-Dest"), agent: h.Get("Signature-Agent"),
		signature: strings.Join(h["Signature"], ","), input: strings.Join(h["Signature-Input"], ","),
	}
}

// header returns all that is known of the request's headers.
func (r *Record) header() http.Header {
	if r.Header != nil {
		return r.Header
	}
	h := &r.sent
	return http.Header{"Accept": {h.accept}, "Sec-Fetch-Dest": {h.dest}, "Signature": {h.signature}, "Signature-Input": {h.input}, "Signature-Agent": {h.agent}}
}

// A Place says where a record was read.
type Place struct {
	Source string `json:"source"`
	Line   int    `json:"line"`
	Text   string `json:"text"`
}

func (p Place) printable() Place { return Place{printable(p.Source), p.Line, printable(p.Text)} }

func (r *Record) address() string {
	if r.Scheme == "" {
		return r.Host + r.Target
	}
	return r.Scheme + "://" + r.Host + r.Target
}

func (r *Record) redirected() bool {
	return r.Status/100 == 3 && r.Status != http.StatusNotModified
}

func (r *Record) challenged() bool {
	return challenge.Detect(r.Status, r.ReplyHeader, r.Body) != ""
}

// A request is a record of the bot's, with what the audit has made of it.
type request struct {
	Record
	log      *series
	gapUntil time.Time // the end of a gap in the log just before it
	rank     int       // orders requests of the same time

	url    *url.URL // canonical
	host   *host
	origin *origin
	key    originKey
	role   role
	rule   policy.Rule   // that allows it, if any
	delay  time.Duration // the Crawl-delay that binds it

	// alias says that the request may have gone to another name of the site,
	// one that only redirects, which the log does not tell apart.
	alias bool

	mayBeAgreed bool // the limit being judged may not be the one that binds it
	cached      bool // it came through a proxy or CDN, which may have answered others itself

	doubts   []*doubt // the excuses that it needed
	breached bool
}

// aliases is how many origins may share a log with the one that they redirect
// to: http and https, with and without www.
const aliases = 3

// An originKey names what one robots.txt governs, as far as the log shows it.
type originKey struct{ scheme, host string }

func keyOf(u *url.URL) originKey { return originKey{u.Scheme, u.Host} }

// unknownHost stands in the URL of a record that names no host.
const unknownHost = "site.invalid"

// locate finds the request's URL, host and origin.
func (a *Auditor) locate(r *request) error {
	u, err := url.ParseRequestURI(r.Target)
	if err != nil {
		return err
	}
	authority := cmp.Or(u.Host, r.Host, a.opts.Site)
	u.Scheme, u.Host = cmp.Or(r.Scheme, "https"), cmp.Or(authority, unknownHost)
	if r.url, err = canon.URL(u); err != nil {
		return err
	}

	name := r.url.Hostname()
	r.key = originKey{r.Scheme, r.url.Host}
	if authority == "" {
		a.unseen.host++
		name = r.series
		r.key.host = name
	}
	r.host = a.hosts.at(name, r.Time, robots.MaxRefresh)
	r.host.requests++
	r.sharedName = (r.sharedName || r.Host == "") && a.opts.Site == ""
	if r.host.requests == 1 {
		a.setLimits(r.host, strings.Clone(name), authority != "")
	}
	r.origin = a.origins.at(r.key, r.Time, 2*robots.MaxRefresh)
	return nil
}

// location returns the canonical target of a redirect. If the record holds the
// reply's headers, known is true, and a nil URL means that nobody could follow it.
func (r *request) location() (u *url.URL, known bool) {
	if r.hidesLocation {
		return nil, false
	}
	u, err := canon.Resolve(r.url, r.ReplyHeader.Get("Location"))
	if err != nil {
		return nil, true
	}
	u, _ = canon.URL(u)
	return u, true
}

func (r *request) endsInRobots() bool { return strings.HasSuffix(r.url.Path, "robots.txt") }

// blur is how far apart two of r's log's times may be from the truth.
func (a *Auditor) blur(r *request) time.Duration {
	return a.opts.Tolerance + max(r.Precision-1, 0)
}

// lag is how long after it left the bot r may have been stamped.
func (a *Auditor) lag(r *request) time.Duration {
	if r.Precision == 0 && !r.End.IsZero() {
		return a.blur(r)
	}
	return a.blur(r) + a.longest
}

// patience is how long after a reply the request that it leads to may come.
func (a *Auditor) patience() time.Duration { return a.policy.MaxWait + 2*a.longest }
