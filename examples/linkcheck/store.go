package main

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/botiquette/botiquette/examples/linkcheck/internal/crawl"
	"github.com/botiquette/botiquette/internal/cli"
	"github.com/botiquette/botiquette/signing"
)

// signatureVariable holds a merchant's signature itself. No flag does, since
// other users of a machine can read command lines.
const signatureVariable = "LINKCHECK_MERCHANT_SIGNATURE"

// storeFlags are what scan and enrol have in common.
type storeFlags struct {
	Store             string   `arg:"" help:"The store's address, such as shop.example."`
	Domain            []string `placeholder:"HOST" help:"Another domain of the same store. Repeat for more."`
	MaxPages          int      `default:"10000" help:"Stop after requesting this many addresses."`
	MaxVariants       int      `default:"50" help:"Check this many kinds of query for one path."`
	MerchantSignature string   `placeholder:"FILE" help:"The store's Shopify crawler-access signature. Default: the text in LINKCHECK_MERCHANT_SIGNATURE."`
}

// settings say how to scan one store. They are stored when it is enrolled.
type settings struct {
	URL         string   `json:"url"`
	Domains     []string `json:"domains"`
	MaxPages    int      `json:"max_pages"`
	MaxVariants int      `json:"max_variants"`
	Signature   string   `json:"signature"`
}

func (f storeFlags) settings() (settings, error) {
	s := settings{f.Store, f.Domain, f.MaxPages, f.MaxVariants, os.Getenv(signatureVariable)}
	if f.MerchantSignature == "" {
		return s, nil
	}
	text, err := os.ReadFile(f.MerchantSignature)
	if err != nil {
		// Without the name, which may be the signature itself, given by mistake.
		return s, fmt.Errorf("--merchant-signature takes a file: %w", errors.Unwrap(err))
	}
	s.Signature, _, err = transform.String(unicode.BOMOverride(transform.Nop), string(text))
	if err == nil && s.Signature == "" {
		err = fmt.Errorf("--merchant-signature: %s is empty", f.MerchantSignature)
	}
	return s, err
}

func (s settings) options() (opts crawl.Options, err error) {
	if s.MaxPages < 1 || s.MaxVariants < 1 {
		return opts, errors.New("--max-pages and --max-variants must be at least 1")
	}
	opts.MaxPages, opts.MaxVariants = s.MaxPages, s.MaxVariants
	if opts.Start, err = cli.Site(s.URL); err != nil {
		return opts, err
	}
	for _, typed := range s.Domains {
		domain, err := cli.Site(typed)
		if err != nil {
			return opts, fmt.Errorf("--domain: %w", err)
		}
		opts.Domains = append(opts.Domains, domain)
	}
	if s.Signature == "" {
		return opts, nil
	}
	if opts.Merchant, err = signing.ParseMerchant(opts.Start.Host, s.Signature); err != nil {
		return opts, err
	}
	if err := opts.Merchant.Check(); err != nil {
		// Not wrapped: a refusal would exit 1, which is kept for broken links.
		return opts, errors.New(err.Error())
	}
	return opts, nil
}

// storeKey is a store's name in the schedule, however its address was typed.
func storeKey(u *url.URL) string {
	return strings.Replace(u.Host, u.Hostname(), crawl.Bare(u.Hostname()), 1)
}

// storeArg names a store that was enrolled.
type storeArg struct {
	Store string `arg:"" help:"The store's address."`
}

func (a storeArg) key() (string, error) {
	u, err := cli.Site(a.Store)
	if err != nil {
		return "", err
	}
	return storeKey(u), nil
}
