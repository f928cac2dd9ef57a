package policy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// An Error is one mistake in a policy. A policy with several gives them all,
// joined as by [errors.Join].
type Error struct {
	File  string // empty unless the policy came from [Load]
	Line  int    // zero for a literal, and for a key that is missing
	Field string // as YAML spells it, such as "pace.host.every" or "allow[0].path"
	Err   error  // what is wrong, and the fix
}

func (e *Error) Error() string {
	parts := []string{"policy", e.File, "", e.Field, e.Err.Error()}
	if e.Line > 0 {
		parts[2] = fmt.Sprint("line ", e.Line)
	}
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), ": ")
}

// Unwrap returns e.Err.
func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an [*Error] about field, such as "signature_agent" or
// "pace.host.every". If p was parsed, it names the field's file and line.
func (p Policy) Errorf(field, format string, args ...any) error {
	return &Error{File: p.source.file, Line: p.source.line(field), Field: field, Err: fmt.Errorf(format, args...)}
}

// source says where a policy was written. It never changes after parsing, so
// copies of a policy share it.
type source struct {
	file  string
	lines map[string]int // by field
}

// line returns the line of field, or of the nearest field that holds it.
func (s source) line(field string) int {
	for s.lines[field] == 0 && field != "" {
		field = field[:max(strings.LastIndexAny(field, ".["), 0)]
	}
	return s.lines[field]
}

// maxMistakes keeps the report on a file that is no policy at all readable.
const maxMistakes = 10

// A report collects the mistakes in one policy.
type report struct {
	source
	mistakes []*Error
}

func (r *report) failf(field, format string, args ...any) {
	r.failAt(r.line(field), field, format, args...)
}

func (r *report) failAt(line int, field, format string, args ...any) {
	if len(r.mistakes) < maxMistakes {
		r.mistakes = append(r.mistakes, &Error{File: r.file, Line: line, Field: field, Err: fmt.Errorf(format, args...)})
	}
}

func (r *report) err() error {
	slices.SortStableFunc(r.mistakes, func(a, b *Error) int { return cmp.Compare(a.Line, b.Line) })
	errs := make([]error, len(r.mistakes))
	for i, e := range r.mistakes {
		errs[i] = e
	}
	return errors.Join(errs...)
}

// oneOf returns the choice that value spells, in any case, or reports it.
func oneOf[T ~string](r *report, field string, value T, choices ...T) T {
	var names []string
	for _, choice := range choices {
		if strings.EqualFold(string(value), string(choice)) {
			return choice
		}
		names = append(names, string(choice))
	}
	if near, ok := nearest(string(value), names); ok {
		r.failf(field, "unknown value %.60q; did you mean %q?", value, near)
	} else {
		r.failf(field, "unknown value %.60q; write one of: %s", value, strings.Join(names, ", "))
	}
	return value
}

// someOf is oneOf for each entry of a list. It drops repeats.
func someOf[T ~string](r *report, field string, list []T, choices ...T) []T {
	return unique(each(field, list, func(field string, value T) T { return oneOf(r, field, value, choices...) }))
}

// nearest returns the choice that word is most likely a slip for.
func nearest(word string, choices []string) (near string, ok bool) {
	word = strings.ToLower(word[:min(len(word), 64)])
	least := len(word)/3 + 1
	for _, choice := range choices {
		lower := strings.ToLower(choice)
		d := distance(word, lower)
		if min(len(word), len(lower)) >= 4 && (strings.HasPrefix(word, lower) || strings.HasPrefix(lower, word)) {
			d = min(d, len(word)/3)
		}
		if d < least {
			near, least, ok = choice, d, true
		}
	}
	return near, ok
}

// distance counts the insertions, deletions, replacements and swaps of
// neighbours that turn a into b.
func distance(a, b string) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			default:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-1][j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					d[i][j] = min(d[i][j], 1+d[i-2][j-2])
				}
			}
		}
	}
	return d[len(a)][len(b)]
}
