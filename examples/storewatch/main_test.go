package main

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/botiquette/botiquette/examples/storewatch/internal/tracker"
	"github.com/botiquette/botiquette/fetch/fetchtest"
	"github.com/botiquette/botiquette/internal/need"
	"github.com/botiquette/botiquette/shopify/shopifytest"
)

func write(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestAddReadsAListAsPeopleSaveIt(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		const list = "# rivals\r\nShop.Example \r\n\r\n\"https://b.example/products/x?y=1\"\r\nshop.example"
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(list)
		require.NoError(t, err)
		assert.Equal(t, "shop.example: added\nb.example: added\n", w.must(0, "add", "--file", write(t, "a.txt", utf16)))
		assert.Equal(t, "shop.example: already on the schedule\nb.example: already on the schedule\n", w.must(0, "add", "--file", write(t, "b.txt", "\ufeff"+list)))

		for text, want := range map[string]string{
			"c.example\nd.example e.example":               "c.txt:2:",
			"c.example\nAcme":                              "c.txt:2: \"Acme\" is not a store's domain",
			"URL,Domain\nc.example,d.example":              `the columns "URL" and "Domain" both have sites`,
			"Store,Every\nc.example,often":                 `c.txt:2: "often" is no interval`,
			"Store,Every\nc.example,1h\nd.example,10m":     `d.example: the interval 10m0s is outside what the policy allows`,
			"Store,Note\nc.example,\"open\nd.example,":     "line 2",
			"PK\x03\x04\x00":                               "save it as CSV",
			"c.example/,d.example/\ne.example/,f.example/": "choose one with --column",
			"c.example/, Acme, d.example/":                 "both have sites",
			"c.example/https://d.example/":                 "more than one site",
			"19.99":                                        "c.txt:1:",
		} {
			got := w.exec("add", "--file", write(t, "c.txt", text))
			assert.Equal(t, 2, got.code)
			assert.Contains(t, got.stderr, want)
		}
		assert.Len(t, w.list(), 2)
		assert.Empty(t, w.web.Log())
	})
}

func TestAddTakesWhatASpreadsheetSaves(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		for _, text := range []string{
			"Store\na.example\nb.example\n",
			"Our rivals,\nName,Store\nAcme,a.example\nBeta,b.example\n",
			"\ufeffName,Website,Contact\r\n\"Acme, Inc.\",a.example,ann@a.example\r\n,,\r\nB.com,https://b.example/,\r\n",
			"sep=;\nNr;Laden;Umsatz\n1;a.example;1,5\n2;\"b.example\";2,25\n3;;\n",
			"#\tNotes\tShop URL\n#1\t\"two\nlines\"\ta.example\n#2\tCaf\xe9\tb.example\n",
			"a.example,Acme\nb.example,\"The \"\"B\"\" shop\"\n",
			"# ours, and theirs\na.example # first, and best\n#c.example\nb.example\n",
			"\"Note\nof ours\",Store\nx,a.example\ny,b.example\n",
		} {
			w.db = newDB(t)
			assert.Equal(t, "a.example: added\nb.example: added\n", w.must(0, "add", "--file", write(t, "a.csv", text)), text)
		}
		two := write(t, "a.csv", "Ours,Theirs\nc.example,d.example\n")
		assert.Equal(t, "d.example: added\n", w.must(0, "add", "--file", two, "--column", "theirs"))
		assert.Equal(t, "c.example: added\n", w.must(0, "add", "--file", two, "--column", "1"))
	})
}

func FuzzSheet(f *testing.F) {
	f.Add("Name;URL\n\"a\nb\";a.example\n# c\n")
	f.Add("a.example,b.example")
	f.Fuzz(func(t *testing.T, text string) {
		p := newProgram()
		p.Stdin, p.Stderr = strings.NewReader(text), io.Discard
		wishes, _ := readSheet(p, "-", "")
		for _, w := range wishes {
			assert.Regexp(t, `^https?://[^/\s]+$`, w.Origin)
		}
	})
}

func TestAddTakesARowOfStores(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		for _, row := range []string{
			"a.example,b.example", "https://a.example/,https://b.example/,", "a.example/; b.example/", "a.example/\tb.example/",
			`"a.example/","b.example/"`, "a.example/ | b.example/", "a.example/，b.example/",
		} {
			for _, args := range [][]string{{"add", row}, {"add", "--file", write(t, "a.txt", "# rivals\n"+row+" # c.example\n")}} {
				w.db = newDB(t)
				assert.Equal(t, "a.example: added\nb.example: added\n", w.must(0, args...), row)
			}
			assert.Equal(t, 2, w.exec("exclude", row).code, row)
		}
		assert.Equal(t, "c.example: added\n", w.must(0, "add", "https://c.example/collections/red,blue?price=1.5,2.5&from=https://d.example"))
	})
}

func TestMistakesAreExplained(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		for want, args := range map[string][]string{
			"is not a site's address":   {"read", "shop.example", "two words"},
			"no such store":             {"history", "shop.example"},
			"there is no store to add":  {"add"},
			"is no time":                {"changes", "--since", "01/02/2027"},
			"is no kind of change":      {"changes", "--kind", "sale"},
			"the webhook must be":       {"alert", "add", "hook.example"},
			"is no price":               {"alert", "add", "https://hook.example", "--below", "1,299"},
			"add it first":              {"alert", "add", "https://hook.example", "--store", "shop.example"},
			"there is no rule 4":        {"alert", "remove", "4"},
			"--lift needs":              {"exclude", "--lift"},
			"--workers must be":         {"run", "--workers", "0"},
			"--format must be one of":   {"export", "--format", "xls"},
			"bot.yaml: line 2":          {"read", "shop.example", "--policy", write(t, "bot.yaml", "name: X\nalow: []")},
			"no such file or directory": {"read", "shop.example", "--apps", filepath.Join(t.TempDir(), "apps.yaml")},
		} {
			got := w.exec(args...)
			assert.Equal(t, 2, got.code, args)
			assert.Contains(t, got.stderr, want)
			assert.Empty(t, got.stdout, args)
		}
		assert.Empty(t, w.web.Log())
	})
}

func TestAppsOfOnesOwn(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.open("shop.example", shop{Apps: []string{"zebra-stripes"}})
		apps := write(t, "apps.yaml", "version: 1\napps:\n  - {id: zebra, name: Zebra, category: design, handles: [zebra-stripes]}\n")
		assert.Contains(t, w.must(0, "read", "shop.example", "--apps", apps), "Apps       Zebra (design)\n")
	})
}

// TestRealStores reads saved pages, feeds and robots.txt files, on real sockets.
func TestRealStores(t *testing.T) {
	t.Parallel()
	file := func(elem ...string) *fstest.MapFile {
		data, err := os.ReadFile(need.Corpus(t, elem...))
		require.NoError(t, err)
		return &fstest.MapFile{Data: data}
	}
	var labels []struct {
		File    string `json:"file"`
		Shopify bool   `json:"shopify"`
		Kind    string `json:"kind"`
		Shop    string `json:"shop"`
		Theme   string `json:"theme_name"`
	}
	require.NoError(t, json.Unmarshal(file("shopify", "labels.json").Data, &labels))
	feeds := []struct {
		name string
		want string
	}{{"hades", "9 38 38"}, {"vmax-full-page", "250 325 305"}, {"bmc-uruguay", "74 306 292"}, {"kith-read-1", "30 131 0"}}

	web, policy, db := fetchtest.Listen(t, fetchtest.Sites{}), hurried(t), newDB(t)
	for i, label := range labels {
		feed := feeds[i%len(feeds)]
		store := shopifytest.New(shop{Files: fstest.MapFS{
			"robots.txt":    file("robots", "real", []string{"shopify-2026.txt", "shopify-classic.txt"}[i%2]),
			"index.html":    file("shopify", label.File),
			"products.json": file("shopify", "products", feed.name+".json"),
		}})
		name := fmt.Sprint("shop", i)
		web.SetSite(name, fetchtest.Site{"/robots.txt": store, "/*": store})
		if !label.Shopify {
			web.Set(name, "/products.json", fetchtest.Status(404))
		}

		var out bytes.Buffer
		p := newProgram()
		p.Stdout, p.Stderr = &out, t.Output()
		p.Run(t.Context(), &app{}, []string{"read", web.URL(name), "--json", "--allow-private", "--state", "memory", "--policy", policy, "--db", db})
		got := decodeLines[reading](t, out.String())[0]
		assert.Equal(t, label.Shopify, got.Shopify, label.File)
		if !label.Shopify {
			assert.Equal(t, tracker.NotShopify, got.Status, label.File)
			continue
		}
		assert.Equal(t, feed.want, fmt.Sprint(got.Catalogue.Products, got.Catalogue.Variants, got.Catalogue.Available), label.File)
		if label.Kind == "theme" {
			assert.Equal(t, []string{label.Shop, label.Theme}, []string{got.Shop, got.Theme.Name})
		}
	}
}

// hurried returns a policy for tests on the real clock: the published one with no floors and no pace to speak of.
func hurried(t *testing.T) string {
	return write(t, "hurried.yaml", strings.NewReplacer("every: 1h", "every: 1ms", "every: 24h", "every: 1ms", "every: 5s", "every: 1ms").Replace(string(botYAML)))
}

func TestTheDemo(t *testing.T) {
	t.Parallel()
	home, start := t.TempDir(), time.Now()
	cmd := command(t)
	cmd.Dir, cmd.Env = home, append(cmd.Env, "HOME="+home, "XDG_STATE_HOME="+home, "TMPDIR="+home)
	out, err := cmd.Output()
	require.NoError(t, err)

	for _, want := range []string{
		"GET /products.json?limit=250&page=3  200  ✓ signature verified",
		"312 products, 936 variants",
		"refuses  GET /cart",
		`"Disallow: /products.json"`,
		"The store saw 6 requests and verified 6. The bot held back 3",
	} {
		assert.Contains(t, string(out), want)
	}
	assert.NotContains(t, string(out), "\x1b", "colour is for terminals")
	assert.GreaterOrEqual(t, time.Since(start), 10*time.Second, "six requests at the published pace")
	left, err := os.ReadDir(home)
	require.NoError(t, err)
	assert.Empty(t, left)
}
