package e2e

import (
	"fmt"
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

func TestModalAllowsAnExactCommandInTwoSteps(t *testing.T) {
	e := readyElyra(t)
	e.beginTurn("clean up")
	e.askGate("1", "rm -rf build")
	term := e.Attach(120, 40)
	term.WaitFor("┃ rm -rf build", "Preview", "Undo", "A always allow")
	term.Shoot("modal-hook")

	term.Type("Ay") // the start of a sentence
	term.WaitFor("Allow this exact command in shop from now on", "y allow from now on")
	term.Shoot("modal-always")
	if len(e.Gates()) != 1 {
		t.Fatal("two letters typed in a row decided")
	}
	term.Keys("y")
	e.receives(`"id":"1","value":"run"`)
	e.Until("the command is allowed", func() bool { return len(harness.JSON[[]api.Allowance](e.Sandbox, "policy", "ls")) == 1 })
	e.passes("2", "rm -rf build")

	e.Write("README.md", "the person's edit")
	e.askGate("3", "git reset --hard")
	term.WaitFor("┃ git reset --hard", listening)
	term.Keys("y")
	e.receives(`"id":"3","value":"run"`)
	e.isHeld("4", "git reset --hard", "git.reset-hard")
}

func TestModalHidesNothingOfACommand(t *testing.T) {
	e := readyElyra(t)
	e.beginTurn("clean up")
	command := []string{"rm -rf src #\r\x1b[2Kls \u202egol.a \u200b"}
	for i := range 60 {
		command = append(command, fmt.Sprintf("echo step-%02d", i))
	}
	e.askGate("1", strings.Join(command, "\n")+"\necho "+strings.Repeat("x", 300)+" END")
	term := e.Attach(100, 30)
	seen := []string{term.WaitFor("┃ rm -rf src #␍␛[2Kls <U+202E>gol.a <U+200B>", "more below", listening)}
	for strings.Contains(term.Screen(), "more below") {
		before := term.Screen()
		term.Keys("PageDown")
		e.Until("the command scrolls", func() bool { return term.Screen() != before })
		seen = append(seen, term.WaitFor("more above"))
	}
	all := strings.Join(append(seen, term.WaitFor("x END")), "\n")
	if !harness.ContainsAll(all, command[1:]...) {
		t.Errorf("scrolling skipped a line:\n%s", all)
	}
}

func TestModalApprovesNothingThatItHasNotShown(t *testing.T) {
	e := readyElyra(t)
	e.beginTurn("clean up")
	e.askGate("1", strings.Repeat("echo harmless\n", 25)+"rm -rf src")
	term := e.Attach(80, 24)
	term.WaitFor("more below", listening)
	term.Keys("y")
	term.WaitFor("Not approved yet", "more above")
	if len(e.Gates()) != 1 {
		t.Fatal("it was approved unseen")
	}
	for strings.Contains(term.Screen(), "more below") {
		before := term.Screen()
		term.Keys("PageDown")
		e.Until("the command scrolls", func() bool { return term.Screen() != before })
	}
	term.WaitFor("┃ rm -rf src", listening)
	term.Keys("y")
	e.receives(`"id":"1","value":"run"`)
}
