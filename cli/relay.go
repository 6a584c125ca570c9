package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"conduit/cli/remote"
	"conduit/internal/rpc"
	"conduit/workspace/team"
)

func (a *app) relayCommand() *cobra.Command {
	var person rpc.Person
	var c *cobra.Command
	c = command(remote.RelayCommand, "Serve another machine's --host or --via on stdio", func(ctx context.Context, _ []string) error {
		if c.Flags().Changed("as") || c.Flags().Changed("role") {
			if err := team.CheckPersonName(person.Name); err != nil {
				return usageError{fmt.Errorf("--as: %w", err)}
			}
			person.Role = person.Rights()
		}
		return a.relay(ctx, person)
	})
	c.Flags().StringVar(&person.Name, "as", "", "give whoever connects this `name`; for a forced command in authorized_keys")
	c.Flags().StringVar((*string)(&person.Role), "role", "", "and this `role`: viewer (also for any other word), reviewer or owner")
	return c
}

func (a *app) relay(ctx context.Context, person rpc.Person) error {
	if stdinIsTerminal() {
		return errors.New("the relay needs a plain pipe, and this is a terminal; --host and --via run it, and a prefix takes no -t")
	}
	here := a.hello()
	if here.Person != (rpc.Person{}) {
		return fmt.Errorf("this runs for %s already, and a second relay would change that", here.Person.Name)
	}
	here.Person = person
	dial := func(ctx context.Context, start bool) (io.ReadWriteCloser, error) {
		if start {
			return a.startServerFor(ctx, person)
		}
		return rpc.Dial(a.paths.Socket())
	}
	permit := func(args []string) error { return checkMayRun(person, args) }
	return remote.Relay{Version: Version(), Dial: dial, Here: here, Permit: permit}.Serve(ctx, os.Stdin, a.out)
}

// openCommand is one that a relay runs for somebody who is not an owner.
type openCommand struct {
	least rpc.Role
	// flags are those that it may have, besides --project and --json.
	flags string
}

// openCommands do nothing but call the server, which checks the role again. Any other command
// or flag is refused, since it might read a file or run a program without asking the server.
var openCommands = map[string]openCommand{
	"version": {least: rpc.Viewer}, "project ls": {least: rpc.Viewer}, "ls": {least: rpc.Viewer}, "usage": {least: rpc.Viewer},
	"gates": {least: rpc.Viewer}, "audit": {least: rpc.Viewer}, "policy ls": {least: rpc.Viewer},
	"turns": {least: rpc.Viewer}, "search": {least: rpc.Viewer}, "worktree ls": {least: rpc.Viewer}, "chat": {least: rpc.Viewer},
	"wiki ls": {least: rpc.Viewer}, "wiki read": {least: rpc.Viewer}, "wiki search": {least: rpc.Viewer}, "wiki history": {least: rpc.Viewer},
	"shared ls": {least: rpc.Viewer}, "shared read": {least: rpc.Viewer}, "shared search": {least: rpc.Viewer}, "shared history": {least: rpc.Viewer},

	"capture":  {rpc.Viewer, "history color"},
	"wait":     {rpc.Viewer, "state timeout"},
	"diff":     {rpc.Viewer, "turn stat since-comments context"},
	"check":    {rpc.Viewer, "last send"},
	"activity": {rpc.Viewer, "kind agent since follow"},

	"approve": {least: rpc.Reviewer}, "answer": {least: rpc.Reviewer}, "send": {least: rpc.Reviewer},
	"reject": {rpc.Reviewer, "reason"},
}

// checkMayRun reads a command line as the command itself will, and refuses what is beyond
// the person's role.
func checkMayRun(person rpc.Person, args []string) error {
	if person.Has(rpc.Owner) {
		return nil
	}
	c, rest, err := new(app).root().Find(args)
	if err != nil {
		return person.MayNot("run that command")
	}
	open, listed := openCommands[strings.TrimPrefix(c.CommandPath(), c.Root().Name()+" ")]
	if !listed || !person.Has(open.least) {
		return person.MayNot("run `" + c.CommandPath() + "`")
	}
	if c.DisableFlagParsing {
		rest = escapeSentences(rest) // as takesText does
	}
	c.Flags().AddFlagSet(c.InheritedFlags())
	return c.Flags().ParseAll(rest, func(flag *pflag.Flag, _ string) error {
		if !slices.Contains(strings.Fields("project json "+open.flags), flag.Name) {
			return person.MayNot("use --" + flag.Name)
		}
		return nil
	})
}
