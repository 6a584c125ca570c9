package llm

import (
	"context"
	"encoding/json"

	"conduit/store/config"
)

// A providerClient asks one provider for one turn, once.
type providerClient interface {
	ask(ctx context.Context, q turnRequest) (turn, tokens, error)
}

// turnRequest is a conversation in no provider's format. Its turns alternate, and
// start and end with the person's side.
type turnRequest struct {
	model, system string
	turns         []turn
	tools         []Tool
	maxTokens     int
	// onText is nil unless the reply is to be streamed.
	onText func(string)
}

// appendText adds to a reply's text.
func (q turnRequest) appendText(reply *turn, text string) {
	reply.text += text
	if q.onText != nil {
		q.onText(text)
	}
}

// turn is a model's text and calls, or else their results and the person's text.
type turn struct {
	fromModel bool
	text      string
	calls     []toolCall
	results   []toolResult
	// thinking must go back, untouched, to the model that had them and to no other.
	thinking []thinkingBlock
}

func (t turn) role() string {
	if t.fromModel {
		return "assistant"
	}
	return "user"
}

type toolCall struct {
	id, name string
	input    json.RawMessage
}

type toolResult struct {
	id, text string
	failed   bool
}

type thinkingBlock struct{ text, signature, redactedData string }

type tokens struct{ in, out int64 }

func (c *Client) clientFor(p provider) providerClient {
	c.mu.Lock()
	defer c.mu.Unlock()
	id := p.id()
	if c.clients[id] == nil {
		switch p.Kind {
		case config.Bedrock:
			c.clients[id] = &bedrock{provider: p, env: c.env}
		case config.Anthropic:
			c.clients[id] = anthropic{p}
		case config.OpenAI:
			c.clients[id] = openAI{p}
		default:
			c.clients[id] = claudeCLI{c.env}
		}
	}
	return c.clients[id]
}
