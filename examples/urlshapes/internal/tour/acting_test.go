package tour

import (
	"fmt"
	"html"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/botiquette/botiquette/examples/urlshapes/internal/saved"
	"github.com/botiquette/botiquette/examples/urlshapes/internal/teststore"
	"github.com/botiquette/botiquette/fetch/fetchtest"
)

func TestAddressesThatActAreNotLoaded(t *testing.T) {
	acting := strings.Fields(`/hat?wishlist /index.php?action=cust_order&pid=3 /hat?wishlist_id=3 /hat?addToCompare=3 /hat?x=1;remove_item=3
		/index.php?fnc=tonoticelist /?route=product/compare.add&id=3 /x.php?Action=notify /hat?_wpnonce=5f /hat?%61ction=buy_now
		/favorites/toggle/3 /s/Wishlist-AddProduct?pid=3 /addtowishlist/3 /logoff.php /newsletter/unsubscribe/5f /setCurrency/eur`)
	reading := strings.Fields(`/buy-a-hat /p/tea-set /a/b/address-book.html /index.php?action=showProduct&id=3 /?route=product/product&id=3`)
	for name, offer := range map[string]func(s storefront, addresses []string){
		"links": func(s storefront, addresses []string) {
			s.fixed("/", each(addresses, func(a string) string { return anchor(a, "Hat") }))
		},
		"sitemap": func(s storefront, addresses []string) {
			s.fixed("/", "Welcome")
			s.sitemap("/sitemap.xml", strings.Fields(html.EscapeString(strings.Join(addresses, " "))))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := storefront{}
			offer(s, slices.Concat(acting, reading))
			_, log := visit(t, teststore.Store{Search: "/search"}, fetchtest.Site{"/robots.txt": s, "/*": s}, 40)
			assert.ElementsMatch(t, reading, slices.DeleteFunc(log.Paths(), func(path string) bool {
				return slices.Contains([]string{"/", "/robots.txt", "/sitemap.xml", "/search"}, path)
			}))
		})
	}
}

// A link that differs on every page is in no list, but the policy is asked about it before the visit tries it.
func TestRefusedLinksAreNotTried(t *testing.T) {
	site := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<header><a href="/login?then=%s">Sign in</a></header><nav>%s</nav>`, r.URL.Path, anchors("/hats", "Hats", "/caps", "Caps", "/ties", "Ties"))
	})
	v, _ := visit(t, teststore.Store{Search: "/find?q={term}"}, fetchtest.Site{"/*": site}, 24)
	steps := map[saved.Step]bool{}
	for _, n := range v.Notes {
		if strings.Contains(n.URL, "/login") {
			steps[n.Step] = true
		}
	}
	assert.Equal(t, map[saved.Step]bool{saved.Link: true}, steps)
}
