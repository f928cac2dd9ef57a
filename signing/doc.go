// Package signing lets a bot prove who it is with Web Bot Auth: HTTP message
// signatures (RFC 9421) made with an Ed25519 key that the bot publishes.
//
// A bot needs three things: a [Key], a [Directory] that publishes it on the
// bot's own origin, and a [Transport] that signs each request. Where a Shopify
// merchant has issued a crawler-access signature, a [Merchant] takes the place
// of the bot's own on that store.
//
// A site, or a test, checks a bot with a [Verifier].
package signing

// The three headers of a signed request.
const (
	headerSignature = "Signature"
	headerInput     = "Signature-Input"
	headerAgent     = "Signature-Agent"
)

// The tag says what a signature is for, so that one kind cannot pass for the other.
const (
	requestTag   = "web-bot-auth"
	directoryTag = "http-message-signatures-directory"
)
