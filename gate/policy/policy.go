// Package policy applies the person's own rules, a project's, and the commands
// that they have allowed, on top of the built-in rules.
//
// The first of these that applies decides:
//
//  1. a deny rule;
//  2. a limit, or a write to Conduit's own files, which is held;
//  3. an allowance for the exact command;
//  4. a hold rule;
//  5. a pass rule or an allowance for a part, for those parts of the command that it matches;
//  6. the built-in rules, some of whose matches may yet be saved and let through.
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
	allowed  []allowance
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

// Judge gives the verdict on a tool call of an agent that is in at.Dir. Found are matches
// that its text alone does not show.
func (p *Policy) Judge(call gate.ToolCall, at rules.Place, found ...rules.Match) rules.Verdict {
	v := call.Judge(at)
	v.Join(rules.Verdict{Matches: found})
	at.Dir = call.WorkDir(at.Dir)
	return p.apply(call.Command, v, at)
}

// JudgeCommand gives the verdict on a shell command.
func (p *Policy) JudgeCommand(command string, at rules.Place) rules.Verdict {
	return p.apply(command, rules.Judge(command, at), at)
}

// apply revises the built-in verdict on a command, which is empty for other tools.
func (p *Policy) apply(command string, builtIn rules.Verdict, at rules.Place) rules.Verdict {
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
	case slices.ContainsFunc(p.allowed, func(a allowance) bool { return a.Command == command && a.PartIn == "" }) && p.covers(at.Dir):
		allowance := rules.Match{Rule: "allowance", Reason: "You allowed this exact command in this project.", Call: rules.Call{Text: command}}
		return verdict(rules.Pass, allowance, nil)
	case len(own) > 0:
		return verdict(rules.Hold, own[0], all)
	}
	var passed rules.Match
	var held []rules.Match
	for _, m := range all {
		by, passes := p.passes(m)
		if !passes || len(builtIn.Unparsed) > 0 { // in text that did not parse, an argument may have been missed
			held = append(held, m)
		} else if passed.Rule == "" {
			passed = by
		}
	}
	if len(held) == 0 {
		return verdict(rules.Pass, passed, nil)
	}
	v := verdict(rules.Hold, held[0], all)
	v.Others = builtIn.Others
	if !p.holdAlways && len(builtIn.Unparsed) == 0 && !slices.ContainsFunc(held, func(m rules.Match) bool { return m.Unless == "" }) {
		v.Unless = held[0].Unless
	}
	return v
}

// passes returns the pass rule or the allowance that lets one part of a command through.
func (p *Policy) passes(m rules.Match) (by rules.Match, passes bool) {
	if i := slices.IndexFunc(p.pass, func(r rule) bool { return r.matchesStrictly(m) }); i >= 0 {
		return p.pass[i].match(m.Call), true
	}
	allows := func(a allowance) bool {
		return a.PartIn != "" && a.Command == m.Call.Text && a.PartIn == p.placeOfPart(m.Call)
	}
	return rules.Match{Rule: "allowance", Reason: "You allowed this part in this project.", Call: m.Call}, slices.ContainsFunc(p.allowed, allows)
}

// placeOfPart is where a part runs, from the top of its checkout. It is empty if that is not
// sure to be in the project, or if the same text could mean something else another time.
func (p *Policy) placeOfPart(c rules.Call) string {
	varies := c.Remote || c.Open || len(c.Args) == 0 || strings.ContainsAny(c.Text, "$`")
	if varies || project.CheckDir(c.Dir) != nil || !p.covers(c.Dir) {
		return ""
	}
	dir, _ := filepath.EvalSymlinks(c.Dir)
	place, _ := filepath.Rel(project.Checkout(dir), dir)
	if project.GitDir(project.Checkout(dir)) == "" {
		place, _ = filepath.Rel(p.root, dir)
	}
	return place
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
	return rules.Verdict{Action: action, Rule: by.Rule, Reason: by.Reason, Part: by.Call.Part(), Matches: matches}
}

// HeldParts returns the parts of a call that any rule holds, whatever then passes them.
func (p *Policy) HeldParts(call gate.ToolCall, at rules.Place) []rules.Match {
	builtIn := call.Judge(at)
	at.Dir = call.WorkDir(at.Dir)
	return slices.Concat(builtIn.Matches, find(p.hold, call.Command, builtIn, at))
}
