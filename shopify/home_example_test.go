package shopify_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/botiquette/botiquette/shopify"
)

func ExampleAppList_Extend() {
	list, err := shopify.BuiltinApps().Extend("apps.yaml", []byte(`
version: 1
apps:
  - id: acme-reviews
    name: Acme Reviews
    scripts: [cdn.acme.example/reviews/]
`))
	if err != nil {
		log.Fatal(err)
	}
	home, err := list.ParseHomepage(strings.NewReader(`
<script>Shopify.shop = "tea-hut.myshopify.com";</script>
<script src="https://cdn.acme.example/reviews/stars.js"></script>
<!-- BEGIN app block: shopify://apps/zorb-wishlist/blocks/embed/1 --><!-- END app block -->
`), nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, app := range home.Apps {
		fmt.Println(app.Name, app.Evidence)
	}
	// Output:
	// Acme Reviews [script: cdn.acme.example/reviews/stars.js]
	// Zorb Wishlist [app block: zorb-wishlist]
}
