package robots_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/robots"
)

func TestPastedOptOuts(t *testing.T) {
	for _, lines := range []string{
		"User-agent:\u00a0StoreWatch|Disallow:\u00a0/hats",
		"User-agent:\xA0StoreWatch|Disallow:\xA0/hats",
		"User-agent: *|Disallow: /hats\u00a0",
		"# ©\u00a02026|User-agent: * # all|Disallow:\u00a0/hats # ours",
		"User-agent: *\u00a0|\u2003\u2003Disallow: /hats\u200b",
		"Sitemap: /s.xml|\uFEFFUser\u00a0agent: Store\u00adWatch|Dis\u2060allow：\u3000/hats",
		"User-agent: *|Allow: /||User-agent: \u200eStoreWatch|Disallow: /",
		"User-agent: GPTBot,StoreWatch,CCBot|Disallow: /",
		"User-agent: GPTBot; storewatch/2.0|Disallow: /",
		"User-agent: GPTBot StoreWatch|Disallow: /",
		`User-agent: "StoreWatch"|Disallow: /`,
		"User-agent: “StoreWatch”|Disallow: /",
		"User-agent: GPTBot，StoreWatch|Disallow: /",
		"User-agent: GPTBot、StoreWatch|Disallow: /",
		"User-agent: [StoreWatch, GPTBot]|Disallow: /",
		"User-agent: GPTBot&StoreWatch|Disallow: /",
		"User-agent: \u061cStoreWatch|Disallow: /",
		"User-agent: *\u2028Disallow: /hats",
		"User-agent: GPTBot, *|Disallow: /",
		"User-agent: Mozilla/5.0 (compatible; StoreWatch/1.0; +https://bot.example)|Disallow: /",
	} {
		assert.False(t, robots.Parse(file(lines)).For("StoreWatch").Allows(at("/hats")), "%q", lines)
	}
	for _, lines := range []string{
		"User-agent: GPTBot, StoreWatcher, MyStoreWatch|Disallow: /",
		"User-agent: Other (+https://example.com/StoreWatch)|Disallow: /",
		"User-agent: GPTBot, StoreWatch|Disallow: /|Allow: /hats",
		"User-agent: *|Disallow: /\u00a0hats",
	} {
		assert.True(t, robots.Parse(file(lines)).For("StoreWatch").Allows(at("/hats")), "%q", lines)
	}

	rules := robots.Parse(file("User-agent: A, StoreWatch|Crawl-delay:\u00a09|Content-Signal: search=yes, ai-train=no")).For("StoreWatch")
	assert.Equal(t, 9*time.Second, rules.CrawlDelay())
	assert.Equal(t, robots.No, rules.ContentSignal(at("/"), "ai-train"))
	assert.Equal(t, robots.Unstated, rules.ContentSignal(at("/"), "search"))
}

// A line that only a lenient reader understands never opens what is closed without it.
func TestLeniencyOnlyForbids(t *testing.T) {
	lines := [][2]string{ // as pasted, and what RFC 9309 makes of it
		{"User-agent: Other, StoreWatch", "User-agent: Other"}, {"User-agent:\u00a0StoreWatch", "User-agent: x"},
		{"\u200bUser-agent: Other", ""}, {"Allow:\u00a0/a", "Allow:"}, {"\u00a0Allow: /b", ""}, {"Disallow:\u00a0/b", "Disallow:"},
	}
	for _, line := range []string{"User-agent: *", "User-agent: StoreWatch", "Disallow: /", "Disallow: /a", "Allow: /b", "Crawl-delay: 3", "Crawl-delay: 1"} {
		lines = append(lines, [2]string{line, line})
	}
	random := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		var pasted, standard string
		for range 7 {
			line := lines[random.IntN(len(lines))]
			pasted, standard = pasted+line[0]+"|", standard+line[1]+"|"
		}
		got, floor := robots.Parse(file(pasted)).For("StoreWatch"), robots.Parse(file(standard)).For("StoreWatch")
		require.GreaterOrEqual(t, got.CrawlDelay(), floor.CrawlDelay(), "%q", pasted)
		for _, path := range []string{"/a", "/b", "/c"} {
			require.False(t, got.Allows(at(path)) && !floor.Allows(at(path)), "%q allows %s", pasted, path)
		}
	}
}

func TestUsesBelongToTheNamesAbove(t *testing.T) {
	f := robots.Parse(file("User-agent: StoreWatch|Content-Signal: search=yes|User-agent: Friend|Content-Signal: ai-train=yes|Disallow: /x"))
	assert.Equal(t, robots.Unstated, f.For("StoreWatch").ContentSignal(at("/"), "ai-train"))
	assert.Equal(t, robots.Yes, f.For("Friend").ContentSignal(at("/"), "ai-train"))
	assert.False(t, f.For("StoreWatch").Allows(at("/x")), "only a rule ends the group")
}

var packers = map[string]func(io.Writer) io.WriteCloser{
	"gzip":    func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
	"deflate": func(w io.Writer) io.WriteCloser { z, _ := zlib.NewWriterLevel(w, zlib.NoCompression); return z },
	"br":      func(w io.Writer) io.WriteCloser { return brotli.NewWriter(w) },
	"zstd": func(w io.Writer) io.WriteCloser {
		z, _ := zstd.NewWriter(w, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(64<<10))
		return z
	},
}

func pack(text string, codings ...string) string {
	for _, name := range codings {
		var b bytes.Buffer
		w := packers[name](&b)
		_, _ = io.WriteString(w, text)
		w.Close()
		text = b.String()
	}
	return text
}

func TestWhatIsNotTextAllowsNothing(t *testing.T) {
	text := "User-agent: *\nDisallow: /private\n"
	for i := range 60 {
		for name := range packers {
			require.False(t, robots.Parse([]byte(pack(text, name))).For("StoreWatch").Allows(at("/private")), "%s of %d bytes", name, len(text))
		}
		text += fmt.Sprintf("User-agent: Bot%c\nDisallow: /%x\n", 'a'+i%26, i*i*7919)
	}
	assert.False(t, robots.Parse([]byte("\x8B\x30\x80"+text[:98]+"\x03")).For("StoreWatch").Allows(at("/private")), "stored by brotli")
	unmarked := strings.Join(strings.Split(text, ""), "\x00") // UTF-16 with no byte order mark
	assert.False(t, robots.Parse([]byte(unmarked)).For("StoreWatch").Allows(at("/")))

	for _, text := range []string{"", "<html>Caf\xE9</html>", "# \x1B[1m\nUser-agent: *\nDisallow: /private\n\x00"} {
		assert.True(t, robots.Parse([]byte(text)).For("StoreWatch").Allows(at("/")), "%q", text)
	}
}

func TestJoinedFilesKeepEveryLine(t *testing.T) {
	const joined = "\uFEFFUser-agent: *|Disallow: /a|\uFEFFDisallow: /b|\uFEFFAllow: /b/c|\uFEFFSitemap: /s.xml|\uFEFFUser-agent: Other|Disallow: /|"
	for _, end := range []string{"\n", "\r\n", "\r"} {
		text := strings.ReplaceAll(joined, "|", end)
		got, clean := robots.Parse([]byte(text)), robots.Parse([]byte(strings.ReplaceAll(text, "\uFEFF", "")))
		assert.Equal(t, []string{"/s.xml"}, got.Sitemaps())
		for _, name := range []string{"StoreWatch", "Other"} {
			for _, path := range []string{"/", "/a", "/b", "/b/c"} {
				assert.Equal(t, clean.For(name).Decide(at(path)), got.For(name).Decide(at(path)), "%s, %s, %q", name, path, end)
			}
		}
	}

	// The first file lacks its last line end.
	for _, last := range []string{"Disallow: /a", "Disallow: /a|# the end"} {
		f := robots.Parse(file("User-agent: *|" + last + "\uFEFFUser-agent: StoreWatch|Disallow: /b"))
		assert.False(t, f.For("Other").Allows(at("/a")), last)
		assert.False(t, f.For("StoreWatch").Allows(at("/b")), last)
	}

	assert.True(t, robots.Parse(file("User-agent: *|\uFEFFDisallow: /a")).For("StoreWatch").Allows(at("/a")), "as at Google")
}

func TestAUseMayBeInAnyCase(t *testing.T) {
	rules := robots.Parse(file("User-agent: *|Content-Usage: train-ai=n")).For("StoreWatch")
	assert.Equal(t, "Content-Usage", rules.Against(at("/"), "AI-Train"))
}
