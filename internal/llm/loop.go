package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	maxTurns         = 10
	defaultMaxTokens = 4096
	// brokenOff is streamed when a reply that has begun is given up.
	brokenOff = " [broken off]"
)

// loop is one Run.
type loop struct {
	*Client
	Request
	settings settings
	redact   func(string) string
	// rungs starts at the one in use: only waitOut climbs back.
	rungs []rung
	turns []turn
	tools toolbox
	// said is the text of the model's turns, and streamed whether any has gone to OnText.
	said     []string
	streamed bool
	// steppedDown means that some rung has failed or was resting.
	steppedDown bool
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
	l := &loop{Client: c, Request: r, settings: s, redact: s.redactor(c.env), rungs: s.rungs()}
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
	return l.run(ctx)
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
	slipped := false
	for range maxTurns {
		reply, err := l.next(ctx)
		if len(l.rungs) == 0 {
			waited := l.waitOut(ctx)
			if waited {
				reply, err = l.next(ctx)
			}
		}
		if err != nil {
			return Result{}, err
		}
		if text := strings.TrimSpace(reply.text); text != "" {
			l.said = append(l.said, text)
		}
		ranBefore := l.tools.ran
		answer, slip := l.tools.run(ctx, &reply)
		switch {
		case l.tools.succeeded(l.MustCall):
			if l.GoOn == nil || !l.GoOn() || l.tools.ran == ranBefore {
				return l.finish(), nil
			}
		case reply.calls != nil:
		case l.MustCall != "":
			slip = "it did not call " + l.MustCall
			answer.text = fmt.Sprintf("Answer by calling the %s tool.", l.MustCall)
		case l.said == nil:
			slip = "it said nothing"
			answer.text = "Please answer."
		default:
			return l.finish(), nil
		}
		if slip != "" && slipped {
			return Result{}, l.giveUp("asked twice, " + slip)
		}
		slipped = slip != ""
		reply.text = l.redact(reply.text)
		l.add(reply)
		l.add(answer)
	}
	return Result{}, l.giveUp(fmt.Sprintf("stopped after %d turns of tool calls", maxTurns))
}

// next gets one turn from the first rung that gives one.
func (l *loop) next(ctx context.Context) (turn, error) {
	for ; len(l.rungs) > 0; l.stepDown() {
		r := l.rungs[0]
		if l.resting(r) {
			continue
		}
		if err := ctx.Err(); err != nil {
			return turn{}, err
		}
		if err := l.meter.admit(l.Purpose); err != nil {
			return turn{}, err
		}
		q := question{system: l.redact(l.System), turns: l.turns, tools: l.tools.offered, maxTokens: cmp.Or(l.MaxTokens, defaultMaxTokens)}
		begun := false
		if l.OnText != nil {
			q.onText = func(text string) { l.stream(text, &begun) }
		}
		reply, used, f := l.ask(ctx, l.settings, r, q)
		l.meter.note(func(book *ledger) {
			book.spend(l.Purpose, used)
			if f == nil {
				book.Provider = r.Kind
				book.Model = r.model
			}
		})
		if f == nil {
			return reply, nil
		} else if err := ctx.Err(); err != nil {
			return turn{}, err
		}
		l.backOff(r, f)
		if begun {
			l.OnText(brokenOff)
		}
	}
	return turn{}, l.exhausted(l.settings.rungs())
}

// waitOut waits for a busy model that is free within the request's patience, and
// starts the ladder again.
func (l *loop) waitOut(ctx context.Context) bool {
	wait, busy := l.soonestFree(l.settings.rungs())
	if !busy || l.Patience == 0 || wait > l.Patience {
		return false
	}
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	}
	l.rungs = l.settings.rungs()
	l.Patience = 0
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

func (l *loop) stepDown() {
	l.rungs = l.rungs[1:]
	l.steppedDown = true
	l.turns = slices.Clone(l.turns)
	for i := range l.turns {
		l.turns[i].thoughts = nil
	}
}

func (l *loop) finish() Result {
	r := l.rungs[0]
	l.recovered(r)
	if !l.steppedDown && l.Status().Fault != "" {
		l.meter.note(func(book *ledger) {
			book.Fault = ""
			book.FaultAt = time.Time{}
		})
	}
	return Result{Text: strings.Join(l.said, "\n\n"), Provider: r.Kind, Model: r.model}
}

// giveUp ends a request that the model has mishandled. The next one goes to the
// next rung, if there is one.
func (l *loop) giveUp(why string) error {
	l.backOff(l.rungs[0], &fault{what: Clip(why, maxFault)})
	return l.exhausted(l.settings.rungs())
}
