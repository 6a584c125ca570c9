package rules

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// target is a file that a statement's output is redirected to.
type target struct {
	name            Word
	stdout, appends bool
}

// redirections returns a statement's input, and the files that it writes.
func (w *walker) redirections(s *syntax.Stmt, in Word) (Word, []target) {
	var targets []target
	for _, r := range s.Redirs {
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			in = w.heredoc(r)
		case syntax.WordHdoc:
			in = w.word(r.Word)
		case syntax.RdrIn:
			in = w.read(w.word(r.Word), in)
		case syntax.DplIn, syntax.DplOut:
			name := w.word(r.Word)
			if r.Op == syntax.DplOut && name.Known && strings.Trim(name.Value, "0123456789-") != "" {
				targets = append(targets, target{name: name, stdout: true}) // >&FILE
			}
		default:
			targets = append(targets, target{
				name:    w.word(r.Word),
				stdout:  r.N == nil || r.N.Value == "1",
				appends: r.Op == syntax.AppOut || r.Op == syntax.AppAll,
			})
		}
	}
	return in, targets
}

func (w *walker) heredoc(r *syntax.Redirect) Word {
	switch {
	case r.Hdoc == nil:
		return literal("")
	case strings.ContainsAny(w.text(r.Word), `'"\`):
		return literal(r.Hdoc.Lit())
	}
	return w.parts(r.Hdoc.Parts, heredoc)
}

// redirect sends a statement's output to its targets, and returns what is left.
func (w *walker) redirect(s *syntax.Stmt, out Word, targets []target) Word {
	for _, t := range targets {
		w.name(NamedFile{Word: t.name, Appends: t.appends})
		here := command{Call: Call{Dir: w.dir, Remote: w.remote}, at: &w.at}
		if effects := here.writeEffects(t.name); effects != 0 {
			w.record(strings.TrimRight(w.text(s), " ;&"), nil).effects = effects
		}
		if !t.stdout {
			continue
		}
		if old, ok := w.file(t.name); ok && t.appends {
			out = w.concat([]Word{old, out})
		}
		w.save(t.name, out)
		out = literal("")
	}
	return out
}

func (w *walker) pathOf(name Word) string {
	if path.IsAbs(name.Value) {
		return path.Clean(name.Value)
	}
	return path.Join(w.dir, name.Value)
}

// save remembers what is written to a file, in case the command goes on to run it.
func (w *walker) save(name, content Word) {
	if w.files == nil {
		w.files = map[string]Word{}
	}
	if name.Value != "/dev/null" {
		w.files[w.pathOf(name)] = content
	}
}

func (w *walker) file(name Word) (content Word, ok bool) {
	if len(w.files) > 0 {
		content, ok = w.files[w.pathOf(name)]
	}
	return content, ok
}

// read returns what a program finds in the named file, as far as that is known.
func (w *walker) read(name, stdin Word) Word {
	if oneOf(name.Value, "- /dev/stdin") {
		return stdin
	}
	content, _ := w.file(name)
	return content
}

// output returns what c would print, as far as the command spells it out.
func (w *walker) output(c *command, in Word) Word {
	switch c.tool {
	case "echo":
		args := c.args
		for len(args) > 0 && oneOf(args[0].Value, "-n -e -E -ne -en") {
			args = args[1:]
		}
		line := w.join(args, " ")
		if len(args) < len(c.args) {
			line.Value = interpretEscapes(line.Value)
		}
		line.Known = line.Known && !line.Glob
		return line.with(line.Value + "\n")
	case "printf":
		return w.printf(c.args)
	case "cat":
		files := c.operands("")
		if len(files) == 0 {
			return in
		}
		for i, name := range files {
			files[i] = w.read(name, in)
		}
		return w.concat(files)
	case "tee":
		for _, name := range c.operands("") {
			w.save(name, in)
		}
		return in
	case "pwd":
		return w.variable("PWD")
	case "which", "command":
		if names := c.operands(""); len(names) == 1 {
			return Word{Value: names[0].Value}
		}
	case "mktemp":
		if isTemporaryTemplate(c) {
			return Word{Value: temporaryPath}
		}
	case "find", "fd", "fdfind":
		return w.find(c)
	case "git":
		if c.listsFiles() {
			return Word{origin: found}
		}
	case "psql", "mysql", "mariadb", "sqlite3":
		return generatedSQL(c)
	case "redis-cli":
		if pattern, _ := c.value("--pattern"); c.contains("*") || c.has("--scan") && pattern.Value == "" {
			return Word{origin: found}
		}
	case "curl", "wget", "fetch", "http", "https", "xh", "aria2c":
		return w.download(c)
	case "base64":
		return decodeBase64(c, in)
	case "envsubst":
		return Word{Value: in.Value, origin: in.origin}
	}
	if in.origin == foundDisposable && !oneOf(c.tool, "grep sort uniq head tail") {
		return Word{origin: found}
	}
	return Word{origin: in.origin}
}

// printf fills in a format, taking every verb as %s.
func (w *walker) printf(args []Word) Word {
	if len(args) > 0 && args[0].Value == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		return Word{}
	}
	pieces := strings.Split(interpretEscapes(args[0].Value), "%")
	var out []Word
	for rest := args[1:]; w.spend(len(pieces)); {
		out = append(out, args[0].with(pieces[0]))
		for _, piece := range pieces[1:] {
			if len(rest) > 0 {
				out = append(out, rest[0])
				rest = rest[1:]
			}
			out = append(out, Word{Value: piece[min(1, len(piece)):], Known: strings.HasPrefix(piece, "s")})
		}
		if len(rest) == 0 || len(pieces) == 1 {
			break
		}
	}
	return w.concat(out)
}
