package page_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/internal/canon"
	"github.com/botiquette/botiquette/robots/page"
)

func reply(body string, tags ...string) *http.Response {
	return &http.Response{
		Header:  http.Header{"Content-Type": {"text/html; charset=utf-8"}, "X-Robots-Tag": tags},
		Body:    io.NopCloser(strings.NewReader(body)),
		Request: httptest.NewRequest(http.MethodGet, "https://shop.example/a/b", nil),
	}
}

func read(t testing.TB, resp *http.Response) *page.Page {
	p, err := page.Read(resp, "TestBot", "OldBot")
	require.NoError(t, err)
	return p
}

func TestDirectives(t *testing.T) {
	for given, want := range map[string]string{
		"NoIndex,NOFOLLOW":                               "noindex|nofollow",
		"otherbot: noindex, nofollow":                    "",
		"otherbot: noindex\nnofollow":                    "nofollow",
		"otherbot: noindex, oldbot : nofollow, noai":     "nofollow|noai",
		"noarchive, testbot-news: none":                  "noarchive",
		"max-image-preview: none, nofollow":              "max-image-preview:none|nofollow",
		"testbot: max-snippet:-1":                        "max-snippet:-1",
		"unavailable_after: Fri, 25 Jun 2027 15:00,none": "unavailable_after:fri, 25 jun 2027 15:00|none",

		`<META NAME="Robots" CONTENT="noindex nofollow; noai">`: "noindex|nofollow|noai",
		`<p>text<meta content=none name=testbot>`:               "none",
		`<meta name=otherbot content=none><meta content=none>`:  "",
		`<!-- <meta name=robots content=none> -->`:              "",
		`<script>"<meta name=robots content=none>"</script>`:    "",
		`<noscript><meta name=robots content=noindex>`:          "noindex",
	} {
		resp := reply(given)
		if given[0] != '<' {
			resp = reply("", strings.Split(given, "\n")...)
		}
		p := read(t, resp)
		assert.Equal(t, want, strings.Join(p.Directives, "|"), given)
		assert.Equal(t, p.Has("None") || p.Has("noindex"), p.NoIndex, given)
		assert.Equal(t, p.Has("none") || p.Has("nofollow"), p.NoFollow, given)
	}
}

func TestLinks(t *testing.T) {
	const shop = "https://shop.example"
	for body, want := range map[string][]page.Link{
		`<a href=/x><area href="c#top"><a name=n><img src=/i>`:    {{shop + "/x", false}, {shop + "/a/c", false}},
		`<a href=/x rel="ugc NoFollow"><a href=/y rel=nofollows>`: {{shop + "/x", true}, {shop + "/y", false}},
		`<a href=/x><meta name=robots content=nofollow>`:          {{shop + "/x", true}},
		`<a href=/x><base href=//CDN.example/d/><base href=/no>`:  {{"https://cdn.example/x", false}},
		"<a href=' \\x\n/../100% '><a href='?a=1&amp;b=é'>":       {{shop + "/100%25", false}, {shop + "/a/b?a=1&b=%C3%A9", false}},
		`<a href=/first href=/second>`:                            {{shop + "/first", false}},
		`<a href=mailto:a@b.example><a href=//u:p@b.example/>`:    nil,
	} {
		assert.Equal(t, want, read(t, reply(body)).Links, body)
	}

	latin := reply("<meta charset=iso-8859-1><a href=/caf\xe9?\xe9>")
	latin.Header.Del("Content-Type")
	assert.Equal(t, []page.Link{{URL: shop + "/caf%C3%A9?%E9"}}, read(t, latin).Links)
}

func TestTheBodyCanStillBeRead(t *testing.T) {
	for contentType, links := range map[string]int{"TEXT/HTML": 1, "application/pdf": 0} {
		resp := reply("<a href=/x>", "noindex")
		resp.Header.Set("Content-Type", contentType)
		p := read(t, resp)
		assert.True(t, p.NoIndex)
		assert.Len(t, p.Links, links)
		body, _ := io.ReadAll(resp.Body)
		assert.Equal(t, "<a href=/x>", string(body))
	}
}

func TestPartOfAPage(t *testing.T) {
	resp := reply("<a href=/x>")
	resp.Body = io.NopCloser(io.MultiReader(resp.Body, iotest.ErrReader(io.ErrUnexpectedEOF)))
	p, err := page.Read(resp)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
	assert.Len(t, p.Links, 1)

	long := "<base href=/" + strings.Repeat("x", 8<<10) + ">"
	_, err = page.Read(reply(long + strings.Repeat("<a href=/x>", 4000)))
	assert.NoError(t, err)
	_, err = page.Read(reply(long + strings.Repeat("<a href=/x>", 4200)))
	assert.ErrorContains(t, err, "32 MiB")
}

func FuzzRead(f *testing.F) {
	f.Add(`<base href=..><a href=/a.b//c/><a href=%zz>`, "a: b, max-snippet:1")
	f.Fuzz(func(t *testing.T, body, tag string) {
		p, _ := page.Read(reply(body, tag), "a")
		for _, link := range p.Links {
			u, err := url.Parse(link.URL)
			require.NoError(t, err)
			u, err = canon.URL(u)
			require.NoError(t, err)
			require.Equal(t, u.String(), link.URL)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for _, href := range []string{"/products/hat", "../hat?variant=1"} {
		for _, links := range []int{100, 10_000} {
			body := strings.Repeat(`<li class="card"><a class="link" href="`+href+`">A hat that keeps the rain off</a></li>`, links)
			b.Run(fmt.Sprintf("%d×%.2s", links, href), func(b *testing.B) {
				b.SetBytes(int64(len(body)))
				for b.Loop() {
					read(b, reply(body))
				}
			})
		}
	}
}

func ExampleRead() {
	resp := reply(`<a href="/hats">Hats</a> <a href="/login" rel="nofollow">Log in</a>`, "noindex")

	p, err := page.Read(resp, "ExampleBot")
	fmt.Println(p.NoIndex, p.Links, err)
	// Output: true [{https://shop.example/hats false} {https://shop.example/login true}] <nil>
}
