package supervisor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"conduit/internal/api"
	"conduit/internal/llm"
	"conduit/internal/textfmt"
)

// Class is what a batch amounts to.
type Class string

// The classes.
const (
	Noise    Class = "noise"
	Progress Class = "progress"
	Question Class = "question"
	Blocker  Class = "blocker"
	Risky    Class = "risky"
)

// Classes lists every Class, mildest first.
var Classes = []Class{Noise, Progress, Question, Blocker, Risky}

const (
	reportTool = "report_update"
	maxSummary = 500
)

// Model is the one tool loop.
type Model interface {
	Run(context.Context, llm.Request) (llm.Result, error)
}

// AgentTools is what a model's tools reach in one reading. It is bound to one agent and
// its project, which no tool lets the model choose.
type AgentTools interface {
	Report(class Class, summary string)
	Propose(target api.Agent, message, reasoning string) (id string, err error)
	Agents() []api.Agent
	Summaries(agentID string) []string
	ReadWiki(page string) (string, error)
	ReadShared(path string) (string, error)
}

// Read has the model read a brief. It may have acted even if there is an error.
func Read(ctx context.Context, model Model, brief Brief, agentTools AgentTools) (acted bool, err error) {
	t := &toolbox{agentTools: agentTools}
	_, err = model.Run(ctx, llm.Request{
		Purpose: "supervisor", System: instructions, Messages: []llm.Message{{Text: brief.String()}},
		Tools: t.tools(), MustCall: reportTool, Continue: t.mayPropose,
	})
	if err == nil && !t.reported {
		err = errors.New("the model did not call " + reportTool)
	}
	return t.reported || t.proposed, err
}

// toolbox allows one report and one proposal.
type toolbox struct {
	agentTools         AgentTools
	reported, proposed bool
	class              Class
}

// mayPropose gives the model another turn after it reports a problem, since some models
// make only one call a turn. Noise and progress end the reading after one request.
func (t *toolbox) mayPropose() bool { return !t.proposed && t.class != Noise && t.class != Progress }

// arguments are those of all the tools.
type arguments struct {
	Class                                          Class
	Summary, Agent, Message, Reasoning, Page, Path string
}

func (t *toolbox) tools() []llm.Tool {
	return []llm.Tool{
		tool(reportTool, "Say what the new output amounts to. Noise or progress ends the reading.", t.report, `"properties": {
			"class": {"type": "string", "enum": ["progress", "question", "blocker", "risky", "noise"]},
			"summary": {"type": "string", "description": "One or two sentences; may be empty for noise."}
		}, "required": ["class"]`),
		tool("plan_action", "Propose a message to an agent. It is sent only if the person approves.", t.propose, `"properties": {
			"agent": {"type": "string"},
			"message": {"type": "string", "description": "The exact text."},
			"reasoning": {"type": "string", "description": "Why, for the person."}
		}, "required": ["agent", "message", "reasoning"]`),
		tool("get_project_overview", "List this project's agents, with their states and tasks.", t.overview, `"properties": {}`),
		tool("get_agent_status", "Show one agent of this project, with your recent summaries of it.", t.status,
			`"properties": {"agent": {"type": "string"}}, "required": ["agent"]`),
		tool("read_wiki", "Read a page of this project's wiki, or list the pages if none is named.",
			func(a arguments) (string, error) { return t.agentTools.ReadWiki(a.Page) }, `"properties": {"page": {"type": "string"}}`),
		tool("read_shared", "Read a file in this project's shared folder, or list the files if none is named.",
			func(a arguments) (string, error) { return t.agentTools.ReadShared(a.Path) }, `"properties": {"path": {"type": "string"}}`),
	}
}

func tool(name, description string, run func(arguments) (string, error), schema string) llm.Tool {
	return llm.Tool{
		Name: name, Description: description, Schema: json.RawMessage(`{"type": "object", ` + schema + `}`),
		Run: func(ctx context.Context, input json.RawMessage) (string, error) {
			var a arguments
			if err := errors.Join(ctx.Err(), json.Unmarshal(input, &a)); err != nil {
				return "", err
			}
			result, err := run(a)
			return llm.Clip(result, maxBatch), err
		},
	}
}

func (t *toolbox) report(a arguments) (string, error) {
	summary := textfmt.Shorten(strings.Join(strings.Fields(a.Summary), " "), maxSummary)
	switch {
	case t.reported:
		return "", errors.New("you have reported already")
	case !slices.Contains(Classes, a.Class):
		return "", fmt.Errorf("the class is one of %q", Classes)
	case summary == "" && a.Class != Noise:
		return "", errors.New("the summary is empty")
	}
	t.reported = true
	t.class = a.Class
	t.agentTools.Report(a.Class, summary)
	return "Recorded.", nil
}

func (t *toolbox) propose(a arguments) (string, error) {
	if t.proposed {
		return "", errors.New("a reading may make one proposal")
	}
	target, err := t.find(a.Agent)
	if err != nil {
		return "", err
	}
	id, err := t.agentTools.Propose(target, a.Message, llm.Clip(a.Reasoning, 2*maxLine))
	if err != nil {
		return "", err
	}
	t.proposed = true
	return "Proposal " + id + " waits for the person. Nothing is sent yet.", nil
}

func (t *toolbox) overview(arguments) (string, error) {
	var lines []string
	for _, a := range t.agentTools.Agents() {
		lines = append(lines, describe(a))
	}
	return strings.Join(lines, "\n"), nil
}

func (t *toolbox) status(a arguments) (string, error) {
	found, err := t.find(a.Agent)
	if err != nil {
		return "", err
	}
	return strings.Join(append([]string{describe(found)}, t.agentTools.Summaries(found.ID)...), "\n"), nil
}

func (t *toolbox) find(name string) (api.Agent, error) {
	for _, a := range t.agentTools.Agents() {
		if name == a.Name || name == a.Project+"/"+a.Name {
			return a, nil
		}
	}
	return api.Agent{}, errors.New("this project has no agent of that name; get_project_overview lists them")
}

func describe(a api.Agent) string {
	return fmt.Sprintf("%s (%s) is %s on branch %q. Its task: %s", a.Name, a.Kind, a.State, a.Branch, llm.Clip(a.Task, maxSummary))
}
