package policy

import (
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/botiquette/botiquette/internal/yamlfile"
)

// A value is a node of a YAML file and the field that it stands for.
type value struct {
	*report
	field string
	node  *yaml.Node
}

// inner returns a value within v, and records the line of its field.
func (v value) inner(field string, line int, node *yaml.Node) value {
	v.lines[field] = line
	return value{v.report, field, node}
}

func (v value) failf(format string, args ...any) { v.report.failf(v.field, format, args...) }

func (v value) isMapping() bool { return v.node.Kind == yaml.MappingNode }

// scalar returns the text of a single value, as it was written.
func (v value) scalar() (string, bool) {
	switch {
	case yamlfile.IsNull(v.node):
		return "", true
	case v.node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		return strings.TrimSpace(v.node.Value), true
	case v.node.Kind == yaml.ScalarNode:
		return v.node.Value, true
	}
	v.failf(`takes one value, not a list or a mapping; put quotes around text that holds ": " or starts with a bracket`)
	return "", false
}

// items returns the entries of a list. One value alone is a list of one.
func (v value) items() (items []value) {
	switch {
	case v.isMapping():
		v.failf(`takes a list; start each entry with "- "`)
	case strings.Contains(v.node.Value, ","):
		v.failf("takes a list; put brackets around %.100q", v.node.Value)
	default:
		for i, node := range yamlfile.Items(v.node) {
			items = append(items, v.inner(item(v.field, i), node.Line, node))
		}
	}
	return items
}

// entries yields the keys and values of a mapping, and reports repeated keys.
func (v value) entries() iter.Seq2[string, value] {
	return func(yield func(string, value) bool) {
		for pair := range slices.Chunk(v.node.Content, 2) {
			key := pair[0]
			field := child(v.field, key.Value)
			if first, repeated := v.lines[field]; repeated {
				v.failAt(key.Line, field, "is already set on line %d; keep one of the two", first)
			} else if len(v.mistakes) == maxMistakes || !yield(key.Value, v.inner(field, key.Line, pair[1])) {
				return
			}
		}
	}
}

// fields hands each entry of a mapping to the reader of its key.
func (v value) fields(known keys) {
	if yamlfile.IsNull(v.node) {
		return
	}
	var names []string
	for _, k := range known {
		names = append(names, k.name)
	}
	slices.Sort(names)
	if !v.isMapping() {
		v.failAt(v.node.Line, v.field, `takes lines of "key: value", with a space after the colon; the keys are %s`, strings.Join(names, ", "))
		return
	}
	for name, entry := range v.entries() {
		if i := slices.IndexFunc(known, func(k key) bool { return k.name == name }); i >= 0 {
			known[i].read(entry)
		} else {
			entry.failf("unknown key; %s", advice(name, entry, names))
		}
	}
}

// advice guesses what was meant by an unknown key.
func advice(key string, entry value, names []string) string {
	near, isNear := nearest(key, names)
	switch {
	case strings.Contains(key, ":"):
		return "put a space after the colon"
	case key == "<<":
		return "a policy has no merge keys, so write the values out"
	case homes[key] != "":
		return "it belongs under " + homes[key]
	case isNear:
		return `did you mean "` + near + `"?`
	case yamlfile.IsNull(entry.node) && entry.field != key:
		return "inside { } a comma ends a value, so put quotes around text that holds one"
	}
	return "the keys here are " + strings.Join(names, ", ")
}
