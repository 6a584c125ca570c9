package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"conduit/voice/talk"
	"conduit/wire"
)

func (a *app) voiceCommands() []*cobra.Command {
	var handsFree bool
	start := wire.VoiceStart{Mode: wire.PushToTalk}
	c := command("voice", "Talk to Luna through this machine's microphone and speaker", func(ctx context.Context, _ []string) error {
		if handsFree || start.WakeWord != "" {
			start.Mode = wire.WakeWord
		}
		return a.voice(ctx, start)
	})
	c.Long = `Talk to Luna through this machine's microphone and speaker.

Enter or Space opens the microphone. Stop speaking, or press again, to send. While
she speaks, either key cuts her off. Ctrl-C or q ends the conversation.

If standard input is not a terminal, each line is a press, and no input at all is
one. The command then ends with the last turn, unless it is hands-free.`
	c.Flags().BoolVar(&handsFree, "hands-free", false, "keep the microphone open, and answer to the wake word")
	c.Flags().StringVar(&start.WakeWord, "wake-word", "", "go hands-free with these `words`, in place of wake_word under [voice]")
	return []*cobra.Command{c}
}

func (a *app) voice(ctx context.Context, start wire.VoiceStart) error {
	config, err := a.loadConfig()
	if err != nil {
		return err
	}
	client, err := a.connect(ctx, a.hello())
	if err != nil {
		return err
	}
	defer client.Close()
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	presses := make(chan struct{}, 1)
	t := &transcript{out: a.out, live: term.IsTerminal(int(os.Stdout.Fd()))}
	if a.machine != nil {
		t.route = "through " + a.machine.Host.Name + " "
	}
	if stdin := int(os.Stdin.Fd()); term.IsTerminal(stdin) {
		// Raw, there is no Ctrl-Z to leave a recorder running behind a shell's prompt.
		saved, err := term.MakeRaw(stdin)
		if err != nil {
			return err
		}
		defer func() { _ = term.Restore(stdin, saved) }()
		t.keys = true
		go readTalkKeys(os.Stdin, presses, stop)
	} else {
		go readTalkLines(os.Stdin, presses, start.Mode == wire.PushToTalk)
	}
	defer t.status("")
	err = talk.Run(ctx, client, talk.Options{Start: start, Programs: config.Voice, Presses: presses, Tell: t.tell})
	if err == nil && ctx.Err() == nil && t.faulted {
		return exitStatus(1)
	}
	return err
}

func readTalkKeys(keyboard io.Reader, presses chan<- struct{}, quit func()) {
	defer quit()
	for keys := make([]byte, 256); ; {
		n, err := keyboard.Read(keys)
		typed := string(keys[:n])
		if err != nil || typed == "q" || strings.ContainsAny(typed, "\x03\x04") {
			return
		}
		// More at once is a paste, or the sequence of another key.
		if typed == " " || typed == "\r" || typed == "\n" {
			select {
			case presses <- struct{}{}:
			default:
			}
		}
	}
}

func readTalkLines(in io.Reader, presses chan<- struct{}, atLeastOne bool) {
	defer close(presses)
	for lines := bufio.NewScanner(in); lines.Scan() || atLeastOne; atLeastOne = false {
		presses <- struct{}{}
	}
}

// transcript prints a conversation on standard output, and the rest on standard error.
type transcript struct {
	out io.Writer
	// live keeps the phase on the terminal's last row, in place of a line for each.
	live bool
	// keys is set if the terminal is raw, to read them.
	keys bool
	// route names the server's machine, if it is another.
	route   string
	session wire.VoiceSession
	phase   string
	faulted bool
}

func (t *transcript) tell(news talk.News) {
	switch {
	case news.Started != nil:
		t.session = *news.Started
		to := t.route + "to " + t.session.Destination
		where := "What you say goes " + to + "."
		if word := t.session.WakeWord; word != "" {
			where = fmt.Sprintf("The microphone stays open, and all speech in the room goes %s. %s answers to %q.", to, t.session.Name, word)
		}
		t.print(os.Stderr, where)
	case news.Heard != "":
		t.print(t.out, "You: "+news.Heard)
	case news.Said != "":
		t.print(t.out, t.session.Name+": "+news.Said)
	case news.Fault != "":
		t.faulted = true
		t.print(os.Stderr, "✗ "+news.Fault)
	case news.Phase != "" && t.live:
		t.phase = t.describe(news.Phase)
		t.status(t.phase)
	case news.Phase != "":
		t.print(os.Stderr, t.describe(news.Phase))
	}
}

func (t *transcript) describe(phase talk.Phase) string {
	var sign, keys string
	switch phase {
	case talk.Ready:
		sign, keys = "○ Ready", "Enter talks, q quits"
	case talk.Opening:
		sign = "◌ Opening the microphone"
	case talk.Listening:
		if sign, keys = "● Listening", "Enter sends"; t.session.WakeWord != "" {
			keys = "q quits"
		}
	case talk.Thinking:
		sign = "… Thinking"
	case talk.Speaking:
		sign, keys = "♪ Speaking", "Enter cuts off"
	}
	if t.session.WakeWord != "" && (phase == talk.Thinking || phase == talk.Speaking) {
		sign += ", mic open"
	}
	if t.keys && keys != "" {
		sign += " · " + keys
	}
	return sign
}

func (t *transcript) print(to io.Writer, text string) {
	t.status("")
	fmt.Fprintln(to, wire.VisibleLine(text))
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
