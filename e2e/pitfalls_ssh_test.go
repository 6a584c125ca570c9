package e2e

import (
	"os"
	"strings"
	"testing"

	"conduit/e2e/harness"
)

// sshAgent starts one for what the sandbox runs from now on, and gives it the keys.
func sshAgent(t *testing.T, s *harness.Sandbox, keys ...string) {
	t.Helper()
	s.Needs("ssh-agent", "ssh-add")
	s.Setenv("SSH_AUTH_SOCK", s.Root+"/agent.sock")
	agent := s.Command("ssh-agent", "-D", "-a", s.Getenv("SSH_AUTH_SOCK"))
	ended := s.Start(agent)
	t.Cleanup(func() {
		harness.Process(agent.Process.Pid).Kill()
		ended()
	})
	s.Until("the agent has the keys", func() bool { return s.Finish(s.Command("ssh-add", keys...)).Code == 0 })
}

func TestSSHGitFetchWorksInAnOldPaneAfterANewLogin(t *testing.T) {
	s := harness.New(t)
	box := s.SSH("box")
	hub := box.SSH("hub")
	// Only the laptop's agent has the key to the hub.
	sshAgent(t, s, hub.Key)
	s.Check(os.Remove(hub.Key))
	fetch := "git -c core.sshCommand='ssh -o BatchMode=yes -F " + box.SSHConfig() + "' fetch hub:" + hub.Project

	first := s.Terminal(120, 30, "ssh", "-At", "box", "conduit new shell --name old && conduit")
	first.WaitFor("old")
	fetches := func(file string) bool {
		box.Must("keys", "old", fetch+"; echo $? >"+file, "Enter")
		return box.WaitLine(file) == "0"
	}
	if !fetches("first") {
		t.Fatal("git fetch failed over the first connection")
	}
	box.Cut()
	first.WaitExit()
	if fetches("between") {
		t.Fatal("git fetch needs no agent here, so this shows nothing")
	}
	box.Restore()
	s.Terminal(120, 30, "ssh", "-At", "box", "conduit").WaitFor("old")
	if !fetches("second") {
		t.Error("git fetch failed over the new connection")
	}
}

func TestSSHDroppedLoginLeavesNoMouseJunk(t *testing.T) {
	s := harness.New(t)
	box := s.SSH("box")
	agents := startStandIns(box.Sandbox, "alice", "bob")
	alice := agents[0]
	bob := agents[1]
	alice.Show("\x1b[?1003h\x1b[?1006h")
	term := s.Terminal(100, 30, "sh", "-c", "ssh -t box conduit; echo $? >dropped; read go; ssh -t box conduit attach bob")
	s.Until("the terminal reports hover", func() bool { return term.Format("#{mouse_all_flag}") == "1" })
	term.Type("\x1b[<35;6;5M")
	hovered := alice.WaitReceived("M")

	// The line drops in the middle of a report, and nobody is left to turn reports off.
	term.Type("\x1b[<35;7")
	box.Cut()
	s.WaitLine("dropped")
	bob.Show("while away\n")
	box.Restore()
	term.Type(";5M\r\x1b[<35;60;5M\x1b[<35;61;5M")
	term.WaitFor("while away")
	s.Until("hover is no longer reported", func() bool { return term.Format("#{mouse_all_flag}") == "0" })
	term.Type("\x1b[<35;62;5Mback")
	if got := bob.WaitReceived("back"); got != "back" {
		t.Errorf("bob received %q", got)
	}
	// Half a report is not typed, even when its client ends.
	if got := alice.Received(); got != hovered {
		t.Errorf("alice received %q", got)
	}
	term.Keys("C-b", "d")
	term.WaitExit()
	if modes := term.Format("#{mouse_any_flag}#{mouse_sgr_flag}#{alternate_on}"); modes != "000" {
		t.Errorf("mouse, SGR mouse and alternate screen were left as %s", modes)
	}
}

func TestSSHCopyReachesTheLaptop(t *testing.T) {
	t.Parallel()
	// This tmux has its default settings, under which it drops a program's OSC 52.
	const tmux = `tmux -u -f /dev/null -S "$TMPDIR/tmux" new-session conduit`
	for name, command := range map[string]string{
		"over ssh":             "ssh -t box conduit",
		"with --host":          "conduit --host box",
		"inside tmux":          "TMUX= " + tmux + " --host box",
		"inside tmux over ssh": "ssh -t box " + harness.Quote(tmux),
	} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			box := s.SSH("box")
			alice := box.StandIn("alice")
			alice.Show("copy 日本 now\n")
			term := s.Terminal(100, 30, "sh", "-c", command)
			x, y := term.Find("copy 日本")
			term.Drag(x, y, x+8, y)
			s.Until("the selection is on the clipboard", func() bool { return term.Clipboard() == "copy 日本" })

			alice.Print("\x1b]52;c;ZnJvbSBhbGljZQ==\a")
			s.Until("the agent's own copy is too", func() bool { return strings.Contains(term.Clipboard(), "from alice") })
			term.Type("\x00d")
			term.WaitExit()
		})
	}
}
