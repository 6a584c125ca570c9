package attention

import (
	"strings"

	"conduit/internal/api"
)

// ResultCause says why an agent's work waits for the person, or is "". It lasts until the
// work changes, whether or not the person has looked. What the agent or a merge is
// dealing with does not count, though a conflict that it has not been told of does.
func ResultCause(a api.Agent) Cause {
	switch {
	case !stateKnown(a), a.Landing == api.Merging, a.Landing == api.Landed:
		return ""
	case a.Landing == api.Resolving && !AtRest(a):
		return ""
	case a.Check == api.CheckFailed && AtRest(a):
		return ForCheck
	case a.Landing == api.Resolved && AtRest(a) && !a.TargetConflict:
		return ForMerge
	case len(a.ConflictsWith()) > 0:
		return ForConflict
	}
	return ""
}

// AtRest reports whether an agent is between turns, with no prompt to start on.
func AtRest(a api.Agent) bool { return a.State == api.Exited || a.State == api.Idle && !a.Pending }

// resultWaiting is an item of its own, so that a lasting conflict hides no later turn's end.
func resultWaiting(a api.Agent, cause Cause) Waiting {
	w := Waiting{Key: a.ID + "/" + string(cause), AgentID: a.ID, Cause: cause, Agent: a.Name, Project: a.Project, Text: a.Task, Since: a.Since}
	if cause == ForConflict {
		w.Text = "with " + strings.Join(a.ConflictsWith(), ", ")
	}
	return w
}
