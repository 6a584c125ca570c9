package rules

import (
	"slices"
	"strings"
)

const shells = "sh bash zsh dash ksh ash fish csh tcsh mksh"

// interpreter says how a program is given code other than in a file.
type interpreter struct {
	programs   string
	inline     string // flags whose value is code
	valueFlags string // its other flags that take a value
	noRunFlags string // flags with which it does not run its input
}

var interpreters = []interpreter{
	{programs: "python pypy pypy3", inline: "-c", valueFlags: "-W -X -m", noRunFlags: "-m -V --version"},
	{programs: "node nodejs bun tsx ts-node", inline: "-e -p -pe --eval --print", valueFlags: "-r --require --import", noRunFlags: "-c --check -v"},
	{programs: "ruby", inline: "-e", valueFlags: "-r -I", noRunFlags: "-c -v"},
	{programs: "perl", inline: "-e -E", valueFlags: "-M -m -I -F", noRunFlags: "-c -v"},
	{programs: "php", inline: "-r", valueFlags: "-d", noRunFlags: "-l -v"},
}

// interpret walks the code that c would run, if a is a shell or an interpreter.
func (w *walker) interpret(c *command, a argv, in Word) {
	if oneOf(a.tool, shells) {
		w.subshell(func() { w.shell(c, a, in) })
		return
	}
	if oneOf(a.tool, awks) {
		w.awk(c)
		return
	}
	if a.tool == "git" {
		w.gitAlias(c, in)
		return
	}
	code, ok := w.inlineCode(a, in)
	switch {
	case !ok:
	case isDownloadedCode(code):
		c.effects |= runsDownload
	case w.spend(len(code.Value) / bytesPerStep):
		w.program(c, code.Value, syntaxOf(a.tool))
	}
}

func (w *walker) shell(c *command, a argv, in Word) {
	options, rest := readOptions(a.args, "-o -O --rcfile --init-file")
	given := func(flag string) bool {
		return slices.ContainsFunc(a.args[:len(a.args)-len(rest)], func(arg Word) bool { return a.enablesFlag(arg.Value, flag) })
	}
	if len(options) > 0 && (given("-n") || given("--help") || given("--version")) {
		return
	}
	w.inherit()
	w.via = append(slices.Clip(w.via), c.Args)
	switch {
	case len(rest) == 0 || given("-s"):
		w.shellCode(c, in, rest, Word{})
	case given("-c"):
		w.shellCode(c, rest[0], rest[min(2, len(rest)):], in)
	case oneOf(rest[0].Value, "- /dev/stdin"):
		w.shellCode(c, in, rest[1:], Word{})
	default:
		w.shellCode(c, w.read(rest[0], in), rest[1:], in)
	}
}

// inherit keeps only the variables that a child shell would start with.
func (w *walker) inherit() {
	vars := map[string][]Word{}
	for name := range w.exported {
		vars[name] = w.vars[name]
	}
	for _, assignment := range w.env {
		name, value, _ := strings.Cut(assignment.Value, "=")
		vars[name] = []Word{assignment.with(value)}
	}
	w.spend(len(vars) / 8)
	w.vars = vars
}

// inlineCode returns the program that an interpreter or a framework's console would run.
func (w *walker) inlineCode(a argv, in Word) (Word, bool) {
	switch {
	case a.tool == "deno" && a.contains("eval"):
		return w.join(a.after("eval").operands(""), "\n"), true
	case a.tool == "deno" && a.contains("run"):
		script := a.after("run").operands("")
		return Word{origin: downloaded}, len(script) > 0 && strings.HasPrefix(script[0].Value, "http")
	case a.tool == "rails" && a.contains("runner console c"):
		return w.join(append(a.after("runner").operands("-e"), in), "\n"), true
	case oneOf(a.tool, "manage.py django-admin artisan") && a.contains("shell shell_plus tinker"):
		if code, ok := a.value("-c --command --execute"); ok {
			return code, true
		}
		return in, true
	}
	i := slices.IndexFunc(interpreters, func(it interpreter) bool { return oneOf(a.tool, it.programs) })
	if i < 0 {
		return Word{}, false
	}
	it := interpreters[i]
	options, rest := readOptions(withoutBarePrint(a.args), it.inline+" "+it.valueFlags)
	var code []Word
	for _, opt := range options {
		if oneOf(opt.name, it.noRunFlags) {
			return Word{}, false
		}
		if oneOf(opt.name, it.inline) {
			code = append(code, opt.value)
		}
	}
	switch {
	case len(code) > 0:
		return w.join(code, "\n"), true
	case len(rest) > 0:
		return w.read(rest[0], in), true
	}
	return in, true
}

// withoutBarePrint drops the -p of "node -p -e CODE", which has no value there.
func withoutBarePrint(args []Word) []Word {
	for i := 1; i < len(args); i++ {
		if oneOf(args[i-1].Value, "-p --print") && isFlag(args[i].Value) {
			return slices.Concat(args[:i-1], args[i:])
		}
	}
	return args
}

// program finds what inline code does: through its libraries, in SQL, and in the shell.
func (w *walker) program(c *command, code string, lang language) {
	p := lex(code, lang)
	for call := range p.calls() {
		if !w.spend(call.size() / bytesPerStep) {
			return
		}
		c.effects |= call.databaseEffect()
		switch {
		case call.removesTree():
			if paths := call.paths(); len(paths) == 0 || c.anyNotDisposable(paths) {
				c.effects |= removesTree
			}
		case call.startsProcess():
			w.subshell(func() { w.process(c, call) })
		case oneOf(call.name, "exec eval") && (call.mentions("urlopen") || call.mentions("requests")):
			c.effects |= runsDownload
		}
		if oneOf(call.name, "execute executescript exec query run raw do sql statement unprepared exec_driver_sql $executeRawUnsafe") {
			for _, text := range call.strings() {
				c.effects |= sqlEffects(text)
			}
		}
		for _, name := range call.changedFiles() {
			c.effects |= c.writeEffects(name)
			w.name(NamedFile{Word: name, Tree: call.removesTree()})
		}
	}
	for _, text := range p.commands {
		w.subshell(func() { w.script(text, Word{}) })
	}
}

// process walks the command line, or the list of arguments, that inline code runs.
func (w *walker) process(c *command, call invocation) {
	w.via = append(slices.Clip(w.via), c.Args)
	switch args := call.arguments(); {
	case len(args) == 0 || args[0].Value == unknownValue:
	case strings.Contains(args[0].Value, " "):
		w.script(args[0].Value, Word{})
	default:
		w.run(c.Text, args, Word{})
	}
}

func (v invocation) removesTree() bool {
	if oneOf(v.name, "rm rmSync rmdir rmdirSync remove removeSync") && v.mentions("recursive") {
		return true
	}
	return oneOf(v.name, "rmtree remove_tree rm_rf rm_r remove_dir remove_entry remove_entry_secure rimraf rimrafSync "+
		"emptyDir emptyDirSync deleteDirectory") ||
		v.name == "removeSync" && v.receiver != "Deno" || v.name == "sync" && v.receiver == "rimraf"
}

func (v invocation) startsProcess() bool {
	return oneOf(v.name, "system popen Popen run call check_call check_output getoutput exec execSync execFile "+
		"execFileSync spawn spawnSync shell_exec passthru capture2 capture3")
}

func (v invocation) changedFiles() []Word {
	switch {
	case oneOf(v.name, "rename renameSync move mv"):
		return withPolicies(append(v.paths(), v.arguments()...))
	case oneOf(v.name, "copy copy2 copyfile copyFile copyFileSync cp cpSync"):
		args := v.arguments()
		return args[min(1, len(args)):]
	case v.writesFile():
		return v.paths()
	}
	return nil
}

func (v invocation) writesFile() bool {
	if v.name == "open" {
		return slices.ContainsFunc(v.strings(), func(mode string) bool { return oneOf(mode, "w wb a ab w+ r+ r+b > >>") })
	}
	return oneOf(v.name, "write writeFile writeFileSync appendFile appendFileSync write_text write_bytes "+
		"file_put_contents unlink unlinkSync remove rmSync")
}
