package htmltoken_test

import (
	"fmt"
	"strings"

	"golang.org/x/net/html"

	"github.com/botiquette/botiquette/robots/page/htmltoken"
)

func ExampleNew() {
	tokens := htmltoken.New(strings.NewReader(`<p>Wool <A HREF=/hats>hats</a>`))
	for tokens.Next() != html.ErrorToken {
		if token := tokens.Token(); token.Type == html.StartTagToken {
			fmt.Println(token)
		}
	}
	// Output:
	// <p>
	// <a href="/hats">
}
