package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"conduit/board"
)

// boardRefusedCommands are conductor-board's verbs that have no work to do here. Each
// says what to use instead.
func boardRefusedCommands() (commands []*cobra.Command) {
	for _, verb := range []struct{ name, instead string }{
		{"test", "`conduit board compile --skill FILE` makes the workflow, and `conduit board simulate FILE` plays it with no agent"},
		{"setup", "`conduit board run SKILL` compiles a skill and runs it, with no set-up"},
		{"ps", "there are no web boards to list, and `conduit ls` shows each dispatcher, of the kind board, and its workers"},
		{"stop", "there is no web board to stop, and `conduit stop board` stops a run"},
		{"clean", "Conduit deletes no record of a run; delete those that you do not want from the workflow's history/ and runs/"},
		{"overview", "`conduit board update CARD NOTE` adds a line to a card"},
	} {
		c := boardVerb(verb.name+" [ARGS…]", "", func(context.Context, board.Root, []string) error {
			return fmt.Errorf("conductor-board's %s is not in Conduit: %s", verb.name, verb.instead)
		})
		c.Hidden = true
		c.FParseErrWhitelist.UnknownFlags = true
		commands = append(commands, c)
	}
	return commands
}

// boardFlagName gives a flag's own name for conductor-board's second one.
func boardFlagName(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	switch name {
	case "conductor":
		return "workflow"
	case "handoff":
		return "final"
	}
	return pflag.NormalizedName(name)
}
