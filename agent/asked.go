package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"conduit/gate"
	"conduit/internal/api"
)

// This file is about questions that a hook tells of, with their exact options.
// Those that are read from the screen are in question.go.

// asking is how an agent puts its questions, and so how the answers get back to it.
type asking int

const (
	// askingAtHook waits in the hook, and shows nothing in the pane.
	askingAtHook asking = iota
	// askingInPane waits in the hook beside a dialog, and the first answer wins.
	askingInPane
	// askingSoon has yet to open its dialog, and will then tell of the questions again.
	askingSoon
	// askingByMessage works on, and takes the answers as messages.
	askingByMessage
)

// question is one question of an agent's question tool, under every name that agents
// give its fields.
type question struct {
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
func questionsIn(input json.RawMessage) []question {
	var tool struct {
		Questions []question `json:"questions"`
	}
	if json.Unmarshal(input, &tool) != nil {
		return nil
	}
	return tool.Questions
}

func (q question) text() string { return cmp.Or(q.Question, q.Title) }

// report words the question for a gate. Every agent also takes an answer in free text.
func (q question) report() api.Report {
	r := api.Report{Event: api.ReportQuestion, Text: q.text(), Multiple: q.MultiSelect, WantsText: true}
	if q.Type == "yesno" {
		r.Options = []string{"Yes", "No"}
		return r
	}
	for _, o := range q.Options {
		r.Options = append(r.Options, o.Label)
		if o.Description != "" {
			r.Text += "\n" + o.Label + ": " + o.Description
		}
	}
	return r
}

// answersText gives the model the answers so far, where its own tool cannot.
func (e event) answersText() string {
	var pairs []string
	for i, answer := range e.answers {
		pairs = append(pairs, answerText(e.questions[i].text(), answer))
	}
	return "The user has answered, through Conduit: " + strings.Join(pairs, "; ") + "."
}

func answerText(question, answer string) string { return `"` + question + `" = "` + answer + `"` }

// awaitAnswers puts a call's questions to the person one after another, and returns
// the ruling on the last one put. Their gates are kept until the hook hangs up, so a
// hook that dials a new server finds the earlier answers there.
func (a *Agent) awaitAnswers(ctx context.Context, e *event, request string) (r api.Ruling, err error) {
	for i, q := range e.questions {
		r, err = a.awaitRuling(ctx, event{Report: q.report(), asking: e.asking}, fmt.Sprint(request, "/", i))
		if r.Answer == "" {
			break
		}
		e.answers = append(e.answers, r.Answer)
	}
	if r.Refusal != "" && len(e.answers) > 0 {
		r.Refusal += " " + e.answersText()
	}
	return r, err
}

func questionGate(r api.Report) api.Gate {
	return api.Gate{
		Source: api.SourcePrompt, Rule: "prompt.dialog", Reason: asksAndWaits,
		Text: r.Text, Options: r.Options, Multiple: r.Multiple, WantsText: r.WantsText,
	}
}

// holdQuestion opens the gate at which a hook waits for an answer.
func (a *Agent) holdQuestion(e event, request string) (held string) {
	g := questionGate(e.Report)
	g.Routine = e.asking == askingInPane
	return a.raise(gate.Gate{Request: request, Gate: g}).ID
}

// messageRule is the rule of a question that is answered by a message.
const messageRule = "prompt.message"

func (a *Agent) raiseMessageQuestions(questions []question) {
	for _, q := range questions {
		g := questionGate(q.report())
		g.Rule, g.Reason = messageRule, "The agent asks, and works on. It gets the answer as a message."
		a.raise(gate.Gate{Gate: g})
	}
}

func (a *Agent) answerByMessage(g gate.Gate) {
	if g.Outcome == api.Answered {
		a.enqueueFor(g.ID, FromUser, answerText(g.Text, g.Words))
		return
	}
	a.enqueueFor(g.ID, FromUser, strings.TrimSpace(`I will not answer "`+g.Text+`". `+g.Words))
}

func (a *Agent) ruleOnQuestion(g gate.Gate) api.Ruling {
	if g.Routine && a.Run.Reported == blocked {
		a.asked.hookAt = time.Now() // its dialog takes a moment to close
	}
	switch {
	case g.Outcome == api.Approved:
		return api.Ruling{Approved: true}
	case g.Outcome == api.Answered && !g.CanApprove():
		return api.Ruling{Answer: g.Words}
	case g.Outcome == api.Withdrawn && g.Routine:
		return api.Ruling{} // the pane has the answer
	case g.Outcome != api.Withdrawn && g.Words != "":
		a.enqueueFor(g.ID, FromUser, g.Words)
	}
	r := api.Ruling{Refusal: "The user declined.", Stop: g.Outcome == api.Rejected && !a.kind.native}
	if r.Stop {
		a.halt(r.Refusal)
	}
	return r
}

// hookHasQuestion reports whether the dialog on the screen is one that a hook tells of.
func (a *Agent) hookHasQuestion() bool {
	waitsInPane := func(g gate.Gate) bool { return g.Request != "" && g.Routine }
	return slices.ContainsFunc(a.gates(), waitsInPane) || !a.elapsed(a.asked.hookAt, showWithin)
}

// dialogClosed withdraws the questions that have been answered in the pane.
func (a *Agent) dialogClosed() {
	a.asked.hookAt = time.Time{}
	for _, g := range a.openGates() {
		if g.Request != "" && g.Routine {
			a.fleet.Gates.Withdraw(g.ID, "the question has gone from the pane") // its hook collects it
		}
	}
}
