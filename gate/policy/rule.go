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
	// cue finds where in a line of text a match may start.
	cue *regexp.Regexp
}

func (r rule) match(c rules.Call) rules.Match {
	return rules.Match{Rule: r.id, Reason: r.reason, Call: c}
}

// catches is how a hold or deny rule matches: widely, in the call or any wrapper.
func (r rule) catches(c rules.Call) bool {
	if r.pattern != nil && r.pattern.MatchString(c.Text) {
		return true
	}
	return slices.ContainsFunc(append([][]rules.Word{c.Args}, c.Via...), func(line []rules.Word) bool {
		words := rules.Values(line)
		if r.pattern != nil {
			return len(words) > 0 && r.pattern.MatchString(strings.Join(words, " "))
		}
		return r.names(words) && leads(r.words[1:], words[1:])
	})
}

func (r rule) names(words []string) bool {
	return len(words) > 0 && path.Base(words[0]) == path.Base(r.words[0])
}

// leads reports whether args start with the wanted operands, once flags are put
// aside, and have the wanted flags anywhere.
func leads(want, args []string) bool {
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

// passes is how a pass rule matches: narrowly. It must reach the held program
// itself, and for one that runs elsewhere it must spell out the way there.
func (r rule) passes(m rules.Match) bool {
	args := rules.Values(m.Call.Args)
	if len(args) == 0 {
		return r.pattern != nil && r.pattern.MatchString(m.Call.Text)
	}
	if !m.Call.Remote && r.passesLine(nil, args, m) {
		return true
	}
	for _, via := range m.Call.Via {
		line := rules.Values(via)
		if n := len(line) - len(args); n > 0 && slices.Equal(line[n:], args) && r.passesLine(line[:n], args, m) {
			return true
		}
		if m.Call.Remote {
			break // an inner wrapper does not say where it runs
		}
	}
	return false
}

func (r rule) passesLine(wrapper, args []string, m rules.Match) bool {
	line := slices.Concat(wrapper, args)
	if r.pattern != nil {
		span := r.pattern.FindStringIndex(strings.Join(line, " "))
		program := len(strings.Join(wrapper, " "))
		return span != nil && span[1] > program+1 && (!m.Call.Remote || span[0] < program)
	}
	n := len(r.words)
	if n <= len(wrapper) || n > len(line) || !r.names(line) || !slices.Equal(line[1:n], r.words[1:]) {
		return false
	}
	// Whoever passes `rm -rf build` does not mean `rm -rf build src`.
	namesPath := strings.HasPrefix(m.Rule, "filesystem.") && slices.ContainsFunc(r.words[len(wrapper)+1:], isOperand)
	return !namesPath || !slices.ContainsFunc(line[n:], isOperand)
}

func isFlag(word string) bool    { return len(word) > 1 && word[0] == '-' }
func isOperand(word string) bool { return !isFlag(word) }
