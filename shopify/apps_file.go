package shopify

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	appsFileVersion = 1
	// maxAppsFileBytes leaves room for some ten thousand apps.
	maxAppsFileBytes = 4 << 20
)

var (
	appIDPattern     = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]*$`)
	appHandlePattern = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]*\*?$`)
	appScriptPattern = regexp.MustCompile(`^(([a-z0-9_-]+\.)+[a-z]+(/[^*?\s]*)?|\*/[^*?/\s]+)$`)
)

// appEntry is one app of a list. docs/apps.md describes the fields.
type appEntry struct {
	ID, Name, Category string
	Handles, Scripts   []string
	Pixels             []int64
	Embeds, Seen       []string
}

// LoadApps returns the built-in list, extended by the file at path.
func LoadApps(path string) (*AppList, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("shopify: %w", err)
	}
	defer func() { _ = f.Close() }()
	data, err := io.ReadAll(io.LimitReader(f, maxAppsFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("shopify: %w", err)
	}
	return BuiltinApps().Extend(path, data)
}

// Extend returns a list of l's apps and those of a YAML file, whose name is for
// errors. An entry with a listed ID adds to that app, and a trace that is listed
// under another app passes to the new one.
//
//	version: 1
//	apps:
//	  - id: acme-reviews
//	    name: Acme Reviews
//	    category: reviews
//	    handles: [acme-reviews]
//	    scripts: [cdn.acme.example/reviews/]
//	    pixels: [1234567]
func (l *AppList) Extend(name string, data []byte) (*AppList, error) {
	if len(data) > maxAppsFileBytes {
		return nil, fmt.Errorf("shopify: %s is over %d MiB", name, maxAppsFileBytes>>20)
	}
	file := appsFile{base: l, claimed: map[string]int{}}
	if err := file.parse(string(data)); err != nil {
		return nil, fmt.Errorf("shopify: %s: %w", name, err)
	}
	return newAppList(slices.Concat(l.sources, file.entries)), nil
}

// appsFile reads a list from YAML's nodes, so that every error has its line.
type appsFile struct {
	base    *AppList
	entries []*appEntry
	claimed map[string]int // the line of each ID and trace
}

func appsFileError(at *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", at.Line, fmt.Sprintf(format, args...))
}

func (f *appsFile) parse(text string) error {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var doc, next yaml.Node
	if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
		return fmt.Errorf(`the file is empty; it starts with "version: %d"`, appsFileVersion)
	} else if err != nil {
		return appsSyntaxError(text, err)
	}
	if err := decoder.Decode(&next); err == nil && next.Content[0].Tag != "!!null" {
		return appsFileError(&next, `a second document starts here; put all apps under one "apps"`)
	} else if err != nil && !errors.Is(err, io.EOF) {
		return err
	}

	// A newer version may have other fields, so it is the first thing to report.
	root := doc.Content[0]
	fields, err := appsFileFields(root, "version", "apps")
	switch version := fields["version"]; {
	case version != nil && version.Value != strconv.Itoa(appsFileVersion):
		return appsFileError(version, "version %q is not one that this release reads; it reads version %d", version.Value, appsFileVersion)
	case err != nil:
		return err
	case version == nil:
		return appsFileError(root, `"version: %d" is missing`, appsFileVersion)
	}
	for _, node := range appsFileItems(fields["apps"]) {
		if err := f.entry(node); err != nil {
			return err
		}
	}
	return nil
}

// appsFileSlips are the usual causes of a syntax error, which YAML's own
// messages do not name.
var appsFileSlips = []struct {
	pattern *regexp.Regexp
	advice  string
}{
	{regexp.MustCompile("(?m)^```"), "remove the Markdown fence"},
	{regexp.MustCompile(`(?m)^ *\t`), "indent with spaces, not tabs"},
	{regexp.MustCompile(`(?m)(^ *|[:-])\x{a0}`), "replace the no-break space with a plain one"},
	{regexp.MustCompile(`[ \[,]\*/`), `put quotes around a script that starts with "*"`},
}

func appsSyntaxError(text string, err error) error {
	for _, slip := range appsFileSlips {
		if at := slip.pattern.FindStringIndex(text); at != nil {
			return fmt.Errorf("line %d: %s (%w)", 1+strings.Count(text[:at[0]], "\n"), slip.advice, err)
		}
	}
	return err
}

func (f *appsFile) entry(node *yaml.Node) error {
	fields, err := appsFileFields(node, "id", "name", "category", "handles", "scripts", "pixels", "embeds", "seen")
	if err != nil {
		return err
	}
	var e appEntry
	for _, key := range [...]string{"id", "name", "category", "handles", "scripts", "pixels", "embeds", "seen"} {
		for i, item := range appsFileItems(fields[key]) {
			if item.Kind != yaml.ScalarNode || i > 0 && (key == "id" || key == "name" || key == "category") {
				return appsFileError(item, "%s must be plain text", key)
			}
			if err := f.value(&e, key, item); err != nil {
				return err
			}
		}
	}
	isNew := f.base.byID[e.ID] == nil
	switch {
	case e.ID == "":
		return appsFileError(node, "the app has no id")
	case isNew && e.Name == "":
		return appsFileError(node, "app %q is new and so needs a name", e.ID)
	case isNew && len(e.Handles)+len(e.Scripts)+len(e.Pixels)+len(e.Embeds) == 0:
		return appsFileError(node, "app %q needs handles, scripts, pixels or embeds to be found by", e.ID)
	}
	f.entries = append(f.entries, &e)
	return nil
}

// value checks one value of a field and stores it in e.
func (f *appsFile) value(e *appEntry, key string, node *yaml.Node) error {
	text := strings.TrimSpace(node.Value)
	lower := strings.ToLower(text)
	switch key {
	case "id":
		if !appIDPattern.MatchString(lower) {
			return appsFileError(node, "id %q must be letters, digits, hyphens and dots", text)
		}
		e.ID = lower
		return f.claim(node, "id", lower)
	case "name":
		e.Name = text
	case "category":
		e.Category = lower
	case "handles":
		if !appHandlePattern.MatchString(lower) {
			return appsFileError(node, `handle %q must be like "acme-reviews" or "acme*"`, text)
		}
		e.Handles = append(e.Handles, lower)
		return f.claim(node, "handle", handleKey(lower))
	case "scripts":
		script, _, _ := strings.Cut(lower, "?") // as pasted from a page
		script = strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(script, "https:"), "http:"), "//")
		if !appScriptPattern.MatchString(script) {
			return appsFileError(node, `script %q must be like "acme.example", "cdn.acme.example/reviews/" or "*/acme-reviews.js"`, text)
		}
		e.Scripts = append(e.Scripts, script)
		return f.claim(node, "script", strings.TrimSuffix(script, "/"))
	case "pixels":
		id, err := strconv.ParseInt(text, 10, 64)
		if err != nil || id <= 0 {
			return appsFileError(node, "pixel %q must be the number in apiClientId", text)
		}
		e.Pixels = append(e.Pixels, id)
		return f.claim(node, "pixel", strconv.FormatInt(id, 10))
	case "embeds":
		if !embedPattern.MatchString(text) {
			return appsFileError(node, `embed %q must be the number that ends the id "shopify-block-..."`, text)
		}
		e.Embeds = append(e.Embeds, text)
		return f.claim(node, "embed", text)
	case "seen":
		e.Seen = append(e.Seen, text)
	}
	return nil
}

// claim refuses an ID or trace that the file has had before.
func (f *appsFile) claim(node *yaml.Node, kind, key string) error {
	if line, ok := f.claimed[kind+" "+key]; ok {
		return appsFileError(node, "%s %q repeats the one on line %d", kind, node.Value, line)
	}
	f.claimed[kind+" "+key] = node.Line
	return nil
}

// appsFileFields returns a mapping's known fields, even beside an error.
func appsFileFields(node *yaml.Node, known ...string) (fields map[string]*yaml.Node, err error) {
	if node.Kind != yaml.MappingNode {
		return nil, appsFileError(node, `expected "field: value" lines, with the fields %s`, strings.Join(known, ", "))
	}
	fields = map[string]*yaml.Node{}
	for pair := range slices.Chunk(node.Content, 2) {
		switch key := strings.ToLower(pair[0].Value); {
		case !slices.Contains(known, key):
			err = cmp.Or(err, appsFileError(pair[0], "unknown field %q; the fields are %s", pair[0].Value, strings.Join(known, ", ")))
		case fields[key] != nil:
			err = cmp.Or(err, appsFileError(pair[0], "field %q is given twice", key))
		default:
			fields[key] = pair[1]
		}
	}
	return fields, err
}

// appsFileItems returns a list's items. One value stands for a list of one.
func appsFileItems(node *yaml.Node) []*yaml.Node {
	switch {
	case node == nil, node.Tag == "!!null":
		return nil
	case node.Kind == yaml.SequenceNode:
		return node.Content
	}
	return []*yaml.Node{node}
}
