package api

import (
	"time"

	"conduit/internal/rpc"
)

// Methods on a project's team. A Project, named by Name or ID, defaults to the
// caller's; an agent can reach no other.
const (
	// PostChat sends to the agents that the text starts by naming with @, or else
	// to every running agent of the project.
	PostChat rpc.Method[ChatPost, ChatMessage] = "chat.post"
	// ListChat and ListActivity return the latest entries, oldest first.
	ListChat     rpc.Method[ChatQuery, []ChatMessage]   = "chat.list"
	ListActivity rpc.Method[ActivityQuery, ActivityLog] = "activity.list"
	// MarkRead moves a project's mark of where the person left off to now.
	MarkRead rpc.Method[string, rpc.None] = "activity.read"
	// ListTeammates returns the other agents of the caller's project.
	ListTeammates rpc.Method[rpc.None, []Agent] = "team.list"

	ListDocuments   rpc.Method[DocumentScope, Listing]          = "document.list"
	ReadDocument    rpc.Method[DocumentRef, Document]           = "document.read"
	WriteDocument   rpc.Method[DocumentWrite, rpc.None]         = "document.write"
	SearchDocuments rpc.Method[DocumentSearch, []DocumentMatch] = "document.search"
	// OpenDocument reads one that is about to be written, and so may be new and empty.
	OpenDocument rpc.Method[DocumentRef, Document] = "document.open"
	// ListVersions returns every version of a page or a file, oldest first.
	ListVersions rpc.Method[DocumentRef, []Version] = "document.versions"
	// RestoreVersion makes an earlier version the latest.
	RestoreVersion rpc.Method[VersionRef, rpc.None] = "document.restore"
)

// ChatPost is what somebody says.
type ChatPost struct {
	Project string `json:"project,omitempty"`
	Text    string `json:"text"`
	// ID is as in Message.
	ID string `json:"id,omitempty"`
}

// ChatQuery selects a project's chat. A zero Limit is all that is kept.
type ChatQuery struct {
	Project string `json:"project,omitempty"`
	Limit   int    `json:"limit,omitempty"`
}

// ChatMessage is one line of a project's chat.
type ChatMessage struct {
	Time time.Time `json:"time"`
	// From is "user", a person's or an agent's name, or a part of Conduit such as "supervisor".
	From string `json:"from"`
	// To names the agents that it is for or about; empty is everyone.
	To string `json:"to"`
	// Label classifies Conduit's own messages, such as "progress" or "proposal".
	Label    string    `json:"label"`
	Text     string    `json:"text"`
	Receipts []Receipt `json:"receipts,omitempty"`
}

// Receipt is the delivery status of a message for one agent.
type Receipt struct {
	Agent     string `json:"agent"`
	AgentID   string `json:"agent_id"`
	MessageID string `json:"message_id,omitempty"`
	Delivery
	// Failed says why it will never be delivered.
	Failed string `json:"failed,omitempty"`
}

// ActivityKind classifies activity.
type ActivityKind string

// The kinds of activity.
const (
	ActivityFile       ActivityKind = "file"
	ActivityStart      ActivityKind = "start"
	ActivityStop       ActivityKind = "stop"
	ActivityPrompt     ActivityKind = "prompt"
	ActivityReply      ActivityKind = "reply"
	ActivityMessage    ActivityKind = "message"
	ActivityGate       ActivityKind = "gate"
	ActivityDecision   ActivityKind = "decision"
	ActivityResult     ActivityKind = "result"
	ActivityWiki       ActivityKind = "wiki"
	ActivityShared     ActivityKind = "shared"
	ActivitySupervisor ActivityKind = "supervisor"
	ActivityWarning    ActivityKind = "warning"
)

// ActivityKinds lists every ActivityKind.
var ActivityKinds = []ActivityKind{
	ActivityFile, ActivityStart, ActivityStop, ActivityPrompt, ActivityReply, ActivityMessage,
	ActivityGate, ActivityDecision, ActivityResult, ActivityWiki, ActivityShared, ActivitySupervisor, ActivityWarning,
}

// Activity is one thing that happened in a project. No two have the same Time.
type Activity struct {
	Time  time.Time    `json:"time"`
	Kind  ActivityKind `json:"kind"`
	Agent string       `json:"agent"`
	Text  string       `json:"text"`
}

// ActivityQuery selects activity. Zero fields select all.
type ActivityQuery struct {
	Project string       `json:"project,omitempty"`
	Kind    ActivityKind `json:"kind,omitempty"`
	Agent   string       `json:"agent,omitempty"`
	// Text is looked for whatever its case.
	Text  string    `json:"text,omitempty"`
	After time.Time `json:"after,omitzero"`
	// Within selects the last stretch of time, by the server's clock.
	Within time.Duration `json:"within,omitempty"`
	Limit  int           `json:"limit,omitempty"`
	// Wait blocks until something matches.
	Wait bool `json:"wait,omitempty"`
}

// ActivityLog is activity, and where in it the person left off.
type ActivityLog struct {
	Events []Activity `json:"events"`
	// LeftOff is their last detach or MarkRead, whichever came later.
	LeftOff time.Time `json:"left_off,omitzero"`
}

// Place is one of a project's two folders of documents.
type Place string

// The places.
const (
	// Wiki holds Markdown pages, named without their .md.
	Wiki   Place = "wiki"
	Shared Place = "shared"
)

// DocumentScope selects a project's wiki or its shared folder.
type DocumentScope struct {
	Project string `json:"project,omitempty"`
	Place   Place  `json:"place"`
}

// Listing is the documents of a wiki or a shared folder, ordered by name. Names may have
// slashes.
type Listing struct {
	// Dir is the folder on the server's machine.
	Dir       string         `json:"dir"`
	Documents []DocumentInfo `json:"documents"`
}

// DocumentInfo describes a page or a file.
type DocumentInfo struct {
	Name     string    `json:"name"`
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified"`
}

// DocumentRef names a page or a file.
type DocumentRef struct {
	DocumentScope
	Name string `json:"name"`
}

// Document is a page's or a file's text.
type Document struct {
	DocumentInfo
	// Text is empty for a Binary file, and only the start of a Partial one.
	Text    string `json:"text"`
	Binary  bool   `json:"binary,omitempty"`
	Partial bool   `json:"partial,omitempty"`
	// Bytes is the exact text if that is not UTF-8, which Text cannot carry in JSON.
	Bytes []byte `json:"bytes,omitempty"`
	// Author wrote this version of a wiki page.
	Author string `json:"author,omitempty"`
}

// Exact returns the text with no byte replaced.
func (d Document) Exact() string {
	if d.Bytes != nil {
		return string(d.Bytes)
	}
	return d.Text
}

// DocumentWrite creates or replaces a page or a file.
type DocumentWrite struct {
	DocumentRef
	Text string `json:"text"`
}

// MaxDocument is the size, in bytes, past which a write is refused and a read is partial.
const MaxDocument = 1 << 20

// DocumentSearch looks for Text, whatever its case, in names and lines.
type DocumentSearch struct {
	DocumentScope
	Text string `json:"text"`
}

// DocumentMatch is a matching line, or with Line 0 a matching name.
type DocumentMatch struct {
	Name string `json:"name"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

// Version is a page or a file as somebody left it.
type Version struct {
	// Number counts from 1 for the oldest.
	Number int       `json:"number"`
	Time   time.Time `json:"time"`
	Author string    `json:"author"`
	Size   int64     `json:"size"`
	Text   string    `json:"text"`
	// NoText means that Text is left out: the content is not UTF-8 text, or there is too much to list.
	NoText bool `json:"no_text,omitempty"`
	// File holds its exact bytes, on the server's machine.
	File string `json:"file,omitempty"`
}

// VersionRef names a version by its number.
type VersionRef struct {
	DocumentRef
	Number int `json:"number"`
}

// ReplyLabel marks a ChatMessage that is an agent's reply to another.
const ReplyLabel = "reply"
