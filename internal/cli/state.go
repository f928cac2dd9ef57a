package cli

import (
	"errors"
	"io"

	"github.com/botiquette/botiquette/fetch"
)

// OpenState opens the state that a --state URL names; an empty one means the
// program's default. For memory it returns a nil State and a nil closer.
func (p *Program) OpenState(address string) (fetch.State, io.Closer, error) {
	if address == "memory" || address == "" && !p.Remember {
		return nil, nil, nil
	}
	return nil, nil, errors.New("this build keeps state only in memory; add --state memory")
}
