package adapter

import (
	"path/filepath"

	"conduit/agent/status"
)

// Kinds that are no particular agent.
const (
	// Shell is the person's own shell, which raises no gates until an agent runs in it.
	Shell = "shell"
	// Exec is any command, guarded by reading its screen.
	Exec = "exec"
	// Dispatcher is Conduit itself, running a workflow for the person.
	Dispatcher = "board"
	// Scripted is the demo's stand-in.
	Scripted = "scripted"
)

// Kind describes a program that Conduit can host. Only Name, Title and Binary are needed.
type Kind struct {
	Name, Title string
	Binary      string
	// Install is the command that a person without the binary is shown.
	Install string
	// Requires names the variables without which it cannot work.
	Requires []string
	// Args come before the person's own, after any --model.
	Args  []string
	Model string
	// Unlisted keeps it out of `conduit kinds`.
	Unlisted bool
	Versions Versions

	// Adapter is nil for a program that has no hook.
	Adapter Adapter
	Syntax  Syntax
	Modes   Modes
	// NoSession are arguments with which it only does a chore, and gets no hook in a shell pane.
	NoSession []string

	// StateInTitle, if set, reads its state from the window title.
	StateInTitle func(title string) status.Activity
	// StateOnScreen, if set, reads from its screen the changes of state that its hook leaves out.
	StateOnScreen func(lines []string) status.Activity
	// ErrorMark starts the line on its screen that says why a turn failed, if it says so only there.
	ErrorMark string
	// CountTokens, if set, adds one line of its transcript to a tally.
	CountTokens func(line []byte, t *Tally)
	// ReportsLimits means that it says how much of its allowance is used, and when that resets.
	ReportsLimits bool

	// InterruptKeys end its turn; nil is Ctrl-C.
	InterruptKeys []string
	// Box is how to tell that it can take input, if bracketed paste does not.
	Box InputBox
	// Pastes means that it turns bracketed paste on once it can take input.
	Pastes bool
	// QuickEnter means that it takes Enter right behind a paste.
	QuickEnter bool
	// OwnsTurn means that its hook can end a turn, and is ended by an interrupt.
	// For the others Conduit sees to both.
	OwnsTurn bool
	// TakesEarly means that its hook reports a prompt as that joins its queue, and
	// reports later that the model has it.
	TakesEarly bool
	// NoQueue means that text typed during a turn would reach a command or a question,
	// or go unreported by its hook.
	NoQueue bool
	// HookStartsLate means that its hook is first heard from with the first prompt.
	HookStartsLate bool
	// DialogFirst means that its own dialog comes before the hook for a tool call.
	DialogFirst bool
	// Yields means that its model may stop waiting for a call that is held.
	Yields bool
	// Native means that Conduit draws its pane, and is told of its dialogs.
	Native bool
}

// InputBox is how an agent's input box looks.
type InputBox struct {
	// Hint is text that shows once it takes input.
	Hint string
	// Placeholder means that Hint shows exactly while the box is empty.
	Placeholder bool
	// Completes means that Enter would complete a message's last word, so a space follows it.
	Completes bool
	// Busy are texts that show for as long as it takes no input.
	Busy []string
}

// Personal reports whether the pane is the person's own, and so is not watched.
func (k Kind) Personal() bool { return k.Name == Shell || k.Name == Dispatcher }

// Builtin returns the kinds that Conduit comes with. To add one, add it here.
func Builtin() []Kind {
	return []Kind{
		claudeKind,
		codexKind,
		geminiKind,
		copilotKind,
		qwenKind(),
		openCodeKind,
		piKind,
		elyraKind,
		gptOSSKind,
		nemotronKind,
		{Name: Shell, Title: "Your shell"},
		{Name: Exec, Title: "Any command"},
		{Name: Dispatcher, Title: "A workflow's dispatcher", Unlisted: true},
		scriptedKind,
	}
}

// ByProgram returns the built-in kind whose binary is at path.
func ByProgram(path string) (Kind, bool) {
	for _, kind := range Builtin() {
		if kind.Binary == filepath.Base(path) {
			return kind, true
		}
	}
	return Kind{}, false
}
