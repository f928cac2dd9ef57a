package loose

import (
	"fmt"
	"net/netip"
)

// Prefix reads an address range, or one address as a range of one.
func Prefix(s string) (netip.Prefix, error) {
	if addr, err := netip.ParseAddr(s); err == nil {
		return netip.PrefixFrom(addr, addr.BitLen()), nil
	}
	prefix, err := netip.ParsePrefix(s)
	if err != nil {
		return prefix, fmt.Errorf("%.60q is not an address or a range; write one like 192.0.2.7 or 192.0.2.0/28", s)
	}
	return prefix, nil
}
