package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
)

// groupOf returns an agent, and all that were started on its prompt.
func (a *app) groupOf(ctx context.Context, name string) (named api.Agent, group []api.Agent, err error) {
	named, err = call(ctx, a, api.FindAgent, name)
	if err != nil {
		return named, nil, err
	}
	agents, err := call(ctx, a, api.ListAgents, rpc.None{})
	group = api.GroupOf(named, agents)
	if err == nil && len(group) < 2 {
		err = api.NoGroupError(named.Name)
	}
	return named, group, err
}

func (a *app) compareCommand() *cobra.Command {
	return listing(a, "compare AGENT", "List the results of the agents that were started on its prompt", table[api.Agent]{
		columns: "NAME KIND STATE CHANGES CHECK REPLY",
		row: func(a api.Agent) []string {
			reply := strings.Join(strings.Fields(cmp.Or(a.Error, a.LastReply)), " ")
			return []string{a.Name, a.Kind, stateText(a) + flagSuffix(a.Flag.Kind), a.Changes.String(), string(a.Check), textfmt.Shorten(reply, 80)}
		},
	}, func(ctx context.Context, args []string) ([]api.Agent, error) {
		_, group, err := a.groupOf(ctx, args[0])
		return group, err
	})
}

func (a *app) keepCommand() *cobra.Command {
	var yes bool
	c := command("keep AGENT", "Remove the others that were started on its prompt, with their worktrees", func(ctx context.Context, args []string) error {
		kept, group, err := a.groupOf(ctx, args[0])
		if err != nil {
			return err
		}
		if !yes && stdinIsTerminal() {
			if err := confirm(keepLines(kept, group), "Keep only "+kept.Name+"?"); err != nil {
				return err
			}
		}
		reports, err := call(ctx, a, api.KeepAgent, kept.ID)
		if err != nil {
			return explainLost(err, "conduit worktree ls")
		}
		for _, report := range reports {
			if err := a.printRemoval(report, nil); err != nil {
				return err
			}
		}
		return nil
	})
	c.Long = c.Short + ".\nTheir work is saved first, and `conduit undo` brings each worktree back. The agent\nthat you keep is not merged."
	confirmFlag(c, &yes)
	return c
}

func keepLines(kept api.Agent, group []api.Agent) []string {
	lines := []string{"This stops and removes these, and saves their worktrees for `conduit undo`:"}
	for _, other := range group {
		if other.ID != kept.ID {
			lines = append(lines, textfmt.VisibleLine(fmt.Sprintf("  %s (%s)  %s", other.Name, stateText(other), other.Changes)))
		}
	}
	return lines
}
