package shape

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/botiquette/botiquette/examples/urlshapes/internal/saved"
)

func TestSearchGoesOnWithoutItsExtension(t *testing.T) {
	patterns := Learn(&saved.Visit{Site: "https://shop.example/", Pages: []saved.Page{
		{Step: saved.Home, URL: "https://shop.example/", Status: 200},
		{Step: saved.Search, Term: "shirt", URL: "https://shop.example/find.html?k=shirt", Status: 200},
	}})
	for address, term := range map[string]string{
		"/find.html?k=hat": "hat", "/find.html/2?k=hat": "hat", "/find/by,price.html?k=hat": "hat",
		"/find/by,price.html": "", "/findings.html?k=hat": "",
	} {
		assert.Equal(t, term, patterns.Classify(address).Term, address)
	}
}
