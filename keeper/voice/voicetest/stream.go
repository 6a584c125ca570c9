package voicetest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/protocol/eventstream"
)

// object is JSON as AWS's documents show it, so that it shares no type, and so no
// mistake, with the client.
type object = map[string]any

// input has the fields of every event that a client sends.
type input struct {
	PromptName, ContentName, Type, Role, Content string
	Interactive                                  bool

	AudioInputConfiguration, AudioOutputConfiguration struct{ SampleRateHertz int }
	ToolResultInputConfiguration                      struct{ ToolUseID string }
	ToolConfiguration                                 struct {
		Tools []struct {
			ToolSpec struct {
				Name        string
				InputSchema struct{ JSON string }
			}
		}
	}
}

// block is content that has started and not ended.
type block struct {
	input
	text string
}

// stream is one conversation.
type stream struct {
	*Sonic
	w http.ResponseWriter

	seen    []string
	prompt  string
	tools   []string
	blocks  map[string]*block
	history []string
	// listening is set once audio has started, and sound is what is not yet recognised.
	listening bool
	sound     []byte
	calls     map[string]string
	late      Phrase
}

// readEvents reads events until the client is done or gone.
func (s *stream) readEvents(body io.Reader) error {
	decoder := eventstream.NewDecoder()
	next := func() eventstream.Message {
		signed, _ := decoder.Decode(body, nil) // a client may hang up at any time
		return signed
	}
	for signed := next(); len(signed.Payload) > 0; signed = next() {
		message, err := decoder.Decode(bytes.NewReader(signed.Payload), nil)
		if err != nil || signed.Headers.Get(":chunk-signature") == nil {
			return errors.New("a frame is not a signed event")
		}
		var chunk struct{ Bytes []byte }
		var envelope struct{ Event map[string]input }
		if json.Unmarshal(message.Payload, &chunk) != nil || json.Unmarshal(chunk.Bytes, &envelope) != nil || len(envelope.Event) != 1 {
			return fmt.Errorf("not one event: %s", chunk.Bytes)
		}
		for name, in := range envelope.Event {
			if err := s.handleEvent(name, in); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}

func (s *stream) handleEvent(name string, in input) error {
	order := []string{"sessionStart", "promptStart", "promptEnd", "sessionEnd"}
	if slices.Contains(order, name) {
		s.seen = append(s.seen, name)
		if len(s.seen) > len(order) || order[len(s.seen)-1] != name || len(s.blocks) > 0 {
			return fmt.Errorf("out of order in %v, with %d blocks open", s.seen, len(s.blocks))
		} else if name == "promptStart" {
			return s.startPrompt(in)
		}
		return nil
	}
	b := s.blocks[in.ContentName]
	switch {
	case len(s.seen) != 2 || in.PromptName != s.prompt:
		return errors.New("outside the prompt")
	case name == "contentStart" && b == nil:
		return s.startContent(in)
	case b == nil:
		return errors.New("outside a block")
	case name == "contentEnd":
		delete(s.blocks, in.ContentName)
		s.endContent(b)
	case name == "audioInput" && b.Type == "AUDIO":
		return s.listen(in.Content)
	case name == "textInput" && b.Type == "TEXT" && len(in.Content) <= 1000,
		name == "toolResult" && b.Type == "TOOL" && strings.HasPrefix(in.Content, "{") && json.Valid([]byte(in.Content)):
		b.text += in.Content
	default:
		return fmt.Errorf("%d bytes do not fit a %s block", len(in.Content), b.Type)
	}
	return nil
}

func (s *stream) startPrompt(in input) error {
	s.prompt = in.PromptName
	s.calls = map[string]string{}
	if in.AudioOutputConfiguration.SampleRateHertz != 24000 {
		return errors.New("replies are at 24 kHz")
	}
	for _, tool := range in.ToolConfiguration.Tools {
		s.tools = append(s.tools, tool.ToolSpec.Name)
		if !json.Valid([]byte(tool.ToolSpec.InputSchema.JSON)) {
			return fmt.Errorf("the schema of %s is not JSON in a string", tool.ToolSpec.Name)
		}
	}
	s.send("usageEvent", object{"totalInputTokens": 100, "totalOutputTokens": 0})
	return nil
}

func (s *stream) startContent(in input) error {
	s.blocks[in.ContentName] = &block{input: in}
	switch {
	case (s.history == nil) != (in.Role == "SYSTEM"):
		return errors.New("the system prompt comes first, and once")
	case in.Type == "AUDIO" && (s.listening || in.AudioInputConfiguration.SampleRateHertz != 16000):
		return errors.New("there is one audio block, at 16 kHz")
	case in.Type == "AUDIO":
		s.listening = true
		s.mu.Lock()
		s.lastHistory = s.history[1:]
		s.mu.Unlock()
	case in.Type == "TOOL" && s.calls[in.ToolResultInputConfiguration.ToolUseID] == "":
		return errors.New("no such tool use")
	case in.Type == "TEXT" && s.listening && (!in.Interactive || in.Role != "USER"):
		return errors.New("history comes before the audio")
	case in.Role == "ASSISTANT" && len(s.history) == 1:
		return errors.New("history starts with the user")
	}
	return nil
}

func (s *stream) endContent(b *block) {
	switch {
	case b.Type == "TOOL":
		var result struct{ Result string }
		_ = json.Unmarshal([]byte(b.text), &result)
		s.answer(Cue{Tool: s.calls[b.ToolResultInputConfiguration.ToolUseID], Result: result.Result})
	case b.Type == "TEXT" && s.listening:
		s.answer(Cue{Text: b.text})
	case b.Type == "TEXT":
		s.history = append(s.history, b.Role+": "+b.text)
	}
}

func (s *stream) listen(content string) error {
	var frame []byte
	if err := json.Unmarshal([]byte(`"`+content+`"`), &frame); err != nil || len(frame)%2 != 0 {
		return errors.New("audio is whole samples in base64")
	}
	silent := len(bytes.Trim(frame, "\x00")) == 0
	if !silent || len(s.sound) > 0 {
		s.sound = append(s.sound, frame...)
	}
	if !silent && s.late != "" {
		s.transcribe(s.late)
		s.late = ""
	}
	for silent && len(s.sound) > 0 {
		var heard Phrase
		heard, s.sound = recognise(s.sound)
		if heard == "" {
			break
		}
		s.recordPhrase(heard)
		s.transcribe(heard)
	}
	return nil
}

func (s *stream) transcribe(heard Phrase) {
	s.send("completionStart", object{})
	s.text("USER", "FINAL", string(heard), "PARTIAL_TURN")
	s.answer(Cue{Heard: heard})
}

func (s *stream) answer(c Cue) {
	switch reply := s.react(c); {
	case reply.Quiet:
	case reply.Tool != "":
		if !slices.Contains(s.tools, reply.Tool) {
			s.tb.Errorf("the model was not offered %s, only %v", reply.Tool, s.tools)
		}
		id := fmt.Sprint("use-", len(s.calls))
		s.calls[id] = reply.Tool
		s.content(object{"type": "TOOL", "role": "TOOL"}, "toolUse", object{"toolName": reply.Tool, "toolUseId": id, "content": reply.Input}, "TOOL_USE")
	default:
		stop := "END_TURN"
		s.late = reply.Late
		if reply.Interrupted {
			stop = "INTERRUPTED"
		}
		s.text("ASSISTANT", "SPECULATIVE", reply.Say, "PARTIAL_TURN")
		s.content(object{"type": "AUDIO", "role": "ASSISTANT"}, "audioOutput", object{"content": Sound()}, "END_TURN")
		s.text("ASSISTANT", "FINAL", cmp.Or(reply.Final, reply.Say), stop)
		s.send("usageEvent", object{"totalInputTokens": 150, "totalOutputTokens": 50})
		s.send("completionEnd", object{"stopReason": stop})
	}
}

// Sound is the PCM of every reply: a tenth of a second of a square wave.
func Sound() []byte {
	return bytes.Repeat(append(bytes.Repeat([]byte{0, 0x10}, 30), bytes.Repeat([]byte{0, 0xf0}, 30)...), 40)
}

func (s *stream) text(role, stage, text, stop string) {
	start := object{"type": "TEXT", "role": role, "additionalModelFields": fmt.Sprintf(`{"generationStage":%q}`, stage)}
	s.content(start, "textOutput", object{"content": text}, stop)
}

func (s *stream) content(start object, name string, body object, stop string) {
	id := fmt.Sprint(start["type"], start["role"], start["additionalModelFields"])
	start["contentId"] = id
	body["contentId"] = id
	s.send("contentStart", start)
	s.send(name, body)
	s.send("contentEnd", object{"contentId": id, "type": start["type"], "stopReason": stop})
}

func (s *stream) send(name string, body object) {
	body["promptName"] = s.prompt
	event, _ := json.Marshal(object{"event": object{name: body}})
	payload, _ := json.Marshal(object{"bytes": event})
	message := eventstream.Message{Payload: payload}
	message.Headers.Set(":message-type", eventstream.StringValue("event"))
	message.Headers.Set(":event-type", eventstream.StringValue("chunk"))
	message.Headers.Set(":content-type", eventstream.StringValue("application/json"))
	_ = eventstream.NewEncoder().Encode(s.w, message)
	_ = http.NewResponseController(s.w).Flush()
}
