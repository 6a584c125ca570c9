package llmtest

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	"conduit/store/config"
)

// Request is what a model was asked, in a provider-neutral form.
type Request struct {
	// Kind is the kind of provider whose protocol was used.
	Kind, Model string
	Stream      bool
	System      string
	// Texts is both sides' text in order, and Results the tools' results.
	Texts, Results []string
	// Tools names the tools on offer.
	Tools  []string
	Header http.Header
	Body   string
}

// Text is the system prompt, the conversation and the tools' results together.
func (r Request) Text() string {
	return strings.Join(slices.Concat([]string{r.System}, r.Texts, r.Results), "\n")
}

// Offers reports whether the tool is on offer.
func (r Request) Offers(tool string) bool { return slices.Contains(r.Tools, tool) }

// content is a string or a list of blocks, in any of the protocols.
type content []block

type block struct {
	Type, Text string
	Content    content
	ToolResult *struct{ Content content }
}

func (c *content) UnmarshalJSON(data []byte) error {
	*c = make(content, 1)
	if json.Unmarshal(data, &(*c)[0].Text) == nil {
		return nil
	}
	return json.Unmarshal(data, (*[]block)(c))
}

func (c content) text() string {
	var text strings.Builder
	for _, b := range c {
		text.WriteString(b.Text)
	}
	return text.String()
}

type tool struct {
	Name               string
	Function, ToolSpec struct{ Name string }
}

func parse(r *http.Request, data []byte) (Request, error) {
	var body struct {
		Model    string
		Stream   bool
		System   content
		Messages []struct {
			Role    string
			Content content
		}
		Tools      []tool
		ToolConfig struct{ Tools []tool }
	}
	if err := json.Unmarshal(data, &body); err != nil {
		return Request{}, err
	}
	request := Request{Model: body.Model, Stream: body.Stream, System: body.System.text(), Header: r.Header, Body: string(data)}
	switch path := r.URL.Path; {
	case strings.HasPrefix(path, "/model/"):
		request.Kind = config.Bedrock
		request.Stream = strings.HasSuffix(path, "/converse-stream")
		request.Model = path[len("/model/"):strings.LastIndex(path, "/")]
	case path == "/v1/messages":
		request.Kind = config.Anthropic
	case strings.HasSuffix(path, "/chat/completions"):
		request.Kind = config.OpenAI
	default:
		return request, errors.New("no dialect has the path " + path)
	}
	for _, t := range append(body.Tools, body.ToolConfig.Tools...) {
		request.Tools = append(request.Tools, cmp.Or(t.Name, t.Function.Name, t.ToolSpec.Name))
	}
	for _, message := range body.Messages {
		for _, b := range message.Content {
			request.addBlock(message.Role, b)
		}
	}
	return request, nil
}

func (r *Request) addBlock(role string, b block) {
	switch {
	case role == "system":
		r.System += b.Text
	case role == "tool":
		r.Results = append(r.Results, b.Text)
	case b.Type == "tool_result":
		r.Results = append(r.Results, b.Content.text())
	case b.ToolResult != nil:
		r.Results = append(r.Results, b.ToolResult.Content.text())
	case b.Text != "":
		r.Texts = append(r.Texts, b.Text)
	}
}
