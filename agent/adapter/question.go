package adapter

import (
	"cmp"
	"encoding/json"
	"strings"
)

// Asking is how an agent puts its questions, and so how the answers get back to it.
type Asking int

// The ways of asking.
const (
	// AskingAtHook waits in the hook, and shows nothing in the pane.
	AskingAtHook Asking = iota
	// AskingInPane waits in the hook beside a dialog, and the first answer wins.
	AskingInPane
	// AskingSoon has yet to open its dialog, and will then report the questions again.
	AskingSoon
	// AskingByMessage works on, and takes the answers as messages.
	AskingByMessage
)

// Question is something that an agent asks. With no Options and no WantsText, it
// takes a yes or a no.
type Question struct {
	Text string
	// Details describe the options, each on a line that starts with a newline.
	Details   string
	Options   []string
	Multiple  bool
	WantsText bool
}

// WaitsForAnswers reports whether the hook is to stay until Questions are answered.
func (e Event) WaitsForAnswers() bool {
	return len(e.Questions) > 0 && (e.Asking == AskingAtHook || e.Asking == AskingInPane)
}

// AnswersText gives the model the answers so far, where its own tool cannot.
func (e Event) AnswersText() string {
	var pairs []string
	for i, answer := range e.Answers {
		pairs = append(pairs, AnswerText(e.Questions[i].Text, answer))
	}
	return "The user has answered, through Conduit: " + strings.Join(pairs, "; ") + "."
}

// AnswerText words one answer for a model.
func AnswerText(question, answer string) string { return `"` + question + `" = "` + answer + `"` }

// toolQuestion is one question of an agent's question tool, under every name that
// agents give its fields.
type toolQuestion struct {
	Question    string   `json:"question"`
	Title       string   `json:"title"`
	Type        string   `json:"type"`
	Options     []option `json:"options"`
	MultiSelect bool     `json:"multiSelect"`
}

type option struct {
	Label       string `json:"label"`
	Description string `json:"description"`
}

// UnmarshalJSON takes a bare string as a label.
func (o *option) UnmarshalJSON(raw []byte) error {
	if raw[0] == '"' {
		return json.Unmarshal(raw, &o.Label)
	}
	type fields option
	return json.Unmarshal(raw, (*fields)(o))
}

// questionsIn returns nil for input that cannot be read, which the agent then refuses itself.
func questionsIn(input json.RawMessage) (questions []Question) {
	var tool struct {
		Questions []toolQuestion `json:"questions"`
	}
	if json.Unmarshal(input, &tool) != nil {
		return nil
	}
	for _, q := range tool.Questions {
		questions = append(questions, q.neutral())
	}
	return questions
}

// neutral always allows free text, which every agent's question tool takes.
func (q toolQuestion) neutral() Question {
	question := Question{Text: cmp.Or(q.Question, q.Title), Multiple: q.MultiSelect, WantsText: true}
	if q.Type == "yesno" {
		question.Options = []string{"Yes", "No"}
		return question
	}
	for _, o := range q.Options {
		question.Options = append(question.Options, o.Label)
		if o.Description != "" {
			question.Details += "\n" + o.Label + ": " + o.Description
		}
	}
	return question
}
