package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"conduit/agent"
	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/workspace/history"
	"conduit/workspace/history/private"
	"conduit/workspace/project"
	"conduit/workspace/team"
)

// turnHandlers read and rewind the turns of agents, removed ones too.
type turnHandlers struct {
	history    *history.History
	fleet      *agent.Fleet
	projects   *project.List
	team       *team.Team
	operations *fileOperations
}

func (h turnHandlers) register(r *router) {
	route(r, api.ListTurns, toRead, h.list)
	route(r, api.ReadTurnDiff, toRead, h.readDiff)
	route(r, api.SearchTurns, toRead, h.search)
	route(r, api.ListUsage, toRead, h.listUsage)
	route(r, api.ReadHistorySize, toRead, h.readSize)
	route(r, api.DismissFlag, toManage, h.dismissFlag)
	route(r, api.Rewind, toManage, asFileOperation(h.operations, h.rewind))
	route(r, api.ClearHistory, toManage, asFileOperation(h.operations, h.clear))
}

// seesSecrets reports whether a caller may be shown what an ignored file holds.
func seesSecrets(c *caller) bool { return c.principal.owns() && !c.principal.underAgent() }

func (h turnHandlers) projectName(id string) string {
	found, _ := h.projects.Find(id)
	return cmp.Or(found.Name, id)
}

// everyAgent returns those with any history that the caller may see, by their present names.
func (h turnHandlers) everyAgent(ctx context.Context, c *caller) ([]history.Past, error) {
	agents := h.history.Agents(ctx)
	for i, past := range agents {
		if a := h.fleet.ByID(past.ID); a != nil {
			agents[i].Name = a.Info().Name
		}
	}
	return inScope(c, agents, func(past history.Past) string { return h.projectName(past.ProjectID) })
}

// find prefers a listed agent, then the latest of the caller's project, and then the latest of any.
func (h turnHandlers) find(ctx context.Context, c *caller, name string) (history.Agent, error) {
	a, notListed := c.findAgent(name)
	home, _ := c.project()
	if notListed == nil && (a.Info().ProjectID == home.ID || a.Info().Name != name) {
		return history.AgentOf(a.Info()), nil
	}
	agents, _ := h.everyAgent(ctx, c) // then there are none
	agents = slices.DeleteFunc(agents, func(past history.Past) bool {
		isNamed := name == past.ID || name == past.Name || name == h.projectName(past.ProjectID)+"/"+past.Name
		return !isNamed || h.fleet.ByID(past.ID) != nil
	})
	switch i := slices.IndexFunc(agents, func(past history.Past) bool { return past.ProjectID == home.ID }); {
	case i >= 0:
		return agents[i].Agent, nil
	case notListed == nil:
		return history.AgentOf(a.Info()), nil
	case len(agents) > 0:
		return agents[0].Agent, nil
	}
	return history.Agent{}, notListed
}

func (h turnHandlers) list(ctx context.Context, c *caller, name string) ([]api.Turn, error) {
	a, err := h.find(ctx, c, name)
	if err != nil {
		return nil, err
	}
	turns, err := h.history.Turns(ctx, a)
	if !seesSecrets(c) {
		mask := h.history.Masker(ctx, a)
		for i, t := range turns {
			turns[i].Prompt = mask(t.Prompt)
			turns[i].Reply = mask(t.Reply)
			for j, call := range t.Calls {
				t.Calls[j].Text = mask(call.Text)
				t.Calls[j].Result = ""
			}
		}
	}
	return turns, err
}

func (h turnHandlers) readDiff(ctx context.Context, c *caller, ref api.TurnRef) (api.Diff, error) {
	a, err := h.find(ctx, c, ref.Agent)
	if err != nil {
		return api.Diff{}, err
	}
	diff, err := h.history.Diff(ctx, a, ref.Turn, seesSecrets(c))
	if !seesSecrets(c) {
		mask := h.history.Masker(ctx, a)
		for _, f := range diff.Files {
			private.MaskHunks(f.Hunks, mask)
		}
	}
	return diff, err
}

// maxMatches keeps a search's result well within one frame.
const maxMatches = 1000

func (h turnHandlers) search(ctx context.Context, c *caller, text string) ([]api.TurnMatch, error) {
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("give some text to search for")
	}
	agents, err := h.everyAgent(ctx, c)
	all := []api.TurnMatch{}
	for _, a := range agents {
		matches, failure := h.history.Search(a.Agent, text)
		err = cmp.Or(err, failure, ctx.Err())
		if len(matches) > 0 && !seesSecrets(c) {
			mask := h.history.Masker(ctx, a.Agent)
			matches = slices.DeleteFunc(matches, func(m api.TurnMatch) bool { return mask(m.Text) != m.Text })
		}
		for _, m := range matches {
			m.Project = h.projectName(a.ProjectID)
			m.Removed = h.fleet.ByID(a.ID) == nil
			all = append(all, m)
		}
	}
	slices.SortStableFunc(all, func(a, b api.TurnMatch) int { return b.Time.Compare(a.Time) })
	return all[:min(len(all), maxMatches)], err
}

func (h turnHandlers) listUsage(ctx context.Context, c *caller, _ rpc.None) ([]api.AgentUsage, error) {
	rows := []api.AgentUsage{}
	for _, a := range h.fleet.All() {
		if a.Info().Guard != api.GuardNone {
			rows = append(rows, a.Usage())
		}
	}
	for _, past := range h.history.Agents(ctx) {
		a := h.fleet.ByID(past.ID)
		if used := past.Used; (a == nil || a.Info().Guard == api.GuardNone) && (used.InputTokens != nil || used.CostUSD != nil) {
			rows = append(rows, api.AgentUsage{
				Agent: past.Name, Project: h.projectName(past.ProjectID), Kind: past.Kind, Removed: true,
				Usage: api.Usage{InputTokens: used.InputTokens, OutputTokens: used.OutputTokens, CostUSD: used.CostUSD, Limits: []api.Limit{}},
			})
		}
	}
	return inScope(c, rows, func(u api.AgentUsage) string { return u.Project })
}

func (h turnHandlers) rewind(ctx context.Context, c *caller, request api.RewindRequest) (api.Rewound, error) {
	who, err := h.find(ctx, c, request.Agent)
	if err != nil {
		return api.Rewound{}, err
	}
	if len(request.Say) > api.MaxText/2 {
		return api.Rewound{}, fmt.Errorf("the words for the agent are over the limit of %d KB", api.MaxText>>11)
	}
	return rewinder{h.history, h.fleet, h.team}.rewind(ctx, who, rewindOrder{RewindRequest: request, by: c.decider().By, speaker: strings.TrimSpace("The user " + c.principal.person.Name)})
}

func (h turnHandlers) dismissFlag(_ context.Context, c *caller, name string) (rpc.None, error) {
	return onAgent(c, name, func(a *agent.Agent) error {
		h.history.DismissFlag(a.Info().ID)
		return nil
	})
}

func (h turnHandlers) readSize(ctx context.Context, c *caller, _ rpc.None) ([]api.HistorySize, error) {
	sizes, err := h.sizesInScope(ctx, c)
	for i := range sizes {
		sizes[i].Project = h.projectName(sizes[i].Project)
	}
	return sizes, err
}

// sizesInScope names projects by their IDs.
func (h turnHandlers) sizesInScope(ctx context.Context, c *caller) ([]api.HistorySize, error) {
	return inScope(c, h.history.Sizes(ctx), func(size api.HistorySize) string { return h.projectName(size.Project) })
}

func (h turnHandlers) clear(ctx context.Context, c *caller, _ rpc.None) ([]api.HistorySize, error) {
	sizes, err := h.sizesInScope(ctx, c)
	if err != nil {
		return nil, err
	}
	for i, size := range sizes {
		err = errors.Join(err, h.history.Clear(size.Project))
		sizes[i].Project = h.projectName(size.Project)
	}
	return sizes, err
}
