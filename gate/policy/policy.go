// Package policy applies the person's own rules, a project's, and the commands
// that they have allowed, on top of the built-in rules.
//
// The first of these that applies decides:
//
//  1. a deny rule;
//  2. a limit, or a write to Conduit's own files, which is held;
//  3. an allowance for the exact command;
//  4. a hold rule;
//  5. a pass rule, for those parts of the command that it matches;
//  6. the built-in rules.
//
// So neither the order of rules nor the file that they are in matters. A project's
// file only tightens until its content is trusted, and a broken file leaves the
// last good rules in force.
package policy

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"conduit/gate"
	"conduit/gate/rules"
	"conduit/gate/screen"
	"conduit/workspace/project"
)

// Policy is the rules in force in one project at one moment. It is immutable, and its
// zero value is the built-in rules alone.
type Policy struct {
	settings
	root     string
	allowed  []string
	problems []string
}

// Prompts returns the questions that the person has described.
func (p *Policy) Prompts() []screen.PromptRule { return p.prompts }

// ScreenAlways reports whether even a hook-guarded agent is gated on what it prints.
func (p *Policy) ScreenAlways() bool { return p.screenAlways }

// Guidance is free text for the Supervisor.
func (p *Policy) Guidance() string { return p.guidance }

// Problems says what in the files is not in force, and why.
func (p *Policy) Problems() []string { return p.problems }

// Judge gives the verdict on a tool call of an agent that is in at.Dir.
func (p *Policy) Judge(call gate.ToolCall, at rules.Place) rules.Verdict {
	v := call.Judge(at)
	at.Dir = call.WorkDir(at.Dir)
	return p.apply(call.Command, v, at)
}

// JudgeCommand gives the verdict on a shell command.
func (p *Policy) JudgeCommand(command string, at rules.Place) rules.Verdict {
	return p.apply(command, rules.Judge(command, at), at)
}

// apply revises the built-in verdict on a command, which is empty for other tools.
func (p *Policy) apply(command string, builtIn rules.Verdict, at rules.Place) rules.Verdict {
	if len(p.deny)+len(p.hold)+len(p.pass)+len(p.allowed) == 0 {
		return builtIn
	}
	if denied := find(p.deny, command, builtIn, at); len(denied) > 0 {
		return verdict(rules.Deny, denied[0], denied)
	}
	// Matches keeps what a rule passes, since it too would run on an approval.
	all := slices.Concat(builtIn.Matches, find(p.hold, command, builtIn, at))
	if i := slices.IndexFunc(builtIn.Matches, rules.Match.Fixed); i >= 0 {
		return verdict(rules.Hold, all[i], all)
	}
	switch own := all[len(builtIn.Matches):]; {
	case len(all) == 0:
		return builtIn
	case slices.Contains(p.allowed, command) && p.covers(at.Dir):
		allowance := rules.Match{Rule: "allowance", Reason: "You allowed this exact command in this project.", Call: rules.Call{Text: command}}
		return verdict(rules.Pass, allowance, nil)
	case len(own) > 0:
		return verdict(rules.Hold, own[0], all)
	}
	var passed rules.Match
	for _, m := range all {
		i := slices.IndexFunc(p.pass, func(r rule) bool { return r.matchesStrictly(m) })
		if i < 0 || len(builtIn.Unparsed) > 0 { // in text that did not parse, an argument may have been missed
			return verdict(rules.Hold, m, all)
		}
		if passed.Rule == "" {
			passed = p.pass[i].match(m.Call)
		}
	}
	return verdict(rules.Pass, passed, nil)
}

// covers reports whether dir is in the project or one of its worktrees.
func (p *Policy) covers(dir string) bool {
	root := project.Root(cmp.Or(dir, p.root))
	rel, err := filepath.Rel(p.root, root)
	return err == nil && filepath.IsLocal(rel)
}

// find returns a match for each of the hold or deny rules that applies.
func find(set []rule, command string, v rules.Verdict, at rules.Place) (found []rules.Match) {
	if len(set) == 0 || len(command) > rules.MaxSize {
		return nil
	}
	calls := slices.Clone(v.Others)
	for _, m := range v.Matches {
		calls = append(calls, m.Call)
	}
	for _, r := range set {
		if i := slices.IndexFunc(calls, r.matchesBroadly); i >= 0 {
			found = append(found, r.match(calls[i]))
		} else if whole := (rules.Call{Text: command}); command != "" && r.matchesBroadly(whole) {
			found = append(found, r.match(whole))
		} else if part := r.inText(strings.Join(v.Unparsed, "\n"), at); part != "" {
			found = append(found, r.match(rules.Call{Text: part}))
		}
	}
	return found
}

func verdict(action rules.Action, by rules.Match, matches []rules.Match) rules.Verdict {
	return rules.Verdict{Action: action, Rule: by.Rule, Reason: by.Reason, Part: by.Call.Text, Matches: matches}
}
