package fetch_test

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/fetch/fetchtest"
)

const quick = allowAll + "pace: {host: {every: 1ms}}\n"

// onSockets runs test on loopback sockets, once for each protocol.
func onSockets(t *testing.T, test func(t *testing.T, web *fetchtest.Web, base *http.Transport, origin string)) {
	for name, origin := range map[string]string{"HTTP/1.1": "http://shop.example", "HTTP/1.1 with TLS": shop, "HTTP/2.0": shop} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			web := fetchtest.Listen(t, fetchtest.Sites{"shop.example": {"/*": ok}})
			addr, secure := web.Addrs()
			if origin == shop {
				addr = secure
			}
			base := &http.Transport{
				DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
					return new(net.Dialer).DialContext(ctx, network, addr)
				},
				TLSClientConfig:     &tls.Config{InsecureSkipVerify: true},
				MaxIdleConnsPerHost: 8,
			}
			base.Protocols = new(http.Protocols)
			base.Protocols.SetHTTP1(name != "HTTP/2.0")
			base.Protocols.SetHTTP2(name == "HTTP/2.0")
			test(t, web, base, origin)
			for _, req := range web.Log() {
				assert.Equal(t, name[:8], req.Proto)
			}
		})
	}
}

func TestLostConnectionIsNotResentUnpaced(t *testing.T) {
	onSockets(t, func(t *testing.T, web *fetchtest.Web, base *http.Transport, origin string) {
		r := rigOn(t, web, allowAll+"pace: {host: {every: 1ms, concurrent: 3}}", fetch.Config{Base: base, Observe: func(e fetch.Event) {
			assert.NotErrorIs(t, e.Err, context.Canceled, "the caller cancelled nothing")
		}})
		// Leave three idle connections, on each of which net/http would try again.
		var arrived, wg sync.WaitGroup
		arrived.Add(3)
		r.page("/warm", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { arrived.Done(); arrived.Wait() }))
		for range 3 {
			wg.Go(func() { r.get(origin + "/warm") })
		}
		wg.Wait()

		r.page("/drop", fetchtest.Dropped())
		_, err := r.try(t.Context(), origin+"/drop")
		require.Error(t, err)
		assert.False(t, fetch.Refused(err))
		r.get(origin + "/after")
		assert.Len(t, r.Log().Path("/drop"), 1)
	})
}

// A lateConn holds back its first read, as a slow TLS handshake does.
type lateConn struct {
	net.Conn
	once sync.Once
	by   time.Duration
}

func (c *lateConn) Read(p []byte) (int, error) {
	c.once.Do(func() { <-time.After(c.by) })
	return c.Conn.Read(p)
}

func TestSlowConnectionBringsNoRequestCloser(t *testing.T) {
	const every = 800 * time.Millisecond
	onSockets(t, func(t *testing.T, web *fetchtest.Web, base *http.Transport, origin string) {
		dial := base.DialContext
		var dials atomic.Int32
		base.DialContext = func(ctx context.Context, network, addr string) (net.Conn, error) {
			conn, err := dial(ctx, network, addr)
			switch {
			case err != nil || dials.Add(1) > 1:
			case origin == shop:
				conn = &lateConn{Conn: conn, by: every * 9 / 10}
			default:
				<-time.After(every * 9 / 10)
			}
			return conn, err
		}
		r := rigOn(t, web, allowAll+"pace: {host: {every: 800ms}}", fetch.Config{Base: base})
		r.get(origin)
		// Counted from admission, the gap would be a tenth. Half leaves room for a busy machine.
		assert.Greater(t, slices.Min(r.Log().Gaps()), every/2)
	})
}

func TestStalledBodyFreesItsSlotAtTheTimeout(t *testing.T) {
	onSockets(t, func(t *testing.T, web *fetchtest.Web, base *http.Transport, origin string) {
		r := rigOn(t, web, quick+"timeout: 2s", fetch.Config{Base: base})
		r.page("/stall", fetchtest.SlowBody(time.Hour, ok))
		resp, err := r.client.Get(origin + "/stall")
		require.NoError(t, err)
		defer resp.Body.Close()
		r.get(origin + "/next")
		_, err = io.ReadAll(resp.Body)
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Greater(t, r.Log().Gaps()[1], time.Second)
	})
}

func TestCutOffRobotsAllowsNothing(t *testing.T) {
	onSockets(t, func(t *testing.T, web *fetchtest.Web, base *http.Transport, origin string) {
		r := rigOn(t, web, quick, fetch.Config{Base: base})
		r.page("/robots.txt", fetchtest.Truncated(fetchtest.Text("# a long comment comes first", "User-agent: *", "Disallow: /")))
		assert.False(t, r.refused(fetch.RuleRobots, origin).RetryAt.IsZero())
		assert.Len(t, r.Log(), 1)
	})
}

func TestAddressGuard(t *testing.T) {
	var opened, closed atomic.Int32
	server := httptest.NewUnstartedServer(ok)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		switch state {
		case http.StateNew:
			opened.Add(1)
		case http.StateClosed:
			closed.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	t.Setenv("HTTP_PROXY", server.URL)

	bot, err := fetch.New(parse(t, quick), fetch.Config{})
	require.NoError(t, err)
	for _, url := range []string{server.URL, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)} {
		_, err = bot.Client().Get(url)
		refusal(t, fetch.RuleAddress, err)
	}
	assert.Zero(t, opened.Load())

	wrapped := 0
	bot, err = fetch.New(parse(t, quick), fetch.Config{AllowPrivate: true, Wrap: func(next http.RoundTripper) http.RoundTripper {
		return roundTripFunc(func(req *http.Request) (*http.Response, error) { wrapped++; return next.RoundTrip(req) })
	}})
	require.NoError(t, err)
	client := bot.Client()
	(&rig{t: t, client: client}).get(server.URL)
	assert.Equal(t, 2, wrapped)

	client.CloseIdleConnections()
	assert.Eventually(t, func() bool { return closed.Load() == opened.Load() }, 3*time.Second, time.Millisecond,
		"CloseIdleConnections reaches the transport under Wrap")
}
