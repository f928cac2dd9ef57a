package publish

import (
	"bytes"
	_ "embed"
	"html/template"
)

//go:embed page.html
var pageSource string

var pageTemplate = template.Must(template.New("page").Parse(pageSource))

func (d document) html() ([]byte, error) {
	var page bytes.Buffer
	err := pageTemplate.Execute(&page, d)
	return page.Bytes(), err
}
