package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

// bareLogin is a login's PATH and home with no Conduit, and a name that a shell would expand.
func bareLogin(far *harness.Sandbox) (profile, bin string) {
	home := far.Root + "/it's $(a) home"
	far.Check(os.Mkdir(home, 0o700))
	tools := far.Root + "/tools"
	far.Check(os.Mkdir(tools, 0o700))
	for name := range strings.FieldsSeq("sh uname mkdir rm head chmod mv sha256sum shasum git sleep") {
		far.Check(os.Symlink(filepath.Join(far.Getenv("PATH"), name), filepath.Join(tools, name)))
	}
	return "export HOME=" + harness.Quote(home) + " PATH=" + tools + "\n", home + "/.local/bin"
}

func filesIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir) // a missing one has none
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestHostAddPreparesABareMachineOverSSH(t *testing.T) {
	s := harness.New(t)
	box := s.SSH("box")
	profile, bin := bareLogin(box.Sandbox)
	box.Write(box.Profile, profile)
	const settings = "# mine\n[[host]]\nname = 'old' # keep\n\n[notify]\nbell = false\n"
	s.Write(s.Paths().ConfigFile(), settings)
	s.Refuses("conduit host add box", "--host", "box", "ls")

	// This head waits in mid-copy, so that the cut comes there.
	box.Write(box.Root+"/slow/head", strings.ReplaceAll(`#!/bin/sh
ROOT/tools/head -c 100000
true >ROOT/copying
until [ -e ROOT/cut ]; do sleep 0.1; done
exec ROOT/tools/head "$@"
`, "ROOT", box.Root))
	box.Write(box.Profile, profile+"PATH="+box.Root+"/slow:$PATH\n")
	added := s.Start(s.Command("conduit", "host", "add", "box"))
	s.Until("the copy has begun", func() bool { return box.Exists(box.Root + "/copying") })
	box.Cut()
	box.Write(box.Root+"/cut", "")
	if r := added(); r.Code != 1 || !strings.Contains(r.Stderr, "cannot install Conduit on box") {
		t.Errorf("with the link cut: %s", r)
	}
	s.Until("the part is removed", func() bool { return len(filesIn(bin)) == 0 })
	if got := s.Read(s.Paths().ConfigFile()); got != settings {
		t.Errorf("a failed add changed the settings to:\n%s", got)
	}

	box.Restore()
	box.Write(box.Profile, profile+"printf Welcome\n")
	s.Must("host", "add", "work", "--ssh", "box")
	if got := filesIn(bin); len(got) != 1 || got[0] != "conduit" {
		t.Errorf("~/.local/bin has %q", got)
	}
	s.Must("--host", "box", "ls") // box is not listed, so no setting names the binary
	s.Must("host", "add", "work")
	s.Refuses("listed already", "host", "add", "work", "--ssh", "elsewhere")

	before := box.Server().PID
	box.Write(bin+"/other", "#!/bin/sh\necho\necho 'conduit-relay:{\"protocol\":99,\"version\":\"v9\"}'\n")
	box.Check(os.Rename(bin+"/other", bin+"/conduit"))
	s.Refuses("has Conduit v9", "host", "add", "work")
	s.Must("host", "add", "work", "--upgrade")
	if box.Server().PID == before {
		t.Error("the upgrade did not restart the server")
	}

	s.Must("host", "rm", "work", "--force")
	if got := s.Read(s.Paths().ConfigFile()); strings.Join(strings.Fields(got), " ") != strings.Join(strings.Fields(settings), " ") {
		t.Errorf("after add and rm the settings are:\n%s", got)
	}
}

func TestHostAddWorksThroughBothKindsOfPrefix(t *testing.T) {
	for kind, run := range map[string]string{"joins": `exec sh -c "$*"`, "execs": `exec "$@"`} {
		t.Run(kind, func(t *testing.T) {
			s := harness.New(t)
			far := s.Another()
			profile, bin := bareLogin(far)
			far.Write(far.Root+"/enter", "#!/bin/sh\n"+profile+run+"\n")
			via := far.Via() + " " + far.Root + "/enter"

			far.Write(bin+"/conduit", "#!/bin/sh\necho 'conduit: unknown command relay' >&2\n")
			if r := s.Run("host", "add", "pod", "--via", via); r.Code != 1 || !strings.Contains(far.Read(bin+"/conduit"), "unknown") {
				t.Errorf("a file was replaced unasked: %s", r)
			}
			far.Check(os.Remove(bin + "/conduit"))

			s.Must("host", "add", "pod", "--via", via)
			s.Must("--host", "pod", "version")
			s.Must("--via", via, "version")
			if got := s.Must("host", "ls"); !harness.ContainsAll(got, "pod", "no server") {
				t.Errorf("host ls says:\n%s", got)
			}
		})
	}
}

func TestHostListReachesCommandsAndLuna(t *testing.T) {
	s := harness.New(t)
	box := s.SSH("box")
	// Like a forced command that inspects what it is asked to run.
	box.Write(box.Root+"/only-relay", "#!/bin/sh\n[ \"$*\" = 'conduit relay' ] && exec \"$@\"\n")
	s.Must("host", "add", "twice", "--via", box.Via()+" "+box.Root+"/only-relay")
	s.Write(s.Paths().ConfigFile(), box.Entry()+s.Read(s.Paths().ConfigFile())+"[[host]]\nname = 'down'\nvia = 'false'\n")
	s.StandIn("alice")
	ruled := box.Hooked("bob").Ask("git push --force")
	id := "box:" + box.WaitGate().ID

	if r := s.Run("gates"); strings.Contains(r.Stdout, "No open gates") || !strings.Contains(r.Stdout, "box has 1 open gate") || !strings.Contains(r.Stderr, "cannot reach down") {
		t.Errorf("gates: %s", r)
	}
	if gates := harness.JSON[[]api.Gate](s, "gates", "--all", "--json"); len(gates) != 1 || gates[0].ID != id || gates[0].Agent != "box:bob" {
		t.Errorf("gates --all: %+v", gates)
	}
	if agents := harness.JSON[[]api.Agent](s, "ls", "--all", "--json"); len(agents) != 2 || agents[1].Name != "box:bob" {
		t.Errorf("ls --all: %+v", agents)
	}
	for tool, arguments := range map[string]string{"list_agents": `{}`, "get_agent_status": `{"agent":"box:bob"}`} {
		got := s.Finish(s.Command("sh", "-c", keeperTool(tool, arguments, ""))).Stdout
		if !harness.ContainsAll(got, "box:shop/bob", id, "git push --force", "down could not be asked") {
			t.Errorf("Luna's %s gave %s", tool, got)
		}
	}

	s.Must("approve", id)
	if r := ruled(); r.Code != 0 || len(box.Gates()) != 0 {
		t.Errorf("after the approval: %s", r)
	}
	s.Must("task", "box:bob", "box:bob")
	if got := box.Agent("bob").Task; got != "box:bob" {
		t.Errorf("the task is %q", got)
	}

	box.Blackhole()
	if r := s.Run("ls", "--all"); r.Code != 0 || !harness.ContainsAll(r.Stdout, "alice", "twice:bob") || !strings.Contains(r.Stderr, "box does not answer") {
		t.Errorf("with a silent host: %s", r)
	}
	box.Restore()

	s.Exec("rogue", "conduit host rm box --force; conduit host add other --via false; echo tried; sleep 600")
	if screen := s.WaitScreen("rogue", "tried"); strings.Count(screen, "an agent may not add or remove hosts") != 2 {
		t.Errorf("an agent got:\n%s", screen)
	}
}
