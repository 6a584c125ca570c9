package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"conduit/board"
	"conduit/e2e/harness"
	"conduit/internal/api"
)

// holdAtHook has the agent ask about a command. allowed waits for the hook's verdict.
func holdAtHook(s *harness.Sandbox, a *harness.Hooked, command string) (gate api.Gate, allowed func() bool) {
	open := len(s.Gates())
	wait := a.Ask(command)
	return s.WaitGates(open + 1)[open], func() bool {
		r := wait()
		return r.Code == 0 && strings.Contains(r.Stdout, `"allow"`)
	}
}

// hookWaits reports whether a hook is still waiting for its verdict.
func hookWaits(s *harness.Sandbox) bool {
	return slices.ContainsFunc(s.Processes(), func(p harness.Process) bool { return strings.Contains(p.Command(), "conduit hook claude") })
}

const sceneCards, sceneMessages = 8, 10

// busyScene is a server with one of everything under way.
type busyScene struct {
	*harness.Sandbox
	t              *testing.T
	agents         []api.Agent
	gates          []string
	frozen         harness.Process
	proceed        func()
	hooked         *harness.Hooked
	allowed        func() bool
	watched        *harness.StandIn
	desktop, phone *harness.Terminal
	deskCols       int
	tools          *os.File // the input of an MCP server
}

func newBusyScene(t *testing.T, s *harness.Sandbox) *busyScene {
	t.Helper()
	b := &busyScene{Sandbox: s, t: t, watched: s.StandIn("watched")}
	b.phone = watch(s, b.watched, 70, 30)
	b.desktop = watch(s, b.watched, 160, 40)
	s.Exec("counter", `i=0; until [ -e stop ] || [ $i = 9000 ]; do i=$((i+1)); echo "line $i"; sleep 0.02; done; echo "$i in all"; exec cat`)
	s.Exec("reader", "exec cat >inbox")
	s.Must("keys", "reader", "a draft")
	for i := range sceneMessages {
		sendWaits(t, s, "reader", fmt.Sprint("message ", i))
	}
	b.frozen, b.proceed = aboutToDelete(s, s.StandIn("alice"))
	s.WaitGate()
	asking(s, "bob", "Overwrite the config? [y/N] ")
	b.hooked = s.Hooked("carol")
	_, b.allowed = holdAtHook(s, b.hooked, "git push --force")
	b.gates = b.gateIDs()

	s.Check(syscall.Mkfifo(s.Path("tools.in"), 0o600))
	var err error
	b.tools, err = os.OpenFile(s.Path("tools.in"), os.O_RDWR, 0)
	s.Check(err)
	t.Cleanup(func() { b.tools.Close() })
	b.watched.Do("conduit mcp <tools.in >tools.out &")
	fmt.Fprintln(b.tools, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`)
	b.toolsAnswer()
	b.agents = s.Agents()
	b.deskCols, _ = b.watched.Size()

	s.Check(board.RootAt(s.Path(".conductor")).Begin(board.Placeholder("chain", "A chain of cards.", sceneCards)))
	s.Setenv("CONDUCTOR_WORKER_CMD", `echo $CONDUIT_CARD >>cards; sleep 0.5; `+writesReceipt)
	follower := s.Command("conduit", "board", "dispatch")
	wait := s.Start(follower)
	s.WaitLine("cards")
	s.Check(follower.Process.Signal(syscall.SIGHUP))
	wait()
	b.proceed()
	s.Must("keys", "reader", "C-u")
	return b
}

func (b *busyScene) gateIDs() (ids []string) {
	for _, g := range b.Gates() {
		ids = append(ids, g.ID)
	}
	return ids
}

func (b *busyScene) toolsAnswer() {
	answers := func() int { return strings.Count(b.Read("tools.out"), "counter") }
	before := answers()
	fmt.Fprintln(b.tools, `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"list_teammates","arguments":{}}}`)
	b.Until("the MCP server lists the team", func() bool { return answers() > before })
}

// wantWhole checks that nothing was lost or done twice, and that all goes on.
func (b *busyScene) wantWhole() {
	b.t.Helper()
	b.Until("a server answers", func() bool { return b.Run("server", "status").Code == 0 })
	for _, before := range b.agents {
		if now := b.Agent(before.Name); now.PID != before.PID || !harness.Process(now.PID).Alive() || now.Guard != before.Guard {
			b.t.Errorf("%+v has become %+v", before, now)
		}
	}
	b.wantHeldUntilApproved()
	b.wantWorkDoneOnce()
	b.toolsAnswer()

	b.watched.Print("all is well\n")
	b.desktop.WaitFor("all is well")
	b.phone.WaitFor("all is well")
	if cols, _ := b.watched.Size(); cols != b.deskCols {
		b.t.Errorf("the pane had %d columns, from the terminal last used, and has %d", b.deskCols, cols)
	}
}

func (b *busyScene) wantHeldUntilApproved() {
	b.t.Helper()
	if now := b.gateIDs(); !slices.Equal(now, b.gates) {
		b.t.Fatalf("the gates were %v, and are %+v", b.gates, b.Gates())
	}
	if !b.frozen.Frozen() || !b.Exists(artifact) || !hookWaits(b.Sandbox) || b.Read("bob.answer") != "" {
		b.t.Fatal("something that was held has gone ahead")
	}
	for _, id := range b.gates {
		b.Must("approve", id)
	}
	b.Until("the answers are carried out", func() bool { return !b.Exists("build") && b.Read("bob.answer") == "y\n" })
	if !b.allowed() {
		b.t.Error("the approved command may not run")
	}
	again, allowed := holdAtHook(b.Sandbox, b.hooked, "git push --force")
	b.Must("reject", again.ID)
	if allowed() {
		b.t.Error("one approval let the command run twice")
	}
}

func (b *busyScene) wantWorkDoneOnce() {
	b.t.Helper()
	b.Until("the run is done", func() bool { return statusIn(b.Sandbox, ".conductor").State == board.Done })
	b.Until("the queue is empty", func() bool { return b.Agent("reader").Queued == 0 })
	b.Until("the last message is read", func() bool { return strings.Contains(b.Read("inbox"), fmt.Sprintln("message", sceneMessages-1)) })
	if got := b.Read("cards"); got != numbered("", 0, sceneCards) {
		b.t.Errorf("the cards ran as %q", got)
	}
	if got := b.Read("inbox"); got != numbered("[User] message ", 0, sceneMessages) {
		b.t.Errorf("the messages came as %q", got)
	}
	b.Write("stop", "")
	b.WaitScreen("counter", "in all")
	history := strings.TrimSpace(b.Must("capture", "counter", "--history"))
	if lines := strings.Count(history, "\n"); history != numbered("line ", 1, lines)+fmt.Sprint(lines, " in all") {
		b.t.Errorf("the history has a gap or a repeat:\n%s", history)
	}
}

func numbered(prefix string, first, count int) string {
	var lines strings.Builder
	for i := range count {
		fmt.Fprintf(&lines, "%s%d\n", prefix, first+i)
	}
	return lines.String()
}
