package sqlitestate_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/fetch/policy"
	"github.com/botiquette/botiquette/fetch/sqlitestate"
)

func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	run := func(work func(*fetch.Bot) error) error {
		state, err := sqlitestate.Open(filepath.Join(dir, "state.db"))
		if err != nil {
			return err
		}
		defer func() { _ = state.Close() }()
		bot, err := fetch.New(policy.Policy{
			Name:  "ExampleBot",
			URL:   "https://bot.example/about",
			Allow: []policy.Rule{{Path: "/*"}},
		}, fetch.Config{State: state})
		if err != nil {
			return err
		}
		return work(bot)
	}

	ctx := context.Background()
	fmt.Println(run(func(bot *fetch.Bot) error { return bot.Exclude(ctx, "shop.example") }))
	fmt.Println(run(func(bot *fetch.Bot) error {
		excluded, err := bot.Excluded(ctx, "https://www.shop.example/")
		fmt.Println("excluded in the next run:", excluded)
		return err
	}))
	// Output:
	// <nil>
	// excluded in the next run: true
	// <nil>
}
