// Package preview works out what a command would destroy, without running any of it.
//
// It only reads: the disk, a few configuration files, and git with everything
// turned off that would run a program, write or reach the network. It stops when
// its context ends, says what it could not work out, and never shows a password.
package preview

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"conduit/gate/rules"
	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/workspace/history"
)

const (
	maxLines = 6
	// maxNamed is how many files or commits a line gives as examples.
	maxNamed = 3
)

// Damage is what a command would destroy.
type Damage struct {
	// Text is a few lines for the person who decides.
	Text string
	// Plan is the part that can be saved.
	Plan history.Plan
}

// survey gathers the damage of one command, call by call.
type survey struct {
	ctx     context.Context
	command string
	at      rules.Place
	env     api.Env
	// earlier are the calls that run before the one in hand.
	earlier []rules.Call

	lines []string
	plan  history.Plan
	// planned is each path's place in plan.Files.
	planned map[string]int
	// deletes is set once a call deletes files, even if it finds none.
	deletes bool
	deleted []history.File
}

var (
	errUnknownTool = errors.New("only local deletes and git discards are saved")
	errTooMany     = errors.New("counting stopped at the limit")
)

// Of surveys a shell command that would run at a place, in an environment.
func Of(ctx context.Context, command string, at rules.Place, env []string) Damage {
	s := &survey{ctx: ctx, command: command, at: at, env: env, planned: map[string]int{}}
	calls, err := rules.Calls(command, at)
	if err != nil {
		s.unknown(errors.New("the command could not be read to its end"))
	}
	held := rules.Judge(command, at).Matches
	for i, call := range calls {
		s.earlier = calls[:i]
		isHeld := slices.ContainsFunc(held, func(m rules.Match) bool { return slices.Equal(m.Call.Args, call.Args) })
		s.consider(call, isHeld || len(held) == 0 && len(calls) == 1) // a policy may hold any command
	}
	if slices.ContainsFunc(held, func(m rules.Match) bool { return len(m.Call.Args) == 0 }) && err == nil {
		s.gap(errUnknownTool.Error())
	}
	if len(s.lines) == 0 && !s.deletes && len(s.plan.Gaps) == 0 {
		s.gap(errUnknownTool.Error())
	}
	if s.deletes {
		s.lines = append(s.describeDeletes(), s.lines...)
	}
	if len(s.lines) > maxLines {
		s.lines = append(s.lines[:maxLines-1], fmt.Sprintf("Partial: %d more lines are left out", len(s.lines)-maxLines+1))
	}
	for i, line := range s.lines {
		s.lines[i] = textfmt.VisibleLine(line)
	}
	return Damage{Text: strings.Join(s.lines, "\n"), Plan: s.plan}
}

// consider takes in a call. One that no rule holds counts as well, since the
// approval lets it run too, but only if it is understood to destroy something.
func (s *survey) consider(call rules.Call, held bool) {
	found := len(s.plan.Files) + len(s.plan.History)
	switch err := s.dispatch(call, held); {
	case err == nil:
	case errors.Is(err, errTooMany):
		s.say("Partial: counting stopped at %s files", textfmt.Thousands(history.MaxFiles))
	case s.ctx.Err() != nil:
		s.plan.Unfinished = true
		s.say("Partial: there was no time to look at everything")
	case !errors.Is(err, errUnknownTool):
		s.unknown(err)
	case held:
		s.say("Unknown: Conduit cannot work out what this %s would change", clip(call.Program()))
		s.gap(err.Error())
	}
	if len(s.plan.Files)+len(s.plan.History) > found || held && s.deletes {
		s.noteEarlierChanges()
	}
}

func (s *survey) dispatch(call rules.Call, held bool) error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	program := call.Program()
	switch {
	case call.Remote && held:
		return errors.New("it runs on another machine or in a container")
	case call.Remote:
		return nil
	case isRemover(program):
		return s.rm(call)
	}
	switch program {
	case "find":
		return s.find(call)
	case "git":
		return s.git(call)
	case "kubectl", "oc", "helm":
		return s.aimed(call, held, "a cluster", s.cluster)
	}
	if client, ok := databaseClients[program]; ok {
		return s.aimed(call, held, "a database", func(call rules.Call) (string, error) { return s.database(call, client) })
	}
	return errUnknownTool
}

// aimed names the target of a call whose damage cannot be counted or saved.
func (s *survey) aimed(call rules.Call, held bool, what string, target func(rules.Call) (string, error)) error {
	if !held {
		return nil
	}
	line, err := target(call)
	if err != nil {
		line = "Unknown: " + err.Error()
	}
	s.say("%s", line)
	s.gap("changes to " + what + " are not saved")
	return nil
}

// noteEarlierChanges owns up to earlier calls that change what a later one finds.
func (s *survey) noteEarlierChanges() {
	for _, name := range []string{
		"mv", "ln", "rsync", "shopt",
		"git add", "git mv", "git pull", "git fetch", "git merge", "git rebase", "git switch", "git pop", "git apply",
	} {
		if s.ranEarlier(name) {
			s.say("Partial: counted before the %s in this command has run", name)
			s.gap("not what " + name + " changes first")
		}
	}
}

// ranEarlier looks for a program, or for a program with a word among its arguments.
func (s *survey) ranEarlier(name string) bool {
	program, word, _ := strings.Cut(name, " ")
	return slices.ContainsFunc(s.earlier, func(c rules.Call) bool {
		return c.Program() == program && (word == "" || slices.Contains(rules.Values(c.Args), word))
	})
}

func (s *survey) say(format string, args ...any) {
	if line := fmt.Sprintf(format, args...); !slices.Contains(s.lines, line) {
		s.lines = append(s.lines, line)
	}
}

func (s *survey) gap(why string) {
	if !slices.Contains(s.plan.Gaps, why) && len(s.plan.Gaps) < maxNamed {
		s.plan.Gaps = append(s.plan.Gaps, why)
	}
}

func (s *survey) unknown(why error) {
	s.say("Unknown: %v", why)
	s.gap(why.Error())
}

// getenv returns a variable as the call would see it, if that can be known.
func (s *survey) getenv(call rules.Call, name string) (string, error) {
	for _, word := range slices.Backward(call.Env) {
		if value, ok := strings.CutPrefix(word.Value, name+"="); ok && word.Known {
			return value, nil
		}
	}
	if strings.Contains(s.command, name+"=") || s.ranEarlier("source") || s.ranEarlier(".") {
		return "", fmt.Errorf("the command may set $%s as it runs", name)
	}
	return s.env.Get(name), nil
}

// examples lists the first few names.
func examples(names []string) string {
	clipped := slices.Clone(names)
	for i, name := range names[:min(len(names), maxNamed)] {
		clipped[i] = clip(name)
	}
	return textfmt.Some(clipped, maxNamed)
}

// clip shortens a name in the middle, since both its ends tell.
func clip(text string) string {
	const maxRunes = 80
	if runes := []rune(text); len(runes) > maxRunes {
		return string(runes[:maxRunes/2]) + "…" + string(runes[len(runes)-maxRunes/2:])
	}
	return text
}
