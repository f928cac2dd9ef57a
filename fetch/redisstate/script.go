package redisstate

import (
	"cmp"
	"embed"
	"regexp"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"
)

//go:embed lua
var lua embed.FS

// Redis builds each function of a script anew on every run. So the calls about
// claims, which are nearly all, have a script without the others.
var (
	claimsScript = script("store", "admit", "batch")
	wholeScript  = script("store", "admit", "steer", "robots", "batch")
)

var (
	constants = regexp.MustCompile(`(?m)^local ([A-Z_, ]+) = (.+?)(?: +--.*)?$`)
	constant  = regexp.MustCompile(`'.*?'|\b[A-Z][A-Z_]+\b`) // or a string, which stays as it is
)

// script joins Lua files, and writes the value of each constant in place of its
// name. Lua has no constants, and capturing so many variables takes a third of a run.
func script(files ...string) func() *redis.Script {
	return sync.OnceValue(func() *redis.Script {
		var source []byte
		for _, name := range files {
			text, _ := lua.ReadFile("lua/" + name + ".lua") // it is embedded
			source = append(source, text...)
		}
		values := map[string]string{}
		expand := func(code string) string {
			return constant.ReplaceAllStringFunc(code, func(name string) string { return cmp.Or(values[name], name) })
		}
		for _, line := range constants.FindAllStringSubmatch(string(source), -1) {
			given := strings.Split(line[2], ", ")
			for i, name := range strings.Split(line[1], ", ") {
				values[name] = "(" + expand(given[i]) + ")"
			}
		}
		return redis.NewScript(expand(constants.ReplaceAllString(string(source), "")))
	})
}
