package shopify

import (
	"cmp"
	_ "embed"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/botiquette/botiquette/shopify/internal/naming"
)

//go:embed apps.yaml
var builtinAppsFile []byte

// An AppList gives apps their proper names and categories, and recognises the
// traces that do not speak for themselves, such as a pixel's number. It does not
// change and is safe for concurrent use.
//
// The zero AppList is empty, and finds apps from the page's structure alone.
type AppList struct {
	sources  []*appEntry // as the files gave them
	byID     map[string]*appEntry
	handles  map[string]*appEntry    // by their words run together, and "*" after a prefix
	scripts  map[string][]scriptRule // by host, or "*"; the longest path first
	pixels   map[int64]*appEntry
	embeds   map[string]*appEntry
	checksum uint32 // of the IDs and traces
}

type scriptRule struct {
	path string // a prefix of the path or, on any host, of the file's name
	app  *appEntry
}

var builtinApps = sync.OnceValue(func() *AppList {
	list, err := new(AppList).Extend("apps.yaml", builtinAppsFile)
	if err != nil {
		panic(err) // the file is part of the package
	}
	return list
})

// BuiltinApps returns the list that [ParseHomepage] uses.
func BuiltinApps() *AppList { return builtinApps() }

// Len returns the number of apps in the list.
func (l *AppList) Len() int { return len(l.byID) }

// newAppList indexes entries. Where two claim one trace, the later has it. Where
// two have one ID, the later names the app and the traces of both lead to it.
func newAppList(entries []*appEntry) *AppList {
	l := &AppList{
		sources: entries, byID: map[string]*appEntry{},
		handles: map[string]*appEntry{}, scripts: map[string][]scriptRule{},
		pixels: map[int64]*appEntry{}, embeds: map[string]*appEntry{},
	}
	for _, e := range entries {
		l.checksum = crc32.Update(l.checksum, crc32.IEEETable, fmt.Append(nil, e.ID, e.Handles, e.Scripts, e.Pixels, e.Embeds))
		app := l.byID[e.ID]
		if app == nil {
			app = &appEntry{ID: e.ID}
			l.byID[e.ID] = app
		}
		app.Name, app.Category = cmp.Or(e.Name, app.Name), cmp.Or(e.Category, app.Category)
		for _, handle := range e.Handles {
			l.handles[handleKey(handle)] = app
		}
		for _, script := range e.Scripts {
			host, path, _ := strings.Cut(script, "/")
			l.scripts[host] = append(l.scripts[host], scriptRule{path, app})
		}
		for _, pixel := range e.Pixels {
			l.pixels[pixel] = app
		}
		for _, embed := range e.Embeds {
			l.embeds[embed] = app
		}
	}
	for _, rules := range l.scripts {
		slices.Reverse(rules)
		slices.SortStableFunc(rules, func(a, b scriptRule) int { return len(b.path) - len(a.path) })
	}
	return l
}

// handleKey makes "smart-seo" and "smartseo" one handle.
func handleKey(handle string) string {
	key := strings.Join(naming.Words(handle), "")
	if strings.HasSuffix(handle, "*") {
		return key + "*"
	}
	return key
}

func (l *AppList) byTrace(t appTrace) *appEntry {
	if t.kind == traceElement {
		// The key is an embed's number, or a handle with the block's name after it.
		return cmp.Or(l.byStart(naming.Words(t.handle), "", "*"), l.embeds[t.handle])
	}
	if app := cmp.Or(l.pixels[t.pixel], l.byHandle(t.handle), l.byURL(t.url)); app != nil || t.block != "" {
		return app
	}
	// A listed brand, in a file's name or a vendor's domain that the list lacks.
	// Inside a block it could be another app's file for working with that brand.
	return l.byStart(naming.Words(t.name().Title), "*")
}

// byHandle prefers the whole handle, and then its longest listed prefix.
func (l *AppList) byHandle(handle string) *appEntry {
	words := naming.Words(handle)
	// Shopify numbers a handle that was taken.
	for n := len(words); n > 0; n-- {
		if app := l.handles[strings.Join(words[:n], "")]; app != nil {
			return app
		}
		if strings.Trim(words[n-1], "0123456789") != "" {
			break
		}
	}
	return l.byStart(words, "*")
}

// byStart finds the longest handle that starts words and has one of the endings:
// "*" for a handle that allows more words, or "" for one that does not.
func (l *AppList) byStart(words []string, endings ...string) *appEntry {
	for n := len(words); n > 0; n-- {
		for _, ending := range endings {
			if app := l.handles[strings.Join(words[:n], "")+ending]; app != nil {
				return app
			}
		}
	}
	return nil
}

// byURL prefers the longest listed host and path, and then a file's name.
func (l *AppList) byURL(u assetURL) *appEntry {
	for host := u.host; host != ""; _, host, _ = strings.Cut(host, ".") {
		if app := firstScriptRule(l.scripts[host], strings.TrimPrefix(u.path, "/")); app != nil {
			return app
		}
	}
	return firstScriptRule(l.scripts["*"], u.file())
}

func firstScriptRule(rules []scriptRule, path string) *appEntry {
	for _, rule := range rules {
		if len(path) >= len(rule.path) && strings.EqualFold(path[:len(rule.path)], rule.path) {
			return rule.app
		}
	}
	return nil
}

// handleInKey returns the listed brand that starts the name of a pixel's
// setting, as in "yotpoStoreId", or "".
func (l *AppList) handleInKey(key string) string {
	if end := strings.IndexFunc(key, func(r rune) bool { return !unicode.IsLower(r) }); end > 0 && l.handles[key[:end]+"*"] != nil {
		return key[:end]
	}
	return ""
}
