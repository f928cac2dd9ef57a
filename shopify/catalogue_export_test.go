package shopify

// SetMaxBytes lowers the bound on a snapshot, which no test could afford to reach.
func (c *Catalogue) SetMaxBytes(n int) { c.maxBytes = n }
