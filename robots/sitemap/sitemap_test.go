package sitemap_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/botiquette/botiquette/fetch/fetchtest"
	"github.com/botiquette/botiquette/internal/layer"
	"github.com/botiquette/botiquette/internal/need"
	"github.com/botiquette/botiquette/robots/sitemap"
)

const site = "https://shop.example"

func list(root, entry string, paths []string) string {
	var b strings.Builder
	fmt.Fprintf(&b, `<?xml version="1.0" encoding="UTF-8"?><%s xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`, root)
	for _, path := range paths {
		fmt.Fprintf(&b, "<%s><loc>%s%s</loc></%[1]s>\n", entry, site, path)
	}
	return b.String() + "</" + root + ">"
}

func urlset(paths ...string) fetchtest.Page { return fetchtest.XML(list("urlset", "url", paths)) }
func index(paths ...string) fetchtest.Page {
	return fetchtest.XML(list("sitemapindex", "sitemap", paths))
}

func numbered(n int) []string {
	paths := make([]string, n)
	for i := range paths {
		paths[i] = fmt.Sprint("/products/", i)
	}
	return paths
}

func gzipped(s string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, s)
	_ = w.Close()
	return b.String()
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

func serving(body string) sitemap.Reader {
	return sitemap.Reader{Client: &http.Client{Transport: roundTripper(func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(body))}, nil
	})}}
}

// read returns the paths that /sitemap.xml leads to, and the errors.
func read(t *testing.T, r sitemap.Reader) (paths []string, errs []error) {
	for entry, err := range r.Read(t.Context(), site+"/sitemap.xml") {
		if err != nil {
			errs = append(errs, err)
		} else {
			paths = append(paths, strings.TrimPrefix(entry.Loc, site))
		}
	}
	return paths, errs
}

func serve(t *testing.T, s fetchtest.Site) (*fetchtest.Web, sitemap.Reader) {
	web := fetchtest.New(t, fetchtest.Sites{"shop.example": s})
	return web, sitemap.Reader{Client: web.Client()}
}

func TestFormats(t *testing.T) {
	const a, b = site + "/é", site + "/b?x=1&copy=2"
	clean := urlset("/é", "/b?x=1&amp;copy=2").Body
	declared := func(encoding string) string { return strings.Replace(clean, "UTF-8", encoding, 1) }
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(declared("UTF-16"))
	require.NoError(t, err)

	for name, body := range map[string]string{
		"urlset":            clean,
		"gzip":              gzipped(clean),
		"BOM, blank lines":  "\uFEFF\r\n\r\n" + clean,
		"UTF-16":            utf16,
		"UTF-16 in name":    declared("utf-16"),
		"Latin-1":           strings.Replace(declared("ISO-8859-1"), "é", "\xE9", 1),
		"bare ampersand":    strings.Replace(clean, "&amp;", "&", 1),
		"warning before":    "<br />\n<b>Notice</b>: Undefined index in <b>map.php</b><br />\n" + clean,
		"text before":       "Deprecated: strlen()\n" + clean,
		"text after gzip":   gzipped(clean) + "<!-- cached -->",
		"text after":        clean + "<!-- cached -->\nWarning: <",
		"prefix":            `<s:urlset xmlns:s="s"><s:url><s:loc>` + a + `</s:loc></s:url><s:url><s:loc>` + b + `</s:loc></s:url></s:urlset>`,
		"case and CDATA":    "<URLSET><URL><LOC>\n " + a + "\n</LOC></URL><URL><LOC> <![CDATA[" + b + "]]> </LOC></URL></URLSET>",
		"extensions":        "<urlset><url><image:image><image:loc>" + site + "/i</image:loc></image:image><image:loc>" + site + "/j</image:loc><loc>" + a + "</loc></url><url><loc>/b?x=1&amp;copy=2</loc></url></urlset>",
		"bad bytes nearby":  "<urlset><url><loc>" + a + "</loc><caption>\x0B\xFF&nbsp;<br></caption></url><url><loc>" + b + "</loc></url></urlset>",
		"text":              a + "\n" + b,
		"text, CR, comment": "\uFEFF# pages\r " + a + " \r\r" + b + "\r\n",
		"text, gzip":        gzipped(a + "\r\n" + b + "\r\n"),
		"RSS":               "<rss><channel><link>" + site + "</link><item><atom:link href='/x'/><link>" + a + "</link></item><item><link>" + b + "</link></item></channel></rss>",
		"Atom":              "<feed><link href='/'/><entry><link rel='edit' href='/x'/><link href='" + a + "'/></entry><entry><source><link href='/y'/></source><link rel='alternate' href='" + b + "'/></entry></feed>",
	} {
		paths, errs := read(t, serving(body))
		assert.Equal(t, []string{"/é", "/b?x=1&copy=2"}, paths, name)
		assert.Empty(t, errs, name)
	}
}

func TestMisnestedTags(t *testing.T) {
	for _, body := range []string{
		"<urlset><url><loc>/a</loc><url><loc>/b</loc></url></urlset>",
		"<urlset><url><loc>/a</url><url><loc>/b</urlset>",
		"<urlset><url><loc>/a</loc></url></url></loc><loc>/b</loc></url></urlset>",
		"<urlset><url><loc>/a</loc><loc>/b</loc></url></urlset>",
		"<urlset><url><lastmod>2026<priority>1<loc>/a</loc></url><url><image:image><loc>/b</loc></url></urlset>",
		"<urlset><url>/a</url>\n/b\n</urlset>",
		"<urlset><urls><url><loc>/a</loc></url></urls><url><image><loc>/i</loc></image><loc>/b</loc></url></urlset>",
		"<urlset><url><loc>/a</loc></url></urlset><?xml version='1.0'?><urlset><url><loc>/b</loc></url></urlset>",
		"<urlset><url><loc>/a</loc></url></urlset><url><loc>/b</loc></url></urlset>",
		"<urlset><ns2:url><ns2:loc>/a</ns2:loc><image:loc>/i</image:loc></ns2:url><url><loc>/b</loc></url></urlset>",
		"<urlset><url><loc>/a</loc></url><!-- <url><loc>/old</loc></url> --><url><loc>/b</loc></url></urlset>",
		"<rss><channel><item><title>A</title><link>/a</link><item><link>/b</link></item></channel></rss>",
	} {
		paths, errs := read(t, serving(body))
		assert.Equal(t, []string{"/a", "/b"}, paths, body)
		assert.Empty(t, errs, body)
	}
	_, r := serve(t, fetchtest.Site{
		"/sitemap.xml": fetchtest.XML("<sitemapindex><sitemap><loc>/1</loc><loc>/2</loc></sitemap><sitemap>/3</sitemap><url><loc>/d</loc></url></sitemapindex>"),
		"/1":           urlset("/a"), "/2": urlset("/b"), "/3": urlset("/c"),
	})
	paths, errs := read(t, r)
	assert.Equal(t, []string{"/a", "/b", "/c", "/d"}, paths)
	assert.Empty(t, errs)
}

func TestNoSlipLosesAnAddressSilently(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, format := range []string{
		"<urlset> <url> <loc> /a </loc> <lastmod> 2026 </lastmod> </url> <url> <loc> /b </loc> </url> </urlset>",
		"<rss> <channel> <item> <title> A </title> <link> /a </link> </item> <item> <link> /b </link> </item> </channel> </rss>",
	} {
		tokens := strings.Fields(format)
		for range 1000 {
			slipped, i, j := slices.Clone(tokens), 1+random.IntN(len(tokens)-1), random.IntN(len(tokens))
			if tokens[j][0] == '<' && random.IntN(2) == 0 {
				slipped = slices.Insert(slipped, i, tokens[j])
			} else if tokens[i][0] == '<' {
				slipped = slices.Delete(slipped, i, i+1)
			}
			body := strings.Join(slipped, "")
			if paths, errs := read(t, serving(body)); len(errs) == 0 {
				require.Equal(t, []string{"/a", "/b"}, paths, body)
			}
		}
	}
}

func TestNoLostCharacterLosesAnAddressSilently(t *testing.T) {
	for _, whole := range []string{
		`<urlset><url><loc>/1</loc><x:link href="/de"/></url><url><loc>/2</loc><x:link href="/fr"/></url><url><loc>/3</loc><x:link href="/it"/></url></urlset>`,
		`<urlset><url><loc><![CDATA[/1]]></loc></url><url><loc><![CDATA[/2]]></loc></url><url><loc>/3</loc></url></urlset>`,
		`<urlset><url><loc>/1</loc><x:title><![CDATA[A]]></x:title></url><url><loc>/2</loc><x:title><![CDATA[B]]></x:title></url><url><loc>/3</loc></url></urlset>`,
		`<rss><channel><item><link>/1</link><guid a="b">A</guid></item><item><link>/2</link><guid a="b">B</guid></item><item><link>/3</link></item></channel></rss>`,
	} {
		for i, c := range whole {
			if !strings.ContainsRune(`<>"]`, c) {
				continue
			}
			body := whole[:i] + whole[i+1:]
			if paths, errs := read(t, serving(body)); len(errs) == 0 {
				assert.Equal(t, []string{"/1", "/2", "/3"}, paths, body)
			}
		}
	}
}

func TestAddressesAsTheyWereMeant(t *testing.T) {
	for written, want := range map[string]string{
		"/cr&egrave;me&#45;br&#xFB;l&eacute;e&nbsp;": "/crème-brûlée",
		"/?a=1&reg=2&notin=3&notit;&amp;b":           "/?a=1&reg=2&notin=3&notit;&b",
		"/<![CDATA[?a&amp;b]]>":                      "/?a&amp;b",
		"/100%-wool/a%2Fb?off=5%":                    "/100%25-wool/a%2Fb?off=5%",
	} {
		paths, errs := read(t, serving(urlset(written).Body))
		assert.Equal(t, []string{want}, paths, written)
		assert.Empty(t, errs, written)
	}
}

func TestDates(t *testing.T) {
	dateOf := func(format, date string) string {
		for entry, err := range serving(fmt.Sprintf(format, date)).Read(t.Context(), site) {
			require.NoError(t, err)
			return entry.LastMod.UTC().Format(time.DateTime)
		}
		return "no entry"
	}
	for want, spellings := range map[string][]string{
		"2026-03-01 00:00:00": {"2026-03-01", " 2026-3-1\n", "2026/03/01", "2026-03", "20260301", "1 March 2026", "Mar 1, 2026"},
		"2026-03-01 09:30:00": {
			"2026-03-01T09:30:00Z", "2026-03-01T10:30+01:00", "2026-03-01t09:30:00.25z", "2026-03-01T04:30:00-0500",
			"2026-03-01 09:30:00", "2026-03-01 10:30:00 +0100", "Sun, 01 Mar 2026 09:30:00 GMT", "Sun, 1 Mar 2026 04:30:00 EST",
		},
		"0001-01-01 00:00:00": {"", "01/03/2026", "yesterday"},
	} {
		for _, date := range spellings {
			assert.Equal(t, want, dateOf("<urlset><url><lastmod>%s</lastmod><loc>/a</loc></url></urlset>", date), date)
			assert.Equal(t, want, dateOf("<rss><channel><item><link>/a</link><pubDate>%s</pubDate></item></channel></rss>", date), date)
			assert.Equal(t, want, dateOf("<feed><entry><link href='/a'/><updated>%s</updated></entry></feed>", date), date)
		}
	}
}

func TestBadFileLosesNoOthers(t *testing.T) {
	whole := urlset("/a", "/b").Body
	zipped := gzipped(whole)
	for name, c := range map[string]struct {
		page  http.Handler
		paths []string
		err   string
	}{
		"empty":       {fetchtest.Status(200), nil, "the file is empty"},
		"missing":     {fetchtest.Status(404), nil, "status 404"},
		"challenge":   {fetchtest.Status(202).With("X-Amzn-Waf-Action", "challenge"), nil, "a challenge from AWS WAF"},
		"dropped":     {fetchtest.Dropped(), nil, "EOF"},
		"HTML":        {fetchtest.HTML("<!doctype html><html><a href='/a'>"), nil, `its root element is "html"`},
		"prose":       {fetchtest.Text("Not found", "\x1B[2J"), nil, `"Not found" is not an http or https URL (entries skipped: 2)`},
		"bad entries": {fetchtest.XML("<urlset><url><loc>file:///x</loc></url><url/><url><loc>/\xFF</loc></url><url><loc>/a</loc></url></urlset>"), []string{"/a"}, "skipped: 3"},
		"long URL":    {fetchtest.Text(site+"/"+strings.Repeat("x", 20000), site+"/a"), []string{"/a"}, "skipped: 1"},
		"cut XML":     {fetchtest.XML(strings.Split(whole, "/b")[0]), []string{"/a"}, "unexpected EOF"},
		"cut list":    {fetchtest.Truncated(fetchtest.Text(site+"/a", site+"/"+strings.Repeat("b", 60))), []string{"/a"}, "unexpected EOF"},
		"cut at once": {fetchtest.Truncated(fetchtest.Page{Body: "x"}), nil, "unexpected EOF"},
		"cut gzip":    {fetchtest.XML(zipped[:20]), nil, "unexpected EOF"},
		"deep XML":    {fetchtest.XML("<urlset>" + strings.Repeat("<a>", 1000)), nil, "nested"},
		"huge token":  {fetchtest.XML("<urlset><!--" + strings.Repeat("a", 5<<20)), nil, "too large"},
	} {
		t.Run(name, func(t *testing.T) {
			_, r := serve(t, fetchtest.Site{"/sitemap.xml": index("/bad", "/good"), "/bad": c.page, "/good": urlset("/z")})
			paths, errs := read(t, r)
			assert.Equal(t, append(c.paths, "/z"), paths)
			require.Len(t, errs, 1)
			assert.ErrorContains(t, errs[0], c.err)
			e, ok := errors.AsType[*sitemap.Error](errs[0])
			require.True(t, ok)
			assert.Equal(t, site+"/bad", e.URL)
		})
	}
}

func TestEachFileIsReadOnce(t *testing.T) {
	web, r := serve(t, fetchtest.Site{
		"/sitemap.xml": index("/p?from=1&amp;to=2", "/inner", "/sitemap.xml", "/moved"),
		"/inner":       index("/x/../sitemap.xml#top", "/p?from=1&amp;to=2", "/q"),
		"/p":           urlset("/a"),
		"/q":           urlset("/b"),
		"/moved":       fetchtest.Redirect("/q"),
	})
	paths, errs := read(t, r)
	assert.Equal(t, []string{"/a", "/b"}, paths)
	assert.Empty(t, errs)
	assert.Equal(t, []string{"/sitemap.xml", "/p?from=1&to=2", "/inner", "/q", "/moved", "/q"}, web.Log().Paths())
}

func TestBounds(t *testing.T) {
	t.Run("depth", func(t *testing.T) {
		web, r := serve(t, fetchtest.Site{"/*": http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			index(req.URL.Path+"/more").ServeHTTP(w, req)
		})})
		_, errs := read(t, r)
		assert.ErrorIs(t, errors.Join(errs...), sitemap.ErrTooDeep)
		assert.Len(t, web.Log(), 5+1, "five indexes and the file below them")
	})
	t.Run("files", func(t *testing.T) {
		web, r := serve(t, fetchtest.Site{"/sitemap.xml": index(numbered(9)...), "/*": urlset("/a")})
		r.MaxFiles = 3
		paths, errs := read(t, r)
		assert.Len(t, paths, 2)
		require.Len(t, errs, 1)
		assert.ErrorIs(t, errs[0], sitemap.ErrTooManyFiles)
		assert.Len(t, web.Log(), 3)
	})
	t.Run("size", func(t *testing.T) {
		text := urlset(numbered(2000)...).Body
		for _, body := range []string{text, gzipped(text)} {
			r := serving(body)
			r.MaxSize = int64(len(text))
			_, errs := read(t, r)
			assert.Empty(t, errs)

			r.MaxSize--
			paths, errs := read(t, r)
			assert.Len(t, paths, 2000)
			assert.ErrorIs(t, errors.Join(errs...), sitemap.ErrTooLarge)
		}
	})
}

func TestLoopMayUseTheOnlyConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		web, r := serve(t, fetchtest.Site{"/sitemap.xml": index("/big"), "/big": urlset(numbered(5000)...)})
		web.Transport().MaxConnsPerHost = 1
		r.Client = &http.Client{Transport: roundTripper(func(req *http.Request) (*http.Response, error) {
			assert.Equal(t, !strings.HasPrefix(req.URL.Path, "/products/"), layer.New(req.Context(), req.Method, req.URL).Sitemap)
			return web.Transport().RoundTrip(req)
		})}
		for entry, err := range r.Read(t.Context(), "http://shop.example/sitemap.xml") {
			require.NoError(t, err)
			assert.Equal(t, site+"/big", entry.Sitemap)
			synctest.Wait() // the server notes the end just after its last write
			for _, arrival := range web.Log() {
				assert.False(t, arrival.End.IsZero(), "%s is still open", arrival)
			}
			resp, err := r.Client.Get(entry.Loc)
			require.NoError(t, err)
			resp.Body.Close()
			break
		}
		assert.Equal(t, []string{"/sitemap.xml", "/big", "/products/0"}, web.Log().Paths())
	})
}

func TestCancellationIsTheLastThingYielded(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	web, r := serve(t, fetchtest.Site{"/sitemap.xml": index("/1", "/2"), "/*": urlset(numbered(5000)...)})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var errs []error
	for _, err := range r.Read(ctx, site+"/sitemap.xml", site+"/3") {
		errs = append(errs, err)
		cancel()
	}
	require.Len(t, errs, 2)
	assert.ErrorIs(t, errs[1], context.Canceled)
	assert.Len(t, web.Log(), 2)

	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

// held returns the most memory that reading n entries keeps alive.
func held(t testing.TB, n int) (peak int64) {
	heap := func() int64 {
		runtime.GC()
		runtime.GC()
		var m runtime.MemStats
		runtime.ReadMemStats(&m)
		return int64(m.HeapAlloc)
	}
	r := serving(urlset(numbered(n)...).Body)
	before, count := heap(), 0
	for _, err := range r.Read(t.Context(), site) {
		require.NoError(t, err)
		if count++; count%(n/5) == 0 {
			peak = max(peak, heap()-before)
		}
	}
	require.Equal(t, n, count)
	runtime.KeepAlive(r)
	return peak
}

func TestMemoryIsConstant(t *testing.T) {
	assert.Less(t, held(t, 50_000), held(t, 5_000)+64<<10)
}

func BenchmarkRead(b *testing.B) {
	for _, n := range []int{5_000, 50_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			r := serving(urlset(numbered(n)...).Body)
			for b.Loop() {
				for _, err := range r.Read(b.Context(), site) {
					if err != nil {
						b.Fatal(err)
					}
				}
			}
			b.ReportMetric(float64(held(b, n)), "B-held")
		})
	}
}

func TestRealFiles(t *testing.T) {
	for _, name := range []string{"products-date-only.xml", "shopify-collections.xml", "shopify-pages-hreflang.xml", "shopify-products.xml"} {
		body, err := os.ReadFile(need.Corpus(t, "robots", "sitemaps", name))
		require.NoError(t, err)
		var entries, dated int
		for entry, err := range serving(string(body)).Read(t.Context(), site) {
			require.NoError(t, err, name)
			if entries++; !entry.LastMod.IsZero() {
				dated++
			}
		}
		assert.Equal(t, bytes.Count(body, []byte("<loc>")), entries, name)
		assert.Equal(t, bytes.Count(body, []byte("<lastmod>")), dated, name)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		urlset("/a").Body, index("/a", "/b").Body, gzipped(urlset("/a").Body), site + "/a\r\n/b",
		"<rss><channel><item><link>/a</link><pubDate>1 Mar 2026 09:30 EST</pubDate></item></channel></rss>",
		`<?xml encoding="latin1"?><feed><entry><link href="/a"/><updated>2026-03-01</updated></entry></feed>`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		r := serving(string(body))
		r.MaxFiles, r.MaxSize = 5, 1<<20
		for entry, err := range r.Read(t.Context(), site) {
			if err != nil {
				require.ErrorAs(t, err, new(*sitemap.Error))
				require.NotContains(t, err.Error(), "\x1B")
				continue
			}
			u, err := url.Parse(entry.Loc)
			require.NoError(t, err)
			require.Contains(t, []string{"http", "https"}, u.Scheme)
			require.NotEmpty(t, u.Host)
		}
	})
}
