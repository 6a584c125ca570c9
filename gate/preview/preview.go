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
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"conduit/gate/rules"
	"conduit/internal/api"
	"conduit/internal/textfmt"
)

const (
	maxLines = 6
	maxFiles = 200_000
	// maxNamed is how many files or commits a line gives as examples.
	maxNamed = 3
)

// survey gathers the damage of one command, call by call.
type survey struct {
	ctx     context.Context
	command string
	at      rules.Place
	env     api.Env
	// earlier are the calls that run before the one in hand, and rearranging those of them
	// whose effects are not counted.
	earlier, rearranging []rules.Call

	Damage
	lines []string
	// listed is each path's place in Files.
	listed map[string]int
	// deletes is set once a call deletes files, even if it finds none.
	deletes bool
}

var (
	errUnknownTool = errors.New("only local files and git work are saved")
	errTooMany     = errors.New("counting stopped at the limit")
)

// Of surveys a shell command that would run at a place, in an environment.
func Of(ctx context.Context, command string, at rules.Place, env []string) Damage {
	s := &survey{ctx: ctx, command: command, at: at, env: env, listed: map[string]int{}}
	calls, err := rules.Calls(command, at)
	if err != nil {
		s.unknown(errors.New("the command could not be read to its end"))
	}
	held := rules.Judge(command, at).Matches
	for i, call := range calls {
		s.earlier = calls[:i]
		var rule string
		if i := slices.IndexFunc(held, func(m rules.Match) bool { return slices.Equal(m.Call.Args, call.Args) }); i >= 0 {
			rule = held[i].Rule
		} else if len(held) == 0 && !call.OnlyReads() {
			rule = policyRule
		}
		for _, call := range s.whereItMayRun(call) {
			s.add(call, rule)
		}
	}
	if slices.ContainsFunc(held, func(m rules.Match) bool { return len(m.Call.Args) == 0 }) && err == nil {
		s.gap(errUnknownTool.Error())
	}
	if len(s.lines) == 0 && !s.deletes && len(s.Gaps) == 0 {
		s.gap(errUnknownTool.Error())
	}
	if s.deletes {
		s.lines = append(s.describeDeletes(), s.lines...)
	}
	s.Text = joinLines(s.lines)
	s.addNamedFiles()
	s.DeletesHistory = slices.ContainsFunc(at.Protected, func(dir string) bool {
		path, _ := locate(filepath.Join(dir, "history"))
		_, goes := s.listed[filepath.Dir(path)]
		return goes
	})
	return s.Damage
}

// policyRule stands for a rule of the person's, which may hold any command.
const policyRule = "policy"

func joinLines(lines []string) string {
	if len(lines) > maxLines {
		lines = append(lines[:maxLines-1], fmt.Sprintf("Partial: %d more lines are left out", len(lines)-maxLines+1))
	}
	for i, line := range lines {
		lines[i] = textfmt.VisibleLine(line)
	}
	return strings.Join(lines, "\n")
}

// whereItMayRun adds the call as it would run if a cd before it failed, if that may.
func (s *survey) whereItMayRun(call rules.Call) []rules.Call {
	dir, info := locate(call.Dir + "/")
	_, deleted := s.listed[dir]
	if call.DirIfCdFails == "" || call.Dir == "" || call.OnlyReads() || info != nil && !deleted && unix.Access(dir, unix.X_OK) == nil {
		return []rules.Call{call}
	}
	s.doubt("the cd to %s may fail, and the rest then runs in %s", clip(s.short(call.Dir)), clip(call.DirIfCdFails))
	elsewhere := call
	elsewhere.Dir = call.DirIfCdFails
	return []rules.Call{call, elsewhere}
}

// add takes in a call, and the rule that holds it if any. One that no rule holds counts
// as well, since the approval lets it run too, but only if it is understood to destroy something.
func (s *survey) add(call rules.Call, rule string) {
	err := s.dispatch(call, rule != "")
	switch {
	case err == nil:
	case errors.Is(err, errTooMany):
		s.Unfinished = true
		s.say("Partial: counting stopped at %s files", textfmt.Thousands(maxFiles))
	case s.ctx.Err() != nil:
		s.Unfinished = true
		s.say("Partial: there was no time to look at everything")
	case !errors.Is(err, errUnknownTool):
		s.unknown(err)
	case rule == "":
	case rule == policyRule, strings.HasPrefix(rule, "filesystem."), strings.HasPrefix(rule, "git."):
		s.unknown(fmt.Errorf("what this %s would change cannot be worked out", clip(call.Program())))
	default:
		s.say("Unknown: Conduit cannot work out what this %s would change", clip(call.Program()))
		s.gap(err.Error())
	}
	if err != nil && !call.OnlyReads() {
		s.rearranging = append(s.rearranging, call)
	}
}

func (s *survey) dispatch(call rules.Call, held bool) error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	program := call.Program()
	switch {
	case call.Remote && held:
		s.say("Unknown: it runs on another machine or in a container")
		s.gap("what is on another machine is not saved")
		return nil
	case call.Remote:
		return nil
	case call.Guessed && held:
		return fmt.Errorf("it is not known where and how %s runs this %s", clip(filepath.Base(call.Via[0][0].Value)), clip(program))
	case isRemover(program):
		return s.rm(call)
	}
	switch program {
	case "find":
		return s.find(call)
	case "git":
		return s.git(call)
	case "gh":
		if a := parse(rules.Values(call.Args[1:]), ghValued); first(a, "pr") && a.has("--admin") {
			return s.aimed(call, held, "a hosted repository", describeMerge)
		}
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

// What earlier calls in the same command change of what a later one finds.
var (
	movesFiles   = []string{"mv", "ln", "rsync", "mount", "shopt", "git mv", "git pop", "git apply", "git checkout", "git switch", "git pull", "git merge", "git rebase"}
	changesIndex = append([]string{"git add", "git rm", "git reset", "git restore", "git stash", "git commit", "git fetch", "git config"}, movesFiles...)
	movesRefs    = []string{"git commit", "git merge", "git rebase", "git cherry-pick", "git am", "git reset", "git pull", "git branch", "git stash"}
)

// doubtAfter owns up to those earlier calls that are among some names.
func (s *survey) doubtAfter(names []string) {
	for _, name := range names {
		if isAmong(s.rearranging, name) {
			s.doubt("counted before the %s in this command has run", name)
		}
	}
	s.Provisional = s.Provisional || len(s.rearranging) > 0
}

func (s *survey) ranEarlier(name string) bool { return isAmong(s.earlier, name) }

// isAmong looks for a program, or for a program with a word among its arguments.
func isAmong(calls []rules.Call, name string) bool {
	program, word, _ := strings.Cut(name, " ")
	return slices.ContainsFunc(calls, func(c rules.Call) bool {
		return c.Program() == program && (word == "" || slices.Contains(rules.Values(c.Args), word))
	})
}

func (s *survey) say(format string, args ...any) {
	if line := fmt.Sprintf(format, args...); !slices.Contains(s.lines, line) {
		s.lines = append(s.lines, line)
	}
}

func (s *survey) gap(why string) {
	if !slices.Contains(s.Gaps, why) && len(s.Gaps) < maxNamed {
		s.Gaps = append(s.Gaps, why)
	}
}

// unknown notes local damage that cannot be listed.
func (s *survey) unknown(why error) {
	s.say("Unknown: %v", why)
	s.Unlisted = true
}

func (s *survey) doubt(format string, args ...any) {
	s.say("Unsure: "+format, args...)
	s.Unsure = true
}

// getenv returns a variable as the call would see it, if that can be known.
func (s *survey) getenv(call rules.Call, name string) (string, error) {
	for _, word := range slices.Backward(call.Env) {
		if value, ok := strings.CutPrefix(word.Value, name+"="); ok && word.Known {
			return value, nil
		}
	}
	if s.maySet(call, name) || s.ranEarlier("source") || s.ranEarlier(".") {
		return "", fmt.Errorf("the command may set $%s as it runs", name)
	}
	return s.env.Get(name), nil
}

// maySet reports whether the command, or a package script that leads to the call, assigns a variable.
func (s *survey) maySet(call rules.Call, name string) bool {
	for script := call.Script; script != nil; script = script.Caller {
		if strings.Contains(script.Source, name+"=") {
			return true
		}
	}
	return strings.Contains(s.command, name+"=")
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
