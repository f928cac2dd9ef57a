package audit

import (
	"errors"
	"slices"
	"strings"
)

var errColumns = errors.New("the line does not have the columns that #Fields names")

// w3c reads the W3C extended format, in which a #Fields line names the columns.
type w3c struct {
	format  *format // nil before the first #Fields
	columns []field
}

func (w *w3c) setFields(list string) {
	names := strings.Fields(list)
	if w.format, w.columns = iis, nil; slices.Contains(names, cloudFront.marker) || slices.Contains(names, "x-host-header") {
		w.format = cloudFront
	}
	// A site types the names of the fields that it adds, in any case.
	fields := map[string]field{}
	for name, f := range w.format.fields {
		fields[strings.ToLower(name)] = f
	}
	for _, name := range names {
		w.columns = append(w.columns, fields[strings.ToLower(name)])
	}
}

func (w *w3c) parse(line string, e *entry) error {
	separator := " "
	if strings.Contains(line, "\t") {
		separator = "\t"
	}
	if strings.Count(line, separator) != len(w.columns)-1 {
		return errColumns
	}
	for _, f := range w.columns {
		var value string
		value, line, _ = strings.Cut(line, separator)
		e.set(f, value)
	}
	return nil
}
