package audit

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const usualInput = `sig1=("@authority" "signature-agent";key="sig1");created=1767225600;expires=1767225660;nonce="YWJj+/==";alg="ed25519";keyid="k";tag="web-bot-auth"`

func signedWith(input string) headers {
	return headers{signature: "sig1=:YQ==:, sig2=:YQ==:", input: input}
}

// FuzzInputReader checks that no header is read differently for the one before it.
func FuzzInputReader(f *testing.F) {
	for _, first := range []string{
		usualInput,
		strings.Replace(usualInput, `"k"`, `"k;created=1767225600;"`, 1),
		strings.Replace(usualInput, `;created`, `;x=")";created`, 1),
		strings.Replace(usualInput, `;key="sig1");created=1767225600`, `;x=")";created=1767225600;y)`, 1),
		usualInput + `; created=1`,
		usualInput + `, sig2=();created=1767225600`,
	} {
		for _, value := range []string{"5", "-5", "+5", "5.0", "0000000000000005", `"5"`, `""`, `"`, `5""`, `"5""5"`, `"5\""`, "\"\x01\"", `"é"`, `"5;5"`, ""} {
			f.Add(first, "1767225600", value)
			f.Add(first, `"YWJj+/=="`, value)
		}
	}
	f.Fuzz(func(t *testing.T, first, from, to string) {
		var reader inputReader
		for _, text := range []string{first, strings.ReplaceAll(first, from, to), "", first} {
			want, wantErr := parseInput(signedWith(text))
			got, err := reader.read(signedWith(text))
			assert.Equal(t, wantErr, err, text)
			assert.Equal(t, want, got, text)
		}
	})
}

func TestANewStampIsReadWithoutParsing(t *testing.T) {
	var reader inputReader
	_, _ = reader.read(signedWith(usualInput))
	next := signedWith(strings.NewReplacer("17672", "17673", "YWJj", "ZGVm").Replace(usualInput))
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		if in, _ := reader.read(next); in.stamp != (stamp{1767325600, 1767325660, "ZGVm+/=="}) {
			t.Errorf("got %v", in.stamp)
		}
	}))

	next.signature = "other=:YQ==:"
	_, err := reader.read(next)
	assert.ErrorContains(t, err, "no signature")
}
