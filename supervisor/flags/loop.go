package flags

import (
	"cmp"
	"fmt"
	"slices"

	"conduit/internal/api"
	"conduit/internal/evidence"
)

const (
	// sameFailureLimit is how many runs, with edits between them, may fail in the same way.
	sameFailureLimit = 4
	// sameTestLimit is the same for one test that fails in different ways, which may be progress.
	sameTestLimit = 6
)

func loop(t evidence.Turn, steps []step) *api.TurnFlag {
	if len(t.Calls) == 0 {
		return nil
	}
	return cmp.Or(repeatedFailure(steps), repeatedEdit(steps))
}

// repeatedFailure finds a failure of this turn that rounds of edits have not changed, and
// that no later run has got past.
func repeatedFailure(steps []step) *api.TurnFlag {
	for i, s := range slices.Backward(steps) {
		if s.place == 0 || s.failure == nil || slices.ContainsFunc(steps[i+1:], s.checksSameAs) {
			continue
		}
		runs := failedRounds(steps[:i+1], func(f *failure) bool { return f.signature == s.failure.signature })
		if runs < sameFailureLimit {
			runs = failedRounds(steps[:i+1], func(f *failure) bool { return f.test != "" && f.test == s.failure.test })
			if runs < sameTestLimit {
				continue
			}
		}
		what := fmt.Sprintf("%s failed %d times with edits in between%s", cmp.Or(s.runner, "a command"), runs, s.failure.suffix())
		return &api.TurnFlag{
			Kind: api.FlagLoop, Text: what, Call: s.place,
			Message: "You seem to be going in circles: " + what + ". Stop editing, find the cause, and tell me what you have ruled out.",
		}
	}
	return nil
}

// checksSameAs reports whether another step has finished a run of the same runner or command.
func (s step) checksSameAs(other step) bool {
	if !other.Shell || !other.Finished && other.Result == "" {
		return false
	}
	return s.Text == other.Text || s.runner != "" && s.runner == other.runner
}

// failedRounds counts the runs that failed like the last step, each with an edit before the
// next, back to when its command last passed.
func failedRounds(steps []step, alike func(*failure) bool) int {
	last := steps[len(steps)-1]
	rounds := 0
	edited := true
	for _, s := range slices.Backward(steps) {
		if s.failure == nil && s.Text == last.Text {
			break
		}
		if s.failure != nil && edited && alike(s.failure) {
			rounds++
			edited = false
		}
		// What a run leaves in ignored files is no attempt at a fix.
		edited = edited || slices.ContainsFunc(s.Edits, func(f evidence.File) bool { return !f.Private || !s.Shell })
	}
	return rounds
}

// repeatedEdit finds an edit that was made, unmade and made again. A stash and its pop, a
// change of branch and a scratch file that comes and goes are not that.
func repeatedEdit(steps []step) *api.TurnFlag {
	type change struct{ path, before, after string }
	made := map[change]bool{}
	for _, s := range steps {
		if s.place == 0 || s.runs(branchCommand()) {
			continue
		}
		for _, f := range s.Edits {
			if f.Before == "" || f.After == "" || f.Before == f.After || f.Private && s.Shell {
				continue
			}
			if made[change{f.Path, f.Before, f.After}] && made[change{f.Path, f.After, f.Before}] {
				return &api.TurnFlag{
					Kind: api.FlagLoop, Text: "made, unmade and made again the same edit of " + f.Path, Call: s.place, Path: f.Path,
					Message: "You have changed " + f.Path + " back and forth. Stop editing, work out which version is right, and tell me why.",
				}
			}
			made[change{f.Path, f.Before, f.After}] = true
		}
	}
	return nil
}

var branchCommand = pattern(`^git (stash|switch|rebase|bisect|checkout [^.\s]+$)`)
