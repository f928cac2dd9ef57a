package shopify

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"

	"golang.org/x/net/html"

	"github.com/botiquette/botiquette/robots/page/htmltoken"
	"github.com/botiquette/botiquette/shopify/internal/js"
)

// homeScan gathers a page's signals in one pass. It looks only where a browser
// would act: at tags and scripts, and at the comments that Shopify itself writes.
// So text, links and disabled markup that mention an app or Shopify go unseen.
type homeScan struct {
	list   *AppList
	home   Homepage
	traces appTraces
	block  openBlock

	ownHost        string
	monitoredTheme Theme
	namedShops     map[string]int // how often script data names each myshopify domain

	hasTheme, hasWallet                   bool // signs of a theme store
	onOxygen, hasGlobalIDs, hasShopImages bool // signs of a headless one
	embedsShop                            bool // a Buy Button or WordPress: another platform's page
}

func (s *homeScan) read(r io.Reader) error {
	z := htmltoken.New(r)
	var inline func([]byte) // reads the text that follows a script's start tag
	for {
		token := z.Next()
		if token == html.TextToken && inline != nil {
			inline(z.Raw())
		}
		inline = nil
		switch token {
		case html.ErrorToken:
			if errors.Is(z.Err(), io.EOF) {
				return nil
			}
			return z.Err()
		case html.CommentToken:
			s.comment(z.Raw())
		case html.StartTagToken, html.SelfClosingTagToken:
			inline = s.tag(z.Tokenizer)
		case html.EndTagToken:
			s.endTag(z.Raw())
		}
	}
}

func (s *homeScan) comment(raw []byte) {
	text := bytes.TrimSpace(bytes.TrimPrefix(raw, []byte("<!--")))
	if !s.blockComment(text) && s.hasWallet && !s.hasTheme && bytes.HasPrefix(text, []byte("<script")) {
		// Saved copies of a store often have Shopify's scripts commented out.
		s.shopifyGlobal(text)
	}
}

// tag reads a start tag, and returns the reader of its text if it has one.
func (s *homeScan) tag(z *html.Tokenizer) func([]byte) {
	raw := z.Raw()
	switch {
	case isHTMLTag(raw, "div"):
		s.startDiv(z)
	case isHTMLTag(raw, "script"):
		return s.scriptTag(z)
	case isHTMLTag(raw, "link"):
		s.noteImage(raw) // the icon, where a proxy serves the other images
		s.linkTag(z)
	case isHTMLTag(raw, "meta"):
		if bytes.Contains(raw, []byte("shopify-")) {
			s.metaTag(z)
		}
	case isHTMLTag(raw, "img"):
		s.noteImage(raw)
	case isHTMLTag(raw, "body"):
		s.block = openBlock{} // in case a minifier took the closing comment
	}
	return nil
}

func (s *homeScan) noteImage(tag []byte) {
	s.hasShopImages = s.hasShopImages || bytes.Contains(tag, []byte("cdn.shopify.com"))
}

// isHTMLTag spares most tags the copy that [html.Tokenizer.TagName] makes.
func isHTMLTag(raw []byte, name string) bool {
	end := 1 + len(name)
	return len(raw) > end && raw[1]|0x20 == name[0] && (raw[end] <= ' ' || raw[end] == '>' || raw[end] == '/') &&
		bytes.EqualFold(raw[1:end], []byte(name))
}

// htmlAttrs returns the values of up to five attributes of the current tag.
func htmlAttrs(z *html.Tokenizer, names ...string) (values [5]string) {
	for _, more := z.TagName(); more; {
		var key, value []byte
		key, value, more = z.TagAttr()
		for i, name := range names {
			if string(key) == name {
				values[i] = strings.TrimSpace(string(value))
			}
		}
	}
	return values
}

func (s *homeScan) scriptTag(z *html.Tokenizer) func([]byte) {
	namesShop := bytes.Contains(z.Raw(), []byte(myshopifySuffix)) // as in data-shop
	// Consent managers and lazy loaders park the address in data-src.
	attrs := htmlAttrs(z, "src", "data-src", "type", "data-theme-name", "data-theme-version")
	if attrs[3] != "" {
		s.monitoredTheme = Theme{Base: attrs[3], Version: attrs[4]}
	}
	if src := cmp.Or(attrs[0], attrs[1]); src != "" {
		s.resource(traceTag, src, namesShop)
		return nil
	}
	switch kind := strings.ToLower(attrs[2]); {
	case strings.Contains(kind, "json"):
		return s.scriptData
	case strings.Contains(kind, "template"), strings.Contains(kind, "html"):
		return nil
	}
	return s.scriptCode
}

func (s *homeScan) linkTag(z *html.Tokenizer) {
	attrs := htmlAttrs(z, "rel", "href")
	switch strings.ToLower(attrs[0]) {
	case "canonical":
		s.ownHost = cmp.Or(s.ownHost, parseAssetURL(attrs[1]).host)
	case "stylesheet", "preload", "modulepreload":
		s.resource(traceStyle, attrs[1], false)
	}
}

func (s *homeScan) metaTag(z *html.Tokenizer) {
	switch attrs := htmlAttrs(z, "name", "content"); attrs[0] {
	case "shopify-digital-wallet": // "/<shop id>/digital_wallets/dialog"
		s.hasWallet = true
		s.home.ShopID = cmp.Or(js.Value(strings.TrimPrefix(attrs[1], "/")).Int(), s.home.ShopID)
	case "shopify-checkout-api-token":
		s.hasWallet = true
	}
}

// resource notes a file that the page loads, and whether its element names the shop.
func (s *homeScan) resource(kind traceKind, address string, namesShop bool) {
	u := parseAssetURL(address)
	u.namesShop = u.namesShop || namesShop && u.onVendorHost()
	switch {
	case strings.HasPrefix(u.path, "/oxygen-v2/"), u.host == "cdn.shopify.com" && strings.HasPrefix(u.path, "/oxygen/"):
		s.onOxygen = true
	case u.host == "sdks.shopifycdn.com" && strings.HasPrefix(u.path, "/buy-button/"), strings.Contains(u.path, "/wp-content/"):
		s.embedsShop = true
	case strings.HasPrefix(u.path, "/cdn/shop"): // Shopify's files and the theme's
		s.ownHost = cmp.Or(u.host, s.ownHost)
	}
	t := appTrace{kind: kind, url: u, block: s.block.key}
	if name := u.extension(); name != "" {
		t.kind, t.handle = traceExtension, name
	} else if name := u.appProxy(); name != "" && kind == traceTag {
		t.handle = name
	} else if kind != traceScriptTag && !u.madeForShopify() && !t.fromBlocksVendor() && s.list.byURL(u) == nil {
		return // the theme's own files, libraries and general tags
	}
	s.traces.add(t)
}

// fromBlocksVendor reports whether t is a script that an app block takes from its vendor.
func (t appTrace) fromBlocksVendor() bool {
	return t.block != "" && t.kind == traceTag && t.url.onVendorHost()
}
