package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"conduit/gate/rules/packagejson"
)

// walker follows a command as the shell would, without running it, and
// collects the simple commands on every path through it.
//
// A stream (a pipe, a heredoc, a file that the command writes) is a Word whose
// Value is as much of the text as the command spells out.
type walker struct {
	at Place
	scope
	source   string          // the script being walked
	files    map[string]Word // what the command has written so far, by path
	commands []*command
	named    []NamedFile
	packages packagejson.Reader
	whole    string   // the command as it was given
	unread   []string // scripts in it that are not bash

	depth, steps int
	exceeded     *Rule
	err          error
	inText       bool // the source is a guess at a command within a line of text
}

// scope is the state of one shell. Its maps are replaced, never changed, so a
// copy is a subshell.
type scope struct {
	dir          string
	dirIsCertain bool // see command.entered
	dirIfCdFails string
	remote       bool
	vars         map[string][]Word
	exported     map[string]bool
	funcs        map[string]function
	params       []Word // $1 and on; nil if unknown
	env          []Word
	via          [][]Word
	placeholder  Word // what find or xargs would replace, usually {}
	inScript     *Script
	guessed      bool // see Call.Guessed
	powerShell   bool
}

type function struct {
	body   *syntax.Stmt
	source string
}

func newWalker(at Place) *walker {
	return &walker{at: at, scope: scope{dir: at.Dir, dirIsCertain: at.DirIsExact}}
}

func walk(source string, at Place) *walker {
	w := newWalker(at)
	w.whole = source
	w.script(source, Word{})
	return w
}

func (w *walker) verdict() Verdict {
	if w.exceeded != nil {
		return w.exceeded.holds(Call{Text: w.whole})
	}
	v := Verdict{Action: Pass, Unparsed: w.unread}
	for _, c := range w.commands {
		v.add(c.Call, c.rule())
	}
	return v
}

// script walks shell source in the current scope, and returns its output.
func (w *walker) script(source string, in Word) Word {
	if len(source) > MaxSize {
		w.exceed(&tooLarge)
	}
	if !w.spend(len(source) / bytesPerStep) {
		return Word{}
	}
	source = strings.TrimPrefix(source, "\ufeff")
	file, err := parse(source)
	switch {
	case errors.Is(err, errTooDeep):
		w.exceed(&tooDeep)
		return Word{}
	case err != nil:
		if w.err == nil {
			w.err = fmt.Errorf("reading the command as bash: %w", err)
		}
		w.unparsed(source)
		return Word{}
	}
	outer := w.source
	defer func() { w.source = outer }()
	w.source = source
	return w.stmts(file.Stmts, in)
}

func (w *walker) text(n syntax.Node) string {
	end := min(int(n.End().Offset()), len(w.source))
	return w.source[min(int(n.Pos().Offset()), end):end]
}

func (w *walker) stmts(list []*syntax.Stmt, in Word) Word {
	outputs := make([]Word, len(list))
	for i, s := range list {
		dir := w.dir
		outputs[i] = w.stmt(s, in)
		if w.dir != dir {
			w.dirIsCertain = false // the next statement runs even if the cd failed
			w.dirIfCdFails = dir
		}
	}
	return w.concat(outputs)
}

func (w *walker) stmt(s *syntax.Stmt, in Word) Word {
	defer w.ascend()
	if !w.descend() {
		return Word{}
	}
	in, targets := w.redirections(s, in)
	var out Word
	if s.Background {
		w.subshell(func() { w.clause(s.Cmd, in) })
	} else {
		out = w.clause(s.Cmd, in)
	}
	return w.redirect(s, out, targets)
}

func (w *walker) clause(cmd syntax.Command, in Word) (out Word) {
	switch cmd := cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		return w.simple(cmd, in)
	case *syntax.BinaryCmd:
		return w.chain(cmd, in)
	case *syntax.Block:
		return w.stmts(cmd.Stmts, in)
	case *syntax.Subshell:
		w.subshell(func() { out = w.stmts(cmd.Stmts, in) })
	case *syntax.IfClause:
		for ; cmd != nil; cmd = cmd.Else {
			w.stmts(cmd.Cond, in)
			w.conditionally(func() { out = w.concat([]Word{out, w.stmts(cmd.Then, in)}) })
		}
	case *syntax.WhileClause:
		w.stmts(cmd.Cond, in)
		w.conditionally(func() { out = w.stmts(cmd.Do, in) })
	case *syntax.ForClause:
		return w.loop(cmd, in)
	case *syntax.CaseClause:
		w.word(cmd.Word)
		for _, item := range cmd.Items {
			w.conditionally(func() { w.stmts(item.Stmts, in) })
		}
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			return w.stmt(cmd.Stmt, in)
		}
	case *syntax.FuncDecl:
		if cmd.Name != nil {
			w.spend(len(w.funcs) / 8)
			w.funcs = withEntry(w.funcs, cmd.Name.Value, function{cmd.Body, w.source})
		}
	case *syntax.DeclClause:
		for _, a := range cmd.Args {
			w.assign(a)
			if a.Name != nil && cmd.Variant.Value == "export" && w.spend(len(w.exported)/8) {
				w.exported = withEntry(w.exported, a.Name.Value, true)
			}
		}
	default:
		w.nested(cmd)
	}
	return out
}

// nested walks the statements inside any other node, such as [[ $(…) ]].
func (w *walker) nested(n syntax.Node) {
	syntax.Walk(n, func(n syntax.Node) bool {
		s, ok := n.(*syntax.Stmt)
		if ok {
			w.subshell(func() { w.stmt(s, Word{}) })
		}
		return !ok
	})
}

func isPipe(cmd *syntax.BinaryCmd) bool { return cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll }

// chain walks a pipeline or a list joined by && and ||. The tree nests one
// level a link, which must not count against MaxDepth.
func (w *walker) chain(last *syntax.BinaryCmd, in Word) (out Word) {
	links := []*syntax.BinaryCmd{last}
	for {
		left := links[len(links)-1].X
		link, ok := left.Cmd.(*syntax.BinaryCmd)
		if !ok || len(left.Redirs) > 0 || isPipe(link) != isPipe(last) {
			break
		}
		links = append(links, link)
	}
	slices.Reverse(links)
	if isPipe(last) {
		w.subshell(func() { out = w.stmt(links[0].X, in) })
		for _, link := range links {
			w.subshell(func() { out = w.stmt(link.Y, out) })
		}
		return out
	}
	dir := w.dir
	outputs := []Word{w.stmt(links[0].X, in)}
	for _, link := range links {
		if link.Op == syntax.AndStmt {
			outputs = append(outputs, w.stmt(link.Y, in))
			continue
		}
		w.dirIsCertain = false
		if w.dir != dir {
			w.dirIfCdFails = dir
		}
		w.conditionally(func() { outputs = append(outputs, w.stmt(link.Y, in)) })
	}
	return w.concat(outputs)
}

// loop walks the body once for each item, or once in all if they are many.
func (w *walker) loop(cmd *syntax.ForClause, in Word) Word {
	const maxUnrolled = 16
	iter, ok := cmd.Loop.(*syntax.WordIter)
	if !ok {
		w.nested(cmd.Loop)
		return w.stmts(cmd.Do, in)
	}
	items := w.fields(iter.Items)
	if len(items) == 0 || len(items) > maxUnrolled {
		items = []Word{{Value: "$" + iter.Name.Value}}
	}
	outputs := make([]Word, len(items))
	for i, item := range items {
		item.Known = item.Known && !item.Glob
		w.set(iter.Name.Value, item)
		outputs[i] = w.stmts(cmd.Do, in)
	}
	return w.concat(outputs)
}

func (w *walker) subshell(walk func()) {
	outer := w.scope
	walk()
	w.scope = outer
}

// conditionally walks code that might not run. Whatever it changes is unknown
// afterwards.
func (w *walker) conditionally(walk func()) {
	before := w.scope
	walk()
	if w.dir != before.dir {
		w.dir = ""
		w.dirIsCertain = false
	}
	w.spend(len(w.vars) / 8)
	for name, value := range w.vars {
		if !slices.Equal(before.vars[name], value) {
			w.set(name, Word{Value: "$" + name})
		}
	}
}
