package policy

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"conduit/gate/rules"
)

// rule is one of the person's rules. It has words or a pattern.
type rule struct {
	id, reason string
	subject    string   // the command or the pattern, as written
	words      []string // the program and its leading arguments
	pattern    *regexp.Regexp
	// startPattern finds where in a line of text a match may start.
	startPattern *regexp.Regexp
}

func (r rule) match(c rules.Call) rules.Match {
	return rules.Match{Rule: r.id, Reason: r.reason, Call: c}
}

// matchesBroadly is the match of a hold or deny rule: against the call, or any wrapper
// around it.
func (r rule) matchesBroadly(c rules.Call) bool {
	if r.pattern != nil && r.pattern.MatchString(c.Text) {
		return true
	}
	for _, line := range append([][]rules.Word{c.Args}, c.Via...) {
		words := rules.Values(line)
		if r.matchesLine(words) || r.matchesLine(rules.ScriptFile(words)) {
			return true
		}
	}
	// One word among the arguments of an unknown program is too little to go by.
	return len(r.words) > 1 && slices.ContainsFunc(c.Tails(), func(tail []rules.Word) bool {
		return r.namesProgram([]string{tail[0].Value}) && r.matchesLine(rules.Values(tail))
	})
}

func (r rule) matchesLine(words []string) bool {
	if len(words) == 0 {
		return false
	}
	if r.pattern != nil {
		return r.pattern.MatchString(strings.Join(words, " "))
	}
	// A rule for "bash deploy.sh" is one for that file, however it is started.
	return startsWith(words, r.words) || startsWith(words, rules.ScriptFile(r.words))
}

func startsWith(words, want []string) bool {
	return len(want) > 0 && path.Base(words[0]) == path.Base(want[0]) && hasLeadingArgs(want[1:], words[1:])
}

func (r rule) namesProgram(words []string) bool {
	return len(words) > 0 && path.Base(words[0]) == path.Base(r.words[0])
}

// hasLeadingArgs reports whether args start with the wanted operands, ignoring flags,
// and have the wanted flags anywhere.
func hasLeadingArgs(want, args []string) bool {
	for _, word := range want {
		given := func(arg string) bool { return arg == word || strings.HasPrefix(arg, word+"=") }
		if isFlag(word) && !slices.ContainsFunc(args, given) {
			return false
		}
	}
	operands := slices.DeleteFunc(slices.Clone(want), isFlag)
	for i, arg := range args {
		switch {
		case len(operands) == 0:
			return true
		case arg == operands[0]:
			operands = operands[1:]
		case !isFlag(arg) && (i == 0 || !isFlag(args[i-1])): // and so not a flag's value
			return false
		}
	}
	return len(operands) == 0
}

// matchesStrictly is the match of a pass rule. The rule must name the held program
// itself. For a remote command it must also name the wrappers, such as ssh, that lead to
// it. A rule may also be the whole command that runs a package script.
func (r rule) matchesStrictly(m rules.Match) bool {
	for s := m.Call.Script; s != nil && r.pattern == nil; s = s.Caller {
		if slices.Equal(r.words, rules.Values(s.RunBy)) {
			return true
		}
	}
	args := rules.Values(m.Call.Args)
	if len(args) == 0 {
		return r.pattern != nil && r.pattern.MatchString(m.Call.Text)
	}
	if !m.Call.Remote && r.matchesLineStrictly(nil, args, m) {
		return true
	}
	for _, via := range m.Call.Via {
		line := rules.Values(via)
		if n := len(line) - len(args); n > 0 && slices.Equal(line[n:], args) && r.matchesLineStrictly(line[:n], args, m) {
			return true
		}
		if m.Call.Remote {
			break // an inner wrapper does not say where it runs
		}
	}
	return false
}

func (r rule) matchesLineStrictly(wrapper, args []string, m rules.Match) bool {
	line := slices.Concat(wrapper, args)
	if r.pattern != nil {
		span := r.pattern.FindStringIndex(strings.Join(line, " "))
		program := len(strings.Join(wrapper, " "))
		return span != nil && span[1] > program+1 && (!m.Call.Remote || span[0] < program)
	}
	n := len(r.words)
	if n <= len(wrapper) || n > len(line) || !r.namesProgram(line) || !slices.Equal(line[1:n], r.words[1:]) {
		return false
	}
	// A pass rule for `rm -rf build` must not pass `rm -rf build src`.
	namesPath := strings.HasPrefix(m.Rule, "filesystem.") && slices.ContainsFunc(r.words[len(wrapper)+1:], isOperand)
	return !namesPath || !slices.ContainsFunc(line[n:], isOperand)
}

func isFlag(word string) bool    { return len(word) > 1 && word[0] == '-' }
func isOperand(word string) bool { return !isFlag(word) }
