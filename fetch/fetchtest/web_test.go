package fetchtest_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/botiquette/botiquette/fetch/fetchtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func get(client *http.Client, url string) (string, error) {
	resp, err := client.Get(url)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return string(body), err
}

func mustGet(t *testing.T, client *http.Client, url string) string {
	t.Helper()
	body, err := get(client, url)
	require.NoError(t, err)
	return body
}

func TestTheMostSpecificSiteAndPathAnswer(t *testing.T) {
	web := fetchtest.New(t, fetchtest.Sites{
		"shop.example": {
			"/a":        fetchtest.Text("path"),
			"/a?page=2": fetchtest.Text("query"),
			"/a/*":      fetchtest.Text("prefix"),
			"/*":        fetchtest.Text("any path"),
		},
		"shop.example:8080":   {"/": fetchtest.Text("port")},
		"http://shop.example": {"/": fetchtest.Text("origin")},
		"*":                   {"/": fetchtest.Text("any host")},
	})
	for url, want := range map[string]string{
		"https://shop.example/a?page=3":   "path",
		"https://shop.example/a?page=2":   "query",
		"https://shop.example/a/b":        "prefix",
		"https://shop.example/b":          "any path",
		"https://shop.example/robots.txt": "",
		"https://shop.example:8080/":      "port",
		"http://shop.example/":            "origin",
		"https://other.example/":          "any host",
	} {
		assert.Equal(t, want, mustGet(t, web.Client(), url), url)
	}
}

func TestLogHoldsWhatWasAskedAndServed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		web := fetchtest.New(t, fetchtest.Sites{"shop.example": {
			"/robots.txt": fetchtest.Redirect("/rules"),
			"/rules":      fetchtest.Slow(time.Second, fetchtest.Gzipped(fetchtest.Text("User-agent: *", "Disallow: /a"))),
		}})
		mustGet(t, web.Client(), "https://shop.example/robots.txt")
		web.Set("shop.example", "/a", fetchtest.HTML("new"))
		assert.Equal(t, "new", mustGet(t, web.Client(), "https://shop.example/a?b"))

		log := web.Log()
		require.Equal(t, []string{"/robots.txt", "/rules", "/a?b"}, log.Paths())
		assert.Equal(t, []time.Duration{0, time.Second}, log.Gaps())
		assert.Equal(t, "https://shop.example/rules", log[0].Redirect.String())
		assert.Equal(t, "User-agent: *\nDisallow: /a", string(log[1].Body))
		assert.Equal(t, time.Second, log[1].End.Sub(log[1].Start))
		assert.Equal(t, 1, log.MaxInFlight())
	})
}

func TestFaults(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		web := fetchtest.New(t, fetchtest.Sites{"shop.example": {
			"/busy":    fetchtest.Sequence(fetchtest.Throttled(1500*time.Millisecond), fetchtest.Text("ok")),
			"/cut":     fetchtest.Truncated(fetchtest.Text("abcd")),
			"/drip":    fetchtest.SlowBody(time.Minute, fetchtest.Text("abcd")),
			"/dropped": fetchtest.Dropped(),
			"/hung":    fetchtest.Hung(),
			"/loop":    fetchtest.RedirectLoop(),
			"/bomb":    fetchtest.Gzipped(fetchtest.Huge(1 << 20)),
		}})
		client := web.Client()
		last := func() fetchtest.Request {
			synctest.Wait()
			return web.Log()[len(web.Log())-1]
		}

		mustGet(t, client, "http://shop.example/busy")
		assert.Equal(t, "2", last().ReplyHeader.Get("Retry-After"))
		assert.Equal(t, "ok", mustGet(t, client, "http://shop.example/busy"))
		assert.Equal(t, "ok", mustGet(t, client, "http://shop.example/busy"))

		_, err := get(client, "http://shop.example/dropped")
		require.Error(t, err)
		assert.Len(t, web.Log().Path("/dropped"), 2, "net/http resends on a reused connection")
		assert.Zero(t, last().Status)

		body, err := get(client, "http://shop.example/cut")
		require.ErrorIs(t, err, io.ErrUnexpectedEOF)
		assert.Equal(t, "ab", body)
		assert.True(t, last().Cut)

		assert.Equal(t, "abcd", mustGet(t, client, "http://shop.example/drip"))
		assert.Equal(t, time.Minute, last().End.Sub(last().Answered))

		_, err = get(&http.Client{Transport: web.Transport(), Timeout: time.Hour}, "http://shop.example/hung")
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, time.Hour, last().End.Sub(last().Start))

		_, err = get(client, "http://shop.example/loop")
		require.ErrorContains(t, err, "10 redirects")

		assert.Len(t, mustGet(t, client, "http://shop.example/bomb"), 1<<20)
		assert.Less(t, last().Bytes, int64(1<<12))

		_, err = get(client, "http://unknown.example/")
		assert.Error(t, err)
	})
}

func TestStreamKeepsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		web := fetchtest.New(t, fetchtest.Sites{"*": {"/": fetchtest.Slow(time.Second, fetchtest.Page{})}})
		var streamed fetchtest.Log
		web.Stream(func(r fetchtest.Request) { streamed = append(streamed, r) })
		var wg sync.WaitGroup
		for range 3 {
			wg.Go(func() { mustGet(t, web.Client(), "http://shop.example/") })
		}
		wg.Wait()
		assert.Empty(t, web.Log())
		assert.Equal(t, 3, streamed.MaxInFlight())
	})
}

func TestListenServesOnRealSockets(t *testing.T) {
	web := fetchtest.Listen(t, fetchtest.Sites{"a.example": {"/": fetchtest.Text("a")}})
	assert.Equal(t, "a", mustGet(t, web.Client(), "http://a.example/"))
	assert.Equal(t, "a", mustGet(t, web.Client(), "https://a.example/"))

	cert, err := os.ReadFile(web.CertFile())
	require.NoError(t, err)
	roots := x509.NewCertPool()
	require.True(t, roots.AppendCertsFromPEM(cert))
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}}
	defer client.CloseIdleConnections()
	assert.Equal(t, "a", mustGet(t, client, web.URL("a.example")))
	assert.Equal(t, "a", mustGet(t, client, web.TLSURL("a.example")))

	var protos []string
	for _, r := range web.Log().Host("a.example") {
		protos = append(protos, r.URL.Scheme+" "+r.Proto)
	}
	assert.Equal(t, []string{"http HTTP/1.1", "https HTTP/2.0", "http HTTP/1.1", "https HTTP/2.0"}, protos)
	assert.True(t, strings.HasPrefix(web.URL("a.example"), "http://127.0.0.1:"))
}
