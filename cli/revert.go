package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"conduit/internal/api"
)

func (a *app) revertCommand() *cobra.Command {
	var dryRun, yes, asJSON bool
	c := command("revert AGENT PATH", "Take back all of an agent's changes to one file", func(ctx context.Context, args []string) error {
		file := api.FileRef{Agent: args[0], Path: args[1]}
		if !dryRun && !yes && stdinIsTerminal() {
			shown, err := call(ctx, a, api.RevertFile, api.FileRevert{FileRef: file, DryRun: true})
			if err != nil {
				return err
			}
			if err := confirm(shown.Plan(), "Revert it?"); err != nil {
				return err
			}
		}
		reverted, err := call(ctx, a, api.RevertFile, api.FileRevert{FileRef: file, DryRun: dryRun})
		switch {
		case err != nil:
			return explainLost(err, "conduit undo --list")
		case asJSON:
			return printJSON(a.out, reverted)
		case dryRun:
			return a.println(strings.Join(reverted.Plan(), "\n"))
		}
		return a.println(reverted.Outcome())
	})
	c.Long = c.Short + `.
PATH starts at the checkout's root, as conduit diff shows it. The file and its entry in
the index become what the diff compares them with, and the agent is told. conduit undo
brings back what was there. On a terminal it asks first.`
	c.Flags().BoolVar(&dryRun, "dry-run", false, "only say what would change")
	confirmFlag(c, &yes)
	jsonFlag(c, &asJSON)
	return c
}
