package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"conduit/e2e/harness"
)

// scroller is a program that shows sample lines, and the keys that scroll it.
type scroller struct {
	needs   string
	command []string
	// keys go down and up by lines, and then by pages.
	keys string
}

var scrollers = map[string]scroller{
	"nvim": {
		needs: "nvim", command: []string{"nvim", "-n", "-i", "NONE", "-u", "init.vim", "sample.c"},
		keys: "C-e C-e C-e C-y C-y C-d NPage C-u PPage",
	},
	"less": {needs: "less", command: []string{"less", "-R", "sample.log"}, keys: "j j j k k d f u b"},
	"fzf": {
		needs: "fzf", command: []string{"sh", "-c", "fzf --ansi --sync --reverse --scroll-off=99 <sample.log"},
		keys: "NPage Down Down Down Up Up NPage NPage PPage PPage",
	},
	"lazygit": {
		needs: "lazygit", command: []string{"lazygit", "--use-config-file", "../lazygit.yml"},
		keys: "J J J K K NPage NPage PPage PPage",
	},
	"tmux": {
		needs: "less", command: []string{"sh", "-c", "exec tmux -u -S ../nested$$ -f tmux.conf new-session less -R sample.log"},
		keys: "j j j k k d f u b",
	},
}

func writeScrollerFiles(s *harness.Sandbox) {
	var code, log strings.Builder
	for i := range 300 {
		words := strings.Repeat([]string{"wide ", "日本 ", "é-", "x"}[i%4], i%13)
		fmt.Fprintf(&code, "int entry%d = %d; /* %s */ // %d\n", i, i*i, words, i)
		fmt.Fprintf(&log, "\x1b[38;5;%dmentry%d\x1b[m \x1b[1;4;4%dm%s\x1b[m %d\n", 16+i%240, i, i%8, words, i*i)
	}
	s.Write(".git/info/exclude", "*\n!sample.c\n")
	s.Write("sample.c", code.String())
	s.Write("sample.log", log.String())
	s.Write("init.vim", "set number cursorline termguicolors background=dark shortmess+=F noshowcmd\nsyntax on\n")
	s.Write("tmux.conf", "set -s exit-unattached on\nset -g prefix C-a\nset -g status-right ''\nset -g automatic-rename off\n")
	s.Write("../lazygit.yml", `disableStartupPopups: true
update: {method: never}
git: {autoFetch: false, autoRefresh: false}
gui: {showCommandLog: false, showRandomTip: false, scrollHeight: 1}
`)
}

// scrolled matches a scroll region, and then line feeds or reverse indexes at its edge.
var scrolled = regexp.MustCompile(`\x1b\[\d+;\d+r\x1b\[\d*H(\n|\x1bM)`)

func TestScrollingProgramsLookAsInPlainTmux(t *testing.T) {
	for name, program := range scrollers {
		for _, place := range []string{"alone", "beside"} {
			t.Run(name+" "+place, func(t *testing.T) {
				s := harness.New(t)
				s.Needs(program.needs)
				writeScrollerFiles(s)
				const neighbour = "first of bob's\n\nsecond of bob's\n"
				if place == "beside" {
					s.StandIn("bob").Show(neighbour)
				}
				m := s.Mirror("exec", program.command...)
				m.Backgrounds = true
				m.Agree("entry1")
				term := m.Inside()
				sent := term.Record()
				for key := range strings.FieldsSeq(program.keys) {
					m.Press(key)
					m.Agree()
				}
				term.Shoot("scrolled-" + name + "-" + place)
				s.Until("the terminal has been told to scroll", func() bool { return scrolled.MatchString(sent()) })
				if place == "beside" {
					_, first := term.Find("│first of bob's  ")
					_, second := term.Find("│second of bob's  ")
					if copies := strings.Count(term.Screen(), "of bob's"); first != 2 || second != 4 || copies != 2 {
						t.Errorf("bob's %d lines are in rows %d and %d", copies, first, second)
					}
				}
			})
		}
	}
}
