package browser

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	ft "github.com/botiquette/botiquette/fetch/fetchtest"
	"github.com/botiquette/botiquette/fetch/policy"
)

// BenchmarkLoad loads and copies a page with 50 scripts of 40 KiB, in turn through
// the layers and in a Chromium that has its own network. It reports the medians.
func BenchmarkLoad(b *testing.B) {
	for _, assets := range []string{"fresh", "cached"} {
		b.Run(assets, func(b *testing.B) {
			web := ft.Listen(b, ft.Sites{"site": {
				"/": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					w.Header().Set("Content-Type", "text/html")
					for i := range 50 {
						fmt.Fprintf(w, `<script src="/js/%d?%s"></script>`, i, r.FormValue("assets"))
					}
				}),
				"/js/*": script("//"+strings.Repeat("x", 40<<10)).With("Cache-Control", "max-age=3600"),
			}})
			web.Stream(func(ft.Request) {})
			layered, _ := rig{
				web: web, base: &http.Transport{MaxIdleConnsPerHost: 6}, config: Config{Quiet: time.Nanosecond},
				policy: func(p *policy.Policy) { p.Pace.Host.Every = time.Microsecond },
			}.start(b)
			direct, err := launch(b.Context(), "", noPrediction, []chromedp.ExecAllocatorOption{
				chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-proxy-server", true),
			})
			require.NoError(b, err)
			defer func() { require.NoError(b, direct.stop()) }()
			for _, domain := range []string{"CSS", "DOM", "Network", "Log"} { // as in the layered one
				require.NoError(b, direct.tab.Call(direct.ctx, domain+".disable", nil, nil))
			}

			var through, without []float64
			timed := func(load func()) float64 {
				start := time.Now()
				load()
				return time.Since(start).Seconds() * 1000
			}
			for n := 0; b.Loop(); n++ {
				address := fmt.Sprintf("%s/?n=%d", web.URL("site"), n)
				if assets == "fresh" {
					address += fmt.Sprint("&assets=", n)
				}
				through = append(through, timed(func() { load(b, layered, address) }))
				without = append(without, timed(func() {
					_, err := chromedp.Run(direct.ctx, chromedp.WaitEvent(page.LoadEventFired, nil, chromedp.Func(func(ctx context.Context, tab *chromedp.Target) error {
						_, err := cdp.Call(ctx, tab, page.Navigate, page.NavigateParams{URL: address})
						return err
					})))
					require.NoError(b, err)
					_, err = chromedp.Run(direct.ctx, chromedp.Evaluate[string]("document.documentElement.outerHTML"))
					require.NoError(b, err)
				}))
			}
			median := func(all []float64) float64 { slices.Sort(all); return all[len(all)/2] }
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(through), "layered-ms")
			b.ReportMetric(median(without), "direct-ms")
			b.ReportMetric(median(through)/median(without), "layered/direct")
		})
	}
}
