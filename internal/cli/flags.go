package cli

import (
	"errors"
	"fmt"
	"io"
	"net/url"

	"github.com/botiquette/botiquette/fetch"
	"github.com/botiquette/botiquette/fetch/policy"
	"github.com/botiquette/botiquette/internal/canon"
	"github.com/botiquette/botiquette/signing"
)

// Flags is embedded in a kong command that sends requests.
type Flags struct {
	Policy         string `placeholder:"FILE" help:"The policy to run under."`
	Key            string `placeholder:"FILE" help:"Sign requests with this private key."`
	SignatureAgent string `placeholder:"ORIGIN" help:"The origin that publishes the key, in place of the policy's signature_agent."`
	AllowPrivate   bool   `help:"Allow requests to this machine and to private networks."`
	State          string `placeholder:"URL" env:"BOTIQUETTE_STATE" help:"Where promises are remembered between runs: sqlite:PATH, redis://HOST or memory. The default is state.db in the program's state folder."`
	EgressProxy    string `placeholder:"URL" env:"BOTIQUETTE_EGRESS_PROXY" help:"Send all requests through this HTTP or SOCKS5 proxy."`
	Verbose        bool   `short:"v" help:"Explain each decision and wait on standard error."`
}

// LoadPolicy returns the policy that the flags choose: the file given with
// --policy, or else the program's own.
func (f *Flags) LoadPolicy(p *Program) (pol policy.Policy, err error) {
	switch {
	case f.Policy != "":
		pol, err = policy.Load(f.Policy)
	case p.Policy != nil:
		pol, err = policy.Parse(p.Policy)
	default:
		err = errors.New("there is no policy; give one with --policy FILE")
	}
	if err == nil && p.Amend != nil {
		p.Amend(&pol)
	}
	if err != nil || f.SignatureAgent == "" {
		return pol, err
	}
	origin, err := fetch.ParseSite(f.SignatureAgent)
	if err != nil {
		return pol, fmt.Errorf("--signature-agent: %w", err)
	}
	pol.SignatureAgent = origin.String()
	pol, err = pol.Resolve()
	if mistake, ok := errors.AsType[*policy.Error](err); ok {
		return pol, fmt.Errorf("--signature-agent: %w", mistake.Err)
	}
	return pol, err
}

// Bot builds the bot that the flags describe, under [Flags.LoadPolicy]. config
// supplies what no flag does. Close the closer once the bot has finished.
func (f *Flags) Bot(p *Program, config fetch.Config) (*fetch.Bot, io.Closer, error) {
	pol, err := f.LoadPolicy(p)
	if err != nil {
		return nil, nil, err
	}
	return f.BotUnder(p, pol, config)
}

// BotUnder is [Flags.Bot] for a command that has loaded the policy itself.
func (f *Flags) BotUnder(p *Program, pol policy.Policy, config fetch.Config) (*fetch.Bot, io.Closer, error) {
	config.AllowPrivate = config.AllowPrivate || f.AllowPrivate
	var err error
	if f.EgressProxy != "" {
		if config.Proxy, err = url.Parse(f.EgressProxy); err != nil { // whose text would show a password
			return nil, nil, errors.New("--egress-proxy must be like http://proxy.example:3128")
		}
	}
	if f.Key != "" {
		if config.Key, err = signing.LoadKey(f.Key); err != nil {
			return nil, nil, err
		}
	}
	if pol.SignatureAgent != "" && config.Key == nil {
		if f.SignatureAgent != "" {
			return nil, nil, errors.New("--signature-agent needs the key that it publishes; add --key FILE")
		}
		return nil, nil, pol.Errorf("signature_agent", "the policy promises signed requests, but there is no key; add --key FILE, or remove signature_agent")
	}
	if why := unverifiable(pol, config.Key != nil, config.AllowPrivate); why != "" {
		p.Notef("requests go unsigned: %s", why)
		pol.SignatureAgent = ""
	}
	if f.Verbose {
		config.Observe = p.explain(config.Observe)
	}

	run := running{state: io.NopCloser(nil)}
	if config.State == nil {
		if config.State, run.state, err = p.OpenState(f.State); err != nil {
			return nil, nil, err
		}
	}
	if run.bot, err = fetch.New(pol, config); err != nil {
		return nil, nil, errors.Join(err, run.state.Close())
	}
	return run.bot, run, nil
}

// unverifiable says why no site could verify a signature, if that is so. Such
// a signature is worse than none.
func unverifiable(pol policy.Policy, hasKey, allowPrivate bool) string {
	agent, err := fetch.ParseSite(pol.SignatureAgent)
	switch {
	case !hasKey:
		return "to sign them, add --key FILE and the --signature-agent ORIGIN that publishes it"
	case pol.SignatureAgent == "":
		return "no site can check the key until --signature-agent ORIGIN says where it is published"
	case err == nil && canon.Loopback(agent.Hostname()) && !allowPrivate:
		return "no public site can fetch the key from " + pol.SignatureAgent + "; publish it on an https origin"
	}
	return ""
}

// running is what a command must close when its bot has finished.
type running struct {
	bot   *fetch.Bot
	state io.Closer
}

func (r running) Close() error {
	r.bot.CloseIdleConnections()
	return r.state.Close()
}
