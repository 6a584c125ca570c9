package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"conduit/e2e/harness"
)

func TestRemoteErrorsAreNamedWithTheFix(t *testing.T) {
	s := harness.New(t)
	box := s.SSH("box")
	ls := []string{"--host", "box", "ls"}

	box.Write(box.Profile, "echo Welcome; echo '{\"id\":1}'; echo no mail >&2; printf unfinished\n")
	if r := s.Run(append(ls, "--json")...); r != (harness.Result{Stdout: "[]\n"}) {
		t.Errorf("behind a talkative login: %s", r)
	}

	box.Write(box.Profile, "PATH=/nowhere\n")
	s.Refuses("box has no conduit, or not on the PATH of a non-interactive shell", ls...)
	s.Write(s.Paths().ConfigFile(), fmt.Sprintf("[[host]]\nname = 'work'\nssh = 'box'\nbinary = '%s/conduit'\n", box.Getenv("PATH")))
	s.Must("--host", "work", "ls")

	// These stand in for other releases.
	box.Write(box.Profile, "PATH="+box.Root+"/other:$PATH\n")
	other := func(script string) { box.Write(box.Root+"/other/conduit", "#!/bin/sh\n"+script+"\n") }
	other(`echo 'conduit-relay:{"protocol":99,"version":"v9"}'; exec cat`)
	s.Refuses("box has Conduit v9, which speaks protocol 99", ls...)
	other(`echo 'conduit-relay:{"protocol":1,"version":"v9"}'; ` + box.Getenv("PATH") + `/conduit relay | { read -r _; read -r _; exec cat; }`)
	if r := s.Run(ls...); r.Code != 0 || !strings.Contains(r.Stderr, "warning: box has Conduit v9") {
		t.Errorf("with another version of this protocol: %s", r)
	}

	s.Attach(200, 10, "relay").WaitFor("a prefix takes no -t")
	s.Refuses("the pod is asleep", "--via", "echo the pod is asleep; echo command terminated with exit code 1 >&2; false", "ls")
	box.Cut()
	s.Refuses("ssh to box failed: ", ls...)
	s.Refuses("no-such-kubectl", "--via", "no-such-kubectl exec", "ls")
	s.Refuses("ended without running the relay", "--via", "true", "ls")
	s.Refuses("no relay's greeting", "--via", "yes", "ls")
	s.Misused("cannot start with a dash", "--host", "-oProxyCommand=touch pwned", "ls")
	s.Misused("it is empty", "--via", "", "ls")
	s.Misused("one --host or one --via", "--host", "box", "--via", "env", "ls")
	if s.Exists(s.Paths().State) {
		t.Error("a command acted on this machine")
	}
}

func TestRemotePrefixThatNeverAnswersIsGivenUp(t *testing.T) {
	s := harness.New(t)
	const mute = "echo pulling the image >&2; sleep 600; :"
	term := s.Attach(200, 30, "--via", mute, "ls")

	script := s.Command("conduit", "--via", mute, "ls")
	script.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // away from any terminal that runs the tests
	if r := s.Finish(script); r.Code != 1 || !strings.Contains(r.Stderr, "does not answer after saying: pulling the image") {
		t.Errorf("with no terminal: %s", r)
	}
	term.WaitFor("does not answer", "Ctrl-C gives up")
	term.Keys("C-c")
	if code := term.WaitExit(); code != 1 || runs(s, "sleep 600") {
		t.Errorf("exit %d, or the prefix is left running", code)
	}
}

func TestRemoteCommandSaysThatItsLinkWasLost(t *testing.T) {
	s := harness.New(t)
	box := s.SSH("box")
	box.StandIn("api")
	waited := s.Start(s.Command("conduit", "--host", "box", "wait", "api", "--state", "exited"))
	s.Until("it waits there", func() bool { return runs(box.Sandbox, "--state exited") })
	box.Cut()
	if r := waited(); r.Code != 1 || !strings.Contains(r.Stderr, "lost the link to box") {
		t.Error(r)
	}
	s.Until("it has ended there", func() bool { return !runs(box.Sandbox, "--state exited") })
}
