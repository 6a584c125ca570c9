package llm

import (
	"context"
	"encoding/json"

	"conduit/store/config"
)

// A dialect asks one provider for one turn, once.
type dialect interface {
	ask(ctx context.Context, q question) (turn, tokens, error)
}

// question is a conversation in no provider's format. Its turns alternate, and
// start and end with the person's side.
type question struct {
	model, system string
	turns         []turn
	tools         []Tool
	maxTokens     int
	// onText is nil unless the reply is to be streamed.
	onText func(string)
}

// say adds to a reply's text.
func (q question) say(reply *turn, text string) {
	reply.text += text
	if q.onText != nil {
		q.onText(text)
	}
}

// turn is a model's text and calls, or else their results and the person's text.
type turn struct {
	fromModel bool
	text      string
	calls     []call
	results   []outcome
	// thoughts must go back, untouched, to the model that had them and to no other.
	thoughts []thought
}

func (t turn) role() string {
	if t.fromModel {
		return "assistant"
	}
	return "user"
}

type call struct {
	id, name string
	input    json.RawMessage
}

type outcome struct {
	id, text string
	failed   bool
}

type thought struct{ text, signature, sealed string }

type tokens struct{ in, out int64 }

func (c *Client) dialect(p provider) dialect {
	c.mu.Lock()
	defer c.mu.Unlock()
	id := p.id()
	if c.dialects[id] == nil {
		switch p.Kind {
		case config.Bedrock:
			c.dialects[id] = &bedrock{provider: p, env: c.env}
		case config.Anthropic:
			c.dialects[id] = anthropic{p}
		case config.OpenAI:
			c.dialects[id] = openAI{p}
		default:
			c.dialects[id] = claudeCLI{c.env}
		}
	}
	return c.dialects[id]
}
