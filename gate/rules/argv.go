package rules

import (
	"slices"
	"strings"
)

// argv is a command line, read without knowing the program's own options.
type argv struct {
	tool string // see toolName
	args []Word // what follows the program
}

func newArgv(words []Word) argv {
	if len(words) == 0 {
		return argv{}
	}
	return argv{toolName(words[0].Value), words[1:]}
}

func isFlag(s string) bool { return len(s) > 1 && s[0] == '-' }

// isCluster reports whether s could be several short flags, as in -rf.
func isCluster(s string) bool {
	return isFlag(s) && !strings.ContainsFunc(s[1:], func(r rune) bool { return r > 'z' || !isAlnum(byte(r)) })
}

// has reports whether any of the flags is given and not switched off.
func (a argv) has(flags ...string) bool {
	for given := range a.flags {
		if slices.ContainsFunc(flags, func(flag string) bool { return a.enablesFlag(given, flag) }) {
			return true
		}
	}
	return false
}

// enablesFlag reports whether arg switches flag on.
func (a argv) enablesFlag(arg, flag string) bool {
	name, value, _ := strings.Cut(arg, "=")
	switch {
	case oneOf(value, "false none"):
		return false
	case matchWord(flag, name):
		return true
	case len(flag) == 2:
		return isCluster(arg) && strings.Contains(arg, flag[1:])
	case flag[1] != '-':
		return name[1:] == flag // Go's flag package takes one dash or two
	}
	return len(name) > 2 && strings.HasPrefix(flag, name) && oneOf(a.tool, "git rm chmod chown chgrp sed wipefs")
}

// value returns the value given to the first of the flags, a list separated by spaces.
func (a argv) value(flags string) (Word, bool) {
	for i, arg := range a.args {
		if !isFlag(arg.Value) {
			continue
		}
		if opt, _ := readOption(a.args[i:], flags); oneOf(opt.name, flags) {
			return opt.value, true
		}
	}
	return Word{}, false
}

// operands returns the arguments that are not flags, nor values of the valued flags.
func (a argv) operands(valueFlags string) []Word {
	var operands []Word
	for rest := a.args; len(rest) > 0; {
		switch {
		case rest[0].Value == "--":
			return append(operands, rest[1:]...)
		case isFlag(rest[0].Value):
			_, rest = readOption(rest, valueFlags)
		default:
			operands = append(operands, rest[0])
			rest = rest[1:]
		}
	}
	return operands
}

// options returns the flags before any "--", wherever they stand among the operands.
func (a argv) options(valueFlags string) (options []option) {
	for rest := a.beforeDashes().args; len(rest) > 0; {
		var more []option
		more, rest = readOptions(rest, valueFlags)
		options = append(options, more...)
		rest = rest[min(1, len(rest)):]
	}
	return options
}

// contains reports whether any argument is in a list separated by spaces.
func (a argv) contains(list string) bool {
	return slices.ContainsFunc(a.args, func(w Word) bool { return oneOf(w.Value, list) })
}

// mentions reports whether text is part of any argument.
func (a argv) mentions(text string) bool {
	return slices.ContainsFunc(a.args, func(w Word) bool { return strings.Contains(w.Value, text) })
}

// after returns what follows the first argument that equals word.
func (a argv) after(word string) argv {
	i := slices.IndexFunc(a.args, func(w Word) bool { return w.Value == word })
	if i < 0 {
		return argv{tool: a.tool}
	}
	return argv{a.tool, a.args[i+1:]}
}

// beforeDashes returns the arguments before "--", or all if there is none.
func (a argv) beforeDashes() argv {
	if i := slices.IndexFunc(a.args, func(w Word) bool { return w.Value == "--" }); i >= 0 {
		a.args = a.args[:i]
	}
	return a
}

// isDryRun reports whether the command only prints help, or what it would do.
func (a argv) isDryRun() bool {
	if len(a.args) == 0 {
		return false
	}
	last := a.args[len(a.args)-1].Value
	return a.has("--help", "-help", "--dry-run", "--dryrun", "--dry_run", "--what-if", "--pretend",
		"--preview-only", "--generate-cli-skeleton") ||
		last == "-h" && a.tool != "shutdown" ||
		last == "help" && a.tool == "aws" ||
		a.args[0].Value == "help" && !oneOf(a.tool, "rm rimraf shred") ||
		len(a.args) == 1 && oneOf(last, "--version -V")
}

type option struct {
	name  string
	value Word
}

// readOption reads the flag at the head of args as getopt would, given the
// flags that take a value.
func readOption(args []Word, valueFlags string) (option, []Word) {
	arg := args[0]
	rest := args[1:]
	name, value, joined := strings.Cut(arg.Value, "=")
	if !oneOf(name, valueFlags) && arg.Value[1] != '-' {
		for i := 1; i < len(arg.Value) && isAlnum(arg.Value[i]); i++ {
			if short := "-" + arg.Value[i:i+1]; oneOf(short, valueFlags) {
				name = short
				value = arg.Value[i+1:]
				joined = value != ""
				break
			}
		}
	}
	if !joined && len(rest) > 0 && oneOf(name, valueFlags) {
		return option{name, rest[0]}, rest[1:]
	}
	return option{name, arg.with(value)}, rest
}

// readOptions reads flags up to the first operand.
func readOptions(args []Word, valueFlags string) (options []option, rest []Word) {
	for len(args) > 0 && isFlag(args[0].Value) {
		if args[0].Value == "--" {
			return options, args[1:]
		}
		var opt option
		opt, args = readOption(args, valueFlags)
		options = append(options, opt)
	}
	return options, args
}
