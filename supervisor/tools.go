package supervisor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"conduit/internal/api"
	"conduit/internal/evidence"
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
	reportTool    = "report_update"
	maxSummary    = 500
	maxToolResult = 24 << 10
)

// Model is the one tool loop.
type Model interface {
	Run(context.Context, llm.Request) (llm.Result, error)
}

// AgentTools is what a model's tools reach in one reading. It is bound to one agent and
// its project, which no tool lets the model choose.
type AgentTools interface {
	Report(class Class, summary string)
	Propose(target api.Agent, p Proposal) (id string, err error)
	// ReadTurns and ReadFile are as the Host's.
	ReadTurns(ctx context.Context, first, count int) ([]evidence.Turn, error)
	ReadFile(ctx context.Context, path string) (string, error)
	Agents() []api.Agent
	Summaries(agentID string) []string
	ReadWiki(page string) (string, error)
	ReadShared(path string) (string, error)
}

// Outcome is what came of a reading.
type Outcome struct {
	// Acted means that the model has reported or proposed, which it may have even with an error.
	Acted bool
	Calls int
}

// Read has the model read a brief.
func Read(ctx context.Context, model Model, brief Brief, agentTools AgentTools) (Outcome, error) {
	t := &toolbox{agent: brief.Agent, agentTools: agentTools}
	result, err := model.Run(ctx, llm.Request{
		Purpose: "supervisor", System: instructions, Messages: []llm.Message{{Text: brief.String()}},
		Tools: t.tools(ctx), MustCall: reportTool, Continue: t.mayPropose, MaxCalls: maxCalls, Cache: true,
	})
	if err == nil && !t.reported {
		err = errors.New("the model did not call " + reportTool)
	}
	return Outcome{Acted: t.reported || t.proposed, Calls: result.Calls}, err
}

// toolbox allows one report and one proposal.
type toolbox struct {
	agent              api.Agent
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
	Turn, Line                                     int
}

func (t *toolbox) tools(ctx context.Context) []llm.Tool {
	return []llm.Tool{
		tool(reportTool, "Say what the new work amounts to. Noise or progress ends the reading.", t.report, `"properties": {
			"class": {"type": "string", "enum": ["progress", "question", "blocker", "risky", "noise"]},
			"summary": {"type": "string", "description": "One or two sentences; may be empty for noise."}
		}, "required": ["class"]`),
		tool("plan_action", "Propose a message to an agent. It is sent only if the person approves.", t.proposeMessage, `"properties": {
			"agent": {"type": "string"},
			"message": {"type": "string", "description": "The exact text."},
			"reasoning": {"type": "string", "description": "Why, for the person."}
		}, "required": ["agent", "message", "reasoning"]`),
		tool("propose_rewind", "Propose to take back what this agent changed in a turn and all later ones, and then to send it a message. It is done only if the person approves.", t.proposeRewind, `"properties": {
			"turn": {"type": "integer", "description": "The turn in which it went wrong."},
			"message": {"type": "string", "description": "The exact text: what was wrong, and what to do instead."},
			"reasoning": {"type": "string", "description": "Why, for the person."}
		}, "required": ["turn", "message", "reasoning"]`),
		tool("read_turn", "Read one of this agent's turns whole: its calls, their results and its diff.",
			func(a arguments) (string, error) { return t.readTurn(ctx, a) }, `"properties": {"turn": {"type": "integer"}}, "required": ["turn"]`),
		tool("read_file", "Read a file of this agent's checkout as it is now, or list a folder. Ignored files cannot be read.",
			func(a arguments) (string, error) { return t.readFile(ctx, a) }, `"properties": {
			"path": {"type": "string", "description": "From the checkout's root."},
			"line": {"type": "integer", "description": "Where to start in a long file."}
		}`),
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
			return llm.Clip(result, maxToolResult), err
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

func (t *toolbox) proposeMessage(a arguments) (string, error) {
	target, err := t.find(a.Agent)
	if err != nil {
		return "", err
	}
	return t.propose(target, Proposal{Message: a.Message, Reasoning: a.Reasoning})
}

func (t *toolbox) proposeRewind(a arguments) (string, error) {
	if a.Turn < 1 {
		return "", errors.New("turns count from 1")
	}
	return t.propose(t.agent, Proposal{Message: a.Message, Reasoning: a.Reasoning, RewindFrom: a.Turn})
}

func (t *toolbox) propose(target api.Agent, p Proposal) (string, error) {
	if t.proposed {
		return "", errors.New("a reading may make one proposal")
	}
	p.Reasoning = llm.Clip(p.Reasoning, 2*maxLine)
	id, err := t.agentTools.Propose(target, p)
	if err != nil {
		return "", err
	}
	t.proposed = true
	return "Proposal " + id + " waits for the person. Nothing is done yet.", nil
}

func (t *toolbox) readTurn(ctx context.Context, a arguments) (string, error) {
	turns, err := t.agentTools.ReadTurns(ctx, a.Turn, 1)
	if len(turns) == 0 {
		return "It has had no turn.", err
	}
	return turns[0].Render(maxToolResult), err
}

func (t *toolbox) readFile(ctx context.Context, a arguments) (string, error) {
	text, err := t.agentTools.ReadFile(ctx, a.Path)
	lines := strings.SplitAfter(llm.Redact(text), "\n") // redacted first, or a key could lose its first line
	return strings.Join(lines[min(max(a.Line-1, 0), len(lines)):], ""), err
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
