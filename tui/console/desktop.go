package console

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"conduit/internal/textfmt"
	"conduit/store/config"
)

// Desktop raises notices through the terminal. Unlike its Console, it may be used
// from any goroutine: a notice is one write, which no other can split.
type Desktop struct {
	out    *os.File
	choice config.Desktop
	// names has all that is known of what the terminal is called.
	names string
	// pane is set inside a tmux on this machine.
	pane string
}

// Desktop returns a sender of desktop notices for this terminal.
func (c *Console) Desktop(choice config.Desktop) Desktop {
	d := Desktop{out: c.out, choice: choice, names: c.Name}
	// Prefer the name that the terminal reported: unlike the environment, it is right over
	// ssh and never stale.
	if d.names == "" || hasName(d.names, "tmux") {
		d.names += " " + os.Getenv("TERM") + " " + os.Getenv("TERM_PROGRAM") + " " + os.Getenv("LC_TERMINAL")
	}
	if os.Getenv("TMUX") != "" && term.IsTerminal(int(c.out.Fd())) {
		d.pane = os.Getenv("TMUX_PANE")
	}
	return d
}

// Show raises one notice. Inside tmux it asks tmux first, which takes a moment.
func (d Desktop) Show(ctx context.Context, text string) error {
	if d.choice == config.DesktopOff {
		return nil
	}
	clients, passes := d.tmuxClients(ctx)
	if len(clients) == 0 {
		_, err := d.out.WriteString(d.notice(d.names, text))
		return err
	}
	if passes {
		_, err := d.out.WriteString(ansi.TmuxPassthrough(d.notice(clients[0].names, text)))
		return err
	}
	var err error
	for _, client := range clients {
		err = errors.Join(err, writeTo(client.tty, d.notice(client.names, text)))
	}
	return err
}

// Sequence names the escape sequence that Show would use.
func (d Desktop) Sequence(ctx context.Context) config.Desktop {
	if clients, _ := d.tmuxClients(ctx); len(clients) > 0 {
		return d.sequence(clients[0].names)
	}
	return d.sequence(d.names)
}

// sequence picks one only, since a terminal that knows several would show each.
func (d Desktop) sequence(names string) config.Desktop {
	switch {
	case d.choice != config.DesktopAuto:
		return d.choice
	case hasName(names, "kitty", "vscode", "xterm.js"):
		return config.DesktopOSC99
	case hasName(names, "iterm", "zed"):
		return config.DesktopOSC9
	}
	return config.DesktopOSC777
}

func hasName(names string, wanted ...string) bool {
	for word := range strings.FieldsSeq(strings.ToLower(names)) {
		for _, name := range wanted {
			if strings.HasPrefix(strings.TrimPrefix(word, "xterm-"), name) {
				return true
			}
		}
	}
	return false
}

// notice is the bytes for a terminal with these names, which may be a tmux itself.
func (d Desktop) notice(names, text string) (sequence string) {
	const osc, end = "\x1b]", "\x1b\\"
	// Terminals split at semicolons; U+037E looks the same.
	text = strings.ReplaceAll(ansi.Truncate(textfmt.VisibleLine(text), 240, "…"), ";", "\u037e")
	switch d.sequence(names) {
	case config.DesktopOSC9:
		// Text that began with a number would be taken for one of ConEmu's commands.
		sequence = osc + "9;Conduit: " + text + end
	case config.DesktopOSC99:
		head := osc + "99;i=" + rand.Text()
		sequence = head + ":d=0;Conduit" + end + head + ":p=body;" + text + end
	default:
		sequence = osc + "777;notify;Conduit;" + text + end
	}
	if hasName(names, "tmux") {
		return ansi.TmuxPassthrough(sequence)
	}
	return sequence
}

type tmuxClient struct{ tty, names string }

// tmuxClients lists the terminals attached to the pane's session, and reports whether
// tmux would pass a sequence on. By default it passes none, before 3.4 none from a
// pane that is not shown, and it cannot give two terminals different ones.
func (d Desktop) tmuxClients(ctx context.Context) (clients []tmuxClient, passes bool) {
	if d.pane == "" {
		return nil, false
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	// If tmux does not answer there are no clients, and Show writes the sequence to the
	// pane.
	answer, _ := exec.CommandContext(ctx, "tmux",
		"display-message", "-p", "-t", d.pane, "#{?pane_in_mode,0,#{?window_zoomed_flag,#{pane_active},1}}#{window_active} #{allow-passthrough}", ";",
		"list-clients", "-t", d.pane, "-F", "#{?client_control_mode,,#{client_tty} #{client_termname} #{client_termtype}}").Output()
	state, listing, _ := strings.Cut(string(answer), "\n")
	for line := range strings.Lines(listing) {
		if tty, names, found := strings.Cut(line, " "); found {
			clients = append(clients, tmuxClient{tty, names})
		}
	}
	shown, allowed, _ := strings.Cut(state, " ")
	return clients, len(clients) == 1 && (allowed == "all" || shown == "11" && allowed != "0" && allowed != "off")
}

// writeTo gives up on a terminal that takes no more, as behind a dead link.
func writeTo(tty, sequence string) error {
	file, err := os.OpenFile(tty, os.O_WRONLY|syscall.O_NOCTTY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	_ = file.SetWriteDeadline(time.Now().Add(2 * time.Second)) // with no deadlines it does not block
	_, err = file.WriteString(sequence)
	return err
}
