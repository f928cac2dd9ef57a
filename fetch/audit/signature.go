package audit

import (
	"crypto"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/lestrrat-go/jwx/v4/jwk"
	"github.com/yaronf/httpsign"
)

const (
	// merchantAgent issues the signatures that merchants give to crawlers. One
	// such signature goes with every request to its store.
	merchantAgent = `"https://shopify.com"`

	// clockSkew is how far a real site's clock may be from the bot's.
	clockSkew = 5 * time.Minute
	// maxNonceLife bounds how long a nonce is remembered.
	maxNonceLife = 24 * time.Hour
)

// A signature is remembered until it expires, by its nonce if it has one.
type signature struct{ host string }

func (a *Auditor) judgeSignature(r *request) {
	var err error
	switch {
	case r.hidesSignature:
		a.unseen.signature += count(a.policy.SignatureAgent != "")
	case r.sent.agent == merchantAgent:
		a.unseen.keys++
		err = a.checkMerchant(r)
	case a.policy.SignatureAgent == "":
	default:
		err = a.checkSignature(r)
	}
	if err != nil {
		a.breach(r, Signature, "%v", err)
	}
}

func (a *Auditor) checkMerchant(r *request) error {
	s := a.signatures.at(hashOf(r.sent.signature), r.Time, maxNonceLife)
	if s.host == "" {
		s.host = r.url.Host
	}
	if s.host != r.url.Host {
		return fmt.Errorf("the merchant's signature for %s went to another host", s.host)
	}
	return nil
}

func (a *Auditor) checkSignature(r *request) error {
	in, err := a.inputs.read(r.sent)
	if err != nil {
		return err
	}
	if agent := r.sent.agent; !namesAgent(agent, a.policy.SignatureAgent) {
		return fmt.Errorf("the Signature-Agent is %s, not %s", agent, a.policy.SignatureAgent)
	}

	created, expires := time.Unix(in.created, 0), time.Unix(in.expires, 0)
	skew := a.opts.Tolerance
	if r.Precision > 0 {
		skew += clockSkew
	}
	if r.Time.Add(skew).Before(created) || r.Time.Add(-skew).After(expires) {
		return fmt.Errorf("the signature holds from %s to %s only", created.UTC().Format(time.RFC3339), expires.UTC().Format(time.RFC3339))
	}

	if in.nonce == "" {
		return errors.New("the signature has no nonce")
	}
	s := a.signatures.at(hashOf(in.nonce), r.Time, min(expires.Sub(r.Time), maxNonceLife)+skew)
	if s.host != "" {
		return fmt.Errorf("the signature's nonce was already sent to %s", s.host)
	}
	s.host = strings.Clone(r.url.Host) // not to hold on to the whole log line

	if len(a.opts.Keys) == 0 {
		a.unseen.keys++
		return nil
	}
	return a.verify(r, in)
}

// verify checks a signature against the bot's keys.
func (a *Auditor) verify(r *request, in input) error {
	if !in.covers("@authority") {
		return errors.New("the signature does not cover @authority")
	}
	// The query is left out, since httpsign fails on one such as "a;b".
	u := new(url.URL)
	u.RawPath, _, _ = strings.Cut(r.Target, "?")
	u.Path, _ = url.PathUnescape(u.RawPath)
	if in.covers("@path") && u.EscapedPath() != u.RawPath {
		// httpsign would escape the path, which was signed as it was sent.
		a.unseen.keys++
		return nil
	}
	req := &http.Request{Method: r.Method, Host: r.url.Host, URL: u, Header: r.header()}
	// The times were compared with the log's, and httpsign would use the clock.
	config := httpsign.NewVerifyConfig().SetVerifyCreated(false).SetRejectExpired(false)
	for _, key := range a.opts.Keys {
		verifier, err := httpsign.NewEd25519Verifier(key, config, httpsign.Fields{})
		if err == nil && len(key) == ed25519.PublicKeySize && httpsign.VerifyRequest(in.label, *verifier, req) == nil {
			return nil
		}
	}
	if !a.opts.Whole && !slices.ContainsFunc(a.opts.Keys, func(key ed25519.PublicKey) bool { return thumbprint(key) == in.keyID }) {
		a.suspect(r, doubtUnknownKey)
		return nil
	}
	if r.rewritten {
		a.suspect(r, doubtRewritten)
		return nil
	}
	return errors.New("the signature does not verify with the bot's keys")
}

// thumbprint returns the ID by which a signature names a key.
func thumbprint(public ed25519.PublicKey) string {
	key, err := jwk.Import[jwk.Key](public)
	if err != nil {
		return ""
	}
	sum, _ := key.Thumbprint(crypto.SHA256) // it fails only for a key that Import refuses
	return base64.RawURLEncoding.EncodeToString(sum)
}

// namesAgent reports whether a Signature-Agent header, in any form, is at the agent's host.
func namesAgent(header, agent string) bool {
	_, rest, _ := strings.Cut(header, `"`)
	sent, _, _ := strings.Cut(rest, `"`)
	if sent == agent {
		return true
	}
	got, err1 := url.Parse(sent)
	want, err2 := url.Parse(agent)
	return err1 == nil && err2 == nil && strings.EqualFold(got.Hostname(), want.Hostname())
}
