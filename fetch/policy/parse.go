package policy

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/botiquette/botiquette/internal/yamlfile"
)

// maxFile bounds a policy file. Real ones are a hundredth of it.
const maxFile = 256 << 10

// Load reads the policy in a YAML file, as [Parse] does. Its errors name the file.
func Load(path string) (Policy, error) {
	f, err := os.Open(path)
	if err != nil {
		return Policy{}, fmt.Errorf("policy: %w", err)
	}
	data, err := io.ReadAll(io.LimitReader(f, maxFile+1))
	if err := errors.Join(err, f.Close()); err != nil {
		return Policy{}, fmt.Errorf("policy: %w", err)
	}
	return parse(path, data)
}

// Parse reads a policy from YAML and resolves it. Each mistake is an [*Error]
// that names its line and the fix.
func Parse(data []byte) (Policy, error) { return parse("", data) }

func parse(file string, data []byte) (Policy, error) {
	r := &report{file: file, lines: map[string]int{}}
	p := Policy{source: r.source}
	if len(data) > maxFile {
		r.failf("", "the file is larger than %d KiB, which no policy needs; cover many paths with one * pattern", maxFile>>10)
	} else if root, mistake := yamlfile.Parse(data); mistake != nil {
		r.failAt(mistake.Line, "", "%w", mistake.Err)
	} else if root == nil {
		r.failf("", "the file is empty; a policy needs name, url and allow")
	} else {
		value{r, "", root}.fields(p.schema())
	}
	if err := r.err(); err != nil {
		return Policy{}, err
	}
	return p.Resolve()
}
