package publish

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"slices"

	"github.com/lestrrat-go/jwx/v4/jwk"
	"golang.org/x/net/html"

	"github.com/botiquette/botiquette/fetch/policy"
	"github.com/botiquette/botiquette/robots/page/htmltoken"
)

// maxPublished bounds each file that [Read] fetches.
const maxPublished = 4 << 20

// Published is what [Read] found.
type Published struct {
	// Policy also holds, in Egress, any further addresses of the IP list.
	Policy policy.Policy
	Keys   []ed25519.PublicKey
	// Missing says which of the keys and the IP list could not be read, and why.
	Missing []error
}

// Read fetches what a bot publishes, given the address of its page, its card or
// its policy. The bot's operator chooses the further addresses, so client
// should keep off private networks, as that of a fetch.Bot does.
func Read(ctx context.Context, client *http.Client, address string) (*Published, error) {
	get := func(address string) ([]byte, *url.URL, error) { return download(ctx, client, address) }
	body, at, err := get(address)
	if err != nil {
		return nil, fmt.Errorf("publish: %w", err)
	}
	if link := policyLink(body); link != "" {
		if at, err = at.Parse(link); err == nil {
			body, at, err = get(at.String())
		}
		if err != nil {
			return nil, fmt.Errorf("publish: %s leads to no policy that a program can read: %w", address, err)
		}
	}
	found := new(Published)
	if found.Policy, err = policy.Parse(body); err != nil {
		return nil, fmt.Errorf("publish: %s holds no valid policy: %w", at, err)
	}
	b, err := newBot(found.Policy)
	if err != nil {
		return nil, err
	}

	also := func(what string, u *url.URL, read func([]byte) error) {
		body, _, err := get(u.String())
		if err == nil {
			err = read(body)
		}
		if err != nil {
			found.Missing = append(found.Missing, fmt.Errorf("%s could not be read: %w", what, err))
		}
	}
	if b.keys != nil {
		also("the keys", b.keys, found.addKeys)
	}
	if len(b.Egress) > 0 {
		also("the IP list", at.ResolveReference(&url.URL{Path: IPListName}), found.addAddresses)
	}
	return found, ctx.Err()
}

// download returns a file, and its address after any redirects.
func download(ctx context.Context, client *http.Client, address string) ([]byte, *url.URL, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, nil, err
	}
	resp, err := client.Do(req)
	if err != nil {
		return nil, nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, nil, fmt.Errorf("%s answered %d", address, resp.StatusCode)
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, resp.Body, maxPublished))
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", address, err)
	}
	return body, resp.Request.URL, nil
}

// policyLink returns where a page or a card says that the policy is, or "" for a
// policy. A page that does not say has it beside itself.
func policyLink(body []byte) string {
	var card agentCard
	if json.Unmarshal(body, &card) == nil {
		return card.Policy
	}
	if _, err := policy.Parse(body); err == nil {
		return ""
	}
	for tokens := htmltoken.New(bytes.NewReader(body)); tokens.Next() != html.ErrorToken; {
		attrs := tokens.Token().Attr
		href := slices.IndexFunc(attrs, func(a html.Attribute) bool { return a.Key == "href" })
		if href >= 0 && slices.Contains(attrs, html.Attribute{Key: "rel", Val: policyRel}) {
			return attrs[href].Val
		}
	}
	return PolicyName
}

func (p *Published) addKeys(body []byte) error {
	set, err := jwk.Parse(body, jwk.WithIgnoreParseError(true))
	if err != nil {
		return err
	}
	for _, key := range set.All() {
		if public, err := jwk.Export[ed25519.PublicKey](key); err == nil {
			p.Keys = append(p.Keys, public)
		}
	}
	if len(p.Keys) == 0 {
		return errors.New("the directory has no public Ed25519 key")
	}
	return nil
}

func (p *Published) addAddresses(body []byte) error {
	var list ipList
	if err := json.Unmarshal(body, &list); err != nil {
		return err
	}
	wider, _ := p.Policy.Resolve() // a copy, of a policy that is valid
	for _, entry := range list.Prefixes {
		prefix, err := netip.ParsePrefix(entry.IPv4 + entry.IPv6)
		if err != nil {
			return err
		}
		wider.Egress[entry.Region] = append(wider.Egress[entry.Region], prefix.Masked())
	}
	wider, err := wider.Resolve()
	if err == nil {
		p.Policy = wider
	}
	return err
}
