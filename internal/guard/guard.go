// Package guard keeps requests off the networks that a bot runs in.
package guard

import (
	"fmt"
	"net/http"
	"net/netip"
	"syscall"
)

// An Error reports a connection that was not opened because its address is
// not on the public internet.
type Error struct {
	Addr string
}

func (e *Error) Error() string { return fmt.Sprintf("%s is not a public address", e.Addr) }

// Refused marks the error as a refusal: nothing was sent.
func (e *Error) Refused() bool { return true }

// globalIPv6 is the only part of IPv6 that is handed out for the internet.
var globalIPv6 = netip.MustParsePrefix("2000::/3")

// nat64 is where an IPv6-only network reaches the IPv4 address in the last four
// bytes (RFC 6052). In 64:ff9b:1::/48, the range for local use, each network
// chooses where that address stands, so there it cannot be judged.
var nat64 = netip.MustParsePrefix("64:ff9b::/96")

// special lists the ranges that pass netip's own tests and are still not public.
var special = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),       // this network
	netip.MustParsePrefix("100.64.0.0/10"),   // carrier-grade NAT
	netip.MustParsePrefix("192.0.0.0/24"),    // protocol assignments
	netip.MustParsePrefix("192.0.2.0/24"),    // documentation
	netip.MustParsePrefix("192.88.99.0/24"),  // 6to4 relays
	netip.MustParsePrefix("198.18.0.0/15"),   // benchmarking
	netip.MustParsePrefix("198.51.100.0/24"), // documentation
	netip.MustParsePrefix("203.0.113.0/24"),  // documentation
	netip.MustParsePrefix("240.0.0.0/4"),     // reserved
	netip.MustParsePrefix("2001::/23"),       // protocol assignments, Teredo among them
	netip.MustParsePrefix("2001:db8::/32"),   // documentation
	netip.MustParsePrefix("2002::/16"),       // 6to4, which embeds any IPv4 address
	netip.MustParsePrefix("3fff::/20"),       // documentation
}

// Public reports whether addr is on the public internet.
func Public(addr netip.Addr) bool {
	addr = addr.Unmap()
	b := addr.As16()
	inside := netip.AddrFrom4([4]byte(b[12:]))
	if nat64.Contains(addr) {
		return Public(inside)
	}
	// Under any prefix, ISATAP tunnels to the IPv4 address after 5efe (RFC 5214, section 6.1).
	if isatap := b[8] <= 3 && string(b[9:12]) == "\x00\x5e\xfe"; isatap && !Public(inside) {
		return false
	}
	if !addr.IsGlobalUnicast() || addr.IsPrivate() || addr.Is6() && !globalIPv6.Contains(addr) {
		return false
	}
	for _, p := range special {
		if p.Contains(addr) {
			return false
		}
	}
	return true
}

// control runs after DNS and before connect, so no name can change its answer
// between the check and the connection.
func control(_, address string, _ syscall.RawConn) error {
	if ap, err := netip.ParseAddrPort(address); err != nil || !Public(ap.Addr()) {
		return &Error{Addr: address}
	}
	return nil
}

// Transport returns the transport of a direct [Route].
func Transport(allowPrivate bool) *http.Transport {
	return Route{AllowPrivate: allowPrivate}.Transport()
}
