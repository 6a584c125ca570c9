package adapter

import (
	"slices"
	"strings"
	"testing"

	"conduit/agent/status"
)

func TestCopilotStateIsInItsFooter(t *testing.T) {
	const box = " ● All tidy.\n──────\n❯\n──────\n"
	for screen, want := range map[string]status.Activity{
		box + " ← open sidebar · Interactive · / commands · ? help": status.Idle,
		box + " ◎ Working esc esc edit prompt\n\n":                  status.Working,
		box + "\n": "",
		box + "╭─────╮\n│ Do you want to run this command? │\n╰─────╯": status.Blocked,
	} {
		if got := copilotState(strings.Split(screen, "\n")); got != want {
			t.Errorf("the state is %q, want %q, in\n%s", got, want, screen)
		}
	}
}

func TestCopilotPatchMayBeBareText(t *testing.T) {
	e, err := copilot{}.Parse([]byte(`{"toolName": "apply_patch", "toolArgs": "*** Begin Patch\n*** Delete File: a.txt\n*** End Patch"}`))
	if err != nil || e.Call.Unreadable || !slices.Equal(e.Call.Writes, []string{"a.txt"}) {
		t.Errorf("the call is %+v (%v)", e.Call, err)
	}
}
