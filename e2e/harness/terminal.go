package harness

import (
	"flag"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

var shots = flag.String("shots", "", "a directory for the screens that tests capture")

const tmuxConfig = `set -g status off
set -g default-terminal tmux-256color
set -g history-limit 20000
set -s escape-time 0
set -s extended-keys on
set -s set-clipboard on
`

// Terminal is a person's terminal window: the one pane of a private tmux server.
type Terminal struct {
	s      *Sandbox
	socket string
	closed bool
}

// TerminalColors gives the terminals opened from now on default colours, as
// "#rrggbb", to tell a program that asks. Without them it gets no answer.
func (s *Sandbox) TerminalColors(foreground, background string) {
	s.tmuxStyle = fmt.Sprintf("set -g window-style 'fg=%s,bg=%s'\n", foreground, background)
}

// Attach opens a terminal that runs conduit with the arguments.
func (s *Sandbox) Attach(cols, rows int, args ...string) *Terminal {
	s.t.Helper()
	return s.Terminal(cols, rows, append([]string{"conduit"}, args...)...)
}

// Terminal opens a terminal that runs a command in the project. The window stays
// when the command ends. Without tmux the test is skipped.
func (s *Sandbox) Terminal(cols, rows int, command ...string) *Terminal {
	s.t.Helper()
	s.Needs("tmux")
	term := &Terminal{s: s, socket: filepath.Join(s.Root, unique("tmux"))}
	words := make([]string, len(command))
	for i, word := range command {
		words[i] = Quote(word)
	}
	s.Write(term.socket+".conf", tmuxConfig+s.tmuxStyle)
	s.Write(term.socket+".sh", fmt.Sprintf("trap : INT\n%s\necho $? >%s\nexec cat >/dev/null\n",
		strings.Join(words, " "), Quote(term.socket+".exit")))
	term.Tmux("-f", term.socket+".conf", "new-session", "-d", "-x", strconv.Itoa(cols), "-y", strconv.Itoa(rows), "sh", term.socket+".sh")
	s.t.Cleanup(func() {
		if s.t.Failed() && !term.closed {
			s.t.Logf("terminal of %q:\n%s", command, term.Screen())
		}
		term.Close()
	})
	return term
}

// Tmux runs a tmux command on this terminal, and returns its output.
func (term *Terminal) Tmux(args ...string) string {
	term.s.t.Helper()
	result := term.s.Finish(term.s.Command("tmux", append([]string{"-u", "-S", term.socket}, args...)...))
	if result.Code != 0 {
		term.s.t.Fatalf("tmux %.200q: %s", args, result)
	}
	return result.Stdout
}

// Close closes the window abruptly, as a dropped connection does.
func (term *Terminal) Close() {
	term.s.t.Helper()
	if !term.closed {
		term.closed = true
		term.Tmux("kill-server")
	}
}

// WaitExit waits for the terminal's command to end, and returns its status.
func (term *Terminal) WaitExit() int {
	term.s.t.Helper()
	return term.s.waitNumber(term.socket + ".exit")
}

// Resize resizes the window.
func (term *Terminal) Resize(cols, rows int) {
	term.s.t.Helper()
	term.Tmux("resize-window", "-x", strconv.Itoa(cols), "-y", strconv.Itoa(rows))
}

// Screen returns the window's text, less the blank rows at the bottom.
func (term *Terminal) Screen() string {
	term.s.t.Helper()
	return strings.TrimRight(term.Tmux("capture-pane", "-p"), "\n")
}

// Styled returns the window's text with its colours, as SGR sequences. tmux 3.3
// leaves out the colour of cells erased at the end of a row.
func (term *Terminal) Styled() string {
	term.s.t.Helper()
	return term.Tmux("capture-pane", "-peN")
}

// Shoot saves the window as NAME.ansi in the -shots directory, if there is one.
func (term *Terminal) Shoot(name string) {
	term.s.t.Helper()
	if *shots != "" {
		path, err := filepath.Abs(filepath.Join(*shots, name+".ansi"))
		term.s.Check(err)
		term.s.Write(path, term.Styled())
	}
}

// WaitFor waits for the window to show all the texts, and returns its text. It
// looks twice, since tmux 3.3 may capture the top of one frame over the bottom of
// the one before.
func (term *Terminal) WaitFor(texts ...string) (screen string) {
	term.s.t.Helper()
	term.s.Until(fmt.Sprintf("the terminal shows %q", texts), func() bool {
		if !ContainsAll(term.Screen(), texts...) {
			return false
		}
		screen = term.Screen()
		return ContainsAll(screen, texts...)
	})
	return screen
}

// WaitGone waits for the window not to show the text.
func (term *Terminal) WaitGone(text string) {
	term.s.t.Helper()
	term.s.Until(fmt.Sprintf("the terminal no longer shows %q", text), func() bool {
		return !strings.Contains(term.Screen(), text)
	})
}

// Find waits for the text and returns the cell where it starts, counted from 0.
func (term *Terminal) Find(text string) (x, y int) {
	term.s.t.Helper()
	before, _, _ := strings.Cut(term.WaitFor(text), text)
	rows := strings.Split(before, "\n")
	return ansi.StringWidth(rows[len(rows)-1]), len(rows) - 1
}

// Format expands a tmux format, such as "#{alternate_on}".
func (term *Terminal) Format(format string) string {
	term.s.t.Helper()
	return strings.TrimSpace(term.Tmux("display-message", "-p", format))
}

// Cursor returns the cell that the cursor is on, and whether it shows.
func (term *Terminal) Cursor() (x, y int, visible bool) {
	term.s.t.Helper()
	_, err := fmt.Sscan(term.Format("#{cursor_x} #{cursor_y} #{cursor_flag}"), &x, &y, &visible)
	term.s.Check(err)
	return x, y, visible
}

// Clipboard returns what was last copied by OSC 52, if anything.
func (term *Terminal) Clipboard() string {
	term.s.t.Helper()
	if term.Tmux("list-buffers") == "" {
		return ""
	}
	return term.Tmux("show-buffer")
}

// Record returns a function that gives the bytes that the terminal has been sent since this call.
func (term *Terminal) Record() (sent func() string) {
	term.s.t.Helper()
	file := filepath.Join(term.s.Root, unique("sent"))
	term.s.Write(file, "")
	term.Tmux("pipe-pane", "exec cat >>"+Quote(file))
	return func() string { return term.s.Read(file) }
}
