package browser

import (
	"errors"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/botiquette/botiquette/fetch"
	ft "github.com/botiquette/botiquette/fetch/fetchtest"
	"github.com/botiquette/botiquette/fetch/policy"
)

func TestSearch(t *testing.T) {
	t.Parallel()
	const (
		others = `<form action=/subscribe><input name=q placeholder="Your email"><button>Join</button></form>
			<form action=/stores><input type=text name=near placeholder="Search by zip"></form>
			<form action=/stores><input type=hidden name=do value=find-order><input name=no></form>
			<form action=/session method=post><input name=search_user><input type=password></form>`
		leave = `location = '/find/' + encodeURIComponent(box.value)`
		post  = `onsubmit="fetch('/script', {method: 'POST', body: new FormData(this)}); return false"`
	)
	b, web := rig{
		policy: func(p *policy.Policy) { p.Methods = []string{"GET", "POST"} },
		sites: ft.Sites{"shop.example": {
			"/robots.txt": ft.Text("User-agent: *", "Disallow: /forbidden"),
			"/box":        ft.HTML(`<form action=/search><input name=q></form>`),
			"/posted": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				http.Redirect(w, r, "/results/"+r.PostFormValue("words"), http.StatusSeeOther)
			}),
			"/*": ft.HTML("results"),
		}},
	}.start(t)
	search := func(t *testing.T, html string) (*Page, error) {
		web.Set("shop.example", "/", ft.HTML("<!doctype html><meta charset=utf-8>"+html))
		load(t, b, shop)
		return b.Search(t.Context(), "red hat")
	}

	for _, c := range []struct{ name, html, want string }{
		{"form", others + `<form action=/search><input name=q value=old><input type=hidden name=t value=1></form>`, "/search?q=red+hat&t=1"},
		{"new window", `<form action=/s target=_blank><input type=search name=k></form>`, "/s?k=red+hat"},
		{"post", `<form action=/posted method=post><input name=words placeholder=Suchbegriff></form>`, "/results/red%20hat"},
		{"post by script", `<form action=/posted method=POST ` + post + `><input type=search name=words></form>`, "/results/red%20hat"},
		{"post by script alone", `<form ` + post + `><input type=search name=words></form>`, "/"},
		{"details", `<details><summary aria-label=Search>⌕</summary><form action=/search><input type=search name=q></form></details>`, "/search?q=red+hat"},
		{"hidden", `<form action=/search style="display:none"><input type=search name=q></form>`, "/search?q=red+hat"},
		{"link to a search page", `<a href=/box>Search</a>`, "/search?q=red+hat"},
		{"script behind a toggle", `<button class=icon-search id=t>⌕</button><script>t.onclick = () => setTimeout(() => {
			document.body.insertAdjacentHTML("beforeend", "<input id=box placeholder='What are you looking for?'>")
			box.onkeydown = e => { if (e.key == "Enter") ` + leave + ` } }, 50)</script>`, "/find/red%20hat"},
		{"unnamed behind a toggle", `<input name=note><button class=icon-search onclick="box.hidden = false">⌕</button>
			<input id=box hidden placeholder="What are you after?" onchange="` + leave + `">`, "/find/red%20hat"},
		{"route in a hidden field", `<form action=/i.php><input type=hidden name=do value=finden><input name=wort></form>`, "/i.php?do=finden&wort=red+hat"},
		{"button only", `<div><input id=box aria-label=Search><button onclick="` + leave + `">Go</button></div>`, "/find/red%20hat"},
		{"pushState", `<form onsubmit="history.pushState(0, '', '/app?text=' + box.value); return false"><input id=box type=search></form>`, "/app?text=red%20hat"},
		{"fragment", `<input id=box type=search onchange="location.hash = '/q/' + value">`, "/#/q/red%20hat"},
		{"shadow root", `<div><template shadowrootmode=open><form action=/search><input type=search name=q></form></template></div>`, "/search?q=red+hat"},
		{"under a modal dialog", `<form action=/search><input name=q></form><dialog id=d>` + others + `</dialog><script>d.showModal()</script>`, "/search?q=red+hat"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, err := search(t, c.html)
			require.NoError(t, err)
			assert.Equal(t, shop+c.want, p.URL)
		})
	}

	t.Run("forbidden", func(t *testing.T) {
		_, err := search(t, `<form action=/forbidden><input name=q></form>`)
		failure, ok := errors.AsType[*RequestError](err)
		require.True(t, ok, err)
		assert.Equal(t, shop+"/forbidden?q=red+hat", failure.URL)
		assert.Equal(t, fetch.RuleRobots, ruleOf(err))
	})
	t.Run("only other forms", func(t *testing.T) {
		_, err := search(t, others)
		assert.ErrorIs(t, err, ErrNoSearchBox)
	})
	t.Run("a toggle reveals another form", func(t *testing.T) {
		_, err := search(t, `<button onclick="f.hidden = false">Search</button><form id=f hidden action=/subscribe><input name=x></form>`)
		assert.ErrorIs(t, err, ErrNoSearchBox)
	})
	t.Run("another form rides along", func(t *testing.T) {
		_, err := search(t, others+`<input type=search onkeydown="document.forms[0].submit()">`)
		require.NoError(t, err)
		awaitRefusals(t, b, map[string]fetch.Rule{shop + "/subscribe?q=": RuleForm})
	})
	for _, path := range []string{"/forbidden", "/subscribe", "/stores", "/session", "/script"} {
		assert.Empty(t, web.Log().Path(path))
	}
}
