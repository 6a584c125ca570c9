// Package router turns a transcript into a reply, for the simple path of voice.
//
// It can tell, read out and reject, and it passes anything else to the Keeper, who
// can only propose. It has no approve action, and is given no means to one.
package router

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"conduit/gate"
	"conduit/internal/api"
	"conduit/internal/textfmt"
)

// maxListed is how many gates or agents a listener is told of at once.
const maxListed = 5

// Router is all that a transcript can reach.
type Router struct {
	Agents func() []api.Agent
	Gates  func() []api.Gate
	Reject func(ctx context.Context, id, reason string) error
	Ask    func(ctx context.Context, question string) (string, error)

	// lastReadID is the ID of the gate that was last read out.
	lastReadID string
}

// Route returns what to say. Asked says that it is the Keeper's own reply.
func (r *Router) Route(ctx context.Context, transcript string) (reply string, asked bool, err error) {
	words := slices.DeleteFunc(gate.Words(transcript), func(w string) bool { return w == "please" || w == "okay" || w == "ok" })
	switch phrase := strings.Join(words, " "); {
	case phrase == "":
		return "I am listening.", false, nil
	case slices.Contains([]string{"status", "whats the status", "what is the status"}, phrase):
		return r.status(), false, nil
	case slices.Contains([]string{"what needs me", "who needs me", "whats waiting", "what is waiting", "list the gates"}, phrase):
		return Waiting(r.Gates()), false, nil
	case words[0] == "read" && namesGate(words[1:]):
		return r.onGate(words, r.read), false, nil
	case words[0] == "reject":
		return r.reject(ctx, words), false, nil
	case phrase == "yes" || slices.Contains(words, "approve"):
		return "I cannot take an approval on this voice path. Use the gate's dialog, or the command line.", false, nil
	}
	reply, err = r.Ask(ctx, transcript)
	return reply, true, err
}

// namesGate reports whether words do no more than point at a gate.
func namesGate(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool {
		_, isNumber := gate.SpokenNumber(word)
		return !isNumber && !slices.Contains([]string{"it", "that", "this", "the", "gate", "command", "number", "out", "me", "again"}, word)
	})
}

func (r *Router) status() string {
	agents := r.Agents()
	lines := listFirst(agents, func(a api.Agent) string { return fmt.Sprintf("%s is %s.", a.Name, a.State) })
	return strings.Join(slices.Concat([]string{textfmt.Count(len(agents), "agent") + "."}, lines, []string{Waiting(r.Gates())}), " ")
}

// Waiting says which gates wait, and none of their text.
func Waiting(gates []api.Gate) string {
	lines := listFirst(gates, func(g api.Gate) string {
		return fmt.Sprintf("Gate %s is waiting, for %s.", g.ID, cmp.Or(g.Agent, g.Project, "a proposal"))
	})
	return cmp.Or(strings.Join(lines, " "), "Nothing needs you.")
}

func listFirst[T any](items []T, line func(T) string) (lines []string) {
	for i, item := range items {
		if i == maxListed {
			return append(lines, fmt.Sprintf("And %d more.", len(items)-i))
		}
		lines = append(lines, line(item))
	}
	return lines
}

// onGate acts on the gate that words number, or else the last one read out, or else
// the only one. It never guesses between several.
func (r *Router) onGate(words []string, act func(api.Gate) string) string {
	open := r.Gates()
	id := ""
	for i, word := range words[1:] {
		if number, ok := gate.SpokenNumber(word); ok && words[i] != "this" && words[i] != "that" {
			if id != "" {
				return "Say one gate's number."
			}
			id = number
		}
	}
	at := slices.IndexFunc(open, func(g api.Gate) bool { return g.ID == cmp.Or(id, r.lastReadID) })
	switch {
	case at >= 0:
		return act(open[at])
	case id != "":
		return "There is no open gate " + id + "."
	case len(open) == 1:
		return act(open[0])
	case len(open) > 1:
		return "Say which gate. " + Waiting(open)
	}
	return Waiting(open)
}

func (r *Router) read(g api.Gate) string {
	r.lastReadID = g.ID
	script, err := gate.Script(g)
	if err != nil {
		return err.Error()
	}
	return Introduce(g) + script
}

// Introduce says whose a gate is and what is at stake, to come before its script.
func Introduce(g api.Gate) string {
	whose := g.Agent
	if g.Project != "" {
		whose = strings.TrimPrefix(whose+", in "+g.Project, ", ")
	}
	var b strings.Builder
	for _, part := range []string{whose, g.Reason, g.Preview} {
		part, _, _ = strings.Cut(part, "\n")
		if part != "" {
			fmt.Fprintf(&b, "%.200s. ", strings.TrimRight(textfmt.Visible(part), ". "))
		}
	}
	return b.String()
}

// reject takes what follows the gate's name for the reason.
func (r *Router) reject(ctx context.Context, words []string) string {
	end := 1 + nameLength(words[1:])
	return r.onGate(words[:end], func(g api.Gate) string {
		if err := r.Reject(ctx, g.ID, strings.Join(words[end:], " ")); err != nil {
			return err.Error()
		}
		return "Gate " + g.ID + " is rejected."
	})
}

// nameLength is how many of the first words point at a gate. A name is complete after
// "it" or its number, so the "one" of "reject it, one test fails" is not a gate.
func nameLength(words []string) int {
	numbered := false
	for i, word := range words {
		_, isNumber := gate.SpokenNumber(word)
		switch {
		case !namesGate(words[i : i+1]), numbered && !isNumber:
			return i
		case word == "it":
			return i + 1
		}
		numbered = isNumber
	}
	return len(words)
}
