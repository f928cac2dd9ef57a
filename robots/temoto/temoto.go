// Package temoto reads robots.txt as github.com/temoto/robotstxt does, which is
// how colly and most Go crawlers read it.
//
// That reading allows URLs that RFC 9309 forbids, and the reverse. Use it to
// compare, or to keep the behaviour of a crawler that you are moving over.
package temoto

import (
	"bytes"
	"net/url"
	"time"

	"github.com/temoto/robotstxt"

	"github.com/botiquette/botiquette/robots"
)

// temoto cannot say how much it keeps. These estimates fit Shopify's file,
// where a wildcard rule's regular expression outweighs all else.
const (
	bytesPerByte     = 4
	bytesPerWildcard = 600
)

// Read is a [robots.Reader]. Its decisions carry no rule and no line, which
// temoto does not tell. A file that temoto rejects allows nothing.
func Read(body []byte, names []string, both bool) robots.Matcher {
	data, err := robotstxt.FromBytes(body)
	if err != nil {
		return &matcher{rejected: true}
	}
	m := &matcher{size: bytesPerByte*len(body) + bytesPerWildcard*(bytes.Count(body, []byte("*"))+bytes.Count(body, []byte("$")))}
	everyone := data.FindGroup("*")
	for _, name := range names {
		if g := data.FindGroup(name); g != everyone {
			m.groups = append(m.groups, group{name, g})
		}
	}
	if both || len(m.groups) == 0 {
		m.groups = append(m.groups, group{"*", everyone})
	}
	return m
}

type matcher struct {
	groups   []group
	rejected bool
	size     int
}

type group struct {
	name string
	*robotstxt.Group
}

func (m *matcher) Decide(u *url.URL) robots.Decision {
	if m.rejected {
		return robots.Decision{Note: "temoto/robotstxt rejects the file"}
	}
	const note = "as temoto/robotstxt reads the file"
	path := u.RequestURI()
	for _, g := range m.groups {
		if !g.Test(path) {
			return robots.Decision{Group: g.name, Note: note}
		}
	}
	return robots.Decision{Allowed: true, Group: m.groups[0].name, Note: note}
}

func (m *matcher) CrawlDelay() (longest time.Duration) {
	for _, g := range m.groups {
		longest = max(longest, g.CrawlDelay)
	}
	return longest
}

func (m *matcher) Size() int { return m.size }
