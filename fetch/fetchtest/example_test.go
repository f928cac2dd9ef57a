package fetchtest_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/botiquette/botiquette/fetch/fetchtest"
)

// A site is data, and a handler. In a test, serve it with New, which also keeps a log.
func Example() {
	server := httptest.NewServer(fetchtest.Site{
		"/robots.txt": fetchtest.Text("User-agent: *", "Disallow: /private"),
		"/products/*": fetchtest.Sequence(fetchtest.Throttled(time.Minute), fetchtest.HTML("<h1>Tote bag</h1>")),
	})
	defer server.Close()

	for range 2 {
		resp, err := http.Get(server.URL + "/products/tote-bag")
		if err != nil {
			log.Println(err)
			return
		}
		resp.Body.Close()
		fmt.Printf("%d %q\n", resp.StatusCode, resp.Header.Get("Retry-After"))
	}
	// Output:
	// 429 "60"
	// 200 ""
}
