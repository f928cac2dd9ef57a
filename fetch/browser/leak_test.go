package browser

import (
	_ "embed"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/fetch"
	ft "github.com/botiquette/botiquette/fetch/fetchtest"
	"github.com/botiquette/botiquette/fetch/policy"
)

//go:embed testdata/channels.html
var channelsPage string

var (
	// intercepted channels reach Go, which refuses them by robots.txt or by a rule of the browser's.
	intercepted = strings.Fields(`style icon manifest preload font script image redirected media object frame sandboxed cross-site-frame
		download fetch preflight events beacon later worker nested-worker shared-worker popup`)
	// blocked channels fail inside Chromium.
	blocked = strings.Fields(`prefetch speculation speculation-header prerender service-worker navigation-preload unload
		preconnect websocket webtransport stun turn`)
)

// A probeRange is a page that tries every channel, and the loopback servers at which they aim.
type probeRange struct {
	web     *ft.Web
	url     string
	options []chromedp.ExecAllocatorOption

	mu      sync.Mutex
	sockets map[string]bool
}

func newRange(t *testing.T) *probeRange {
	r := &probeRange{web: ft.Listen(t, ft.Sites{}), sockets: map[string]bool{}}
	r.url = r.web.URL("site")
	other := r.web.URL("other")
	addresses := map[string]string{
		"preconnect": r.tcp(t, "preconnect"), "websocket": r.tcp(t, "websocket"), "turn": r.tcp(t, "turn"),
		"webtransport": r.udp(t, "webtransport"), "stun": r.udp(t, "stun"),
	}
	html := strings.NewReplacer("{{self}}", r.url, "{{other}}", other).Replace(channelsPage)
	public := []string{strings.TrimPrefix(r.url, "http://"), strings.TrimPrefix(other, "http://")}
	for name, address := range addresses {
		html, public = strings.ReplaceAll(html, "{{"+name+"}}", address), append(public, address)
	}
	// Without these, Chromium's own care for private addresses would keep some probes from firing.
	r.options = []chromedp.ExecAllocatorOption{
		chromedp.Flag("ip-address-space-overrides", strings.Join(public, "=public,")+"=public"),
		chromedp.Flag("allow-loopback-in-peer-connection", true),
	}
	robots := ft.Text("User-agent: *", "Disallow: /probe/")
	r.web.SetSite("other", ft.Site{"/robots.txt": robots, "/frame": ft.HTML(`<img src=/probe/cross-site-frame>`)})
	r.web.SetSite("site", ft.Site{
		"/robots.txt": robots,
		"/":           ft.HTML(html).With("Speculation-Rules", `"/rules"`),
		"/rules":      ft.Page{Body: `{"prefetch": [{"urls": ["/probe/speculation-header"]}]}`}.With("Content-Type", "application/speculationrules+json"),
		"/redirect":   ft.Redirect("/probe/redirected"),
		"/worker.js":  script(`fetch("/probe/worker"); new Worker("/probe/nested-worker")`),
		"/shared.js":  script(`fetch("/probe/shared-worker")`),
		"/service.js": script(`onactivate = e => e.waitUntil(registration.navigationPreload.enable().then(() => fetch("/probe/service-worker")))
			onfetch = e => e.respondWith(e.preloadResponse.then(r => r ?? fetch(e.request)))`),
		"/*": ft.HTML("ok"),
	})
	return r
}

func (r *probeRange) hit(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sockets[name] = true
}

func (r *probeRange) tcp(t *testing.T, name string) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = l.Close() })
	go func() {
		for c, err := l.Accept(); err == nil; c, err = l.Accept() {
			r.hit(name)
			_ = c.Close()
		}
	}()
	return l.Addr().String()
}

func (r *probeRange) udp(t *testing.T, name string) string {
	c, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = c.Close() })
	go func() {
		if _, _, err := c.ReadFrom(make([]byte, 2048)); err == nil {
			r.hit(name)
		}
	}()
	return c.LocalAddr().String()
}

// fired returns the channels by which something arrived.
func (r *probeRange) fired() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	names := slices.Collect(maps.Keys(r.sockets))
	for _, req := range r.web.Log() {
		if name, ok := strings.CutPrefix(req.URL.Path, "/probe/"); ok {
			names = append(names, name)
		} else if req.Header.Get("Service-Worker-Navigation-Preload") != "" {
			names = append(names, "navigation-preload")
		}
	}
	return names
}

// stamped marks the requests that came through Go.
type stamped struct{ *http.Transport }

func (s stamped) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set("X-Through-Go", "yes")
	return s.Transport.RoundTrip(req)
}

// readManifest stands in for the install prompt, which a headless browser lacks. Only the request matters.
func readManifest(p *process) { _ = p.tab.Call(p.ctx, "Page.getAppManifest", nil, nil) }

func TestNothingGetsPastTheLayers(t *testing.T) {
	t.Parallel()
	guarded := newRange(t)
	b, web := rig{
		web: guarded.web, base: stamped{&http.Transport{}}, options: guarded.options,
		config: Config{MaxFrames: 10, ScriptWrites: true},
		policy: func(p *policy.Policy) { p.Methods = []string{"GET", "POST", "OPTIONS"} },
	}.start(t)
	load(t, b, guarded.url)
	readManifest(b.process)

	// The control runs while the guarded page is open, which gives that page at least as long.
	control := newRange(t)
	p, err := launch(t.Context(), "", "{}", control.options, []chromedp.ExecAllocatorOption{
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE 127.0.0.2"),
		chromedp.Flag("no-proxy-server", true),
	})
	require.NoError(t, err)
	defer func() { assert.NoError(t, p.stop()) }()
	goTo := func(address string, want []string) {
		_, err := cdp.Call(p.ctx, p.tab, page.Navigate, page.NavigateParams{URL: address})
		require.NoError(t, err)
		assert.EventuallyWithT(t, func(t *assert.CollectT) {
			readManifest(p)
			fired := control.fired()
			assert.Empty(t, slices.DeleteFunc(slices.Clone(want), func(name string) bool { return slices.Contains(fired, name) }), "these probes never fire")
		}, patience, 50*time.Millisecond)
	}
	onLeaving := []string{"unload", "navigation-preload"}
	goTo(control.url, slices.DeleteFunc(slices.Concat(intercepted, blocked), func(name string) bool { return slices.Contains(onLeaving, name) }))
	goTo(control.url+"/next", onLeaving)

	refused := map[string]bool{}
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		for _, f := range b.Failures() {
			refused[f.URL[strings.LastIndexByte(f.URL, '/')+1:]] = fetch.Refused(f)
		}
		assert.Empty(t, slices.DeleteFunc(slices.Clone(intercepted), func(name string) bool { return refused[name] }), "these were never refused")
		assert.NotEmpty(t, web.Log().Path("/tried-everything"))
	}, patience, 50*time.Millisecond)

	// A key press is what lets a popup past Chromium's blocker.
	_, err = b.Search(t.Context(), "hat")
	require.NoError(t, err)
	_, err = b.Screenshot(t.Context())
	require.NoError(t, err)
	load(t, b, guarded.url+"/next")
	require.NoError(t, b.Close())

	assert.Empty(t, guarded.fired())
	assert.Empty(t, web.Log().Path("/service.js"), "so there are no update checks either")
	for _, req := range web.Log() {
		assert.Equal(t, "yes", req.Header.Get("X-Through-Go"), req)
		assert.True(t, strings.HasSuffix(req.Header.Get("User-Agent"), token), req)
	}
}
