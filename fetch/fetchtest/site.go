// Package fetchtest tests a bot from the side of the sites that it reads.
//
// Declare fake [Sites] as data, serve them with [New], point the bot at
// [Web.Transport], and read what arrived from [Web.Log]. Sites are served in
// memory, so under [testing/synctest] a week at the bot's real pace takes
// milliseconds. [Listen] serves the same sites on loopback sockets, for
// browsers and other processes.
//
// [Web.Assert] holds all that arrived against a policy, and [Conformance] tries
// any client against the faults that crawlers are known to have.
package fetchtest

import (
	"cmp"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// Sites maps names to sites. A request goes to the first of these names that
// exists: its origin ("https://shop.example"), its host and port
// ("shop.example:8080"), its host ("shop.example"), or "*". Without one the
// connection is dropped.
type Sites map[string]Site

// A Site maps paths to what answers there: a [Page], a fault such as
// [Throttled], or any handler. A request goes to the first of these keys that
// exists: its path and query ("/products.json?page=2"), its path, or the
// longest prefix of its path written with a star ("/products/*", "/*").
// Anything else is a 404, and so is a /robots.txt that has no key of its own.
type Site map[string]http.Handler

// ServeHTTP lets a site run under any server, with no log.
func (s Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.handler(r.URL).ServeHTTP(w, r)
}

func (s Site) handler(u *url.URL) http.Handler {
	for _, key := range []string{u.RequestURI(), u.EscapedPath(), u.Path} {
		if h := s[key]; h != nil {
			return h
		}
	}
	for i := len(u.Path); i >= 0 && u.Path != "/robots.txt"; i-- {
		if h := s[u.Path[:i]+"*"]; h != nil {
			return h
		}
	}
	return Status(http.StatusNotFound)
}

// nameOf returns the key in s that serves u.
func (s Sites) nameOf(u *url.URL) (string, bool) {
	host := strings.ToLower(u.Host)
	for _, name := range []string{u.Scheme + "://" + host, host, strings.ToLower(u.Hostname()), "*"} {
		if _, ok := s[name]; ok {
			return name, true
		}
	}
	return "", false
}

// A Page is a fixed reply. The zero value is an empty 200.
type Page struct {
	Status int
	Header http.Header
	Body   string
}

// ServeHTTP writes the page.
func (p Page) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	for name, values := range p.Header {
		for _, v := range values {
			w.Header().Add(name, v)
		}
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(p.Body)))
	w.WriteHeader(cmp.Or(p.Status, http.StatusOK))
	_, _ = io.WriteString(w, p.Body) // the log notes a failed write
}

// With returns a copy of p with one more header.
func (p Page) With(name, value string) Page {
	if p.Header = p.Header.Clone(); p.Header == nil {
		p.Header = http.Header{}
	}
	p.Header.Set(name, value)
	return p
}

// Text returns a plain-text page of these lines, such as a robots.txt.
func Text(lines ...string) Page {
	return Page{Body: strings.Join(lines, "\n")}.With("Content-Type", "text/plain; charset=utf-8")
}

// HTML returns an HTML page.
func HTML(body string) Page {
	return Page{Body: body}.With("Content-Type", "text/html; charset=utf-8")
}

// JSON returns a JSON page.
func JSON(body string) Page {
	return Page{Body: body}.With("Content-Type", "application/json")
}

// XML returns an XML page, such as a sitemap.
func XML(body string) Page {
	return Page{Body: body}.With("Content-Type", "application/xml")
}

// Status returns an empty page with that status.
func Status(code int) Page { return Page{Status: code} }

// Redirect returns a 302 to a URL or a path.
func Redirect(to string) Page { return Status(http.StatusFound).With("Location", to) }
