package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/botiquette/botiquette/fetch"
)

// ReloadOnHangup has each SIGHUP put bot under the policy as the flags then find
// it, until ctx ends. A policy with a mistake is reported, and changes nothing.
func (f *Flags) ReloadOnHangup(ctx context.Context, p *Program, bot *fetch.Bot) {
	p.OnHangup(ctx, func() error {
		pol, err := f.LoadPolicy(p)
		if err != nil {
			return err
		}
		if f.Key != "" && unverifiable(pol, true, f.AllowPrivate) != "" {
			pol.SignatureAgent = "" // as at the start
		}
		return bot.Reload(pol)
	})
}

// OnHangup calls reload at each SIGHUP until ctx ends, and notes how it went.
func (p *Program) OnHangup(ctx context.Context, reload func() error) {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	go func() {
		defer signal.Stop(hangups)
		for {
			select {
			case <-ctx.Done():
				return
			case <-hangups:
			}
			if err := reload(); err != nil {
				p.Report(err)
				p.Notef("the policy stays as it was")
			} else {
				p.Notef("reloaded the policy")
			}
		}
	}()
}
