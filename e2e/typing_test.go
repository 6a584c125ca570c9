package e2e

import (
	"strings"
	"testing"

	"conduit/e2e/harness"
)

func TestTypingEachKeyArrivesAsItself(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	term := watch(s, alice, 120, 30)
	keys := []string{"<", "é", "日", "\x0f", "\x07", "\x03", "\x1a", "\t", "\x1b[Z", "\x7f", "\r", "\x1b[1;3D", "\x1b[1;5C", "\x1bb", "\x1b[3~", "\x1bOP", "\x1b"}
	for i, key := range keys {
		term.Type(key)
		alice.WaitReceived(strings.Join(keys[:i+1], ""))
	}
	term.Keys("C-b", "C-b", ".")
	if got, want := alice.WaitReceived("."), strings.Join(keys, "")+"\x02."; got != want {
		t.Errorf("alice received %q, want %q", got, want)
	}
}

func TestTypingShiftEnterReachesAProgramThatAsksForKittyKeys(t *testing.T) {
	s := harness.New(t)
	alice := s.StandIn("alice")
	alice.Show("\x1b[>1u")
	watch(s, alice, 120, 30).Type("\x1b[13;2u")
	alice.WaitReceived("\x1b[13;2u")
}

func TestTypingPasteArrivesOnceAndWhole(t *testing.T) {
	for name, test := range map[string]struct {
		lines               int
		mode, before, after string
	}{
		"twelve lines": {12, "\x1b[?2004h", "\x1b[200~", "\x1b[201~"},
		"a megabyte":   {70_000, "\x1b[?2004h", "\x1b[200~", "\x1b[201~"},
		"unbracketed":  {lines: 12},
	} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			alice := s.StandIn("alice")
			alice.Show(test.mode)
			term := watch(s, alice, 120, 30)
			text := strings.Repeat("a line, 日本\n", test.lines)
			term.Paste(text)
			term.Type("!")
			want := test.before + strings.ReplaceAll(text, "\n", "\r") + test.after + "!"
			if got := alice.WaitReceived("!"); got != want {
				t.Errorf("alice received %d bytes, want %d: %.200q", len(got), len(want), got)
			}
		})
	}
}
