package sonic

import (
	"encoding/json"
	"fmt"
	"strings"
)

// An Event is one of the types below.
type Event interface{ event() }

type (
	// Accepted says that the service has taken the stream.
	Accepted struct{}
	// UserText is a transcript of the audio that was sent.
	UserText string
	// ModelText is what the model has really spoken. What it only planned to is left out.
	ModelText string
	// Audio is a piece of the reply, as PCM.
	Audio []byte
	// AudioEnd says that the reply's sound is complete. Its text may follow.
	AudioEnd struct{}
	// Call asks for a tool's result.
	Call struct {
		ID, Tool string
		Input    json.RawMessage
	}
	// Finished ends a reply. It may come twice.
	Finished struct{ Interrupted bool }
	// Failed is the last event of a stream that was not closed.
	Failed struct{ Err error }
)

func (Accepted) event()  {}
func (UserText) event()  {}
func (ModelText) event() {}
func (Audio) event()     {}
func (AudioEnd) event()  {}
func (Call) event()      {}
func (Finished) event()  {}
func (Failed) event()    {}

type content struct{ ContentID, Type, Role, AdditionalModelFields, StopReason, Content string }

type usage struct{ TotalInputTokens, TotalOutputTokens int64 }

type output struct {
	ContentStart, TextOutput, ContentEnd, CompletionEnd *content

	AudioOutput *struct{ Content []byte }
	ToolUse     *struct{ ToolUseID, ToolName, Content string }
	UsageEvent  *usage
}

// parser follows the blocks of a stream.
type parser struct {
	// final has the role of each open block whose text is not speculative.
	final map[string]string
	used  usage
}

// parse returns nil for an event that is of no concern.
func (p *parser) parse(data []byte) (Event, error) {
	var envelope struct{ Event output }
	if err := json.Unmarshal(data, &envelope); err != nil {
		return nil, fmt.Errorf("an event from Nova Sonic cannot be read (%w); check model under [voice]", err)
	}
	switch e := envelope.Event; {
	case e.ContentStart != nil:
		var fields struct{ GenerationStage string }
		_ = json.Unmarshal([]byte(e.ContentStart.AdditionalModelFields), &fields) // a block may have none
		if role := e.ContentStart.Role; fields.GenerationStage == "FINAL" || role == "USER" && fields.GenerationStage == "" {
			p.final[e.ContentStart.ContentID] = role
		}
	case e.TextOutput != nil:
		return p.text(*e.TextOutput), nil
	case e.AudioOutput != nil:
		return Audio(e.AudioOutput.Content), nil
	case e.ToolUse != nil:
		return Call{e.ToolUse.ToolUseID, e.ToolUse.ToolName, json.RawMessage(e.ToolUse.Content)}, nil
	case e.ContentEnd != nil:
		return p.end(*e.ContentEnd), nil
	case e.CompletionEnd != nil:
		return Finished{}, nil
	case e.UsageEvent != nil:
		p.used = *e.UsageEvent
	}
	return nil, nil
}

func (p *parser) text(c content) Event {
	switch role := p.final[c.ContentID]; {
	case strings.Join(strings.Fields(c.Content), "") == `{"interrupted":true}`:
		return Finished{Interrupted: true}
	case role == "USER":
		return UserText(c.Content)
	case role == "ASSISTANT":
		return ModelText(c.Content)
	}
	return nil
}

func (p *parser) end(c content) Event {
	role := p.final[c.ContentID]
	delete(p.final, c.ContentID)
	switch {
	case c.StopReason == "INTERRUPTED":
		return Finished{Interrupted: true}
	case c.StopReason == "END_TURN" && c.Type == "AUDIO":
		return AudioEnd{}
	case c.StopReason == "END_TURN" && role == "ASSISTANT":
		return Finished{}
	}
	return nil
}
