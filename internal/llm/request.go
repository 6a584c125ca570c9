package llm

import (
	"context"
	"encoding/json"
	"slices"

	"conduit/store/config"
)

// A providerClient makes one request to one provider, in that provider's protocol.
type providerClient interface {
	ask(ctx context.Context, q turnRequest) (turn, tokens, error)
}

// turnRequest is a conversation in a provider-neutral form. Its turns alternate, and start
// and end with the user's side.
type turnRequest struct {
	model, system string
	turns         []turn
	tools         []Tool
	maxTokens     int
	// cache asks for a cache breakpoint after the system prompt, and one after the last turn.
	// Providers put the tools before the system prompt, so the first covers them too.
	cache bool
	// onText, if set, is given the reply as it arrives.
	onText func(string)
}

// appendText adds text to a reply, and passes it to onText.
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
	// thinking must be sent back unchanged to the model that produced it, and to no other.
	thinking []thinkingBlock
	// stopReason is the provider's word for why a reply ended. See CheckStop.
	stopReason string
}

// withoutThinking returns the turn as another model may be sent it.
func (t turn) withoutThinking() turn {
	t.thinking = nil
	t.calls = slices.Clone(t.calls)
	for i := range t.calls {
		t.calls[i].extra = nil
	}
	return t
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
	// extra holds Gemini's thought signature, which is sent back as thinking is.
	extra json.RawMessage
}

type toolResult struct {
	id, text string
	failed   bool
}

type thinkingBlock struct{ text, signature, redactedData string }

// tokens is what a request has used. in includes what was read from a cache or written to it.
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
			c.clients[id] = &openAI{provider: p}
		default:
			c.clients[id] = claudeCLI{c.env}
		}
	}
	return c.clients[id]
}
