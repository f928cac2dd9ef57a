package robots_test

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/botiquette/botiquette/robots"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var bot = []string{"StoreWatch"}

func parse(address string) *url.URL {
	u, err := url.Parse(address)
	if err != nil {
		panic(err)
	}
	return u
}

func at(path string) *url.URL { return parse("https://shop.example" + path) }

// file joins lines that are written with a | between them.
func file(lines string) []byte { return []byte(strings.ReplaceAll(lines, "|", "\n")) }

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

// serving answers every request with body.
func serving(body string) roundTripper {
	return func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(body))}, nil
	}
}

// errHeld is what a layer below returns for a request that it holds back.
var errHeld = heldError{}

type heldError struct{}

func (heldError) Error() string { return "held back" }
func (heldError) Refused() bool { return true }

func check(t *testing.T, tr *robots.Transport, address string) error {
	_, err := tr.Check(t.Context(), parse(address))
	return err
}

func permit(t *testing.T, tr *robots.Transport, address string) robots.Permit {
	t.Helper()
	p, err := tr.Check(t.Context(), parse(address))
	require.NoError(t, err)
	return p
}

func refusal(t *testing.T, err error, want robots.Reason) *robots.DisallowedError {
	t.Helper()
	d, ok := errors.AsType[*robots.DisallowedError](err)
	require.True(t, ok, "got %v, want a refusal", err)
	require.Equal(t, want, d.Reason, "%v", err)
	return d
}

func refused(t *testing.T, err error, want robots.Reason) {
	t.Helper()
	assert.True(t, refusal(t, err, want).Refused())
}

func heap() int64 {
	runtime.GC()
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}
