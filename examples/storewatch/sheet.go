package main

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/botiquette/botiquette/examples/storewatch/internal/tracker"
	"github.com/botiquette/botiquette/internal/cli"
)

// maxSheet holds a million stores with a few more columns.
const maxSheet = 128 << 20

var (
	// commentLine leaves out the "#" of a heading and the "#1" of a ranking. Excel may name its separator.
	commentLine  = regexp.MustCompile(`(?i)^\s*(#([^\d,;\t]|$)|"?sep=.{1,2}$)`)
	storeHeading = regexp.MustCompile(`(?i)^((store|shop)[ _-]?)?(store|shop|domain|url|link|(web ?)?site|host|homepage)s?$`)
	firstRow     = regexp.MustCompile(`("[^"]*"|.)+`)
	// quoted matches what is in quotes or in a comment, where a separator separates nothing.
	quoted       = regexp.MustCompile(`"[^"]*"| # .*`)
	everyHeading = regexp.MustCompile(`(?i)^(every|interval)$`)
)

// A row is the cells of one line of a file, or of several if a cell has line breaks.
type row struct {
	line  int
	cells []string
}

func (r row) cell(i int) string {
	if i < 0 || i >= len(r.cells) {
		return ""
	}
	text, _, _ := strings.Cut(r.cells[i], " #")
	return strings.TrimSpace(text)
}

// readSheet returns the stores in a list or a CSV file, or in stdin if its name is "-".
func readSheet(p *cli.Program, name, column string) (wishes []tracker.Wish, err error) {
	text, err := readText(name, p.Stdin)
	if err != nil {
		return nil, err
	}
	rows, err := splitRows(text)
	if err != nil || len(rows) == 0 {
		return nil, within(name, err)
	}
	var heading row
	// A table may have a title above its heading. In a list, such a line is a mistyped store.
	if first := slices.IndexFunc(rows, func(r row) bool { return slices.ContainsFunc(r.cells, isStore) }); first == 1 || first > 1 && len(rows[first].cells) > 1 {
		heading, rows = rows[first-1], rows[first:]
	}
	stores, err := storeColumn(heading, rows, column)
	if err != nil {
		return nil, within(name, err)
	}
	if title := heading.cell(stores); title != "" {
		p.Notef("%s: taking the stores under the heading %q", name, title)
	}
	every, blank := slices.IndexFunc(heading.cells, func(c string) bool { return everyHeading.MatchString(strings.TrimSpace(c)) }), 0
	for _, r := range rows {
		typed := r.cell(stores)
		if typed == "" {
			blank++
			continue
		}
		origin, err := parseStore(typed)
		if err == nil && !domainLike.MatchString(typed) && !strings.Contains(typed, ":") {
			err = fmt.Errorf("%.200q is not a store's domain", typed)
		}
		pin, pinErr := parsePin(r.cell(every))
		if err = cmp.Or(err, pinErr); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, r.line, err)
		}
		wishes = append(wishes, tracker.Wish{Origin: origin, Pin: pin})
	}
	if blank > 0 {
		p.Notef("%s: skipped %s with no store", name, count(blank, "row"))
	}
	return wishes, nil
}

func within(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}

func readText(name string, r io.Reader) (string, error) {
	if name != "-" {
		f, err := os.Open(name)
		if err != nil {
			return "", err
		}
		defer f.Close() //nolint:errcheck // it is only read
		r = f
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxSheet+1))
	switch {
	case len(text) > maxSheet:
		return "", fmt.Errorf("%s is larger than %d MiB, which is no list of stores", name, maxSheet>>20)
	case slices.Contains(text, 0):
		return "", fmt.Errorf("%s is not text; save it as CSV", name)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), err
}

// splitRows reads text as CSV if its first line has a separator. A file of one
// line is a row of stores, and any other has a store on each line.
func splitRows(text string) (rows []row, err error) {
	lines := strings.Split(text, "\n")
	inCell := false
	for i, line := range lines {
		if commentLine.MatchString(line) && !inCell || strings.Trim(line, " \t\u00a0,;") == "" {
			lines[i] = ""
		} else {
			rows, inCell = append(rows, row{i + 1, lines[i : i+1]}), inCell != (strings.Count(line, `"`)%2 == 1)
		}
	}
	if len(rows) == 0 {
		return nil, nil
	}
	first := rows[0]
	if stores := splitStores(first.cell(0)); len(rows) == 1 && len(stores) > 1 {
		rows = nil
		for _, store := range stores {
			rows = append(rows, row{first.line, []string{store}})
		}
		return rows, nil
	}
	text = strings.Join(lines, "\n")
	bare := quoted.ReplaceAllString(firstRow.FindString(text), "")
	separator := slices.MaxFunc([]string{"\t", ";", ","}, func(a, b string) int { return strings.Count(bare, a) - strings.Count(bare, b) })
	if !strings.Contains(bare, separator) {
		return rows, nil
	}
	sheet := csv.NewReader(strings.NewReader(text))
	sheet.Comma, sheet.FieldsPerRecord, sheet.TrimLeadingSpace = rune(separator[0]), -1, separator != "\t"
	for rows = nil; ; {
		cells, err := sheet.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		line, _ := sheet.FieldPos(0)
		rows = append(rows, row{line, cells})
	}
}

// isStore tells an address from a name, a price or an email address.
func isStore(cell string) bool {
	word, rest, _ := strings.Cut(strings.TrimSpace(cell), " ")
	host, _, _ := strings.Cut(word, "/")
	return domainLike.MatchString(word) && !strings.Contains(host, "@") && (rest == "" || strings.HasPrefix(strings.TrimSpace(rest), "#"))
}

// storeColumn returns the column that was named, or else the only one that has
// addresses, or the only one of those whose heading says so.
func storeColumn(heading row, rows []row, named string) (int, error) {
	if named != "" {
		if i := slices.IndexFunc(heading.cells, func(c string) bool { return strings.EqualFold(strings.TrimSpace(c), named) }); i >= 0 {
			return i, nil
		}
		if n, err := strconv.Atoi(named); err == nil && n >= 1 && n <= len(rows[0].cells) {
			return n - 1, nil
		}
		return 0, fmt.Errorf("there is no column %q", named)
	}
	var candidates []int
	for _, r := range rows {
		for i, c := range r.cells {
			if !slices.Contains(candidates, i) && isStore(c) {
				candidates = append(candidates, i)
			}
		}
		if len(candidates) > 20 {
			break
		}
	}
	if headed := slices.DeleteFunc(slices.Clone(candidates), func(i int) bool { return !storeHeading.MatchString(heading.cell(i)) }); len(headed) > 0 {
		candidates = headed
	}
	if len(candidates) <= 1 {
		return append(candidates, 0)[0], nil
	}
	name := func(i int) string { return cmp.Or(heading.cell(i), strconv.Itoa(i+1)) }
	return 0, fmt.Errorf("the columns %.40q and %.40q both have sites; choose one with --column", name(candidates[0]), name(candidates[1]))
}
