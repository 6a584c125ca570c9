package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/charmbracelet/x/ansi"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/voice"
)

// transcript prints a conversation on standard output, and the rest on standard error.
type transcript struct {
	out io.Writer
	// live keeps the phase on the terminal's last row, in place of a line for each.
	live bool
	// keys is set if the terminal is raw, to read them.
	keys bool
	// route names the server's machine, if it is another.
	route   string
	session api.VoiceSession
	phase   string
	failed  bool
}

func (t *transcript) printEvent(update voice.Event) {
	switch {
	case update.Started != nil:
		t.session = *update.Started
		to := t.route + "to " + t.session.Destination
		where := "What you say goes " + to + "."
		if word := t.session.WakeWord; word != "" {
			where = fmt.Sprintf("The microphone stays open, and all speech in the room goes %s. %s answers to %q.", to, t.session.Name, word)
		}
		t.print(os.Stderr, where)
	case update.Heard != "":
		t.print(t.out, "You: "+update.Heard)
	case update.Said != "":
		t.print(t.out, t.session.Name+": "+update.Said)
	case update.Failure != "":
		t.failed = true
		t.print(os.Stderr, "✗ "+update.Failure)
	case update.Phase != "" && t.live:
		t.phase = t.describe(update.Phase)
		t.status(t.phase)
	case update.Phase != "":
		t.print(os.Stderr, t.describe(update.Phase))
	}
}

func (t *transcript) describe(phase voice.Phase) string {
	var sign, keys string
	switch phase {
	case voice.Ready:
		sign, keys = "○ Ready", "Enter talks, q quits"
	case voice.Opening:
		sign = "◌ Opening the microphone"
	case voice.Listening:
		sign, keys = "● Listening", "Enter sends"
		if t.session.WakeWord != "" {
			keys = "q quits"
		}
	case voice.Thinking:
		sign = "… Thinking"
	case voice.Speaking:
		sign, keys = "♪ Speaking", "Enter cuts off"
	}
	if t.session.WakeWord != "" && (phase == voice.Thinking || phase == voice.Speaking) {
		sign += ", mic open"
	}
	if t.keys && keys != "" {
		sign += " · " + keys
	}
	return sign
}

func (t *transcript) print(to io.Writer, text string) {
	t.status("")
	fmt.Fprintln(to, textfmt.VisibleLine(text))
	if t.keys && !t.live {
		fmt.Fprint(os.Stderr, "\r")
	}
	t.status(t.phase)
}

// status rewrites the last row, which must not wrap.
func (t *transcript) status(text string) {
	if t.live {
		fmt.Fprint(t.out, "\r", ansi.EraseEntireLine, ansi.ResetModeAutoWrap, text, ansi.SetModeAutoWrap)
	}
}
