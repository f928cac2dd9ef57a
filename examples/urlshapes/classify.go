package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/botiquette/botiquette/examples/urlshapes/internal/saved"
	"github.com/botiquette/botiquette/examples/urlshapes/internal/shape"
	"github.com/botiquette/botiquette/internal/cli"
)

// maxLine is several times the longest address that servers accept.
const maxLine = 64 << 10

type classifyCmd struct {
	From string   `required:"" placeholder:"DIR" help:"The folder of a saved visit."`
	URLs []string `arg:"" optional:"" name:"url" help:"Addresses or paths. Without any, one is read from each line of standard input."`
}

func (c *classifyCmd) Run(ctx context.Context, p *cli.Program) error {
	patterns, err := readPatterns(c.From)
	if errors.Is(err, fs.ErrNotExist) { // the visit was cut off before it learned
		var v *saved.Visit
		if v, err = saved.Read(c.From); err == nil {
			patterns = shape.Learn(v)
		}
	}
	if err != nil {
		return err
	}

	out := json.NewEncoder(p.Stdout)
	out.SetEscapeHTML(false)
	if len(c.URLs) > 0 && (len(c.URLs) > 1 || c.URLs[0] != "-") {
		for _, address := range c.URLs {
			if err := out.Encode(patterns.Classify(unwrap(address))); err != nil {
				return err
			}
		}
		return nil
	}
	return eachLine(p.Stdin, func(line string) error {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		return out.Encode(patterns.Classify(line))
	})
}

// eachLine calls do for each line that is not blank.
func eachLine(r io.Reader, do func(string) error) error {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLine)
	n := 1
	for ; lines.Scan(); n++ {
		if strings.ContainsRune(lines.Text(), 0) || !utf8.Valid(lines.Bytes()) {
			return fmt.Errorf("line %d is not UTF-8 text; save the list as UTF-8", n)
		}
		for line := range strings.SplitSeq(lines.Text(), "\r") {
			if line = unwrap(line); line != "" {
				if err := do(line); err != nil {
					return err
				}
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than %d KiB, so it is no address", n, maxLine>>10)
	}
	return lines.Err()
}

// unwrap takes an address out of the spaces, quotes or angle brackets that came with it.
func unwrap(s string) string {
	s = strings.TrimSpace(s)
	for _, pair := range []string{`""`, "''", "<>"} {
		if len(s) >= 2 && s[0] == pair[0] && s[len(s)-1] == pair[1] {
			return strings.TrimSpace(s[1 : len(s)-1])
		}
	}
	return s
}
