package console

import (
	"strings"
	"testing"

	"conduit/store/config"
)

func TestDesktopNoticeUsesOneSequencePerTerminal(t *testing.T) {
	for names, want := range map[string]string{
		"xterm-kitty":               "\x1b]99;",
		"kitty(0.39.1)":             "\x1b]99;",
		"xterm-256color vscode":     "\x1b]99;",
		"iTerm2 3.5.11":             "\x1b]9;Conduit: ",
		"xterm-256color iTerm.app":  "\x1b]9;Conduit: ",
		"xterm-ghostty":             "\x1b]777;notify;Conduit;",
		"xterm-256color":            "\x1b]777;notify;Conduit;",
		"screen-256color":           "\x1b]777;notify;Conduit;",
		"tmux 3.4 screen iTerm2":    "\x1bPtmux;\x1b\x1b]9;",
		"tmux-256color":             "\x1bPtmux;\x1b\x1b]777;",
		"xterm-256color customized": "\x1b]777;",
	} {
		got := Desktop{choice: config.DesktopAuto}.notice(names, "news")
		if !strings.HasPrefix(got, want) || strings.Count(got, "news") != 1 {
			t.Errorf("%s is sent %q, want one %q", names, got, want)
		}
	}
}

func TestDesktopNoticeEscapesItsText(t *testing.T) {
	const hostile = "4;3;\a\x1b\\\x1b]0;owned\u009c\x9c\x18\n"
	for _, choice := range []config.Desktop{config.DesktopOSC9, config.DesktopOSC99, config.DesktopOSC777} {
		d := Desktop{choice: choice}
		got, plain := d.notice("", hostile), d.notice("", "plain")
		for _, special := range []string{";", "\a", "\x1b", "\u009c", "\x18", "\n"} {
			if strings.Count(got, special) != strings.Count(plain, special) {
				t.Errorf("%s lets %q through: %q", choice.Name, special, got)
			}
		}
	}
}
