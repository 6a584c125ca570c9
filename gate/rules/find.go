package rules

import (
	"slices"
	"strings"
)

// find walks the commands that find or fd would run, and returns its output.
func (w *walker) find(c *command) Word {
	paths := Word{origin: found}
	if c.findsOnlyDisposable() {
		paths.origin = foundDisposable
	}
	actions := findActions
	if c.tool != "find" {
		actions = "-x -X --exec --exec-batch"
	}
	for rest := c.args; len(rest) > 0; {
		action := rest[0].Value
		rest = rest[1:]
		if !oneOf(action, actions) {
			continue
		}
		end := slices.IndexFunc(rest, func(w Word) bool { return oneOf(w.Value, "; +") })
		if end < 0 {
			end = len(rest)
		}
		args := slices.Clip(rest[:end])
		rest = rest[end:]
		w.subshell(func() {
			w.via = append(slices.Clip(w.via), c.Args)
			w.placeholder = paths.with("{}")
			if c.tool != "find" && !(argv{args: args}).contains("{}") {
				args = append(args, w.placeholder)
			}
			if strings.HasSuffix(action, "dir") {
				w.chdir(Word{})
			}
			w.runWithPlaceholder(c.Text, args)
		})
	}
	return paths
}

// findsOnlyDisposable reports whether a search starts in disposable places, or asks
// for disposable names in each of its alternatives.
func (c *command) findsOnlyDisposable() bool {
	if c.tool != "find" {
		pattern := c.operands("-t --type -e --extension -d -E")
		return len(pattern) > 0 && isCache(strings.Trim(pattern[0].Value, "^$"))
	}
	args := c.args
	for len(args) > 0 && oneOf(args[0].Value, "-H -L -P") {
		args = args[1:]
	}
	end := slices.IndexFunc(args, func(w Word) bool { return isFlag(w.Value) || oneOf(w.Value, "( !") })
	if end < 0 {
		end = len(args)
	}
	roots := args[:end]
	tests := args[end:]
	if len(roots) > 0 && !slices.ContainsFunc(roots, func(root Word) bool { return !c.disposable(root.with(root.Value + "/*")) }) {
		return true
	}
	disposableName := false
	for i, test := range tests {
		switch {
		case oneOf(test.Value, "-o -or"):
			if !disposableName && (i == 0 || tests[i-1].Value != "-prune") {
				return false
			}
			disposableName = false
		case oneOf(test.Value, "-name -iname -path") && i+1 < len(tests):
			negated := i > 0 && oneOf(tests[i-1].Value, "! -not")
			disposableName = disposableName || !negated && isCache(tests[i+1].Value)
		}
	}
	return disposableName
}

// takesFound reports whether a search supplies any of the arguments.
func (c *command) takesFound() bool {
	return slices.ContainsFunc(c.args, func(w Word) bool { return w.origin == found })
}
