package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/botiquette/botiquette/examples/urlshapes/internal/saved"
	"github.com/botiquette/botiquette/examples/urlshapes/internal/shape"
)

func TestCoverageNamesThePostThatASearchLacked(t *testing.T) {
	v := &saved.Visit{Notes: []saved.Note{
		{Step: saved.Home, Method: "POST", URL: "https://shop.example/beacon", Asset: true},
		{Step: saved.Search, Method: "POST", URL: "https://shop.example/graphql", Asset: true},
	}}
	assert.Contains(t, coverage(v, &shape.Patterns{}), "POST, which is never sent. One was for https://shop.example/graphql.")
	found := &shape.Patterns{Patterns: []shape.Pattern{{Kind: shape.Search, Examples: 1}}}
	assert.NotContains(t, coverage(v, found), "POST")
}
