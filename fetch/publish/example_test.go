package publish_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/botiquette/botiquette/fetch/policy"
	"github.com/botiquette/botiquette/fetch/publish"
	"github.com/botiquette/botiquette/signing"
)

func ExampleHandler() {
	p := policy.Policy{
		Name:           "StoreWatch",
		URL:            "https://bot.example/about",
		SignatureAgent: "https://bot.example",
		Allow:          []policy.Rule{{Path: "/products.json", Every: time.Hour, Why: "The public product list."}},
	}
	key, err := signing.GenerateKey()
	if err != nil {
		log.Fatal(err)
	}
	handler, err := publish.Handler(p, key)
	if err != nil {
		log.Fatal(err)
	}

	for _, path := range []string{"/about", "/card.json", signing.DirectoryPath} {
		reply := httptest.NewRecorder()
		handler.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, path, nil))
		fmt.Println(reply.Code, reply.Header().Get("Content-Type"))
	}
	// Output:
	// 200 text/html; charset=utf-8
	// 200 application/json
	// 200 application/http-message-signatures-directory+json
}
