package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
)

// anthropic speaks the Messages API.
type anthropic struct{ provider }

type anthropicRequest struct {
	Model     string             `json:"model"`
	MaxTokens int                `json:"max_tokens"`
	System    []anthropicBlock   `json:"system,omitempty"`
	Messages  []anthropicMessage `json:"messages"`
	Tools     []anthropicTool    `json:"tools,omitempty"`
	Stream    bool               `json:"stream"`
}

type anthropicTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"input_schema"`
}

type anthropicMessage struct {
	Role    string           `json:"role"`
	Content []anthropicBlock `json:"content"`
}

type anthropicBlock struct {
	Type      string          `json:"type"`
	Text      string          `json:"text,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	ToolUseID string          `json:"tool_use_id,omitempty"`
	Content   string          `json:"content,omitempty"`
	IsError   bool            `json:"is_error,omitempty"`
	// Thinking is required of its block even when it is empty.
	Thinking  *string `json:"thinking,omitempty"`
	Signature string  `json:"signature,omitempty"`
	Data      string  `json:"data,omitempty"`
	// CacheControl has the request cached up to the end of this block.
	CacheControl anthropicCacheControl `json:"cache_control,omitzero"`
}

type anthropicCacheControl struct {
	Type string `json:"type"`
}

func cacheThrough(blocks []anthropicBlock) {
	if len(blocks) > 0 {
		blocks[len(blocks)-1].CacheControl.Type = "ephemeral"
	}
}

type anthropicUsage struct {
	Input      int64 `json:"input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

func (u anthropicUsage) tokens() tokens {
	return tokens{u.Input + u.CacheRead + u.CacheWrite, u.Output}
}

func anthropicBody(q turnRequest) anthropicRequest {
	body := anthropicRequest{Model: q.model, MaxTokens: q.maxTokens, Stream: true}
	if q.system != "" {
		body.System = []anthropicBlock{{Type: "text", Text: q.system}}
	}
	for _, tool := range q.tools {
		body.Tools = append(body.Tools, anthropicTool{tool.Name, tool.Description, tool.Schema})
	}
	for _, t := range q.turns {
		var blocks []anthropicBlock
		for _, thought := range t.thinking {
			if thought.redactedData != "" {
				blocks = append(blocks, anthropicBlock{Type: "redacted_thinking", Data: thought.redactedData})
			} else {
				blocks = append(blocks, anthropicBlock{Type: "thinking", Thinking: &thought.text, Signature: thought.signature})
			}
		}
		for _, r := range t.results {
			blocks = append(blocks, anthropicBlock{Type: "tool_result", ToolUseID: r.id, Content: r.text, IsError: r.failed})
		}
		if t.text != "" {
			blocks = append(blocks, anthropicBlock{Type: "text", Text: t.text})
		}
		for _, c := range t.calls {
			blocks = append(blocks, anthropicBlock{Type: "tool_use", ID: c.id, Name: c.name, Input: c.input})
		}
		body.Messages = append(body.Messages, anthropicMessage{t.role(), blocks})
	}
	if q.cache {
		cacheThrough(body.System)
		cacheThrough(body.Messages[len(body.Messages)-1].Content)
	}
	return body
}

func (a anthropic) ask(ctx context.Context, q turnRequest) (turn, tokens, error) {
	header := http.Header{"Anthropic-Version": {"2023-06-01"}}
	path := "/v1/messages"
	if strings.HasSuffix(a.endpoint, "/v1") {
		path = "/messages"
	}
	reader := anthropicReader{turnRequest: q}
	err := a.post(ctx, path, header, anthropicBody(q), reader.readJSON, reader.readStream)
	return reader.reply, reader.usage.tokens(), err
}

type anthropicReader struct {
	turnRequest
	reply turn
	usage anthropicUsage
}

func (r *anthropicReader) addBlock(block anthropicBlock) {
	switch block.Type {
	case "text":
		r.appendText(&r.reply, block.Text)
	case "tool_use":
		r.reply.calls = append(r.reply.calls, toolCall{id: block.ID, name: block.Name, input: block.Input})
	case "thinking", "redacted_thinking":
		r.reply.thinking = append(r.reply.thinking, thinkingBlock{*cmp.Or(block.Thinking, new("")), block.Signature, block.Data})
	}
}

func (r *anthropicReader) readJSON(body io.Reader) error {
	var message struct {
		Content []anthropicBlock
		Usage   anthropicUsage
		Error   *apiError
		Stop    string `json:"stop_reason"`
	}
	err := json.NewDecoder(body).Decode(&message)
	switch {
	case err != nil:
		return err
	case message.Error != nil:
		return message.Error.asFailure()
	case message.Content == nil:
		return errors.New("it has no content")
	}
	r.usage = message.Usage
	r.reply.stopReason = message.Stop
	for _, block := range message.Content {
		r.addBlock(block)
	}
	return nil
}

// readStream relies on blocks coming one after another, as the API promises.
func (r *anthropicReader) readStream(body io.Reader) error {
	var (
		block           anthropicBlock
		input, thinking string
	)
	for data, err := range serverSentEvents(body) {
		event := struct {
			Type    string
			Message struct{ Usage *anthropicUsage }
			Usage   *anthropicUsage // running totals, each laid over the last
			Block   anthropicBlock  `json:"content_block"`
			Delta   struct {
				Text, Thinking, Signature string
				JSON                      string `json:"partial_json"`
				Stop                      string `json:"stop_reason"`
			}
			Error apiError
		}{Usage: &r.usage}
		event.Message.Usage = &r.usage
		err = cmp.Or(err, json.Unmarshal(data, &event))
		if err != nil {
			return err
		}
		switch event.Type {
		case "content_block_start":
			block = event.Block
			input = ""
			thinking = ""
		case "content_block_delta":
			r.appendText(&r.reply, event.Delta.Text)
			input += event.Delta.JSON
			thinking += event.Delta.Thinking
			block.Signature += event.Delta.Signature
		case "content_block_stop":
			block.Thinking = &thinking
			if input != "" {
				block.Input = json.RawMessage(input)
			}
			r.addBlock(block)
		case "message_delta":
			r.reply.stopReason = cmp.Or(event.Delta.Stop, r.reply.stopReason)
		case "error":
			return event.Error.asFailure()
		case "message_stop":
			return nil
		}
	}
	return nil
}
