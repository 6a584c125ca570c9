package adapter

import (
	"strings"
	"testing"

	"conduit/internal/api"
)

func TestPermissionsBecomeFlagsOrAreRefused(t *testing.T) {
	for _, c := range []struct {
		kind       Kind
		mode       api.Permissions
		args, want string
	}{
		{claudeKind, api.AcceptEdits, "--model opus", "--permission-mode acceptEdits --model opus"},
		{claudeKind, "", "--permission-mode plan", "--permission-mode plan"},
		{claudeKind, api.AskFirst, "--dangerously-skip-permissions", "set its permissions already"},
		{codexKind, api.AskFirst, "--sandbox=danger-full-access", "set its permissions already"},
		{codexKind, api.PlanOnly, "", "it has ask, edits, auto, bypass"},
		{gptOSSKind, api.NeverAsk, "", "has no permission modes"},
	} {
		args, err := c.kind.WithPermissions(c.mode, strings.Fields(c.args))
		got := strings.Join(args, " ")
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s in the mode %q with %q: %s", c.kind.Name, c.mode, c.args, got)
		}
	}
}

func TestPermissionsNeverHideAPromptThatFollows(t *testing.T) {
	for _, kind := range Builtin() {
		for mode := range kind.Modes {
			args, err := kind.WithPermissions(mode, []string{"fix it"})
			if err != nil || kind.Syntax.HasPrompt(args) != kind.Syntax.bareIsPrompt {
				t.Errorf("%s reads %q wrongly (%v)", kind.Name, args, err)
			}
		}
	}
}
