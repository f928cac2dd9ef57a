package browser

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/png"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/fetch"
	ft "github.com/botiquette/botiquette/fetch/fetchtest"
	"github.com/botiquette/botiquette/fetch/policy"
)

func script(source string) ft.Page {
	return ft.Page{Body: source}.With("Content-Type", "text/javascript")
}

// Starting Chromium costs more than most cases do, so cases share a browser, in turn.

func TestPages(t *testing.T) {
	t.Parallel()
	b, web := rig{visit: fetch.VisitOptions{Hosts: []string{"shop.example"}}, sites: ft.Sites{
		"shop.example": {
			"/robots.txt": ft.Text("User-agent: *", "Disallow: /private"),
			"/":           ft.HTML(`<title>Hats</title><body style="background:#f00"><p id=p></p><script>p.textContent = navigator.userAgent</script>`),
			"/old":        ft.Redirect("/older").With("Set-Cookie", "seen=1"),
			"/older":      ft.Redirect("/"),
			"/to-private": ft.Redirect("/private"),
			"/to-other":   ft.Redirect("https://other.example/"),
			"/to-file":    ft.Redirect("file:///nothing"),
			"/loop":       ft.RedirectLoop(),
			"/zipped":     ft.Gzipped(ft.HTML("<p>unpacked")),
			"/odd":        ft.Page{Status: 520, Body: "odd"},
			"/empty":      ft.Status(404),
			"/locked":     ft.Page{Status: 401, Body: "locked"}.With("WWW-Authenticate", `Basic realm="x"`),
			"/nothing":    ft.Status(204),
			"/download":   ft.Text("a,b").With("Content-Disposition", "attachment"),
			"/huge":       ft.Huge(maxBody + 1),
			"/100%":       ft.HTML("percent"),
			"/it's":       ft.HTML("quoted"),
			"/dialogs":    ft.HTML(`<script>alert(1); document.write("confirmed: " + confirm("?")); onbeforeunload = e => e.preventDefault()</script>`),
			"/shadow":     ft.HTML(`<div id=d></div><script>d.attachShadow({mode: "open"}).innerHTML = "<b>in" + "side</b>"</script>`),
			"/challenge":  ft.Page{Status: 403, Body: `<script>fetch("/solved")</script>`}.With("Cf-Mitigated", "challenge"),
			"/akamai":     ft.HTML(`<div id="sec-if-cpt-container"></div><script>fetch("/solved")</script>`),
			"/leaves":     ft.HTML(`<html><script>location = "/private"</script><body>whole`),
			"/submits":    ft.HTML(`<form id=f action=/sent></form><script>f.submit()</script>whole`),
			"/slow":       ft.Hung(),
		},
		"other.example": {"/": ft.HTML("elsewhere")},
	}}.start(t)

	t.Run("copy, identity and screenshot", func(t *testing.T) {
		p := load(t, b, shop+"/old")
		agent, _ := realAgent()
		assert.Contains(t, agent, "Chrome/")
		assert.Equal(t, shop+"/", p.URL)
		assert.Equal(t, []string{shop + "/old", shop + "/older"}, p.Via)
		assert.Equal(t, "Hats", p.Title)
		assert.Equal(t, http.StatusOK, p.Status)
		assert.Contains(t, p.HTML, agent+" "+token, "scripts see the same name")
		assert.Equal(t, "/robots.txt", web.Log()[0].URL.Path)
		for _, r := range web.Log() {
			assert.Equal(t, agent+" "+token, r.Header.Get("User-Agent"), r)
		}
		assert.Equal(t, "seen=1", web.Log().Path("/older")[0].Header.Get("Cookie"))

		shot, err := b.Screenshot(t.Context())
		require.NoError(t, err)
		picture, err := png.Decode(bytes.NewReader(shot))
		require.NoError(t, err)
		red, green, _, _ := picture.At(600, 400).RGBA()
		assert.Equal(t, []int{1280, 0xffff, 0}, []int{picture.Bounds().Dx(), int(red), int(green)})
	})

	t.Run("a refused navigation is noted and leaves the tab alone", func(t *testing.T) {
		for address, rule := range map[string]fetch.Rule{
			shop + "/private": fetch.RuleRobots, shop + "/to-private": fetch.RuleRobots, shop + "/cart": fetch.RuleNever,
			shop + "/denied": fetch.RuleDeny, shop + "/to-other": fetch.RuleHost, shop + "/loop": fetch.RuleRedirects,
			"file:///nothing": fetch.RuleURL, "chrome://version": fetch.RuleURL, "javascript:1": fetch.RuleURL,
		} {
			b.Failures()
			_, err := b.Load(t.Context(), address)
			assert.Equal(t, rule, ruleOf(err), "%s: %v", address, err)
			failure, _ := errors.AsType[*RequestError](err)
			assert.Contains(t, b.Failures(), failure)
		}
		assert.NotContains(t, loaded(web.Log()), "/private")
		assert.Empty(t, web.Log().Host("other.example"))
		p, err := b.Do(t.Context(), "0")
		require.NoError(t, err)
		assert.Equal(t, "Hats", p.Title)
	})

	t.Run("a page that was kept from leaving is whole", func(t *testing.T) {
		for _, path := range []string{"/leaves", "/submits"} {
			assert.Contains(t, load(t, b, shop+path).HTML, "whole</body>")
			_, err := b.Screenshot(t.Context())
			assert.NoError(t, err)
		}
		awaitRefusals(t, b, map[string]fetch.Rule{shop + "/private": fetch.RuleRobots, shop + "/sent?": RuleForm})
	})

	t.Run("unusual pages", func(t *testing.T) {
		for _, c := range []struct {
			path   string
			status int
			html   string
		}{
			{"/zipped", 200, "unpacked"}, {"/odd", 520, "odd"}, {"/empty", 404, ""}, {"/locked", 401, "locked"},
			{"/100%", 200, "percent"}, {"/it's?q='a|b' é", 200, "quoted"}, {"/dialogs", 200, "confirmed: false"}, {"/shadow", 200, "<b>inside</b>"},
		} {
			p := load(t, b, shop+c.path)
			assert.Equal(t, c.status, p.Status, c.path)
			assert.Contains(t, p.HTML, c.html)
			assert.True(t, strings.HasPrefix(p.URL, shop), p.URL)
		}
	})

	t.Run("replies that are no pages", func(t *testing.T) {
		for _, path := range []string{"/nothing", "/download", "/to-file"} {
			_, err := b.Load(t.Context(), shop+path)
			assert.ErrorIs(t, err, errNoPage, path)
		}
		_, err := b.Load(t.Context(), shop+"/huge")
		assert.ErrorContains(t, err, "longer than the 32 MiB")
	})

	t.Run("a challenge never runs and is asked for once", func(t *testing.T) {
		for path, service := range map[string]string{"/challenge": "Cloudflare", "/akamai": "Akamai"} {
			for range 2 {
				_, err := b.Load(t.Context(), shop+path)
				challenge, ok := errors.AsType[*ChallengeError](err)
				require.True(t, ok, err)
				assert.Equal(t, service, challenge.Service)
			}
			assert.Len(t, web.Log().Path(path), 1)
		}
		assert.Empty(t, web.Log().Path("/solved"))
	})

	t.Run("the browser outlives a cancelled call and a failed script", func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		_, err := b.Load(ctx, shop+"/slow")
		require.Error(t, err)
		_, err = b.Do(t.Context(), "missing()")
		require.ErrorContains(t, err, "missing is not defined")
		assert.Equal(t, "Hats", load(t, b, shop).Title)
	})
}

func TestAssets(t *testing.T) {
	t.Parallel()
	var images strings.Builder
	for i := range 12 {
		fmt.Fprintf(&images, `<img src="/img/%d">`, i)
	}
	page := ft.HTML(images.String() + `<link rel=stylesheet href=/moved.css><script src="https://cdn.example/a.js"></script>
		<img src="https://strict.example/no.png"><img src=/private.png><img src=/denied.png><img src=/guarded.png>
		<script>fetch("/cart.js"); fetch("/live"); fetch("/data"); fetch("/api", {method: "POST", body: "x"})</script>`)
	b, web := rig{
		visit: fetch.VisitOptions{Hosts: []string{"shop.example"}, MaxPages: 2},
		policy: func(p *policy.Policy) {
			p.Allow, p.Methods = []policy.Rule{{Path: "/page*"}}, []string{"GET", "POST"}
			p.Pace.Assets.Concurrent = 3
		},
		sites: ft.Sites{
			"shop.example": {
				"/robots.txt":  ft.Text("User-agent: *", "Crawl-delay: 1", "Disallow: /private"),
				"/page*":       page,
				"/img/*":       ft.Slow(100*time.Millisecond, ft.Status(200)),
				"/moved.css":   ft.Redirect("/style.css"),
				"/live":        ft.JSON("1").With("Cache-Control", "no-store"),
				"/guarded.png": ft.Challenged(),
				"/*":           ft.Status(200),
			},
			"cdn.example":    {"/robots.txt": ft.Status(403), "/a.js": script(`document.title = "from the CDN"`)},
			"strict.example": {"/robots.txt": ft.Text("User-agent: *", "Disallow: /")},
		},
	}.start(t)

	for _, path := range []string{"/page1", "/page2"} {
		assert.Equal(t, "from the CDN", load(t, b, shop+path).Title)
	}
	awaitRefusals(t, b, map[string]fetch.Rule{
		"https://strict.example/no.png": fetch.RuleRobots, shop + "/private.png": fetch.RuleRobots,
		shop + "/denied.png": fetch.RuleDeny, shop + "/cart.js": fetch.RuleNever, shop + "/api": RuleForm,
	})
	_, err := b.Load(t.Context(), shop+"/page3")
	assert.Equal(t, fetch.RulePageLimit, ruleOf(err))

	log := web.Log()
	want := []string{"/page1", "/page2", "/moved.css", "/style.css", "/a.js", "/data", "/data", "/guarded.png", "/live", "/live"}
	for i := range 12 {
		want = append(want, fmt.Sprint("/img/", i))
	}
	assert.ElementsMatch(t, want, loaded(log), "each asset comes once, but for what a script fetches with no max-age")
	pictures := log.Filter(func(r ft.Request) bool { return strings.HasPrefix(r.URL.Path, "/img/") })
	assert.Contains(t, []int{2, 3}, pictures.MaxInFlight(), "assets take pace.assets, not the host's one at a time")
	pages := log.Filter(func(r ft.Request) bool { return strings.HasPrefix(r.URL.Path, "/page") })
	assert.Greater(t, pages.Gaps()[0], 900*time.Millisecond)
	assert.Equal(t, "document", pages[0].Header.Get("Sec-Fetch-Dest"))
	assert.Equal(t, "image", pictures[0].Header.Get("Sec-Fetch-Dest"))
}

func TestPagesCannotRoam(t *testing.T) {
	t.Parallel()
	const every = 200 * time.Millisecond
	b, web := rig{
		visit:  fetch.VisitOptions{Hosts: []string{"shop.example"}},
		config: Config{MaxFrames: 3, ScriptWrites: true},
		policy: func(p *policy.Policy) { p.Pace.Host.Every, p.Methods = every, []string{"GET", "POST"} },
		sites: ft.Sites{"other.example": {}, "shop.example": {
			"/frames":  ft.HTML(`<iframe src=/f/1></iframe><iframe src=/f/2></iframe><iframe src=/f/3></iframe><iframe src=/f/4></iframe><iframe src=/f/5></iframe>`),
			"/abroad":  ft.HTML(`<iframe src="https://other.example/frame"></iframe><script>onload = () => location = "https://other.example/"</script>`),
			"/chain":   ft.HTML(`<script>location = "/chain?" + (+location.search.slice(1) + 1)</script>`),
			"/refresh": ft.HTML(`<meta http-equiv=refresh content=0>`),
			"/blocked": ft.Page{Status: 403, Body: `<html><script>location = "/unblocked"</script>`},
			"/forms": ft.HTML(`<form id=a action=/get><input name=email value=x></form><form id=c action=/post method=post></form>
				<form id=d action=/framed target=f></form><iframe name=f></iframe>
				<form id=e action=/handled onsubmit="fetch('/by-handler'); return false"></form>`),
			"/writes": ft.HTML(`<script>fetch("/api", {method: "POST", body: "é"}).then(r => r.text()).then(s => document.title = s)</script>`),
			"/api": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_ = r.Write(w)
			}),
			"/*": ft.HTML("ok"),
		}},
	}.start(t)
	during := func(do func()) ft.Log {
		before := len(web.Log())
		do()
		return web.Log()[before:].Filter(func(r ft.Request) bool { return r.URL.Path != "/favicon.ico" && r.URL.Path != "/robots.txt" })
	}

	log := during(func() { load(t, b, shop+"/frames") })
	assert.Len(t, log, 4, "the page and three frames")
	assert.Greater(t, log.Offsets()[len(log)-1], 2*every, "frames take the pace")

	assert.Equal(t, shop+"/abroad", load(t, b, shop+"/abroad").URL)
	awaitRefusals(t, b, map[string]fetch.Rule{"https://other.example/frame": fetch.RuleHost, "https://other.example/": fetch.RuleHost})
	assert.Empty(t, web.Log().Host("other.example"))

	log = during(func() { load(t, b, shop+"/chain") })
	assert.Equal(t, []string{"/chain", "/chain?1", "/chain?2", "/chain?3"}, log.Paths())
	assert.Greater(t, log.Offsets()[len(log)-1], 2*every, "scripts' navigations take the pace")
	assert.Equal(t, []string{"/refresh"}, during(func() { load(t, b, shop+"/refresh") }).Paths())
	assert.Equal(t, []string{"/blocked"}, during(func() { load(t, b, shop+"/blocked") }).Paths())

	log = during(func() {
		load(t, b, shop+"/forms")
		for _, act := range []string{"a.submit()", "a.requestSubmit()", "c.submit()", "e.requestSubmit()"} {
			_, err := b.Do(t.Context(), act)
			assert.Equal(t, RuleForm, ruleOf(err), "%s: %v", act, err)
		}
		_, err := b.Do(t.Context(), "d.submit()")
		require.NoError(t, err)
		awaitRefusals(t, b, map[string]fetch.Rule{shop + "/get?email=x": RuleForm, shop + "/framed?": RuleForm})
	})
	assert.Equal(t, []string{"/forms"}, log.Paths())

	p := load(t, b, shop+"/writes")
	assert.Regexp(t, `^POST /api .* é$`, p.Title)
	assert.Equal(t, []string{shop + "/api"}, p.Requests)
}

func TestSlowIsNotHung(t *testing.T) {
	t.Parallel()
	const timeout = 6 * time.Second
	b, web := rig{
		config: Config{Timeout: timeout},
		policy: func(p *policy.Policy) { p.Pace.Host.Every = timeout + time.Second },
		sites: ft.Sites{"shop.example": {
			"/":      ft.HTML(`<title>shown</title><img src=/never><script>setInterval(() => fetch("/poll?" + Date.now()), 90)</script>`),
			"/never": ft.Hung(),
		}},
	}.start(t)
	assert.Equal(t, "shown", load(t, b, shop).Title)
	assert.Greater(t, web.Log().Gaps()[0], timeout, "the wait for the pace is longer than the timeout")
}

func TestStartSaysWhatIsWrong(t *testing.T) {
	bot, err := fetch.New(policy.Policy{Name: "TestBot", URL: "https://bot.example", Allow: []policy.Rule{{Path: "/"}}}, fetch.Config{})
	require.NoError(t, err)
	visit, err := bot.Visit(fetch.VisitOptions{})
	require.NoError(t, err)
	_, err = Start(t.Context(), visit, Config{})
	assert.ErrorContains(t, err, "user_agent: browser")

	_, err = UserAgent(t.Context(), Config{Program: "false"})
	assert.ErrorContains(t, err, "browser: starting")
	t.Setenv("PATH", t.TempDir())
	_, err = UserAgent(t.Context(), Config{Program: "chromium"})
	assert.ErrorContains(t, err, "not found")
}
