package policy

import (
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding"
	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The YAML parser takes quadratic time on deep nesting, long keys and very many
// keys. A policy nests four deep, and maxTokens has room for 2,000 rules.
const (
	maxTokens = 25_000
	maxDepth  = 16             // of brackets
	maxColumn = 256            // of a key's colon or an entry's dash, which bounds indents
	maxValues = 10 * maxTokens // after aliases have multiplied them
)

// A decoder walks a YAML syntax tree, rather than unmarshalling it, to keep
// the line of each value and its exact spelling: version 1.10 is not 1.1.
type decoder struct {
	report
	anchors map[string]ast.Node
	values  int
}

// A value is a node of the tree and the field that it stands for.
type value struct {
	*decoder
	field string
	node  ast.Node // nil if there is none
}

// document returns the root of the one document in data.
func (d *decoder) document(data []byte) (root value, ok bool) {
	src, ok := d.text(data)
	if !ok {
		return root, false
	}
	tokens := lexer.Tokenize(src)
	if !d.screen(tokens) {
		return root, false
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		d.syntax(src, err)
		return root, false
	}
	d.anchors = map[string]ast.Node{}
	for _, doc := range file.Docs {
		if doc.Body != nil && doc.Body.Type() != ast.DirectiveType {
			root = d.value("", doc.Body, doc.Body)
		}
	}
	if root.node == nil {
		d.failAt(0, "", "the file is empty; a policy needs name, url and allow")
	}
	return root, root.node != nil
}

// screen refuses a second document, and what would stall the parser.
func (d *decoder) screen(tokens token.Tokens) bool {
	count, depth, begun, ended := 0, 0, false, false
	for _, t := range tokens {
		nests := false
		switch t.Type {
		case token.CommentType:
			continue
		case token.DocumentHeaderType, token.DocumentEndType:
			ended = begun
			continue
		case token.SequenceStartType, token.MappingStartType:
			depth++
		case token.SequenceEndType, token.MappingEndType:
			depth--
		case token.MappingValueType, token.MappingKeyType, token.SequenceEntryType, token.AnchorType, token.TagType:
			begun, nests = true, true
		}
		switch count++; {
		case ended:
			d.failAt(t.Position.Line, "", "a second YAML document starts here; a file holds one policy, so remove the --- above or split the file")
		case count > maxTokens:
			d.failAt(t.Position.Line, "", "the policy has too many entries; cover many paths with one * pattern")
		case depth > maxDepth, nests && depth == 0 && t.Position.Column > maxColumn, t.NextType() == token.MappingValueType && len(t.Value) > maxColumn:
			d.failAt(t.Position.Line, "", `this is nested too deep, or too long for a key; close any open brackets, and put quotes around text that holds ": "`)
		default:
			continue
		}
		return false
	}
	return true
}

// text returns data as UTF-8 with Unix line ends and plain spaces.
func (d *decoder) text(data []byte) (string, bool) {
	if len(data) > maxFile {
		d.failAt(0, "", "the file is larger than %d KiB, which no policy needs; cover many paths with one * pattern", maxFile>>10)
		return "", false
	}
	src, _, err := transform.String(utf.BOMOverride(encoding.Nop.NewDecoder()), string(data))
	if err != nil {
		d.failAt(0, "", "%w; save the file as UTF-8", err)
		return "", false
	}
	src = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(src)
	if i := strings.IndexFunc(src, func(c rune) bool {
		return c == utf8.RuneError || unicode.IsControl(c) && c != '\n' && c != '\t'
	}); i >= 0 {
		d.failAt(1+strings.Count(src[:i], "\n"), "", "this is not UTF-8 text; save the file as UTF-8, without control characters")
		return "", false
	}
	// A policy copied from a web page has no-break spaces for plain ones.
	return strings.ReplaceAll(src, "\u00a0", " ") + "\n", true
}

func (d *decoder) syntax(src string, err error) {
	line, message := 0, err.Error()
	if e, ok := errors.AsType[yaml.Error](err); ok && e.GetToken() != nil {
		line, message = e.GetToken().Position.Line, e.GetMessage()
	}
	fix := `check the indent and the brackets, and put quotes around text that holds ": " or starts with a symbol such as * or @`
	if lines := strings.Split(src, "\n"); 0 < line && line <= len(lines) {
		switch text := strings.TrimLeft(lines[line-1], " "); {
		case strings.HasPrefix(text, "\t"):
			fix = "indent with spaces, not tabs"
		case strings.HasPrefix(text, "```"):
			fix = "remove the ``` lines, which belong to Markdown"
		}
	}
	d.failAt(line, "", "this is not YAML (%.200s); %s", strings.Join(strings.Fields(message), " "), fix)
}

// value records that field is written at key, and sees through the anchors,
// aliases and tags around its node.
func (d *decoder) value(field string, key, node ast.Node) value {
	v := value{decoder: d, field: field}
	if field != "" {
		d.lines[field] = key.GetToken().Position.Line
	}
	if d.values++; d.values > maxValues {
		v.failf("aliases repeat over %d values; write fewer", maxValues)
		return v
	}
	switch n := node.(type) {
	case *ast.NullNode:
	case *ast.AnchorNode:
		v = d.value(field, key, n.Value)
		d.anchors[n.Name.GetToken().Value] = v.node
	case *ast.AliasNode:
		name := n.Value.GetToken().Value
		target, known := d.anchors[name]
		if v.node = target; !known {
			v.failf("YAML reads a leading * as an alias, and there is no anchor %.60q; start a pattern with /, and put quotes around other text", name)
		}
	case *ast.TagNode:
		if n.Start.Value == "!!str" {
			return d.value(field, key, n.Value)
		}
		v.failf("YAML reads %.60q as a tag; put quotes around text that starts with !", n.Start.Value)
	default:
		v.node = node
	}
	return v
}

func (v value) failf(format string, args ...any) { v.report.failf(v.field, format, args...) }

// scalar returns the text of a single value, as it was written.
func (v value) scalar() (string, bool) {
	switch n := v.node.(type) {
	case nil:
		return "", true
	case *ast.LiteralNode:
		return strings.TrimSpace(n.Value.Value), true
	case *ast.StringNode:
		return n.Value, true
	case ast.ScalarNode:
		return n.GetToken().Value, true
	case *ast.MappingNode:
		// Within braces the parser splits at any colon, as in {eu: [2001:db8::/32]}.
		if !n.IsFlowStyle && len(n.Values) == 1 {
			pair := n.Values[0]
			if _, ok := pair.Value.(ast.ScalarNode); ok && pair.Value.Type() != ast.NullType {
				joined := strings.TrimSpace(pair.Key.GetToken().Origin + ":" + pair.Value.GetToken().Origin)
				if !strings.ContainsAny(joined, " \t\n\"'") {
					return joined, true
				}
			}
		}
	}
	v.failf(`takes one value, not a list or a mapping; put quotes around text that holds ": " or starts with a bracket`)
	return "", false
}

// items returns the entries of a list. One value alone is a list of one.
func (v value) items() (items []value) {
	switch n := v.node.(type) {
	case nil:
	case *ast.SequenceNode:
		for i := 0; i < len(n.Values) && len(v.mistakes) < maxMistakes; i++ {
			items = append(items, v.value(item(v.field, i), n.Values[i], n.Values[i]))
		}
	case *ast.MappingNode:
		v.failf(`takes a list; start each entry with "- "`)
	default:
		if s, _ := v.scalar(); strings.Contains(s, ",") {
			v.failf("takes a list; put brackets around %.100q", s)
		} else {
			items = append(items, value{v.decoder, item(v.field, 0), n})
		}
	}
	return items
}

func (v value) isMapping() bool {
	_, ok := v.node.(*ast.MappingNode)
	return ok
}

// entries yields the keys and values of a mapping, and reports repeated keys.
func (v value) entries() iter.Seq2[string, value] {
	return func(yield func(string, value) bool) {
		for _, entry := range v.node.(*ast.MappingNode).Values {
			key := entry.Key.GetToken()
			field := child(v.field, key.Value)
			if first, repeated := v.lines[field]; repeated {
				v.failAt(key.Position.Line, field, "is already set on line %d; keep one of the two", first)
			} else if len(v.mistakes) == maxMistakes || !yield(key.Value, v.value(field, entry.Key, entry.Value)) {
				return
			}
		}
	}
}

// fields hands each entry of a mapping to the reader of its key.
func (v value) fields(known keys) {
	if v.node == nil {
		return
	}
	names := slices.Sorted(maps.Keys(known))
	if !v.isMapping() {
		v.failAt(v.node.GetToken().Position.Line, v.field, `takes lines of "key: value", with a space after the colon; the keys are %s`, strings.Join(names, ", "))
		return
	}
	for key, entry := range v.entries() {
		if read, ok := known[key]; ok {
			read(entry)
		} else {
			entry.failf("unknown key; %s", advice(key, entry, names))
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
	case entry.node == nil && entry.field != key:
		return "inside { } a comma ends a value, so put quotes around text that holds one"
	}
	return "the keys here are " + strings.Join(names, ", ")
}
