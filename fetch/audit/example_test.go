package audit_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/botiquette/botiquette/fetch/audit"
	"github.com/botiquette/botiquette/fetch/policy"
)

var storeWatch = policy.Policy{
	Name:  "StoreWatch",
	URL:   "https://bot.example/about",
	Allow: []policy.Rule{{Path: "/products.json", Every: time.Hour}},
}

func Example() {
	accessLog := strings.NewReader(`
192.0.2.1 - - [31/Jan/2026:09:00:00 +0000] "GET /robots.txt HTTP/1.1" 200 67 "-" "StoreWatch/1.0"
192.0.2.1 - - [31/Jan/2026:09:00:05 +0000] "GET /products.json HTTP/1.1" 200 9120 "-" "StoreWatch/1.0"
192.0.2.9 - - [31/Jan/2026:09:07:12 +0000] "GET /cart HTTP/1.1" 200 1533 "-" "Mozilla/5.0"
192.0.2.1 - - [31/Jan/2026:09:20:05 +0000] "GET /products.json HTTP/1.1" 200 9120 "-" "StoreWatch/1.0"
`)
	report, err := audit.Logs(context.Background(), storeWatch, audit.Options{}, audit.Log{Name: "access.log", Reader: accessLog})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Verdict)
	for _, breach := range report.Breaches {
		fmt.Println(breach)
	}
	// Output:
	// fail
	// access.log:5: revisit: GET /products.json: asked again after 20m; the policy reads /products.json once in 1h
}

func ExampleAuditor() {
	auditor, err := audit.New(storeWatch, audit.Options{})
	if err != nil {
		log.Fatal(err)
	}
	auditor.Add(audit.Record{
		Time:      time.Date(2026, 1, 31, 9, 0, 0, 0, time.UTC),
		Precision: time.Second,
		Method:    "GET",
		Host:      "shop.example",
		Target:    "/admin",
		UserAgent: "StoreWatch/1.0",
		Status:    404,
	})
	fmt.Println(auditor.Report().Kinds())
	// Output: [path]
}
