package audit

import (
	"errors"
	"strings"

	"github.com/valyala/fastjson"
)

var errJSON = errors.New("not one whole JSON object: each entry must be on one line")

// innerFields names what is inside the fields that are objects.
var innerFields = func() [fieldCount]map[string]field {
	headers := map[string]field{}
	for f, name := range headerNames {
		if name != "" {
			headers[name], headers[strings.ToLower(name)] = field(f), field(f)
		}
	}
	return [fieldCount]map[string]field{fAllHeaders: headers, fAllReplyHeaders: headers, fSomeHeaders: headers, fCaddyRequest: caddyRequest}
}()

// A jsonParser cuts lines of JSON into fields. It gathers a line's values in
// one buffer, so that they cost one allocation.
type jsonParser struct {
	parser fastjson.Parser
	values []byte
	found  []jsonValue
}

type jsonValue struct {
	field    field
	from, to int
}

func (p *jsonParser) parse(line string, e *entry) (*format, error) {
	v, err := p.parser.Parse(line)
	if err != nil {
		return nil, errJSON
	}
	object := v.GetObject()
	var f *format
	for _, f = range jsonFormats {
		if object.Get(f.marker) != nil {
			break
		}
	}
	p.values, p.found = p.values[:0], p.found[:0]
	p.gather(object, f.fields)
	values := string(p.values)
	for _, v := range p.found {
		e.set(v.field, values[v.from:v.to])
	}
	return f, nil
}

func (p *jsonParser) gather(object *fastjson.Object, fields map[string]field) {
	object.Visit(func(name []byte, v *fastjson.Value) {
		f, ok := fields[string(name)]
		if !ok {
			return
		}
		if list := v.GetArray(); len(list) > 0 {
			v = list[len(list)-1]
		}
		from := len(p.values)
		switch v.Type() {
		case fastjson.TypeString:
			p.values = append(p.values, v.GetStringBytes()...)
		case fastjson.TypeNumber, fastjson.TypeTrue:
			p.values = v.MarshalTo(p.values)
		}
		p.found = append(p.found, jsonValue{f, from, len(p.values)})
		if innerFields[f] != nil {
			p.gather(v.GetObject(), innerFields[f])
		}
	})
}
