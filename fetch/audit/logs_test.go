package audit_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/botiquette/botiquette/fetch/audit"
	"github.com/botiquette/botiquette/fetch/policy"
)

const (
	storePolicy = `
allow:
  - {path: /products.json, every: 1h, paged_by: page}
  - {path: /, every: 24h}
  - {path: /meta.json, after_failure_of: /}
  - {path: /pages/*}
pace:
  host: {every: 5s, burst: 2}
`
	agent     = "Testy (+https://bot.example/)"
	logLayout = "02/Jan/2006:15:04:05 -0700"
	day       = 24 * 60 * 60
)

var epoch = time.Date(2026, 1, 31, 9, 0, 0, 0, time.UTC)

func parse(t testing.TB, yaml string) policy.Policy {
	t.Helper()
	p, err := policy.Parse([]byte("name: Testy\nurl: https://bot.example/\n" + yaml))
	require.NoError(t, err)
	return p
}

// hit returns the combined log's line for a request of the bot's.
func hit(second int, target string, status int) string {
	return fmt.Sprintf(`192.0.2.1 - - [%s] "GET %s HTTP/1.1" %d 512 "-" "%s"`+"\n",
		epoch.Add(time.Duration(second)*time.Second).Format(logLayout), target, status, agent)
}

func ok(second int, target string) string { return hit(second, target, 200) }

func visitor(second int) string { return swap(ok(second, "/cart"), agent, "Mozilla/5.0") }

func swap(line, from, to string) string { return strings.Replace(line, from, to, 1) }

// run audits logs given as a name and a text in turn.
func run(t testing.TB, p policy.Policy, opts audit.Options, namesAndTexts ...string) *audit.Report {
	t.Helper()
	var logs []audit.Log
	for pair := range slices.Chunk(namesAndTexts, 2) {
		logs = append(logs, audit.Log{Name: pair[0], Reader: strings.NewReader(pair[1])})
	}
	report, err := audit.Logs(t.Context(), p, opts, logs...)
	require.NoError(t, err)
	return report
}

// found lists the breaches as "file:line kind".
func found(report *audit.Report) string {
	var all []string
	for _, b := range report.Breaches {
		all = append(all, fmt.Sprintf("%s:%d %s", b.Source, b.Line, b.Kind))
	}
	return strings.Join(all, ", ")
}

func TestCombinedLogs(t *testing.T) {
	robots := ok(0, "/robots.txt")
	fallbacks := func(n int) string { return lines(n, func(i int) string { return ok(10+5*i, "/meta.json") }) }
	referred := func(line string) string { return swap(line, `"-"`, `"https://shop.example/"`) }
	for _, c := range []struct {
		name, policy, robots, log string
		want, note                string
	}{
		{name: "a visit", log: robots + ok(0, "/") + visitor(1) + ok(5, "/products.json") + ok(10, "/products.json?page=2")},
		{name: "a path", log: robots + ok(5, "/admin"), want: "log:2 path"},
		{name: "an escaped path", policy: "deny: [/pages/é]", log: robots + ok(5, `/pages/\xC3\xA9`), want: "log:2 path"},
		{name: "a method", log: robots + swap(ok(5, "/"), "GET", "POST"), want: "log:2 method"},
		{name: "a slow reply that ends with a burst", log: robots + ok(0, "/pages/a") + ok(0, "/pages/b")},
		{name: "more than slow replies explain", log: robots + ok(0, "/pages/a") + ok(0, "/pages/b") + ok(4, "/pages/c"), want: "log:4 pace"},
		{name: "a revisit", log: robots + ok(5, "/") + ok(3600, "/"), want: "log:3 revisit"},
		{name: "a revisit after a slow reply", log: robots + ok(35, "/products.json") + ok(3605, "/products.json")},
		{name: "a retry after the client hung up", policy: "retries: 1", log: robots + hit(35, "/", 499) + ok(40, "/")},
		{name: "a fallback", log: robots + hit(5, "/", 503) + ok(60, "/meta.json"), note: "Retry-After"},
		{name: "fallbacks without a failure", log: robots + ok(5, "/") + fallbacks(3), want: "log:5 fallback"},
		{name: "a fallback after a redirect", log: robots + hit(5, "/", 302) + ok(10, "/meta.json")},
		{name: "more fallbacks after a redirect", log: robots + hit(5, "/", 302) + fallbacks(4), want: "log:6 fallback"},

		{name: "a log that starts mid-visit", log: ok(0, "/meta.json") + ok(5, "/products.json?page=3"), note: "Add the earlier log"},
		{name: "a day without robots.txt", log: swap(visitor(0), "/cart", "/robots.txt") + ok(day+60, "/"), want: "log:2 robots-unread"},
		{name: "a stale robots.txt", log: robots + ok(day, "/pages/a") + ok(day+60, "/pages/b"), want: "log:3 robots-stale"},
		{name: "rules unknown", log: robots + ok(5, "/"), note: "--robots"},
		{name: "rules given", robots: "User-agent: *\nDisallow: /pages", log: robots + ok(5, "/") + ok(10, "/pages/a"), want: "log:3 robots-disobeyed"},
		{name: "rules given, mid-visit", robots: "User-agent: *\nDisallow: /pages", log: ok(10, "/pages/a"), want: "log:1 robots-disobeyed"},
		{name: "rules given, and the bot got a 404", robots: "User-agent: *\nDisallow: /", log: hit(0, "/robots.txt", 404) + ok(5, "/")},
		{name: "robots.txt failed", log: hit(0, "/robots.txt", 500) + ok(5, "/"), want: "log:2 robots-disobeyed"},
		{name: "Crawl-delay", robots: "User-agent: *\nCrawl-delay: 60", log: robots + ok(60, "/") + ok(65, "/pages/a"), want: "log:3 crawl-delay"},

		{name: "Apache's order", log: robots + ok(20, "/pages/b") + ok(20, "/pages/c") + ok(5, "/pages/slow") + ok(5, "/pages/slower")},
		{name: "a breach in Apache's order", log: robots + ok(20, "/") + ok(5, "/"), want: "log:2 revisit"},
		{name: "another name of the site that redirects",
			log: hit(0, "/robots.txt", 301) + robots + hit(0, "/", 301) + ok(0, "/") + hit(5, "/products.json", 301) + ok(5, "/products.json")},
		{name: "redirects are not free", log: robots + strings.Repeat(hit(5, "/pages/a", 301), 10), want: "log:11 pace"},
		{name: "vhosts", log: "a.example:443 " + robots + "b.example:443 " + robots + "a.example:443 " + ok(0, "/") + "b.example:443 " + ok(0, "/")},
		{name: "a vhost's own robots.txt", log: visitor(-day) + "a.example " + ok(60, "/robots.txt") + "b.example " + ok(65, "/"), want: "log:3 robots-unread"},
		{name: "the global pace over vhosts", policy: "  global: {every: 5s, concurrent: 1}",
			log: "a.example " + robots + "b.example " + robots + "c.example " + robots, want: "log:3 pace"},
		{name: "logs joined newest first", log: ok(day, "/robots.txt") + ok(day+5, "/") + robots + ok(5, "/") + ok(10, "/"), want: "log:5 revisit"},

		{name: "within egress", policy: "egress: {eu: [192.0.2.0/28]}", log: swap(robots, "192.0.2.1", "::ffff:192.0.2.1")},
		{name: "a borrowed name", policy: "egress: [192.0.2.0/28]",
			log: robots + ok(5, "/") + swap(ok(5, "/"), "192.0.2.1", "2001:db8::1"), want: "log:3 address"},
		{name: "behind a proxy", policy: "egress: [8.8.8.0/28]",
			log: swap(swap(robots, "192.0.2.1", "10.0.0.1"), "\n", ` "9.9.9.9, 8.8.8.1"`+"\n")},
		{name: "similar names", log: robots + swap(ok(1, "/admin"), agent, "TestyPro/1") + swap(ok(1, "/admin"), agent, "Other (+https://a.example/testy)")},
		{name: "a former name", policy: "former_names: [Oldy]",
			log: robots + swap(ok(5, "/admin"), agent, "Mozilla/5.0 (compatible; oldy/0.1)"), want: "log:2 path"},

		{name: "a browser's assets", policy: "user_agent: browser", note: "judged as assets",
			log: robots + ok(0, "/") + strings.Repeat(ok(0, "/a.png?v=1"), 20) + referred(ok(0, "/api/stock"))},
		{name: "a browser's pages", policy: "user_agent: browser", log: robots + ok(5, "/admin"), want: "log:2 path"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var opts audit.Options
			if c.robots != "" {
				opts.Robots = []byte(c.robots)
			}
			report := run(t, parse(t, storePolicy+c.policy), opts, "log", c.log)
			assert.Equal(t, c.want, found(report), report)
			assert.Equal(t, c.want == "", report.Passed())
			assert.Zero(t, report.Unreadable)
			assert.Contains(t, strings.Join(report.Notes, "\n"), c.note)
		})
	}
}

func TestAPassNamesWhatIsInDoubt(t *testing.T) {
	robots := ok(0, "/robots.txt")
	for _, c := range []struct{ name, policy, robots, log, want string }{
		{name: "a clean visit", log: robots + ok(0, "/") + ok(5, "/pages/a") + ok(day, "/robots.txt")},
		{name: "robots.txt again after a failure", log: hit(0, "/robots.txt", 500) + ok(60, "/robots.txt")},
		{name: "robots.txt again for each visit", policy: "robots: {refresh: visit}", log: robots + ok(60, "/robots.txt")},
		{name: "http to https", log: hit(0, "/robots.txt", 301) + robots + hit(5, "/", 301) + ok(10, "/")},

		{name: "one over the burst", log: robots + strings.Repeat(ok(60, "/pages/a"), 3), want: "log:4, came too fast"},
		{name: "half the Crawl-delay", robots: "User-agent: *\nCrawl-delay: 10", log: robots + ok(10, "/") + ok(15, "/pages/a"), want: "log:3, came too fast"},
		{name: "a revisit that is redirected", log: robots + hit(5, "/", 302) + hit(90, "/", 302), want: "log:3, came too soon"},
		{name: "a page before robots.txt", log: ok(0, "/") + ok(5, "/robots.txt"), want: "log:1, had no request for robots.txt"},
		{name: "a page after a redirected robots.txt", robots: "User-agent: *\nDisallow: /", log: hit(0, "/robots.txt", 301) + ok(5, "/"), want: "log:2, may be where"},
		{name: "robots.txt too often", log: robots + ok(60, "/robots.txt"), want: "log:2, read robots.txt again while a copy"},
	} {
		report := run(t, parse(t, storePolicy+c.policy), audit.Options{Robots: []byte(c.robots)}, "log", c.log)
		assert.True(t, report.Passed(), c.name)
		if c.want == "" {
			assert.NotContains(t, report.String(), "In doubt", c.name)
			continue
		}
		assert.Contains(t, report.String(), "In doubt: 1 request, first at "+c.want, c.name)
		assert.Contains(t, report.String(), "UTC. In doubt: 1, see above.\n", c.name)
	}

	report := run(t, parse(t, storePolicy), audit.Options{}, "log", ok(0, "/meta.json"))
	assert.Equal(t, 1, report.InDoubt, "a request with two excuses counts once")
	assert.Contains(t, report.String(), "used a fallback with no failure before")
	assert.Contains(t, report.String(), "The rules of robots.txt were not judged.\n")
}

func TestABorrowedNameIsNotBlamedOnTheBot(t *testing.T) {
	report := run(t, parse(t, storePolicy+"egress: [8.8.8.0/28]"), audit.Options{}, "log", ok(0, "/robots.txt"))
	assert.Contains(t, report.String(), "FAIL: 1 request used the name Testy from an address that is not the bot's.")
}

func TestSeveralLogs(t *testing.T) {
	p := parse(t, storePolicy)
	older, newer := ok(0, "/robots.txt")+ok(5, "/"), ok(3600, "/")
	for _, c := range []struct {
		older, newer, site string
		oneSite            bool
	}{
		{older: "access.log.1", newer: "access.log", oneSite: true},
		{older: "access.log.10.gz", newer: "access.log.9.gz", oneSite: true},
		{older: "access.log-20260131.gz", newer: "access.log", oneSite: true},
		{older: "access.2026-01-30.log", newer: "access.2026-01-31.log", oneSite: true},
		{older: "access-2026-01-31T09-30-00.000-size.log.gz", newer: "access.log", oneSite: true},
		{older: "shop1.log", newer: "shop2.log"},
		{older: "a/access.log", newer: "b/access.log"},
		{older: "192.0.2.1", newer: "192.0.2.2"},
		{older: "monday", newer: "tuesday", site: "shop.example", oneSite: true},
	} {
		want := ""
		if c.oneSite {
			want = c.newer + ":1 revisit"
		}
		opts := audit.Options{Site: c.site}
		assert.Equal(t, want, found(run(t, p, opts, c.older, older, c.newer, newer)), c)
		assert.Equal(t, want, found(run(t, p, opts, c.newer, newer, c.older, older)), c)
	}
}

func TestAMissingRotationMayHoldRobots(t *testing.T) {
	p := parse(t, storePolicy)
	older, newer := ok(0, "/robots.txt"), ok(2*day, "/")
	assert.Equal(t, "log.1:1 robots-stale", found(run(t, p, audit.Options{}, "log.2", older, "log.1", newer)))
	assert.Empty(t, found(run(t, p, audit.Options{}, "log.3", older, "log.1", newer)))
}

func TestRobotsComesFirstWithinASecondOfTwoServers(t *testing.T) {
	report := run(t, parse(t, storePolicy), audit.Options{},
		"a.log", visitor(-2*day)+"shop.example "+ok(0, "/"), "b.log", "shop.example "+ok(0, "/robots.txt"))
	assert.True(t, report.Passed(), report)
}

func gzipped(text string) string {
	var b bytes.Buffer
	z := gzip.NewWriter(&b)
	_, _ = io.WriteString(z, text)
	_ = z.Close()
	return b.String()
}

func TestLogsAsTheyAreSaved(t *testing.T) {
	p := parse(t, storePolicy+"egress: [192.0.2.0/28]")
	lines := []string{ok(0, "/robots.txt"), visitor(1), ok(5, "/"), ok(3600, "/")}
	clean := strings.Join(lines, "")
	each := func(from, to string) string { return strings.ReplaceAll(clean, from, to) }
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)

	for name, text := range map[string]string{
		"gzip":                 gzipped(clean),
		"joined gzip":          gzipped(lines[0]+lines[1]) + gzipped(lines[2]+lines[3]),
		"BOM":                  "\ufeff" + clean,
		"UTF-16":               utf16,
		"CRLF":                 each("\n", "\r\n"),
		"CR":                   each("\n", "\r"),
		"no last line break":   strings.TrimSpace(clean),
		"blank lines after":    clean + "\n \n",
		"truncated in place":   strings.Repeat("\x00", 5000) + clean,
		"another zone":         swap(clean, "10:00:00 +0000", "05:00:00 -0500"),
		"ISO time":             swap(clean, "31/Jan/2026:10:00:00 +0000", "2026-01-31T11:00:00+01:00"),
		"a user":               each("- - [", "- Jo Doe ["),
		"an ident":             each("- - [", "jo jo ["),
		"no size":              each(" 512 ", " - "),
		"HTTP/2":               each("HTTP/1.1", "HTTP/2.0"),
		"a quote in a referer": each(`"-"`, `"https://a.example/\"x\x22"`),
		"nginx's main format":  each("\n", ` "-"`+"\n"),
		"more fields":          each("\n", ` rt=0.003 TLSv1.3 host=shop.example`+"\n"),
		"a default server":     each("192.0.2.1 ", "_ 192.0.2.1 "),
		"syslog":               each("192.0.2.1 ", "Jan 31 09:00:00 web nginx[7]: 192.0.2.1 "),
		"docker compose":       each("192.0.2.1 ", "web-1  | 192.0.2.1 "),
	} {
		report := run(t, p, audit.Options{}, "log", text)
		assert.Equal(t, "log:4 revisit", found(report), name)
		assert.Equal(t, []int{4, 3, 1, 0}, []int{report.Lines, report.Requests, report.Others, report.Unreadable}, name)
		assert.Equal(t, epoch.Add(time.Hour), report.To, name)
	}
}

func TestUnreadableLinesAreCountedAndReported(t *testing.T) {
	p := parse(t, storePolicy)
	good := ok(0, "/robots.txt")
	for name, c := range map[string]struct {
		bad, reason string
		verdict     audit.Verdict
	}{
		"rubbish":             {"\x16\x03\x01\xff\x1b[2J\n", "not the combined format", audit.Pass},
		"the common format":   {swap(good, ` "-" "`+agent+`"`, ""), "no User-Agent", audit.Pass},
		"other JSON":          {`{"path": "/"}` + "\n", "no method and path", audit.Pass},
		"no method":           {swap(caddy(1, 0.01, "/", 200, ""), `"GET"`, "null"), "no method and path", audit.Inconclusive},
		"a long line":         {strings.Repeat("x", 3<<20) + "\n", "longer than 1 MiB", audit.Pass},
		"a line of the bot's": {swap(good, "31/Jan/2026", "01/02/2026"), `the time "01/02/2026`, audit.Inconclusive},
	} {
		report := run(t, p, audit.Options{}, "log", good+c.bad+ok(5, "/"))
		assert.Equal(t, c.verdict, report.Verdict, name)
		assert.Equal(t, []int{3, 2, 1}, []int{report.Lines, report.Requests, report.Unreadable}, name)
		require.Len(t, report.UnreadableLines, 1, name)
		assert.Equal(t, 2, report.UnreadableLines[0].Line, name)
		assert.Contains(t, report.String(), c.reason, name)
		assert.NotContains(t, report.String(), "\x1b", name)
		assert.NoError(t, report.WriteJSON(io.Discard), name)
	}

	report := run(t, p, audit.Options{}, "log", strings.Repeat("x", 3<<20)+"\n"+ok(5, "/admin"))
	assert.Equal(t, "log:2 path", found(report))
	report = run(t, p, audit.Options{}, "log", good+strings.TrimSuffix(ok(5, "/"), "\"\n"))
	assert.True(t, report.Passed(), "a live log ends in half a line")
}

func TestALogWithoutTheBotIsNoPass(t *testing.T) {
	for _, log := range []string{"", visitor(0), "rubbish\n"} {
		report := run(t, parse(t, storePolicy), audit.Options{}, "log", log)
		assert.Equal(t, audit.Inconclusive, report.Verdict)
		assert.Contains(t, report.String(), "INCONCLUSIVE: the log holds no request of Testy.")
	}
}

func TestBreachesPastTheListAreCounted(t *testing.T) {
	p := parse(t, storePolicy)
	report := run(t, p, audit.Options{Ignore: []audit.Kind{audit.Pace}}, "log", strings.Repeat(ok(0, "/admin"), 107))
	assert.Equal(t, map[audit.Kind]int{audit.Path: 107}, report.Counts)
	assert.Len(t, report.Breaches, 100)
	assert.Contains(t, report.String(), "and 7 more")
}

func TestFiles(t *testing.T) {
	p, dir := parse(t, storePolicy), t.TempDir()
	write := func(name, text string) string {
		path := filepath.Join(dir, name)
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	text := ok(0, "/robots.txt") + ok(5, "/")
	log := write("access.log", text)

	report, err := audit.Files(t.Context(), p, audit.Options{}, log, dir+"/./access.log")
	require.NoError(t, err)
	assert.Equal(t, 2, report.Requests, "a file that is named twice is read once")

	for path, want := range map[string]string{
		write("cut.gz", gzipped(text)[:40]):      "cut.gz: unexpected EOF",
		write("a.log.zst", "\x28\xb5\x2f\xfdxx"): "unpack",
		filepath.Join(dir, "missing.log"):        "missing.log",
		dir:                                      "directory",
	} {
		_, err = audit.Files(t.Context(), p, audit.Options{}, path)
		assert.ErrorContains(t, err, want)
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = audit.Files(ctx, p, audit.Options{}, log)
	assert.ErrorIs(t, err, context.Canceled)
}

func caddy(end, took float64, uri string, status int, replyHeaders string) string {
	return fmt.Sprintf(`{"level":"info","ts":%.6f,"logger":"http.log.access.log0","msg":"handled request",`+
		`"request":{"remote_ip":"10.0.0.1","remote_port":"41342","client_ip":"192.0.2.1","proto":"HTTP/2.0","method":"GET","host":"shop.example","uri":%q,`+
		`"headers":{"User-Agent":[%q],"Accept-Encoding":["gzip"]},"tls":{"resumed":false,"version":772,"cipher_suite":4865,"proto":"h2","server_name":"shop.example"}},`+
		`"bytes_read":0,"user_id":"","duration":%.6f,"size":512,"status":%d,"resp_headers":{"Server":["Caddy"]%s}}`+"\n",
		float64(epoch.Unix())+end, uri, agent, took, status, replyHeaders)
}

func TestCaddyLogs(t *testing.T) {
	robots := caddy(0.5, 0.01, "/robots.txt", 200, "")
	page := func(end float64, uri string) string { return caddy(end, 0.01, uri, 200, "") }
	merchant := func(line string) string {
		return swap(line, `"Accept-Encoding"`, `"Signature":["sig1=:YQ==:"],"Signature-Agent":["\"https://shopify.com\""],"Accept-Encoding"`)
	}
	ts := fmt.Sprintf("%.6f", float64(epoch.Unix())+0.5)
	for _, c := range []struct{ name, policy, log, want string }{
		{name: "a visit", policy: "egress: [192.0.2.1/32]", log: robots + page(0.6, "/") + page(5.4, "/pages/a")},
		{name: "exact times", log: robots + page(0.6, "/") + page(5.1, "/pages/a"), want: "log:3 pace"},
		{name: "two at once", log: robots + page(15.5, "/pages/a") + caddy(20.5, 10.5, "/", 200, ""), want: "log:2 concurrency"},
		{name: "Retry-After", log: robots + caddy(5.5, 0.01, "/", 429, `,"Retry-After":["60"]`) + page(30.5, "/pages/a"), want: "log:3 pause"},
		{name: "Retry-After from the start of a slow reply", log: robots + caddy(25.5, 20.01, "/", 429, `,"Retry-After":["60"]`) + page(66.5, "/pages/a")},
		{name: "a redirected robots.txt",
			log: caddy(0.5, 0.01, "/robots.txt", 301, `,"Location":["/pages/rules"]`) + caddy(0.6, 0.01, "/pages/rules", 403, "") + page(9.5, "/"), want: "log:3 robots-disobeyed"},
		{name: "no handler for robots.txt", log: caddy(0.5, 0.01, "/robots.txt", 0, "") + page(5.5, "/")},
		{name: "no answer for robots.txt", log: caddy(0.5, 0.01, "/robots.txt", 499, "") + page(5.5, "/"), want: "log:2 robots-disobeyed"},
		{name: "unsigned", policy: "signature_agent: https://bot.example", log: robots, want: "log:1 signature"},
		{name: "a merchant's signature again", log: merchant(robots) + merchant(page(5.5, "/"))},
		{name: "a merchant's signature at another store", log: merchant(robots) + swap(merchant(page(5.5, "/robots.txt")), "shop.example", "b.example"), want: "log:2 signature"},
		{name: "the server's own messages",
			log: `{"level":"info","ts":1.5,"msg":"serving"}` + "\n" + robots + page(5.5, "/") + swap(page(5.5, "/"), "http.log.access", "http.log.error")},
		{name: "time in milliseconds", log: swap(robots, ts, fmt.Sprint(epoch.UnixMilli())) + page(day+60.5, "/"), want: "log:2 robots-stale"},
		{name: "numbers as text", log: robots + page(15.5, "/pages/a") + swap(caddy(20.5, 10.5, "/", 200, ""), "10.500000", `"10.5"`), want: "log:2 concurrency"},
		{name: "time as a date", log: swap(swap(robots, ts, `"2026-01-31T10:00:00.500+0100"`), "0.010000", `"10ms"`) + page(day+60.5, "/"), want: "log:2 robots-stale"},
	} {
		report := run(t, parse(t, storePolicy+c.policy), audit.Options{}, "log", c.log)
		assert.Equal(t, c.want, found(report), c.name)
		assert.Zero(t, report.Unreadable, c.name)
		assert.NotZero(t, report.Requests, c.name)
	}
}

func FuzzLogs(f *testing.F) {
	f.Add(ok(0, "/robots.txt") + "a.example:80 " + hit(1, `/\x22`, 301) + visitor(2))
	f.Add(caddy(0.5, 0.01, "/robots.txt", 301, `,"Location":["//a.example/robots.txt"]`) + caddy(1.5, 0.01, "/", 429, `,"Retry-After":["9"]`))
	p := parse(f, storePolicy+"retries: 1\nsignature_agent: https://bot.example")
	f.Fuzz(func(t *testing.T, text string) {
		report, err := audit.Logs(t.Context(), p, audit.Options{}, audit.Log{Name: "log", Reader: strings.NewReader(text)})
		if err != nil {
			return
		}
		assert.Equal(t, report.Lines, report.Requests+report.Others+report.Unreadable)
		assert.NotContains(t, report.String(), "\x1b")
		assert.NoError(t, report.WriteJSON(io.Discard))
	})
}
