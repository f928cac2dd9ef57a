package signing

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strings"
)

// maxKeyFile is far above any key file: an Ed25519 key takes 119 bytes, and a
// large RSA key, which deserves its own message, about 13 KiB.
const maxKeyFile = 64 << 10

const (
	pemPrivate = "PRIVATE KEY"
	makeKey    = "make one with: openssl genpkey -algorithm ed25519 -out bot.key"
)

// LoadKey reads a key from a file in either format of [ParseKey].
func LoadKey(path string) (*Key, error) {
	data, err := readKeyFile(path)
	switch {
	case err != nil && looksLikeKey.MatchString(path):
		// The usual error would quote the path.
		return nil, errors.New("signing: load key: got a key where its file name belongs; give the name, or use ParseKey")
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("signing: load key: %w; check the name, or %s", err, makeKey)
	case err != nil:
		return nil, fmt.Errorf("signing: load key: %w", err)
	}
	key, err := parseKey(data)
	if err != nil {
		return nil, fmt.Errorf("signing: key file %s: %w", path, err)
	}
	return key, nil
}

// looksLikeKey matches PEM, a private JWK, and the base64 that starts every
// Ed25519 key in PKCS#8 or every PEM file.
var looksLikeKey = regexp.MustCompile(`-----BEGIN|"d"\s*:|MC4CAQAwBQYDK2Vw|LS0tLS1CRUdJT`)

func readKeyFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // the file is only read
	return io.ReadAll(io.LimitReader(f, maxKeyFile+1))
}

// ParseKey reads one Ed25519 private key, as PKCS#8 PEM (which openssl genpkey
// and [Key.Save] write) or as a JWK. An error names the cause and the fix, and
// never quotes data.
func ParseKey(data []byte) (*Key, error) {
	key, err := parseKey(data)
	if err != nil {
		return nil, fmt.Errorf("signing: key: %w", err)
	}
	return key, nil
}

func parseKey(data []byte) (*Key, error) {
	if len(data) > maxKeyFile {
		return nil, fmt.Errorf("it is over %d KiB, too large for a key; check that it is the right file", maxKeyFile>>10)
	}
	text := decodeText(string(data))
	switch start := strings.TrimSpace(text); {
	case start == "":
		return nil, errors.New("it is empty; " + makeKey)
	case strings.Contains(text, "-----BEGIN"):
		return parsePEM(text)
	case start[0] == '{', strings.Contains(text, `"kty"`):
		return parseJWK(text)
	case strings.HasPrefix(start, "ssh-"):
		return nil, errors.New("line 1: this is an SSH public key; a bot needs a private key of its own: " + makeKey)
	}
	return nil, errors.New("line 1: this is neither PEM (-----BEGIN PRIVATE KEY-----) nor a JWK; " +
		"convert a DER key with: openssl pkey -inform DER -in FILE -out bot.key, or " + makeKey)
}

// encoding/pem skips a damaged block without a word, and takes none that was
// indented or put on one line, as keys in YAML and in the environment are.
var (
	pemBlock  = regexp.MustCompile(`(?s)-----BEGIN ([A-Z0-9 ]{1,40})-----(.*?)(-----END [A-Z0-9 ]+-----|\z)`)
	pemFiller = regexp.MustCompile(`[\s\p{Zs}]|\\[nr]`)
)

func parsePEM(text string) (*Key, error) {
	var key *Key
	problem := fmt.Errorf("line %d: the BEGIN line is damaged; it must read -----BEGIN PRIVATE KEY-----",
		lineAt(text, strings.Index(text, "-----BEGIN")))
	for _, at := range pemBlock.FindAllStringSubmatchIndex(text, -1) {
		kind, body, end := text[at[2]:at[3]], text[at[4]:at[5]], text[at[6]:at[7]]
		var err error
		switch {
		case !strings.HasSuffix(kind, pemPrivate):
			// A public key or a certificate may stand beside the private key.
			problem = fmt.Errorf("line %d: this is a %s, not a PRIVATE KEY; use the private key's file", lineAt(text, at[0]), kind)
			continue
		case key != nil:
			err = errors.New("a second private key starts here; keep each key in a file of its own")
		case kind == "ENCRYPTED "+pemPrivate:
			err = errors.New("the key is encrypted; decrypt it with: openssl pkey -in FILE -out bot.key")
		case kind != pemPrivate:
			err = fmt.Errorf("%s is not an Ed25519 key in PKCS#8; %s", kind, makeKey)
		case end == "":
			err = errors.New("the key that starts here has no -----END PRIVATE KEY----- line; copy the whole file again")
		default:
			key, err = parsePKCS8(body)
			at[0] = at[5] - len(strings.TrimLeft(body, " \t\r\n"))
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", lineAt(text, at[0]), err)
		}
	}
	if key == nil {
		return nil, problem
	}
	return key, nil
}

func parsePKCS8(body string) (*Key, error) {
	der, err := base64.StdEncoding.DecodeString(pemFiller.ReplaceAllString(body, ""))
	if err != nil {
		return nil, errors.New("the key is not valid base64; copy the file again")
	}
	parsed, err := x509.ParsePKCS8PrivateKey(der)
	if err != nil {
		return nil, errors.New("the key is damaged or of an unknown type; copy the file again, or " + makeKey)
	}
	private, ok := parsed.(ed25519.PrivateKey)
	if !ok {
		family, _, _ := strings.Cut(fmt.Sprintf("%T", parsed)[1:], ".")
		return nil, fmt.Errorf("this is an %s key, and only Ed25519 will do; %s", strings.ToUpper(family), makeKey)
	}
	return newKey(private), nil
}

func parseJWK(text string) (*Key, error) {
	type privateJWK struct {
		Type  string `json:"kty"`
		Curve string `json:"crv"`
		X     string `json:"x"`
		D     string `json:"d"`
	}
	var file struct {
		privateJWK
		Keys []privateJWK `json:"keys"`
	}
	// The decoder's own messages quote the input.
	if err := json.Unmarshal([]byte(text), &file, json.MatchCaseInsensitiveNames(true)); err != nil {
		if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			return nil, fmt.Errorf("line %d: the JWK is not valid JSON; look for a comment, a stray or missing comma or quote, or a repeated name", lineAt(text, int(e.ByteOffset)))
		}
		var offset int64
		if e, ok := errors.AsType[*json.SemanticError](err); ok {
			offset = e.ByteOffset
		}
		return nil, fmt.Errorf(`line %d: a value has the wrong type; "kty", "crv", "x" and "d" are strings, and "keys" is a list`, lineAt(text, int(offset)))
	}
	fault := func(member, problem string) (*Key, error) {
		at := strings.Index(text, `"`+member+`"`)
		if at < 0 {
			at = max(strings.IndexByte(text, '{'), 0)
		}
		return nil, fmt.Errorf("line %d: %s", lineAt(text, at), problem)
	}

	k := file.privateJWK
	if file.Keys != nil {
		if len(file.Keys) != 1 {
			return fault("keys", fmt.Sprintf("the set holds %d keys; keep each key in a file of its own", len(file.Keys)))
		}
		k = file.Keys[0]
	}
	seed, ok := decodeKeyBytes(k.D)
	switch {
	case !strings.EqualFold(k.Type, "OKP"):
		return fault("kty", `"kty" is not "OKP", as it is in an Ed25519 key; correct it, or `+makeKey)
	case !strings.EqualFold(k.Curve, "Ed25519"):
		return fault("crv", `"crv" is not "Ed25519"; `+makeKey)
	case k.D == "":
		return fault("d", `the JWK has no "d", so it is a public key; use the private key's file`)
	case !ok:
		return fault("d", `"d" is not 32 bytes in base64url; copy the key again`)
	}
	key := newKey(ed25519.NewKeyFromSeed(seed))
	if x, _ := decodeKeyBytes(k.X); k.X != "" && !key.public.Equal(ed25519.PublicKey(x)) {
		return fault("x", `"x" is not the public half of "d", so one of them is damaged; copy the key again`)
	}
	return key, nil
}

var toBase64URL = strings.NewReplacer("+", "-", "/", "_", "=", "")

// decodeKeyBytes decodes the "x" or "d" of an Ed25519 JWK. Hand-made ones are
// often in padded standard base64, which cannot be misread.
func decodeKeyBytes(s string) ([]byte, bool) {
	b, err := base64.RawURLEncoding.DecodeString(toBase64URL.Replace(s))
	return b, err == nil && len(b) == ed25519.SeedSize
}
