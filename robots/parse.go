package robots

import (
	"bytes"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

const (
	// MaxSize is how much of a file counts: the 500 KiB that RFC 9309,
	// section 2.5, asks for and that Google reads.
	MaxSize = 500 << 10

	// maxLine is where Google cuts a line.
	maxLine = 16663

	// sniffSize is how much of a file shows whether it is text.
	sniffSize = 512
)

// A File is a parsed robots.txt. It is safe for concurrent use.
type File struct {
	records []record
	pasted  []record // the records without invisible characters, if the file has any
	binary  bool     // it is not text, so nobody knows what it forbids
}

// A record is a line with a known key.
type record struct {
	value string
	line  uint32
	key   key
}

type key uint8

const (
	keyUnknown key = iota
	keyUserAgent
	keyAllow
	keyDisallow
	keySitemap
	keyCrawlDelay
	keyRequestRate
	keyContentSignal
	keyContentUsage
)

// spellings lists what each key may start with, the commonest first.
var spellings = []struct {
	prefix string
	key    key
}{
	{"disallow", keyDisallow}, {"user-agent", keyUserAgent}, {"allow", keyAllow},
	{"sitemap", keySitemap}, {"crawl-delay", keyCrawlDelay}, {"request-rate", keyRequestRate},
	{"content-signal", keyContentSignal}, {"content-usage", keyContentUsage},

	{"useragent", keyUserAgent}, {"user agent", keyUserAgent}, {"site-map", keySitemap},
	{"dissallow", keyDisallow}, {"dissalow", keyDisallow}, {"disalow", keyDisallow},
	{"diasllow", keyDisallow}, {"disallaw", keyDisallow},
	{"crawldelay", keyCrawlDelay}, {"crawl delay", keyCrawlDelay}, {"crawl_delay", keyCrawlDelay},
}

// Parse reads a robots.txt. It never fails: a line that means nothing is
// skipped, as is everything past [MaxSize]. A file that is not text, such as one
// that is still compressed, allows nothing. The result does not refer to body.
func Parse(body []byte) *File {
	text := dropMarks(strings.ReplaceAll(strings.ReplaceAll(decode(body), "\r\n", "\n"), "\r", "\n"))
	damagedMark := bytes.HasPrefix(body, []byte("\xEF")) && !bytes.HasPrefix(body, []byte("\uFEFF"))
	f := &File{records: records(text), binary: !damagedMark && isBinary(text)}
	if clean := visible(text); clean != text {
		f.pasted = records(clean)
	}
	return f
}

func records(text string) []record {
	all := make([]record, 0, len(text)/24)
	line := uint32(0)
	for s := range strings.SplitSeq(text, "\n") {
		line++
		if key, value := split(s); key != keyUnknown {
			all = append(all, record{value, line, key})
		}
	}
	return all
}

// isBinary reports whether text has a control character before its first group.
// Compressed data does, even if it goes on in the clear.
func isBinary(text string) bool {
	if len(text) > 2 && text[0]&0x0F == 0x0B && text[2] == 0x80 {
		return true // a block that brotli has stored as it is, whose header may have none
	}
	for line := range strings.Lines(text[:min(len(text), sniffSize)]) {
		if key, _ := split(line); key == keyUserAgent {
			break
		}
		if line[0] != '#' && strings.ContainsFunc(line, func(c rune) bool { return c < '\t' || '\r' < c && c < ' ' }) {
			return true
		}
	}
	return false
}

// decode returns the part of body that counts, without a byte order mark.
func decode(body []byte) string {
	cut := len(body) > MaxSize && body[MaxSize] != '\n' && body[MaxSize] != '\r'
	text := string(body[:min(len(body), MaxSize)])
	if strings.HasPrefix(text, "\xFF\xFE") || strings.HasPrefix(text, "\xFE\xFF") {
		// The decoder replaces what it cannot read, so it has no error to give.
		text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().String(text)
	}
	if cut {
		// Half a pattern would match more than its author meant.
		text = text[:strings.LastIndexAny(text, "\r\n")+1]
	}
	for _, mark := range []string{"\xEF\xBB\xBF", "\xEF\xBB", "\xEF"} {
		if rest, ok := strings.CutPrefix(text, mark); ok {
			return rest
		}
	}
	return text
}

// voidRule matches the one place where a byte order mark voids its line, as Google's
// conformance suite demands. No joining of files puts one there.
var voidRule = regexp.MustCompile(`(?im)^(user-agent.*\n)\x{FEFF}disallow`)

// dropMarks removes the byte order marks that start later lines where files were joined.
func dropMarks(text string) string {
	if !strings.Contains(text, "\uFEFF") {
		return text
	}
	return strings.ReplaceAll(voidRule.ReplaceAllString(text, "$1#"), "\n\uFEFF", "\n")
}

// split finds the key and the value of a line.
func split(line string) (key, string) {
	line = line[:min(len(line), maxLine)]
	if i := strings.IndexByte(line, '#'); i >= 0 {
		line = line[:i]
	}
	line = trim(line)
	i := strings.IndexByte(line, ':')
	if i < 0 {
		// Exactly two words need no colon.
		if i = strings.IndexAny(line, " \t"); i < 0 || strings.ContainsAny(trim(line[i:]), " \t") {
			return keyUnknown, ""
		}
	}
	for _, s := range spellings {
		if line[0]|0x20 == s.prefix[0] && hasPrefixFold(line[:i], s.prefix) {
			return s.key, trim(line[i+1:])
		}
	}
	return keyUnknown, ""
}

// trim removes ASCII white space only: other spaces may belong to a path.
func trim(s string) string {
	space := func(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }
	for s != "" && space(s[0]) {
		s = s[1:]
	}
	for s != "" && space(s[len(s)-1]) {
		s = s[:len(s)-1]
	}
	return s
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

// Sitemaps returns the values of the Sitemap lines in order, each once. They
// are as the site wrote them, so some may be relative.
func (f *File) Sitemaps() []string {
	var urls []string
	seen := map[string]bool{}
	for _, r := range f.records {
		if r.key == keySitemap && r.value != "" && !seen[r.value] {
			seen[r.value] = true
			urls = append(urls, strings.Clone(r.value))
		}
	}
	return urls
}
