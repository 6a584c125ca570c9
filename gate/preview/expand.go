package preview

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"conduit/gate/rules"
)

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
			args = append(args, glob(s.ctx, call.Dir, word.Value)...)
		default:
			args = append(args, word.Value)
		}
	}
	return args, err
}

// glob expands a word as bash does by default: * skips a leading dot, ** is *,
// and a word that matches nothing stays. A Word does not say which of its
// characters were quoted, so a name such as [id] also matches itself.
func glob(ctx context.Context, dir, word string) []string {
	paths := []string{""}
	for part := range strings.SplitAfterSeq(word, "/") {
		name, slash := strings.CutSuffix(part, "/")
		var next []string
		for _, path := range paths {
			for _, match := range matchesIn(ctx, under(dir, path), name) {
				if slash {
					match += "/"
				}
				if exists(under(dir, path+match)) && len(next) <= maxFiles {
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

func matchesIn(ctx context.Context, dir, glob string) (names []string) {
	if !strings.ContainsAny(glob, "*?[") || ctx.Err() != nil {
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
