package signing_test

import (
	"crypto/ed25519"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/botiquette/botiquette/signing"
)

// A bot publishes its key and signs a request, and a site that has never
// heard of the bot verifies it.
func Example() {
	key, err := signing.GenerateKey()
	if err != nil {
		log.Fatal(err)
	}

	mux := http.NewServeMux()
	origin := httptest.NewServer(mux)
	defer origin.Close()
	mux.Handle(signing.DirectoryPath, signing.Directory(origin.URL, key))

	verifier := &signing.Verifier{AllowPrivate: true} // the origin is on loopback
	site := httptest.NewServer(verifier.Middleware(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		result := signing.FromContext(r.Context())
		fmt.Println(r.URL.Path, result.Status, result.Agent == origin.URL)
	})))
	defer site.Close()

	client := &http.Client{Transport: &signing.Transport{Key: key, Agent: origin.URL}}
	resp, err := client.Get(site.URL + "/products.json")
	if err != nil {
		fmt.Println(err)
		return
	}
	resp.Body.Close()
	// Output: /products.json verified true
}

// A test trusts the bot's key without fetching anything.
func ExampleVerifier_Verify() {
	key, err := signing.GenerateKey()
	if err != nil {
		log.Fatal(err)
	}
	verifier := &signing.Verifier{
		Offline: true,
		Keys:    map[string][]ed25519.PublicKey{"https://bot.example": {key.Public()}},
	}
	site := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		first, second := verifier.Verify(r), verifier.Verify(r)
		fmt.Println(first.Status, first.Agent)
		fmt.Println(second.Status, second.Err)
	}))
	defer site.Close()

	client := &http.Client{Transport: &signing.Transport{Key: key, Agent: "https://bot.example"}}
	resp, err := client.Get(site.URL)
	if err != nil {
		fmt.Println(err)
		return
	}
	resp.Body.Close()
	// Output:
	// verified https://bot.example
	// invalid signing: the signature was used before
}

func ExampleParseMerchant() {
	pasted := `
		Signature-Input  sig1=("@authority" "signature-agent");keyid="k";nonce="n";tag="web-bot-auth";created=1767225600;expires=1775001600
		Signature        sig1=:` + strings.Repeat("A", 86) + `==:
		Signature-Agent  "https://shopify.com"`

	merchant, err := signing.ParseMerchant("Shop.Example", pasted)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(merchant)
	// Output: merchant signature for shop.example until 2026-04-01T00:00:00Z
}
