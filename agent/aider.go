package agent

import (
	"errors"
	"slices"
	"strings"
)

var (
	gptOSSKind   = aiderKind("gpt-oss", "gpt-oss on Groq, in aider", "groq/openai/gpt-oss-120b", "GROQ_API_KEY")
	nemotronKind = aiderKind("nemotron", "Nemotron on OpenRouter, in aider", "openrouter/nvidia/nemotron-3-super-120b-a12b", "OPENROUTER_API_KEY")
)

// aiderKind has no hook. It asks before every command, and its questions are the gate.
func aiderKind(name, title, model, key string) Kind {
	return Kind{
		Name: name, Title: title, Model: model, Requires: []string{key},
		Binary: "aider", Install: "python -m pip install aider-install && aider-install",
		Args: []string{
			"--no-auto-commits", "--no-show-model-warnings", "--no-check-update",
			"--no-show-release-notes", "--no-analytics", "--no-gitignore",
		},
		adjust: adjustAider, asksFirst: true,
	}
}

func adjustAider(l *launch) error {
	// It takes any unambiguous start of a flag, and has no other that starts so.
	if slices.ContainsFunc(l.args, func(arg string) bool { return strings.HasPrefix(arg, "--y") }) {
		return errors.New("--yes-always would answer the questions that are aider's only gate; leave it out")
	}
	l.env = l.env.With("AIDER_YES_ALWAYS", "false") // which outranks its settings file
	if l.again {
		l.prepend("--restore-chat-history")
	}
	briefing, err := l.write("conduit.md", []byte(l.briefing(false)))
	l.prepend("--read", briefing)
	return err
}
