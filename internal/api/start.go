package api

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"conduit/internal/rpc"
)

// Methods that start several agents, or prepare a start.
const (
	// StartGroup starts all of its agents, or none.
	StartGroup rpc.Method[NewGroup, []Agent] = "agent.group"
	// KeepAgent removes the others of an agent's group, with their worktrees saved for Undo.
	KeepAgent rpc.Method[string, []RemovalReport] = "agent.keep"
	// StartPanes starts those of the panes in the caller's project's settings that do not run.
	StartPanes rpc.Method[rpc.None, []PaneStart] = "project.up"
	// InspectSite says what an agent would find at a site. It changes nothing.
	InspectSite rpc.Method[Site, SiteFacts] = "project.inspect"
)

// MaxGroup is how many agents may start on one prompt.
const MaxGroup = 10

// NewGroup asks for an agent of each of the Kinds, each in a worktree of its own. Its Kind
// is not used, and each agent's kind is added to its Name and its Branch.
type NewGroup struct {
	NewAgent
	Kinds []string `json:"kinds"`
}

// GroupOf returns those of the agents that were started together with a, and a itself.
func GroupOf(a Agent, agents []Agent) []Agent {
	return slices.DeleteFunc(slices.Clone(agents), func(other Agent) bool {
		return other.ID != a.ID && (a.Group == "" || other.Group != a.Group)
	})
}

// WarningsOf returns the lines of the agents' warnings, each of them once.
func WarningsOf(agents []Agent) (lines []string) {
	for _, a := range agents {
		for line := range strings.SplitSeq(a.Warning, "\n") {
			if line != "" && !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// NoGroupError is for an agent that has no other in its group.
func NoGroupError(agent string) error {
	return fmt.Errorf("no other agent was started together with %s; `conduit new claude,codex --prompt TEXT` starts several on one prompt", agent)
}

// Site is a project, a directory, or a directory of a project. The zero Site is the
// caller's own project.
type Site struct {
	Project string `json:"project,omitempty"`
	Dir     string `json:"dir,omitempty"`
}

// SiteFacts decide what can be offered at a Site.
type SiteFacts struct {
	// Branch is what a worktree would start from. It is empty where there can be none:
	// outside a repository, and before its first commit.
	Branch string `json:"branch,omitempty"`
	// Untrusted names the project's settings, if they wait to be trusted.
	Untrusted string `json:"untrusted,omitempty"`
}

// PaneStart is what has become of one of a project's panes.
type PaneStart struct {
	Name string `json:"name"`
	// Started is false for one that ran already, or has an Error.
	Started bool   `json:"started"`
	Error   string `json:"error,omitempty"`
}

// Port is the first of the ten that a worktree has to itself. Outside a worktree it is
// zero, and null in JSON.
type Port int

// PortVariable gives the Port to whatever runs in a worktree.
const PortVariable = "CONDUIT_PORT"

// MarshalJSON implements json.Marshaler.
func (p Port) MarshalJSON() ([]byte, error) {
	if p == 0 {
		return []byte("null"), nil
	}
	return []byte(strconv.Itoa(int(p))), nil
}

// In returns env with this port, and without any that it had from another worktree.
func (p Port) In(env Env) Env {
	if p == 0 {
		return env.Without(PortVariable + "=")
	}
	return env.With(PortVariable, strconv.Itoa(int(p)))
}

// Permissions is how much an agent's program does without asking. The gate holds in every mode.
type Permissions string

// The modes.
const (
	PlanOnly    Permissions = "plan"
	AskFirst    Permissions = "ask"
	AcceptEdits Permissions = "edits"
	AutoReview  Permissions = "auto"
	NeverAsk    Permissions = "bypass"
)

// PermissionModes lists them, the strictest first.
var PermissionModes = []Permissions{PlanOnly, AskFirst, AcceptEdits, AutoReview, NeverAsk}

// Meaning says what the agent does in this mode.
func (p Permissions) Meaning() string {
	switch p {
	case PlanOnly:
		return "only reads and plans"
	case AskFirst:
		return "asks before it acts"
	case AcceptEdits:
		return "edits without asking"
	case AutoReview:
		return "its own reviewer decides"
	case NeverAsk:
		return "never asks"
	}
	return "as its settings say"
}
