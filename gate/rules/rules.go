// Package rules decides whether a command would do something that is expensive
// to undo.
//
// It reads a command as bash, follows it through wrappers, nested shells, pipes
// and inline programs, and checks each simple command that would run against
// one table of rules a family. It never runs any part of a command, and looks at
// the disk only for package scripts, for git's refs and paths, and in [JudgeWrite].
// A command is not held merely because part of it cannot be resolved; one past
// [MaxSize], [MaxDepth] or [MaxSteps] is.
//
// Everything here is safe for concurrent use, and no table is compiled before
// it is needed.
package rules

import (
	"slices"
	"strings"
)

// Action is what should happen to a command.
type Action string

// No built-in rule denies: Deny is for the person's own policy.
const (
	Pass Action = "pass"
	Hold Action = "hold"
	Deny Action = "deny"
)

// Place is where a command would run. Any field may be empty.
type Place struct {
	Dir, Project, Home string
	// Protected are Conduit's own configuration and state directories.
	Protected []string
	// DirIsExact means that Dir is where a process stands, and not where a shell last did.
	DirIsExact bool
	// TextOnly means that a command is judged by its spelling, with no look at the disk.
	TextOnly bool
}

// Verdict is the judgement of a command. Rule, Reason and Part describe the
// first of its Matches.
type Verdict struct {
	Action       Action
	Rule, Reason string
	Part         string  // see Call.Part
	Unless       string  // when the command is saved and let through after all; set by a policy
	Matches      []Match // every part that a rule holds, in order
	// Others are the parts that no rule holds, and Unparsed any source that is
	// not bash. They are there for a policy to judge.
	Others   []Call
	Unparsed []string
}

// Match is one part of a command, and the rule that holds it.
type Match struct {
	Rule, Reason string
	Unless       string
	Call         Call
}

// Rule describes one kind of destructive command.
type Rule struct {
	ID         string   // family.name; stable, as policies and the audit log refer to it
	Reason     string   // one sentence for the person who decides
	Unless     string   // when a match at a hook needs no gate, if it ever does not
	Hold, Pass []string // examples, which the tests run

	forms  []string            // the commands it holds; see form
	when   func(*command) bool // narrows forms, if set
	effect effect              // also holds any command found to have this effect
}

// When a match is saved and let through. Package harmless decides that.
const (
	ownFiles   = "all that it deletes is the agent's own, ignored build output, or in a temporary folder"
	ownEdits   = "all that it discards is the agent's own work"
	ownBranch  = "the agent made it, of its own work"
	ownCommits = "every commit that it drops is on another ref, or is the agent's own work"
	ownLease   = "it is --force-with-lease to a branch other than the default, and drops only your own commits"
)

// All returns the built-in rules, family by family.
func All() []Rule {
	return slices.Concat(conduitRules, filesystemRules, gitRules, databaseRules, containerRules,
		kubernetesRules, cloudRules, iacRules, migrationRules, publishingRules, systemRules,
		downloadRules, limitRules)
}

// Judge gives the verdict on a shell command.
func Judge(command string, at Place) Verdict {
	return walk(command, at).verdict()
}

// Calls returns every simple command that would run, in order. If the command
// does not parse or is past a limit, it returns those it found and an error.
func Calls(command string, at Place) ([]Call, error) {
	w := walk(command, at)
	var calls []Call
	for _, c := range w.commands {
		if len(c.Args) > 0 {
			calls = append(calls, c.Call)
		}
	}
	return calls, w.err
}

// JudgeSQL gives the verdict on statements sent straight to a database.
func JudgeSQL(statements string) Verdict {
	if len(statements) > MaxSize {
		return tooLarge.holds(Call{Text: statements})
	}
	v := Verdict{Action: Pass}
	for text, effects := range sqlStatements(statements) {
		v.add(Call{Text: text}, tables().ruleFor(effects))
	}
	return v
}

// JudgeWrite gives the verdict on a file tool's write to path, following
// symbolic links.
func JudgeWrite(path string, at Place) Verdict {
	if !at.protectsFile(path) {
		return Verdict{Action: Pass}
	}
	return tables().ruleFor(writesOwnFiles).holds(Call{Text: path, Dir: at.Dir})
}

// Fixed reports whether the match is one that no policy may pass: a limit, or a
// change to the policy itself.
func (m Match) Fixed() bool {
	return strings.HasPrefix(m.Rule, "limit.") || strings.HasPrefix(m.Rule, "conduit.")
}

// Join adds the verdict on another part of the same tool call.
func (v *Verdict) Join(other Verdict) {
	for _, m := range other.Matches {
		v.add(m.Call, &Rule{ID: m.Rule, Reason: m.Reason, Unless: m.Unless})
	}
	v.Others = append(v.Others, other.Others...)
	v.Unparsed = append(v.Unparsed, other.Unparsed...)
}

// add takes in one part, and the rule that holds it, if any does.
func (v *Verdict) add(c Call, rule *Rule) {
	if rule == nil {
		v.Others = append(v.Others, c)
		return
	}
	v.Matches = append(v.Matches, Match{Rule: rule.ID, Reason: rule.Reason, Unless: rule.Unless, Call: c})
	if len(v.Matches) == 1 {
		v.Action = Hold
		v.Rule = rule.ID
		v.Reason = rule.Reason
		v.Part = c.Part()
	}
}

// holds returns the verdict that r holds the call.
func (r *Rule) holds(c Call) (v Verdict) {
	v.add(c, r)
	return v
}
