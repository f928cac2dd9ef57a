package sitemap_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/botiquette/botiquette/robots/sitemap"
)

func ExampleRead() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<urlset><url><loc>https://shop.example/hats</loc><lastmod>2026-03-01</lastmod></url></urlset>`)
	}))
	defer site.Close()
	ctx, client := context.Background(), site.Client()

	for entry, err := range sitemap.Read(ctx, client, site.URL+"/sitemap.xml") {
		if err != nil {
			log.Print(err) // one bad file; the others still come
			continue
		}
		fmt.Println(entry.Loc, entry.LastMod.Format("2 Jan 2006"))
	}
	// Output: https://shop.example/hats 1 Mar 2026
}
