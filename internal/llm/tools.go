package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

const (
	maxCallsPerTurn = 16
	maxToolResult   = 64 << 10
	emptyObject     = "{}"
)

// toolbox runs one request's calls.
type toolbox struct {
	offered []Tool
	schemas map[string]*jsonschema.Resolved
	redact  func(string) string
	// done holds the result of each call that succeeded, by tool and input.
	done map[string]map[string]string
	// calls counts all calls, and ran those that succeeded for the first time.
	calls, ran int
}

func newToolbox(tools []Tool, redact func(string) string) (toolbox, error) {
	box := toolbox{redact: redact, schemas: map[string]*jsonschema.Resolved{}, done: map[string]map[string]string{}}
	for _, tool := range tools {
		if len(tool.Schema) == 0 {
			tool.Schema = json.RawMessage(`{"type":"object","properties":{}}`)
		}
		s, err := resolveSchema(tool.Schema)
		if err != nil {
			return box, fmt.Errorf("the schema of %s: %w", tool.Name, err)
		}
		tool.Description = cmp.Or(tool.Description, tool.Name) // Bedrock refuses an empty one
		box.offered = append(box.offered, tool)
		box.schemas[tool.Name] = s
		box.done[tool.Name] = map[string]string{}
	}
	return box, nil
}

func (b *toolbox) succeeded(name string) bool { return len(b.done[name]) > 0 }

// run executes a reply's calls and returns their results. mistake describes a malformed
// call, if there was one. It repairs the calls in place, so that any provider accepts them
// in the transcript.
func (b *toolbox) run(ctx context.Context, reply *turn) (answer turn, mistake string) {
	if len(reply.calls) > maxCallsPerTurn {
		mistake = fmt.Sprintf("it made more than %d calls at once", maxCallsPerTurn)
		answer.text = fmt.Sprintf("Only the first %d calls were taken.", maxCallsPerTurn)
		reply.calls = reply.calls[:maxCallsPerTurn]
	}
	for i := range reply.calls {
		c := &reply.calls[i]
		b.calls++
		if !isIdentifier(c.id) {
			c.id = fmt.Sprint("call_conduit_", b.calls)
		}
		var text string
		err := b.check(c)
		if err != nil {
			mistake = "it made a malformed call: " + err.Error()
		} else {
			text, err = b.runOnce(ctx, *c)
		}
		if err != nil {
			text = "Error: " + err.Error()
		}
		text = cmp.Or(strings.TrimSpace(Clip(b.redact(text), maxToolResult)), "(no output)")
		answer.results = append(answer.results, toolResult{c.id, text, err != nil})
	}
	return answer, mistake
}

func isIdentifier(text string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	return text != "" && len(text) <= 64 && strings.Trim(text, allowed) == ""
}

func (b *toolbox) check(c *toolCall) error {
	name := c.name
	if !isIdentifier(name) {
		c.name = "unknown"
	}
	var input map[string]any
	if len(bytes.TrimSpace(c.input)) > 0 && json.Unmarshal(c.input, &input) != nil {
		c.input = json.RawMessage(emptyObject)
		return fmt.Errorf("the input of %s is not a JSON object", c.name)
	} else if input == nil {
		c.input = json.RawMessage(emptyObject)
	}
	s, known := b.schemas[name]
	if !known {
		return fmt.Errorf("there is no tool %q", name)
	}
	// Many models write null for a property that they leave out.
	maps.DeleteFunc(input, func(_ string, value any) bool { return value == nil })
	if err := s.Validate(input); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (b *toolbox) runOnce(ctx context.Context, c toolCall) (string, error) {
	// Decoding and encoding again normalises spacing and the order of keys.
	var input any
	_ = json.Unmarshal(c.input, &input)
	canonical, _ := json.Marshal(input)
	if text, ran := b.done[c.name][string(canonical)]; ran {
		return text, nil
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	tool := b.offered[slices.IndexFunc(b.offered, func(t Tool) bool { return t.Name == c.name })]
	text, err := tool.Run(ctx, c.input)
	if err == nil {
		b.done[c.name][string(canonical)] = text
		b.ran++
	}
	return text, err
}

// resolveSchema prepares a tool's schema for validation. Unknown properties pass: the
// tool may refuse them itself, and that does not count as a malformed call.
func resolveSchema(text json.RawMessage) (*jsonschema.Resolved, error) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(text, &schema); err != nil {
		return nil, err
	}
	schema.AdditionalProperties = nil
	return schema.Resolve(nil)
}
