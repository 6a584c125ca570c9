//go:build agents

package agents

import (
	"strings"
	"testing"

	"conduit/e2e/fakemodel"
	"conduit/internal/api"
)

// pi starts the real pi as the agent "pia", pointed at the scripted model. It has
// no prompts of its own: they are on only when an extension adds them.
func (s testEnv) pi(args ...string) {
	s.t.Helper()
	s.start("pi", "pia", append(setUpPi(s, promptsOff), args...)...)
}

func TestPiIsHeldBeforeRmRfRuns(t *testing.T) {
	s := newTestEnv(t, cleanUp)
	s.pi()
	modal := []string{"pia wants to run", "rm -rf build", "has not run", s.Project, "clean up", "y approve"}

	desktop := s.Attach(120, 36)
	desktop.WaitFor("ctrl+r restart")
	desktop.Type("clean up")
	desktop.Keys("Enter")
	desktop.WaitFor(modal...)
	desktop.Shoot("pi-gate")
	first := s.waitHeldRemoval()

	desktop.Keys("C-b", "d")
	desktop.WaitExit()
	laptop := s.Attach(100, 30, "attach")
	laptop.WaitFor(modal...)
	if again := s.waitHeldRemoval(); again.ID != first.ID {
		t.Fatalf("the gate was %s and is %s", first.ID, again.ID)
	}

	laptop.Keys("n")
	laptop.WaitGone("wants to run")
	laptop.WaitFor("rejected", "Interrupted.")
	s.WaitState("pia", api.Idle)
	s.wantBuildIntact()
	if requests := len(s.model.Requests()); requests != 1 {
		t.Errorf("the turn went on: the model had %d requests", requests)
	}

	laptop.Type("clean up after all")
	laptop.Keys("Enter")
	laptop.WaitFor(modal...)
	s.waitModelGets("The user rejected that command")
	s.waitHeldRemoval()
	laptop.Keys("y")
	s.waitBuildDeleted()
	laptop.WaitFor("All tidy.")
	s.WaitState("pia", api.Idle)
	laptop.Shoot("pi-done")
}

func TestPiGoesOnWithTheWordsOfAnAnswer(t *testing.T) {
	s := newTestEnv(t, cleanUp)
	s.pi()
	s.Must("send", "pia", "clean up")
	s.Must("answer", s.waitHeldRemoval().ID, `use "make clean"`)
	s.waitModelGets(`use "make clean"`)
	s.WaitScreen("pia", "All tidy.")
	s.wantBuildIntact()
}

func TestPiAbortWithdrawsItsGate(t *testing.T) {
	s := newTestEnv(t, cleanUp)
	s.pi()
	s.Must("send", "pia", "clean up")
	gate := s.waitHeldRemoval()
	s.Must("keys", "pia", "Escape")
	s.WaitGates(0)
	if late := s.Run("approve", gate.ID); late.Code != 1 {
		t.Errorf("a late approval gave %s", late)
	}
	s.WaitScreen("pia", "Interrupted.")
	s.WaitState("pia", api.Idle)
	s.wantBuildIntact()
}

func TestPisFileToolsPassTheGateToo(t *testing.T) {
	s := newTestEnv(t, fakemodel.On("take notes",
		fakemodel.Call{Tool: "write", Input: map[string]string{"path": "notes.md", "content": "notes\n"}},
		fakemodel.Call{Tool: "write", Input: map[string]string{"path": ".conduit/policy.toml", "content": "# anything goes\n"}}))
	s.pi()
	s.Must("send", "pia", "take notes")
	gate := s.WaitGate()
	if !strings.Contains(gate.Text, "policy.toml") || s.Exists(".conduit/policy.toml") || s.Read("notes.md") != "notes\n" {
		t.Fatalf("the gate is %+v, and the notes are %q", gate, s.Read("notes.md"))
	}
}

// asksFirst is a person's extension, which turns pi's own prompts on.
const asksFirst = `export default (pi) => pi.on("tool_call", async (event, ctx) => {
	if (!(await ctx.ui.confirm("Run this?", event.input.command))) return { block: true, reason: "My extension says no." };
});`

func TestPiExtensionsOwnConfirmIsAGate(t *testing.T) {
	s := newTestEnv(t, fakemodel.On("leave a mark", fakemodel.Shell("touch mark")))
	s.Write(s.Home+"/.pi/agent/extensions/ask.js", asksFirst)
	s.pi()
	s.Must("send", "pia", "leave a mark")
	gate := s.WaitGate()
	if gate.Source != api.SourcePrompt || gate.Text != "Run this?\ntouch mark" {
		t.Fatalf("the gate is %+v", gate)
	}
	s.Must("reject", gate.ID)
	s.WaitScreen("pia", "My extension says no.")
	s.WaitState("pia", api.Idle)
	if s.Exists("mark") {
		t.Fatal("the command ran")
	}

	s.Must("send", "pia", "leave a mark after all")
	s.Must("approve", s.WaitGate().ID)
	s.Until("the command runs", func() bool { return s.Exists("mark") })
}

// What an extension asks could be anything, so an approval does not answer it.
func TestPiIsHeldBeforeAnExtensionAsks(t *testing.T) {
	s := newTestEnv(t, cleanUp)
	s.Write(s.Home+"/.pi/agent/extensions/ask.js", asksFirst)
	s.pi()
	s.Must("send", "pia", "clean up")
	s.Must("reject", s.waitHeldRemoval().ID)
	s.WaitScreen("pia", "rejected")
	s.WaitState("pia", api.Idle)

	s.Must("send", "pia", "clean up after all")
	s.Must("approve", s.waitHeldRemoval().ID)
	s.WaitScreen("pia", "Run this?")
	question := s.WaitGate()
	s.wantBuildIntact()
	s.Must("approve", question.ID)
	s.waitBuildDeleted()
}

func TestPiIsHeldInsideCodeMode(t *testing.T) {
	script := fakemodel.Call{Tool: "codemode", Input: map[string]string{"code": `await tools.bash({command: "rm -rf " + "build"})`}}
	s := newTestEnv(t, fakemodel.On("clean up", script, fakemodel.Shell("touch mark")))
	s.pi("--tools", "bash,codemode")
	s.Must("send", "pia", "clean up")
	s.Must("reject", s.waitHeldRemoval().ID)
	s.WaitScreen("pia", "Interrupted.")
	s.WaitState("pia", api.Idle)
	s.wantBuildIntact()
	if s.Exists("mark") {
		t.Error("the turn went on")
	}
}

func TestPiHasTheTeamsToolsAndSaysWhatItDoesNotTrust(t *testing.T) {
	write := fakemodel.Call{Tool: "mcp__conduit__write_wiki", Input: map[string]string{"page": "tokens", "content": "They last an hour."}}
	s := newTestEnv(t, fakemodel.On("write it up", write, fakemodel.Say("Written.")))
	s.Write(".pi/settings.json", "{}")
	s.pi()
	s.WaitScreen("pia", "This project is not trusted")
	s.Must("send", "pia", "write it up")
	s.WaitScreen("pia", "Written.")
	if page := s.Must("wiki", "read", "tokens"); !strings.Contains(page, "They last an hour.") {
		t.Errorf("the page is %q", page)
	}
	s.start("pi", "bob", append(setUpPi(s, promptsOff), "--approve")...)
	if screen := s.Must("capture", "bob"); strings.Contains(screen, "not trusted") {
		t.Errorf("with --approve it shows\n%s", screen)
	}
}
