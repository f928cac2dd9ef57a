package browser

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ft "github.com/botiquette/botiquette/fetch/fetchtest"
)

// using returns the command lines that name a profile. Every process of one Chromium does.
func using(profile string) (commands []string) {
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range paths {
		if command, _ := os.ReadFile(path); bytes.Contains(command, []byte(profile)) {
			commands = append(commands, string(command))
		}
	}
	return commands
}

func TestNoProcessIsLeft(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		end  func(*Browser) error
		want error
	}{
		"closed":         {(*Browser).Close, ErrClosed},
		"hung page":      {func(b *Browser) error { b.cfg.Timeout = time.Second; return nil }, ErrHung},
		"browser killed": {func(b *Browser) error { return b.process.root.Process().Kill() }, ErrCrashed},
		"tab crashed": {func(b *Browser) error {
			_, _ = cdp.Call(b.ctx, b.process.tab, page.Crash, cdp.Empty{}) // it never answers
			return nil
		}, ErrCrashed},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b, _ := rig{sites: ft.Sites{"shop.example": {"/": ft.HTML(`<script>for (;;);</script>`)}}}.start(t)
			command, err := os.ReadFile(filepath.Join("/proc", strconv.Itoa(b.process.root.Process().Pid), "cmdline"))
			require.NoError(t, err)
			profile := string(regexp.MustCompile(`--user-data-dir=([^\x00 ]+)`).FindSubmatch(command)[1])
			require.Greater(t, len(using(profile)), 2)
			assert.Equal(t, os.Geteuid() == 0, bytes.Contains(command, []byte("--no-sandbox")))

			require.NoError(t, c.end(b))
			for range 2 {
				_, err = b.Load(t.Context(), shop)
				require.ErrorIs(t, err, c.want)
			}
			assert.EventuallyWithT(t, func(t *assert.CollectT) { assert.Empty(t, using(profile)) }, patience, 20*time.Millisecond)
			assert.NoDirExists(t, profile)
		})
	}
}
