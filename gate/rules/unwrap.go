package rules

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// unwrap walks the command inside a wrapper. It reports false if args is not a
// wrapper with something to run.
func (w *walker) unwrap(text string, args []Word, in Word) (out Word, ok bool) {
	a := newArgv(args)
	if oneOf(a.tool, "xargs gxargs parallel") {
		w.subshell(func() { out, ok = w.xargs(text, args, in) })
		return out, ok
	}
	for _, f := range tables().wrappers[a.tool] {
		rest, matched := f.match(a)
		if !matched {
			continue
		}
		outer := w.scope
		w.via = append(slices.Clip(w.via), args)
		out, ok = w.walkWrapped(f.wrapper, text, rest, in)
		if oneOf(a.tool, "command builtin") { // these run cd in the same shell
			outer.dir = w.dir
			outer.dirIsCertain = w.dirIsCertain
		}
		w.scope = outer
		return out, ok
	}
	return Word{}, false
}

func (w *walker) walkWrapped(wr *wrapper, text string, args []Word, in Word) (Word, bool) {
	options, rest := wr.split(w.splitString(wr, args))
	if wr.remote {
		w.scope = scope{remote: true, via: w.via, placeholder: w.placeholder, inScript: w.inScript, guessed: w.guessed}
	} else if wr.anywhere {
		w.chdir(Word{})
	}
	var code Word
	for _, opt := range options {
		switch {
		case oneOf(opt.name, "--help --version"):
			return Word{}, false
		case oneOf(opt.name, wr.chdir):
			w.chdir(opt.value)
		case oneOf(opt.name, wr.script):
			code = opt.value
		case opt.name == "--entrypoint":
			rest = append([]Word{opt.value}, rest...)
		}
	}
	for len(rest) > 0 && !wr.joins && !wr.types && (isAssignment(rest[0].Value) || rest[0].Value == "-") {
		if rest[0].Value != "-" {
			w.env = append(slices.Clip(w.env), rest[0])
		}
		rest = rest[1:]
	}
	switch {
	case code.Value != "":
	case len(rest) > 0 && wr.types:
		code = typed(rest)
	case len(rest) > 0 && wr.joins:
		code = w.join(rest, " ")
	case len(rest) > 0:
		return w.run(text, rest, in), true
	case wr.shell && (in.Value != "" || in.origin == downloaded):
		code = in
		in = Word{}
	default:
		return Word{}, false
	}
	if isDownloadedCode(code) {
		w.record(text, w.via[len(w.via)-1]).effects = runsDownload
		return Word{}, true
	}
	if wr.powerShell {
		w.powerShell = true
		w.guessed = true
		code.Value = powerShellAsBash.Replace(code.Value)
	}
	return w.script(code.Value, in), true
}

// typed returns the text that keys, as tmux and screen name them, put on a shell's command line.
func typed(keys []Word) Word {
	var text strings.Builder
	for _, key := range keys {
		switch {
		case oneOf(key.Value, "Enter KPEnter C-m C-j C-c C-u"):
			text.WriteByte('\n')
		case key.Value == "Space":
			text.WriteByte(' ')
		default:
			text.WriteString(typedNewlines.Replace(key.Value))
		}
	}
	return Word{Value: text.String()}
}

var typedNewlines = strings.NewReplacer(`\n`, "\n", "^M", "\n")

// splitString replaces an option such as env's -S by the words of its value.
func (w *walker) splitString(wr *wrapper, args []Word) []Word {
	for rest := args; wr.splits != "" && len(rest) > 0 && isFlag(rest[0].Value); {
		opt, after := readOption(rest, wr.valueFlags+" "+wr.chdir+" "+wr.splits)
		if !oneOf(opt.name, wr.splits) {
			rest = after
			continue
		}
		values, err := Words("env "+opt.value.Value, w.at)
		if err != nil {
			values = strings.Fields("env " + opt.value.Value)
		}
		words := literals(values[1:])
		for i, word := range words {
			words[i].Known = opt.value.Known && !strings.Contains(word.Value, "$")
		}
		return slices.Concat(args[:len(args)-len(rest)], words, after)
	}
	return args
}

// split separates a wrapper's own options from the command that it runs.
func (wr *wrapper) split(args []Word) (options []option, command []Word) {
	if wr.starts != "" {
		i := slices.IndexFunc(args, func(w Word) bool { return oneOf(w.Value, wr.starts) })
		if i < 0 {
			return nil, nil
		}
		return nil, args[i+1:]
	}
	valueFlags := wr.valueFlags
	if wr.script != "" || wr.chdir != "" {
		valueFlags += " " + wr.script + " " + wr.chdir
	}
	dashes := wr.dashes && (wr.skip == 0 || argv{args: args}.contains("--"))
	for skip := wr.skip; ; skip-- {
		more, rest := readOptions(args, valueFlags)
		options = append(options, more...)
		ended := len(rest) < len(args) && args[len(args)-len(rest)-1].Value == "--"
		if len(rest) == 0 || skip <= 0 && (ended || !dashes) {
			return options, rest
		}
		if rest[0].Value == "-" { // su - user
			skip++
		}
		if tool := imageTool(rest[0].Value); wr.valueFlags == dockerValueFlags && len(rest) > 1 && tool != "" && !oneOf(rest[1].Value, tool+" "+shells) {
			return options, append([]Word{literal(tool)}, rest[1:]...)
		}
		args = rest[1:]
	}
}

// imageTool returns the program that a container image runs by itself, if it is one that the rules know.
func imageTool(image string) string {
	name, _, _ := strings.Cut(baseName(image), ":")
	name = strings.TrimSuffix(name, "-cli")
	if strings.Contains(image, "/") && oneOf(name, "terraform aws kubectl helm flyway liquibase rclone mc migrate") {
		return name
	}
	return ""
}

func isAssignment(s string) bool {
	name, _, ok := strings.Cut(s, "=")
	return ok && syntax.ValidName(name)
}

// xargs walks the command that xargs or GNU parallel builds from its input.
func (w *walker) xargs(text string, args []Word, in Word) (Word, bool) {
	options, rest := readOptions(args[1:], "-a -d -E -I -J -L -n -P -s -j --arg-file --delimiter --max-args --max-procs --jobs")
	if len(rest) == 0 || slices.ContainsFunc(options, func(o option) bool { return oneOf(o.name, "--help --dry-run") }) {
		return Word{}, false
	}
	w.via = append(slices.Clip(w.via), args)
	w.placeholder = Word{Value: "{}", origin: in.origin}
	if in.origin == downloaded {
		w.placeholder.origin = written // an argument taken from a reply is data
	}
	replaces := false
	for _, opt := range options {
		if oneOf(opt.name, "-I -J -i --replace") {
			replaces = true
			if opt.value.Value != "" {
				w.placeholder.Value = opt.value.Value
			}
		}
	}
	if toolName(args[0].Value) == "parallel" {
		if end := slices.IndexFunc(rest, func(w Word) bool { return strings.HasPrefix(w.Value, ":::") }); end >= 0 {
			rest = rest[:end]
		}
		code := w.join(rest, " ").Value
		if !strings.Contains(code, "{}") {
			code += " {}"
		}
		return w.script(code, Word{}), true
	}
	switch {
	case replaces:
	case in.Known && len(options) == 0:
		rest = slices.Concat(rest, literals(strings.Fields(in.Value)))
	default:
		rest = append(slices.Clip(rest), w.placeholder)
	}
	return w.runWithPlaceholder(text, rest), true
}

// runWithPlaceholder walks a command in which the current placeholder is filled in.
func (w *walker) runWithPlaceholder(text string, args []Word) Word {
	marked := make([]Word, len(args))
	for i, arg := range args {
		marked[i] = w.markPlaceholder(arg)
	}
	return w.run(text, marked, Word{})
}
