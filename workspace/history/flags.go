package history

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/store"
	"conduit/workspace/history/turn"
)

// standingFlags has the flag that each listed agent shows, until the person deals with it.
type standingFlags struct {
	file    store.Doc[map[string]standing]
	changed *broadcast.Signal

	// byAgent is replaced whole, under mu, so that readers never wait for the disk.
	mu      sync.Mutex
	byAgent atomic.Pointer[map[string]standing]
}

// standing is an agent's latest flagged turn.
type standing struct {
	ProjectID string `json:"project_id"`
	Turn      int    `json:"turn"`
	// Flags are gravest first. Those of a Dismissed kind do not show again.
	Flags     []turn.Flag    `json:"flags"`
	Dismissed []api.FlagKind `json:"dismissed,omitempty"`
}

func loadStandingFlags(path string, changed *broadcast.Signal) *standingFlags {
	s := &standingFlags{file: store.Doc[map[string]standing](path), changed: changed}
	stored, _ := s.file.Load() // the store has warned of any error, and the turns keep their flags
	s.byAgent.Store(&stored)
	return s
}

func (s *standingFlags) of(agentID string) standing { return (*s.byAgent.Load())[agentID] }

func (s *standingFlags) change(edit func(map[string]standing)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	old := *s.byAgent.Load()
	next := map[string]standing{}
	maps.Copy(next, old)
	edit(next)
	same := func(a, b standing) bool {
		return a.Turn == b.Turn && slices.Equal(a.Flags, b.Flags) && slices.Equal(a.Dismissed, b.Dismissed)
	}
	if maps.EqualFunc(old, next, same) {
		return
	}
	_ = s.file.Save(next) // the store warns of a failure
	s.byAgent.Store(&next)
	s.changed.Raise()
}

// update takes all of a turn's flags, and reports whether one is of a new kind. A turn with
// none leaves an earlier turn's standing.
func (s *standingFlags) update(agent Agent, number int, flags []turn.Flag) (isNews bool) {
	// A gap in a snapshot, in which nothing is known to be lost, is only for the timeline.
	flags = slices.DeleteFunc(slices.Clone(flags), func(f turn.Flag) bool { return f.Kind == api.FlagNotSaved && f.Message == "" })
	slices.SortStableFunc(flags, func(a, b turn.Flag) int {
		return cmp.Compare(slices.Index(api.FlagKinds, a.Kind), slices.Index(api.FlagKinds, b.Kind))
	})
	s.change(func(all map[string]standing) {
		last := all[agent.ID]
		if last.Turn != number && len(flags) == 0 {
			return
		}
		if last.Turn != number {
			last = standing{ProjectID: agent.ProjectID, Turn: number}
		}
		isNews = slices.ContainsFunc(flags, func(f turn.Flag) bool { return !slices.Contains(kindsOf(last.Flags), f.Kind) })
		last.Flags = flags
		all[agent.ID] = last
	})
	return isNews
}

func kindsOf(flags []turn.Flag) []api.FlagKind {
	return store.Convert(flags, func(f turn.Flag) api.FlagKind { return f.Kind })
}

func (s *standingFlags) dismiss(agentID string) {
	s.change(func(all map[string]standing) {
		if last, found := all[agentID]; found {
			last.Dismissed = kindsOf(last.Flags)
			all[agentID] = last
		}
	})
}

func (s *standingFlags) remove(agentID string) {
	s.change(func(all map[string]standing) { delete(all, agentID) })
}

func (s *standingFlags) removeProject(projectID string) {
	s.change(func(all map[string]standing) {
		maps.DeleteFunc(all, func(_ string, last standing) bool { return last.ProjectID == projectID })
	})
}

// Flag returns the one that an agent shows. It waits for nothing.
func (h *History) Flag(agentID string) (shown api.AgentFlag) {
	last := h.flags.of(agentID)
	for _, f := range last.Flags {
		switch {
		case slices.Contains(last.Dismissed, f.Kind):
		case shown.Kind == "":
			shown = api.AgentFlag{TurnFlag: api.TurnFlag(f), Turn: last.Turn}
		default:
			shown.More++
		}
	}
	return shown
}

// DismissFlag takes an agent's flags off. Its turn keeps them.
func (h *History) DismissFlag(agentID string) { h.flags.dismiss(agentID) }
