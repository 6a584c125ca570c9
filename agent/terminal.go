package agent

import (
	"bytes"
	"slices"

	"conduit/agent/pane"
	"conduit/agent/status"
	"conduit/agent/watch"
	"conduit/vterm"
)

// maxEditedLine is under the 1,024 bytes at which macOS cuts a line that the kernel
// edits; Linux cuts at 4,096.
const maxEditedLine = 1000

// paneTerminal implements controller.Terminal.
type paneTerminal struct{ pane *pane.Pane }

func (t paneTerminal) Text() watch.Text {
	term := t.pane.Terminal()
	lines, cursor := term.Lines()
	return watch.Text{Lines: lines, Cursor: cursor, Alternate: term.Modes().AltScreen}
}

func (t paneTerminal) Modes() watch.Modes {
	modes := watch.Modes{BracketedPaste: t.pane.Terminal().Modes().BracketedPaste}
	if process := t.pane.Process(); process != nil {
		modes.EditsLines = process.EditsLines()
		modes.Echoes = process.Echoes()
	}
	return modes
}

func (t paneTerminal) Reported() (status.Activity, string) {
	report := t.pane.Terminal().Status()
	return status.Activity(report.State), report.Message
}

func (t paneTerminal) JobRunning() bool {
	process := t.pane.Process()
	return process.Foreground() != process.PID
}

func (t paneTerminal) Press(name string) {
	input := []byte(name)
	if key, named := vterm.ParseKey(name); named {
		input = t.pane.Terminal().EncodeKey(key)
	}
	_ = t.pane.Write(input) // the program may have ended
}

func (t paneTerminal) Paste(text string) error {
	input := t.pane.Terminal().EncodePaste(text)
	if t.pane.Process().EditsLines() {
		// Ctrl-D hands the program what is typed so far, without ending the line.
		input = bytes.Join(slices.Collect(slices.Chunk(input, maxEditedLine)), []byte{'D' - '@'})
	}
	return t.pane.Write(input)
}

func (t paneTerminal) Title() string          { return t.pane.Terminal().Title() }
func (t paneTerminal) Interrupt() bool        { return t.pane.Process().Interrupt() }
func (t paneTerminal) Freeze()                { t.pane.Process().Tree().Freeze() }
func (t paneTerminal) Thaw()                  { t.pane.Process().Tree().Thaw() }
func (t paneTerminal) Settle()                { t.pane.Settle() }
func (t paneTerminal) ReplayFromHere(on bool) { t.pane.ReplayFromHere(on) }
