package pacing_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/botiquette/botiquette/pacing"
)

func Example() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	defer site.Close()

	client := &http.Client{Transport: &pacing.Transport{
		Limiter: &pacing.Limiter{
			Host:   pacing.Limit{Every: 5 * time.Second, Burst: 4},
			Global: pacing.Limit{Every: time.Second, Concurrent: 8},
		},
		Timeout: 30 * time.Second,
	}}
	resp, err := client.Get(site.URL)
	if err != nil {
		log.Println(err)
		return
	}
	resp.Body.Close()
	fmt.Println(resp.Status)

	_, err = client.Get(site.URL)
	if wait, ok := errors.AsType[*pacing.WaitError](err); ok {
		fmt.Println("not sent for", time.Until(wait.RetryAt).Round(time.Minute), "because of", wait.Reason)
	}
	// Output:
	// 429 Too Many Requests
	// not sent for 1h0m0s because of the pause that the host asked for
}

func ExampleLimiter_Wait() {
	var limiter pacing.Limiter
	release, err := limiter.Wait(context.Background(), "shop.example")
	if err != nil {
		log.Fatal(err)
	}
	defer release()
	fmt.Println("send the request now")
	// Output: send the request now
}
