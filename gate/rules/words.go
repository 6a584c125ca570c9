package rules

import (
	"errors"

	"mvdan.cc/sh/v3/syntax"
)

// Words reads a program and its arguments as they would appear in a [Call].
func Words(command string, at Place) ([]string, error) {
	errNotSimple := errors.New("this is not one program with its arguments")
	file, err := parse(command)
	if err != nil || len(file.Stmts) != 1 || len(file.Stmts[0].Redirs) > 0 {
		return nil, errNotSimple
	}
	call, ok := file.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Assigns) > 0 {
		return nil, errNotSimple
	}
	w := newWalker(at)
	w.source = command
	words := Values(w.fields(call.Args))
	if len(words) == 0 || words[0] == "" {
		return nil, errNotSimple
	}
	return words, nil
}
