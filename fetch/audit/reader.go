package audit

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLine is far above the 8 KiB that servers allow a request line or a header.
const maxLine = 1 << 20

var errLongLine = errors.New("the line is longer than 1 MiB")

// A reader yields the records of one log.
type reader struct {
	name     string
	rotation rotation
	rank     int

	lines    *bufio.Scanner
	line     int
	tooLong  bool // the line was cut at maxLine
	skipping bool // through the rest of such a line
	unended  bool // the line is the last and has no line break: it may be half written
	parser   parser
	names    []string // the bot's
	report   *Report  // of which it writes only what concerns lines that gave no record

	record   Record
	begun    bool // a record has been taken
	afterGap bool // records are missing before this one
}

func (a *Auditor) newReader(log Log, custom *layout) (*reader, error) {
	buffered := bufio.NewReaderSize(log.Reader, 32<<10)
	var in io.Reader = buffered
	magic, err := buffered.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch string(magic) {
	case "\x1f\x8b":
		if in, err = gzip.NewReader(in); err != nil {
			return nil, err
		}
	case "\x28\xb5", "\xfd7", "BZ", "PK":
		return nil, errors.New("the file is zstd, xz, bzip2 or zip: unpack it first")
	}
	r := &reader{name: log.Name, rotation: rotationOf(log.Name), parser: parser{custom: custom}, names: a.names, report: &a.report}
	r.lines = bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
	r.lines.Buffer(make([]byte, 16<<10), maxLine+2)
	r.lines.Split(r.split)
	return r, nil
}

// split ends a line at LF, CRLF or CR, and cuts one that is too long.
func (r *reader) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexByte(data, '\n')
	head := data
	if end >= 0 {
		head = data[:end]
	}
	advance = end + 1
	if cr := bytes.IndexByte(head, '\r'); cr >= 0 && cr == end-1 {
		end = cr
	} else if cr >= 0 && (cr < len(data)-1 || atEOF) {
		end, advance = cr, cr+1
	}

	skipping := r.skipping
	switch {
	case end >= 0:
		r.skipping, r.tooLong = false, false
	case len(data) > maxLine:
		end, advance, r.skipping, r.tooLong = len(data), len(data), true, true
	case atEOF && len(data) > 0:
		end, advance, r.unended, r.tooLong = len(data), len(data), true, false
	default:
		return 0, nil, nil
	}
	if skipping {
		r.line-- // the rest of a long line reads as a blank one of the same number
		end = 0
	}
	return advance, data[:end], nil
}

// next reads the next request into r.record.
func (r *reader) next(ctx context.Context) error {
	for r.lines.Scan() {
		if r.line++; r.line%1024 == 1 && ctx.Err() != nil {
			return ctx.Err()
		}
		// Joined files keep their byte order marks, and a file that was truncated
		// under its writer starts with zeros.
		text := strings.TrimSpace(strings.TrimLeft(r.lines.Text(), "\x00\ufeff"))
		if text == "" {
			continue
		}
		r.record = Record{Source: r.name, Line: r.line, Text: text, series: r.rotation.series}
		switch err := r.parse(text); {
		case err == nil:
			return nil
		case errors.Is(err, errNoRequest):
			r.report.messages++
		default:
			r.unreadable(err)
		}
	}
	return cmp.Or(r.lines.Err(), io.EOF)
}

func (r *reader) parse(text string) error {
	if r.tooLong {
		return errLongLine
	}
	return r.parser.parse(text, &r.record)
}

// spaces undoes what formats put between words and fields.
var spaces = strings.NewReplacer("%20", " ", "+", " ", "\t", " ", "|", " ", `\`, " ")

func (r *reader) unreadable(why error) {
	report, place := r.report, r.record.Place
	if report.Unreadable++; report.Unreadable <= maxListedUnreadable {
		report.UnreadableLines = append(report.UnreadableLines, UnreadableLine{Reason: printable(why.Error()), Place: place.printable()})
	}
	if !r.unended && named(spaces.Replace(place.Text), r.names) {
		report.unreadableOwn++
		r.afterGap = true
	}
}
