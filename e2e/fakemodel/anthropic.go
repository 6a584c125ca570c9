package fakemodel

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

// anthropic is the streaming Messages API, as Claude Code uses it.
type anthropic struct{}

func (anthropic) read(body io.Reader) (Request, error) {
	var sent struct {
		Tools    namedTools
		Messages []struct {
			Role    string
			Content blocks
		}
	}
	var request Request
	if err := json.NewDecoder(body).Decode(&sent); err != nil {
		return request, err
	}
	for _, tool := range sent.Tools {
		request.Tools = append(request.Tools, tool.Name)
	}
	for _, m := range sent.Messages {
		texts, results := m.Content.texts()
		request.Messages = append(request.Messages, Message{FromModel: m.Role == "assistant", Texts: texts, Results: results})
	}
	return request, nil
}

func (a anthropic) reply(w http.ResponseWriter, id int, step Step) {
	switch step := step.(type) {
	case Say:
		a.stream(w, id, "end_turn", object{"type": "text", "text": ""}, object{"type": "text_delta", "text": step})
	case Shell:
		a.reply(w, id, step.as("Bash"))
	case Call:
		a.stream(w, id, "tool_use",
			object{"type": "tool_use", "id": fmt.Sprint("toolu_", id), "name": step.Tool, "input": object{}},
			object{"type": "input_json_delta", "partial_json": marshal(step.Input)})
	case Fail:
		sendError(w, object{"type": "invalid_request_error", "message": step})
	}
}

// stream sends a message of one content block.
func (anthropic) stream(w http.ResponseWriter, id int, stopReason string, start, delta object) {
	usage := object{"input_tokens": InputTokens, "output_tokens": OutputTokens}
	sendEvents(w, []object{
		{"type": "message_start", "message": object{
			"id": fmt.Sprint("msg_", id), "type": "message", "role": "assistant",
			"model": "scripted", "content": []object{}, "usage": usage,
		}},
		{"type": "content_block_start", "index": 0, "content_block": start},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stopReason}, "usage": usage},
		{"type": "message_stop"},
	}...)
}
