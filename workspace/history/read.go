package history

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/store"
	"conduit/workspace/history/content"
	"conduit/workspace/history/diff"
	"conduit/workspace/history/turn"
)

// Past is an agent that has any history. It has no Dir, and may have been removed.
type Past struct {
	Agent
	Used turn.Usage
}

// Agents lists those of every project, the one that worked last first.
func (h *History) Agents(ctx context.Context) (agents []Past) {
	h.Flush(ctx)
	updated := map[string]int64{}
	for _, p := range h.allProjects() {
		for _, folder := range p.agents() {
			stored, _ := folder.Agent().Load() // the store has warned of any error
			agent := Agent{ID: folder.AgentID(), Name: cmp.Or(stored.Name, folder.AgentID()), Kind: stored.Kind, ProjectID: p.id}
			agents = append(agents, Past{agent, stored.Used})
			updated[agent.ID] = stored.Updated.UnixNano()
		}
	}
	slices.SortFunc(agents, func(a, b Past) int { return cmp.Compare(updated[b.ID], updated[a.ID]) })
	return agents
}

// Turns returns an agent's turns, oldest first.
func (h *History) Turns(ctx context.Context, agent Agent) ([]api.Turn, error) {
	h.flushAgent(ctx, agent.ID)
	p := h.project(agent.ProjectID)
	folder := p.agent(agent.ID)
	turns, err := folder.ReadAll()
	if err != nil || len(turns) == 0 {
		return []api.Turn{}, err
	}
	rewinds, _ := folder.Rewinds().Load() // the store has warned of any error
	used := h.deps.Usage(agent.ID)
	if used == (turn.Usage{}) {
		stored, _ := folder.Agent().Load()
		used = stored.Used
	}
	list := make([]api.Turn, len(turns))
	for i, t := range slices.Backward(turns) {
		if t.Running() {
			t.Summary = p.summarizeSoFar(folder, t)
		}
		if t.Running() && !h.deps.Running(agent.ID) {
			t.Ended = t.Updated // with the machine, or with Conduit
		}
		list[i] = publicTurn(t, used)
		_, list[i].Rewound = turn.LastRewindOf(rewinds, t.Number)
		used = t.Used
	}
	dropOldResults(list)
	return list, nil
}

// maxResults bounds the calls' results in one list of turns, which has to fit in a message.
const maxResults = 8 << 20

func dropOldResults(turns []api.Turn) {
	total := 0
	for _, t := range slices.Backward(turns) {
		for i := range slices.Backward(t.Calls) {
			total += len(t.Calls[i].Result)
			if total > maxResults && t.Calls[i].Result != "" {
				t.Calls[i].Result = "(not shown, as later results fill 8 MB)"
			}
		}
	}
}

func (p *projectHistory) summarizeSoFar(folder turn.Folder, t turn.Turn) (summary turn.Summary) {
	changes, _ := folder.Changes(t.Number).Read() // the turn's end will say why
	_ = p.withStore(func(store *content.Store) error {
		summary = summarize(store, t.Root, changes)
		return nil
	})
	return summary
}

// publicTurn takes what the agent had used by the next turn, since agents count late.
func publicTurn(t turn.Turn, usedAfter turn.Usage) api.Turn {
	public := api.Turn{
		Number: t.Number, Prompt: t.Prompt, Reply: t.Reply, Error: t.Error, Started: t.Started,
		Calls: []api.TurnCall{}, Git: append([]string{}, t.Git...),
		Files:        append([]api.TurnFile{}, store.Convert(t.Files, func(f turn.File) api.TurnFile { return api.TurnFile(f) })...),
		Flags:        append([]api.TurnFlag{}, store.Convert(t.Flags, func(f turn.Flag) api.TurnFlag { return api.TurnFlag(f) })...),
		InputTokens:  tokensBetween(t.Used.InputTokens, usedAfter.InputTokens),
		OutputTokens: tokensBetween(t.Used.OutputTokens, usedAfter.OutputTokens),
	}
	if !t.Running() {
		public.Ended = &t.Ended
	}
	for _, c := range t.Calls {
		public.Calls = append(public.Calls, api.TurnCall{Tool: c.Tool, Text: c.Text, Failed: c.Failed, Result: c.Result, UndoID: c.UndoID})
	}
	return public
}

// tokensBetween allows for a count that has started afresh.
func tokensBetween(before, after *int64) *int64 {
	if before == nil || after == nil || *after < *before {
		return after
	}
	return new(*after - *before)
}

// Diff returns what one turn changed. A file that may hold secrets has its lines only if
// withSecrets is set.
func (h *History) Diff(ctx context.Context, agent Agent, number int, withSecrets bool) (api.Diff, error) {
	h.flushAgent(ctx, agent.ID)
	p := h.project(agent.ProjectID)
	folder := p.agent(agent.ID)
	if !slices.Contains(folder.Numbers(), number) {
		return api.Diff{}, noSuchTurn(agent, number)
	}
	t, err := folder.Read(number)
	if err != nil {
		return api.Diff{}, err
	}
	changes, err := folder.Changes(number).Read()
	if err != nil {
		return api.Diff{}, err
	}
	result := api.Diff{Dir: t.Root, SharedWith: []string{}, Files: []api.FileDiff{}}
	if changes.Empty() {
		for _, f := range t.Files {
			result.Files = append(result.Files, api.FileDiff{Path: f.Path, Change: f.Change, Added: f.Added, Removed: f.Removed, Note: content.ErrMissing.Error()})
		}
		return result, nil
	}
	markPrivate(ctx, changes.Files) // it may have been ignored since
	err = p.withStore(func(store *content.Store) error {
		for _, f := range diff.Of(store, t.Root, changes) {
			switch {
			case f.Private && !withSecrets:
				f.Hunks = nil
				f.Note = "not shown, as it may hold secrets"
			case f.Unsure:
				f.Note = cmp.Or(f.Note, "the change may not be this agent's")
			}
			result.Files = append(result.Files, f.FileDiff)
		}
		return nil
	})
	return result, err
}

// Search returns the first line with some text of each prompt, reply and command of an agent.
func (h *History) Search(agent Agent, text string) (matches []api.TurnMatch, err error) {
	turns, err := h.project(agent.ProjectID).agent(agent.ID).ReadAll()
	text = strings.ToLower(text)
	for _, t := range turns {
		look := func(in, within string) {
			if line := lineWith(within, text); line != "" {
				matches = append(matches, api.TurnMatch{Agent: agent.Name, AgentID: agent.ID, Turn: t.Number, Time: t.Started, In: in, Text: line})
			}
		}
		look("prompt", t.Prompt)
		for _, c := range t.Calls {
			look("command", c.Text)
		}
		look("reply", t.Reply+"\n"+t.Error)
	}
	return matches, err
}

// lineWith returns the part of a line around some text, which is in lower case.
func lineWith(text, wanted string) string {
	const before, length = 60, 200
	for line := range strings.Lines(text) {
		ahead, _, found := strings.Cut(strings.ToLower(line), wanted)
		if !found {
			continue
		}
		if start := len([]rune(ahead)) - before; start > 0 {
			line = "…" + string([]rune(line)[start:])
		}
		return textfmt.Shorten(strings.TrimSpace(line), length)
	}
	return ""
}
