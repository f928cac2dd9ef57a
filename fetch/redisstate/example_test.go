package redisstate_test

import (
	"fmt"
	"log"

	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/fetch/policy"
	"github.com/botiquette/botiquette/fetch/redisstate"
)

func Example() {
	state, err := redisstate.Open("redis://localhost:6379?prefix=pricewatch")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = state.Close() }()

	// All workers that do this keep one pace and read each robots.txt once.
	p := policy.Policy{Name: "PriceWatch", URL: "https://bot.example/about", Allow: []policy.Rule{{Path: "/*"}}}
	bot, err := fetch.New(p, fetch.Config{State: state})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(bot.Policy().Name, "is ready")
	// Output: PriceWatch is ready
}
