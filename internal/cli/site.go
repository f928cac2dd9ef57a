package cli

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode"

	"github.com/botiquette/botiquette/internal/canon"
)

var scheme = regexp.MustCompile(`^(?i:[a-z][a-z0-9+.-]*://|https?:)`)

// Site reads an address as people type or paste it, such as Shop.Example or
// <https://shop.example/products/hat#top>, and returns its canonical URL, with
// any path and query. Without a scheme it means https, or http on this machine.
func Site(typed string) (*url.URL, error) {
	s := strings.TrimFunc(typed, func(c rune) bool {
		return unicode.IsSpace(c) || unicode.Is(unicode.Cf, c) || strings.ContainsRune(`<>"“”`, c)
	})
	if len(s) > 1 && s[0] == '\'' {
		s = strings.TrimSuffix(s[1:], "'")
	}
	bare := !scheme.MatchString(s)
	if bare {
		s = "https://" + strings.TrimPrefix(s, "//")
	}
	u, err := url.Parse(s)
	if parseErr, ok := errors.AsType[*url.Error](err); ok {
		err = parseErr.Err
	}
	if err == nil {
		if bare && Loopback(u.Hostname()) && u.Port() != "443" {
			u.Scheme = "http"
		}
		u, err = canon.URL(u)
	}
	if err == nil {
		return u, nil
	}
	if _, after, ok := strings.CutLast(typed, "@"); ok {
		// What stands before the @ may be a password.
		return nil, fmt.Errorf("%.200q is not a site's address; write one like shop.example, with no user name or password", "…@"+after)
	}
	return nil, fmt.Errorf("%.200q is not a site's address (%w); write one like shop.example or https://shop.example/", typed, err)
}

// Loopback reports whether a host name or address, in any letter case, means this machine.
func Loopback(host string) bool { return canon.Loopback(strings.ToLower(host)) }
