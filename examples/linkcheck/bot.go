package main

import (
	"io"
	"slices"

	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/fetch/policy"
	"github.com/botiquette/botiquette/internal/cli"
)

// botFlags are what scan and run have in common.
type botFlags struct{ cli.Flags }

// bot builds the bot. A scan follows every link, "add to cart" among them, so a
// policy of the user's own gets the never rules whether it names them or not.
func (f *botFlags) bot(p *cli.Program, config fetch.Config) (*fetch.Bot, io.Closer, error) {
	pol, err := f.LoadPolicy(p)
	if err != nil {
		return nil, nil, err
	}
	for _, area := range []policy.Area{policy.Cart, policy.Checkout, policy.Account} {
		if !slices.Contains(pol.Never, area) {
			pol.Never = append(pol.Never, area)
		}
	}
	return f.BotUnder(p, pol, config)
}
