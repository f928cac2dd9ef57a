package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// commandFirst moves the command's name before any flags, since kong knows a
// command's flags only after its name.
func commandFirst(app *kong.Application, args []string) []string {
	i := 0
	for ; i < len(args) && strings.HasPrefix(args[i], "-"); i++ {
		if slices.ContainsFunc(app.Children, func(command *kong.Node) bool {
			flag := findFlag(command, args[i])
			return flag != nil && !flag.IsBool() && !flag.IsCounter()
		}) {
			i++ // its value
		}
	}
	for _, command := range app.Children {
		if i < len(args) && (args[i] == command.Name || slices.Contains(command.Aliases, args[i])) {
			return slices.Concat(args[i:i+1], args[:i], args[i+1:])
		}
	}
	return args
}

func findFlag(command *kong.Node, arg string) *kong.Flag {
	for _, flag := range slices.Concat(command.AllFlags(false)...) {
		if arg == "--"+flag.Name || arg == "-"+string(flag.Short) {
			return flag
		}
	}
	return nil
}

// advice says where to look after a command line was rejected.
func advice(app *kong.Application, err error) string {
	usage, ok := errors.AsType[*kong.ParseError](err)
	if !ok || usage.Context == nil || usage.Context.Selected() == nil {
		return fmt.Sprintf("run %q for the commands", app.Name+" --help")
	}
	chosen := usage.Context.Selected().Name
	help := fmt.Sprintf("run %q for its flags", app.Name+" "+chosen+" --help")
	flag, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "unknown flag "), ",")
	var others []string
	for _, command := range app.Children {
		if findFlag(command, flag) != nil {
			others = append(others, command.Name)
		}
	}
	if others == nil {
		return help
	}
	return fmt.Sprintf("%s belongs to %s, not to %s; %s", flag, strings.Join(others, ", "), chosen, help)
}
