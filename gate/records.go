package gate

import (
	"time"

	"conduit/internal/api"
)

// fileRecord is gates.json.
type fileRecord struct {
	LastID   int          `json:"last_id"`
	Gates    []gateRecord `json:"gates"`
	Refusals []refusal    `json:"refusals,omitempty"`
}

type gateRecord struct {
	shownRecord
	ProjectID string      `json:"project_id,omitempty"`
	Request   string      `json:"request,omitempty"`
	Proposal  *Proposal   `json:"proposal,omitempty"`
	Outcome   api.Outcome `json:"outcome,omitempty"`
	Words     string      `json:"words,omitempty"`
	Person    string      `json:"person,omitempty"`
}

// shownRecord is what the person is shown of a gate. api.Gate describes the fields.
type shownRecord struct {
	ID        string     `json:"id"`
	Agent     string     `json:"agent"`
	AgentID   string     `json:"agent_id"`
	Project   string     `json:"project"`
	Source    api.Source `json:"source"`
	Rule      string     `json:"rule"`
	Proposer  string     `json:"proposer,omitempty"`
	Reason    string     `json:"reason"`
	Text      string     `json:"text"`
	Part      string     `json:"part,omitempty"`
	Chain     string     `json:"chain,omitempty"`
	Dir       string     `json:"dir"`
	Task      string     `json:"task"`
	Preview   string     `json:"preview"`
	Undo      string     `json:"undo"`
	Command   string     `json:"command,omitempty"`
	Options   []string   `json:"options,omitempty"`
	Multiple  bool       `json:"multiple,omitempty"`
	WantsText bool       `json:"wants_text,omitempty"`
	HasYes    bool       `json:"has_yes,omitempty"`
	Routine   bool       `json:"routine,omitempty"`
	Opened    time.Time  `json:"opened"`
}

func gateRecordOf(g Gate) gateRecord {
	return gateRecord{
		shownRecord: shownRecord(g.Gate), ProjectID: g.ProjectID, Request: g.Request,
		Proposal: g.Proposal, Outcome: g.Outcome, Words: g.Words, Person: g.Person,
	}
}

func (r gateRecord) gate() Gate {
	if r.Proposal != nil {
		r.ProjectID = r.Proposal.ProjectID
	}
	return Gate{
		Gate: api.Gate(r.shownRecord), Hold: r.hold(), ProjectID: r.ProjectID, Request: r.Request,
		Proposal: r.Proposal, Outcome: r.Outcome, Words: r.Words, Person: r.Person,
	}
}

// hold follows from the other fields, and so is not stored.
func (r gateRecord) hold() Hold {
	switch {
	case r.Proposal != nil:
		return Proposed
	case api.Gate(r.shownRecord).HoldsCall():
		return HookCall
	case r.Source != api.SourcePrompt:
		return Freeze
	case r.Request != "":
		return HookQuestion
	case r.Rule == MessageQuestionRule:
		return MessageQuestion
	}
	return PaneQuestion
}

// auditRecord is a line of audit.jsonl.
type auditRecord struct {
	Time      time.Time   `json:"time"`
	ID        string      `json:"id"`
	Agent     string      `json:"agent"`
	Project   string      `json:"project"`
	Source    api.Source  `json:"source"`
	Rule      string      `json:"rule"`
	Text      string      `json:"text"`
	Dir       string      `json:"dir"`
	Outcome   api.Outcome `json:"outcome"`
	Words     string      `json:"words,omitempty"`
	By        string      `json:"by"`
	From      string      `json:"from,omitempty"`
	Person    string      `json:"person,omitempty"`
	ProjectID string      `json:"project_id,omitempty"`
}

func auditRecordOf(g Gate, by api.Decider) auditRecord {
	return auditRecord{
		Time: time.Now(), ID: g.ID, Agent: g.Agent, Project: g.Project, ProjectID: g.ProjectID, Source: g.Source,
		Rule: g.Rule, Text: g.Text, Dir: g.Dir, Outcome: g.Outcome, Words: g.Words, By: by.By, From: by.From, Person: by.Person,
	}
}

func (r auditRecord) entry() api.AuditEntry {
	return api.AuditEntry{
		Time: r.Time, ID: r.ID, Agent: r.Agent, Project: r.Project, ProjectID: r.ProjectID, Source: r.Source,
		Rule: r.Rule, Text: r.Text, Dir: r.Dir, Outcome: r.Outcome, Words: r.Words, Decider: api.Decider{By: r.By, From: r.From, Person: r.Person},
	}
}
