package policy

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

const day = 24 * time.Hour

var timeUnits = map[string]time.Duration{
	"ns": time.Nanosecond, "us": time.Microsecond, "µs": time.Microsecond, "μs": time.Microsecond,
	"ms": time.Millisecond, "millisecond": time.Millisecond,
	"s": time.Second, "sec": time.Second, "second": time.Second,
	"m": time.Minute, "min": time.Minute, "minute": time.Minute,
	"h": time.Hour, "hr": time.Hour, "hour": time.Hour,
	"d": day, "day": day,
	"w": 7 * day, "week": 7 * day,
}

// quantity matches a number and its unit at the start of a text.
var quantity = regexp.MustCompile(`^(\d+(?:\.\d+)?|\.\d+)\pZ*(\pL*)\pZ*`)

// parseDuration reads what [time.ParseDuration] reads, and also days, weeks
// and units written as words.
func parseDuration(s string) (time.Duration, error) {
	var total time.Duration
	for rest := s; ; {
		m := quantity.FindStringSubmatch(rest)
		if m == nil {
			return 0, fmt.Errorf("%.60q is not a length of time; write one like 500ms, 2.5s, 1h30m, 1d or 1w", s)
		}
		n, _ := strconv.ParseFloat(m[1], 64) // too large a number is +Inf, refused below
		name := strings.ToLower(m[2])
		unit, ok := timeUnits[name]
		if !ok && len(name) > 2 {
			unit, ok = timeUnits[strings.TrimSuffix(name, "s")]
		}
		switch whole := m[0] == s; {
		case whole && n == 0 && name == "":
			return 0, nil
		case whole && name == "":
			return 0, fmt.Errorf("%.20s has no unit; write %.20[1]ss for seconds, %.20[1]sm for minutes or %.20[1]sh for hours", m[1])
		case m[2] == "M":
			return 0, fmt.Errorf("%.60q could be minutes or months; write m for minutes, or a number of days such as 30d", s)
		case !ok:
			return 0, fmt.Errorf("%.60q is not a length of time; the units are ns, us, ms, s, m, h, d and w, as in 2.5s or 30d", s)
		case float64(total)+n*float64(unit) > float64(maxDuration):
			return 0, fmt.Errorf("%.60q is out of range; write a time under ten years", s)
		}
		total += time.Duration(math.Round(n * float64(unit)))
		if rest = rest[len(m[0]):]; rest == "" {
			return total, nil
		}
	}
}

// unclearSize matches what one reader takes for thousands and another for a
// fraction: 1,5MB, or 1.500 bytes.
var unclearSize = regexp.MustCompile(`,|\.\d* *b?$`)

func parseSize(s string) (int64, error) {
	short := strings.NewReplacer("bytes", "b", "byte", "b").Replace(strings.ToLower(s))
	if n, err := humanize.ParseBytes(short); err == nil && n < 1<<62 && !unclearSize.MatchString(short) {
		return int64(n), nil
	}
	return 0, fmt.Errorf("%.60q is not a size; write one like 500kB, 1.5MB or 64MiB", s)
}

// parseSpeed reads a size, which may end in /s.
func parseSpeed(s string) (int64, error) { return parseSize(strings.TrimSuffix(s, "/s")) }

func parseFactor(s string) (float64, error) {
	n, err := strconv.ParseFloat(s, 64)
	if err != nil {
		return 0, fmt.Errorf("%.60q is not a number; write how many times the reply's duration to rest, as in 2 or 0.5", s)
	}
	return n, nil
}

func parseCount(s string) (int, error) {
	n, err := strconv.Atoi(s)
	if err != nil {
		return 0, fmt.Errorf("%.60q is not a whole number; write only digits, as in 4", s)
	}
	return n, nil
}
