package e2e

import (
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

// threeKeys is a machine with an sshd, which --host olga, rita and vic reach as an owner,
// a reviewer and a viewer.
func threeKeys(t *testing.T) (s *harness.Sandbox, box *harness.Machine) {
	s = harness.New(t)
	box = s.SSH("box")
	box.Admit(s, "olga", "owner")
	box.Admit(s, "rita", "reviewer")
	box.Admit(s, "vic", "viewer")
	return s, box
}

func TestPeopleReviewerApprovesAndViewerCannot(t *testing.T) {
	s, box := threeKeys(t)
	s.Refuses("only an owner starts one", "--host", "rita", "ls")
	ran := box.Hooked("api").Ask("git push --force origin main")
	gate := box.WaitGate()

	if got := s.Must("--host", "vic", "gates"); !strings.Contains(got, "git push --force") {
		t.Errorf("the viewer sees %q", got)
	}
	s.Refuses("vic is a viewer", "--host", "vic", "approve", gate.ID)
	s.Refuses("vic is a viewer", "--host", "vic", "chat", "hello")
	s.Refuses("rita is a reviewer", "--host", "rita", "new", "shell")
	s.Refuses("rita is a reviewer", "--host", "rita", "doctor")
	if r := s.Finish(s.Command("ssh", "-F", s.SSHConfig(), "vic", "touch "+box.Project+"/made")); box.Exists("made") || !strings.Contains(r.Stdout, "conduit-relay") {
		t.Errorf("the key ran something other than the relay: %s", r)
	}
	box.WaitGate()

	s.Must("--host", "rita", "approve", gate.ID)
	if r := ran(); r.Code != 0 || strings.Contains(r.Stdout, "deny") {
		t.Errorf("the hook: %s", r)
	}
	s.Refuses("already approved, by rita", "--host", "olga", "reject", gate.ID)
	if audit := harness.JSON[[]api.AuditEntry](box.Sandbox, "audit"); len(audit) != 1 || audit[0].By != "rita" {
		t.Errorf("the audit log is %+v", audit)
	}

	web := box.StandIn("web")
	s.Must("--host", "rita", "chat", "@web mind the tests")
	web.WaitReceived("[User rita] mind the tests")
	if got := s.Must("--host", "vic", "activity"); !harness.ContainsAll(got, "approved by rita", "rita → web") {
		t.Errorf("the activity is:\n%s", got)
	}
	s.Must("--host", "olga", "stop", "web")
}

func TestPeopleRewindsAndMergesCarryTheName(t *testing.T) {
	s, box := threeKeys(t)
	startObedient(box.Sandbox)
	takeTurn(box.Sandbox, "wreck", "echo theirs >README.md")
	s.Refuses("rita is a reviewer", "--host", "rita", "rewind", "alice")
	s.Must("--host", "olga", "rewind", "alice", "--say", "leave it")
	box.Until("alice is told", func() bool {
		return strings.Contains(strings.ReplaceAll(box.Screen("alice"), "\n", ""), "olga")
	})

	_, dir := inWorktree(box.Sandbox, "bob")
	shellIn(t, box.Sandbox, dir, "echo new >new; git add new; git commit -qm New")
	s.Refuses("rita is a reviewer", "--host", "rita", "merge", "bob")
	s.Must("--host", "olga", "merge", "bob")
	if got := s.Must("--host", "vic", "activity"); !harness.ContainsAll(got, ", by olga", "merged into main by olga") {
		t.Errorf("the activity is:\n%s", got)
	}
}

func TestPeopleEachHaveTheirOwnScreen(t *testing.T) {
	s, box := threeKeys(t)
	web := box.StandIn("web")
	held := box.Hooked("api")
	web.Show("far away\n")
	owner := s.Attach(120, 30, "--host", "olga", "attach", "web")
	owner.WaitFor("far away")
	owner.Type("first ")
	web.WaitReceived("first ")
	size := web.Run("stty size </dev/tty").Stdout

	reviewer := s.Attach(100, 26, "--host", "rita", "attach", "web")
	viewer := s.Attach(90, 24, "--host", "vic", "attach", "web")
	for _, term := range []*harness.Terminal{owner, reviewer, viewer} {
		term.WaitFor("olga, rita, vic")
	}
	owner.Shoot("people-owner")
	reviewer.Type("x")
	reviewer.WaitFor("You are a reviewer")
	reviewer.Shoot("people-reviewer")
	viewer.Type("x")
	viewer.WaitFor("You are a viewer")
	if now := web.Run("stty size </dev/tty").Stdout; size == "" || now != size || web.Received() != "first " {
		t.Errorf("the pane's size went from %q to %q, and it got %q", size, now, web.Received())
	}

	owner.Keys("Enter") // or its draft would keep the gate's dialog from opening
	ran := held.Ask("git push --force origin main")
	viewer.WaitFor("to read")
	viewer.Shoot("people-viewer")
	viewer.Keys("C-b", "g")
	viewer.WaitFor("A viewer cannot decide")
	viewer.Shoot("people-viewer-gate")
	owner.WaitFor("Approve", "Always")
	if screen := reviewer.WaitFor("Approve", "y approve"); strings.Contains(strings.ToLower(screen), "always") {
		t.Errorf("the reviewer is offered a change of policy:\n%s", screen)
	}
	reviewer.Shoot("people-reviewer-gate")
	reviewer.Keys("y")
	ran()
	owner.WaitFor("rita approved gate")
	owner.Shoot("people-owner-told")
	viewer.WaitFor("rita approved gate")

	viewer.Keys("C-b", "d")
	owner.WaitFor("olga, rita │")
}

func TestPeopleEachHaveTheirOwnUnreadMarks(t *testing.T) {
	s, box := threeKeys(t)
	box.Exec("job", `printf "all done\a"`)
	box.WaitState("job", api.Exited)
	markOf := func(name string) api.Mark { return harness.JSON[[]api.Agent](s, "--host", name, "ls")[0].Mark }

	term := s.Attach(100, 26, "--host", "vic", "attach", "job")
	term.WaitFor("all done")
	term.Keys("C-b", "d")
	term.WaitExit()
	rang := func(name string) bool { return harness.JSON[[]api.Agent](s, "--host", name, "ls")[0].Rang }
	if rang("vic") || !rang("rita") {
		t.Error("the bell is not marked for rita alone")
	}
	box.Must("server", "restart")
	if vic, rita, owner := markOf("vic"), markOf("rita"), box.Agent("job").Mark; vic != "" || rita != api.Finished || owner != api.Finished {
		t.Errorf("after only vic has looked, the marks are %q, %q and %q", vic, rita, owner)
	}

	box.Attach(100, 26, "attach", "job").WaitFor("all done")
	box.Until("the owner's mark is gone", func() bool { return box.Agent("job").Mark == "" })
	if markOf("rita") != api.Finished {
		t.Error("the owner's look took rita's mark")
	}
}
