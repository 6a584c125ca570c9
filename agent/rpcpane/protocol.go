package rpcpane

import (
	"encoding/json"
	"errors"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
)

// command is a line to the agent. It needs no ID of its own: a response names its
// command's type, and only one prompt is in flight at a time.
type command struct {
	Type              string `json:"type"`
	Message           string `json:"message,omitempty"`
	StreamingBehavior string `json:"streamingBehavior,omitempty"`

	ID string `json:"id,omitempty"`
	answer
}

// answer closes a dialog. One of its fields is set.
type answer struct {
	Value     *string `json:"value,omitempty"`
	Confirmed *bool   `json:"confirmed,omitempty"`
	Cancelled bool    `json:"cancelled,omitempty"`
}

// event is a line from the agent. Its Type says which fields are set.
type event struct {
	Type string `json:"type"`

	Command string `json:"command"`
	Success bool   `json:"success"`
	Error   string `json:"error"`
	Data    data   `json:"data"`

	Message message `json:"message"`
	Update  struct {
		Type  string `json:"type"`
		Delta string `json:"delta"`
	} `json:"assistantMessageEvent"`

	ToolCallID    string          `json:"toolCallId"`
	ToolName      string          `json:"toolName"`
	Args          json.RawMessage `json:"args"`
	PartialResult message         `json:"partialResult"`
	Result        message         `json:"result"`
	IsError       bool            `json:"isError"`

	Steering      []string `json:"steering"`
	FollowUp      []string `json:"followUp"`
	ExtensionPath string   `json:"extensionPath"`

	request
}

// request is an extension's request to show or ask something. Its text is in
// event.Message.
type request struct {
	ID          string   `json:"id"`
	Method      string   `json:"method"`
	Title       string   `json:"title"`
	Options     []string `json:"options"`
	Placeholder string   `json:"placeholder"`
	Prefill     string   `json:"prefill"`
	TimeoutMS   float64  `json:"timeout"`
	NotifyType  string   `json:"notifyType"`
	StatusKey   string   `json:"statusKey"`
	StatusText  string   `json:"statusText"`
	WidgetKey   string   `json:"widgetKey"`
	WidgetLines []string `json:"widgetLines"`
}

// data is the body of a response to get_state, get_session_stats or get_messages.
type data struct {
	Model struct {
		ID string `json:"id"`
	} `json:"model"`
	SessionFile  string `json:"sessionFile"`
	MessageCount int    `json:"messageCount"`

	Tokens *struct {
		Input      int64 `json:"input"`
		Output     int64 `json:"output"`
		CacheRead  int64 `json:"cacheRead"`
		CacheWrite int64 `json:"cacheWrite"`
	} `json:"tokens"`
	Cost float64 `json:"cost"`

	Messages []message `json:"messages"`
}

func (d data) usage() *api.Usage {
	t := d.Tokens
	if t == nil {
		return nil
	}
	usage := &api.Usage{InputTokens: new(t.Input + t.CacheRead + t.CacheWrite), OutputTokens: new(t.Output)}
	if d.Cost > 0 { // pi also says 0 of a model whose price it does not know
		usage.CostUSD = new(d.Cost)
	}
	return usage
}

// message is a message of the conversation, a tool's result, or the text of a request.
type message struct {
	Role         string  `json:"role"`
	Content      content `json:"content"`
	StopReason   string  `json:"stopReason"`
	ErrorMessage string  `json:"errorMessage"`
}

func (m *message) UnmarshalJSON(raw []byte) error {
	if raw[0] == '"' {
		return m.Content.UnmarshalJSON(raw)
	}
	type fields message
	return unmarshalKnown(raw, (*fields)(m))
}

// content is a list of blocks, or a string that stands for one of text.
type content []block

type block struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Thinking string `json:"thinking"`
}

func (c *content) UnmarshalJSON(raw []byte) error {
	if raw[0] == '"' {
		*c = content{{Type: "text"}}
		return json.Unmarshal(raw, &(*c)[0].Text)
	}
	return unmarshalKnown(raw, (*[]block)(c))
}

func (m message) text() string {
	var texts []string
	for _, b := range m.Content {
		if b.Type == "text" {
			texts = append(texts, b.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// unmarshalKnown skips a value of an unexpected type, so that a field that a
// later version has changed does not cost the whole event.
func unmarshalKnown[T any](raw []byte, into *T) error {
	err := json.Unmarshal(raw, into)
	if _, skipped := errors.AsType[*json.UnmarshalTypeError](err); skipped {
		return nil
	}
	return err
}

// decode turns a line of the agent's stdout into an event or a strayLine.
func decode(line []byte) tea.Msg {
	var e event
	if err := unmarshalKnown(line, &e); err != nil || e.Type == "" {
		return strayLine(line[:min(len(line), maxStray)])
	}
	return e
}
