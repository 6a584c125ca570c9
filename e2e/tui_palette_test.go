package e2e

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"conduit/e2e/harness"
	"conduit/workspace/history/historytest"
)

func TestPaletteGoesAnywhereAndRunsActions(t *testing.T) {
	atBothWidths(t, func(t *testing.T, cols int) {
		s := harness.New(t)
		startStandIns(s, "alice")
		carol := s.StandIn("carol", "--dir", s.Repository("blog"))
		carol.Show("I am carol\n")
		writePage(s, "architecture", architecture)
		term := s.Attach(cols, 30)
		term.WaitFor("I am alice")

		term.Keys("C-b", "k")
		term.Type("crl\r")
		term.WaitFor("I am carol")
		term.Keys("C-b", ":")
		term.Type("shop\r")
		term.WaitFor("I am alice")
		// Typed before the pages can have come.
		term.Type("\x02karch\r")
		term.WaitFor("Wiki · shop", "is one binary")

		term.Keys("C-b", "k")
		carol.Print("Running: git push --force\n")
		term.WaitFor("carol printed", "decision")
		term.Shoot(fmt.Sprint("palette-", cols))
		action := "zoom"
		beside := "ctrl+b z"
		after := "zoomed"
		if cols == 40 { // one pane has nothing to zoom
			action = "next agent"
			beside = ""
			after = "≡ menu"
		}
		term.Type(action)
		term.WaitFor("▸ "+action, beside)
		term.Shoot(fmt.Sprint("palette-zoom-", cols))
		term.Keys("Enter")
		term.WaitFor("y approve")
		term.Keys("Escape")
		term.WaitFor(after)

		term.Keys("C-b", "k")
		term.Type("push\r")
		term.WaitFor("y approve")
		term.Keys("y")
		s.WaitGates(0)
	})
}

func TestPaletteRestoresWhatACommandDestroyed(t *testing.T) {
	s, gate := holding(t, "rm -rf src")
	before := historytest.Snapshot(t, s.Project, true)
	s.Must("approve", gate.ID)
	s.WaitLine(s.Home + "/ran")
	term := s.Attach(120, 30)
	term.WaitFor("alice")
	term.Keys("C-b", "k")
	term.Type("undo\r")
	term.WaitFor("Undo this command?", "rm -rf src", "9 files")
	term.Shoot("palette-undo")
	if s.Exists("src") {
		t.Fatal("src is there before the yes")
	}
	term.Keys("y")
	term.WaitFor("restored 9 files")
	if diff := cmp.Diff(before, historytest.Snapshot(t, s.Project, true)); diff != "" {
		t.Error(diff)
	}
}
