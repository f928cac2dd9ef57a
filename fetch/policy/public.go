package policy

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"maps"
	"reflect"
	"slices"
	"time"

	wording "github.com/botiquette/botiquette/internal/words"
)

// UnnamedPace returns a limit that no site's pace passes, or the zero Limit if
// every site has that of Host. It names no site, and shows no slower one's pace.
func (p Pace) UnnamedPace() Limit {
	if len(p.Sites) == 0 {
		return p.UnnamedSites
	}
	most := Limit{Every: p.Host.Every, Burst: p.Host.Burst, Concurrent: p.Host.Concurrent}
	for _, l := range append(slices.Collect(maps.Values(p.Sites)), cmp.Or(p.UnnamedSites, most)) {
		most = Limit{Every: min(most.Every, l.Every), Burst: max(most.Burst, l.Burst), Concurrent: max(most.Concurrent, l.Concurrent)}
	}
	return most
}

// Public returns the policy as JSON for anyone to read, with the keys of the
// YAML form, so that [Parse] reads it back. It holds what a site can observe and
// what the bot's page says. It leaves out MaxBody, and has UnnamedSites in place of Sites.
func (p Policy) Public() ([]byte, error) {
	p, err := p.Resolve()
	if err != nil {
		return nil, err
	}
	p.MaxBody, p.Pace.Sites, p.Pace.UnnamedSites = 0, nil, p.Pace.UnnamedPace()
	marshalers := json.JoinMarshalers(
		json.MarshalToFunc(func(enc *jsontext.Encoder, r *Rule) error { return r.schema().MarshalJSONTo(enc) }),
		json.MarshalToFunc(func(enc *jsontext.Encoder, d time.Duration) error {
			return json.MarshalEncode(enc, wording.Duration(d))
		}),
	)
	// YAML takes a bare U+2028 for a line break, so it is escaped as for JavaScript.
	data, err := json.Marshal(p.schema(), json.WithMarshalers(marshalers), json.Deterministic(true), jsontext.WithIndent("  "), jsontext.EscapeForJS(true))
	return append(data, '\n'), err
}

// MarshalJSONTo writes the keys that are set, as an object.
func (ks keys) MarshalJSONTo(enc *jsontext.Encoder) error {
	err := enc.WriteToken(jsontext.BeginObject)
	for _, k := range ks {
		if k.isSet() {
			err = errors.Join(err, enc.WriteToken(jsontext.String(k.name)), json.MarshalEncode(enc, k.public))
		}
	}
	return errors.Join(err, enc.WriteToken(jsontext.EndObject))
}

func (k key) isSet() bool {
	if inner, ok := k.public.(keys); ok {
		return slices.ContainsFunc(inner, key.isSet)
	}
	return !reflect.ValueOf(k.public).IsZero()
}
