package browser

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/fetch/fetchtest"
	"github.com/botiquette/botiquette/fetch/policy"
	"github.com/botiquette/botiquette/internal/need"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	shop  = "https://shop.example"
	token = "TestBot/1.0 (+https://bot.example/about)"
)

var realAgent = sync.OnceValues(func() (string, error) { return UserAgent(context.Background(), Config{}) })

// A rig is a browser whose visit reaches fake sites and nothing else.
type rig struct {
	sites   fetchtest.Sites
	web     *fetchtest.Web    // in place of sites
	base    http.RoundTripper // in place of the web's transport
	policy  func(*policy.Policy)
	visit   fetch.VisitOptions
	config  Config
	options []chromedp.ExecAllocatorOption
}

func (r rig) start(t testing.TB) (*Browser, *fetchtest.Web) {
	t.Helper()
	need.Program(t, "apt-get install chromium", programs...)
	agent, err := realAgent()
	require.NoError(t, err)
	if r.web == nil {
		r.web = fetchtest.Listen(t, r.sites)
	}
	if r.base == nil {
		r.base = r.web.Transport()
	}
	p := policy.Policy{
		Name: "TestBot", Version: "1.0", URL: "https://bot.example/about", UserAgent: policy.Browser,
		Allow: []policy.Rule{{Path: "/*"}}, Deny: []string{"/denied*"}, Never: []policy.Area{policy.Cart},
		Pace: policy.Pace{Host: policy.Limit{Every: time.Millisecond}},
	}
	if r.policy != nil {
		r.policy(&p)
	}
	bot, err := fetch.New(p, fetch.Config{BrowserUserAgent: agent, AllowPrivate: true, Base: r.base})
	require.NoError(t, err)
	t.Cleanup(bot.CloseIdleConnections)
	visit, err := bot.Visit(r.visit)
	require.NoError(t, err)
	if r.config.Quiet == 0 {
		r.config.Quiet = 100 * time.Millisecond
	}
	b, err := start(context.Background(), visit, r.config, r.options)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, b.Close()) })
	return b, r.web
}

func load(t testing.TB, b *Browser, address string) *Page {
	t.Helper()
	p, err := b.Load(t.Context(), address)
	require.NoError(t, err)
	return p
}

// ruleOf returns the rule that refused a request, or "".
func ruleOf(err error) fetch.Rule {
	if refusal, ok := errors.AsType[*fetch.RefusedError](err); ok {
		return refusal.Rule
	}
	return ""
}

// awaitRefusals waits until each of these addresses has been refused, by its rule.
func awaitRefusals(t *testing.T, b *Browser, want map[string]fetch.Rule) {
	t.Helper()
	got := map[string]fetch.Rule{}
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		for _, f := range b.Failures() {
			got[f.URL] = ruleOf(f)
		}
		assert.Subset(t, got, want)
	}, patience, 20*time.Millisecond)
}

// patience is for things that happen at once on an idle machine.
const patience = 30 * time.Second

// loaded returns the paths that arrived, without those that any visit asks for.
func loaded(log fetchtest.Log) []string {
	return log.Filter(func(r fetchtest.Request) bool { return r.URL.Path != "/robots.txt" && r.URL.Path != "/favicon.ico" }).Paths()
}
