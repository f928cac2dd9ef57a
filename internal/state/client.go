package state

import (
	"context"
	"maps"
	"strings"
	"sync"
	"time"
)

// A Client is one bot's use of a [Store]. It outlasts a change of policy, and with it
// the bot's place among the processes and the pauses that sites have asked of it.
type Client struct {
	Store
	ID     ID
	Remote bool // the store may fail, and outlives this process

	mu     sync.Mutex
	pauses map[string]knownPause // those that are running, if the store is remote
	kept   int                   // by the last sweep
}

type knownPause struct {
	heard, ends time.Time
	saved       bool
}

// ClientOf returns s if that is a Client, and otherwise a new one. Nil means a new [Memory].
func ClientOf(s Store) *Client {
	switch s := s.(type) {
	case *Client:
		return s
	case nil:
		return ClientOf(new(Memory))
	}
	_, inMemory := s.(*Memory)
	return &Client{Store: s, ID: NewID(), Remote: !inMemory}
}

// Pause sends a [Pause] or a [BackOff], and returns how long name is paused for now.
func (c *Client) Pause(ctx context.Context, kind Kind, name string, d time.Duration) (time.Duration, error) {
	heard := time.Now()
	reply, err := Do(context.WithoutCancel(ctx), c, Op{Kind: kind, Name: name, For: d})
	d = max(d, reply.Paused)
	if c.Remote {
		c.note(name, knownPause{heard, heard.Add(d), err == nil})
	}
	return d, err
}

// Remind repeats the pauses that c knows of. The store may have been down, or may be
// a replica that never heard of them.
func (c *Client) Remind(ctx context.Context, names ...string) error {
	for _, name := range names {
		p, ok := c.known(name)
		if !ok {
			continue
		}
		reply, err := Do(ctx, c, Op{Kind: Remind, Name: name, For: time.Until(p.ends), Age: time.Since(p.heard)})
		if err != nil {
			return err
		}
		if p.saved = true; reply.Paused == 0 {
			p.ends = time.Time{} // the operator has lifted it
		}
		c.note(name, p)
	}
	return nil
}

// Missed reports whether name has a pause that the store has not confirmed.
func (c *Client) Missed(name string) bool {
	p, ok := c.known(name)
	return ok && !p.saved
}

func (c *Client) known(name string) (knownPause, bool) {
	if !c.Remote {
		return knownPause{}, false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	p, ok := c.pauses[name]
	return p, ok && time.Now().Before(p.ends)
}

func (c *Client) note(name string, p knownPause) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pauses == nil {
		c.pauses = map[string]knownPause{}
	}
	if p.heard.Before(c.pauses[name].heard) {
		return
	}
	c.pauses[strings.Clone(name)] = p
	if len(c.pauses) > 2*c.kept {
		maps.DeleteFunc(c.pauses, func(_ string, p knownPause) bool { return time.Now().After(p.ends) })
		c.kept = len(c.pauses)
	}
}
