package result

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/workspace/history"
	"conduit/workspace/worktree"
)

const (
	// maxReply is how many characters of a reply go to every client.
	maxReply = 2000
	// maxConflictFiles is how many are named.
	maxConflictFiles = 5
)

// readTurns brings an agent's reply up to date, and returns its turns.
func (f *Follower) readTurns(ctx context.Context, a api.Agent) []api.Turn {
	turns, err := f.deps.History.Turns(ctx, history.AgentOf(a))
	if err != nil {
		slog.Warn("read the turns", "agent", a.Name, "err", err)
	}
	var last api.Turn
	for _, t := range turns {
		if !t.Running() {
			last = t
		}
	}
	var ended time.Time
	if last.Ended != nil {
		ended = *last.Ended
	}
	if known := f.deps.Table.get(a.ID); known.RepliedAt.Equal(ended) && (known.Reply == "") == (last.Reply == "") {
		return turns
	}
	// Agents and viewers read results too, so what an ignored file holds is kept out.
	reply := textfmt.Shorten(f.deps.History.Masker(ctx, history.AgentOf(a))(last.Reply), maxReply)
	f.deps.Table.update(a.ID, func(e *entry) {
		e.Reply = reply
		e.RepliedAt = ended
	})
	return turns
}

// measureTurns is for an agent with no worktree, whose checkout has others' changes too.
func (f *Follower) measureTurns(ctx context.Context, a api.Agent) {
	var changes changesRecord
	paths := map[string]bool{}
	latest := 0
	for _, t := range f.readTurns(ctx, a) {
		if t.Rewound {
			continue
		}
		for _, file := range t.Files {
			paths[file.Path] = true
			changes.Added += file.Added
			changes.Removed += file.Removed
			latest = t.Number
		}
	}
	changes.Files = len(paths)
	delete(f.states, a.ID)
	f.deps.Table.update(a.ID, func(e *entry) {
		e.Changes = changes
		e.Content = fmt.Sprint("turn ", latest, changes)
		e.target = ""
	})
}

func (f *Follower) measureWorktree(ctx context.Context, a api.Agent, tree worktree.Tree) {
	turns := f.readTurns(ctx, a)
	betweenTurns := len(turns) == 0 || !turns[len(turns)-1].Running()
	state, err := f.scratch.StateOf(ctx, tree)
	f.statesMade++
	f.states[a.ID] = state
	if err != nil {
		slog.Warn("measure a worktree", "dir", tree.Dir, "err", err)
		f.deps.Table.update(a.ID, func(e *entry) { e.Content = "" }) // so no check counts for it
		return
	}
	before := f.deps.Table.get(a.ID)
	landed := hasLanded(ctx, state, before.record)
	if landed {
		f.states[a.ID] = worktree.State{} // it can conflict with nothing
	}
	resolved := betweenTurns && len(state.TargetConflicts) == 0 && !state.Unsettled
	f.deps.Table.update(a.ID, func(e *entry) {
		e.Content = state.Content
		e.target = tree.Target
		e.Landing = nextLanding(e.Landing, landed, resolved, state)
		if landed {
			return
		}
		e.Changes = changesRecord(state.Changes)
		if len(state.Paths) > 0 && state.Head != state.Fork {
			e.Tip = state.Head
		}
	})
	if before.Landing == api.Resolving && f.deps.Table.get(a.ID).Landing == api.Resolved {
		f.deps.Tell(a, fmt.Sprintf("%s has resolved its conflict with %s, and is ready to merge", a.Name, tree.Target))
	}
	if betweenTurns && !landed {
		f.Checks.afterTurn(a, state)
	}
}

func hasLanded(ctx context.Context, state worktree.State, r record) bool {
	if r.Pull.State == api.PullMerged && r.PullHead == state.Commit {
		return true
	}
	return len(state.Paths) == 0 && r.Tip != "" && state.Tree.TargetHas(ctx, r.Tip)
}

func nextLanding(last api.Landing, landed, resolved bool, state worktree.State) api.Landing {
	switch {
	case landed:
		return api.Landed
	case last == api.Resolving && !resolved:
		return api.Resolving
	case (last == api.Resolving || last == api.Resolved) && len(state.TargetConflicts) == 0 && len(state.Paths) > 0:
		return api.Resolved
	}
	return ""
}

// findConflicts merges each pair of worktrees that have changed the same file. It remembers
// the outcomes, so a round costs only the pairs of which one has changed.
func (f *Follower) findConflicts(ctx context.Context, agents []api.Agent) {
	known := f.conflicts
	f.conflicts = map[[2]string][]string{}
	workers := slices.DeleteFunc(slices.Clone(agents), func(a api.Agent) bool { return len(f.states[a.ID].Paths) == 0 || f.isBystander(a, agents) })
	names, files := map[string][]string{}, map[string][]string{}
	for i, a := range workers {
		for _, b := range workers[:i] {
			if a.Group != "" && a.Group == b.Group {
				continue // only one of them is to land
			}
			pair := [2]string{f.states[a.ID].Commit, f.states[b.ID].Commit}
			conflicts, isKnown := known[pair]
			if !isKnown {
				conflicts, _ = f.scratch.Conflicts(ctx, f.states[a.ID], f.states[b.ID]) // an old git shows none
			}
			f.conflicts[pair] = conflicts
			if len(conflicts) == 0 {
				continue
			}
			for id, other := range map[string]string{a.ID: b.Name, b.ID: a.Name} {
				names[id] = append(names[id], other)
				files[id] = append(files[id], conflicts...)
			}
		}
	}
	for _, a := range agents {
		withTarget := f.states[a.ID].TargetConflicts
		all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(files[a.ID], withTarget))))
		f.deps.Table.update(a.ID, func(e *entry) {
			e.conflicts = names[a.ID]
			e.targetConflict = len(withTarget) > 0
			e.conflictFiles = all[:min(len(all), maxConflictFiles)]
		})
	}
}

// isBystander reports whether a pane is the person's shell in the worktree of an agent.
func (f *Follower) isBystander(a api.Agent, agents []api.Agent) bool {
	return a.Guard == api.GuardNone && slices.ContainsFunc(agents, func(other api.Agent) bool {
		return other.Guard != api.GuardNone && f.states[other.ID].Tree.Dir == f.states[a.ID].Tree.Dir
	})
}
