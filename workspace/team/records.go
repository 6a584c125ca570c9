package team

import (
	"time"

	"conduit/internal/api"
	"conduit/store"
)

// chatEntry is a line of chat.jsonl. Whether a message is still waiting is not stored,
// since the agent's own queue knows.
type chatEntry struct {
	Time     time.Time       `json:"time"`
	From     string          `json:"from"`
	To       string          `json:"to"`
	Label    string          `json:"label"`
	Text     string          `json:"text"`
	Receipts []receiptRecord `json:"receipts,omitempty"`
	// SenderID is set for an agent's message.
	SenderID string `json:"sender_id,omitempty"`
	LetterID string `json:"letter_id,omitempty"`
	// Dropped, on an entry that has nothing else, is a message that will never arrive.
	Dropped string `json:"dropped,omitempty"`
}

type receiptRecord struct {
	Agent     string `json:"agent"`
	AgentID   string `json:"agent_id"`
	MessageID string `json:"message_id,omitempty"`
	Failed    string `json:"failed,omitempty"`
}

func chatEntryOf(m api.ChatMessage) chatEntry {
	receipts := store.Convert(m.Receipts, func(r api.Receipt) receiptRecord {
		return receiptRecord{Agent: r.Agent, AgentID: r.AgentID, MessageID: r.MessageID, Failed: r.Failed}
	})
	return chatEntry{Time: m.Time, From: m.From, To: m.To, Label: m.Label, Text: m.Text, Receipts: receipts}
}

func (e chatEntry) message() api.ChatMessage {
	receipts := store.Convert(e.Receipts, func(r receiptRecord) api.Receipt {
		return api.Receipt{Agent: r.Agent, AgentID: r.AgentID, MessageID: r.MessageID, Failed: r.Failed}
	})
	return api.ChatMessage{Time: e.Time, From: e.From, To: e.To, Label: e.Label, Text: e.Text, Receipts: receipts}
}

// activityRecord is a line of activity.jsonl.
type activityRecord struct {
	Time  time.Time        `json:"time"`
	Kind  api.ActivityKind `json:"kind"`
	Agent string           `json:"agent"`
	Text  string           `json:"text"`
}

// commentRecord is an unsent comment on a diff.
type commentRecord struct {
	Path   string `json:"path"`
	Number int    `json:"number,omitempty"`
	Line   string `json:"line,omitempty"`
	Text   string `json:"text"`
}

func commentRecordOf(c api.Comment) commentRecord {
	return commentRecord{Path: c.Path, Number: c.Number, Line: c.Line, Text: c.Text}
}

func (r commentRecord) comment() api.Comment {
	return api.Comment{DiffPlace: api.DiffPlace{Path: r.Path, Number: r.Number, Line: r.Line}, Text: r.Text}
}
