package adapter

import (
	"strings"
	"testing"
)

func TestSyntaxFindsThePrompt(t *testing.T) {
	for _, c := range []struct {
		kind       Kind
		args, want string
	}{
		{claudeKind, "fix", ""},
		{claudeKind, "--model opus fix --verbose", "--model opus --verbose"},
		{claudeKind, "--model=opus --dangerously-skip-permissions fix", "--model=opus --dangerously-skip-permissions"},
		{claudeKind, "--add-dir a b", "--add-dir a b"},
		{claudeKind, "--add-dir a -- -fix", "--add-dir a"},
		{claudeKind, "--not-known-yet value", "--not-known-yet value"},
		{codexKind, "-c a=b --search fix -i shot.png", "-c a=b --search"},
		{codexKind, "resume 1234 fix", "resume 1234"},
		{geminiKind, "-y fix the tests", "-y"},
		{geminiKind, "-m pro -i fix", "-m pro"},
		{openCodeKind, "folder --prompt=fix", "folder"},
		{piKind, "--offline @notes.md fix", "--offline"},
	} {
		if got := strings.Join(c.kind.Syntax.WithoutPrompt(strings.Fields(c.args)), " "); got != c.want {
			t.Errorf("%s %s leaves %q, want %q", c.kind.Name, c.args, got, c.want)
		}
	}
}
