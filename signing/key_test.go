package signing_test

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/botiquette/botiquette/internal/need"
	"github.com/botiquette/botiquette/signing"
)

func TestSavedKeyIsPrivateAndLoadsAgain(t *testing.T) {
	key, err := signing.GenerateKey()
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "bot.key")
	require.NoError(t, key.Save(path))

	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o600), info.Mode().Perm())
	loaded, err := signing.LoadKey(path)
	require.NoError(t, err)
	assert.Equal(t, key.ID(), loaded.ID())
}

func TestSaveReplacesNothing(t *testing.T) {
	key, path := newKey(t), writeFile(t, "precious")
	require.ErrorIs(t, key.Save(path), fs.ErrExist)
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "precious", string(content))

	require.NoError(t, os.Symlink(path+".target", path+".link"))
	require.ErrorIs(t, key.Save(path+".link"), fs.ErrExist)
	assert.NoFileExists(t, path+".target")

	require.ErrorContains(t, new(signing.Key).Save(path+".empty"), "the key is empty")
	assert.NoFileExists(t, path+".empty")
}

func TestKeysTravelToAndFromOpenSSL(t *testing.T) {
	openssl := need.Program(t, "apt-get install openssl", "openssl")
	dir := t.TempDir()
	run := func(args ...string) []byte {
		cmd := exec.CommandContext(t.Context(), openssl, args...)
		cmd.Dir = dir
		out, err := cmd.Output()
		require.NoError(t, err)
		return out
	}
	// -text adds a dump of the key after the block.
	key, err := signing.ParseKey(run("genpkey", "-algorithm", "ed25519", "-text"))
	require.NoError(t, err)
	require.NoError(t, key.Save(filepath.Join(dir, "bot.key")))
	assert.True(t, bytes.HasSuffix(run("pkey", "-in", "bot.key", "-pubout", "-outform", "DER"), key.Public()))
}

func TestKeyIDIsTheThumbprintOfRFC8037(t *testing.T) {
	key, err := signing.ParseKey([]byte(`{"kty":"OKP","crv":"Ed25519","d":"nWGxne_9WmC6hEr0kuwsxERJxWl7MmkZcDusAxyuf2A"}`))
	require.NoError(t, err)
	assert.Equal(t, "kPrK_qmxVWaYVA9wwBF6Iuo3vVzz7TxHCTwXBygrS4k", key.ID())
}

func utf16(t testing.TB, s string) string {
	encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
	require.NoError(t, err)
	return encoded
}

func TestKeyFilesAsPeopleSaveThem(t *testing.T) {
	key := newKey(t)
	pem, jwk := pkcs8(t, key.private), key.jwk(`,"d":"`+key.d()+`"`)
	for name, content := range map[string]string{
		"PEM":                 pem,
		"CRLF":                strings.ReplaceAll(pem, "\n", "\r\n"),
		"CR":                  strings.ReplaceAll(pem, "\n", "\r"),
		"BOM":                 "\ufeff" + pem,
		"UTF-16":              utf16(t, pem),
		"indented":            "\n\n  " + strings.ReplaceAll(pem, "\n", "\n  "),
		"one line":            strings.ReplaceAll(pem, "\n", " "),
		"escaped line breaks": `"` + strings.ReplaceAll(pem, "\n", `\n`) + `"`,
		"after a public key":  "-----BEGIN PUBLIC KEY-----\nAAAA\n-----END PUBLIC KEY-----\n" + pem,
		"at the size limit":   pem + strings.Repeat("\n", 64<<10-len(pem)),
		"JWK":                 jwk,
		"JWK in UTF-16":       utf16(t, jwk+"\r\n"),
		"JWK with extras":     key.jwk(`,"kid":"mine","alg":"EdDSA","key_ops":["sign"],"d":"` + key.d() + `"`),
		"JWK set":             `{"keys":[` + jwk + `]}`,
		"JWK in plain base64": key.jwk(`,"d":"` + base64.StdEncoding.EncodeToString(key.private.Seed()) + `"`),
	} {
		got, err := signing.LoadKey(writeFile(t, content))
		if assert.NoError(t, err, name) {
			assert.Equal(t, key.ID(), got.ID(), name)
		}
	}
}

func TestBadKeyNamesCauseAndFix(t *testing.T) {
	key, other := newKey(t), newKey(t)
	pem := pkcs8(t, key.private)
	body := strings.Split(pem, "\n")[1]
	p256, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	d := ",\n" + `"d":"` + key.d() + `"`

	for content, want := range map[string]string{
		" \n":                  "it is empty; make one with: openssl genpkey",
		body:                   "line 1: this is neither PEM",
		"ssh-ed25519 AAAA bot": "line 1: this is an SSH public key",
		pem + strings.Repeat("\n", 64<<10-len(pem)+1):           "over 64 KiB",
		strings.ReplaceAll(pem, "PRIVATE", "PUBLIC"):            "line 1: this is a PUBLIC KEY, not a PRIVATE KEY; use the private",
		strings.ReplaceAll(pem, "PRIVATE", "ENCRYPTED PRIVATE"): "line 1: the key is encrypted; decrypt it with: openssl pkey",
		strings.ReplaceAll(pem, "PRIVATE", "OPENSSH PRIVATE"):   "line 1: OPENSSH PRIVATE KEY is not an Ed25519 key in PKCS#8; make one",
		"\n" + strings.Replace(pem, "KEY-----", "KEY---", 1):    "line 2: the BEGIN line is damaged",
		pem[:len(pem)-30]: "line 1: the key that starts here has no -----END",
		strings.Replace(pem, body, body[:40]+"*"+body[41:], 1): "line 2: the key is not valid base64; copy",
		strings.Replace(pem, body, body[:60], 1):               "line 2: the key is damaged",
		pem + pkcs8(t, other.private):                          "line 4: a second private key starts here; keep",
		pkcs8(t, p256):                                         "line 2: this is an ECDSA key, and only Ed25519 will do; make one",
		key.jwk(""):                                            `line 1: the JWK has no "d", so it is a public key; use`,
		"// the bot\n" + key.jwk(d):                            "line 1: the JWK is not valid JSON; look for a comment",
		other.jwk(d):                                           `line 1: "x" is not the public half of "d"`,
		key.jwk(d[:len(d)-5] + `"`):                            `line 2: "d" is not 32 bytes`,
		key.jwk(d + ",\n"):                                     "the JWK is not valid JSON",
		key.jwk(",\n\n" + `"d":` + key.d()):                    "line 3: ",
		key.jwk(",\n" + `"d":["` + key.d() + `"]`):             "line 2: a value has the wrong type",
		strings.Replace(key.jwk(d), "Ed25519", "X25519", 1):    `line 1: "crv" is not "Ed25519"; make one`,
		strings.Replace(key.jwk(d), "OKP", "RSA", 1):           `line 1: "kty" is not "OKP"`,
		`{"keys":[` + key.jwk(d) + "," + key.jwk(d) + "]}":     "line 1: the set holds 2 keys; keep",
	} {
		path := writeFile(t, content)
		_, err := signing.LoadKey(path)
		if assert.ErrorContains(t, err, want) {
			assert.ErrorContains(t, err, path)
			assert.NotContains(t, err.Error(), body[24:36])
			assert.NotContains(t, err.Error(), key.d()[:12])
		}
	}

	_, err = signing.LoadKey(filepath.Join(t.TempDir(), "missing.key"))
	assert.ErrorIs(t, err, fs.ErrNotExist)
	for _, content := range []string{pem, body, key.jwk(d), base64.StdEncoding.EncodeToString([]byte(pem))} {
		_, err = signing.LoadKey(content)
		assert.EqualError(t, err, "signing: load key: got a key where its file name belongs; give the name, or use ParseKey")
	}
}

// printed returns v as every common printer shows it, alone and inside other values.
func printed[T any](v *T) string {
	type exported struct {
		Pointer *T
		Value   any
	}
	type hidden struct {
		pointer *T
		value   any
	}
	var out bytes.Buffer
	for _, value := range []any{v, *v, exported{v, *v}, &exported{v, *v}, hidden{v, *v}, &hidden{v, *v}, []*T{v}, map[string]any{"": *v}} {
		for _, verb := range "vsqdxXcUbotefgpw" {
			for _, flag := range []string{"", "+", "#"} {
				out.WriteString(fmt.Errorf("%"+flag+string(verb)+"\n", value).Error())
			}
		}
		slog.New(slog.NewTextHandler(&out, nil)).Info("", "value", value)
		slog.New(slog.NewJSONHandler(&out, nil)).Info("", "value", value)
		encoded, err := json.Marshal(value)
		fmt.Fprintln(&out, string(encoded), err)
	}
	return out.String()
}

func TestSecretsAreNeverPrinted(t *testing.T) {
	key := newKey(t)
	m := newPaste(t, "shop.example", time.Hour)
	merchant, err := signing.ParseMerchant("shop.example", m.headers())
	require.NoError(t, err)
	transport := &signing.Transport{Key: key.Key, Agent: agent, Merchant: merchant}
	require.NoError(t, transport.Validate())

	all := printed(key.Key) + printed(merchant) + printed(&transport) + printed(new(signing.Directory(agent, key.Key)))
	assert.Contains(t, all, key.ID())
	assert.Contains(t, all, "merchant signature for shop.example")
	for _, secret := range [][]byte{key.private.Seed()[:9], []byte(m.signature[6:24])} {
		for _, spelling := range []string{
			string(secret),
			hex.EncodeToString(secret),
			base64.StdEncoding.EncodeToString(secret),
			base64.URLEncoding.EncodeToString(secret),
			strings.Trim(fmt.Sprintf("%d", secret), "[]"),
			strings.TrimPrefix(strings.TrimSuffix(fmt.Sprintf("%#v", secret), "}"), "[]byte{"),
		} {
			assert.False(t, strings.Contains(all, spelling), "a secret was printed as %q", spelling)
		}
	}
}

func FuzzParseKey(f *testing.F) {
	key := newKey(f)
	f.Add(pkcs8(f, key.private))
	f.Add(utf16(f, pkcs8(f, key.private)))
	f.Add(`{"keys":[` + key.jwk(`,"d":"`+key.d()+`"`) + `]}`)
	f.Fuzz(func(t *testing.T, data string) {
		if key, err := signing.ParseKey([]byte(data)); err == nil {
			require.Len(t, key.ID(), 43)
		} else {
			require.Less(t, len(err.Error()), 300)
		}
	})
}
