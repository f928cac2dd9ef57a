package robots

import (
	"errors"
	"fmt"
	"time"

	"github.com/botiquette/botiquette/internal/state"
)

// A Reason says why a URL is disallowed.
type Reason string

// The reasons of a [DisallowedError].
const (
	// ByRule means that the file forbids the URL.
	ByRule Reason = "rule"
	// ByUse means that the file is against one of [Transport.Uses].
	ByUse Reason = "use"
	// Withheld means that the site does not show this bot its file: it answered
	// 401 or 403, sent a challenge, or redirected to what is no robots.txt.
	Withheld Reason = "withheld"
	// Unreachable means that the file could not be read, so nothing may be
	// fetched for now (RFC 9309, section 2.3.1.4).
	Unreachable Reason = "unreachable"
)

// A DisallowedError reports a request that was not sent because of robots.txt.
type DisallowedError struct {
	URL    string
	Reason Reason
	// Decision holds the group, the rule and its line, for [ByRule].
	Decision Decision
	// Status is that of the reply to the robots.txt request, or 0 if none came.
	Status int
	// Challenge names the service that challenged that request, if one did.
	Challenge string
	// RetryAt is when the file may be asked for again, for [Unreachable]. It is
	// zero where waiting is not expected to help.
	RetryAt time.Time
	// Err is the cause, where the status does not tell it.
	Err error
}

func (e *DisallowedError) Error() string {
	if e.Reason == ByRule || e.Reason == ByUse {
		return fmt.Sprintf("robots: %s is %s", e.URL, e.Decision)
	}
	cause := fmt.Sprintf("status %d", e.Status)
	switch {
	case e.Challenge != "":
		cause += ", a challenge from " + e.Challenge
	case e.Err != nil:
		cause = e.Err.Error()
	}
	text := fmt.Sprintf("robots: %s is disallowed: robots.txt is %s (%s)", e.URL, e.Reason, cause)
	if !e.RetryAt.IsZero() {
		text += "; try again at " + e.RetryAt.UTC().Format(time.RFC3339)
	}
	return text
}

// Unwrap returns e.Err.
func (e *DisallowedError) Unwrap() error { return e.Err }

// Refused marks the error as a refusal: nothing was sent.
func (*DisallowedError) Refused() bool { return true }

// A StateError reports that the shared [State] failed. Without it nobody can
// tell whether a copy still holds, so the request was not sent.
type StateError = state.Error

func stateDown(err error) bool { return errors.As(err, new(*StateError)) }

// A urlError reports a URL for which no robots.txt can answer.
type urlError struct{ err error }

func (e urlError) Error() string { return "robots: " + e.err.Error() }
func (e urlError) Unwrap() error { return e.err }
func (urlError) Refused() bool   { return true }
