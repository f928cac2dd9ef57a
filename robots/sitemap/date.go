package sitemap

import (
	"net/mail"
	"strings"
	"time"
)

// layouts are the W3C's forms of a date, and the slips in them that leave no
// doubt. Fractions of a second need no layout of their own.
var layouts = []string{
	time.RFC3339, "2006-1-2", "2006-1-2T15:04:05", "2006-1-2T15:04Z07:00", "2006-1-2T15:04",
	"2006-1-2T15:04:05Z0700", "2006-1-2T15:04:05Z07", "2006-1-2T15:04:05 Z07:00", "2006-1-2T15:04:05 Z0700",
	"2006-1-2T15:04:05 UTC", "2006-1-2Z07:00", "2006-01", "2006", "20060102",
}

var inWords = []string{"2 January 2006", "2 Jan 2006", "2-Jan-2006", "January 2, 2006", "Jan 2, 2006"}

// zones gives the names in RFC 822 their offsets, which Go would take to be zero.
var zones = strings.NewReplacer(
	" EST", " -0500", " EDT", " -0400", " CST", " -0600", " CDT", " -0500",
	" MST", " -0700", " MDT", " -0600", " PST", " -0800", " PDT", " -0700",
)

// parseDate reads a sitemap's or a feed's date, or returns the zero time. It
// does not guess whether 01/02/2026 is in January.
func parseDate(s string) time.Time {
	if s = strings.TrimSpace(s); s == "" {
		return time.Time{}
	}
	w3c := strings.Replace(strings.ReplaceAll(strings.ToUpper(s), "/", "-"), " ", "T", 1)
	for _, layout := range layouts {
		if t, err := time.Parse(layout, w3c); err == nil {
			return t
		}
	}
	for _, layout := range inWords {
		if t, err := time.Parse(layout, s); err == nil {
			return t
		}
	}
	t, _ := mail.ParseDate(zones.Replace(s)) // RSS has the dates of e-mail
	return t
}
