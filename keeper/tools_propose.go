package keeper

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"conduit/gate"
	"conduit/internal/api"
)

// reasoningInput is embedded in the input of every proposal tool.
type reasoningInput struct {
	Reasoning string `json:"reasoning,omitempty" jsonschema:"why, in a sentence, for the person who decides"`
}

func (r reasoningInput) reason() string { return cmp.Or(r.Reasoning, "No reason was given.") }

type (
	newProject struct {
		Path string `json:"path" jsonschema:"the directory, as an absolute path"`
		Name string `json:"name,omitempty" jsonschema:"by default the directory's"`
		reasoningInput
	}
	newAgent struct {
		projectRef
		Kind     string `json:"kind" jsonschema:"such as claude, codex, gemini, copilot, qwen, opencode, pi or aider"`
		Name     string `json:"name,omitempty"`
		Prompt   string `json:"prompt,omitempty" jsonschema:"its first message"`
		Worktree bool   `json:"worktree,omitempty" jsonschema:"give it a git branch and checkout of its own"`
		reasoningInput
	}
	agentInput struct {
		agentRef
		reasoningInput
	}
	agentMessage struct {
		agentInput
		Message string `json:"message" jsonschema:"the exact text to send"`
	}
	broadcastInput struct {
		projectFilter
		Message string `json:"message" jsonschema:"the exact text to send"`
		reasoningInput
	}
)

func (ToolContext) createProject(in newProject) ([]gate.Proposal, error) {
	return []gate.Proposal{{Action: gate.CreateProject, Dir: in.Path, Name: in.Name}}, nil
}

func (d ToolContext) createAgent(in newAgent) ([]gate.Proposal, error) {
	p, err := d.project(in.Project)
	return []gate.Proposal{{
		Action: gate.CreateAgent, ProjectID: p.ID, Kind: in.Kind, Name: in.Name, Message: in.Prompt, Worktree: in.Worktree,
	}}, err
}

func (d ToolContext) startAgent(in agentInput) ([]gate.Proposal, error) {
	return d.proposeForAgent(in.agentRef, gate.StartAgent, "")
}

func (d ToolContext) stopAgent(in agentInput) ([]gate.Proposal, error) {
	return d.proposeForAgent(in.agentRef, gate.StopAgent, "")
}

func (d ToolContext) askAgent(in agentMessage) ([]gate.Proposal, error) {
	return d.proposeForAgent(in.agentRef, gate.MessageAgent, in.Message)
}

func (d ToolContext) proposeForAgent(ref agentRef, action gate.Action, message string) ([]gate.Proposal, error) {
	a, err := d.agent(ref)
	return []gate.Proposal{{Action: action, AgentID: a.ID, Message: message}}, err
}

// broadcast drafts one proposal a project, so that each can be decided apart.
func (d ToolContext) broadcast(in broadcastInput) (proposals []gate.Proposal, err error) {
	projects, err := d.projectOrAll(in.Project)
	if err != nil {
		return nil, err
	}
	for _, p := range projects {
		if slices.ContainsFunc(d.agentsIn(p), func(a api.Agent) bool { return a.State != api.Exited && a.Guard != api.GuardNone }) {
			proposals = append(proposals, gate.Proposal{Action: gate.Broadcast, ProjectID: p.ID, Message: in.Message})
		}
	}
	if len(proposals) == 0 {
		return nil, errors.New("no agent is there to get the message")
	}
	return proposals, nil
}

// submit fails only if none of the proposals was taken.
func (d ToolContext) submit(proposals []gate.Proposal, reasoning string) (string, error) {
	var ids []string
	var refused error
	for _, p := range proposals {
		p.By = d.By
		p.Label = d.Label
		p.Reasoning = reasoning
		if id, err := d.Propose(p); err != nil {
			refused = errors.Join(refused, err)
		} else {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return "", refused
	}
	text := fmt.Sprintf("Proposed as %s. Nothing has been done yet: it waits for the person's approval.", strings.Join(ids, ", "))
	if d.By == gate.ByClient {
		text += " get_proposal tells what becomes of it."
	}
	if refused != nil {
		text += "\nFor other projects it was refused: " + refused.Error()
	}
	return text, nil
}
