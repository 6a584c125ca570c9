package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	maxTurns         = 10
	defaultMaxTokens = 4096
	// brokenOffMarker is streamed when a reply that has begun is given up.
	brokenOffMarker = " [broken off]"
)

// loop is one Run.
type loop struct {
	*Client
	Request
	settings settings
	redact   func(string) string
	// candidates starts at the one in use. Only waitForBusyModel resets it to the full list.
	candidates []candidate
	turns      []turn
	tools      toolbox
	// replies holds the text of the model's turns. streamed is whether any has gone to OnText.
	replies  []string
	streamed bool
	// fellBack means that some candidate failed or was in back-off.
	fellBack bool
	// sent counts the requests to providers.
	sent int
}

// Run continues a conversation, running the tools that the model calls, until it
// is done. If no model serves, or the cap is reached, the error is a *RetryError.
func (c *Client) Run(ctx context.Context, r Request) (Result, error) {
	s, err := c.load()
	if err != nil {
		return Result{}, err
	} else if len(s.providers) == 0 {
		return Result{}, ErrNoProvider
	}
	l := &loop{Client: c, Request: r, settings: s, redact: s.redactor(c.env), candidates: s.candidates()}
	l.tools, err = newToolbox(r.Tools, l.redact)
	if err != nil {
		return Result{}, err
	}
	for _, m := range r.Messages {
		l.add(turn{fromModel: m.FromModel, text: l.redact(m.Text)})
	}
	if len(l.turns) == 0 || l.turns[len(l.turns)-1].fromModel {
		return Result{}, errors.New("there is nothing to ask the model")
	}
	result, err := l.run(ctx)
	result.Calls = l.sent
	return result, err
}

// add keeps the transcript as every provider takes it: no empty turn, the sides
// alternating, and the person's first.
func (l *loop) add(t turn) {
	if strings.TrimSpace(t.text) == "" {
		t.text = ""
	}
	last := len(l.turns) - 1
	switch {
	case t.text == "" && t.calls == nil && t.results == nil:
	case last < 0 && t.fromModel:
		l.turns = []turn{{text: "(The conversation so far follows.)"}, t}
	case last >= 0 && l.turns[last].fromModel == t.fromModel:
		l.turns[last].text = strings.TrimLeft(l.turns[last].text+"\n\n"+t.text, "\n")
	default:
		l.turns = append(l.turns, t)
	}
}

func (l *loop) run(ctx context.Context) (Result, error) {
	madeMistake := false
	for left := cmp.Or(l.MaxCalls, maxTurns); left > 0; left-- {
		if left == 1 && l.MustCall != "" && !l.tools.succeeded(l.MustCall) {
			l.add(turn{text: fmt.Sprintf("This is your last turn: call %s now.", l.MustCall)})
		}
		reply, err := l.nextTurn(ctx)
		if len(l.candidates) == 0 {
			waited := l.waitForBusyModel(ctx)
			if waited {
				reply, err = l.nextTurn(ctx)
			}
		}
		if err != nil {
			return Result{}, err
		}
		if text := strings.TrimSpace(reply.text); text != "" {
			l.replies = append(l.replies, text)
		}
		ranBefore := l.tools.ran
		answer, mistake := l.tools.run(ctx, &reply)
		switch {
		case l.tools.succeeded(l.MustCall):
			if l.Continue == nil || !l.Continue() || l.tools.ran == ranBefore {
				return l.finish(), nil
			}
		case reply.calls != nil:
		case l.MustCall != "":
			mistake = "it did not call " + l.MustCall
			answer.text = fmt.Sprintf("Answer by calling the %s tool.", l.MustCall)
		case l.replies == nil:
			mistake = "it said nothing"
			answer.text = "Please answer."
		default:
			return l.finish(), nil
		}
		if mistake != "" && madeMistake {
			return Result{}, l.giveUp("asked twice, " + mistake)
		}
		madeMistake = mistake != ""
		reply.text = l.redact(reply.text)
		l.add(reply)
		l.add(answer)
	}
	switch {
	case l.MaxCalls == 0:
		return Result{}, l.giveUp(fmt.Sprintf("stopped after %d turns of tool calls", maxTurns))
	case l.tools.succeeded(l.MustCall):
		return l.finish(), nil
	}
	// The limit is this caller's own, so the model is not put in back-off for the others.
	return Result{}, UnusableError(l.candidates[0].String() + " had not finished when its turns ran out")
}

// nextTurn gets one turn from the first candidate that answers.
func (l *loop) nextTurn(ctx context.Context) (turn, error) {
	for ; len(l.candidates) > 0; l.fallBack() {
		r := l.candidates[0]
		if l.inBackoff(r) {
			continue
		}
		if err := ctx.Err(); err != nil {
			return turn{}, err
		}
		if err := l.meter.countCall(l.Purpose); err != nil {
			return turn{}, err
		}
		l.sent++
		q := turnRequest{
			system: l.redact(l.System), turns: l.turns, tools: l.tools.offered,
			maxTokens: cmp.Or(l.MaxTokens, defaultMaxTokens), cache: l.Cache,
		}
		begun := false
		if l.OnText != nil {
			q.onText = func(text string) { l.stream(text, &begun) }
		}
		reply, used, f := l.ask(ctx, l.settings, r, q)
		l.meter.tryUpdate(func(usage *usageFile) {
			usage.addTokens(l.Purpose, used)
			if f == nil {
				usage.Provider = r.Kind
				usage.Model = r.model
			}
		})
		if f == nil {
			return reply, nil
		} else if err := ctx.Err(); err != nil {
			return turn{}, err
		}
		l.startBackoff(r, f)
		if begun {
			l.OnText(brokenOffMarker)
		}
	}
	return turn{}, l.allFailedError(l.settings.candidates())
}

// waitForBusyModel waits for a busy model whose back-off ends within MaxBusyWait, and then
// starts again from the first candidate. It reports whether it waited.
func (l *loop) waitForBusyModel(ctx context.Context) bool {
	wait, busy := l.shortestBusyWait(l.settings.candidates())
	if !busy || l.MaxBusyWait == 0 || wait > l.MaxBusyWait {
		return false
	}
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	}
	l.candidates = l.settings.candidates()
	l.MaxBusyWait = 0
	return true
}

func (l *loop) stream(text string, begun *bool) {
	if text == "" {
		return
	}
	if l.streamed && !*begun {
		text = "\n\n" + text
	}
	l.streamed = true
	*begun = true
	l.OnText(text)
}

func (l *loop) fallBack() {
	l.candidates = l.candidates[1:]
	l.fellBack = true
	for i, t := range l.turns {
		l.turns[i] = t.withoutThinking()
	}
}

func (l *loop) finish() Result {
	r := l.candidates[0]
	l.clearBackoff(r)
	if !l.fellBack && l.Status().Error != "" {
		l.meter.tryUpdate(func(usage *usageFile) {
			usage.Fault = ""
			usage.FaultAt = time.Time{}
		})
	}
	return Result{Text: strings.Join(l.replies, "\n\n"), Provider: r.Kind, Model: r.model}
}

// giveUp ends a request in which the model kept making mistakes. The model is put in
// back-off, so the next request goes to the next candidate.
func (l *loop) giveUp(why string) error {
	l.startBackoff(l.candidates[0], &failure{cause: causeUnusable, message: Clip(why, maxFailureText)})
	return l.allFailedError(l.settings.candidates())
}
