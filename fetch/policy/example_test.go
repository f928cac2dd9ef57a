package policy_test

import (
	"fmt"
	"log"
	"net/url"

	"github.com/botiquette/botiquette/fetch/policy"
)

func Example() {
	p, err := policy.Parse([]byte(`
name: StoreWatch
version: 1.10
url: https://bot.example/about
allow:
  - {path: /products.json, every: 1h, paged_by: page}
  - {path: /, every: 1d}
`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.Agent(""))
	fmt.Println(p.Allow[1].Every, p.Pace.Host.Every)
	// Output:
	// StoreWatch/1.10 (+https://bot.example/about)
	// 24h0m0s 1s
}

func ExampleParse_mistakes() {
	_, err := policy.Parse([]byte(`name: StoreWatch
url: https://bot.example/about
alow: [/]
pace:
  host: {every: 5}
`))
	fmt.Println(err)
	// Output:
	// policy: line 3: alow: unknown key; did you mean "allow"?
	// policy: line 5: pace.host.every: 5 has no unit; write 5s for seconds, 5m for minutes or 5h for hours
}

func ExampleScope_Never() {
	p, err := policy.Policy{
		Name:  "StoreWatch",
		URL:   "https://bot.example/about",
		Allow: []policy.Rule{{Path: "/*"}},
		Never: []policy.Area{policy.Cart, policy.Checkout, policy.Account},
	}.Resolve()
	if err != nil {
		log.Fatal(err)
	}
	scope := p.Scope()
	for _, path := range []string{"/fr/cart", "/customer/login", "/products/tote-bag"} {
		area, never := scope.Never(&url.URL{Scheme: "https", Host: "shop.example", Path: path})
		fmt.Printf("%s %v %q\n", path, never, area)
	}
	// Output:
	// /fr/cart true "cart"
	// /customer/login true "account"
	// /products/tote-bag false ""
}
