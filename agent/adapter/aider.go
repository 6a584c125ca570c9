package adapter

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
		Adjust: adjustAider, AsksFirst: true,
	}
}

func adjustAider(l *Launch) error {
	// It takes any unambiguous start of a flag, and has no other that starts so.
	if slices.ContainsFunc(l.Args, func(arg string) bool { return strings.HasPrefix(arg, "--y") }) {
		return errors.New("--yes-always would answer the questions that are aider's only gate; leave it out")
	}
	l.Env = l.Env.With("AIDER_YES_ALWAYS", "false") // which outranks its settings file
	if l.Again {
		l.Prepend("--restore-chat-history")
	}
	briefing, err := l.Write("conduit.md", []byte(l.Briefing(false)))
	l.Prepend("--read", briefing)
	return err
}
