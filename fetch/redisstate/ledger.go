package redisstate

import (
	"context"
	"crypto/rand"
	"slices"
	"time"
)

// Reserve implements [fetch.RevisitState].
func (s *State) Reserve(ctx context.Context, key, id string, d time.Duration) (time.Duration, error) {
	left, err := s.do(ctx, op("reserve").key(s.key("floor", key)).string(id).duration(d))
	return microseconds(left), err
}

// Grant implements [fetch.RevisitState].
func (s *State) Grant(ctx context.Context, key, id string, d time.Duration) error {
	return s.run(ctx, op("grant").key(s.key("grant", key)).string(id).duration(d))
}

// Redeem implements [fetch.RevisitState].
func (s *State) Redeem(ctx context.Context, key string) (bool, error) {
	// The id keeps a call that go-redis sends twice from using up two grants.
	return s.ask(ctx, op("redeem").key(s.key("grant", key)).string(rand.Text()))
}

// SetExcluded implements [fetch.ExclusionState].
func (s *State) SetExcluded(ctx context.Context, domain string, excluded bool) error {
	name := "include"
	if excluded {
		name = "exclude"
	}
	return s.run(ctx, op(name).key(s.exclusions).string(domain))
}

// Excluded implements [fetch.ExclusionState].
func (s *State) Excluded(ctx context.Context, host string) (bool, error) {
	return s.ask(ctx, op("excluded").key(s.exclusions).string(host))
}

// Exclusions implements [fetch.ExclusionState].
func (s *State) Exclusions(ctx context.Context) ([]string, error) {
	reply, err := s.do(ctx, op("exclusions").key(s.exclusions))
	members, _ := reply.([]any)
	domains := make([]string, len(members))
	for i, member := range members {
		domains[i], _ = member.(string)
	}
	slices.Sort(domains)
	return domains, err
}
