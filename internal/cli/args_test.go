package cli_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/botiquette/botiquette/internal/cli"
)

type scan struct {
	cli.Flags
	Site string `arg:""`
}

func (*scan) Run() error { return nil }

type twoCommands struct {
	List ending `cmd:""`
	Scan scan   `cmd:"" aliases:"look"`
}

func TestFlagsMayComeBeforeTheCommand(t *testing.T) {
	for line, want := range map[string]scan{
		"-v --allow-private scan x":  {cli.Flags{Verbose: true, AllowPrivate: true}, "x"},
		"--policy p look x --key k":  {cli.Flags{Policy: "p", Key: "k"}, "x"},
		"--policy=p scan list":       {cli.Flags{Policy: "p"}, "list"},
		"--policy scan scan scan":    {cli.Flags{Policy: "scan"}, "scan"},
		"--policy list -v scan list": {cli.Flags{Policy: "list", Verbose: true}, "list"},
	} {
		var got twoCommands
		assert.Zero(t, (&cli.Program{Name: "bot"}).Run(t.Context(), &got, strings.Fields(line)), line)
		assert.Equal(t, want, got.Scan, line)
	}
}

func TestARejectedLineSaysWhereToLook(t *testing.T) {
	for line, want := range map[string]string{
		"nope":                 `bot: run "bot --help" for the commands`,
		"look":                 `bot: run "bot scan --help" for its flags`,
		"list --allow-private": "bot: --allow-private belongs to scan, not to list",
		"--key k list":         "bot: --key belongs to scan, not to list",
	} {
		var stderr bytes.Buffer
		assert.Equal(t, 2, (&cli.Program{Name: "bot", Stderr: &stderr}).Run(t.Context(), new(twoCommands), strings.Fields(line)))
		assert.Contains(t, stderr.String(), want, line)
	}
}
