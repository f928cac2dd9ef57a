package report

import (
	"bufio"
	"fmt"
	"io"
)

// Write writes the report as text, json, csv, junit or html. Each format is
// written a page at a time, since it can be many times the size of the report.
func (r *Report) Write(w io.Writer, format string) error {
	write, ok := map[string]func(io.Writer) error{
		"text": r.text, "json": r.json, "csv": r.csv, "junit": r.junit, "html": r.html,
	}[format]
	if !ok {
		return fmt.Errorf("there is no format %q", format)
	}
	buffer := bufio.NewWriterSize(w, 64<<10)
	if err := write(buffer); err != nil {
		return err
	}
	return buffer.Flush() // also returns any earlier error of w
}
