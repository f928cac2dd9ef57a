package audit

import (
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/botiquette/botiquette/internal/guard"
)

var (
	errFormat    = errors.New("not the combined format of nginx and Apache, nor Caddy's JSON")
	errUserAgent = errors.New("the line has no User-Agent: log in the combined format")
)

const combinedLayout = "2/Jan/2006:15:04:05 -0700"

// nginx logs these when the connection ended with no answer.
const (
	statusClosedByServer = 444
	statusClosedByClient = 499
)

// A combinedParser reads lines of this form, in which the vhost and what
// follows the User-Agent are optional:
//
//	vhost address ident user [time] "request" status bytes "referer" "user agent" more
type combinedParser struct {
	stamp string // the last time, which most lines repeat
	time  time.Time
}

func (p *combinedParser) parse(line string, r *Record) error {
	head, rest, ok := strings.Cut(line, `] "`)
	open := strings.LastIndexByte(head, '[')
	if !ok || open < 0 {
		return errFormat
	}
	if err := p.setTime(head[open+1:]); err != nil {
		return err
	}
	r.Time, r.Precision = p.time, time.Second
	if !parseClient(head[:open], r) {
		return errFormat
	}

	requestLine, rest, ok := quoted(line[len(line)-len(rest)-1:])
	status, rest := word(rest)
	_, rest = word(rest)
	var err error
	if r.Status, err = strconv.Atoi(status); !ok || err != nil {
		return errFormat
	}
	if r.Status == statusClosedByServer || r.Status == statusClosedByClient {
		r.Status = 0
	}
	r.Method, r.Target, _ = strings.Cut(requestLine, " ")
	if i := strings.LastIndex(r.Target, " HTTP/"); i >= 0 {
		r.Target = r.Target[:i]
	}

	if r.Referer, rest, _ = quoted(rest); r.Referer == "-" {
		r.Referer = ""
	}
	if r.UserAgent, rest, ok = quoted(rest); !ok {
		return errUserAgent
	}
	parseTail(rest, r)
	return nil
}

func (p *combinedParser) setTime(stamp string) error {
	if stamp == p.stamp && stamp != "" {
		return nil
	}
	t, err := time.Parse(combinedLayout, stamp)
	if err != nil {
		t, err = time.Parse(time.RFC3339, stamp)
	}
	if err != nil || !plausible(t) {
		return fmt.Errorf("the time %q is not like 31/Jan/2026:09:30:00 +0000 or 2026-01-31T09:30:00Z", stamp)
	}
	p.stamp, p.time = stamp, t.UTC()
	return nil
}

// parseClient reads the fields before the time. They end with the address, the
// ident and the user; syslog or docker may have put more in front.
func parseClient(head string, r *Record) bool {
	var before, field string
	var fields int
	for next := range strings.FieldsSeq(head) {
		if fields++; next == "-" && field != "" {
			r.Addr = parseAddr(field)
			r.Host = vhost(before)
			return true
		}
		before, field = field, next
	}
	// Only identd leaves no dash.
	first, rest := word(head)
	if r.Addr = parseAddr(first); !r.Addr.IsValid() {
		second, _ := word(rest)
		r.Host, r.Addr = vhost(first), parseAddr(second)
	}
	return fields >= 3 && r.Addr.IsValid()
}

// parseTail reads what sites commonly add after the User-Agent: the client's
// address as a proxy forwarded it, and the host.
func parseTail(tail string, r *Record) {
	for first := true; tail != ""; first = false {
		field, rest, isQuoted := quoted(tail)
		if !isQuoted {
			field, rest = word(tail)
		}
		tail = rest
		if name, value, ok := strings.Cut(field, "="); ok && (name == "host" || name == "vhost") {
			field = strings.Trim(value, `"`)
		}
		if r.Host == "" && isDomain(field) {
			r.Host = field
		}
		// Anyone can send X-Forwarded-For, so it counts only from a private proxy,
		// and only its last entry, which that proxy wrote.
		if first && isQuoted && !guard.Public(r.Addr) && field != "-" {
			if addr := parseAddr(strings.TrimSpace(field[strings.LastIndexByte(field, ',')+1:])); guard.Public(addr) {
				r.Addr = addr
			}
		}
	}
}

// parseAddr returns the zero Addr for a host name.
func parseAddr(s string) netip.Addr {
	if addr, err := netip.ParseAddr(s); err == nil {
		return addr
	}
	addrPort, _ := netip.ParseAddrPort(s)
	return addrPort.Addr()
}

// vhost returns field if it is a host, with or without a port.
func vhost(field string) string {
	if isDomain(field) || strings.HasPrefix(field, "localhost") || field != "" && parseAddr(field).IsValid() {
		return field
	}
	return ""
}

func isDomain(field string) bool {
	host, port, hasPort := strings.Cut(field, ":")
	dot := strings.LastIndexByte(host, '.')
	if dot <= 0 || dot > len(host)-3 || host[dot+1] < 'A' || strings.ContainsAny(host, `/ =,"[`) {
		return false
	}
	return !hasPort || port != "" && strings.Trim(port, "0123456789") == ""
}

func word(s string) (word, rest string) {
	word, rest, _ = strings.Cut(strings.TrimLeft(s, " \t"), " ")
	return word, rest
}

// quoted reads a field in quotes, with Apache's \" and both servers' \xHH.
func quoted(s string) (field, rest string, ok bool) {
	body, ok := strings.CutPrefix(strings.TrimLeft(s, " \t"), `"`)
	end := strings.IndexByte(body, '"')
	if !ok || end < 0 {
		return "", s, false
	}
	if strings.IndexByte(body[:end], '\\') < 0 {
		return body[:end], body[end+1:], true
	}

	var out []byte
	for i := 0; i < len(body); i++ {
		c := body[i]
		switch {
		case c == '"':
			return string(out), body[i+1:], true
		case c != '\\' || i+1 == len(body):
		case body[i+1] == 'x' && i+3 < len(body):
			if n, err := strconv.ParseUint(body[i+2:i+4], 16, 8); err == nil {
				c, i = byte(n), i+3
			}
		case body[i+1] == '"' || body[i+1] == '\\':
			c, i = body[i+1], i+1
		}
		out = append(out, c)
	}
	return "", s, false
}
