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

func (a *app) worktreeCommands() []*cobra.Command {
	ls := listing(a, "ls", "List the worktrees that Conduit has made", table[api.Worktree]{
		columns: "BRANCH PROJECT AGENTS INTO WORK DIRECTORY",
		empty:   "No worktrees. Give an agent one with `conduit new claude --worktree`.",
		row: func(w api.Worktree) []string {
			return []string{w.Branch, w.Project, strings.Join(w.Agents, ","), w.Target, cmp.Or(w.Error, w.Summary()), w.Dir}
		},
	}, all(a, api.ListWorktrees))

	var discard bool
	rm := command("rm AGENT", "Delete a worktree and its branch; stop and forget its agent", func(ctx context.Context, args []string) error {
		return a.removeWorktree(ctx, api.WorktreeRemoval{Worktree: args[0], Discard: discard})
	})
	rm.Long = rm.Short + ".\nOne with unmerged or uncommitted work is refused. What git does not have, such as\nignored files, is saved first, and `conduit undo` brings the worktree back.\n\n" + branchOrDirHelp
	rm.Flags().BoolVar(&discard, "discard", false, "remove it even with unmerged or uncommitted work")

	return []*cobra.Command{a.diffCommand(), a.revertCommand(), a.checkCommand(), a.mergeCommand(), a.prCommand(), parent("worktree", "List and remove agents' worktrees", ls, rm)}
}

const branchOrDirHelp = "In place of AGENT you may give the worktree's branch or directory."

func (a *app) removeWorktree(ctx context.Context, removal api.WorktreeRemoval) error {
	return a.printRemoval(call(ctx, a, api.RemoveWorktree, removal))
}

// printRemoval prints the outcome of a call that may have removed a worktree.
func (a *app) printRemoval(report api.RemovalReport, err error) error {
	if err != nil || report.Dir == "" {
		return explainLost(err, "conduit worktree ls")
	}
	return a.println(strings.Join(report.Lines(), "\n"))
}

// explainLost adds what to expect if the server ended during an operation on files.
func explainLost(err error, check string) error {
	if errors.Is(err, rpc.ErrLost) {
		return fmt.Errorf("%w; this is done whole or not at all, and `%s` shows which", err, check)
	}
	return err
}

// reportKeptWorktrees runs forget, and names the worktrees that it has left without
// their project.
func (a *app) reportKeptWorktrees(ctx context.Context, forget func() error) error {
	everywhere := *a
	everywhere.project = ""
	before, err := call(ctx, &everywhere, api.ListWorktrees, rpc.None{})
	if err != nil {
		return err
	}
	if err := forget(); err != nil || len(before) == 0 {
		return err
	}
	after, err := call(ctx, &everywhere, api.ListWorktrees, rpc.None{})
	for _, w := range after {
		i := slices.IndexFunc(before, func(old api.Worktree) bool { return old.Dir == w.Dir })
		if i >= 0 && len(w.Agents) == 0 && (len(before[i].Agents) > 0 || before[i].Project != w.Project) {
			fmt.Fprintln(a.out, textfmt.VisibleLine(fmt.Sprintf("kept the worktree %s (branch %s, %s); see `conduit worktree ls`",
				w.Dir, w.Branch, cmp.Or(w.Error, w.Summary(), "all merged"))))
		}
	}
	return err
}
