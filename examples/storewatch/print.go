package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/botiquette/botiquette/examples/storewatch/internal/tracker"
	"github.com/botiquette/botiquette/internal/cli"
	"github.com/botiquette/botiquette/shopify"
)

// shownChanges is how many changes a look-up lists; history has them all.
const shownChanges = 10

// printReading writes a result for people. Every value passes through
// [cli.Text], since most of them come from the store.
func printReading(w io.Writer, indent string, result tracker.Result) {
	field := func(label string, lines ...string) {
		for _, line := range lines {
			if line != "" {
				fmt.Fprintf(w, "%s  %-10s %s\n", indent, label, cli.Text(line))
				label = ""
			}
		}
	}
	s := result.Store
	fmt.Fprintf(w, "%s%s\n", indent, tracker.Short(s.Origin))

	status, detail := s.Outcome()
	if status != tracker.OK {
		field("Status", join(": ", string(status), detail))
	}
	field("Platform", s.Platform())
	if home := s.Homepage; home != nil && home.Shopify {
		field("Theme", s.Theme())
		field("Apps", appLines(home.Apps)...)
		if len(home.Hidden) > 0 {
			field("", "no longer visible: "+strings.Join(appLines(home.Hidden), ", "))
		}
	}
	var age string
	if s.Homepage != nil && !result.NewHomepage {
		age = stored(s.Front.Read)
	}
	if front, why := s.Front.Outcome(); front != tracker.OK && front != tracker.Unread && front != status {
		field("Homepage", join(": ", string(front), why), age)
	} else {
		field("Homepage", age)
	}

	if sum := s.Summary; sum != nil {
		lines := catalogueLines(*sum)
		if !result.NewCatalogue {
			lines = append(lines, stored(s.Feed.Read))
		}
		field("Catalogue", lines...)
	}
	var changes []string
	for _, e := range result.Changes[:min(len(result.Changes), shownChanges)] {
		changes = append(changes, changeLine(e))
	}
	if more := len(result.Changes) - shownChanges; more > 0 {
		changes = append(changes, fmt.Sprintf("and %d more, which storewatch history shows", more))
	}
	field("Changes", append(changes, heldBack(s))...)
	if !s.Due.IsZero() || status == tracker.Blocked {
		field("Next read", nextRead(s))
	}
}

func appLines(apps []shopify.App) []string {
	if len(apps) == 0 {
		return []string{"none found"}
	}
	lines := make([]string, len(apps))
	for i, app := range apps {
		if lines[i] = cmp.Or(app.Name, app.ID); app.Category != "" {
			lines[i] += " (" + app.Category + ")"
		}
	}
	return lines
}

func catalogueLines(sum tracker.Summary) []string {
	lines := []string{fmt.Sprintf("%s, %s: %d available, %d discounted",
		count(sum.Products, "product"), count(sum.Variants, "variant"), sum.Available, sum.Discounted)}
	if sum.Unknown > 0 {
		lines = append(lines, "stock unknown for "+count(sum.Unknown, "variant"))
	}
	if sum.Median != "" {
		lines = append(lines, fmt.Sprintf("prices from %s to %s, median %s", sum.MinPrice, join(" ", sum.MaxPrice, sum.Currency), sum.Median))
	}
	if !sum.Complete {
		lines = append(lines, "incomplete: the store may have more")
	}
	return lines
}

// heldBack explains why changes of price are not shown yet, if that is so.
func heldBack(s tracker.Store) string {
	if s.Doubt == nil {
		return ""
	}
	return "most prices differ; their changes are held back until the homepage shows whether the currency is still " + s.Doubt.Currency
}

func changeLine(e tracker.Event) string { return join(": ", e.Subject(), e.What()) }

func stored(read time.Time) string { return "stored reading, " + about(time.Since(read)) + " old" }

func nextRead(s tracker.Store) string {
	switch {
	case s.Due.IsZero():
		return "off the schedule"
	case s.Excluded:
		return "once the exclusion is lifted"
	case !s.Due.After(time.Now()):
		return "due"
	}
	return "in " + about(time.Until(s.Due))
}

// about rounds a duration to one unit, or to half a day.
func about(d time.Duration) string {
	const day = 24 * time.Hour
	in := func(unit time.Duration, name string) string { return count(int(d.Round(unit)/unit), name) }
	switch {
	case d >= 2*day:
		return fmt.Sprint(d.Round(day/2).Hours()/24, " days")
	case d >= time.Hour-time.Minute/2:
		return in(time.Hour, "hour")
	case d >= time.Minute:
		return in(time.Minute, "minute")
	}
	return in(time.Second, "second")
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// join joins the parts that are not empty.
func join(sep string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), sep)
}
