// Package loose reads dates, units of time and address ranges as people write them.
package loose

import (
	"net/mail"
	"regexp"
	"strings"
	"time"
)

// layouts are the W3C's forms of a date, and the slips in them that leave no
// doubt. Fractions of a second need no layout of their own.
var layouts = []string{
	time.RFC3339, "2006-1-2", "2006-1-2T15:04:05", "2006-1-2T15:04", "2006-1-2T15:04:05 Z0700 MST",
	"2006-1-2Z07:00", "2006-01", "2006", "20060102", "20060102T150405Z0700",
}

// inWords are HTTP's dates, those that JavaScript and date(1) print, and days.
var inWords = []string{
	"Mon, 2 Jan 2006 15:04:05", "Mon, 2 Jan 2006 15:04", "Monday, 2 Jan 2006 15:04:05", "Mon, 2 January 2006 15:04:05",
	"Monday, 2-Jan-06 15:04:05", "Monday, 2-Jan-2006 15:04:05", "Mon, 2-Jan-2006 15:04:05", "2 Jan 2006 15:04:05",
	time.ANSIC, "Mon Jan 2 2006 15:04:05", "2 January 2006", "2 Jan 2006", "2-Jan-2006", "January 2, 2006", "Jan 2, 2006",
}

// zoned splits a date into what ends with the time of day, the zone's sign, hours
// and minutes, and a year after those.
var zoned = regexp.MustCompile(`^(.*?\d:\d\d(?::\d\d)?(?:[.,]\d+)?) ?(?i:GMT|UTC|Z)?(?: ?([+-])([01]?\d):?([0-5]\d)?)?( \d{4})?$`)

// zones gives the names in RFC 822 their offsets, which Go would take to be zero.
var zones = strings.NewReplacer(
	" EST", " -0500", " EDT", " -0400", " CST", " -0600", " CDT", " -0500",
	" MST", " -0700", " MDT", " -0600", " PST", " -0800", " PDT", " -0700",
)

// Date reads a date, which is in UTC if it names no zone, or returns the zero time.
// It does not guess whether 01/02/2026 is in January.
func Date(s string) time.Time {
	if i := strings.IndexAny(s, "(["); i >= 0 {
		s = s[:i] // a zone's name may follow
	}
	if s = strings.TrimSpace(s); s == "" {
		return time.Time{}
	}
	if t, ok := parse(s, nil, time.UTC); ok {
		return t
	}
	s = zones.Replace(s)
	local, zone := s, time.UTC
	if m := zoned.FindStringSubmatch(s); m != nil {
		local = m[1] + m[5]
		if offset, err := time.ParseDuration(m[2] + m[3] + "h0" + m[4] + "m"); err == nil {
			zone = time.FixedZone("", int(offset.Seconds()))
		}
	}
	if t, ok := parse(local, inWords, zone); ok {
		return t
	}
	t, _ := mail.ParseDate(s) // RSS has the dates of e-mail
	return t
}

// parse tries the W3C's layouts, and then the others.
func parse(s string, others []string, zone *time.Location) (time.Time, bool) {
	w3c := strings.Replace(strings.ReplaceAll(strings.ToUpper(s), "/", "-"), " ", "T", 1)
	for _, layout := range layouts {
		if t, err := time.ParseInLocation(layout, w3c, zone); err == nil {
			return t, true
		}
	}
	for _, layout := range others {
		if t, err := time.ParseInLocation(layout, s, zone); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
