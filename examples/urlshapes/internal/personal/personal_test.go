package personal

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var details = []string{
	"jane.doe@example.com", "JANE+shop@Example.co.uk", "order for jane@example.org please", "jane＠example.com",
	"jane at example dot com", "jane [at] example.com", "jane@gmail", "jane%40example.com", "jörg@bücher.example",
	"415-555-0132", "(415) 555-0132", "415.555.0132", "4155550132", "1-415-555-0132", "+1 415 555 0132", "555-0132",
	"call me on 415 555 0132 thanks", "+44 20 7946 0958", "44 20 7946 0958", "020 7946 0958", "07700900123", "06 12 34 56 78",
	"+4915112345678", "447700900123", "030/12345678", "415–555–0132", "415+555+0132", "tel:4155550132",
	"4111111111111111", "4111 1111 1111 1111", "5500-0000-0000-0004", "378282246310005", "3782 822463 10005",
	"visa 4111 1111 1111 1111 12/28", "4111 1111 1111 1112", "30569309025904",
	"078-05-1120", "GB82 WEST 1234 5698 7654 32", "DE89370400440532013000", "QQ 12 34 56 C", "14/03/1985", "192.0.2.44",
	"221B Baker Street", "1600 Pennsylvania Ave NW", "742 Evergreen Terrace, Springfield", "12 oak road leeds",
	"350 5th Avenue", "12 Elm St. Apt 4", "9 Mill Lane", "44 Ocean Drive", "12-high-street", "PO Box 1234", "Hauptstraße 12",
	"10 rue de Rivoli", "Calle Mayor 5", "SW1A 1AA", "K1A 0B1", "Springfield, IL 62704", "1 Infinite Loop Cupertino CA 95014",
	"12 Light Street", "22 Acacia Avenue for john", "742 evergreen trail", "19 Lakeview Ter", "Am Markt 3 10115 Berlin",
	"Via Roma 10 Milano", "EC1A1BB", "M5V3L9", "3 March 1985", "march 3rd, 1985",
}

var products = []string{
	"", "shirt", "nike air max 270 size 10.5", "iphone 15 pro max 256gb", "levis 501 32x34", "2024 calendar",
	"ford f-150 2015-2020", "civic 2016 2017 2018 2019", "205/55 r16", "225/45/17 91w", "rtx 4090", "ps5 1tb", "m2 2tb",
	"wh-1000xm5", "910-005620", "lego 75192", "9780306406157", "978-0-306-40615-7", "036000291452", "4006381333931",
	"2 tb hard drive", "26 inch road bike", "2024 trek road bike", "3 way switch", "2 way radio", "size 10 dr martens",
	"4k@60hz hdmi", "monitor 1440p @ 144hz", "logo@2x.png", "sizes 36 38 40 42 44", "1920 x 1080", "1920x1080", "500-1000",
	"12 piece place setting", "1/2 drive socket", "18v 5.0ah", "b08n5wrwnw", "sm-g991b 128gb", "100% cotton", "c++ primer",
	"120 x 60 x 75 cm", "0.5 0.7 0.9 1.0 1.2 mm", "sesame street", "cat6 50 ft", "a4 80gsm 500", "s24 5g", "10w-40",
	"90915-yzzd4", "hp 63xl", "i7-13700k", "ddr5 6000 32gb", "dress at home", "70 inch square table", "1234567",
	"6 foot square", "5 gallon square bucket", "1 carat square diamond", "size 6 black court", "3 tier circle shelf",
	"4 linen place settings", "series 9 sport loop", "2024 harley street glide", "hp63xl", "may 2024 issue",
}

func TestLooks(t *testing.T) {
	for _, term := range details {
		assert.True(t, Looks(term), "%q should be withheld", term)
	}
	for _, term := range products {
		assert.False(t, Looks(term), "%q is an ordinary search", term)
	}
}

func TestRedact(t *testing.T) {
	const mail, phone = "jane.doe@example.com", "415 555 0132"
	for _, c := range []struct{ address, term, want string }{
		{"/search?q=jane.doe%40example.com&page=2&sort=price", mail, "/search?q=WITHHELD&page=2&sort=price"},
		{"/s?k=415+555+0132&sprefix=415+55%2Caps&h=NDE1IDU1NSAwMTMy", phone, "/s?k=WITHHELD&sprefix=WITHHELD&h=WITHHELD"},
		{"/jane-doe-example-com/s?k=jane.doe@example.com#jane.doe", mail, "/WITHHELD/s?k=WITHHELD#WITHHELD"},
		{"/find/415-555-0132/2", phone, "/find/WITHHELD/2"},
		{"/#/find/%34%31%35%20555%200132", phone, "/#/find/WITHHELD"},
		{"/p/9?from=%2Fsearch%3Fq%3D415%2B555%2B0132", "", "/p/9?from=WITHHELD"},
		{"/unsubscribe/jane.doe%2540example.com?jane@example.com=1", "", "/unsubscribe/WITHHELD?WITHHELD"},
		{"/ip/4155550132?variant=4111111111111111", "", "/ip/4155550132?variant=4111111111111111"},
		{"/p/hat?mobile=%2B1-415-555-0134&page=2", "", "/p/hat?mobile=WITHHELD&page=2"},
		{"/p/hat?to=742+Evergreen+Terrace&x=4111111111111111#born=1984-03-09", "", "/p/hat?to=WITHHELD&x=WITHHELD#born=WITHHELD"},
		{"/p/hat?first_name=Jane&dob=19840309", "", "/p/hat?first_name=WITHHELD&dob=WITHHELD"},
		{"/find/415-555-0132", "", "/find/WITHHELD"},
		{"/show?product_id=4155550132&mobile=1&t=1700000000&price=20-50", "", "/show?product_id=4155550132&mobile=1&t=1700000000&price=20-50"},
		{"/search?q=levis+501&sid=Ab3", "levis 501", "/search?q=levis+501&sid=Ab3"},
	} {
		got, withheld := Redact("https://shop.example"+c.address, c.term)
		assert.Equal(t, "https://shop.example"+c.want, got)
		assert.Equal(t, c.term == mail || c.term == phone, withheld, c.address)
	}
	_, withheld := Redact("/find/jo@my-site.com", "jo@my site.com")
	assert.True(t, withheld)
	got, _ := Redact("https://jane:secret@shop.example/", "")
	assert.Equal(t, "https://shop.example/", got)
}

func TestScrub(t *testing.T) {
	const kept = `<p class=a>Hats &amp; caps <A HREF='/search?q=hat&amp;page=2'>hat</A> <a href="mailto:help@shop.example">Write</a><script>a<b</script>`
	assert.Equal(t, kept+`<a><b>WITHHELD</b></a> and <img>`+kept,
		Scrub(kept+`<a title="jo@example.com" href="/s?x=1&amp;q=jo%40example.com"><b>jo@example.com</b></a> and <img src=/t?n=415-555-0132>`+kept))
	assert.Equal(t, `<meta><button>More</button>`,
		Scrub(`<meta property=og:url content="https://shop.example/s?q=jo@example.com"><button data-url="/more?tel=415-555-0132">More</button>`))
}

func TestScrubLinkedData(t *testing.T) {
	const (
		before = `<script type="application/ld+json">{"@type": "Product", "sku": "4155550132", "image": "/hat@2x.png", "name": "A \"hat\"", "date": "2024-03-09", `
		after  = `, "url": "https:\/\/shop.example\/p\/hat"}</script>`
	)
	for data, want := range map[string]string{
		`"item": "https:\/\/shop.example\/s?q=jo%40example.com"`:               `"item": "WITHHELD"`,
		`"sameAs": ["/s?x=1\u0026tel=415-555-0132", "/about"]`:                 `"sameAs": ["WITHHELD", "/about"]`,
		`"author": {"name": "jo\u0040example.com"}`:                            `"author": {"name": "WITHHELD"}`,
		`"text": "Too small.` + "\n" + `Write to jo@example.com",`:             `"text": "WITHHELD",`,
		`"telephone": "415 555 0132", "address": {"streetAddress":"7 Elm St"}`: `"telephone": "WITHHELD", "address": {"streetAddress":"WITHHELD"}`,
	} {
		assert.Equal(t, before+want+after, Scrub(before+data+after))
	}
}

func FuzzScrub(f *testing.F) {
	f.Add(`<a href="/s?q=jo@example.com">jo</a><svg><a href=?q=415-555-0132 /><!-- x`)
	f.Fuzz(func(t *testing.T, page string) {
		assert.NotContains(t, Scrub(`<a href="/?q=zq7@example.com">zq7</a>`+page), `"/?q=zq7@example.com">zq7<`)
	})
}

func FuzzRedact(f *testing.F) {
	for _, term := range append(details, products...) {
		f.Add(term)
	}
	f.Fuzz(func(t *testing.T, term string) {
		address := "/x/" + url.PathEscape(term) + "?q=" + url.QueryEscape(term) + "&r=" + url.QueryEscape("/?z="+url.QueryEscape(term))
		if got, withheld := Redact(address, term); withheld {
			assert.NotContains(t, letters(strings.ReplaceAll(got, Mark, "")), letters(term))
		}
	})
}
