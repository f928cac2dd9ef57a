package guard_test

import (
	"fmt"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/botiquette/botiquette/internal/guard"
)

// Public is a pure function: nothing here is dialled.
func TestPublic(t *testing.T) {
	for _, addr := range []string{
		"127.0.0.1", "127.8.9.1", "0.0.0.0", "0.1.2.3", "10.0.0.1", "172.16.0.1", "172.31.255.255", "192.168.1.1",
		"169.254.1.1", "100.64.0.1", "100.127.255.255", "192.0.0.8", "198.18.0.1", "224.0.0.1", "255.255.255.255",
		"::", "::1", "::ffff:10.0.0.1", "::10.0.0.1", "fe80::1", "fe80::1%eth0", "fd00::1", "fec0::1", "ff02::1",
		"64:ff9b::a00:1", "64:ff9b::7f00:1", "64:ff9b::a9fe:101", "64:ff9b::1:17e3:2641", "64:ff9b:1::17e3:2641", "2002:a00:1::", "2001::1", "3fff::1",
	} {
		assert.False(t, guard.Public(netip.MustParseAddr(addr)), addr)
	}
	for _, addr := range []string{"23.227.38.65", "100.63.255.255", "100.128.0.0", "172.32.0.1", "::ffff:23.227.38.65", "2620:127:f00f::1", "64:ff9b::17e3:2641"} {
		assert.True(t, guard.Public(netip.MustParseAddr(addr)), addr)
	}
}

func TestIPv4InsideIPv6(t *testing.T) {
	// Each form has the IPv4 address at %s, and says whether a public one passes.
	for form, passes := range map[string]bool{
		"::ffff:%s":                   true,  // mapped
		"64:ff9b::%s":                 true,  // NAT64
		"2620:127:f00f:1:0:5efe:%s":   true,  // ISATAP
		"2620:127:f00f:1:200:5efe:%s": true,  // ISATAP, marked as unique
		"fe80::5efe:%s":               false, // ISATAP on the link
		"::%s":                        false, // compatible
		"::ffff:0:%s":                 false, // translated
		"64:ff9b:1::%s":               false, // NAT64 for local use, as a /96
		"64:ff9b:1:a00:0:100:%s":      false, // the same, which as a /48 holds 10.0.0.1
		"2002:%s::1":                  false, // 6to4
		"2001:0:%s::1":                false, // Teredo
	} {
		assert.Equal(t, passes, guard.Public(netip.MustParseAddr(fmt.Sprintf(form, "17e3:2641"))), form)
		for _, private := range []string{"a00:1", "7f00:1", "a9fe:101", "c0a8:101", "6440:1"} {
			assert.False(t, guard.Public(netip.MustParseAddr(fmt.Sprintf(form, private))), form, private)
		}
	}
}

func TestTransportHasNoProxy(t *testing.T) {
	assert.Nil(t, guard.Transport(false).Proxy)
	assert.Nil(t, guard.Transport(true).Proxy)
}
