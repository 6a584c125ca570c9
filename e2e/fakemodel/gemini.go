package fakemodel

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

// gemini is Google's streamGenerateContent, as Gemini CLI uses it once it is given
// a model. Without one it first asks another route which model to use.
type gemini struct{}

func (gemini) read(body io.Reader) (Request, error) {
	var sent struct {
		Tools    []struct{ FunctionDeclarations namedTools }
		Contents []struct {
			Role  string
			Parts []struct {
				Text             string
				FunctionResponse struct {
					Response struct{ Output, Error string }
				}
			}
		}
	}
	var request Request
	if err := json.NewDecoder(body).Decode(&sent); err != nil {
		return request, err
	}
	for _, group := range sent.Tools {
		for _, tool := range group.FunctionDeclarations {
			request.Tools = append(request.Tools, tool.Name)
		}
	}
	for _, content := range sent.Contents {
		message := Message{FromModel: content.Role == "model"}
		for _, part := range content.Parts {
			if result := part.FunctionResponse.Response; part.Text == "" {
				message.Results = append(message.Results, result.Output+result.Error)
			} else {
				message.Texts = append(message.Texts, part.Text)
			}
		}
		request.Messages = append(request.Messages, message)
	}
	return request, nil
}

func (g gemini) reply(w http.ResponseWriter, id int, step Step) {
	switch step := step.(type) {
	case Say:
		g.stream(w, object{"text": step})
	case Shell:
		g.reply(w, id, step.as("run_shell_command"))
	case Call:
		g.stream(w, object{"functionCall": object{"name": step.Tool, "args": step.Input}})
	case Fail:
		sendError(w, object{"code": http.StatusBadRequest, "status": "INVALID_ARGUMENT", "message": step})
	}
}

func (gemini) stream(w http.ResponseWriter, part object) {
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "data: %s\n\n", marshal(object{
		"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{
			"promptTokenCount": InputTokens, "candidatesTokenCount": OutputTokens, "totalTokenCount": InputTokens + OutputTokens,
		},
	}))
}
