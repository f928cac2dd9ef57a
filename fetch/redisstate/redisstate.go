// Package redisstate keeps a bot's [fetch.State] in Redis, so that its promises
// hold for a whole fleet. It works with a single node, Sentinel and Cluster.
//
// Each call is decided by a script, on Redis's clock, so the workers' clocks
// need not agree. Calls that are made at the same time travel together. Hosts
// and URLs are stored as digests, and every key but the exclusions expires.
//
// For the promises to outlast a restart of Redis, run it with
//
//	appendonly yes
//	appendfsync always
//	maxmemory-policy noeviction
package redisstate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/botiquette/botiquette/fetch"
)

// defaultPrefix names a fleet that was given no other name.
const defaultPrefix = "botiquette"

// A State is a [fetch.State] in Redis. It is safe for concurrent use.
type State struct {
	batcher
	owned bool // whether the client is the State's to close

	prefix                          string
	global, globalSlots, exclusions key
}

var _ fetch.State = (*State)(nil)

// New returns a State on a client that stays the caller's. The client should
// have ContextTimeoutEnabled, and must not read from replicas.
//
// States with the same prefix are one fleet; an empty one means
// "botiquette". Every key begins with the prefix in braces, which keeps the
// fleet on one shard of a cluster.
func New(client redis.UniversalClient, prefix string) (*State, error) {
	if strings.ContainsAny(prefix, "{}") {
		return nil, fmt.Errorf("redisstate: the prefix %q holds a brace; give the name alone", prefix)
	}
	tag := "{" + cmp.Or(prefix, defaultPrefix) + "}:"
	s := &State{prefix: tag + "v1:"}
	s.client, s.clock = client, tag+"clock" // which says the format, and so has none in its name
	s.global, s.globalSlots = key(s.prefix+"global"), key(s.prefix+"slots")
	s.exclusions = key(tag + "exclusions")
	return s, nil
}

// Ping checks that Redis answers, and that the fleet's keys are in a format
// that this version reads. It changes nothing.
func (s *State) Ping(ctx context.Context) error {
	_, err := s.Excluded(ctx, "")
	return err
}

// Close closes the client if it came from [Open].
func (s *State) Close() error {
	if !s.owned {
		return nil
	}
	return s.client.Close()
}

// A key is the name of a Redis key. The empty key stands for none.
type key string

// key returns the key of a name. Each kind of name has its own keys.
func (s *State) key(kind, name string) key { return key(s.prefix + kind + ":" + digest(name)) }

func digest(name string) string {
	sum := sha256.Sum256([]byte(name))
	return base64.RawURLEncoding.EncodeToString(sum[:15])
}
