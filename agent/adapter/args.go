package adapter

import (
	"slices"
	"strings"
)

// Syntax is as much of a CLI's command line as it takes to find a prompt in it. A flag
// that is not listed is taken to have one value.
type Syntax struct {
	// switches have no value, and lists have every argument up to the next flag.
	switches, lists []string
	// prompts have a prompt, or a part of one, as their value.
	prompts []string
	// resumes name an earlier conversation, as flags or as a subcommand.
	resumes []string
	// oneShots run the prompt and exit, so that there is no session to resume.
	oneShots []string
	// permissions say how much it may do without asking.
	permissions []string
	// bareIsPrompt means that an argument with no flag is a prompt.
	bareIsPrompt bool
}

// WithoutPrompt returns the arguments that are no prompt.
func (s Syntax) WithoutPrompt(args []string) (rest []string) {
	for len(args) > 0 {
		n := s.span(args)
		name, _, _ := strings.Cut(args[0], "=")
		bare := !isFlag(name) && !slices.Contains(s.resumes, name) || name == "--"
		if !slices.Contains(s.prompts, name) && (!bare || !s.bareIsPrompt) {
			rest = append(rest, args[:n]...)
		}
		args = args[n:]
	}
	return rest
}

// span counts the first argument and its values.
func (s Syntax) span(args []string) int {
	first := args[0]
	values := slices.IndexFunc(args[1:], isFlag)
	if values < 0 {
		values = len(args) - 1
	}
	switch {
	case first == "--":
		return len(args)
	case slices.Contains(s.switches, first), strings.Contains(first, "="), !isFlag(first) && !slices.Contains(s.resumes, first):
		return 1
	case slices.Contains(s.lists, first):
		return 1 + values
	}
	return 1 + min(values, 1)
}

func isFlag(arg string) bool { return strings.HasPrefix(arg, "-") }

// HasPrompt reports whether the arguments start a turn.
func (s Syntax) HasPrompt(args []string) bool { return len(s.WithoutPrompt(args)) < len(args) }

// OnlyResumes reports whether the arguments open an earlier conversation, and start no turn.
func (s Syntax) OnlyResumes(args []string) bool { return hasAny(args, s.resumes) && !s.HasPrompt(args) }

func hasAny(args, names []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(names, name)
	})
}

// RunsOnce reports whether the arguments run a prompt and exit.
func (s Syntax) RunsOnce(args []string) bool { return hasAny(args, s.oneShots) }
