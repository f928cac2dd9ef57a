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
	t, _ := mail.ParseDate(s) // RSS has the dates of e-mail
	return t
}
