package vterm

import (
	"os"
	"slices"
	"testing"
)

// The recordings are of real programs at 100x30, with this package answering
// their queries and encoding their keys. Claude Code 2.1.358 (inline) and Codex
// 0.177.3 start up and get a line, Shift+Enter, a paste, Backspace and a letter.
func TestRecordings(t *testing.T) {
	for name, want := range map[string]struct{ row, state string }{
		"claude": {"  second 日本語 🚀 line", "idle"},
		"codex":  {"  second 日本語 🚀 line", "idle"},
		"vim":    {row: "notes.txt [+]                   34,14          38% notes.txt [+]                  33,16-14       37%"},
		"less":   {row: "row 50 of the notes"},
	} {
		t.Run(name, func(t *testing.T) {
			output := string(must(os.ReadFile("testdata/" + name + ".ansi")))
			term := run(100, 30, output)
			if screen := term.Text(false); !slices.Contains(screen, want.row) {
				t.Errorf("no row %q in %q", want.row, screen)
			}
			equal(t, "state", term.Status().State, want.state)
			t.Run("as in tmux", func(t *testing.T) { startTmux(t).compare(100, 30, output) })
		})
	}
}
