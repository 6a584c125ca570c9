package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"
)

// Answer is the shape of a role's reply.
type Answer interface {
	// Validate says what is missing or wrong, in words that a model can act on.
	Validate() error
}

// BadReply means that the model answered, but not in the shape asked for. Unlike
// Ask's other errors, it is worth asking again.
type BadReply struct {
	Role  Role
	Cause error
}

func (e *BadReply) Error() string {
	return fmt.Sprintf("the %s's reply cannot be used: %v", e.Role, e.Cause)
}

func (e *BadReply) Unwrap() error { return e.Cause }

// Ask puts one question, and finds the answer among any fences and prose. With
// a nil model, the error is ErrNone.
func Ask[T Answer](ctx context.Context, m Model, q Question) (answer T, err error) {
	if m == nil {
		return answer, ErrNone
	}
	text, err := m.Reply(ctx, q)
	err = cmp.Or(ctx.Err(), err)
	if err != nil {
		return answer, fmt.Errorf("ask the %s (%s): %w", q.Role, m, err)
	}
	answer, err = find[T](text)
	if err != nil {
		return answer, &BadReply{q.Role, err}
	}
	return answer, nil
}

// AskWithRetry is Ask, but after a BadReply it says what was wrong and asks once more.
func AskWithRetry[T Answer](ctx context.Context, m Model, q Question) (T, error) {
	answer, err := Ask[T](ctx, m, q)
	if bad, ok := errors.AsType[*BadReply](err); ok {
		q.Prompt += fmt.Sprintf("\n\nAn earlier reply could not be used: %v. Reply with the JSON alone.\n", bad.Cause)
		return Ask[T](ctx, m, q)
	}
	return answer, err
}

var errCutShort = errors.New("its JSON is cut short")

// find takes the last valid value, but never one quoted inside a sentence over
// one that starts a line. If there is none, the longest attempt explains why.
func find[T Answer](text string) (answer T, err error) {
	err = errors.New("it holds no JSON")
	longest := 0
	startedLine := false
	for s := range spans(text) {
		var value T
		spanErr := s.err
		if spanErr == nil {
			spanErr = json.Unmarshal([]byte(s.text), &value)
		}
		if spanErr == nil {
			spanErr = value.Validate()
		}
		switch {
		case errors.Is(spanErr, errCutShort) && s.startsLine:
			return value, spanErr // what came before it may have been a draft
		case spanErr == nil && (s.startsLine || !startedLine):
			answer = value
			err = nil
			startedLine = s.startsLine
		case err != nil && len(s.text) > longest:
			err = spanErr
			longest = len(s.text)
		}
	}
	return answer, err
}

// span is an outermost object or array, or as much of one as was well formed.
type span struct {
	text       string
	startsLine bool
	err        error
}

// spans yields the top-level JSON values in text, in one pass. It skips values nested in a
// broken one, so that a fragment is not taken for the answer.
func spans(text string) iter.Seq[span] {
	return func(yield func(span) bool) {
		for at := 0; ; {
			skip := strings.IndexAny(text[at:], "{[")
			if skip < 0 {
				return
			}
			at += skip
			var raw json.RawMessage
			err := json.NewDecoder(strings.NewReader(text[at:])).Decode(&raw)
			length := len(raw)
			if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
				length = max(1, int(syntax.Offset)-1)
			} else if err != nil {
				length = len(text) - at
				err = errCutShort
			}
			before := strings.TrimRight(text[:at], " \t")
			if !yield(span{text[at : at+length], before == "" || strings.HasSuffix(before, "\n"), err}) {
				return
			}
			at += length
		}
	}
}
