package temoto_test

import (
	"fmt"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/fetch/fetchtest"
	"github.com/botiquette/botiquette/robots"
	"github.com/botiquette/botiquette/robots/temoto"
)

func ExampleRead() {
	body := []byte("User-agent: *\nDisallow: *\n")
	u := &url.URL{Path: "/products"}

	fmt.Println(robots.Parse(body).For("StoreWatch").Decide(u))
	fmt.Println(temoto.Read(body, []string{"StoreWatch"}, false).Decide(u))
	// Output:
	// disallowed by line 2, "Disallow: *", in the group for *
	// allowed: as temoto/robotstxt reads the file
}

func TestNames(t *testing.T) {
	body := []byte("User-agent: *\nDisallow: /star\nCrawl-delay: 5\n\nUser-agent: Old\nDisallow: /old\nCrawl-delay: 1\n")
	star, old := &url.URL{Path: "/star"}, &url.URL{Path: "/old"}

	own := temoto.Read(body, []string{"New", "Old"}, false)
	assert.True(t, own.Decide(star).Allowed)
	assert.False(t, own.Decide(old).Allowed)
	assert.Equal(t, time.Second, own.CrawlDelay())

	both := temoto.Read(body, []string{"Old"}, true)
	assert.False(t, both.Decide(star).Allowed)
	assert.Equal(t, 5*time.Second, both.CrawlDelay())

	assert.False(t, temoto.Read(body, []string{"New"}, false).Decide(star).Allowed)
	assert.True(t, temoto.Read(nil, nil, false).Decide(star).Allowed)
}

func TestRejectedFileAllowsNothing(t *testing.T) {
	d := temoto.Read([]byte("User-agent: *\nCrawl-delay: soon\n"), nil, false).Decide(&url.URL{Path: "/"})
	assert.Equal(t, "disallowed: temoto/robotstxt rejects the file", d.String())
}

func TestInTransport(t *testing.T) {
	// Only temoto adds the missing slash.
	web := fetchtest.New(t, fetchtest.Sites{"*": {"/robots.txt": fetchtest.Text("User-agent: *", "Disallow: cart")}})
	tr := &robots.Transport{Base: web.Transport(), Reader: temoto.Read}
	_, err := tr.Check(t.Context(), &url.URL{Scheme: "http", Host: "shop.example", Path: "/"})
	require.NoError(t, err)
	_, err = tr.Check(t.Context(), &url.URL{Scheme: "http", Host: "shop.example", Path: "/cart"})
	assert.ErrorAs(t, err, new(*robots.DisallowedError))
}
