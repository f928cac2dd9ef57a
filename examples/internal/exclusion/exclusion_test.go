package exclusion

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAWWWNameStandsForItsDomainButNotForAPublicSuffix(t *testing.T) {
	set := setOf([]string{"https://www.shop.example", "www.gov.uk", "www.myshopify.com"})
	for site, covered := range map[string]bool{
		"eu.shop.example": true, "www.gov.uk": true, "council.gov.uk": false, "hats.myshopify.com": false,
	} {
		assert.Equal(t, covered, set.Covers(site), site)
	}
}
