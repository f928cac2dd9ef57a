package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

// A stage lays out the demo: headings, and a timed line for each thing that one side does.
type stage struct {
	out    io.Writer
	colour bool
	start  time.Time
	mu     sync.Mutex // the store and the bot speak from different goroutines
}

func newStage(out io.Writer) *stage {
	f, isFile := out.(*os.File)
	colour := isFile && term.IsTerminal(int(f.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return &stage{out: out, colour: colour, start: time.Now()}
}

// A style is the parameter of an ANSI graphics sequence.
type style int

const (
	bold    style = 1
	faint   style = 2
	red     style = 31
	green   style = 32
	yellow  style = 33
	magenta style = 35
	cyan    style = 36
)

type side struct {
	name  string
	style style
}

var (
	botSide   = side{"bot", cyan}
	storeSide = side{"store", magenta}
	ownerSide = side{"owner", yellow}
)

func (s *stage) paint(in style, text string) string {
	if !s.colour {
		return text
	}
	return fmt.Sprintf("\x1b[%dm%s\x1b[0m", in, text)
}

func (s *stage) write(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fmt.Fprintln(s.out, text)
}

func (s *stage) heading(text string) { s.write("\n" + s.paint(bold, text) + "\n") }

func (s *stage) say(format string, args ...any) { s.write("   " + fmt.Sprintf(format, args...)) }

func (s *stage) line(who side, format string, args ...any) {
	clock := fmt.Sprintf("%6.1fs", time.Since(s.start).Seconds())
	s.write(s.paint(faint, clock) + "  " + s.paint(who.style, fmt.Sprintf("%-6s", who.name)) + fmt.Sprintf(format, args...))
}

// more continues the line before.
func (s *stage) more(format string, args ...any) {
	s.write(fmt.Sprintf("%15s", "") + fmt.Sprintf(format, args...))
}
