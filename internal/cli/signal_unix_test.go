//go:build unix

package cli_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/internal/cli"
)

// interrupted sends itself one interrupt twice, as timeout(1) would.
type interrupted struct{}

func (interrupted) Run(ctx context.Context, p *cli.Program) error {
	for range 2 {
		if err := syscall.Kill(os.Getpid(), syscall.SIGINT); err != nil {
			return err
		}
		<-ctx.Done()
		<-time.After(20 * time.Millisecond) // a signal takes real time to arrive
	}
	fmt.Fprint(p.Stdout, "the results")
	return ctx.Err()
}

func TestAnInterruptThatArrivesTwiceLosesNoResults(t *testing.T) {
	const child = "BOTIQUETTE_TEST_INTERRUPTED"
	if os.Getenv(child) != "" {
		os.Args = os.Args[:1]
		(&cli.Program{Name: "bot"}).Main(&interrupted{})
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), child+"=1")
	out, err := cmd.Output()
	require.EqualError(t, err, "exit status 2")
	assert.Equal(t, "the results", string(out))
}
