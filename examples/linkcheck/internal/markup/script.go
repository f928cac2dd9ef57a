package markup

import (
	"bytes"
	"iter"
	"regexp"
	"slices"
	"unicode/utf8"
)

// Script reads a script, which is not run, for the anchors that it may add.
func Script(body []byte) Document {
	var names Anchors
	names.addFromScript(body)
	return Document{Scripted: names.sorted()}
}

// wildcard ends a name whose rest only the running script knows. Alone, it stands for any name.
const wildcard = "*"

// MayHave is [Anchors.Has] for the anchors of scripts, of which only the start may be known.
func (a Anchors) MayHave(fragment string) bool {
	decoded := unescape(fragment)
	for n := range min(len(decoded), maxText) + 1 {
		if a.has(decoded[:n] + wildcard) {
			return true
		}
	}
	return a.Has(fragment)
}

// addFromScript adds what a script writes after "#" or gives as an id, as in
// el.id = "x", {id: "x"}, setAttribute("id", "x") and '<p id="x">'.
func (a *Anchors) addFromScript(script []byte) {
	if loadsMore(script) {
		a.add([]byte(wildcard))
		return
	}
	for _, after := range around(script, "#") {
		a.addName(leadingName(after))
	}
	for before, after := range around(script, "id") {
		value := bytes.TrimLeft(after, " =:,]"+quotes)
		gap := after[:len(after)-len(value)]
		sign := bytes.LastIndexAny(gap, "=:,")
		if sign < 0 || endsInName(before) || endsInAny(before, "?", "&") {
			continue
		}
		name := leadingName(value)
		a.addName(name)
		if bytes.ContainsAny(gap[sign:], quotes) {
			if goesOn(value[len(name):]) {
				a.add(append(slices.Clip(name), wildcard...))
			}
		} else if isExpression(value) && setsID(before, bytes.TrimSpace(gap)) {
			a.add([]byte(wildcard))
		}
	}
}

const quotes = "\\\"'`"

func (a *Anchors) addName(name []byte) {
	if len(bytes.TrimLeft(name, "0123456789")) > 0 { // a number is a record's id
		a.add(name)
	}
}

// goesOn reports whether more is joined to the text before rest, as in "tab-" + n or `tab-${n}`.
func goesOn(rest []byte) bool {
	rest = bytes.TrimLeft(rest, " "+quotes)
	return startsWithAny(rest, "+", "${", "{{", "<%", ".concat(")
}

// isExpression is false of the values that JSON writes without quotes.
func isExpression(value []byte) bool {
	return len(value) > 0 && (value[0] < '0' || value[0] > '9') && !startsWithAny(value, "-", "{", "[", "null", "true", "false")
}

// setsID tells el.id = x, {id: x} and ("id", x) from a variable or a comparison.
func setsID(before, gap []byte) bool {
	if endsInAny(before, ".") {
		return string(gap) == "="
	}
	return string(gap) == ":" || bytes.ContainsAny(gap, quotes)
}

// imported matches what follows "import" in a statement or a call.
var imported = regexp.MustCompile(`^\s*([{*"'(]|[\w$]+(,\s*[{*]| from\s*["']))`)

// loadsMore reports whether a script may bring in markup or another script, which could hold any anchor.
func loadsMore(script []byte) bool {
	for before := range around(script, "(") {
		if endsInAny(before, "fetch", ".ajax", ".load", ".send", "getScript") {
			return true
		}
	}
	for before := range around(script, "script") {
		if endsInAny(before, `"`, "'", "<") {
			return true
		}
	}
	for before, after := range around(script, "import") {
		if !endsInName(before) && imported.Match(after[:min(len(after), maxText)]) {
			return true
		}
	}
	return false
}

// around yields the text before and after each mark in text.
func around(text []byte, mark string) iter.Seq2[[]byte, []byte] {
	return func(yield func(before, after []byte) bool) {
		for rest, found := text, true; found; {
			if _, rest, found = bytes.Cut(rest, []byte(mark)); found && !yield(text[:len(text)-len(rest)-len(mark)], rest) {
				return
			}
		}
	}
}

func startsWithAny(text []byte, starts ...string) bool {
	return slices.ContainsFunc(starts, func(s string) bool { return bytes.HasPrefix(text, []byte(s)) })
}

func endsInAny(text []byte, ends ...string) bool {
	return slices.ContainsFunc(ends, func(s string) bool { return bytes.HasSuffix(text, []byte(s)) })
}

func leadingName(text []byte) []byte {
	text = text[:min(len(text), maxText)]
	return text[:len(text)-len(bytes.TrimLeftFunc(text, inName))]
}

func endsInName(text []byte) bool { return len(text) > 0 && inName(rune(text[len(text)-1])) }

func inName(c rune) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' || c == '_' || c >= utf8.RuneSelf
}
