//go:build agents

package agents

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"conduit/e2e/fakemodel"
	"conduit/e2e/harness"
	"conduit/internal/api"
)

// modeSigns is what each CLI shows in a mode. Of those of Codex, only one shows.
var modeSigns = map[string]map[api.Permissions]string{
	"claude": {
		api.PlanOnly: "plan mode on", api.AskFirst: "manual mode on", api.AcceptEdits: "accept edits on",
		api.AutoReview: "auto mode on", api.NeverAsk: "bypass permissions on",
	},
	"codex":    {api.NeverAsk: "YOLO mode"},
	"gemini":   {api.PlanOnly: "plan Shift+Tab", api.AskFirst: "to accept edits", api.AcceptEdits: "auto-accept edits", api.NeverAsk: "YOLO"},
	"copilot":  {api.PlanOnly: "Plan ·", api.AskFirst: "Manual Approval", api.NeverAsk: "Allow All"},
	"qwen":     {api.PlanOnly: "plan mode", api.AskFirst: "Ask permissions", api.AcceptEdits: "auto-accept edits", api.AutoReview: "Auto mode", api.NeverAsk: "YOLO"},
	"opencode": {api.PlanOnly: "Plan ·", api.NeverAsk: "Build auto"},
}

func TestStartInEachPermissionModeThatIsOffered(t *testing.T) {
	forEachCLI(t, andMore(everyCLI), func(t *testing.T, c cli) {
		s := newTestEnv(t)
		args := c.setUp(s, promptsOn)
		if c.kind == claude.kind || c.kind == qwen.kind {
			args = nil // they are a mode
		}
		kinds := harness.JSON[[]api.Kind](s.Sandbox, "kinds")
		offered := kinds[slices.IndexFunc(kinds, func(k api.Kind) bool { return k.Name == c.kind })].Permissions
		if len(offered) < 2 {
			t.Errorf("it offers %v", offered)
		}
		for mode := range offered {
			name := string(mode)
			s.Must(append([]string{"new", c.kind, "--name", name, "--permissions", name, "--"}, args...)...)
			s.waitGuarded(name)
			s.WaitScreen(name, modeSigns[c.kind][mode])
			s.Must("stop", name)
		}
	})
}

func TestStartTwoKindsOnOnePromptAndKeepOne(t *testing.T) {
	s := newTestEnv(t, fakemodel.On("note your port", fakemodel.Shell("echo $CONDUIT_PORT >port.txt"), fakemodel.Say("It is in **port.txt**:\n\n- one line\n- no other change")))
	codex.setUp(s, promptsOff)
	names := strings.Fields(s.Must("new", "claude,codex", "--permissions", "bypass", "--prompt", "note your port"))
	for _, name := range names {
		s.Until(name+" has replied", func() bool { return s.Agent(name).LastReply != "" })
		if a := s.Agent(name); s.Read(a.Dir+"/port.txt") != fmt.Sprintln(a.Port) {
			t.Errorf("%s has the port %d, and wrote %q", name, a.Port, s.Read(a.Dir+"/port.txt"))
		}
	}
	term := s.Attach(120, 30)
	term.WaitFor(names[0])
	term.Keys("C-b", "=")
	s.Until("both are shown", func() bool {
		screen := term.Screen()
		return strings.Count(screen, "It is in port.txt") == 2 && strings.Count(screen, "A port.txt") == 2
	})
	term.Shoot("compare-real")
	term.Keys("Right", "k", "y")
	term.WaitFor("Kept note-port-codex")
	if left := s.Agents(); len(left) != 1 || left[0].Kind != codex.kind {
		t.Errorf("these are left: %+v", left)
	}
}
