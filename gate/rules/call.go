package rules

import (
	"slices"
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
	Stdin  string   // its input, where the command spells that out
	Open   bool     // xargs, find or the like supplies arguments, which Args shows as unknown words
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
	written    origin = iota
	downloaded        // fetched from the network
	found             // whatever a search lists
	foundJunk         // paths listed by find, all of them disposable
)

// Program returns the name of the program, without its directory.
func (c Call) Program() string {
	if len(c.Args) == 0 {
		return ""
	}
	return baseName(c.Args[0].Value)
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
	joined, values := literal(""), make([]string, len(words))
	for i, w := range words {
		values[i] = w.Value
		joined.absorb(w)
	}
	return joined.with(strings.Join(values, sep))
}

// absorb gives w the doubts and the origin of one of its parts.
func (w *Word) absorb(part Word) {
	w.Known = w.Known && part.Known
	w.Glob = w.Glob || part.Glob
	if w.origin == written {
		w.origin = part.origin
	}
}

func baseName(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

// toolName reduces the ways to spell a program to the one that the tables use.
func toolName(program string) string {
	name := baseName(program)
	if at := strings.IndexByte(name, '@'); at > 0 {
		name = name[:at] // prisma@latest
	}
	name = strings.TrimSuffix(name, ".exe")
	switch {
	case strings.HasPrefix(name, "mkfs."), strings.HasPrefix(name, "newfs_"):
		return "mkfs"
	case strings.HasPrefix(name, "typeorm-"):
		return "typeorm"
	case strings.HasPrefix(name, "python"), strings.HasPrefix(name, "php"):
		return strings.TrimRight(name, "0123456789.")
	}
	return name
}

// oneOf reports whether word is in a list separated by spaces.
func oneOf(word, list string) bool {
	for rest := list; word != ""; {
		i := strings.Index(rest, word)
		if i < 0 {
			break
		}
		start := len(list) - len(rest) + i
		rest = rest[i+len(word):]
		if (start == 0 || list[start-1] == ' ') && (rest == "" || rest[0] == ' ') {
			return !strings.Contains(word, " ")
		}
	}
	return false
}

// effect is a set of things that a command was found to do by other means than
// the shape of its arguments: through SQL, inline code, a redirection or a pipe.
type effect uint16

const (
	removesTree effect = 1 << iota
	dropsData
	truncates
	deletesAll
	updatesAll
	flushes
	resetsSchema
	overwritesDisk
	runsDownload
	writesOwnFiles
)

// command is a Call with what the rules need to judge it.
type command struct {
	Call
	argv
	at      *Place
	entered bool // Dir was spelled out by a cd that must have succeeded
	input   Word
	effects effect
	held    *Rule // set where the text rules have judged it already
}

// rule returns the first rule that holds c, or nil.
func (c *command) rule() *Rule {
	if c.held != nil {
		return c.held
	}
	t := tables()
	if rule := t.ruleFor(c.effects); rule != nil {
		return rule
	}
	forms := t.forms[c.tool]
	if len(forms) == 0 || c.rehearses() {
		return nil
	}
	i := slices.IndexFunc(forms, func(f ruleForm) bool {
		_, ok := f.match(c.argv)
		return ok && (f.rule.when == nil || f.rule.when(c))
	})
	if i < 0 {
		return nil
	}
	return forms[i].rule
}
