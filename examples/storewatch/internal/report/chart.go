package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A step is a value that holds from a time until the next step.
type step struct {
	at      time.Time
	value   string // a decimal
	soldOut bool
}

// A frame is a chart's size, and the edges of its plot.
type frame struct{ Width, Height, Left, Right, Top, Bottom float64 }

var (
	full   = frame{Width: 900, Height: 170, Left: 56, Right: 896, Top: 10, Bottom: 146}
	wide   = frame{Width: 480, Height: 200, Left: 64, Right: 472, Top: 12, Bottom: 174}
	narrow = frame{Width: 300, Height: 130, Left: 58, Right: 294, Top: 10, Bottom: 106}
)

// A chart is a step chart, in the coordinates of its SVG.
type chart struct {
	frame
	Path       string
	EndX, EndY float64
	Levels     []level
	Bands      []band // where the variant was sold out
	From, To   string
	Summary    string // for those who cannot see it
}

type level struct {
	Y     float64
	Label string
}

type band struct{ X, Width float64 }

// PlotHeight returns the height of the plot.
func (c *chart) PlotHeight() float64 { return c.Bottom - c.Top }

// newChart lays out steps, the last of which holds until end. It returns nil if there are none.
func newChart(steps []step, end time.Time, f frame) *chart {
	if len(steps) == 0 {
		return nil
	}
	number := func(s step) float64 {
		n, _ := strconv.ParseFloat(s.value, 64) // only where it is drawn depends on this
		return n
	}
	byValue := func(a, b step) int { return cmp.Compare(number(a), number(b)) }
	low, high := slices.MinFunc(steps, byValue), slices.MaxFunc(steps, byValue)
	start, last := steps[0].at, steps[len(steps)-1]
	round := func(n float64) float64 { return math.Round(n*10) / 10 }
	x := func(t time.Time) float64 {
		share := t.Sub(start).Seconds() / max(end.Sub(start).Seconds(), 1)
		return round(f.Left + min(share, 1)*(f.Right-f.Left))
	}
	y := func(s step) float64 {
		share := 0.5
		if span := number(high) - number(low); span > 0 {
			share = 0.1 + 0.8*(number(s)-number(low))/span
		}
		return round(f.Bottom - share*(f.Bottom-f.Top))
	}

	layout := "2 Jan 2006"
	if end.Sub(start) < 48*time.Hour {
		layout = "2 Jan, 15:04"
	}
	c := &chart{
		frame: f, EndX: f.Right, EndY: y(last), Levels: []level{{y(high), high.value}},
		From: start.UTC().Format(layout), To: end.UTC().Format(layout),
		Summary: fmt.Sprintf("From %s to %s; lowest %s, highest %s.", steps[0].value, last.value, low.value, high.value),
	}
	if number(low) < number(high) {
		c.Levels = append(c.Levels, level{y(low), low.value})
	}
	var path strings.Builder
	fmt.Fprintf(&path, "M%g %g", f.Left, y(steps[0]))
	for i, s := range steps {
		until := f.Right
		if i+1 < len(steps) {
			until = x(steps[i+1].at)
		}
		fmt.Fprintf(&path, "V%gH%g", y(s), until)
		if s.soldOut {
			c.Bands = append(c.Bands, band{x(s.at), max(round(until-x(s.at)), 2)})
		}
	}
	c.Path = path.String()
	return c
}

// A dayChart has a column for each day, in the coordinates of its SVG.
type dayChart struct {
	frame
	Most     int
	Columns  []column
	From, To string
}

type column struct {
	X, Y, Width, Height float64
	Day                 string
	Count               int
}

func newDayChart(first time.Time, counts []int) *dayChart {
	c := &dayChart{frame: full, Most: slices.Max(counts)}
	width := (c.Right - c.Left) / float64(len(counts))
	for i, n := range counts {
		height := math.Ceil((c.Bottom - c.Top) * float64(n) / float64(c.Most))
		c.Columns = append(c.Columns, column{
			X: math.Round(c.Left + width*float64(i)), Y: c.Bottom - height, Width: math.Floor(width * 0.8), Height: height,
			Day: first.AddDate(0, 0, i).Format("2 Jan 2006"), Count: n,
		})
	}
	c.From, c.To = c.Columns[0].Day, c.Columns[len(counts)-1].Day
	return c
}
