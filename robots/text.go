package robots

import (
	"context"
	"net/url"
)

// KeepText makes the cache keep each file's text beside its rules from now on.
// The text counts towards MaxBytes.
func (t *Transport) KeepText() {
	t.init()
	t.cache.keepsText.Store(true)
}

// Text returns the robots.txt that governs u's origin as the site sent it, and
// fetches it if that is due. Where there is no file to read, it returns the
// error of [Transport.Check], if any.
//
// It calls [Transport.KeepText]. A file that was read before that call is read
// again: from the State, or else from the site.
func (t *Transport) Text(ctx context.Context, u *url.URL) (text string, found bool, err error) {
	t.KeepText()
	for {
		u, a, err := t.ask(ctx, u)
		switch {
		case err != nil:
			return "", false, err
		case a.entry.Kind != kindFile:
			return "", false, t.refusal(u, a.entry)
		case a.entry.text != nil:
			return *a.entry.text, true, nil
		}
		key := t.keyFor(a.origin.robotsURL(), "")
		t.cache.mu.Lock()
		if t.cache.entries.Get(key) == a.entry {
			t.cache.entries.Remove(key)
		}
		t.cache.mu.Unlock()
	}
}
