package canon

import (
	"net/netip"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// Domain returns the registrable domain of host, a canonical name with no port
// or brackets: example.co.uk for www.example.co.uk. It goes by the whole public
// suffix list, so each store on myshopify.com is a domain. An IP address or a
// bare suffix is its own domain.
func Domain(host string) string {
	if domain, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
		return domain
	}
	return host
}

// PublicSuffix reports whether host is a name under which unrelated owners have
// their sites, such as com, co.uk or myshopify.com.
func PublicSuffix(host string) bool {
	suffix, icann := publicsuffix.PublicSuffix(host)
	_, notIP := netip.ParseAddr(host)
	// Any one word that the list lacks, such as localhost, is its own suffix too.
	return suffix == host && notIP != nil && (icann || strings.Contains(host, "."))
}
