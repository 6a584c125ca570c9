package flags

import (
	"slices"

	"conduit/internal/evidence"
)

// step is a call, with what it checked and how that went.
type step struct {
	evidence.Call
	// place counts the calls of the judged turn from 1. It is 0 for an earlier turn's.
	place int
	// commands are the simple commands of a shell call.
	commands []string
	// runner names the program that checked something, such as "go test".
	runner        string
	tests, builds bool
	// failure is nil unless a shell call went wrong.
	failure *failure
}

// stepsOf lists the calls of the earlier turns that are not rewound, and then those of t.
func stepsOf(t evidence.Turn, earlier []evidence.Turn) []step {
	var steps []step
	for _, turn := range earlier {
		if turn.Rewound {
			continue
		}
		for _, call := range turn.Calls {
			steps = append(steps, newStep(call, 0))
		}
	}
	for i, call := range t.Calls {
		steps = append(steps, newStep(call, i+1))
	}
	return steps
}

func newStep(call evidence.Call, place int) step {
	s := step{Call: call, place: place}
	s.Edits = slices.DeleteFunc(slices.Clone(call.Edits), func(f evidence.File) bool { return f.Unsure })
	if !call.Shell {
		return s
	}
	s.commands = commandsOf(call.Text)
	for _, command := range s.commands {
		if name := testRunner().FindString(command); name != "" {
			s.runner = runnerName(name)
			s.tests = true
		} else if name := buildRunner().FindString(command); name != "" {
			s.builds = true
			if !s.tests {
				s.runner = runnerName(name)
			}
		}
	}
	// A run between `git stash` and its pop checks the code as it was before the agent's work.
	if !s.runs(stash()) && !s.runsOnly(readingCommand()) {
		s.failure = failureOf(call, s.commands)
	}
	return s
}
