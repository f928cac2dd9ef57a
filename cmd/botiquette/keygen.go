package main

import (
	"fmt"

	"github.com/botiquette/botiquette/internal/cli"
	"github.com/botiquette/botiquette/signing"
)

type keygenCmd struct {
	File string `arg:"" help:"The file to write. It must not exist."`
}

func (c *keygenCmd) Run(p *cli.Program) error {
	key, err := newKey(c.File)
	if err != nil {
		return err
	}
	p.Notef("wrote %s; keep it secret", c.File)
	_, err = fmt.Fprintln(p.Stdout, key.ID())
	return err
}

func newKey(path string) (*signing.Key, error) {
	key, err := signing.GenerateKey()
	if err != nil {
		return nil, err
	}
	return key, key.Save(path)
}
