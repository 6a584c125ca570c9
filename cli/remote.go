package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"conduit/cli/remote"
	"conduit/store"
	"conduit/store/config"
)

// Under --host or --via the relay runs a command on the other machine, unless the command,
// or its parent, is in runsLocally or localOnly.
var (
	// runsLocally are the commands that use this terminal, microphone and speaker, and reach
	// the other server through connect. So does `conduit` alone.
	runsLocally = []string{"attach", "voice"}
	// localOnly are the commands that refuse --host and --via, with the reason.
	localOnly = map[string]string{
		"demo":              "the demo has a scratch server of its own on this machine",
		"host":              "it keeps this machine's list of hosts",
		remote.RelayCommand: "the relay is what those flags run on the other machine",
	}
)

// handledHere are the commands that take box:NAME themselves. Any other that is given
// such a name runs on that host.
var handledHere = []string{"merge"}

// inputs are the commands that read standard input. For any other that fails.
var inputs = map[string]remote.Input{
	"wiki write": remote.AnyInput, "shared write": remote.AnyInput, "mcp": remote.AnyInput, "keeper mcp": remote.AnyInput,
	"project trust": remote.Keyboard, "board": remote.Keyboard, "board run": remote.Keyboard,
	"board simulate": remote.Keyboard, "board dispatch": remote.Keyboard, "board run-card": remote.Keyboard,
	"rewind": remote.Keyboard, "undo": remote.Keyboard, "history clear": remote.Keyboard, "keep": remote.Keyboard,
	"revert": remote.Keyboard,
}

// routeCommands wraps c and its subcommands so that they obey --host, --via and
// box:NAME, and no command can forget to.
func (a *app) routeCommands(c *cobra.Command) {
	for _, sub := range c.Commands() {
		a.routeCommands(sub)
	}
	here := c.RunE
	c.RunE = func(c *cobra.Command, args []string) error {
		if c.Annotations[groupOnly] != "" {
			return here(c, args)
		}
		path := strings.TrimPrefix(c.CommandPath(), c.Root().Name()+" ")
		a.args = a.target.strip(a.args)
		if !slices.Contains(handledHere, path) {
			if err := a.followReferences(c, args); err != nil {
				return err
			}
		}
		if a.target == (target{}) {
			return here(c, args)
		}
		top, _, _ := strings.Cut(path, " ")
		if reason := localOnly[top]; reason != "" {
			return usageError{fmt.Errorf("%s takes no --host or --via: %s", top, reason)}
		} else if c.Hidden && c.Parent() == c.Root() {
			return usageError{fmt.Errorf("%s takes no --host or --via: Conduit runs it for itself", top)}
		}
		if err := checkCanAskRemotely(c); err != nil {
			return err
		}
		if err := a.selectMachine(c.Context()); err != nil {
			return err
		}
		defer a.machine.Close()
		if !c.HasParent() || slices.Contains(runsLocally, top) {
			return here(c, args)
		}
		return a.runRemotely(c.Context(), inputOf(c, path, args))
	}
}

func inputOf(c *cobra.Command, path string, args []string) remote.Input {
	switch {
	case path == "explain" && args[0] == "-", path == "new" && c.Flag("prompt-file").Value.String() == "-":
		return remote.AnyInput
	case onBoard(c) && c.Flag("headless").Changed:
		return remote.NoInput
	}
	return inputs[path]
}

// newMachine returns a host as this caller reaches it. Its first connection may ask for a password.
func newMachine(ctx context.Context, paths store.Paths, host config.Host) *remote.Machine {
	return &remote.Machine{Host: host, Version: Version(), Under: remote.CallerScope(ctx, paths.Socket()), Warn: warn}
}

// selectMachine makes the target the machine that connect and dial go to.
func (a *app) selectMachine(ctx context.Context) error {
	paths, err := store.Locate()
	if err != nil {
		return err
	}
	host, err := a.target.host(paths)
	if err == nil {
		a.machine = newMachine(ctx, paths, host)
	}
	return err
}

func (a *app) runRemotely(ctx context.Context, input remote.Input) error {
	status, err := a.machine.Run(ctx, a.args, input)
	if err == nil && status != 0 {
		return exitStatus(status)
	}
	return err
}
