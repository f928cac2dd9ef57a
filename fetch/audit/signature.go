package audit

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/dunglas/httpsfv"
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

// A signature is remembered by its nonce until it expires.
type signature struct{ host string }

func (a *Auditor) judgeSignature(r *request) {
	var err error
	switch {
	case r.Header.Get("Signature-Agent") == merchantAgent:
		err = a.checkMerchant(r)
	case a.policy.SignatureAgent == "":
	case r.Header == nil:
		a.doubts[doubtSignature]++
	default:
		err = a.checkSignature(r)
	}
	if err != nil {
		a.breach(r, Signature, "%v", err)
	}
}

func (a *Auditor) checkMerchant(r *request) error {
	s := a.signatures.at(r.Header.Get("Signature"), r.Time, maxNonceLife)
	if s.host == "" {
		s.host = r.url.Host
	}
	if s.host != r.url.Host {
		return fmt.Errorf("the merchant's signature for %s went to another host", s.host)
	}
	return nil
}

func (a *Auditor) checkSignature(r *request) error {
	var input httpsfv.InnerList
	var value []byte
	t, usual := usualTerms(r.Header)
	if !usual || len(a.opts.Keys) > 0 {
		var err error
		if input, value, err = firstSignature(r.Header); err != nil {
			return err
		}
		t = termsOf(input)
	}
	if agent := r.Header.Get("Signature-Agent"); !namesAgent(agent, a.policy.SignatureAgent) {
		return fmt.Errorf("the Signature-Agent is %s, not %s", agent, a.policy.SignatureAgent)
	}

	created, expires := time.Unix(t.created, 0), time.Unix(t.expires, 0)
	skew := a.opts.Tolerance
	if r.Precision > 0 {
		skew += clockSkew
	}
	if r.Time.Add(skew).Before(created) || r.Time.Add(-skew).After(expires) {
		return fmt.Errorf("the signature holds from %s to %s only", created.UTC().Format(time.RFC3339), expires.UTC().Format(time.RFC3339))
	}

	if t.nonce == "" {
		return errors.New("the signature has no nonce")
	}
	// The copies keep the ledger from holding on to the whole log line.
	s := a.signatures.at(strings.Clone(t.nonce), r.Time, min(expires.Sub(r.Time), maxNonceLife)+skew)
	if s.host != "" {
		return fmt.Errorf("the signature's nonce was already sent to %s", s.host)
	}
	s.host = strings.Clone(r.url.Host)

	if len(a.opts.Keys) == 0 {
		a.doubts[doubtKeys]++
		return nil
	}
	base, err := signatureBase(r, input)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(a.opts.Keys, func(key ed25519.PublicKey) bool {
		return len(key) == ed25519.PublicKeySize && ed25519.Verify(key, base, value)
	}) {
		return errors.New("the signature does not verify with the bot's keys")
	}
	return nil
}

// firstSignature returns the request's Web Bot Auth signature and its input.
func firstSignature(h http.Header) (input httpsfv.InnerList, value []byte, err error) {
	if h.Get("Signature") == "" {
		return input, nil, errors.New("the request is not signed")
	}
	inputs, err1 := httpsfv.UnmarshalDictionary(h.Values("Signature-Input"))
	values, err2 := httpsfv.UnmarshalDictionary(h.Values("Signature"))
	if err := errors.Join(err1, err2); err != nil {
		return input, nil, fmt.Errorf("the signature is malformed: %w", err)
	}
	for _, label := range inputs.Names() {
		in, _ := inputs.Get(label)
		sig, _ := values.Get(label)
		input, isList := in.(httpsfv.InnerList)
		item, _ := sig.(httpsfv.Item)
		if value, ok := item.Value.([]byte); ok && isList && param[string](input.Params, "tag") == "web-bot-auth" {
			return input, value, nil
		}
	}
	return input, nil, errors.New("no signature has the tag web-bot-auth")
}

func param[T any](params *httpsfv.Params, name string) T {
	v, _ := params.Get(name)
	t, _ := v.(T)
	return t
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

// signatureBase rebuilds what was signed (RFC 9421, section 2.5) from the
// request as it arrived.
func signatureBase(r *request, input httpsfv.InnerList) ([]byte, error) {
	var base []byte
	var bound bool
	for _, component := range input.Items {
		name, _ := component.Value.(string)
		value := strings.Join(r.Header.Values(name), ", ")
		switch key := param[string](component.Params, "key"); {
		case name == "@authority":
			value, bound = r.url.Host, true
		case name == "@method":
			value = r.Method
		case name == "@path":
			value, _, _ = strings.Cut(r.Target, "?")
		case key != "":
			value = member(value, key)
		}
		id, err := httpsfv.Marshal(component)
		if err != nil {
			return nil, err
		}
		base = fmt.Appendf(base, "%s: %s\n", id, value)
	}
	if !bound {
		return nil, errors.New("the signature does not cover @authority")
	}
	params, err := httpsfv.Marshal(input)
	return fmt.Appendf(base, `"@signature-params": %s`, params), err
}

// member returns one value of a dictionary header, or "".
func member(header, key string) string {
	dict, err := httpsfv.UnmarshalDictionary([]string{header})
	if err != nil {
		return ""
	}
	m, _ := dict.Get(key)
	item, ok := m.(httpsfv.Item)
	if !ok {
		return ""
	}
	value, _ := httpsfv.Marshal(item) // it was just parsed
	return value
}
