package audit

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
)

// errNoRequest marks a server's message in a log that also holds requests.
var errNoRequest = errors.New("not a request")

// errorLine matches the start of a line from nginx's or Apache's error log,
// which a container prints among the requests.
var errorLine = regexp.MustCompile(`^(\S+ +\| )?(\d{4}/\d\d/\d\d [\d:]{8} \[[a-z]+\] |\[\w{3} \w{3} [ \d]\d [\d:.]+ \d{4}\] \[|/docker-entrypoint\.sh: )`)

// A parser turns the lines of one log into records. It finds the format of each
// line anew, so formats may be mixed.
type parser struct {
	custom *layout // from Options.LogFormat
	json   jsonParser
	w3c    w3c
	clock  clock
	entry  entry
}

func (p *parser) parse(line string, r *Record) error {
	f, err := p.cut(line)
	if err == nil && f == docker {
		stderr := p.entry.text[fKind] == "stderr"
		if line = strings.TrimSpace(p.entry.text[fWrapped]); line == "" {
			return errNoRequest
		}
		if f, err = p.cut(line); err != nil && stderr {
			return errNoRequest
		}
	}
	switch {
	case err != nil && errorLine.MatchString(line), err == nil && f.message != nil && f.message(&p.entry):
		return errNoRequest
	case err != nil:
		return err
	case f.tidy != nil:
		f.tidy(&p.entry)
	}
	r.series, r.chunked = cmp.Or(f.series, r.series), f.series != ""
	return p.entry.record(r, &p.clock)
}

// cut fills p.entry from a line.
func (p *parser) cut(line string) (*format, error) {
	e := &p.entry
	*e = entry{}
	switch {
	case p.custom != nil && !strings.HasPrefix(line, `{"log":`):
		return p.custom.format, p.custom.parse(line, e)
	case line[0] == '{':
		return p.json.parse(line, e)
	case line[0] == '#':
		if list, ok := strings.CutPrefix(line, "#Fields:"); ok {
			p.w3c.setFields(list)
		}
		return nil, errNoRequest
	case p.w3c.format != nil && !strings.Contains(line, `] "`):
		return p.w3c.format, p.w3c.parse(line, e)
	case isALB(line):
		return alb, albLayout.parse(line, e)
	}
	return nginx, parseCombined(line, e)
}

// isALB reports whether a line starts with a type of request and a date.
func isALB(line string) bool {
	kind, rest := word(line)
	switch kind {
	case "http", "https", "h2", "grpcs", "ws", "wss":
		return len(rest) > 10 && rest[4] == '-' && rest[10] == 'T'
	}
	return false
}
