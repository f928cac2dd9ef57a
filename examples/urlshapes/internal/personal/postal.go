package personal

import (
	"regexp"
	"strings"
)

var (
	// street captures the words between a house number and the kind of street, and the word after.
	street = regexp.MustCompile(`\b\d{1,5}[a-d]?,? ((?:(?:[\pL'.]+|\d+(?:st|nd|rd|th)) ){1,4}?)` +
		`(?:street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln|drive|dr|court|ct|place|pl|way|parkway|pkwy|` +
		`highway|hwy|terrace|crescent|close|circle|square|gardens|grove|mews)\b\.?(?: (\pL+)|,|$| )`)

	// goods are words that make "26 inch road bike" and "2 tb hard drive" products.
	goods = regexp.MustCompile(`\b(?:inch|in|cm|mm|ft|oz|ml|lb|kg|[gtm]b|v|volt|watt|pack|pk|piece|pcs?|set|speed|pin|gang|` +
		`person|seater|x|for|with|and|size|men'?s|women'?s|kids|hard|flash|usb|ssd|thumb|disk|disc|wheel|belt|impact|off|` +
		`one|two|three|four|bikes?|tyres?|tires?|wheels|shoes?|sneakers?|boots?|helmets?|jackets?|jeans|hoodies?|shirts?|` +
		`socket|ratchet|shaft|switch|mats?|lights?|signs?|table|rug|mirror|pan|frame|glide|fighter|lego|martens|pepper|parts|kit)\b`)

	postal = regexp.MustCompile(strings.Join([]string{
		`\b(?:p\.? ?o\.? box|postfach|apartado) \d`,
		`\b(?:apt|apartment|suite|flat)\.? #?\d+[a-z]?,`,
		`\pL{3}(?:stra(?:ß|ss)e|str\.|gasse|weg|platz|allee|straat|laan|gracht|gatan|vägen|vej|gade) \d{1,4}[a-z]?\b`,
		`\b(?:stra(?:ß|ss)e|str\.) \d{1,4}[a-z]?\b`,
		`\b\d{1,4}(?: bis)?,? (?:rue|chemin|impasse|allée|quai|(?:avenue|boulevard|place) d(?:e|u|es)) \pL`,
		`\b\d{1,5} (?:(?:[nsew]|north|south|east|west) )?broadway\b`,
		`(?:^|, )(?:calle|avenida|carrer|rua|via|viale|piazza|ulica|ul\.) [\pL ]{3,40},? \d{1,4}(?:,|$| \d{5})`,
		`, ?[a-z]{2},? \d{5}\b`, `\pL [a-z]{2} \d{5}-\d{4}\b`, `^\d{5}-\d{4}$`, // a US state and ZIP code
		`\pL (?:ak|az|ca|co|dc|fl|ga|il|ma|md|mi|mn|nc|nj|nv|ny|oh|pa|tn|tx|ut|va|wa|wi) \d{5}$`,
		`\b[a-ceghj-nprstvxy]\d[a-z] \d[a-z]\d\b`, // a Canadian postcode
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
		if !goods.MatchString(m[1] + m[2]) {
			return true
		}
	}
	return false
}
