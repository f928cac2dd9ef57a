package js

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAssigned(t *testing.T) {
	for src, want := range map[string]string{
		`a.b = "x"`:                             "x",
		`{a.b: 'it\'s "x"'}`:                    `it's "x"`,
		`a.b = a.b || ""; a.b=""; a.b="\u00e9"`: "é",
		`za.b = "x"; a.bc = "x"; a.b == "x"`:    "",
		`log('a.b = "x"')`:                      "",
		`a.b = "unclosed\"`:                     "",
	} {
		assert.Equal(t, want, Assigned([]byte(src), "a.b").Text(), src)
	}
}

func TestFieldsSkipWhatIsNested(t *testing.T) {
	v := Value(`{"in": {"n": 1}, s: "],n:2", 'list': [3, [4, 5], "6",], n: 7, big: 12345678901234567890}, n: 8`)
	assert.EqualValues(t, 7, v.Field("n").Int())
	assert.Zero(t, v.Field("big").Int())
	assert.Nil(t, v.Field("none"))
	var items []string
	for item := range v.Field("list").Items() {
		items = append(items, string(item))
	}
	assert.Equal(t, []string{"3", "[4, 5]", `"6"`}, items)
}

func TestURLs(t *testing.T) {
	src := `// load("https://a/1"); load("https://a/2")
		x = ["https://a/3", "https://a/4"]; /* "https://a/5" "https://a/6" */
		load("https://b/1", '//b/2' + id); // see https://a/7
		s.src = ` + "`http://b/3`"
	var got []string
	for u := range URLs([]byte(src)) {
		got = append(got, string(u))
	}
	assert.Equal(t, []string{"b/1", "b/2", "b/3"}, got)
}
