package report

import (
	"flag"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestRefsComeBackAsAdded(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(rapid.Make[Ref](), 1, 50).Draw(t, "refs")
		var refs Refs
		for _, ref := range want {
			refs.Add(ref)
		}
		require.Equal(t, want, slices.Collect(refs.All()))
	})
}
