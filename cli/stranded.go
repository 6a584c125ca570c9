package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
	"conduit/store/config"
)

// strandedWork names the work that exists only on a host, in lines that are safe to show:
// worktrees that have not landed, and what agents have changed outside any worktree.
func (a *app) strandedWork(ctx context.Context, host config.Host) ([]string, error) {
	far := a.workingOn(ctx, host)
	defer far.machine.Close()
	client, err := far.connect(ctx, far.hello())
	if err != nil {
		return nil, err
	}
	defer client.Close()
	trees, err := api.ListWorktrees.Call(ctx, client, rpc.None{})
	if err != nil {
		return nil, err
	}
	agents, err := api.ListAgents.Call(ctx, client, rpc.None{})
	if err != nil {
		return nil, err
	}
	var lines []string
	add := func(name, work string) {
		lines = append(lines, textfmt.VisibleLine(fmt.Sprintf("%s:%s: %s", host.Name, name, work)))
	}
	for _, w := range trees {
		name := w.Dir
		if len(w.Agents) > 0 {
			name = w.Agents[0]
		}
		if work := cmp.Or(w.Error, w.Summary()); work != "" {
			add(name, work)
		}
	}
	for _, each := range agents {
		inWorktree := slices.ContainsFunc(trees, func(w api.Worktree) bool { return w.Project == each.Project && slices.Contains(w.Agents, each.Name) })
		if !inWorktree && each.Changes.Files > 0 {
			add(each.Name, textfmt.Count(each.Changes.Files, "changed file")+" in "+each.Dir)
		}
	}
	return lines, nil
}
