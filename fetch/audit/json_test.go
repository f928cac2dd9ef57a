package audit

import (
	"encoding/json/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func stringsOf(text string) (found map[string]string, whole bool) {
	c, found := jsonCursor{rest: text}, map[string]string{}
	for name := range c.members {
		found[name] = c.text()
	}
	return found, c.whole()
}

const sampleJSON = `{"a": "x\\", "b\u00e9":"\"y\" \u0026", "c":["z",{"d":[[],{}]},"]"],"e":-1.5E+3,"f":{"g":null},"h":null}`

func TestJSONCursor(t *testing.T) {
	found, whole := stringsOf(sampleJSON)
	assert.True(t, whole)
	assert.Equal(t, map[string]string{"a": `x\`, "bé": `"y" &`, "c": "z", "e": "-1.5E+3", "f": "", "h": ""}, found)

	for i := 1; i < len(sampleJSON); i++ {
		for _, text := range []string{sampleJSON[:i], sampleJSON[:i] + sampleJSON} { // cut off, and written over
			_, whole := stringsOf(text)
			assert.False(t, whole, text)
		}
	}
	for _, text := range []string{`{"a":1,}`, `{"a"}`, `{"a":}`, `{}{}`, "{}\x00", `{"a":"\q"}`, `{"a":` + strings.Repeat("[", maxLine)} {
		_, whole := stringsOf(text)
		assert.False(t, whole, "%.40s", text)
	}
}

func FuzzJSONCursor(f *testing.F) {
	f.Add(sampleJSON)
	f.Fuzz(func(t *testing.T, text string) {
		found, whole := stringsOf(text)
		var want map[string]any
		if json.Unmarshal([]byte(text), &want) != nil || strings.ContainsAny(text, "\r\n") || strings.Count(text, "[")+strings.Count(text, "{") > maxDepth {
			return
		}
		assert.True(t, whole)
		for name, value := range want {
			if s, ok := value.(string); ok {
				assert.Equal(t, s, found[name])
			}
		}
	})
}
