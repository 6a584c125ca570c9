package fakemodel

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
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
		a.reply(w, id, Stream(slices.Values([]string{string(step)})))
	case Stream:
		a.begin(w, id, object{"type": "text", "text": ""})
		for piece := range step {
			a.add(w, object{"type": "text_delta", "text": piece})
		}
		a.end(w, "end_turn")
	case Shell:
		a.reply(w, id, step.as("Bash"))
	case Call:
		a.begin(w, id, object{"type": "tool_use", "id": fmt.Sprint("toolu_", id), "name": step.Tool, "input": object{}})
		a.add(w, object{"type": "input_json_delta", "partial_json": marshal(step.Input)})
		a.end(w, "tool_use")
	case Fail:
		sendError(w, object{"type": "invalid_request_error", "message": step})
	}
}

func (anthropic) usage() object {
	return object{"input_tokens": InputTokens, "output_tokens": OutputTokens}
}

// begin starts a message of one content block.
func (a anthropic) begin(w http.ResponseWriter, id int, block object) {
	sendEvents(w,
		object{"type": "message_start", "message": object{
			"id": fmt.Sprint("msg_", id), "type": "message", "role": "assistant",
			"model": "scripted", "content": []object{}, "usage": a.usage(),
		}},
		object{"type": "content_block_start", "index": 0, "content_block": block})
}

func (anthropic) add(w http.ResponseWriter, delta object) {
	sendEvents(w, object{"type": "content_block_delta", "index": 0, "delta": delta})
	flush(w)
}

func (a anthropic) end(w http.ResponseWriter, stopReason string) {
	sendEvents(w,
		object{"type": "content_block_stop", "index": 0},
		object{"type": "message_delta", "delta": object{"stop_reason": stopReason}, "usage": a.usage()},
		object{"type": "message_stop"})
}

// flush sends what has been written. An agent that has hung up needs no more.
func flush(w http.ResponseWriter) { _ = http.NewResponseController(w).Flush() }
