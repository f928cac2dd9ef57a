package markup

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/fetch"
)

const origin = "https://shop.example"

func typed(contentType string) http.Header { return http.Header{"Content-Type": {contentType}} }

func page(body string) Document {
	return HTML(origin+"/a/b/p", typed("text/html; charset=utf-8"), []byte(body))
}

func targets(d Document) string {
	var all []string
	for _, l := range d.Links {
		mark := map[Kind]string{Other: "other:", ByScript: "script:", Invalid: "invalid:"}[l.Kind]
		all = append(all, strings.TrimSuffix(mark+strings.TrimPrefix(l.URL, origin)+"#"+l.Fragment, "#"))
	}
	return strings.Join(all, " ")
}

func TestLinks(t *testing.T) {
	for _, c := range [][2]string{
		{`<A HREF=x>`, "/a/b/x"},
		{"<a href=' /x\ny '>", "/xy"},
		{`<a href="\x\y">`, "/x/y"},
		{`<a href="/100%"><a href="/a b|c">`, "/100%25 /a%20b%7Cc"},
		{`<a href="HTTPS://SHOP.example.:443/x/../%7Ey">`, "/~y"},
		{`<a href="//bücher.example">`, "https://xn--bcher-kva.example/"},
		{`<a href="?a=1&amp;b=2&copy=3">`, "/a/b/p?a=1&b=2&copy=3"},
		{`<a href=""></a><a>no address</a><img src="">`, "/a/b/p"},
		{`<a href=x></a><base target=_top><base href="../v2/"><base href=/no/><a href=/y>`, "/a/v2/x /y"},
		{`<base href="//cdn.example/"><a href=/y>`, "https://cdn.example/y"},
		{`<a href="/x#:~:text=hi">1</a><a href="/x#f:~:text=hi">2</a><a href="/x#/route">3</a>`, "/x /x#f /x"},
		{`<svg><title/><use href="/s.svg#cart"/><use href="#local"/></svg><a href=/x>`, "/s.svg /x"},
		{`<a href="mailto:a@shop.example"><a href="javascript:go()"><img src="data:,x">`, "other:mailto:a@shop.example"},
		{`<a href="https://me:secret@shop.example/x">`, "other:https://…@shop.example/x"},
		{`<a href="tel://+1 555"><a href=" JavaScript://do it">`, "other:tel://+1 555"},
		{`<a href="ftp://me:secret@shop.example/x">`, "other:ftp://…@shop.example/x"},
		{`<a href="https://me:secret@shop example/x">`, "invalid:https://…@shop example/x"},
		{`<a href="//x.example/` + strings.Repeat("x", fetch.MaxURL) + `">`, "other:" + shorten("https://x.example/"+strings.Repeat("x", 200))},
		{`<a href="/` + strings.Repeat("x", fetch.MaxURL-5) + `">`, "other:" + shorten(origin + "/" + strings.Repeat("x", 200))[len(origin):]},
		{`<a href="http://"><a href="http://[">`, "invalid:http:// invalid:http://["},
		{`<img src="data:,` + strings.Repeat("x", 1<<20) + `">`, ""},
		{`<img srcset=" /a.png, /b.png 2x , ,/c.png">`, "/a.png /b.png /c.png"},
		{`<link rel=preconnect href=/no><link rel=stylesheet href=/s.css><link rel=preload imagesrcset="/i.png 1x">`, "/s.css /i.png"},
		{`<video src=/v poster=/p><source src=/s><track src=/t></video><object data=/o></object><iframe src=/f></iframe>`, "/v /p /s /t /o /f"},
		{`<meta http-equiv=Refresh content="0; URL='/new'"><meta http-equiv=refresh content=30><meta property=og:image content=/og.png>`, "/new /og.png"},
		{`<form action=/no><button formaction=/no></button></form>`, ""},
		{`<!-- <a href=/no> --><script>"<a href=/no>"</script><textarea><a href=/no></textarea>`, ""},
		{`<template><template></template><a href="/{{no}}"></template><noscript><img src=/yes></noscript>`, "/yes"},
		{`<p style="background:URL( 'i.png' )"><style>@import "/i.css"; /* url(/no) */ a{content:"url(/no)";b:url(/a\(1\29 .png);c:url(#no)}</style>`, "/a/b/i.png /i.css /a(1).png"},
		{`<style>@namespace s url(/no); @import/**/'/i.css' screen; a{b:my-url(/no);c:u\rl( /yes )}</style>`, "/i.css /yes"},
		{`<a href="/x#gallery/3"><a href="/x#list?all"><a href="/x#popup%3Did">`, "/x /x /x"},
		{`<a href="{{ item.url }}"><img src="/p/${id}.png"><a href="//<%= host %>/"><img src="/a_%7Bwidth%7Dx.png">`, "script:{{ item.url }} script:/p/${id}.png script://<%= host %>/ script:/a_%7Bwidth%7Dx.png"},
		{`<a href='/x?f={"a":1}'><img srcset="{{ a }} 1x, {{ b }} 2x"><img src="data:,{{x}}">`, "/x?f={%22a%22:1}"},
		{`<a href="/cdn-cgi/l/email-protection#42"><a href="/fr/policies/#shopifyReshowConsentBanner">`, "script:/cdn-cgi/l/email-protection#42 script:/fr/policies/#shopifyReshowConsentBanner"},
		{`<img data-src=/a.png data-lazy=true data-srcset="/b.png 2x"><p data-src=/no data-bg=/c.png><p data-bg="url(/d.png)"><p data-bg=dark>`, "/a.png /b.png /c.png /d.png"},
		{`<template shadowrootmode=open><a href=/yes></a><template><a href=/no></template><a href=/too></a></template><template><template shadowrootmode=open><a href=/no>`, "/yes /too"},
		{`<base href=/><a href=#tab data-bs-toggle=tab></a><a href=#lost role=tab></a><a href=#menu onclick=go()></a><p id=tab>`, "/#lost"},
	} {
		assert.Equal(t, c[1], targets(page(c[0])), "%.200s", c[0])
	}
}

func TestScriptClosesItselfOnlyInXHTML(t *testing.T) {
	const body = `<script src="/s.js"/><a href="/x">x</a>`
	assert.Equal(t, "/s.js", targets(page(body)))
	assert.Equal(t, "/s.js /x", targets(HTML(origin+"/", typed("application/xhtml+xml"), []byte(body))))
}

func TestLocationKeepsItsBytes(t *testing.T) {
	assert.Equal(t, origin+"/caf%E9?%C3%A9", ResolveLocation(origin+"/", "caf\xe9?é").URL)
	assert.Equal(t, "https://xn--bcher-kva.example/", ResolveLocation(origin+"/", "//bücher.example").URL)
}

func TestLinkText(t *testing.T) {
	for body, want := range map[string]string{
		"<a href=/x>\n Red <b>sho</b>es &amp;\tmore </a> after":         "Red shoes & more",
		`<a href=/x><h3>Hat</h3><p>$5</p></a>`:                          "Hat $5",
		`<a href=/x><img alt="Logo"></a>`:                               "Logo",
		`<a href=/x aria-label=Close><svg><style>a{}</style></svg></a>`: "Close",
		`<a href=/x>first<a href=/y>second`:                             "first",
		"<a href=/x>bad \xff byte":                                      "bad \ufffd byte",
		`<a href=/x>` + strings.Repeat("é", maxText):                    strings.Repeat("é", maxText),
		`<a href=/x>` + strings.Repeat("é", maxText+1):                  strings.Repeat("é", maxText) + "…",
	} {
		assert.Equal(t, want, page(body).Links[0].Text, body)
	}
}

func TestCharacterSets(t *testing.T) {
	for _, c := range []struct{ contentType, body, want string }{
		{"text/html", "<meta charset=windows-1252><a href='/\xe9?\xe9=&#x3042;#\xe9'>", "/%C3%A9?%E9=%26%2312354%3B#%C3%A9"},
		{"text/html", strings.Repeat(" ", 2000) + "<meta charset=utf-8><a href='/é?é'>", "/%C3%A9?%C3%A9"},
		{"text/html", strings.Repeat(" ", 2000) + "<meta http-equiv=Content-Type content='text/html; charset=koi8-r'><a href='/\xc1'>", "/%D0%B0"},
		{"text/html; charset=utf-8", "<meta charset=koi8-r><a href='/é'>", "/%C3%A9"},
		{"text/html; charset=shift_jis", "<a href='/\x82\xa0?\x82\xa0'>", "/%E3%81%82?%82%A0"},
		{"text/html", "\xff\xfe<\x00a\x00 \x00h\x00r\x00e\x00f\x00=\x00?\x00\xe9\x00>\x00", "/?%C3%A9"},
	} {
		assert.Equal(t, c.want, targets(HTML(origin+"/", typed(c.contentType), []byte(c.body))), "%q", c.body)
	}
}

func TestRefreshHeaderIgnoresBase(t *testing.T) {
	assert.Equal(t, "/a/next", targets(HTML(origin+"/a/", http.Header{"Refresh": {"0; url=next"}}, []byte(`<base href=/b/>`))))
}

func TestAnchorsThatScriptsName(t *testing.T) {
	doc := page(`<template><p id=copied></template><template shadowrootmode=open><p id=shadowed></template><script>
		a.id = "one"; b.setAttribute('id', 'two'); c.innerHTML = "<p id=\"three\">"; h({id: 'four'}); if (hash == "#five") grid = "six"
		</script>`)
	for _, name := range []string{"copied", "one", "two", "three", "four", "five"} {
		assert.True(t, doc.Scripted.Has(name), name)
	}
	assert.False(t, doc.Scripted.Has("six"))
	assert.Empty(t, doc.Anchors)
}

func TestAnchorsThatAScriptComputes(t *testing.T) {
	for want, scripts := range map[[2]bool][]string{ // whether it may add "tab-2", and "other"
		{true, false}: {
			`el.id = "tab-" + n`, "el.id=`tab-${n}`", `el.setAttribute('id', 'tab-' + n)`, `html += '<p id="tab-' + n + '">'`,
			`h("p",{id:"tab-".concat(n)})`, `<p id="tab-{{n}}">`,
		},
		{true, true}: {
			`h.id = slug(h.textContent)`, `$(h).attr("id", name)`, `h("p", {id: name})`, `'<p id="' + name + '">'`, "`<p id=\"${name}\">`", `el["id"] = name`,
			`fetch("/reviews").then(show)`, `document.createElement("script")`, `(window,document,'script','dataLayer')`,
			`import("./tabs.js")`, `import tabs from "./tabs.js"`, `import{a}from"./tabs.js"`,
		},
		{false, false}: {
			``, `var id = next()`, `if (el.id == name) show()`, `function f(id, name) {}`, `location = "/item?id=" + n`, `x ? a.id : b`,
			`{"id":7,"variant":{"id":null},"description":"No import duty, and a transcript"}`, `el.style = "color: red !important"`, `el.id = "tab-"`,
		},
	} {
		for _, script := range scripts {
			names := Script([]byte(script)).Scripted
			assert.Equal(t, want, [2]bool{names.MayHave("tab-2"), names.MayHave("other")}, script)
		}
	}
}

func TestLazySourcesByAnyName(t *testing.T) {
	doc := page(`<img data-lazysrc=/a.png data-original-src=/b.png data-lazyload=/c.png data-lazy=true data-ratio=1.5><img data-src=/{0}.png>
		<div data-src=/d.jpg?v=1></div><div data-src=/api/panel></div><img data-echo=/e.png><a href=/p/__ID__>Hat</a>`)
	var found []string
	for _, link := range doc.Links {
		if link.Kind == Web {
			found = append(found, link.URL)
		}
	}
	assert.Equal(t, []string{origin + "/a.png", origin + "/b.png", origin + "/c.png", origin + "/d.jpg?v=1", origin + "/e.png"}, found)
}

func TestAttributesOfAnyElement(t *testing.T) {
	for _, form := range []string{`<p %s="%s">`, "<P\n%s\r\n=\t'%s'>", `<x-y a="b=c"%s="%s"/>`, `<p a='>'%s=%s>`, `<p/%s=%s>`, `<p hidden %s=%s id=later>`} {
		for _, spell := range []func(string) string{strings.ToLower, strings.ToUpper} {
			assert.True(t, page(fmt.Sprintf(form, spell("id"), "here")).Anchors.Has("here"), form)
			assert.Equal(t, "/i.png", targets(page(fmt.Sprintf(form, spell("style"), "background:url(/i.png)"))), form)
			for key := range strings.FieldsSeq(`srcset imagesrcset data-srcset data-lazy-srcset data-bgset data-bg data-background data-background-image
				data-src data-lazy data-lazyload data-original data-poster data-echo data-a-name-that-is-longer-than-most-src`) {
				body := fmt.Sprintf(form, spell(key), "/i.png")
				assert.Equal(t, "/i.png", targets(page(body)), body)
			}
		}
	}
}

func TestFingerprint(t *testing.T) {
	of := func(path, body string) Fingerprint { return HTML(origin+path, nil, []byte(body)).Fingerprint }
	missing := of("/x", `<p>No page at /x. Request 4f9a77c1<script>a</script>`)
	assert.True(t, missing.Same(of("/gone", `<p>No page at /gone. Request 0b3d11e2<script>b</script>`)))
	assert.True(t, missing.Same(of("/old", `<p>No page at &#x2F;old. Request 0b3d11e2`)))
	assert.False(t, missing.Same(of("/hat", `<p>A hat at /hat. Request 4f9a77c1`)))
	assert.True(t, of("/x", "See /x").Same(of("/y", "See /x")))
	assert.False(t, of("/x", `<img src=x>`).Same(of("/y", `<img src=y>`)), "pages without text")
}

func TestWorkIsBounded(t *testing.T) {
	base := `<base href=/` + strings.Repeat("x", 1<<20-100) + `/>`
	assert.NoError(t, page(base+strings.Repeat(`<a href=/x></a>`, 32)).Err)
	over := page(base + strings.Repeat(`<a href=/x></a>`, 33))
	assert.ErrorIs(t, over.Err, errTooManyLinks)
	assert.Len(t, over.Links, 32)

	assert.Empty(t, CSS(origin+"/", []byte(`"`+strings.Repeat(`\" url(a) `, 20_000))).Links, "one string that never closes")
}

func FuzzHTML(f *testing.F) {
	f.Add(`<base href=//x><a href="/%zz?é#f">t<img srcset="a 1x,b"><style>a{b:url("c\41")}</style>`)
	f.Add(`<meta charset=gbk><meta http-equiv=refresh content="1;url=\\x"><template><a href=?€>`)
	f.Fuzz(func(t *testing.T, body string) {
		for _, l := range append(HTML(origin+"/", nil, []byte(body)).Links, CSS(origin+"/", []byte(body)).Links...) {
			require.True(t, utf8.ValidString(l.URL+l.Fragment+l.Text))
			if l.Kind == Web {
				u, err := url.Parse(l.URL)
				require.NoError(t, err)
				u, err = fetch.CanonicalURL(u)
				require.NoError(t, err)
				require.Equal(t, l.URL, u.String())
			}
		}
	})
}
