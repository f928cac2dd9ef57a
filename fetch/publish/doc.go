// Package publish makes what a bot shows to the world from the policy that it
// runs under: its page, its key directory, its Signature Agent Card and its
// list of addresses.
//
// The page is written for a site's owner who found the bot's name in a log. It
// states only what package fetch enforces for the policy, or what the operator
// wrote in it.
//
// [Handler] serves everything. [Files] returns what a static host can serve.
package publish
