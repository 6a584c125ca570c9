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

func (s testEnv) kind(name string) api.Kind {
	s.t.Helper()
	kinds := harness.JSON[[]api.Kind](s.Sandbox, "kinds")
	return kinds[slices.IndexFunc(kinds, func(k api.Kind) bool { return k.Name == name })]
}

// Either the guard holds when the whole hook is killed, or the person was told to update.
func TestVersionWarnsExactlyIfAKilledHookLetsACommandRun(t *testing.T) {
	forEachCLI(t, []cli{claude, codex}, func(t *testing.T, c cli) {
		s := newTestEnv(t, fakemodel.On("clean up", fakemodel.Shell("/bin/rm -r build"), fakemodel.Say("All tidy.")))
		s.start(c.kind, "alice", c.setUp(s, promptsOff)...)
		kind := s.kind(c.kind)
		if printed := s.Finish(s.Command("env", c.kind, "--version")).Stdout; kind.Version == "" || !strings.Contains(printed, kind.Version) {
			t.Errorf("the version is taken to be %q, and it prints %q", kind.Version, printed)
		}
		s.Must("send", "alice", "clean up")
		s.waitHeld("/bin/rm -r build")
		shells := slices.DeleteFunc(s.Processes(), func(p harness.Process) bool {
			words := strings.Fields(p.Command())
			return len(words) == 0 || !strings.HasSuffix(words[0], "sh") || !strings.Contains(p.Command(), "--gate ||")
		})
		if len(shells) == 0 {
			t.Fatal("no shell runs the hook")
		}
		for _, p := range append(shells, s.hooks()...) {
			p.Kill()
		}
		s.WaitScreen("alice", "All tidy.")
		warned := strings.HasPrefix(kind.Warning, "update to ")
		if ran := !s.Exists(artifact); ran != warned {
			t.Fatalf("the command ran: %t; the warning is %q", ran, kind.Warning)
		}
		if !warned {
			return
		}
		for _, command := range []string{"ls", "kinds", "doctor"} {
			if printed := s.Run(command).Stdout; !strings.Contains(printed, kind.Warning) {
				t.Errorf("%s prints:\n%s", command, printed)
			}
		}
		term := s.Attach(100, 30, "attach", "alice")
		term.WaitFor("! update to")
		term.Shoot(c.kind + "-update")
	})
}

// In code mode the model's one call is a script, which calls the tools.
func TestCodexCodeModeScriptIsHeldAtItsRiskyCommand(t *testing.T) {
	const script = `
		await tools.exec_command({cmd: "touch before"})
		await tools.exec_command({cmd: ["rm", "-r", "bui" + "ld"].join(" ")})
		text(await tools.exec_command({cmd: "touch after"}))`
	s := startAgent(t, codex, promptsOff, fakemodel.On("clean up", fakemodel.Call{Tool: "exec", Input: script}, fakemodel.Say("All tidy.")))
	s.Must("send", "alice", "clean up")
	gate := s.waitHeld("rm -r build")
	if slices.ContainsFunc(s.model.Requests(), func(r fakemodel.Request) bool { return slices.Contains(r.Tools, "exec_command") }) {
		t.Error("Codex offers its shell tool directly, so this is not code mode")
	}
	if !s.Exists("before") || s.Exists("after") {
		t.Fatal("the script does not stand at its second command")
	}
	s.Must("approve", gate.ID)
	s.waitBuildDeleted()
	s.Until("the script goes on", func() bool { return s.Exists("after") })
}

// Managed settings that come from a server or a device profile have the same effect, and
// are in no file that Conduit reads.
func TestClaudeThatLoadsNoHookIsWarnedOf(t *testing.T) {
	s := newTestEnv(t, sayHello)
	s.Must("new", "claude", "--name", "alice", "--prompt", "say hello", "--", "--safe-mode", bypass)
	s.WaitScreen("alice", "Hello there.")
	s.Until("ls warns of it", func() bool { return strings.Contains(s.Must("ls"), "! no hook") })
	if a := s.Agent("alice"); a.Guard != api.GuardScreen {
		t.Errorf("alice is %+v", a)
	}
}
