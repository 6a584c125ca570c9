package llm

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"conduit/store"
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

// turn is a model's text and calls, or else their results and the person's text.
type turn struct {
	fromModel bool
	text      string
	calls     []call
	results   []outcome
	// thoughts must go back, untouched, to the model that had them and to no other.
	thoughts []thought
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

// fault is a failure with its remedy.
type fault struct {
	what, next string
	// wait is how long the provider asked to be left alone.
	wait time.Duration
	// whole means that the provider's other models would fail alike.
	whole bool
	// busy means that the same request may well work shortly.
	busy bool
}

func (f *fault) Error() string { return f.what }

func (c *Client) dialect(p provider) dialect {
	c.mu.Lock()
	defer c.mu.Unlock()
	id := p.id()
	if c.dialects[id] == nil {
		switch p.Kind {
		case store.Bedrock:
			c.dialects[id] = &bedrock{provider: p, env: c.env}
		case store.Anthropic:
			c.dialects[id] = anthropic{p}
		case store.OpenAI:
			c.dialects[id] = openAI{p}
		default:
			c.dialects[id] = claudeCLI{c.env}
		}
	}
	return c.dialects[id]
}

// statusFault explains an HTTP status, and keeps the provider's own words.
func statusFault(status int, header http.Header, message string) *fault {
	f := &fault{next: "check base_url and the model's name"}
	what := "refused"
	switch {
	case status == http.StatusUnauthorized:
		what, f.next, f.whole = "the key was refused", "put a valid key in Settings", true
	case status == http.StatusForbidden || status == http.StatusPaymentRequired:
		what, f.next = "not allowed", "check that the account has credit, and that the key may use this model"
	case status == http.StatusTooManyRequests:
		what, f.next, f.busy = "rate limited", "wait, or add a smaller model to the ladder", true
	case status >= http.StatusInternalServerError:
		what, f.next, f.busy = "overloaded or down", "wait, or add another provider to fall back on", true
	case status < http.StatusBadRequest:
		what, f.whole = "redirected, and a key is never sent on", true
		f.next = "if you trust " + header.Get("Location") + ", make base_url lead there"
	}
	f.what = fmt.Sprintf("%s (%d): %s", what, status, message)
	if seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 32); err == nil {
		f.wait = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		f.wait = time.Until(at)
	}
	return f
}
