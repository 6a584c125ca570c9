//go:build agents

package agents

import (
	"slices"
	"strings"
	"testing"

	"conduit/e2e/fakemodel"
	"conduit/e2e/harness"
	"conduit/internal/api"
)

func TestPisStateIsExactThroughAnAbortAndAnAPIError(t *testing.T) {
	s := newTestEnv(t, fakemodel.On("think hard", fakemodel.Stall{}), fakemodel.On("go wrong", fakemodel.Fail("the model is on strike")))
	s.pi()
	s.Must("send", "pia", "think hard")
	s.waitModelGets("think hard")
	s.WaitState("pia", api.Running)
	s.Must("keys", "pia", "Escape")
	if a := s.WaitState("pia", api.Idle); a.Mark != "" {
		t.Errorf("an abort left the mark %q", a.Mark)
	}

	s.Must("send", "pia", "go wrong")
	s.WaitScreen("pia", "the model is on strike")
	s.Until("pia is marked as failed", func() bool { return s.Agent("pia").Mark == api.Failed })

	s.Must("keys", "pia", "C-d")
	if a := s.WaitState("pia", api.Exited); a.ExitCode == nil || *a.ExitCode != 0 {
		t.Errorf("it quit as %s", s.Must("ls", "--json"))
	}
}

func TestPiIsSteeredByAMessageWhileBusy(t *testing.T) {
	s := newTestEnv(t, fakemodel.On("take your time", fakemodel.Shell("until [ -e go ]; do sleep 0.1; done")))
	s.pi()
	s.Must("send", "pia", "take your time")
	s.WaitScreen("pia", "$ until")
	s.Must("send", "pia", "/quit\nand then this")
	s.WaitScreen("pia", "Queued: [User] /quit")
	s.Write("go", "")
	s.waitModelGets("[User] /quit\nand then this")
}

func TestPiResumesItsConversationWithItsFlags(t *testing.T) {
	for name, restart := range map[string]func(testEnv){
		"key":         func(s testEnv) { s.Must("keys", "pia", "C-r"); s.WaitScreen("pia", "Restarted") },
		"restart":     func(s testEnv) { s.Must("restart", "pia") },
		"kill-server": func(s testEnv) { s.Must("kill-server"); s.Must("restart", "pia") },
	} {
		t.Run(name, func(t *testing.T) {
			s := newTestEnv(t, cleanUp, fakemodel.On("remember", fakemodel.Say("Noted.")))
			s.pi("--tools", "bash")
			s.Must("send", "pia", "remember the word quince")
			s.WaitScreen("pia", "Noted.")
			s.WaitState("pia", api.Idle)

			restart(s)
			s.waitGuarded("pia")
			s.WaitScreen("pia", "quince", "Noted.")
			s.Must("send", "pia", "clean up")
			s.waitHeldRemoval()
			requests := s.model.Requests()
			last := requests[len(requests)-1]
			if !slices.Equal(last.Tools, []string{"bash"}) || !strings.Contains(last.Messages[0].Texts[0], "quince") {
				t.Fatalf("the model was sent %+v", last)
			}
		})
	}
}

func TestPiRestartsBeforeItHasSavedAnything(t *testing.T) {
	s := newTestEnv(t, fakemodel.On("think hard", fakemodel.Stall{}))
	s.pi()
	s.Must("send", "pia", "think hard")
	s.waitModelGets("think hard")
	s.Must("restart", "pia")
	s.waitGuarded("pia")
}

func TestPiReportsItsTokensAndWhatCostItKnows(t *testing.T) {
	for name, cost := range map[string]float64{"priced": float64(fakemodel.InputTokens+fakemodel.OutputTokens) / 1000, "plain": 0} {
		t.Run(name, func(t *testing.T) {
			s := newTestEnv(t)
			s.pi("--model", "scripted/"+name)
			s.Must("send", "pia", "hello")
			s.WaitScreen("pia", "Done.")
			s.WaitState("pia", api.Idle)
			u := harness.JSON[[]api.AgentUsage](s.Sandbox, "usage")[0]
			counted := u.InputTokens != nil && *u.InputTokens == fakemodel.InputTokens && *u.OutputTokens == fakemodel.OutputTokens
			priced := u.CostUSD != nil && *u.CostUSD > 0.999*cost && *u.CostUSD < 1.001*cost
			if !counted || cost > 0 && !priced || cost == 0 && u.CostUSD != nil {
				t.Fatalf("the usage is %s", s.Must("usage", "--json"))
			}
		})
	}
}
