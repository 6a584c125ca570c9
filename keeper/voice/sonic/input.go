package sonic

import (
	"encoding/json"
	"strconv"
	"unicode/utf8"

	"conduit/internal/api"
	"conduit/internal/llm"
)

const (
	promptName = "conduit"
	microphone = "microphone"
	// The service takes 1 KB in a textInput, and 40 KB of history.
	maxTextInput = 1000
	maxHistory   = 16 << 10
)

// object is an event's body. Each shape is written once, here, and never read.
type object = map[string]any

func event(name string, body object) []byte {
	data, _ := json.Marshal(object{"event": object{name: body}}) // it holds only plain values
	return data
}

func inBlock(name, block string, body object) []byte {
	body["promptName"] = promptName
	body["contentName"] = block
	return event(name, body)
}

func mediaType(name string) object { return object{"mediaType": name} }

func audioFormat(rate int) object {
	return object{"mediaType": "audio/lpcm", "sampleRateHertz": rate, "sampleSizeBits": 16, "channelCount": 1, "encoding": "base64", "audioType": "SPEECH"}
}

// eventBuilder writes events, and gives each block a name of its own.
type eventBuilder struct{ blocks int }

func (c *eventBuilder) name() string {
	c.blocks++
	return "block-" + strconv.Itoa(c.blocks)
}

// opening is all that comes before the first audio, in the order that is required.
func (c *eventBuilder) opening(setup Setup) [][]byte {
	var tools []object
	for _, t := range setup.Tools {
		tools = append(tools, object{"toolSpec": object{"name": t.Name, "description": t.Description, "inputSchema": object{"json": string(t.Schema)}}})
	}
	replies := audioFormat(api.VoiceOutRate)
	replies["voiceId"] = setup.Voice
	events := [][]byte{
		event("sessionStart", object{
			"inferenceConfiguration":     object{"maxTokens": 2048, "topP": 0.9, "temperature": 0.3},
			"turnDetectionConfiguration": object{"endpointingSensitivity": "HIGH"},
		}),
		event("promptStart", object{
			"promptName": promptName, "textOutputConfiguration": mediaType("text/plain"), "audioOutputConfiguration": replies,
			"toolUseOutputConfiguration": mediaType("application/json"), "toolConfiguration": object{"tools": tools},
		}),
	}
	events = append(events, c.text("SYSTEM", setup.System, false)...)
	for _, m := range setup.History {
		role := "USER"
		if m.FromModel {
			role = "ASSISTANT"
		}
		events = append(events, c.text(role, m.Text, false)...)
	}
	return append(events, inBlock("contentStart", microphone, object{
		"type": "AUDIO", "role": "USER", "interactive": true, "audioInputConfiguration": audioFormat(api.VoiceInRate),
	}))
}

// text is a block that the model replies to if it is interactive.
func (c *eventBuilder) text(role, text string, interactive bool) [][]byte {
	block := c.name()
	events := [][]byte{inBlock("contentStart", block, object{
		"type": "TEXT", "role": role, "interactive": interactive, "textInputConfiguration": mediaType("text/plain"),
	})}
	for text != "" {
		n := min(len(text), maxTextInput)
		for n < len(text) && n > maxTextInput-utf8.UTFMax && !utf8.RuneStart(text[n]) {
			n--
		}
		events = append(events, inBlock("textInput", block, object{"content": text[:n]}))
		text = text[n:]
	}
	return append(events, inBlock("contentEnd", block, object{}))
}

func (c *eventBuilder) toolResult(id, result string) [][]byte {
	block := c.name()
	content, _ := json.Marshal(object{"result": result})
	return [][]byte{
		inBlock("contentStart", block, object{
			"type": "TOOL", "role": "TOOL", "interactive": false,
			"toolResultInputConfiguration": object{"toolUseId": id, "type": "TEXT", "textInputConfiguration": mediaType("text/plain")},
		}),
		inBlock("toolResult", block, object{"content": string(content)}),
		inBlock("contentEnd", block, object{}),
	}
}

func audio(pcm []byte) []byte { return inBlock("audioInput", microphone, object{"content": pcm}) }

func closing() [][]byte {
	return [][]byte{inBlock("contentEnd", microphone, object{}), event("promptEnd", object{"promptName": promptName}), event("sessionEnd", object{})}
}

// History is the end of a conversation, as a stream will take it: bounded, with the
// sides alternating and the person's first.
type History []llm.Message

// With returns the history with one more exchange.
func (h History) With(asked, replied string) History {
	h = append(h, llm.Message{Text: asked}, llm.Message{FromModel: true, Text: replied})
	size := 0
	for i := len(h) - 2; i >= 0; i -= 2 {
		size += len(h[i].Text) + len(h[i+1].Text)
		if size > maxHistory {
			return h[i+2:]
		}
	}
	return h
}
