package audit

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/botiquette/botiquette/internal/words"
)

//go:embed report.html
var reportSource string

var reportTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("report").Funcs(template.FuncMap{"utc": utc}).Parse(reportSource))
})

func utc(t time.Time) string { return t.UTC().Format(time.DateTime) }

// WriteHTML writes the report as one page with no script and nothing to load,
// to send with a complaint. Of the log it holds only the bot's breaches.
func (r *Report) WriteHTML(w io.Writer) error {
	type group struct {
		Kind        Kind
		Count, More int
		Breaches    []Breach
	}
	var groups []group
	for _, kind := range r.Kinds() {
		listed := slices.DeleteFunc(slices.Clone(r.Breaches), func(b Breach) bool { return b.Kind != kind })
		groups = append(groups, group{kind, r.Counts[kind], r.Counts[kind] - len(listed), listed})
	}
	return reportTemplate().Execute(w, map[string]any{
		"Report": r, "Summary": r.summary(), "Page": r.page, "Groups": groups, "Chart": r.timeline.chart(), "Shown": 3,
	})
}

// A chart is a timeline laid out in percent of its width and height.
type chart struct {
	Window, Step string
	Allowed, Top int
	Line         float64 // the height of Allowed; zero if it is far above every bar
	Bars         []chartBar
	Ticks        []string
}

type chartBar struct {
	Height       float64
	Class, Title string
}

func (t *timeline) chart() *chart {
	if len(t.bars) == 0 {
		return nil
	}
	c := &chart{Window: words.Duration(t.window), Step: words.Duration(time.Duration(t.width) * time.Second), Allowed: t.allowed, Top: 1}
	for _, b := range t.bars {
		c.Top = max(c.Top, b.peak)
	}
	if c.Allowed <= 20*c.Top {
		c.Top = max(c.Top, c.Allowed)
		c.Line = 100 * float64(c.Allowed) / float64(c.Top)
	}
	at := func(i int) string { return utc(time.Unix(t.start+int64(i)*t.width, 0)) }
	for i, b := range t.bars {
		bar := chartBar{Height: 100 * float64(b.peak) / float64(c.Top)}
		switch {
		case b.breaches > 0:
			bar.Class = "breach"
		case b.doubts > 0:
			bar.Class = "doubt"
		case b.requests > 0:
			bar.Class = "kept"
		}
		bar.Title = fmt.Sprintf("%s: %s, %d in breach, %d in doubt", at(i), words.Count(b.requests, "request"), b.breaches, b.doubts)
		c.Bars = append(c.Bars, bar)
	}
	c.Ticks = []string{at(0), at(len(t.bars) / 2), at(len(t.bars))}
	return c
}
