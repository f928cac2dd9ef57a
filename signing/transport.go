package signing

import (
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/botiquette/botiquette/internal/canon"
	"github.com/botiquette/botiquette/internal/layer"
)

const (
	label = "sig1"
	// lifetimeSeconds is what Cloudflare suggests. A captured signature can be
	// used on the same host for this long.
	lifetimeSeconds = 60
	nonceSize       = 64
)

// Transport is an [http.RoundTripper] that signs each request. Every redirect
// hop gets a signature of its own, and signature headers that a request
// already has are dropped, so none reaches a host that it was not made for.
//
// A signature lasts a minute: put Transport below any layer that waits or retries.
// It is safe for concurrent use. Do not change or copy it after first use.
type Transport struct {
	// Base sends the signed request. Nil means [http.DefaultTransport].
	Base http.RoundTripper

	// Key signs. It may be nil when Merchant is set: requests to other hosts
	// then go unsigned.
	Key *Key

	// Agent is the https origin whose [Directory] publishes Key, such as
	// "https://bot.example". A loopback origin may be plain http. With
	// [FormDirectory] it may also be the URL of a key set at another path.
	Agent string

	// Form says how Agent is written. The zero value is [FormString].
	Form Form

	// Cover adds "@method" or "@path" to what is signed. With neither, a
	// signature holds for any request to its host until it expires.
	Cover []string

	// Merchant, if set, replaces the bot's signature on that merchant's host.
	Merchant *Merchant

	once       sync.Once
	agent      string // the value of Signature-Agent
	agentLine  string // its line of the signature base
	components string // what is covered, as Signature-Input lists it
	err        error
}

// Validate reports what is wrong with t's fields, which every request would
// otherwise fail with. It counts as a use of t.
func (t *Transport) Validate() error {
	t.once.Do(func() {
		if err := t.prepare(); err != nil {
			t.err = fmt.Errorf("signing: %w", err)
		}
	})
	return t.err
}

func (t *Transport) prepare() error {
	switch {
	case t.Merchant != nil && t.Merchant.secret == nil:
		return errEmptyMerchant
	case t.Key == nil && t.Merchant != nil:
		return nil
	case t.Key.empty():
		return errEmptyKey
	}
	keys, err := keySetURL(t.Agent)
	if err != nil {
		return err
	}

	covered := []string{`"@authority"`}
	for _, component := range slices.Compact(slices.Sorted(slices.Values(t.Cover))) {
		if component != "@method" && component != "@path" {
			return fmt.Errorf("cannot cover %q; use @method or @path", component)
		}
		covered = append(covered, `"`+component+`"`)
	}

	origin := canon.Origin(keys)
	if t.Form != FormDirectory && keys.RequestURI() != DirectoryPath {
		return fmt.Errorf("the signature agent has a path or query, which only the directory form can send; use %s", origin)
	}
	switch t.Form {
	case "", FormString:
		t.agent = fmt.Sprintf("%q", origin)
		covered = append(covered, `"signature-agent"`)
	case FormDictionary:
		t.agent = fmt.Sprintf("%s=%q", label, origin)
		covered = append(covered, `"signature-agent";key="`+label+`"`)
	case FormDirectory:
		t.agent = fmt.Sprintf("%s=%q", label, keys)
		covered = append(covered, `"signature-agent";key="`+label+`"`)
	default:
		return fmt.Errorf("there is no form %q; use string, dictionary or directory", t.Form)
	}
	t.components = "(" + strings.Join(covered, " ") + ")"
	t.agentLine = covered[len(covered)-1] + ": " + strings.TrimPrefix(t.agent, label+"=")
	return nil
}

// RoundTrip sends a signed copy of req.
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := t.Validate(); err != nil {
		return layer.Reject(req, err)
	}
	out, err := unsignedCopy(req)
	if err != nil {
		return layer.Reject(req, fmt.Errorf("signing: %w", err))
	}
	if t.Merchant.covers(out) {
		if err := t.Merchant.sign(out.Header); err != nil {
			return layer.Reject(req, err)
		}
		resp, err := layer.Base(t.Base).RoundTrip(out)
		if resp != nil {
			// Replies get logged, and the copy holds the merchant's secret.
			resp.Request = req
		}
		return resp, err
	}
	if t.Key != nil {
		t.sign(out)
	}
	return layer.Base(t.Base).RoundTrip(out)
}

// CloseIdleConnections closes the idle connections of the base transport.
func (t *Transport) CloseIdleConnections() { layer.CloseIdle(t.Base) }

// unsignedCopy returns a copy of req with no signature headers, whose Host is
// the canonical authority: what is signed has to be what goes on the wire.
func unsignedCopy(req *http.Request) (*http.Request, error) {
	if req.URL == nil {
		return nil, errors.New("the request has no URL")
	}
	// net/http leaves Host empty on redirect hops.
	authority, err := canon.Authority(req.URL.Scheme, cmp.Or(req.Host, req.URL.Host))
	if err != nil {
		return nil, err
	}
	out := *req
	out.Host = authority
	out.Header = make(http.Header, len(req.Header)+3)
	for name, values := range req.Header {
		if !strings.EqualFold(name, headerSignature) && !strings.EqualFold(name, headerInput) && !strings.EqualFold(name, headerAgent) {
			out.Header[name] = slices.Clip(values)
		}
	}
	return &out, nil
}

// sign writes the signature base (RFC 9421, section 2.5) itself. Its shape is
// fixed, and httpsign would add a third of the cost of Ed25519 to find that out anew.
func (t *Transport) sign(req *http.Request) {
	var nonce [nonceSize]byte
	rand.Read(nonce[:])
	now := time.Now().Unix()
	params := fmt.Sprintf(`%s;created=%d;expires=%d;nonce="%s";alg="ed25519";tag="%s";keyid="%s"`,
		t.components, now, now+lifetimeSeconds, base64.StdEncoding.EncodeToString(nonce[:]), requestTag, t.Key.id)

	base := `"@authority": ` + req.Host + "\n"
	if slices.Contains(t.Cover, "@method") {
		base += `"@method": ` + cmp.Or(req.Method, http.MethodGet) + "\n"
	}
	if slices.Contains(t.Cover, "@path") {
		base += `"@path": ` + cmp.Or(req.URL.EscapedPath(), "/") + "\n"
	}
	signature := ed25519.Sign(t.Key.private(), []byte(base+t.agentLine+"\n"+`"@signature-params": `+params))

	req.Header.Set(headerAgent, t.agent)
	req.Header.Set(headerInput, label+"="+params)
	req.Header.Set(headerSignature, label+"=:"+base64.StdEncoding.EncodeToString(signature)+":")
}
