// Package attention works out what waits for the person. The terminal's alerts and the
// server's notify command share it, so that they agree.
package attention

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"conduit/internal/api"
	"conduit/internal/textfmt"
)

// Cause is why something waits for the person.
type Cause string

// The causes.
const (
	ForApproval Cause = "approval"
	ForProposal Cause = "proposal"
	ForAnswer   Cause = "question"
	ForHelp     Cause = "attention"
	ForFlag     Cause = "flag"
	ForCheck    Cause = "check"
	ForConflict Cause = "conflict"
	ForMerge    Cause = "ready"
	ForFinish         = Cause(api.Finished)
	ForFailure        = Cause(api.Failed)
)

var causeWords = map[Cause]string{
	ForApproval: "needs approval", ForProposal: "has a proposal to decide", ForAnswer: "waits for an answer",
	ForHelp: "needs you", ForFlag: "is flagged", ForFinish: "has finished", ForFailure: "has failed",
	ForCheck: "fails its check", ForConflict: "has a conflict", ForMerge: "is ready to merge",
}

// Waiting is one thing that waits for the person. Its strings come from agents.
type Waiting struct {
	// Key stays the same for as long as it waits.
	Key     string `json:"-"`
	AgentID string `json:"-"`
	Cause   Cause  `json:"cause"`
	Agent   string `json:"agent"`
	Project string `json:"project"`
	// Gate is the ID to decide, if there is one.
	Gate string `json:"gate,omitempty"`
	// Flag is the kind of flag, if it is one.
	Flag api.FlagKind `json:"flag,omitempty"`
	// Text is the command, the question, a flag's evidence, the Supervisor's reason or the agent's task.
	Text  string    `json:"text"`
	Since time.Time `json:"since"`
}

// Summary tells what waits in one line of visible text, under 4 KB.
func Summary(waiting []Waiting) string {
	const mostNamed, longest = 6, 160
	var parts []string
	for _, w := range waiting[:min(len(waiting), mostNamed)] {
		line := cmp.Or(w.Agent, "Luna") // only Luna's proposals have no agent
		if w.Project != "" {
			line += " (" + w.Project + ")"
		}
		line += " " + causeWords[w.Cause]
		if w.Text != "" {
			line += ": " + w.Text
		}
		if runes := []rune(textfmt.VisibleLine(line)); len(runes) > longest {
			parts = append(parts, string(runes[:longest-1])+"…")
		} else {
			parts = append(parts, string(runes))
		}
	}
	if more := len(waiting) - mostNamed; more > 0 {
		parts = append(parts, fmt.Sprint("and ", more, " more"))
	}
	return strings.Join(parts, " · ")
}

// Tracker follows successive api.World snapshots, and lists what waits for the person in
// each. The zero Tracker is ready to use.
//
// The server gives an agent no Mark while any client has its pane in focus, even a client
// that nobody is looking at. In that case a Tracker uses the agent's Ending as its mark, and
// clears it only when the person presses a key.
type Tracker struct {
	turns map[string]turn
}

type turn struct {
	state api.State
	// began is by the local clock, since the agent may be on another machine.
	began time.Time
	mark  api.Mark
	// keepMark means that mark stays although the agent has no Mark of its own.
	keepMark bool
	// flagged means that a flag has been listed in this state. It stands in for "finished",
	// also once it is dismissed.
	flagged bool
}

// FocusFunc says whether an agent's pane is in focus, and when the person last acted
// while it was.
type FocusFunc func(agentID string) (focused bool, acted time.Time)

// Waiting lists the open gates, and then the agents that wait.
func (v *Tracker) Waiting(world api.World, focus FocusFunc) (waiting []Waiting) {
	for _, g := range world.Gates {
		w := Waiting{
			Key: fmt.Sprint(g.ID, "@", g.Opened.Unix()), AgentID: g.AgentID, Cause: ForApproval,
			Agent: g.Agent, Project: g.Project, Gate: g.ID, Text: g.Text, Since: g.Opened,
		}
		if g.Source == api.SourceProposal {
			w.Cause = ForProposal
		} else if g.Source == api.SourcePrompt && g.Command == "" {
			w.Cause = ForAnswer
		}
		waiting = append(waiting, w)
	}
	turns := make(map[string]turn, len(world.Agents))
	for _, a := range world.Agents {
		turns[a.ID] = v.turns[a.ID]
		if !stateKnown(a) {
			continue
		}
		t := turns[a.ID].next(a, focus)
		turns[a.ID] = t
		if a.Flag.Kind != "" {
			waiting = append(waiting, flagWaiting(a))
		}
		if cause := ResultCause(a); cause != "" {
			waiting = append(waiting, resultWaiting(a, cause))
		}
		w := Waiting{AgentID: a.ID, Agent: a.Name, Project: a.Project, Text: a.Task, Since: a.Since}
		switch {
		case a.Need != "":
			w.Cause = ForHelp
			w.Text = a.Need
		case a.State == api.AwaitingInput && a.Flag.Kind != api.FlagQuestion:
			w.Cause = ForAnswer
		case t.mark == api.Failed, t.mark == api.Finished && !t.flagged:
			w.Cause = Cause(t.mark)
			w.Text = cmp.Or(a.Error, a.Task)
		default:
			continue
		}
		w.Key = a.ID + "/" + string(w.Cause)
		waiting = append(waiting, w)
	}
	v.turns = turns
	return waiting
}

// flagWaiting is an item of its own, so that a change of state does not announce the flag again.
// Its Key leaves out the text, which may change as a loop goes on.
func flagWaiting(a api.Agent) Waiting {
	w := Waiting{
		Key: fmt.Sprintf("%s/flag/%d/%s", a.ID, a.Flag.Turn, a.Flag.Kind), AgentID: a.ID, Cause: ForFlag,
		Agent: a.Name, Project: a.Project, Flag: a.Flag.Kind, Text: a.Flag.Text, Since: a.Since,
	}
	if a.Flag.Kind == api.FlagQuestion {
		w.Cause = ForAnswer
	}
	return w
}

func (t turn) next(a api.Agent, focus FocusFunc) turn {
	focused, acted := focus(a.ID)
	if a.State != t.state {
		before := t
		t = (turn{state: a.State, began: time.Now()})
		if focused {
			t.mark = before.markOnLeaving(a, acted)
		}
	}
	t.flagged = t.flagged || a.Flag.Kind != ""
	seen := acted.After(t.began)
	switch {
	case a.State != api.Idle && a.State != api.Exited:
		return t
	case a.Mark != "":
		t.mark = a.Mark
	case seen || !focused && !t.keepMark:
		t.mark = ""
	}
	t.keepMark = t.mark != "" && !seen && (t.keepMark || focused)
	return t
}

// markOnLeaving is the Mark that the agent would have got on leaving this state.
func (t turn) markOnLeaving(a api.Agent, acted time.Time) api.Mark {
	// If a key was pressed within the last second, the person saw the turn end.
	if time.Since(acted) < time.Second || t.state == "" || t.state != api.Running && a.State != api.Exited {
		return ""
	}
	return a.Ending
}

// Resolved reports whether the item with this Key has certainly stopped waiting.
func Resolved(key string, world api.World, waiting []Waiting) bool {
	return !slices.ContainsFunc(waiting, func(w Waiting) bool { return w.Key == key }) &&
		!slices.ContainsFunc(world.Agents, func(a api.Agent) bool { return !stateKnown(a) && strings.HasPrefix(key, a.ID+"/") })
}

// stateKnown is false for an agent that is starting, as after a server's restart, and for
// one whose state the client made up because the connection is lost.
func stateKnown(a api.Agent) bool {
	return a.State != api.Starting && slices.Contains(api.States, a.State)
}
