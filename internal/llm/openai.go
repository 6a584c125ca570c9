package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"unicode"
)

// openAI speaks Chat Completions, as OpenAI and its many imitators serve it.
type openAI struct {
	provider
	// unreasoning has as a key each model that takes tools only with its reasoning off.
	unreasoning sync.Map
}

// noSignature is what Gemini's docs say to send with a call that another model made.
const noSignature = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`

// openAIRequest sets no limit on tokens: servers disagree on that field's name.
type openAIRequest struct {
	Model    string          `json:"model"`
	Messages []openAIMessage `json:"messages"`
	Tools    []openAITool    `json:"tools,omitempty"`
	Effort   string          `json:"reasoning_effort,omitempty"`
	Stream   bool            `json:"stream"`
	Options  struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
}

type openAIMessage struct {
	Role    string       `json:"role"`
	Content string       `json:"content"`
	Calls   []openAITool `json:"tool_calls,omitempty"`
	CallID  string       `json:"tool_call_id,omitempty"`
	// Reasoning goes back to a server that sent it, even if empty: DeepSeek requires that.
	Reasoning *string `json:"reasoning_content,omitempty"`
	Refusal   string  `json:"refusal,omitempty"`
}

// openAITool is a tool on offer, a call to one, or a fragment of a call.
type openAITool struct {
	Index    int             `json:"index,omitempty"`
	ID       string          `json:"id,omitempty"`
	Type     string          `json:"type"`
	Function openAIFunction  `json:"function"`
	Extra    json.RawMessage `json:"extra_content,omitempty"`
}

type openAIFunction struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters,omitempty"`
	Arguments   string          `json:"arguments,omitempty"`
}

func openAIBody(q turnRequest) openAIRequest {
	body := openAIRequest{Model: q.model, Stream: true}
	body.Options.IncludeUsage = true
	for _, tool := range q.tools {
		function := openAIFunction{Name: tool.Name, Description: tool.Description, Parameters: tool.Schema}
		body.Tools = append(body.Tools, openAITool{Type: "function", Function: function})
	}
	if q.system != "" {
		body.Messages = []openAIMessage{{Role: "system", Content: q.system}}
	}
	for _, t := range q.turns {
		for _, r := range t.results {
			body.Messages = append(body.Messages, openAIMessage{Role: "tool", Content: r.text, CallID: r.id})
		}
		message := openAIMessage{Role: t.role(), Content: t.text}
		if t.thinking != nil {
			message.Reasoning = &t.thinking[0].text
		}
		for i, c := range t.calls {
			call := openAITool{ID: c.id, Type: "function", Function: openAIFunction{Name: c.name, Arguments: string(c.input)}, Extra: c.extra}
			if i == 0 && c.extra == nil && strings.HasPrefix(q.model, "gemini-") {
				call.Extra = json.RawMessage(noSignature)
			}
			message.Calls = append(message.Calls, call)
		}
		if t.text != "" || t.calls != nil {
			body.Messages = append(body.Messages, message)
		}
	}
	return body
}

func (o *openAI) ask(ctx context.Context, q turnRequest) (turn, tokens, error) {
	body := openAIBody(q)
	if _, known := o.unreasoning.Load(q.model); known && body.Tools != nil {
		body.Effort = "none"
	}
	reply, used, err := o.complete(ctx, q, body)
	if body.Effort != "" || body.Tools == nil || !refusesEffort(err) {
		return reply, used, err
	}
	body.Effort = "none"
	reply, used, err = o.complete(ctx, q, body)
	if refusesEffort(err) {
		return reply, used, &failure{
			message: "this model takes no tools through Chat Completions: " + err.Error(),
			remedy:  "name one that does, such as " + vendors[o.Kind].models[0],
		}
	}
	o.unreasoning.Store(q.model, true)
	return reply, used, err
}

// refusesEffort reports whether a request was refused for its reasoning effort. OpenAI's newer
// models reason by default, and then take no tools through this API.
func refusesEffort(err error) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && f.cause == causeBadRequest && strings.Contains(f.message, "reasoning_effort")
}

func (o *openAI) complete(ctx context.Context, q turnRequest, body openAIRequest) (turn, tokens, error) {
	reader := openAIReader{turnRequest: q, callIndexes: map[int]int{}}
	err := o.post(ctx, "/chat/completions", http.Header{}, body, reader.readJSON, reader.readStream)
	if err == nil && reader.fromOllama {
		err = checkPromptWasRead(body, reader.used.in)
	}
	return reader.reply, reader.used, err
}

// checkPromptWasRead fails if a server counted fewer tokens than the request has words. Ollama
// drops what does not fit its context, and gives no other sign of it.
func checkPromptWasRead(body openAIRequest, counted int64) error {
	var words int64
	for _, message := range body.Messages {
		words += int64(len(strings.FieldsFunc(message.Content, func(r rune) bool { return !unicode.IsLetter(r) })))
	}
	if counted == 0 || counted >= words {
		return nil
	}
	return &failure{message: fmt.Sprintf("Ollama read only %d tokens of %d words; raise OLLAMA_CONTEXT_LENGTH", counted, words), remedy: largerContext}
}

type openAIReader struct {
	turnRequest
	reply turn
	used  tokens
	// callIndexes maps a streamed call's index to its place in the reply.
	callIndexes map[int]int
	finished    bool
	fromOllama  bool
}

// addChunk reads a whole reply, or one chunk of a stream.
func (r *openAIReader) addChunk(data []byte) error {
	var chunk struct {
		Choices []struct {
			Message, Delta *openAIMessage
			Finish         string `json:"finish_reason"`
		}
		Usage struct {
			In  int64 `json:"prompt_tokens"`
			Out int64 `json:"completion_tokens"`
		}
		Error       *apiError
		Fingerprint string `json:"system_fingerprint"`
	}
	if err := json.Unmarshal(data, &chunk); err != nil {
		return err
	} else if chunk.Error != nil {
		return chunk.Error.asFailure()
	}
	r.used = cmp.Or(tokens{chunk.Usage.In, chunk.Usage.Out}, r.used)
	r.fromOllama = r.fromOllama || chunk.Fingerprint == "fp_ollama"
	if len(chunk.Choices) == 0 {
		return nil
	}
	choice := chunk.Choices[0]
	r.finished = r.finished || choice.Finish != "" || choice.Message != nil
	message := cmp.Or(choice.Message, choice.Delta, &openAIMessage{})
	r.appendText(&r.reply, message.Content+message.Refusal)
	if message.Refusal != "" {
		r.reply.stopReason = "refusal"
	}
	r.reply.stopReason = cmp.Or(r.reply.stopReason, choice.Finish)
	if message.Reasoning != nil {
		if r.reply.thinking == nil {
			r.reply.thinking = make([]thinkingBlock, 1)
		}
		r.reply.thinking[0].text += *message.Reasoning
	}
	for _, part := range message.Calls {
		// Some servers give every call the index 0; a new ID then starts a new one.
		at, begun := r.callIndexes[part.Index]
		if !begun || choice.Message != nil || part.ID != "" && part.ID != r.reply.calls[at].id {
			at = len(r.reply.calls)
			r.callIndexes[part.Index] = at
			r.reply.calls = append(r.reply.calls, toolCall{id: part.ID})
		}
		c := &r.reply.calls[at]
		c.name = cmp.Or(c.name, part.Function.Name)
		c.input = append(c.input, part.Function.Arguments...)
		if c.extra == nil {
			c.extra = part.Extra
		}
	}
	return nil
}

func (r *openAIReader) readJSON(body io.Reader) error {
	data, err := io.ReadAll(body)
	err = cmp.Or(err, r.addChunk(data))
	if err == nil && !r.finished {
		return errors.New("it has no message")
	}
	return err
}

func (r *openAIReader) readStream(body io.Reader) error {
	for data, err := range serverSentEvents(body) {
		if string(data) == "[DONE]" || data == nil && r.finished {
			break
		}
		err = cmp.Or(err, r.addChunk(data))
		if err != nil {
			return err
		}
	}
	return nil
}
