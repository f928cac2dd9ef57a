package robots_test

import (
	"bytes"
	"encoding/json/v2"
	"net/url"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/internal/need"
	"github.com/botiquette/botiquette/robots"
)

func TestConformance(t *testing.T) {
	for _, name := range []string{"spec.jsonl", "cases.jsonl"} {
		data, err := os.ReadFile(need.Corpus(t, "robots", name))
		require.NoError(t, err)
		for line := range bytes.Lines(data) {
			var row struct {
				ID          string `json:"id"`
				Body        []byte `json:"robots_base64"`
				Agent       string `json:"agent"`
				URL         string `json:"url"`
				Allowed     bool   `json:"allowed"`
				Contradicts bool   `json:"contradicts_rfc"`
			}
			require.NoError(t, json.Unmarshal(line, &row))
			u, err := url.Parse(row.URL)
			require.NoError(t, err)
			d := robots.Parse(row.Body).For(row.Agent).Decide(u)
			assert.True(t, (row.Allowed != row.Contradicts) == d.Allowed, "%s: %s for %q is %s\n%.400s", row.ID, u, row.Agent, d, row.Body)
		}
	}
}
