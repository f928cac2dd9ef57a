package signing_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/signing"
)

func TestDirectoryAsCloudflareRequiresIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		keys := []testKey{newKey(t), newKey(t)}
		directory := signing.Directory("https://Bot.Example:443/", keys[0].Key, keys[1].Key, keys[0].Key)

		// A mirror gets no proof for its own name, and a month on the signatures are fresh.
		for _, origin := range []string{agent, "https://mirror.example"} {
			w := getDirectory(directory, origin)
			require.Equal(t, http.StatusOK, w.Code)
			assert.Equal(t, "application/http-message-signatures-directory+json", w.Header().Get("Content-Type"))
			assert.Equal(t, "max-age=3600, no-transform", w.Header().Get("Cache-Control"))
			assert.JSONEq(t, `{"keys":[`+keys[0].jwk(`,"kid":"`+keys[0].ID()+`"`)+","+keys[1].jwk(`,"kid":"`+keys[1].ID()+`"`)+`]}`, w.Body.String())
			sum := sha256.Sum256(w.Body.Bytes())
			digest := "sha-256=:" + base64.StdEncoding.EncodeToString(sum[:]) + ":"
			assert.Equal(t, digest, w.Header().Get("Content-Digest"))

			// Get reads the first line only, as Cloudflare does.
			inputs, signatures := strings.Split(w.Header().Get("Signature-Input"), ", "), strings.Split(w.Header().Get("Signature"), ", ")
			require.Len(t, inputs, 2)
			for i, key := range keys {
				assert.Equal(t, fmt.Sprintf(`binding%d=("@authority";req "content-digest");created=%d;expires=%d;alg="ed25519";tag="http-message-signatures-directory";keyid=%q`,
					i, time.Now().Unix(), time.Now().Add(25*time.Hour).Unix(), key.ID()), inputs[i])
				requireSigned(t, key, inputs[i], signatures[i], `"@authority";req: bot.example`, `"content-digest": `+digest)
			}
			synctest.Sleep(30 * 24 * time.Hour)
		}
	})
}

func TestDirectoryMethods(t *testing.T) {
	directory := signing.Directory(agent, newKey(t).Key)
	head, post := httptest.NewRecorder(), httptest.NewRecorder()
	directory.ServeHTTP(head, httptest.NewRequest(http.MethodHead, agent+signing.DirectoryPath+"?a;b=%", nil))
	directory.ServeHTTP(post, httptest.NewRequest(http.MethodPost, agent+signing.DirectoryPath, nil))
	assert.Equal(t, http.StatusOK, head.Code)
	assert.NotEmpty(t, head.Header().Get("Signature"))
	assert.Zero(t, head.Body.Len())
	assert.Equal(t, http.StatusMethodNotAllowed, post.Code)
}

func TestBadDirectorySaysWhy(t *testing.T) {
	for want, directory := range map[string]http.Handler{
		"not an https URL":  signing.Directory("bot.example", newKey(t).Key),
		"no key to publish": signing.Directory(agent),
		"the key is empty":  signing.Directory(agent, nil),
	} {
		w := getDirectory(directory, agent)
		assert.Equal(t, http.StatusInternalServerError, w.Code)
		assert.Contains(t, w.Body.String(), want)
	}
}

func TestRotationRejectsNoRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		old, next := newKey(t), newKey(t)
		origin := newOrigin(t)
		verifier := &signing.Verifier{Base: origin}
		crawl := func(key testKey, d time.Duration) {
			for end := time.Now().Add(d); time.Now().Before(end); synctest.Sleep(47 * time.Second) {
				require.NoError(t, verifier.Verify(handSigned{}.request(key)).Err)
			}
		}

		origin.serve(signing.Directory(agent, old.Key))
		crawl(old, 90*time.Minute)
		origin.serve(signing.Directory(agent, old.Key, next.Key))
		crawl(old, time.Hour)
		crawl(next, time.Minute)
		origin.serve(signing.Directory(agent, next.Key))
		crawl(next, time.Hour)

		assert.EqualValues(t, 4, origin.fetches.Load(), "one fetch an hour")
		assert.ErrorIs(t, verifier.Verify(handSigned{}.request(old)).Err, signing.ErrUnknownKey)
	})
}
