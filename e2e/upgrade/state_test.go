package upgrade

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"

	"conduit/e2e/harness"
)

// listings are the commands whose every entry and field must read the same after an upgrade.
var listings = []string{"audit", "chat", "activity", "wiki ls", "wiki history plan", "shared ls", "policy ls", "project ls"}

func list(s *harness.Sandbox, command string) []any {
	return harness.JSON[[]any](s, strings.Fields(command)...)
}

// holds reports whether decoded JSON has all that it had. An object may have gained
// members, and an array may have grown at its end.
func holds(now, before any) bool {
	switch before := before.(type) {
	case map[string]any:
		object, _ := now.(map[string]any)
		for name, value := range before {
			if !holds(object[name], value) {
				return false
			}
		}
		return true
	case []any:
		array, _ := now.([]any)
		return len(array) >= len(before) && slices.EqualFunc(array[:len(before)], before, holds)
	}
	return reflect.DeepEqual(now, before)
}

// allowAlways approves a command for good, which only the gate's dialog can do.
func allowAlways(t *testing.T, s *harness.Sandbox, a *harness.Hooked, command string) {
	t.Helper()
	_, verdict := hold(s, a, command)
	term := s.Attach(120, 40)
	term.WaitFor(command, "A always allow", "y approve")
	term.Keys("A")
	term.WaitFor("y allow from now on")
	term.Keys("y")
	if !allowed(verdict()) {
		t.Fatal("the command was not allowed")
	}
	s.Until("the allowance is stored", func() bool { return len(list(s, "policy ls")) == 1 })
	term.Keys("C-b", "d")
	term.WaitExit()
}

func TestUpgradeOpensReleasedStateWhole(t *testing.T) {
	s := harness.New(t)
	s.NeedsLinux()
	upgrade := s.InstallRelease()

	hooked := s.Hooked("hooked")
	allowAlways(t, s, hooked, "git push --force")
	s.Write("build/app", "compiled\n")
	deleted, verdict := hold(s, hooked, "rm -rf build")
	s.Must("approve", deleted.ID)
	verdict()
	s.Check(os.RemoveAll(s.Path("build")))
	answered, verdict := hold(s, hooked, "git reset --hard")
	s.Must("answer", answered.ID, "stash it instead")
	verdict()

	s.StandIn("builder", "--worktree")
	checkout := filepath.Join(s.Root, "shop.worktrees", "builder")
	shell(t, s, "cd "+harness.Quote(checkout)+"; echo done >feature; git add .; git commit -qm Feature; echo draft >notes")
	s.Must("chat", "@builder héllo 世界")
	s.Until("the message is delivered", func() bool { return strings.Contains(s.Must("chat", "--json"), `"delivered": true`) })
	// Five large versions make the release rotate the page's log.
	shell(t, s, `for n in 1 2 3 4 5; do yes "version $n" | head -c 900000 | conduit wiki write plan; done
		echo 'Ship it.' | conduit wiki write plan; echo 'create table t;' | conduit shared write db/schema.sql`)
	before := map[string][]any{}
	for _, command := range listings {
		before[command] = list(s, command)
	}

	queueMessage(t, s, "reader", "written before the upgrade")
	open, _ := hold(s, hooked, "git clean -fdx")
	agentsBefore := agents(s)
	killConduit(s)
	upgrade()

	if first := s.Run("ls"); first.Code != 0 || first.Stderr != "" {
		t.Fatalf("the first command gave %s", first)
	}
	for _, command := range listings {
		if now := list(s, command); len(before[command]) == 0 || !holds(now, before[command]) {
			t.Errorf("conduit %s listed\n%.2000s\nand now lists\n%.2000s", command, fmt.Sprint(before[command]), fmt.Sprint(now))
		}
	}
	sameButForProcess := func(a, b agent) bool {
		a.PID = b.PID
		return a == b
	}
	if now := agents(s); !slices.EqualFunc(now, agentsBefore, sameButForProcess) {
		t.Errorf("the agents were\n%+v\nand are\n%+v", agentsBefore, now)
	}
	s.Refuses("already withdrawn", "approve", open.ID)
	s.Refuses("already answered", "approve", answered.ID)

	s.Must("restart", "reader")
	wantMessageOnce(t, s, "reader", "written before the upgrade")
	s.Must("undo", deleted.ID)
	if got := s.Read("build/app"); got != "compiled\n" {
		t.Errorf("undo restored %q", got)
	}
	s.Refuses("uncommitted", "worktree", "rm", "builder")
	s.Must("merge", "builder", "--commit")
	if got := s.Read("feature") + s.Read("notes"); got != "done\ndraft\n" {
		t.Errorf("the merge brought %q", got)
	}

	if got := s.Must("wiki", "read", "plan") + s.Must("shared", "read", "db/schema.sql"); got != "Ship it.create table t;" {
		t.Errorf("the documents hold %q", got)
	}
	s.Must("wiki", "restore", "plan", "1")
	if !strings.HasPrefix(s.Must("wiki", "read", "plan"), "version 1\n") || len(list(s, "wiki history plan")) != 7 {
		t.Error("the oldest version of the page did not come back as the seventh")
	}

	newcomer := s.Hooked("newcomer")
	if !allowed(newcomer.Ask("git push --force")()) {
		t.Error("the allowance is not in force")
	}
	next, _ := hold(s, newcomer, "git push --force origin")
	if audit := harness.JSON[[]gate](s, "audit"); slices.ContainsFunc(audit, func(g gate) bool { return g.ID == next.ID }) {
		t.Errorf("the gate ID %s is used again", next.ID)
	}
}

// killConduit gives neither process a chance to tidy up, so an open gate stays on the disk.
func killConduit(s *harness.Sandbox) {
	running := harness.JSON[server](s, "server", "status")
	holderProcess := harness.Process(running.HolderPID)
	serverProcess := harness.Process(running.PID)
	holderProcess.Signal(syscall.SIGSTOP) // or it would start another server
	serverProcess.Kill()
	s.Until("the server has ended", func() bool { return !serverProcess.Alive() })
	holderProcess.Kill()
	s.Until("the holder has ended", func() bool { return !holderProcess.Alive() })
}

// scriptedModel makes two cards of any skill, about what the file "fruit" names.
const scriptedModel = `#!/bin/sh
cat >/dev/null
case $CONDUCTOR_DECOMPOSE_ROLE in
composer) echo '[{"title":"List","instruction":"List '"$(cat fruit)"'.","summary":"A list."},{"title":"Count","instruction":"Count them.","summary":"A count."}]' ;;
order-composer) echo '{"steps":[{"requires":[]},{"requires":[0]}]}' ;;
*) echo '{"verdict":"PASS"}' ;;
esac
`

func TestUpgradeKeepsEditsToAReleasedWorkflow(t *testing.T) {
	s := harness.New(t)
	upgrade := s.InstallRelease()
	s.Write("model", scriptedModel)
	s.Setenv("CONDUCTOR_DECOMPOSE_COMMAND", s.Path("model"))
	compile := func(fruit string) {
		s.Write("fruit", fruit)
		s.Write("note/SKILL.md", "List "+fruit+", and count them.\n")
		s.Must("board", "compile", "--skill", "note/SKILL.md")
	}
	const workflow = ".conductor/note/workflow.json"
	compile("apples")
	s.Write(workflow, strings.Replace(s.Read(workflow), "Count them.", "Count them twice.", 1))

	upgrade()
	compile("pears")
	if plan := s.Read(workflow); !harness.ContainsAll(plan, "List pears.", "Count them twice.") {
		t.Errorf("the plan is:\n%s", plan)
	}
}
