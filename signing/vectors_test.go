package signing_test

import (
	"crypto/ed25519"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/internal/need"
	"github.com/botiquette/botiquette/signing"
)

const (
	vectorAgent = "https://signature-agent.test"
	vectorKeyID = "poqkLGiymh_W0uP6PZFw-dvez3QJT5SolqXBCW38r0U"
)

type vectorFile struct {
	Directory vectorMessage
	Requests  []vector
}

type vector struct {
	Name, Outcome, Reason string
	Now                   int64
	Request               vectorMessage
}

type vectorMessage struct {
	Method, URL, Body string
	Headers           map[string]string
}

func readVectors[T any](t *testing.T, name string) (v T) {
	t.Helper()
	data, err := os.ReadFile(need.Corpus(t, "signing", "vectors", name))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &v, json.MatchCaseInsensitiveNames(true)))
	return v
}

// verifyVector checks v at its own date, with keys fetched from directory.
func verifyVector(t *testing.T, directory vectorMessage, v vector) (result signing.Result) {
	synctest.Test(t, func(t *testing.T) {
		synctest.Sleep(time.Until(time.Unix(v.Now, 0)))
		server := httptest.NewTestServer(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if "https://"+r.Host+r.RequestURI != directory.URL {
				http.NotFound(w, r)
				return
			}
			for name, value := range directory.Headers {
				w.Header().Set(name, value)
			}
			fmt.Fprint(w, directory.Body)
		}))
		req := httptest.NewRequest(v.Request.Method, v.Request.URL, strings.NewReader(v.Request.Body))
		for name, value := range v.Request.Headers {
			req.Header.Set(name, value)
		}
		verifier := &signing.Verifier{Base: server.Client().Transport, AllowTestKey: true, MaxLifetime: 200 * 365 * 24 * time.Hour}
		result = verifier.Verify(req)
		body, err := io.ReadAll(req.Body)
		require.NoError(t, err)
		assert.Equal(t, v.Request.Body, string(body))
	})
	return result
}

func TestPositiveVectors(t *testing.T) {
	for name, agent := range map[string]string{"draft-01.json": vectorAgent, "form-c.json": vectorAgent + "/keys"} {
		file := readVectors[vectorFile](t, name)
		require.NotEmpty(t, file.Requests)
		for _, v := range file.Requests {
			assert.Equal(t, signing.Result{Status: signing.Verified, Agent: agent, KeyID: vectorKeyID}, verifyVector(t, file.Directory, v), v.Name)
		}
	}
}

func TestCloudflareVectors(t *testing.T) {
	type entry struct {
		Key                                                  struct{ Kty string }
		TargetURL, Signature, SignatureInput, SignatureAgent string
		CreatedMS                                            int64
	}
	directory := readVectors[vectorFile](t, "draft-01.json").Directory
	verified := 0
	for _, name := range []string{"web_bot_auth_architecture_v1.json", "web_bot_auth_architecture_v2.json"} {
		for _, e := range readVectors[[]entry](t, name) {
			headers := map[string]string{"Signature": e.Signature, "Signature-Input": e.SignatureInput}
			if e.SignatureAgent != "" {
				headers["Signature-Agent"] = e.SignatureAgent
			}
			got := verifyVector(t, directory, vector{Now: e.CreatedMS / 1000, Request: vectorMessage{URL: e.TargetURL, Headers: headers}})
			switch {
			case e.SignatureAgent == "":
				assert.ErrorIs(t, got.Err, signing.ErrNoAgent, e.SignatureInput)
			case e.Key.Kty == "RSA":
				assert.ErrorIs(t, got.Err, signing.ErrUnknownKey, e.SignatureInput)
			default:
				assert.Equal(t, signing.Result{Status: signing.Verified, Agent: vectorAgent, KeyID: vectorKeyID}, got, e.SignatureInput)
				verified++
			}
		}
	}
	assert.Equal(t, 2, verified)
}

func TestNegativeVectors(t *testing.T) {
	reasons := map[string]struct {
		err  error
		text string
	}{
		"target-not-covered":               {signing.ErrNotCovered, "neither @authority nor @target-uri"},
		"missing-fields":                   {signing.ErrMalformed, "no expires"},
		"expired":                          {signing.ErrExpired, "1h0m0s ago"},
		"clock-ahead":                      {signing.ErrFuture, "by 1h0m0s"},
		"bad-signature":                    {signing.ErrBadSignature, ""},
		"canonicalization-mismatch":        {signing.ErrBadSignature, ""},
		"content-digest-mismatch":          {signing.ErrDigest, "mismatch"},
		"missing-component":                {signing.ErrBadSignature, `"content-digest", which the request lacks`},
		"signature-input-unreadable":       {signing.ErrMalformed, "Signature-Input cannot be read"},
		"signature-value-unreadable":       {signing.ErrMalformed, `Signature has no value for "sig1"`},
		"signature-agent-absent":           {signing.ErrNoAgent, "no Signature-Agent"},
		"signature-agent-ambiguous-member": {signing.ErrMalformed, "which member"},
		"signature-agent-member-missing":   {signing.ErrMalformed, `no member "sig1"`},
		"signature-agent-not-https":        {signing.ErrAgentURL, "plain http"},
		"signature-agent-unparsable":       {signing.ErrMalformed, "Signature-Agent cannot be read"},
		"duplicate-component":              {signing.ErrMalformed, `"@authority" twice`},
	}
	file := readVectors[vectorFile](t, "negative.json")
	require.Len(t, file.Requests, len(reasons))
	for _, v := range file.Requests {
		got := verifyVector(t, file.Directory, v)
		assert.Equal(t, signing.Status(v.Outcome), got.Status, v.Name)
		assert.ErrorIs(t, got.Err, reasons[v.Reason].err, v.Name)
		assert.ErrorContains(t, got.Err, reasons[v.Reason].text, v.Name)
	}
}

func TestAgentVectors(t *testing.T) {
	type entry struct {
		Header  string
		Entries []struct{ URI, Type string }
	}
	key := newKey(t)
	for _, name := range []string{"web_bot_auth_signature_agent_v1.json", "web_bot_auth_signature_agent_v2.json"} {
		for _, e := range readVectors[[]entry](t, name) {
			uri := e.Entries[0].URI
			verifier := &signing.Verifier{Offline: true, Keys: map[string][]ed25519.PublicKey{uri: {key.Public()}}}
			got := verifier.Verify(handSigned{
				agent: e.Header,
				lines: []string{`"@authority": shop.example`, `"signature-agent";key="sig1": ` + strings.TrimPrefix(e.Header, "sig1=")},
			}.request(key))
			if e.Entries[0].Type == "cimd" {
				assert.ErrorIs(t, got.Err, signing.ErrNoAgent, e.Header)
				continue
			}
			assert.Equal(t, signing.Result{Status: signing.Verified, Agent: strings.TrimSuffix(uri, signing.DirectoryPath), KeyID: key.ID()}, got)
		}
	}
}

func TestKeyVectors(t *testing.T) {
	for _, name := range []string{"rfc9421-test-key-ed25519.pem", "rfc9421-test-key-ed25519.json"} {
		key, err := signing.LoadKey(need.Corpus(t, "signing", "vectors", name))
		require.NoError(t, err)
		assert.Equal(t, vectorKeyID, key.ID())

		_, err = signing.LoadKey(need.Corpus(t, "signing", "vectors", "rfc9421-test-key-ed25519.pub.pem"))
		assert.ErrorContains(t, err, "PUBLIC KEY")

		var want, got struct{ Keys []map[string]jsontext.Value }
		require.NoError(t, json.Unmarshal([]byte(readVectors[vectorFile](t, "draft-01.json").Directory.Body), &want, json.MatchCaseInsensitiveNames(true)))
		require.NoError(t, json.UnmarshalRead(getDirectory(signing.Directory(vectorAgent, key), vectorAgent).Body, &got, json.MatchCaseInsensitiveNames(true)))
		delete(want.Keys[0], "use")
		assert.Equal(t, want, got)
	}
}
