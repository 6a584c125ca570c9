package rules

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// simple walks a simple command, and returns its output.
func (w *walker) simple(cmd *syntax.CallExpr, in Word) Word {
	if len(cmd.Args) == 0 {
		for _, a := range cmd.Assigns {
			w.assign(a)
		}
		return literal("")
	}
	args := w.fields(cmd.Args)
	env := w.env
	for _, a := range cmd.Assigns {
		value := w.word(a.Value)
		w.env = append(slices.Clip(w.env), value.with(a.Name.Value+"="+value.Value))
	}
	defer func() { w.env = env }()
	if len(args) > 0 && isFlag(args[0].Value) && w.followsTime(cmd) {
		args = append([]Word{literal("time")}, args...)
	}
	if len(args) > 0 {
		if f, ok := w.funcs[args[0].Value]; ok {
			return w.call(f, args, in)
		}
	}
	return w.run(w.text(cmd), args, in)
}

// followsTime reports whether the keyword time comes before cmd. The parser leaves
// its options, other than -p, at the head of the command.
func (w *walker) followsTime(cmd *syntax.CallExpr) bool {
	before := strings.TrimRight(w.source[:min(int(cmd.Pos().Offset()), len(w.source))], " \t")
	return strings.HasSuffix(strings.TrimSuffix(before, " -p"), "time")
}

// call walks a shell function.
func (w *walker) call(f function, args []Word, in Word) Word {
	w.spend(len(w.funcs) / 4)
	source := w.source
	params := w.params
	name := args[0].Value
	w.source = f.source
	w.params = args[1:]
	// Give the function an empty body while it is walked, since a recursive call would
	// find nothing new.
	w.funcs = withEntry(w.funcs, name, function{body: &syntax.Stmt{}})
	out := w.stmt(f.body, in)
	w.source = source
	w.params = params
	w.funcs = withEntry(w.funcs, name, f)
	return out
}

// run walks a command line whose words are expanded, and returns its output.
func (w *walker) run(text string, args []Word, in Word) Word {
	defer w.ascend()
	if !w.descend() || len(args) == 0 || !w.spend(len(args)/8+len(in.Value)/bytesPerStep) {
		return Word{}
	}
	if w.powerShell {
		args = asCmdlet(args)
	}
	out, wrapped := w.unwrap(text, args, in)
	if wrapped {
		return out
	}
	c := w.record(text, args)
	c.input = in
	if isDownloadedCode(args[0]) {
		c.effects |= runsDownload
	}
	w.interpret(c, c.argv, in)
	if file, ok := w.file(args[0]); ok && strings.Contains(args[0].Value, "/") {
		w.subshell(func() { w.runFile(c, file, in) })
	}
	w.packageScripts(c)
	w.guessWrapped(c, in)
	c.effects |= w.databaseEffects(c, in) | c.fileEffects()
	w.nameFilesOf(c)
	w.builtin(c, in)
	return w.output(c, in)
}

// record adds a command to those that would run.
func (w *walker) record(text string, args []Word) *command {
	c := &command{
		Call: Call{
			Text: text, Args: args, Dir: w.dir, Remote: w.remote, Via: w.via, Env: w.env, Open: w.placeholder.Value != "",
			DirIfCdFails: w.dirIfCdFails, Script: w.inScript, Guessed: w.guessed,
		},
		argv: launchedTool(newArgv(args)), at: &w.at, dirIsCertain: w.dirIsCertain,
	}
	w.commands = append(w.commands, c)
	return c
}

// builtin follows the commands that change the shell's state or run shell code in it.
func (w *walker) builtin(c *command, in Word) {
	switch c.tool {
	case "cd", "pushd":
		if to := c.operands(""); len(to) > 0 {
			w.chdir(to[0])
		} else {
			w.chdir(w.variable("HOME"))
		}
	case "popd":
		w.chdir(Word{})
	case "read", "unset", "mapfile", "readarray":
		for _, name := range c.operands("-d -n -p -t -u") {
			w.set(name.Value, Word{Value: "$" + name.Value, origin: in.origin})
		}
	case "shift":
		if len(c.args) == 0 && len(w.params) > 0 {
			w.params = w.params[1:]
		} else {
			w.params = nil
		}
	case "eval":
		w.shellCode(c, w.join(c.args, " "), w.params, in)
	case "trap":
		if args := c.operands(""); len(args) > 1 {
			w.subshell(func() { w.shellCode(c, args[0], nil, in) })
		}
	case "source", ".":
		if len(c.args) > 0 {
			w.shellCode(c, w.read(c.args[0], in), c.args[1:], Word{})
		}
	}
}

func (w *walker) chdir(to Word) {
	switch {
	case !to.Known || to.Glob || to.Value == "-":
		w.dir = ""
		w.dirIsCertain = false
	case path.IsAbs(to.Value):
		w.dir = path.Clean(to.Value)
		w.dirIsCertain = true
	case w.dir != "":
		w.dir = path.Join(w.dir, to.Value)
	}
}

// shellCode walks the code that c hands to a shell.
func (w *walker) shellCode(c *command, code Word, params []Word, in Word) {
	if isDownloadedCode(code) {
		c.effects |= runsDownload
		return
	}
	outer := w.params
	w.params = params
	w.script(code.Value, in)
	w.params = outer
}

// launchedTool returns the tool that an interpreter or a package manager starts,
// as in "python manage.py" and "pnpm prisma", or else a itself.
func launchedTool(a argv) argv {
	var rest []Word
	switch a.tool {
	case "python", "php", "ruby", "node", "tsx", "ts-node", "symfony":
		var options []option
		options, rest = readOptions(a.args, "-W -X -r -d -c -e --require --import")
		if slices.ContainsFunc(options, func(o option) bool { return oneOf(o.name, "-c -e") }) {
			return a
		}
	case "pnpm", "yarn", "bun":
		_, rest = readOptions(a.args, "-F --filter -C --dir --cwd")
		if len(rest) > 2 && rest[0].Value == "workspace" {
			rest = rest[2:]
		}
		if len(rest) > 1 && rest[0].Value == "run" {
			rest = rest[1:]
		}
	case "npm":
		if len(a.args) > 2 && a.args[0].Value == "run" && a.contains("--") {
			rest = slices.Concat(a.beforeDashes().args[1:], a.after("--").args)
		}
	}
	inner := newArgv(rest)
	if len(rest) > 1 && strings.Contains(rest[0].Value, "typeorm") {
		inner.tool = "typeorm"
	}
	// pnpm rm removes a dependency, and the others are likelier a script's name.
	if tables().forms[inner.tool] == nil || oneOf(inner.tool, "rm shutdown reboot halt") {
		return a
	}
	return inner
}
