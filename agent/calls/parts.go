package calls

import (
	"path"
	"slices"

	"conduit/gate/rules"
)

// Parts are the parts of commands that have been decided on in this turn, so that one
// guard does not ask about what another has. The zero Parts has none.
type Parts struct{ list []part }

type part struct {
	rules.Call
	// callID is set if it counts until that tool call ends. With once, it counts for one run.
	callID string
	once   bool
}

// maxParts bounds what an agent with no prompts can pile up.
const maxParts = 1000

// AddCall takes the held parts of a tool call, which may run any number of times until it ends.
func (p *Parts) AddCall(callID string, matches []rules.Match) {
	for _, m := range matches {
		p.add(part{Call: m.Call, callID: callID})
	}
}

// AddOnce takes those of a command that was read from the screen, where no directory shows.
func (p *Parts) AddOnce(matches []rules.Match) {
	for _, m := range matches {
		m.Call.Dir = ""
		p.add(part{Call: m.Call, once: !slices.ContainsFunc(m.Call.Args, isOpenEnded)})
	}
}

func (p *Parts) add(next part) { p.list = append(p.list[max(0, len(p.list)-maxParts):], next) }

// EndCall drops the parts of a tool call.
func (p *Parts) EndCall(callID string) {
	p.list = slices.DeleteFunc(p.list, func(known part) bool { return known.callID == callID && !known.once })
}

// Take reports whether all the matches of a command that is about to run are among them.
func (p *Parts) Take(matches []rules.Match) bool {
	for _, m := range matches {
		if !slices.ContainsFunc(p.list, func(known part) bool { return covers(known.Call, m.Call) }) {
			return false
		}
	}
	for _, m := range matches {
		if i := slices.IndexFunc(p.list, func(known part) bool { return covers(known.Call, m.Call) }); i >= 0 && p.list[i].once {
			p.list = slices.Delete(p.list, i, i+1)
		}
	}
	return len(matches) > 0
}

// Shows reports whether all the matches of a command on the screen describe some of them.
func (p *Parts) Shows(matches []rules.Match) bool {
	return len(matches) > 0 && !slices.ContainsFunc(matches, func(m rules.Match) bool {
		m.Call.Dir = ""
		return !slices.ContainsFunc(p.list, func(known part) bool { return covers(m.Call, known.Call) })
	})
}

func isOpenEnded(w rules.Word) bool { return !w.Known || w.Glob }

// covers reports whether a call as it was written can become one as it runs.
func covers(written, running rules.Call) bool {
	switch {
	case len(written.Args) == 0 || len(running.Args) == 0:
		return written.Text == running.Text
	case written.Program() != running.Program():
		return false
	}
	return (written.Dir == "" || running.Dir == "" || written.Dir == running.Dir) && expandsTo(written.Args[1:], rules.Values(running.Args[1:]))
}

// expandsTo lets a variable become any words, and a pattern those that it matches.
func expandsTo(written []rules.Word, words []string) bool {
	// reached[n] means that the words so far can have become the first n.
	reached := make([]bool, len(words)+1)
	reached[0] = true
	for _, w := range written {
		next := make([]bool, len(reached))
		next[0] = reached[0] && !w.Known
		for i, word := range words {
			matched, _ := path.Match(w.Value, word) // a bad pattern stands for itself
			fits := w.Value == word || !w.Known || w.Glob && matched
			next[i+1] = fits && (reached[i] || isOpenEnded(w) && next[i]) || !w.Known && reached[i+1]
		}
		reached = next
	}
	return reached[len(words)]
}
