package rules

import (
	"slices"
	"strings"
)

// form is the shape of a command line. The tables write one as a program and
// then terms, each of which may list alternatives with "|":
//
//	reset     the next operand; "*" stands for any text, as in delete-*
//	...       any number of operands
//	--hard    a flag that must be given, anywhere
//	!-n       a flag or word that must not be
//
// An operand right after a flag may be that flag's value, so it may be passed
// over: "helm delete" matches "helm --kube-context prod delete" although no
// table lists Helm's global options.
type form struct {
	programs []string
	steps    []step
	flags    [][]string
	without  []string
}

type step struct {
	words    []string
	anywhere bool // it follows "..."
}

func parseForm(text string) form {
	terms := strings.Fields(text)
	f := form{programs: strings.Split(terms[0], "|")}
	for i, term := range terms[1:] {
		switch {
		case term == "...":
		case term[0] == '!':
			f.without = append(f.without, strings.Split(term[1:], "|")...)
		case term[0] == '-':
			f.flags = append(f.flags, strings.Split(term, "|"))
		default:
			f.steps = append(f.steps, step{strings.Split(term, "|"), terms[i] == "..."})
		}
	}
	return f
}

// match reports whether a has this form, and returns the arguments after the
// last operand that the form names.
func (f *form) match(a argv) (rest []Word, ok bool) {
	rest, ok = f.matchOperands(a.args)
	if !ok {
		return nil, false
	}
	for _, flags := range f.flags {
		if !a.has(flags...) {
			return nil, false
		}
	}
	return rest, !slices.ContainsFunc(f.without, func(term string) bool {
		if isFlag(term) {
			return a.has(term)
		}
		return a.contains(term)
	})
}

// matchOperands follows every reading of the arguments at once: bit n of
// readings is set while one of them has taken n steps.
func (f *form) matchOperands(args []Word) (rest []Word, ok bool) {
	readings := 1
	afterFlag := false
	afterDashes := false
	for ; readings>>len(f.steps) == 0; args = args[1:] {
		if readings == 0 || len(args) == 0 {
			return nil, false
		}
		arg := args[0].Value
		if isFlag(arg) && !afterDashes {
			afterDashes = arg == "--"
			afterFlag = mayTakeValue(arg)
			continue
		}
		passable := afterFlag || isFlag(arg) || strings.HasPrefix(arg, "+") || strings.HasPrefix(arg, "$") // a value, +nightly, $FLAGS
		next := 0
		for n, s := range f.steps {
			if readings&(1<<n) == 0 {
				continue
			}
			if passable || s.anywhere {
				next |= 1 << n
			}
			if slices.ContainsFunc(s.words, func(word string) bool { return matchWord(word, arg) }) {
				next |= 2 << n
			}
		}
		readings = next
		afterFlag = isFlag(arg) && mayTakeValue(arg)
	}
	return args, true
}

func mayTakeValue(flag string) bool {
	return !strings.Contains(flag, "=") && !strings.HasPrefix(flag, "--no-") &&
		!oneOf(flag, "-- -q -y --quiet --silent --verbose --debug --yes --force --json")
}

// matchWord matches s against a pattern with at most one "*".
func matchWord(pattern, s string) bool {
	prefix, suffix, wild := strings.Cut(pattern, "*")
	if !wild {
		return pattern == s
	}
	return strings.HasPrefix(s, prefix) && strings.HasSuffix(s[len(prefix):], suffix)
}
