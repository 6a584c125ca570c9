package fakemodel

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// responses is OpenAI's streaming Responses API, as Codex uses it. Codex's default
// model reaches its tools by writing JavaScript for a tool named exec.
type responses struct{}

type namedTools []struct{ Name string }

func (responses) read(body io.Reader) (Request, error) {
	var sent struct {
		Tools namedTools
		Input []struct {
			Type, Role      string
			Content, Output blocks
			Tools           namedTools
		}
	}
	var request Request
	if err := json.NewDecoder(body).Decode(&sent); err != nil {
		return request, err
	}
	for _, item := range sent.Input {
		sent.Tools = append(sent.Tools, item.Tools...)
		texts, _ := item.Content.texts()
		results, _ := item.Output.texts()
		switch {
		case item.Role == "assistant", item.Type == "custom_tool_call", item.Type == "function_call":
			request.Messages = append(request.Messages, Message{FromModel: true, Texts: texts})
		case item.Role == "user", item.Type == "custom_tool_call_output", item.Type == "function_call_output":
			request.Messages = append(request.Messages, Message{Texts: texts, Results: results})
		}
	}
	for _, tool := range sent.Tools {
		request.Tools = append(request.Tools, tool.Name)
	}
	return request, nil
}

func (r responses) reply(w http.ResponseWriter, id int, step Step) {
	switch step := step.(type) {
	case Say:
		r.stream(w, id, r.message(id, string(step)))
	case Stream:
		var text strings.Builder
		sendEvents(w, object{"type": "response.output_item.added", "item": r.message(id, "")})
		for piece := range step {
			text.WriteString(piece)
			sendEvents(w, object{"type": "response.output_text.delta", "delta": piece})
			flush(w)
		}
		r.stream(w, id, r.message(id, text.String()))
	case Shell:
		r.reply(w, id, Call{Tool: "exec_command", Input: object{"cmd": step}})
	case Call:
		if strings.HasPrefix(step.Tool, "request_user_input") { // which exec does not offer
			r.stream(w, id, object{"type": "function_call", "call_id": fmt.Sprint("call_", id), "name": step.Tool, "arguments": marshal(step.Input)})
			return
		}
		script, raw := step.Input.(string)
		if !raw || step.Tool != "exec" {
			script = fmt.Sprintf("text(await tools.%s(%s))", step.Tool, marshal(step.Input))
		}
		r.stream(w, id, object{"type": "custom_tool_call", "call_id": fmt.Sprint("call_", id), "name": "exec", "input": script})
	case Fail:
		sendError(w, object{"type": "invalid_request_error", "message": step})
	}
}

func (responses) message(id int, text string) object {
	return object{"id": fmt.Sprint("item_", id), "type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": text}}}
}

func (responses) stream(w http.ResponseWriter, id int, item object) {
	item["id"] = fmt.Sprint("item_", id)
	response := fmt.Sprint("resp_", id)
	sendEvents(w,
		object{"type": "response.created", "response": object{"id": response}},
		object{"type": "response.output_item.done", "item": item},
		object{"type": "response.completed", "response": object{"id": response, "usage": object{
			"input_tokens": InputTokens, "output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens,
		}}})
}
