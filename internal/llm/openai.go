package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
)

// openAI speaks Chat Completions, as OpenAI and its many imitators serve it.
type openAI struct{ provider }

// openAIRequest sets no limit on tokens: servers disagree on that field's name.
type openAIRequest struct {
	Model    string          `json:"model"`
	Messages []openAIMessage `json:"messages"`
	Tools    []openAITool    `json:"tools,omitempty"`
	Stream   bool            `json:"stream,omitempty"`
	Options  struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options,omitzero"`
}

type openAIMessage struct {
	Role    string       `json:"role"`
	Content string       `json:"content"`
	Calls   []openAITool `json:"tool_calls,omitempty"`
	CallID  string       `json:"tool_call_id,omitempty"`
}

// openAITool is a tool on offer, a call to one, or a fragment of a call.
type openAITool struct {
	Index    int            `json:"index,omitempty"`
	ID       string         `json:"id,omitempty"`
	Type     string         `json:"type"`
	Function openAIFunction `json:"function"`
}

type openAIFunction struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters,omitempty"`
	Arguments   string          `json:"arguments,omitempty"`
}

func openAIBody(q turnRequest) openAIRequest {
	body := openAIRequest{Model: q.model, Stream: q.onText != nil}
	body.Options.IncludeUsage = body.Stream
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
		for _, c := range t.calls {
			message.Calls = append(message.Calls, openAITool{ID: c.id, Type: "function", Function: openAIFunction{Name: c.name, Arguments: string(c.input)}})
		}
		if t.text != "" || t.calls != nil {
			body.Messages = append(body.Messages, message)
		}
	}
	return body
}

func (o openAI) ask(ctx context.Context, q turnRequest) (turn, tokens, error) {
	reader := openAIReader{turnRequest: q, callIndexes: map[int]int{}}
	err := o.post(ctx, "/chat/completions", http.Header{}, openAIBody(q), reader.readJSON, reader.readStream)
	return reader.reply, reader.used, err
}

type openAIReader struct {
	turnRequest
	reply turn
	used  tokens
	// callIndexes maps a streamed call's index to its place in the reply.
	callIndexes map[int]int
	finished    bool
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
		Error *apiError
	}
	if err := json.Unmarshal(data, &chunk); err != nil {
		return err
	} else if chunk.Error != nil {
		return chunk.Error.asFailure()
	}
	r.used = cmp.Or(tokens{chunk.Usage.In, chunk.Usage.Out}, r.used)
	if len(chunk.Choices) == 0 {
		return nil
	}
	choice := chunk.Choices[0]
	r.finished = r.finished || choice.Finish != "" || choice.Message != nil
	message := cmp.Or(choice.Message, choice.Delta, &openAIMessage{})
	r.appendText(&r.reply, message.Content)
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
