package e2e

import (
	"strings"
	"testing"
	"time"

	"conduit/e2e/harness"
)

func notifySettings(s *harness.Sandbox, settings string) {
	s.Write(s.Paths().ConfigFile(), "[notify]\n"+settings+"\n")
}

func TestNotifyCommandGetsTheEventAsTextAndCannotDecide(t *testing.T) {
	s := harness.New(t)
	s.Setenv("SHOP_TOKEN", "open-sesame")
	alice := s.StandIn("alice")
	s.Attach(100, 30).WaitFor("alice") // and nobody at it
	notifySettings(s, `after = "1s"
command = "cat >>got; conduit approve $(cat id) 2>refusal"`)
	s.Write(s.Home+"/id", "1")
	alice.Print("$ rm -rf build $(touch x) open-sesame\n")
	gate := s.WaitGate()

	got := s.WaitLine(s.Home + "/got")
	if !harness.ContainsAll(got, "alice (shop) needs approval", "rm -rf build $(touch x)", "[redacted]") || strings.Contains(got, "open-sesame") {
		t.Errorf("the command got %q", got)
	}
	if refusal := s.WaitLine(s.Home + "/refusal"); !strings.Contains(refusal, "only a person decides") || s.WaitGate().ID != gate.ID {
		t.Errorf("the command's approval got %q", refusal)
	}
	if s.Exists(s.Home+"/x") || s.Exists("x") {
		t.Error("the agent's text was run")
	}
	s.Until("the doctor knows of the failure", func() bool { return strings.Contains(s.Run("doctor").Stdout, "the notify command failed at") })
	s.Crash()
	s.Throughout(2*time.Second, "it is told once", func() bool { return s.Read(s.Home+"/got") == got+"\n" })
}

func TestNotifyWaitsAfterKeysExceptAReadOnlyClients(t *testing.T) {
	s := harness.New(t)
	notifySettings(s, "after = '4s'\ncommand = 'cat >>got'")
	alice := s.StandIn("alice")
	person := s.Attach(100, 30)
	watcher := s.Attach(100, 30, "attach", "--read-only")
	person.WaitFor("alice")
	watcher.WaitFor("alice")
	alice.Print("$ rm -rf build\n")
	s.Throughout(6*time.Second, "nobody is called", func() bool {
		person.Keys("C-b", "Escape")
		return !s.Exists(s.Home + "/got")
	})
	cols := 100
	s.Until("the command has run", func() bool {
		watcher.Keys("x")
		cols ^= 1
		person.Resize(cols, 30)
		person.Type("\x1b[I")
		return s.Exists(s.Home + "/got")
	})
}

func TestNotifyReportsATurnThatEndsInAFocusedUnattendedPane(t *testing.T) {
	s := harness.New(t)
	notifySettings(s, "after = '1s'\ncommand = 'cat >>got'")
	alice := s.StandIn("alice")
	s.Attach(100, 30).WaitFor("alice")
	alice.Do("for step in $(seq 12); do echo step $step; sleep 0.4; done")
	if got := s.WaitLine(s.Home + "/got"); !strings.Contains(got, "alice (shop) has finished") {
		t.Errorf("the command got %q", got)
	}
}

func TestNotifyCommandIsTestedByTheDoctorAndEndedIfItHangs(t *testing.T) {
	s := harness.New(t)
	s.NeedsLinux()
	notifySettings(s, "command = 'cat >got'")
	if report := s.Must("doctor"); !strings.Contains(report, "runs after 1m0s") || s.Exists(s.Home+"/got") {
		t.Errorf("unasked, the doctor sent a test or said:\n%s", report)
	}
	if report := s.Must("doctor", "--notify"); !strings.Contains(report, "took a test") || !strings.Contains(s.Read(s.Home+"/got"), "this is a test") {
		t.Errorf("the doctor said:\n%s", report)
	}

	notifySettings(s, `timeout = "2s"
command = "setsid sleep 600 & echo $! >child; (setsid sleep 600 & echo $! >orphan); wait"`)
	if result := s.Run("doctor", "--notify"); result.Code != 1 || !strings.Contains(result.Stdout, "ended after 2s") {
		t.Errorf("the doctor said: %s", result)
	}
	for _, name := range []string{"child", "orphan"} {
		process := s.WaitPID(s.Home + "/" + name)
		s.Until("the "+name+" has ended", func() bool { return !process.Alive() })
	}
}

func TestNotifyWaitsAfterKeysForAnotherServer(t *testing.T) {
	s := harness.New(t)
	box := s.SSH("box")
	s.Write(s.Paths().ConfigFile(), box.Entry())
	notifySettings(box.Sandbox, "after = '4s'\ncommand = 'cat >>got'")
	s.StandIn("alice")
	bob := box.StandIn("bob")
	term := s.Attach(120, 36)
	term.WaitFor("alice")
	term.Tmux("pipe-pane", "cat >"+harness.Quote(s.Root+"/sent"))
	term.Keys("C-b", "s")
	term.WaitFor("bob")
	term.Keys("Escape")
	term.WaitGone("connected")

	bob.Print("$ rm -rf build\n")
	s.Throughout(6*time.Second, "nobody is called", func() bool {
		term.Type("x")
		return !box.Exists(box.Home + "/got")
	})
	s.Until("the terminal has had a notice", func() bool { return strings.Contains(s.Read(s.Root+"/sent"), "shop) needs approval: rm -rf build") })
	if got := box.WaitLine(box.Home + "/got"); !strings.Contains(got, "bob (shop) needs approval") {
		t.Errorf("the command got %q", got)
	}
}
