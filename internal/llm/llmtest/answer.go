package llmtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/protocol/eventstream"

	"conduit/store/config"
)

// object is JSON as the providers' documents show it, so that it shares no type,
// and so no mistake, with the client.
type object = map[string]any

func encode(value object) []byte {
	data, _ := json.Marshal(value)
	return data
}

// replyWriter writes one reply.
type replyWriter struct {
	w http.ResponseWriter
	Reply
	serial int
}

func (a replyWriter) write(r Request) {
	maps.Copy(a.w.Header(), a.Header)
	if a.Break && !r.Stream {
		a.Reply = Refuse(529, "Overloaded")
	}
	switch {
	case a.Status != 0:
		refuse(a.w, a.Reply)
	case r.Stream && !a.Whole:
		map[string]func(){config.Bedrock: a.streamConverse, config.Anthropic: a.streamMessage, config.OpenAI: a.streamCompletion}[r.Kind]()
	default:
		a.w.Header().Set("Content-Type", "application/json")
		_, _ = a.w.Write(encode(map[string]func() object{config.Bedrock: a.converse, config.Anthropic: a.message, config.OpenAI: a.completion}[r.Kind]()))
	}
}

func refuse(w http.ResponseWriter, r Reply) {
	codes := map[int]string{400: "ValidationException", 403: "AccessDeniedException", 404: "ResourceNotFoundException", 429: "ThrottlingException"}
	w.Header().Set("X-Amzn-Errortype", cmp.Or(r.Code, codes[r.Status], "ServiceUnavailableException"))
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.Status)
	_, _ = w.Write(encode(object{"message": r.Text, "type": "error", "error": object{"type": "api_error", "message": r.Text}}))
}

func (a replyWriter) id(i int) string { return fmt.Sprintf("call_%d_%d", a.serial, i) }

// input is a call's input as a value: a malformed one becomes a string.
func (c Call) input() any {
	if json.Valid([]byte(c.Input)) {
		return json.RawMessage(c.Input)
	}
	return c.Input
}

// pieces splits text as a stream would.
func pieces(text string) []string {
	if text == "" {
		return nil
	}
	return strings.SplitAfter(text, " ")
}

func (a replyWriter) converse() object {
	blocks := []object{}
	if a.Text != "" {
		blocks = append(blocks, object{"text": a.Text})
	}
	for i, c := range a.Calls {
		blocks = append(blocks, object{"toolUse": object{"toolUseId": a.id(i), "name": c.Name, "input": c.input()}})
	}
	return object{
		"stopReason": cmp.Or(a.Stop, "end_turn"),
		"output":     object{"message": object{"role": "assistant", "content": blocks}},
		"usage":      object{"inputTokens": InputTokens, "outputTokens": OutputTokens, "cacheReadInputTokens": a.CacheRead, "cacheWriteInputTokens": a.CacheWrite},
	}
}

func (a replyWriter) message() object {
	blocks := []object{}
	if a.Text != "" {
		blocks = append(blocks, object{"type": "text", "text": a.Text})
	}
	for i, c := range a.Calls {
		blocks = append(blocks, object{"type": "tool_use", "id": a.id(i), "name": c.Name, "input": c.input()})
	}
	return object{"type": "message", "role": "assistant", "content": blocks, "stop_reason": cmp.Or(a.Stop, "end_turn"), "usage": a.messageUsage(OutputTokens)}
}

func (a replyWriter) messageUsage(output int) object {
	return object{"input_tokens": InputTokens, "output_tokens": output, "cache_read_input_tokens": a.CacheRead, "cache_creation_input_tokens": a.CacheWrite}
}

func (a replyWriter) completion() object {
	var calls []object
	for i, c := range a.Calls {
		calls = append(calls, object{"id": a.id(i), "type": "function", "function": object{"name": c.Name, "arguments": c.Input}})
	}
	return object{
		"choices": []object{{"message": object{"role": "assistant", "content": a.Text, "tool_calls": calls}, "finish_reason": cmp.Or(a.Stop, "stop")}},
		"usage": object{
			"prompt_tokens": InputTokens + a.CacheRead + a.CacheWrite, "completion_tokens": OutputTokens,
			"prompt_tokens_details": object{"cached_tokens": a.CacheRead},
		},
	}
}

func (a replyWriter) streamConverse() {
	a.w.Header().Set("Content-Type", "application/vnd.amazon.eventstream")
	send := func(class, name string, payload object) {
		message := eventstream.Message{Payload: encode(payload)}
		message.Headers.Set(":message-type", eventstream.StringValue(class))
		message.Headers.Set(":"+class+"-type", eventstream.StringValue(name))
		message.Headers.Set(":content-type", eventstream.StringValue("application/json"))
		_ = eventstream.NewEncoder().Encode(a.w, message)
		_ = http.NewResponseController(a.w).Flush()
	}
	send("event", "messageStart", object{"role": "assistant"})
	for _, piece := range pieces(a.Text) {
		send("event", "contentBlockDelta", object{"contentBlockIndex": 0, "delta": object{"text": piece}})
	}
	if a.Break {
		send("exception", "serviceUnavailableException", object{"message": "Overloaded"})
		return
	}
	for i, c := range a.Calls {
		send("event", "contentBlockStart", object{"contentBlockIndex": i + 1, "start": object{"toolUse": object{"toolUseId": a.id(i), "name": c.Name}}})
		for _, piece := range pieces(c.Input) {
			send("event", "contentBlockDelta", object{"contentBlockIndex": i + 1, "delta": object{"toolUse": object{"input": piece}}})
		}
		send("event", "contentBlockStop", object{"contentBlockIndex": i + 1})
	}
	send("event", "messageStop", object{"stopReason": cmp.Or(a.Stop, "end_turn")})
	send("event", "metadata", object{"usage": a.converse()["usage"]})
}

func (a replyWriter) event(format string, args ...any) {
	a.w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(a.w, format+"\n\n", args...)
	_ = http.NewResponseController(a.w).Flush()
}

func (a replyWriter) streamMessage() {
	send := func(name string, payload object) {
		payload["type"] = name
		a.event("event: %s\ndata: %s", name, encode(payload))
	}
	block := func(index int, start object, kind, field, text string) {
		send("content_block_start", object{"index": index, "content_block": start})
		for _, piece := range pieces(text) {
			send("content_block_delta", object{"index": index, "delta": object{"type": kind, field: piece}})
		}
		send("content_block_stop", object{"index": index})
	}
	usage := a.messageUsage(1)
	send("message_start", object{"message": object{"id": a.id(0), "type": "message", "role": "assistant", "content": []object{}, "usage": usage}})
	block(0, object{"type": "text", "text": ""}, "text_delta", "text", a.Text)
	if a.Break {
		send("error", object{"error": object{"type": "overloaded_error", "message": "Overloaded"}})
		return
	}
	stop := "end_turn"
	for i, c := range a.Calls {
		block(i+1, object{"type": "tool_use", "id": a.id(i), "name": c.Name, "input": object{}}, "input_json_delta", "partial_json", c.Input)
		stop = "tool_use"
	}
	send("message_delta", object{"delta": object{"stop_reason": cmp.Or(a.Stop, stop)}, "usage": object{"output_tokens": OutputTokens}})
	send("message_stop", object{})
}

func (a replyWriter) streamCompletion() {
	send := func(chunk object) { a.event("data: %s", encode(chunk)) }
	delta := func(d object) { send(object{"choices": []object{{"delta": d}}}) }
	for _, piece := range pieces(a.Text) {
		delta(object{"content": piece})
	}
	if a.Break {
		send(object{"error": object{"type": "server_error", "message": "Overloaded"}})
		return
	}
	for i, c := range a.Calls {
		delta(object{"tool_calls": []object{{"index": i, "id": a.id(i), "type": "function", "function": object{"name": c.Name}}}})
		for _, piece := range pieces(c.Input) {
			delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": piece}}}})
		}
	}
	send(object{"choices": []object{{"delta": object{}, "finish_reason": cmp.Or(a.Stop, "stop")}}})
	send(object{"choices": []object{}, "usage": a.completion()["usage"]})
	a.event("data: [DONE]")
}
