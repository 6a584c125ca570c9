package e2e

import (
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

func TestMachineIsPreparedWorkedOnReviewedAndGivenUp(t *testing.T) {
	s := harness.New(t)
	box := s.SSH("box")
	bareLogin(box.Sandbox)
	box.Write(box.Profile, "export PATH="+box.Root+"/tools\n")
	s.Must("host", "add", "box")
	if !box.Exists(box.Home + "/.local/bin/conduit") {
		t.Fatal("the machine was not bare")
	}

	s.Write("draft", "not committed\n")
	const work = `read -r text <draft; git push --force origin main; echo "from what is $text" >result; echo finished; read -r _`
	s.Must("new", "exec", "--on", "box", "--name", "far", "--", "sh", "-c", work)
	gate := box.WaitGate()
	if got := s.Must("gates", "--all"); !harness.ContainsAll(got, "box:"+gate.ID, "git push --force") {
		t.Errorf("the gates are:\n%s", got)
	}

	box.Admit(s, "rita", "reviewer")
	box.Admit(s, "vic", "viewer")
	s.Refuses("vic is a viewer", "--host", "vic", "approve", gate.ID)
	s.Must("--host", "rita", "approve", gate.ID)
	box.WaitScreen("far", "finished")
	box.WaitState("far", api.Idle)

	if diff := s.Must("diff", "box:far"); !strings.Contains(diff, "+from what is not committed") || strings.Contains(diff, "draft") {
		t.Errorf("the diff is:\n%s", diff)
	}
	s.Refuses("work exists only on box", "host", "rm", "box")
	s.Must("merge", "box:far", "--commit", "-m", "Add the result")
	wantShell(t, s, s.Project, "git show HEAD:result; git status --short", "from what is not committed\n?? draft")
	s.Must("host", "rm", "box")
}
