package preview

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"conduit/gate/rules"
	"conduit/gate/undo"
)

// arguments is a command line, read as getopt would.
type arguments struct {
	options  []option
	operands []string
	// dashes is how many operands come before "--", or -1 without one.
	dashes int
}

type option struct{ name, value string }

// parse reads args. Valued names the options that take a value.
func parse(args []string, valued string) arguments {
	a, takesValue := arguments{dashes: -1}, strings.Fields(valued)
	for i := 0; i < len(args); i++ {
		add := func(name, value string) {
			if value == "" && slices.Contains(takesValue, name) && i+1 < len(args) && !strings.HasSuffix(args[i], "=") {
				i++
				value = args[i]
			}
			a.options = append(a.options, option{name, value})
		}
		switch arg := args[i]; {
		case a.dashes >= 0 || len(arg) < 2 || arg[0] != '-':
			a.operands = append(a.operands, arg)
		case arg == "--":
			a.dashes = len(a.operands)
		case arg[1] == '-':
			name, value, _ := strings.Cut(arg, "=")
			add(name, value)
		default:
			for j := 1; j < len(arg); j++ {
				name := "-" + arg[j:j+1]
				if slices.Contains(takesValue, name) {
					add(name, strings.TrimPrefix(arg[j+1:], "="))
					break
				}
				add(name, "")
			}
		}
	}
	return a
}

// count is how often any of the options is given, in full or abbreviated.
func (a arguments) count(names string) (n int) {
	for _, o := range a.options {
		for name := range strings.FieldsSeq(names) {
			if o.name == name || len(o.name) > len("--x") && strings.HasPrefix(name, o.name) {
				n++
				break
			}
		}
	}
	return n
}

func (a arguments) has(names string) bool { return a.count(names) > 0 }

// all returns the value of each of the options that is given in full.
func (a arguments) all(names string) (values []string) {
	for _, o := range a.options {
		if slices.Contains(strings.Fields(names), o.name) {
			values = append(values, o.value)
		}
	}
	return values
}

// value is the last of all.
func (a arguments) value(names string) string {
	if all := a.all(names); len(all) > 0 {
		return all[len(all)-1]
	}
	return ""
}

func values(words []rules.Word) []string {
	values := make([]string, len(words))
	for i, word := range words {
		values[i] = word.Value
	}
	return values
}

var errNoDir = errors.New("its directory is only known when it runs")

// expand returns the arguments that the program would get, less those that
// cannot be known, which the error is about.
func (s *survey) expand(call rules.Call) (args []string, err error) {
	for _, word := range call.Args[1:] {
		switch {
		case !word.Known && call.Open:
			err = errors.New("xargs, find or the like supplies its arguments as it runs")
		case !word.Known:
			err = fmt.Errorf("%s is only known when it runs", clip(word.Value))
		case word.Glob:
			args = append(args, s.glob(call.Dir, word.Value)...)
		default:
			args = append(args, word.Value)
		}
	}
	return args, err
}

// glob expands a word as bash does by default: * skips a leading dot, ** is *,
// and a word that matches nothing stays. A Word does not say which of its
// characters were quoted, so a name such as [id] also matches itself.
func (s *survey) glob(dir, word string) []string {
	paths := []string{""}
	for part := range strings.SplitAfterSeq(word, "/") {
		name, slash := strings.CutSuffix(part, "/")
		var next []string
		for _, path := range paths {
			for _, match := range s.matchesIn(under(dir, path), name) {
				if slash {
					match += "/"
				}
				if exists(under(dir, path+match)) && len(next) <= undo.MaxFiles {
					next = append(next, path+match)
				}
			}
		}
		paths = next
	}
	if len(paths) == 0 {
		return []string{word}
	}
	return paths
}

func (s *survey) matchesIn(dir, glob string) (names []string) {
	if !strings.ContainsAny(glob, "*?[") || s.ctx.Err() != nil {
		return []string{glob}
	}
	matcher, err := compile(strings.ReplaceAll(glob, `\`, `\\`), 0)
	if err != nil {
		return []string{glob}
	}
	entries, _ := os.ReadDir(dir) // to bash too, what cannot be read has no matches
	for _, entry := range entries {
		if name := entry.Name(); name == glob || matcher.MatchString(name) && (name[0] != '.' || glob[0] == '.') {
			names = append(names, name)
		}
	}
	return names
}

func compile(glob string, mode pattern.Mode) (*regexp.Regexp, error) {
	expr, err := pattern.Regexp(glob, mode|pattern.EntireString)
	if err != nil {
		return nil, err
	}
	return regexp.Compile(expr)
}

// under joins without cleaning, since link/.. is not where link is.
func under(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + "/" + path
}
