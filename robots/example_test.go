package robots_test

import (
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"

	"github.com/botiquette/botiquette/robots"
)

func ExampleParse() {
	body := []byte("User-agent: *\nDisallow: /cart\nCrawl-delay: 2\nContent-Signal: ai-train=no\n")
	u := &url.URL{Path: "/cart/add"}

	rules := robots.Parse(body).For("StoreWatch")
	fmt.Println(rules.Allows(u))
	fmt.Println(rules.Decide(u))
	fmt.Println(rules.CrawlDelay(), rules.ContentSignal(u, "ai-train"))
	// Output:
	// false
	// disallowed by line 2, "Disallow: /cart", in the group for *
	// 2s no
}

func ExampleTransport() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Println("the site sees", r.URL)
		fmt.Fprint(w, "User-agent: StoreWatch\nDisallow: /cart\n")
	}))
	defer site.Close()

	client := &http.Client{Transport: &robots.Transport{Names: []string{"StoreWatch"}}}
	resp, err := client.Get(site.URL + "/cart")
	if refusal, ok := errors.AsType[*robots.DisallowedError](err); ok {
		fmt.Println(refusal.Decision)
		return
	} else if err != nil {
		log.Print(err)
		return
	}
	resp.Body.Close()
	// Output:
	// the site sees /robots.txt
	// disallowed by line 2, "Disallow: /cart", in the group for StoreWatch
}
