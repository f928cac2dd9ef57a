package browser_test

import (
	"context"
	"fmt"
	"log"

	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/fetch/browser"
	"github.com/botiquette/botiquette/fetch/policy"
)

// This example has no checked output, since it needs Chromium and a site.
func Example() {
	check := func(err error) {
		if err != nil {
			log.Panic(err)
		}
	}
	ctx := context.Background()

	agent, err := browser.UserAgent(ctx, browser.Config{})
	check(err)
	bot, err := fetch.New(policy.Policy{
		Name:      "ShelfLook",
		URL:       "https://bot.example/about",
		UserAgent: policy.Browser,
		Allow:     []policy.Rule{{Path: "/*"}},
		Never:     []policy.Area{policy.Cart, policy.Checkout, policy.Account},
	}, fetch.Config{BrowserUserAgent: agent})
	check(err)
	visit, err := bot.Visit(fetch.VisitOptions{Hosts: []string{"shop.example"}, MaxPages: 10})
	check(err)

	b, err := browser.Start(ctx, visit, browser.Config{})
	check(err)
	defer func() { check(b.Close()) }()

	page, err := b.Load(ctx, "https://shop.example/")
	check(err)
	fmt.Println(page.Status, page.Title)

	if page, err = b.Search(ctx, "hat"); err == nil {
		fmt.Println("results are at", page.URL)
	}
	for _, f := range b.Failures() {
		fmt.Println("not loaded:", f.URL, f.Err)
	}
}
