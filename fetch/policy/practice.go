package policy

import "cmp"

// Practice is what the operator says of the program around the library. The
// bot's page gives it as the operator's word: nothing enforces or audits it.
type Practice struct {
	// OwnDomains says that a visit to a site keeps to that site's own domains.
	OwnDomains bool
	// PageLimit is the most pages that a visit asks for. Zero says nothing.
	PageLimit int
	// Schedule says which sites are visited, and when.
	Schedule string
	// MerchantSignatures says that a store's own crawler-access signature is
	// sent where its owner has supplied one.
	MerchantSignatures bool
	// Forms is "none" or "search": the forms that are submitted. Empty says nothing.
	Forms string
	// NoScripts says that no page's JavaScript is run (scripts: false).
	NoScripts bool
	// Also lists further promises, one sentence each.
	Also []string
}

// resolvePage checks what only the bot's page uses.
func (p *Policy) resolvePage(r *report) {
	p.DisplayName = r.prose("display_name", p.DisplayName)
	for _, link := range [][2]string{{"page_url", p.PageURL}, {"privacy_url", p.PrivacyURL}, {"contact_url", p.ContactURL}} {
		if _, err := webAddress(link[1]); link[1] != "" && err != nil {
			r.failf(link[0], "%w", err)
		}
	}

	practice := &p.Practice
	r.count("practice.page_limit", practice.PageLimit)
	practice.Schedule = r.prose("practice.schedule", practice.Schedule)
	practice.Also = each("practice.also", practice.Also, r.prose)
	if practice.Forms != "" {
		practice.Forms = oneOf(r, "practice.forms", practice.Forms, "none", "search")
	}
	if practice.NoScripts && p.UserAgent == Browser {
		r.failf("practice.scripts", "a bot with user_agent: browser runs a page's scripts; remove one of the two")
	}
}

// Page returns the address of the bot's page: PageURL, or else URL.
func (p Policy) Page() string { return cmp.Or(p.PageURL, p.URL) }
