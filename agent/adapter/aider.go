package adapter

import (
	_ "embed"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"conduit/gate"
	"conduit/internal/api"
	"conduit/internal/textfmt"
)

var (
	gptOSSKind   = aiderKind("gpt-oss", "gpt-oss on Groq, in aider", "groq/openai/gpt-oss-120b", "GROQ_API_KEY")
	nemotronKind = aiderKind("nemotron", "Nemotron on OpenRouter, in aider", "openrouter/nvidia/nemotron-3-super-120b-a12b", "OPENROUTER_API_KEY")
)

func aiderKind(name, title, model, key string) Kind {
	return Kind{
		Name: name, Title: title, Model: model, Requires: []string{key},
		Binary: "aider", Install: "python -m pip install aider-install && aider-install",
		Args: []string{
			"--no-auto-commits", "--no-show-model-warnings", "--no-check-update",
			"--no-show-release-notes", "--no-analytics", "--no-gitignore",
			"--no-gui", "--fancy-input", // the terminal's own prompt, which takes a paste
		},
		Adapter: aider{}, Pastes: true, OwnsTurn: true, NoQueue: true,
	}
}

// aider has no hooks of its own, so its interpreter loads a module of Conduit's as it starts.
type aider struct{}

var (
	//go:embed aider_loader.py
	aiderLoader []byte
	//go:embed aider_hook.py
	aiderHook []byte
)

// aiderTripwire is a flag that the loader removes once the hook is in place. aider does
// not know it, and so does not start without the hook.
const aiderTripwire = "--conduit-could-not-load-its-hook"

var aiderTools = tools{"shell": aiderShellTool, "edit": fileTool("path")}

func (aider) Inject(l *Launch) error {
	// It takes any unambiguous start of a flag, and has no other that starts so.
	if slices.ContainsFunc(l.Args, func(arg string) bool { return strings.HasPrefix(arg, "--y") }) {
		return errors.New("--yes-always would answer aider's questions unseen; leave it out")
	}
	settings := struct {
		Hook     []string `json:"hook"`
		Briefing string   `json:"briefing"`
	}{l.Hook, l.Briefing(false)}
	for name, content := range map[string][]byte{
		"sitecustomize.py": aiderLoader, "conduit_hook.py": aiderHook, "conduit.json": encode(settings),
	} {
		if _, err := l.Write(name, content); err != nil {
			return err
		}
	}
	l.Env = l.Env.With("PYTHONPATH", strings.TrimSuffix(l.Scratch+":"+l.Env.Get("PYTHONPATH"), ":"))
	if l.Again {
		l.Prepend("--restore-chat-history")
	}
	l.Prepend(aiderTripwire,
		"--chat-history-file", filepath.Join(l.Scratch, "chat.md"),
		"--input-history-file", filepath.Join(l.Scratch, "input.txt"))
	if python := pythonIgnoringEnv(l.Path); python != "" {
		l.Prepend(l.Path)
		l.Path = python
	}
	return nil
}

// pythonIgnoringEnv returns the interpreter of a script that starts it with -E, as those
// of pipx do. That flag would hide PYTHONPATH.
func pythonIgnoringEnv(script string) string {
	file, err := os.Open(script)
	if err != nil {
		return "" // starting it will say why
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 4096))
	line, _, _ := strings.Cut(string(start), "\n")
	if !strings.HasPrefix(line, "#!") || !strings.HasSuffix(line, " -E") {
		return ""
	}
	return strings.TrimSpace(strings.TrimSuffix(line[len("#!"):], " -E"))
}

func (aider) Parse(payload []byte) (Event, error) {
	e, err := parseReport(payload, aiderTools)
	e.Asking = AskingInPane
	return e, err
}

func (aider) Reply(_ Event, r api.Ruling) string { return string(encode(r)) }

// aiderShellTool reads a block, of which aider runs each line in a new shell. A line that
// in one script would change the meaning of the next, such as a cd or the start of a
// here-document, is given its own shell here too.
func aiderShellTool(input jsonObject, call *gate.ToolCall) error {
	var block string
	err := member(input, "command", &block)
	lines := strings.Split(block, "\n")
	for i, line := range lines[:len(lines)-1] {
		if !leavesShellAsItWas(line) {
			lines[i] = textfmt.ShellCommand("sh", "-c", line)
		}
	}
	call.Command = strings.Join(lines, "\n")
	return err
}

// shellStateWords are the keywords and built-in commands whose effect outlasts their line.
const shellStateWords = `. alias builtin case cd command coproc declare do done elif else esac eval exec exit export fi for
	function if local popd pushd readonly return select set shopt source then time trap typeset unset until while`

var onlyWords = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*[\w./~-]+(\s[\w\s./~*@:,+=-]*)?$`) })

func leavesShellAsItWas(line string) bool {
	words := strings.Fields(line)
	if len(words) == 0 || strings.HasPrefix(words[0], "#") {
		return true
	}
	return onlyWords().MatchString(line) && !slices.Contains(strings.Fields(shellStateWords), words[0])
}
