package personal

import (
	"regexp"
	"strings"
)

var (
	// A number is a run of digit groups that is no part of a word or a model number.
	number = regexp.MustCompile(`(?:^|[^\pL\d-])(\+?\(?\d(?:[ ./()-]{0,3}\d){6,})\b`)

	phone = regexp.MustCompile(strings.Join([]string{
		`^\+`, // international
		`(?:^|\D)[2-9]\d\d\)?[ .-]?\d{3}[ .-]\d{4}(?:\D|$)`,       // North American
		`(?:^| )1?[2-9]\d{9}(?: |$)`,                              // the same, or Indian, run together
		`^1[3-9]\d[ -]?\d{4}[ -]?\d{4}$`,                          // Chinese
		`^[6-9]\d{4}[ -]\d{5}$`,                                   // Indian
		`^[67]\d\d \d{3} \d{3}$`,                                  // Spanish
		`^\(\d{2,4}\)`,                                            // an area code
		`^(?:00)?[1-9]\d? \(?\d{1,4}\)?[ -]\d{3,4}[ -]?\d{4,6}$`,  // international, its + read as a space
		`^(?:00)?[1-9]\d \d(?: \d\d){4}$`, `^00[1-9][\d ]{8,16}$`, // the same in pairs, or dialled
	}, "|"))
	localPhone = regexp.MustCompile(`^[2-9]\d\d-\d{4}$`)
	card       = regexp.MustCompile(`(?:^|\D)(?:[2-6]\d{3}(?:[ .-]?\d{4}){3}|3[47]\d\d[ .-]?\d{6}[ .-]?\d{5})(?:\D|$)`)
	years      = regexp.MustCompile(`^(?:(?:19|20)\d\d[ /-]*)+$`)
)

// hasNumber reports whether s holds a phone or card number. Barcodes, ISBNs
// and lists of sizes or years are neither.
func hasNumber(s string) bool {
	if localPhone.MatchString(s) && !strings.HasSuffix(s, "00") {
		return true
	}
	for _, m := range number.FindAllStringSubmatch(s, -1) {
		run, digits := m[1], keep(m[1], isDigit)
		n := len(digits)
		switch {
		case n < 9 && run[0] != '+', years.MatchString(run):
		case card.MatchString(run):
			return true
		case barcode(digits) && (run == digits || strings.HasPrefix(digits, "97")):
		case phone.MatchString(run),
			digits[0] == '0' && run[1] != '.' && n >= 10 && n <= 12, // a trunk prefix
			run == digits && (n == 11 || n == 12),                   // a country code and a number
			n >= 13 && n <= 19 && digits[0] >= '2' && digits[0] <= '6' && luhn(digits) && len(run)-n < 5:
			return true
		}
	}
	return false
}

// luhn reports whether digits end in the check digit that payment cards use.
func luhn(digits string) bool {
	sum := 0
	for i := range len(digits) {
		d := int(digits[len(digits)-1-i]-'0') << (i % 2)
		sum += d/10 + d%10
	}
	return sum%10 == 0
}

// barcode reports whether digits are a UPC, EAN or ISBN-13 with its check digit.
func barcode(digits string) bool {
	sum := 0
	for i := range len(digits) {
		sum += int(digits[len(digits)-1-i]-'0') * (1 + i%2*2)
	}
	return (len(digits) == 12 || len(digits) == 13) && sum%10 == 0
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func keep(s string, wanted func(rune) bool) string {
	return strings.Map(func(r rune) rune {
		if wanted(r) {
			return r
		}
		return -1
	}, s)
}
