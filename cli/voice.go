package cli

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"conduit/internal/api"
	"conduit/tui/voice"
)

func (a *app) voiceCommand() *cobra.Command {
	var handsFree bool
	start := api.VoiceStart{Mode: api.PushToTalk}
	c := command("voice", "Talk to Luna through this machine's microphone and speaker", func(ctx context.Context, _ []string) error {
		if handsFree || start.WakeWord != "" {
			start.Mode = api.WakeWord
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
	return c
}

func (a *app) voice(ctx context.Context, start api.VoiceStart) error {
	settings, err := a.loadConfig()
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
		// Raw mode disables Ctrl-Z, which would leave the recorder running behind a shell's
		// prompt.
		saved, err := term.MakeRaw(stdin)
		if err != nil {
			return err
		}
		defer func() { _ = term.Restore(stdin, saved) }()
		t.keys = true
		go readTalkKeys(os.Stdin, presses, stop)
	} else {
		go readTalkLines(os.Stdin, presses, start.Mode == api.PushToTalk)
	}
	defer t.status("")
	err = voice.Run(ctx, client, voice.Options{Start: start, Programs: settings.Voice, Presses: presses, OnEvent: t.printEvent})
	if err == nil && ctx.Err() == nil && t.failed {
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
