package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/store/config"
)

// smallDisk holds Conduit's state, and can be filled.
type smallDisk struct {
	cause      string
	fill, free func()
}

// onTmpfs mounts a disk in a namespace of its own, and reaches it through /proc.
func onTmpfs(t *testing.T, s *harness.Sandbox) smallDisk {
	t.Helper()
	s.Needs("unshare", "mount")
	const mount = `mkdir -p ../disk && mount -t tmpfs -o size=2m disk ../disk`
	if r := s.Finish(s.Command("unshare", "-Urm", "sh", "-c", mount)); r.Code != 0 {
		t.Skip("skipped: no user namespace here: ", r.Stderr)
	}
	wait := s.Start(s.Command("unshare", "-Urm", "sh", "-c", mount+` && echo $$ >../disk.pid && exec sleep 600`))
	keeper := s.WaitPID("../disk.pid")
	disk := fmt.Sprintf("/proc/%d/root%s/disk", keeper, s.Root)
	s.Setenv("CONDUIT_HOME", disk)
	t.Cleanup(func() {
		s.Run("kill-server")
		if log := s.Read(s.Paths().ServerLog()); t.Failed() {
			t.Log(log)
		}
		keeper.Kill()
		wait()
	})
	return smallDisk{
		cause: "no space left on device",
		fill:  func() { _ = os.WriteFile(disk+"/ballast", make([]byte, 2<<20), 0o600) },
		free:  func() { s.Check(os.Remove(disk + "/ballast")) },
	}
}

// underLimit lets the server's files hold nothing, which needs no namespace.
func underLimit(_ *testing.T, s *harness.Sandbox) smallDisk {
	s.Needs("prlimit")
	limit := func(size string) {
		s.Finish(s.Command("prlimit", "--pid", fmt.Sprint(s.Server().PID), "--fsize="+size+":"))
	}
	return smallDisk{"file too large", func() { limit("0") }, func() { limit("unlimited") }}
}

func TestDiskFullApprovesNothingAndLosesNothing(t *testing.T) {
	for name, mount := range map[string]func(*testing.T, *harness.Sandbox) smallDisk{"tmpfs": onTmpfs, "limit": underLimit} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t)
			s.NeedsLinux()
			disk := mount(t, s)
			alice, _, _ := proposedTo(t, s, config.Anthropic)
			command, proceed := aboutToDelete(s, s.StandIn("erin"))
			s.WaitGates(2)
			asking(s, "bob", "Overwrite the config? [y/N] ")
			refused := asking(s, "frank", "Overwrite the rest? [y/N] ")
			held, allowed := holdAtHook(s, s.Hooked("carol"), "git push --force")
			talker := s.StandIn("talker")
			s.Until("the previews are made", func() bool { return s.Gates()[1].Undo != "" && s.Gates()[4].Undo != "" })
			proceed()

			disk.fill()

			for _, gate := range s.Gates() {
				s.Refuses(disk.cause, "approve", gate.ID)
			}
			s.Refuses(disk.cause, "approve", s.Gates()[1].ID) // now without its copy for undo
			if err := approveForGood(t, s, held.ID); err == nil || !strings.Contains(err.Error(), disk.cause) {
				t.Errorf("always gave %v", err)
			}
			s.Refuses(disk.cause, "new", "exec", "--", "cat")
			s.Refuses(disk.cause, "reject", refused.ID)
			s.Until("the rejection stands", func() bool { return s.Read("frank.answer") == "n\n" })
			talker.Show(numbered("agents run on ", 0, 1000))
			s.Must("rename", "talker", "writer")
			s.Must("send", "writer", "hello")
			talker.WaitReceived("hello\r")
			if warning := s.Agent("writer").Warning; !strings.Contains(warning, disk.cause) {
				t.Errorf("the warning is %q", warning)
			}
			s.Refuses(disk.cause, "server", "restart")
			if !command.Frozen() || !hookWaits(s) || s.Read("bob.answer")+alice.Received()+s.Must("policy", "ls", "--json") != "[]" {
				t.Fatal("an approval that is not on record was carried out")
			}

			disk.free()

			s.Until("all is saved", func() bool {
				return s.Agent("writer").Warning == "" && strings.Contains(s.Must("audit"), string(api.Rejected))
			})
			s.Must("server", "restart")
			s.WaitScreen("writer", "agents run on 999")
			for _, gate := range s.WaitGates(4) {
				s.Must("approve", gate.ID)
			}
			alice.WaitReceived(advice)
			s.Until("all is carried out", func() bool { return !s.Exists("build") && s.Read("bob.answer") == "y\n" })
			if !allowed() {
				t.Error("the approved command may not run")
			}
		})
	}
}

func approveForGood(t *testing.T, s *harness.Sandbox, id string) error {
	t.Helper()
	conn, err := rpc.Dial(s.Paths().Socket())
	s.Check(err)
	client, err := rpc.Connect(t.Context(), conn, rpc.Hello{})
	s.Check(err)
	defer client.Close()
	_, err = api.Decide.Call(t.Context(), client, api.Decision{ID: id, Outcome: api.Approved, Always: true})
	return err
}
