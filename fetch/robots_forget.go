package fetch

import (
	"context"
	"hash/maphash"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
)

// ForgetRobots drops the bot's copy of a site's robots.txt, and that of its www
// twin, so that the next request reads it again. The site is a host name or a URL.
func (b *Bot) ForgetRobots(ctx context.Context, site string) error {
	s, err := parseSite(site)
	if err != nil {
		return err
	}
	hosts := []string{s.domain()}
	if _, err := netip.ParseAddr(s.host); err != nil {
		hosts = append(hosts, "www."+s.domain())
	}
	for _, host := range hosts {
		if err := b.whole.robots.Forget(ctx, host); err != nil {
			return err
		}
		b.forgets.of(host).Add(1)
	}
	return nil
}

// forgets counts the calls of ForgetRobots, so that a waiting request can tell
// that its permit is void. Hosts that share a counter only cost a second look.
type forgets [1024]atomic.Uint32

var hashSeed = maphash.MakeSeed()

func (f *forgets) of(host string) *atomic.Uint32 {
	return &f[maphash.String(hashSeed, host)%uint64(len(f))]
}

// heeded is how far a visit's own copies of robots.txt have caught up with [forgets].
type heeded struct {
	mu     sync.Mutex
	counts map[string]uint32
}

// heedForgets drops the visit's own copy for host if ForgetRobots has been
// called for it since the visit last looked.
func (v *Visit) heedForgets(ctx context.Context, host string) {
	if !v.bot.policy.Robots.PerVisit {
		return
	}
	h := &v.heeded
	h.mu.Lock()
	defer h.mu.Unlock()
	if count := v.bot.forgets.of(host).Load(); count != h.counts[host] {
		if h.counts == nil {
			h.counts = map[string]uint32{}
		}
		h.counts[strings.Clone(host)] = count
		_ = v.robots.Forget(ctx, host) // with no State it cannot fail
	}
}
