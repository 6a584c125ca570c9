package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
)

var savedTable = table[api.Saved]{
	columns: "ID TIME AGENT PROJECT SAVED UNDONE COMMAND",
	empty:   "Nothing is saved. A copy is made when a command is approved or let through, or a worktree is removed.",
	row: func(s api.Saved) []string {
		undone := ""
		if !s.Undone.IsZero() {
			undone = clock(s.Undone)
		}
		return []string{s.ID, clock(s.Time), s.Agent, s.Project, s.Contents(), undone, s.Command}
	},
}

func (a *app) undoCommand() *cobra.Command {
	var list, dryRun, yes, asJSON bool
	c := command("undo [ID]", "Restore what one command destroyed, or a removed worktree", func(ctx context.Context, args []string) error {
		if list {
			return a.listSaved(ctx, asJSON)
		}
		id := cmp.Or(args...)
		if dryRun {
			return a.previewUndo(ctx, id, asJSON)
		}
		if yes || !stdinIsTerminal() {
			return a.undo(ctx, id, asJSON)
		}
		shown, err := call(ctx, a, api.PreviewUndo, id)
		if err != nil {
			return err
		}
		err = confirm(undoPreviewLines(shown), "Undo it?")
		if err != nil {
			return err
		}
		return a.undo(ctx, shown.From.ID, asJSON)
	})
	c.Long = c.Short + `.
A copy is saved when a command is approved or let through. ID is one that --list shows;
the default is the project's latest, other than a worktree that is back. On a terminal it
names what it will restore, and asks first. Newer work is never overwritten: what is
skipped is named, and the exit status is then 1, for a dry run too.`
	c.Args = cobra.MatchAll(c.Args, func(_ *cobra.Command, args []string) error {
		if list && len(args) > 0 {
			return errors.New("--list takes no ID")
		}
		return nil
	})
	c.Flags().BoolVar(&list, "list", false, "list what is saved, newest first")
	c.Flags().BoolVar(&dryRun, "dry-run", false, "only say what would be restored")
	confirmFlag(c, &yes)
	jsonFlag(c, &asJSON)
	c.MarkFlagsMutuallyExclusive("list", "dry-run")
	c.MarkFlagsMutuallyExclusive("list", "yes")
	return c
}

func (a *app) listSaved(ctx context.Context, asJSON bool) error {
	saved, err := call(ctx, a, api.ListSaved, rpc.None{})
	if err != nil {
		return err
	}
	return savedTable.show(a.out, saved, asJSON)
}

func (a *app) previewUndo(ctx context.Context, id string, asJSON bool) error {
	preview, err := call(ctx, a, api.PreviewUndo, id)
	switch {
	case err != nil:
		return err
	case asJSON:
		err = printJSON(a.out, preview)
	default:
		err = a.println(strings.Join(undoPreviewLines(preview), "\n"))
	}
	if err == nil && len(preview.Skipped) > 0 {
		return exitStatus(1)
	}
	return err
}

// originLine says whose command a copy was saved for, and when.
func originLine(s api.Saved) string {
	return textfmt.VisibleLine(fmt.Sprintf("saved at %s for %s: %s", clock(s.Time), cmp.Or(s.Agent, s.Project), s.Contents()))
}

func undoPreviewLines(r api.Restored) []string {
	headline := textfmt.VisibleLine(fmt.Sprintf("Would undo %s: %s", r.From.ID, r.From.Command))
	return append([]string{headline, originLine(r.From)}, r.Details()...)
}

// undoneLines also names the agent, the time and the files, since no preview may have been shown.
func undoneLines(r api.Restored) []string {
	lines := r.Lines()
	return slices.Concat(lines[:1], []string{originLine(r.From)}, api.Reverted{Changes: r.Changes}.Details(), lines[1:])
}

func (a *app) undo(ctx context.Context, id string, asJSON bool) error {
	restored, err := call(ctx, a, api.Undo, id)
	switch {
	case err != nil:
		return explainLost(err, "conduit undo --list")
	case asJSON:
		err = printJSON(a.out, restored)
	default:
		err = a.println(strings.Join(undoneLines(restored), "\n"))
	}
	if n := len(restored.Skipped); n > 0 && err == nil {
		return fmt.Errorf("%d skipped, and still saved; move aside what is in the way, and run `conduit undo %s` again", n, restored.From.ID)
	}
	return err
}
