// Package rules decides whether a command would do something that is expensive
// to undo.
//
// It reads a command as bash, follows it through wrappers, nested shells, pipes
// and inline programs, and checks each simple command that would run against
// one table of rules a family. It never runs any part of a command, and only
// [JudgeWrite] looks at the disk. A command is not held merely because part of
// it cannot be resolved; one past [MaxSize], [MaxDepth] or [MaxSteps] is.
//
// Everything here is safe for concurrent use, and no table is compiled before
// it is needed.
package rules

import "slices"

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
}

// Verdict is the judgement of a command. Rule, Reason and Part describe the
// first of its Matches.
type Verdict struct {
	Action       Action
	Rule, Reason string
	Part         string  // the matching part, as written
	Matches      []Match // every part that a rule holds, in order
}

// Match is one part of a command, and the rule that holds it.
type Match struct {
	Rule, Reason string
	Call         Call
}

// Rule is one kind of damage.
type Rule struct {
	ID         string   // family.name; stable, as policies and the audit log refer to it
	Reason     string   // one sentence for the person who decides
	Hold, Pass []string // examples, which the tests run

	forms  []string            // the commands it holds; see form
	when   func(*command) bool // narrows forms, if set
	effect effect              // also holds any command found to have this effect
}

// All returns the built-in rules, family by family.
func All() []Rule {
	return slices.Concat(conduitRules, filesystemRules, gitRules, databaseRules, containerRules,
		kubernetesRules, cloudRules, iacRules, migrationRules, publishingRules, systemRules,
		downloadRules, limitRules)
}

// Judge gives the verdict on a shell command.
func Judge(command string, at Place) Verdict {
	w := walk(command, at)
	if w.exceeded != nil {
		return verdict(w.exceeded.match(Call{Text: command}))
	}
	return verdict(w.matches()...)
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
		return verdict(tooLarge.match(Call{Text: statements}))
	}
	var matches []Match
	for text, effects := range sqlStatements(statements) {
		if rule := tables().ruleFor(effects); rule != nil {
			matches = append(matches, rule.match(Call{Text: text}))
		}
	}
	return verdict(matches...)
}

// JudgeWrite gives the verdict on a file tool's write to path, following
// symbolic links.
func JudgeWrite(path string, at Place) Verdict {
	if !at.protectsFile(path) {
		return verdict()
	}
	return verdict(tables().ruleFor(writesOwnFiles).match(Call{Text: path, Dir: at.Dir}))
}

func (r *Rule) match(c Call) Match {
	return Match{Rule: r.ID, Reason: r.Reason, Call: c}
}

func verdict(matches ...Match) Verdict {
	if len(matches) == 0 {
		return Verdict{Action: Pass}
	}
	first := matches[0]
	return Verdict{Action: Hold, Rule: first.Rule, Reason: first.Reason, Part: first.Call.Text, Matches: matches}
}
