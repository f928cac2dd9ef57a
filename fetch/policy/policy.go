// Package policy holds a bot's promises as one value.
package policy

import (
	"net/netip"
	"time"
)

// A Policy is what a bot promises to the sites that it reads. Name, URL and
// Allow are required; every other field takes the polite value when it is zero.
type Policy struct {
	Name           string
	Version        string
	URL            string
	Contact        string
	Purpose        string
	FormerNames    []string
	UserAgent      Style
	SignatureAgent string
	Signature      Signature
	Egress         map[string][]netip.Prefix // by region; "" for a plain list
	Services       int
	Data           string
	Methods        []string
	Allow          []Rule
	Deny           []string
	Never          []Area
	Robots         Robots
	Pace           Pace
	MaxWait        time.Duration
	Retries        int
	Timeout        time.Duration
	MaxBody        int64
}

// A Style is a way to write the User-Agent header.
type Style string

// The styles of User-Agent.
const (
	Plain      Style = "plain"
	Compatible Style = "compatible"
	Browser    Style = "browser"
)

// Signature says how requests are signed.
type Signature struct {
	Form  string   // "string" (the default), "dictionary" or "directory": see signing.Form
	Cover []string // "@method", "@path"
}

// A Rule allows the paths that match a pattern.
type Rule struct {
	Path           string
	Every          time.Duration
	PagedBy        string
	AfterFailureOf string
	Why            string
}

// An Area is a part of a storefront that a bot can promise to stay out of.
type Area string

// The areas of a storefront.
const (
	Cart     Area = "cart"
	Checkout Area = "checkout"
	Account  Area = "account"
)

// Robots says how robots.txt is read.
type Robots struct {
	Refresh       time.Duration
	PerVisit      bool // refresh: visit
	BothGroups    bool // groups: both
	AllowWithheld bool // withheld: allow
	MaxCrawlDelay time.Duration
}

// Pace says how fast requests leave.
type Pace struct {
	Host   Limit
	Global Limit // zero: none
	Assets Limit
}

// A Limit is a rate with a burst and a number of requests in flight.
type Limit struct {
	Every      time.Duration
	Burst      int
	Concurrent int
	Jitter     time.Duration
}
