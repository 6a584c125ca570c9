package fakemodel

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// chat is OpenAI's streaming Chat Completions API, as OpenCode and pi use it.
type chat struct{}

func (chat) read(body io.Reader) (Request, error) {
	var sent struct {
		Tools    []struct{ Function struct{ Name string } }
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
		request.Tools = append(request.Tools, tool.Function.Name)
	}
	for _, m := range sent.Messages {
		texts, _ := m.Content.texts()
		switch m.Role {
		case "system":
			// aider's only tools are blocks in the text of a reply, which a script gives with Say.
			if strings.Contains(strings.Join(texts, ""), "SEARCH/REPLACE") {
				request.Tools = append(request.Tools, "SEARCH/REPLACE")
			}
		case "user", "assistant":
			request.Messages = append(request.Messages, Message{FromModel: m.Role == "assistant", Texts: texts})
		case "tool":
			request.Messages = append(request.Messages, Message{Results: texts})
		}
	}
	return request, nil
}

func (c chat) reply(w http.ResponseWriter, id int, step Step) {
	switch step := step.(type) {
	case Say:
		c.stream(w, id, "stop", object{"role": "assistant", "content": step})
	case Shell:
		c.reply(w, id, step.as("bash"))
	case Call:
		c.stream(w, id, "tool_calls", object{"role": "assistant", "tool_calls": []object{{
			"index": 0, "id": fmt.Sprint("call_", id), "type": "function",
			"function": object{"name": step.Tool, "arguments": marshal(step.Input)},
		}}})
	case Fail:
		sendError(w, object{"type": "invalid_request_error", "message": step})
	}
}

func (chat) stream(w http.ResponseWriter, id int, finishReason string, delta object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, chunk := range []object{
		{"choices": []object{{"index": 0, "delta": delta}}},
		{"choices": []object{{"index": 0, "delta": object{}, "finish_reason": finishReason}}},
		{"choices": []object{}, "usage": object{
			"prompt_tokens": InputTokens, "completion_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens,
		}},
	} {
		chunk["id"] = fmt.Sprint("chatcmpl-", id)
		chunk["object"] = "chat.completion.chunk"
		chunk["created"] = 1
		chunk["model"] = "scripted"
		fmt.Fprintf(w, "data: %s\n\n", marshal(chunk))
	}
	fmt.Fprint(w, "data: [DONE]\n\n")
}
