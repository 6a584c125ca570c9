package history

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"conduit/internal/git"
	"conduit/workspace/history/snapshot"
	"conduit/workspace/project"
)

// window is a stretch of time in which an agent may be changing files: a tool call, or a
// turn that no hook reports. This file says whose each change is.
type window struct {
	AgentID string `json:"agent_id"`
	Agent   string `json:"agent"`
	Turn    int    `json:"turn"`
	// Key is its call's, or is empty for a whole turn.
	Key     string `json:"key,omitempty"`
	Command string `json:"command,omitempty"`
	// SaveID is set if its changes go to a save as well.
	SaveID string `json:"save_id,omitempty"`

	// Named are the paths that the call says it changes, sorted. With OnlyNamed there are no others.
	Named     []snapshot.Name `json:"named,omitempty"`
	OnlyNamed bool            `json:"only_named,omitempty"`
	// Extras are named paths that the checkout's snapshot lacks, each with one of its own.
	Extras []extra `json:"extras,omitempty"`

	// Since is set if no scan came right before it.
	Since time.Time `json:"since,omitzero"`
	// Until is set once it has ended. The next scan is its last.
	Until time.Time `json:"until,omitzero"`
	// UnsureBefore is set if the agent may not have been at work before that time.
	UnsureBefore time.Time `json:"unsure_before,omitzero"`
	// Waiting means that the call waits at a dialog of the agent's own.
	Waiting bool `json:"waiting,omitempty"`
}

// claim is how strongly a window suggests that a change is its agent's.
type claim int

const (
	noClaim claim = iota
	// mayHaveWorked is an agent with no hook, which has printed again without any input.
	mayHaveWorked
	worked
	ranCall
	namedIt
)

// clockSlack is how far the file system's clock may lag.
const clockSlack = 20 * time.Millisecond

// claimAt is the claim on a change that was made at a time, or before it.
func (w *window) claimAt(at time.Time, named bool) claim {
	switch {
	case w.Waiting, w.OnlyNamed && !named, at.Before(w.Since.Add(-clockSlack)):
		return noClaim
	case at.Before(w.UnsureBefore):
		return mayHaveWorked
	case named:
		return namedIt
	case w.Key != "":
		return ranCall
	}
	return worked
}

func (w *window) claimFile(c snapshot.FileChange) claim {
	if !w.Until.IsZero() && c.At.After(w.Until) && !c.After.IsDir() {
		return noClaim
	}
	at := c.At
	if at.IsZero() && w.needsTimes() {
		at = changedAt(filepath.Dir(string(c.Path)))
	}
	return w.claimAt(at, w.names(c))
}

// names reports whether the call names a path, a folder that it is in, or what it is a new folder for.
func (w *window) names(c snapshot.FileChange) bool {
	for path := string(c.Path); path != "/"; path = filepath.Dir(path) {
		if _, named := slices.BinarySearch(w.Named, snapshot.Name(path)); named {
			return true
		}
	}
	next, _ := slices.BinarySearch(w.Named, c.Path+"/")
	return c.Before == nil && next < len(w.Named) && w.Named[next].Within(string(c.Path))
}

func (w *window) needsTimes() bool { return !w.Since.IsZero() || !w.UnsureBefore.IsZero() }

func (w *window) claimGit(c snapshot.GitChange) claim {
	runsGit := strings.Contains(w.Command, "git ")
	if w.OnlyNamed || c.Shared && !runsGit && w.Key != "" {
		return noClaim
	}
	var at time.Time
	if w.needsTimes() {
		repo := string(c.Repo)
		at = slices.MaxFunc([]time.Time{
			changedAt(project.GitDir(repo)), changedAt(filepath.Join(project.CommonDir(repo), git.Heads)),
		}, time.Time.Compare)
	}
	return w.claimAt(at, runsGit)
}

// mentions reports whether the command names a ref or a stash, which worktrees share.
func (w *window) mentions(c snapshot.GitChange) bool {
	name := strings.TrimPrefix(strings.TrimPrefix(string(c.Name), git.Heads), "refs/tags/")
	if c.Kind == snapshot.Stash {
		name = "stash"
	}
	return strings.Contains(w.Command, name)
}

// changedAt is when a file last changed, or something came into a folder or left it. For
// what is gone, it is that of the nearest folder above.
func changedAt(path string) time.Time {
	var st unix.Stat_t
	err := unix.Lstat(path, &st)
	if os.IsNotExist(err) && path != filepath.Dir(path) {
		return changedAt(filepath.Dir(path))
	}
	return time.Unix(0, st.Ctim.Nano())
}

// claimants returns the windows of the agents with the strongest claim. Unsure means that
// those are several, or that the claim is weak.
func claimants(windows []*window, claimOf func(*window) claim) (found []*window, unsure bool) {
	strongest, agents, claims := noClaim, map[string]bool{}, make([]claim, len(windows))
	for i, w := range windows {
		claims[i] = claimOf(w)
		if claims[i] > strongest {
			strongest = claims[i]
			clear(agents)
		}
		if claims[i] == strongest {
			agents[w.AgentID] = true
		}
	}
	for i, w := range windows {
		if claims[i] != noClaim && agents[w.AgentID] {
			found = append(found, w)
		}
	}
	return found, len(agents) > 1 || strongest == mayHaveWorked
}

// share is the changes that go to one log: a turn's, or with a SaveID a save's.
type share struct {
	agentID string
	turn    int
	saveID  string
}

// sharesOf lists where a change of these windows goes: to the latest turn of each agent, and to each save.
func sharesOf(windows []*window) (shares []share) {
	for _, w := range slices.Backward(windows) {
		if !slices.ContainsFunc(shares, func(s share) bool { return s.agentID == w.AgentID }) {
			shares = append(shares, share{agentID: w.AgentID, turn: w.Turn})
		}
		if w.SaveID != "" {
			shares = append(shares, share{saveID: w.SaveID})
		}
	}
	return shares
}

// likeliestCall returns the key of the agent's latest call with the strongest claim on a change.
func likeliestCall(windows []*window, agentID string, c snapshot.FileChange) (key string) {
	strongest := noClaim
	for _, w := range windows {
		if w.AgentID == agentID && w.claimFile(c) >= strongest {
			strongest = w.claimFile(c)
			key = w.Key
		}
	}
	return key
}

// attribute deals changes out among windows. What none claims is the person's.
func attribute(windows []*window, changes snapshot.Changes) map[share]*snapshot.Changes {
	dealt := map[share]*snapshot.Changes{}
	add := func(s share, part snapshot.Changes) {
		if dealt[s] == nil {
			dealt[s] = &snapshot.Changes{}
		}
		dealt[s].Append(part)
	}
	for _, c := range changes.Files {
		found, unsure := claimants(windows, func(w *window) claim { return w.claimFile(c) })
		c.Shared = unsure
		for _, s := range sharesOf(found) {
			c.Call = likeliestCall(found, s.agentID, c)
			add(s, snapshot.Changes{Files: []snapshot.FileChange{c}})
		}
	}
	for _, c := range changes.Git {
		found, unsure := claimants(windows, func(w *window) claim { return w.claimGit(c) })
		c.Shared = unsure || c.Shared && !slices.ContainsFunc(found, func(w *window) bool { return w.mentions(c) })
		for _, s := range sharesOf(found) {
			add(s, snapshot.Changes{Git: []snapshot.GitChange{c}})
		}
	}
	for _, part := range dealt {
		if len(part.Git) > 0 {
			part.Packs = changes.Packs
		}
	}
	return dealt
}
