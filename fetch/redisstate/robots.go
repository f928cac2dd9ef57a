package redisstate

import (
	"context"
	"time"

	"github.com/botiquette/botiquette/robots"
)

// origin begins a call that concerns one origin.
func (s *State) origin(name string, o robots.Origin) *call {
	return op(name).key(s.key("robots", o.Hostname())).string(digest(o.String()))
}

// LoadRobots implements [robots.State].
func (s *State) LoadRobots(ctx context.Context, origin robots.Origin, known string) (robots.Record, error) {
	reply, err := s.do(ctx, s.origin("loadRobots", origin).string(known))
	record, ok := reply.([]any)
	if !ok {
		return robots.Record{}, err
	}
	stamp, _ := record[0].(string)
	data, _ := record[2].(string)
	return robots.Record{Stamp: stamp, Age: microseconds(record[1]), Data: []byte(data)}, nil
}

// LeaseRobots implements [robots.State].
func (s *State) LeaseRobots(ctx context.Context, origin robots.Origin, holder string, ttl time.Duration) (bool, error) {
	return s.ask(ctx, s.origin("leaseRobots", origin).string(holder).duration(ttl))
}

// RenewRobots implements [robots.State].
func (s *State) RenewRobots(ctx context.Context, origin robots.Origin, holder string, ttl time.Duration) (bool, error) {
	return s.ask(ctx, s.origin("renewRobots", origin).string(holder).duration(ttl))
}

// SaveRobots implements [robots.State].
func (s *State) SaveRobots(ctx context.Context, origin robots.Origin, holder string, data []byte, keep time.Duration) (bool, error) {
	return s.ask(ctx, s.origin("saveRobots", origin).string(holder).duration(keep).string(string(data)))
}

// ForgetRobots implements [robots.State].
func (s *State) ForgetRobots(ctx context.Context, host string) error {
	return s.run(ctx, op("forgetRobots").key(s.key("robots", host)))
}
