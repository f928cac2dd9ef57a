package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/botiquette/botiquette/examples/urlshapes/internal/saved"
)

// savedVisit returns the folder of a visit whose search was refused.
func savedVisit(t *testing.T) string {
	dir := t.TempDir()
	require.NoError(t, saved.Prepare(dir))
	v := &saved.Visit{Site: "https://shop.example/", Notes: []saved.Note{
		{Step: saved.Search, Term: "shirt", Method: "GET", URL: "https://shop.example/search?q=shirt", Rule: "robots.txt"},
		{Step: saved.Link, Method: "GET", URL: `https://shop.example/"><script>alert(1)</script>`, Reason: "<img src=x>"},
	}}
	home := saved.Page{Step: saved.Home, URL: v.Site, Status: 200, Title: `"><script>`, HTML: `<meta http-equiv="Refresh" content="0;url=/x">`}
	require.NoError(t, v.Add(dir, home, []byte("png")))
	return dir
}

func TestU13PersonalTermsAreWithheld(t *testing.T) {
	out := urlshapes(t, `https://shop.example/search?q=jane.doe%40example.com&oq=jane.d
https://shop.example/search?q=%2B1+415+555+0132
/search?q=4111111111111111&page=2
/search?q=221B+Baker+Street
https://other.example/find?query=415-555-0132
shop.example/search?q=iphone+15+256gb+2023`, "classify", "--from", savedVisit(t))
	assert.Equal(t, outcome{stdout: `{"url":"https://shop.example/search?q=WITHHELD&oq=WITHHELD","kind":"search","term":"","id":""}
{"url":"https://shop.example/search?q=WITHHELD","kind":"search","term":"","id":""}
{"url":"/search?q=WITHHELD&page=2","kind":"search","term":"","id":""}
{"url":"/search?q=WITHHELD","kind":"search","term":"","id":""}
{"url":"https://other.example/find?query=WITHHELD","kind":"other","term":"","id":""}
{"url":"shop.example/search?q=iphone+15+256gb+2023","kind":"search","term":"iphone 15 256gb 2023","id":""}
`}, out)
}

func TestListsAsPeopleSaveThem(t *testing.T) {
	dir := savedVisit(t)
	const clean = "/search?q=café\n/about\n"
	want := urlshapes(t, clean, "classify", "--from", dir)
	require.Contains(t, want.stdout, `"term":"café"`)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for _, list := range []string{"\ufeff" + clean, utf16, "\r\n /search?q=café \r\n\r\n/about", "/search?q=café\r/about\r", "\"/search?q=café\"\n</about>"} {
		assert.Equal(t, want, urlshapes(t, list, "classify", "--from", dir), "%q", list)
	}
	for list, message := range map[string]string{"/a\n/\x00b": "line 2 is not UTF-8", "/a\n/caf\xe9": "line 2 is not UTF-8", strings.Repeat("a", maxLine): "line 1 is longer"} {
		out := urlshapes(t, list, "classify", "--from", dir)
		assert.Equal(t, 2, out.status)
		assert.Contains(t, out.stderr, message)
	}
}

func TestASitesTextStaysText(t *testing.T) {
	dir := savedVisit(t)
	require.Zero(t, urlshapes(t, "", "learn", dir).status)
	sheet, err := os.ReadFile(filepath.Join(dir, saved.SheetFile))
	require.NoError(t, err)
	assert.NotContains(t, string(sheet), "<script>")
	assert.Contains(t, string(sheet), "&lt;img src=x&gt;")
	page, err := os.ReadFile(filepath.Join(dir, "pages", "001-home.html"))
	require.NoError(t, err)
	assert.Contains(t, string(page), "default-src 'none'")
	assert.NotContains(t, string(page), `http-equiv="Refresh"`)
}

func TestBadFilesAreLeftAlone(t *testing.T) {
	for _, c := range []struct{ name, content, message string }{
		{saved.VisitFile, `{"version": 2, "pages": 7}`, "has version 2"},
		{saved.VisitFile, `{"version": 1, "pa`, "is damaged"},
		{saved.VisitFile, `{}`, "has no version"},
		{saved.VisitFile, `{"version": 1, "pages": [{"copy": "../x"}]}`, "escapes"},
		{saved.PatternsFile, `{"version": 2}`, "has version 2"},
		{saved.PatternsFile, `{"version": 1, "patterns": [{"kind": "search"}]}`, "is damaged"},
		{saved.PatternsFile, `{"version": 1, "patterns": [{"kind": "search", "path": "("}]}`, "is damaged"},
	} {
		dir := savedVisit(t)
		file := filepath.Join(dir, c.name)
		require.NoError(t, os.WriteFile(file, []byte(c.content), 0o600))
		for _, args := range [][]string{{"learn", dir}, {"classify", "--from", dir, "/"}} {
			out := urlshapes(t, "", args...)
			assert.Equal(t, 2, out.status, c)
			assert.Contains(t, out.stderr, c.message)
		}
		after, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.Equal(t, c.content, string(after))
	}
	assert.Contains(t, urlshapes(t, "", "learn", t.TempDir()).stderr, "holds no saved visit")

	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, saved.SheetFile), nil, 0o600))
	assert.ErrorContains(t, saved.Prepare(dir), "index.html is in the way")
}
