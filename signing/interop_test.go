package signing_test

import (
	"bytes"
	"encoding/json/v2"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/internal/need"
	"github.com/botiquette/botiquette/signing"
)

type (
	job    map[string]any
	answer map[string]string
)

// cloudflare runs jobs through Cloudflare's npm package; see testdata/interop/peer.mjs.
func cloudflare(t *testing.T, jobs ...job) (answers []answer) {
	t.Helper()
	node := need.Program(t, "apt-get install nodejs npm", "node")
	if _, err := os.Stat("testdata/interop/node_modules/web-bot-auth"); err != nil {
		need.Missing(t, "the npm package web-bot-auth", "npm install --prefix signing/testdata/interop --no-package-lock --ignore-scripts")
	}
	input, err := json.Marshal(jobs)
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), node, "testdata/interop/peer.mjs")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), t.Output()
	output, err := cmd.Output()
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(output, &answers))
	require.Len(t, answers, len(jobs))
	return answers
}

func message(url string, header http.Header) job {
	return job{"method": http.MethodGet, "url": url, "headers": header}
}

func TestCloudflareVerifiesOurRequests(t *testing.T) {
	key, site := newKey(t), newSite(t)
	directory := getDirectory(signing.Directory(agent, newKey(t).Key, key.Key), agent).Body.String()
	for _, cover := range [][]string{nil, {"@method", "@path"}} {
		transport := &signing.Transport{Base: site, Key: key.Key, Agent: agent, Cover: cover}
		get(t, transport, "https://Shop.Example:443")
		get(t, transport, "https://bücher.example:8443/a%2Fb?a;b=%zz&c=%")
		get(t, transport, "https://shop.example/?to="+url.QueryEscape("https://www.shop.example/products.json?page=2"))
	}
	require.Len(t, site.log(), 8)

	jobs := []job{{"do": "verifyRequest", "directory": directory, "request": message("https://other.example/", site.log()[0].Header)}}
	for _, req := range site.log() {
		jobs = append(jobs, job{"do": "verifyRequest", "directory": directory, "request": message("https://"+req.Host+req.RequestURI, req.Header)})
	}
	answers := cloudflare(t, jobs...)
	assert.Equal(t, answer{"error": "invalid signature"}, answers[0], "a signature moved to another host")
	for i, got := range answers[1:] {
		assert.Equal(t, answer{"keyid": key.ID(), "tag": "web-bot-auth"}, got, site.log()[i].RequestURI)
	}
}

func TestCloudflareVerifiesOurDirectory(t *testing.T) {
	keys := []testKey{newKey(t), newKey(t)}
	w := getDirectory(signing.Directory(agent, keys[0].Key, keys[1].Key), agent)
	var jobs []job
	var want []answer
	for i, key := range keys {
		// The package takes one signature at a time.
		header := w.Header().Clone()
		for _, name := range []string{"Signature", "Signature-Input"} {
			header.Set(name, strings.Split(header.Get(name), ", ")[i])
		}
		for _, origin := range []string{agent, "https://mirror.example"} {
			jobs = append(jobs, job{
				"do": "verifyDirectory", "directory": w.Body.String(),
				"request": message(origin+signing.DirectoryPath, nil), "response": job{"status": w.Code, "headers": header},
			})
		}
		want = append(want, answer{"keyid": key.ID(), "tag": "http-message-signatures-directory"}, answer{"error": "invalid signature"})
	}
	assert.Equal(t, want, cloudflare(t, jobs...))
}

func TestWeVerifyWhatCloudflareSigns(t *testing.T) {
	const target = "https://shop.example/a%20b?a;b=%zz"
	key := newKey(t)
	private := key.jwk(`,"d":"` + key.d() + `"`)
	request := message(target, http.Header{"Signature-Agent": {`"` + agent + `"`}})
	answers := cloudflare(t,
		job{"do": "signDirectory", "key": private, "request": message(agent+signing.DirectoryPath, nil), "response": job{"status": 200, "headers": job{}}},
		job{"do": "signRequest", "key": private, "request": request},
		job{"do": "signRequest", "key": private, "request": request, "components": []string{"@authority", "@method", "@path", "signature-agent"}},
		job{"do": "signRequest", "key": private, "request": request, "components": []string{"@target-uri", "signature-agent"}},
	)
	headerOf := func(a answer) http.Header {
		require.Empty(t, a["error"])
		return http.Header{"Signature": {a["Signature"]}, "Signature-Input": {a["Signature-Input"]}}
	}

	origin, site := newOrigin(t), newSite(t)
	origin.serve(reply(headerOf(answers[0]), `{"keys":[`+key.jwk("")+`]}`))
	verifier := &signing.Verifier{Base: origin}
	for _, a := range answers[1:] {
		req, err := http.NewRequest(http.MethodGet, target, nil)
		require.NoError(t, err)
		req.Header = headerOf(a)
		req.Header.Set("Signature-Agent", `"`+agent+`"`)
		resp, err := site.RoundTrip(req)
		require.NoError(t, err)
		resp.Body.Close()
		assert.Equal(t, signing.Result{Status: signing.Verified, Agent: agent, KeyID: key.ID()}, verifier.Verify(site.last()), a["Signature-Input"])
	}
}
