package agent

import (
	"time"

	"conduit/agent/adapter"
	"conduit/agent/controller"
	"conduit/agent/dialog"
	"conduit/agent/inbox"
	"conduit/agent/limit"
	"conduit/agent/pane"
	"conduit/agent/status"
	"conduit/internal/api"
	"conduit/store"
)

// record is an agent's file. Its environment is never stored. The parts that
// controller.Stored has are described there.
type record struct {
	identity
	Name string `json:"name"`
	Base string `json:"base,omitempty"`
	Port int    `json:"port,omitempty"`

	Task         string          `json:"task,omitempty"`
	Conversation string          `json:"conversation,omitempty"`
	Prompted     bool            `json:"prompted,omitempty"`
	Mark         api.Mark        `json:"mark,omitempty"`
	News         newsRecord      `json:"news,omitzero"`
	Error        string          `json:"error,omitempty"`
	Inbox        []inbox.Message `json:"inbox,omitempty"`
	Unread       []inbox.Message `json:"unread,omitempty"`
	Served       []string        `json:"served,omitempty"`

	Transcript   string       `json:"transcript,omitempty"`
	Used         usageRecord  `json:"used,omitzero"`
	AutoContinue limit.Stored `json:"auto_continue,omitzero"`

	Rang bool         `json:"rang,omitempty"`
	Log  pane.LogFile `json:"log,omitzero"`

	Run runRecord `json:"run"`
}

// identity is what never changes of an agent.
type identity struct {
	ID        string     `json:"id"`
	ProjectID string     `json:"project_id"`
	Kind      string     `json:"kind"`
	Dir       string     `json:"dir"`
	Args      []string   `json:"args,omitempty"`
	Size      sizeRecord `json:"size"`
	Created   time.Time  `json:"created"`
	Group     string     `json:"group,omitempty"`
	// Placement and Beside are as in api.Agent.
	Placement api.Placement `json:"placement,omitempty"`
	Beside    string        `json:"beside,omitempty"`
	// Credentials names variables that the first launch had, so that a resume
	// can say which it lacks.
	Credentials []string `json:"credentials,omitempty"`
}

type sizeRecord struct {
	Cols int `json:"cols"`
	Rows int `json:"rows"`
}

// processRecord is the process of the latest launch.
type processRecord struct {
	PID        int        `json:"pid"`
	Identity   string     `json:"identity"`
	ShellAgent shellAgent `json:"guest,omitzero"`
	// NoMCP means that it could not be given the team's tools.
	NoMCP bool `json:"no_mcp,omitempty"`
	// GuardFolder holds the shims on its PATH, and Sandboxed means that they cannot reach the server.
	GuardFolder string `json:"guard_folder,omitempty"`
	Sandboxed   bool   `json:"sandboxed,omitempty"`
	// GuardWarning says why its guard is weaker than it could be.
	GuardWarning string `json:"guard_warning,omitempty"`
}

// runRecord is what is stored of the latest launch.
type runRecord struct {
	processRecord
	Hooked       bool            `json:"hooked,omitempty"`
	Reported     status.Activity `json:"reported,omitempty"`
	FromHook     bool            `json:"from_hook,omitempty"`
	Drafting     bool            `json:"drafting,omitempty"`
	Exited       bool            `json:"exited,omitempty"`
	ExitCode     *int            `json:"exit_code,omitempty"`
	Suspended    bool            `json:"suspended,omitempty"`
	Need         string          `json:"need,omitempty"`
	Halted       string          `json:"halted,omitempty"`
	AwaitsTurn   bool            `json:"awaits_turn,omitempty"`
	Replaying    bool            `json:"replaying,omitempty"`
	Answer       *dialog.Answer  `json:"answer,omitempty"`
	AnsweredGate string          `json:"answered_gate,omitempty"`
}

type usageRecord struct {
	InputTokens  *int64        `json:"input_tokens"`
	OutputTokens *int64        `json:"output_tokens"`
	CostUSD      *float64      `json:"cost_usd"`
	Limits       []limitRecord `json:"limits"`
}

type limitRecord struct {
	Window      string    `json:"window"`
	UsedPercent float64   `json:"used_percent"`
	Resets      time.Time `json:"resets_at,omitzero"`
}

func usageRecordOf(u api.Usage) usageRecord {
	limits := store.Convert(u.Limits, func(l api.Limit) limitRecord { return limitRecord(l) })
	return usageRecord{InputTokens: u.InputTokens, OutputTokens: u.OutputTokens, CostUSD: u.CostUSD, Limits: limits}
}

func (r usageRecord) usage() api.Usage {
	limits := store.Convert(r.Limits, func(l limitRecord) api.Limit { return api.Limit(l) })
	return api.Usage{InputTokens: r.InputTokens, OutputTokens: r.OutputTokens, CostUSD: r.CostUSD, Limits: limits}
}

func (a *Agent) record() record {
	s := a.controller.Stored()
	transcript, used := a.usage.Stored()
	return record{
		identity: a.identity, Name: a.name, Base: a.base, Port: int(a.port),
		Task: s.Conversation.Task, Conversation: s.Conversation.ID, Prompted: s.Conversation.Prompted,
		Mark: s.Status.Mark, Error: s.Status.Error,
		Inbox: s.Inbox.Waiting, Unread: s.Inbox.Unread, Served: s.Inbox.Served,
		Transcript: transcript, Used: usageRecordOf(used), AutoContinue: s.Limit,
		News: newsRecord(a.news), Rang: a.rang, Log: a.log.file,
		Run: runRecord{
			processRecord: a.process,
			Hooked:        s.Status.Hooked, Reported: s.Status.Reported, FromHook: s.Status.FromHook, Need: s.Status.Need,
			Exited: s.Status.Exited, ExitCode: s.Status.ExitCode, Suspended: s.Status.Suspended,
			Drafting: s.Drafting, Halted: s.Halted, Replaying: s.Replaying, AwaitsTurn: s.Inbox.AwaitsTurn,
			Answer: s.Dialog.Answer, AnsweredGate: s.Dialog.AnsweredGate,
		},
	}
}

func (r record) stored() controller.Stored {
	run := r.Run
	return controller.Stored{
		Conversation: controller.Conversation{ID: r.Conversation, Task: r.Task, Prompted: r.Prompted},
		Status: status.Stored{
			Hooked: run.Hooked, Reported: run.Reported, FromHook: run.FromHook, Need: run.Need, Mark: r.Mark, Error: r.Error,
			Exited: run.Exited, ExitCode: run.ExitCode, Suspended: run.Suspended,
		},
		Inbox:  inbox.Stored{Waiting: r.Inbox, Unread: r.Unread, Served: r.Served, AwaitsTurn: run.AwaitsTurn},
		Dialog: dialog.Stored{Answer: run.Answer, AnsweredGate: run.AnsweredGate},
		Limit:  r.AutoContinue,
		Halted: run.Halted, Replaying: run.Replaying, Drafting: run.Drafting,
	}
}

func (p *processRecord) noteLaunch(l *adapter.Launch) {
	p.NoMCP = l.NoMCP
	p.GuardFolder = l.GuardFolder
	p.Sandboxed = l.Sandboxed
	p.GuardWarning = l.GuardWarning
}
