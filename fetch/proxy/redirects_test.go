package proxy

import (
	"bufio"
	"fmt"
	"net/http"
	"net/textproto"
	"net/url"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRememberedRedirectsStayWithinTheirBound(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	for _, c := range []struct{ count, padding int }{{8000, 0}, {500, 32 << 10}} {
		text := "Date: today\nCookie: a=1\nPadding: " + strings.Repeat("x", c.padding) + "\n\n"
		// As in net/http, the values of all fields share one array.
		header := func() http.Header {
			h, err := textproto.NewReader(bufio.NewReader(strings.NewReader(text))).ReadMIMEHeader()
			require.NoError(t, err)
			return http.Header(h).Clone()
		}
		var rs redirects
		before := heap()
		for i := range c.count {
			req := &http.Request{URL: &url.URL{Scheme: "https", Host: "shop.example"}, Header: header()}
			resp := &http.Response{StatusCode: http.StatusFound, Header: header()}
			resp.Header.Set("Location", fmt.Sprint("/", i))
			rs.add(req, resp)
		}
		assert.Less(t, heap()-before, int64(maxRedirectBytes), "%+v", c)
		assert.NotNil(t, rs.take(&url.URL{Scheme: "https", Host: "shop.example", Path: fmt.Sprint("/", c.count-1)}))
	}
}

func TestARedirectWithABarePercentIsRemembered(t *testing.T) {
	var rs redirects
	from := &http.Request{URL: &url.URL{Scheme: "https", Host: "shop.example"}}
	rs.add(from, &http.Response{StatusCode: http.StatusFound, Header: http.Header{"Location": {"https://other.example/100%-wool"}}})
	assert.NotNil(t, rs.take(&url.URL{Scheme: "https", Host: "other.example", Path: "/100%-wool"}))
}
