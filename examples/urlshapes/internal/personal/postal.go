package personal

import (
	"regexp"
	"strings"
)

// plainStreets are the kinds of street that seldom name anything else.
const plainStreets = `street|avenue|ave|rd|boulevard|blvd|lane|ln|parkway|pkwy|highway|hwy|terrace|ter|crescent|mews`

var (
	// street captures what leads up to a house number, the number, the name, the kind of street and the word after.
	street = regexp.MustCompile(`(size |\b)(\d{1,5})[a-d]?,? ((?:(?:[\pL'.]+|\d+(?:st|nd|rd|th)) ){1,4}?)` +
		`(` + plainStreets + `|st|road|drive|dr|court|ct|place|pl|way|close|circle|square|gardens|grove|trail|loop)\b\.?(?: (\pL+)|,|$| )`)
	plainStreet = regexp.MustCompile(`^(?:` + plainStreets + `)$`)

	// A measure shows that the number is no house's, as in "2 tb hard drive".
	measure = regexp.MustCompile(`^(?:inch|in|cm|mm|ft|foot|oz|ml|gallon|litre|liter|lb|kg|[gtm]b|v|volt|watt|led|[ck]arat|pack|pk|` +
		`piece|pcs?|set|speed|pin|gang|tier|drawer|person|seater|year|x)\b|\b(?:for|with|and|size)\b`)
	// goods make "2024 trek road bike" a product.
	goods = regexp.MustCompile(`\b(?:men'?s|women'?s|kids|hard|flash|usb|ssd|thumb|disk|disc|wheel|belt|impact|off|` +
		`one|two|three|four|bikes?|tyres?|tires?|wheels|shoes?|sneakers?|boots?|helmets?|jackets?|jeans|hoodies?|shirts?|` +
		`socket|ratchet|shaft|switch|mats?|lights?|signs?|table|rug|mirror|pan|frame|glide|fighter|lego|martens|pepper|parts|kit|` +
		`set|settings?|tennis|running|style)\b`)

	postal = regexp.MustCompile(strings.Join([]string{
		`\b(?:p\.? ?o\.? box|postfach|apartado) \d`,
		`\b(?:apt|apartment|suite|flat)\.? #?\d+[a-z]?,`,
		`\pL{3}(?:stra(?:ß|ss)e|str\.|gasse|weg|platz|allee|straat|laan|gracht|gatan|vägen|vej|gade) \d{1,4}[a-z]?\b`,
		`\b(?:stra(?:ß|ss)e|str\.) \d{1,4}[a-z]?\b`,
		`\b\d{1,4}(?: bis)?,? (?:rue|chemin|impasse|allée|quai|(?:avenue|boulevard|place) d(?:e|u|es)) \pL`,
		`\b\d{1,5} (?:(?:[nsew]|north|south|east|west) )?broadway\b`,
		`(?:^|, )(?:calle|avenida|carrer|rua|via|viale|piazza|ulica|ul\.) [\pL ]{3,40},? \d{1,4}(?:,|$| \d{5}| \pL{4,}$)`,
		`(?:^|, )(?:am|an der|auf der|im|in der|zum|zur) [\pL ]{3,30} \d{1,3}[a-z]?,? \d{4,5} \pL`,
		`, ?[a-z]{2},? \d{5}\b`, `\pL [a-z]{2} \d{5}-\d{4}\b`, `^\d{5}-\d{4}$`, // a US state and ZIP code
		`\pL (?:ak|az|ca|co|dc|fl|ga|il|ma|md|mi|mn|nc|nj|nv|ny|oh|pa|tn|tx|ut|va|wa|wi) \d{5}$`,
		`\b[a-ceghj-nprstvxy]\d[a-z] \d[a-z]\d\b`,                                              // a Canadian postcode
		`^[a-ceghj-nprstvxy]\d[a-z]\d[a-z]\d$`, `^(?:[ensw]|ec|nw|se|sw|wc)\d[a-z]\d[a-z]{2}$`, // it, or a London one, run together
	}, "|"))

	ukPostcode = regexp.MustCompile(`\b[a-pr-uwyz][a-hk-y]?\d[a-z\d]? \d([abd-hjlnp-uw-z]{2})\b`)
	unit       = regexp.MustCompile(`^(?:tb|gb|xl|xs|oz|lb|ft|hp|hz|ah|th|nd|rd|st|qt|pt|dr|wd)$`) // "ps5 1tb"
)

// hasPostal reports whether s holds a street address or a full postcode.
func hasPostal(s string) bool {
	if postal.MatchString(s) {
		return true
	}
	if m := ukPostcode.FindStringSubmatch(s); m != nil && !unit.MatchString(m[1]) {
		return true
	}
	// An address that became a path segment has hyphens for its spaces.
	for _, m := range street.FindAllStringSubmatch(strings.ReplaceAll(s, "-", " "), -1) {
		size, house, name, kind, next := m[1], m[2], m[3], m[4], m[5]
		switch {
		case size != "", measure.MatchString(name), goods.MatchString(next):
		case goods.MatchString(name) && !plainStreet.MatchString(kind):
		case (kind == "trail" || kind == "loop") && len(house) < 3: // "series 9 sport loop"
		default:
			return true
		}
	}
	return false
}
