package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"conduit/cli/demo"
	"conduit/cli/remote"
	"conduit/internal/memtrim"
	"conduit/ptyhost"
	"conduit/server"
)

// internalCommands are the roles in which the binary starts itself.
func (a *app) internalCommands() []*cobra.Command {
	holder := command(ptyhost.HolderCommand, "", func(context.Context, []string) error {
		if err := remote.ClearRelayed(); err != nil {
			return err
		}
		go memtrim.GiveBack()
		return ptyhost.RunHolder(a.paths)
	})
	serve := command(ptyhost.ServerCommand, "", func(context.Context, []string) error {
		go memtrim.GiveBack()
		return server.Run(a.paths, Version(), a.hostsForKeeper)
	})
	standIn := command(demo.StandInCommand+" ARGS…", "", func(_ context.Context, args []string) error {
		return demo.StandIn(args, os.Stdin, a.out)
	})
	standIn.DisableFlagParsing = true

	commands := []*cobra.Command{standIn, a.guestCommand(), a.rpcPaneCommand()}
	for _, c := range commands {
		c.Annotations = map[string]string{noStateDir: "yes"}
	}
	commands = append(commands, holder, serve)
	for _, c := range commands {
		c.Hidden = true
	}
	return commands
}
