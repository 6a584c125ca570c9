package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"conduit/internal/api"
	"conduit/internal/rpc"
)

var savedTable = table[api.Saved]{
	columns: "ID TIME AGENT PROJECT SAVED UNDONE COMMAND",
	empty:   "Nothing is saved. A copy is made when you approve a delete or a git discard, or remove a worktree.",
	row: func(s api.Saved) []string {
		undone := ""
		if !s.Undone.IsZero() {
			undone = clock(s.Undone)
		}
		return []string{s.ID, clock(s.Time), s.Agent, s.Project, s.Contents(), undone, s.Command}
	},
}

func (a *app) undoCommand() *cobra.Command {
	var list, asJSON bool
	c := command("undo [ID]", "Restore what an approved command destroyed, or a removed worktree", func(ctx context.Context, args []string) error {
		if list {
			return a.listSaved(ctx, asJSON)
		}
		return a.undo(ctx, cmp.Or(args...), asJSON)
	})
	c.Long = c.Short + `.
ID is that of its gate, or the one that the removal printed; the default is the
project's latest. Newer work is never overwritten: what is skipped is named, and the
exit status is then 1.`
	c.Args = cobra.MatchAll(c.Args, func(_ *cobra.Command, args []string) error {
		if list && len(args) > 0 {
			return errors.New("--list takes no ID")
		}
		return nil
	})
	c.Flags().BoolVar(&list, "list", false, "list what is saved, newest first")
	jsonFlag(c, &asJSON)
	return c
}

func (a *app) listSaved(ctx context.Context, asJSON bool) error {
	saved, err := call(ctx, a, api.ListSaved, rpc.None{})
	if err != nil {
		return err
	}
	return savedTable.show(a.out, saved, asJSON)
}

func (a *app) undo(ctx context.Context, id string, asJSON bool) error {
	restored, err := call(ctx, a, api.Undo, id)
	switch {
	case err != nil:
		return explainLost(err, "conduit undo --list")
	case asJSON:
		err = printJSON(a.out, restored)
	default:
		err = a.println(strings.Join(restored.Lines(), "\n"))
	}
	if n := len(restored.Skipped); n > 0 && err == nil {
		return fmt.Errorf("%d skipped, and still saved; move aside what is in the way, and run `conduit undo %s` again", n, restored.From.ID)
	}
	return err
}
