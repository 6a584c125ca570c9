package rules

import (
	"fmt"
	"strings"
)

// Call is one simple command that would run, with its wrappers removed.
type Call struct {
	Text   string   // as written, wrappers included
	Args   []Word   // program first; empty for a bare redirection, SQL or a file tool's write
	Dir    string   // where it would run; empty if unknown
	Remote bool     // it runs on another machine or in a container
	Via    [][]Word // the whole command line of each wrapper around it, outermost first
	Env    []Word   // NAME=value, for what is assigned in front of it or of a wrapper
	Open   bool     // xargs, find or the like supplies arguments, which Args shows as unknown words

	// DirIfCdFails is where it would run even so, if the cd before it failed.
	DirIfCdFails string
	// Script is the package script that it is part of, if any.
	Script *Script
	// Guessed means that Conduit is not sure how its wrapper runs it, so Args and Dir may be wrong.
	Guessed bool
}

// Word is one argument.
type Word struct {
	Value string // with quotes removed; what cannot be resolved is left as written
	Known bool   // Value is exactly what the program would get, globbing aside
	Glob  bool   // it has unquoted *, ? or [

	origin origin
}

// origin is where a word or a stream came from, when that changes a verdict.
type origin uint8

const (
	written         origin = iota
	downloaded             // fetched from the network
	found                  // whatever a search lists
	foundDisposable        // paths listed by find, all of them disposable
)

// Program returns the name of the program, without its directory.
func (c Call) Program() string {
	if len(c.Args) == 0 {
		return ""
	}
	return baseName(c.Args[0].Value)
}

// Part is how the call is shown to the person: as written, with the script that it comes from.
func (c Call) Part() string {
	if c.Script == nil {
		return c.Text
	}
	return fmt.Sprintf("%s (script %q in %s)", c.Text, c.Script.Name, c.Script.File)
}

// Values returns the value of each word.
func Values(words []Word) []string {
	values := make([]string, len(words))
	for i, word := range words {
		values[i] = word.Value
	}
	return values
}

func literal(s string) Word { return Word{Value: s, Known: true} }

func literals(values []string) []Word {
	words := make([]Word, len(values))
	for i, v := range values {
		words[i] = literal(v)
	}
	return words
}

// with returns a word like w that has another value.
func (w Word) with(value string) Word {
	w.Value = value
	return w
}

func joinWords(words []Word, sep string) Word {
	joined := literal("")
	for _, w := range words {
		joined.merge(w)
	}
	return joined.with(strings.Join(Values(words), sep))
}

// merge combines the Known, Glob and origin of a part into w.
func (w *Word) merge(part Word) {
	w.Known = w.Known && part.Known
	w.Glob = w.Glob || part.Glob
	if w.origin == written {
		w.origin = part.origin
	}
}
