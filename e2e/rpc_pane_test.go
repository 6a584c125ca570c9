package e2e

import (
	"fmt"
	"strings"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

func TestRPCAgentsTurnStreamsIntoItsPane(t *testing.T) {
	e := readyElyra(t)
	term := e.Attach(100, 36)
	e.beginTurn("why does the cart test fail?\nBe brief.")
	e.stream("thinking", "The test is the place to start.")
	e.stream("text", "I will run")
	term.WaitFor("place to start", "I will run", "is working")
	e.stream("text", " it first.")
	e.say("I will run it first.")
	e.startCommand("go test ./cart")
	term.WaitFor("○ $ go test ./cart")
	e.endCommand("--- FAIL: TestTotal\n\tgot 9, want 10\nFAIL\n", true)
	e.startCommand("git log -1 --oneline")
	e.endCommand("3f2a1c9 Round prices down", false)
	e.say("The last commit rounds each price down before the total is taken, so a cart of two items comes out one cent short.")
	e.request("1", "setTitle", `"title":"cart"`)
	e.request("2", "setStatus", `"statusKey":"k","statusText":"plan mode"`)
	e.request("3", "notify", `"message":"1 test fails"`)
	e.endTurn()
	term.WaitFor("✗ $ go test ./cart", "got 9, want 10", "● $ git log", "one cent short", "9.2k in, 340 out")
	term.Shoot("rpc-pane")

	e.Until("the title has its captions", func() bool { return e.Agent("ely").Note == "cart · plan mode · 1 test fails" })
	if a := e.Agent("ely"); a.Task != "why does the cart test fail?\nBe brief." || a.Warning != "" {
		t.Errorf("the agent is %+v", a)
	}
	u := harness.JSON[[]api.AgentUsage](e.Sandbox, "usage")[0]
	if u.CostUSD == nil || *u.CostUSD != 0.25 || *u.InputTokens != 9200 || *u.OutputTokens != 340 {
		t.Errorf("the usage is %s", e.Must("usage", "--json"))
	}
}

func TestRPCTranscriptGoesToTheHistoryOnceAndInOrder(t *testing.T) {
	e := readyElyra(t)
	e.beginTurn("count")
	want := []string{"› [User] count", ""}
	for i := range 100 {
		want = append(want, fmt.Sprintf("line %d", i))
		e.stream("text", "line")
		e.stream("text", fmt.Sprintf(" %d\n", i))
		if i == 50 {
			e.Crash()
		}
	}
	e.emit(`{"type":"novelty","padding":"` + strings.Repeat("x", 8<<20) + `"}`)
	e.endTurn()
	history := e.Must("capture", "ely", "--history")
	if !strings.Contains(history, strings.Join(want, "\n")) || strings.Count(history, "── Elyra") != 1 {
		t.Fatalf("the history is\n%s", history)
	}
}

func TestRPCPaneIsRedrawnOnceWhenItsSizeChanges(t *testing.T) {
	e := readyElyra(t)
	e.beginTurn("hello")
	e.say("Hello there.")
	e.endTurn()
	term := e.Attach(140, 40)
	for i, size := range [][2]int{{70, 20}, {120, 12}, {60, 30}} {
		term.Resize(size[0], size[1])
		term.Type(fmt.Sprint(i))
		term.WaitFor("› " + "012"[:i+1])
	}
	e.Until("all shows once", func() bool {
		history := e.Must("capture", "ely", "--history")
		return strings.Count(history, "Hello there.\n\n── Elyra") == 1 && strings.Count(history, "── Elyra") == 1
	})
}

func TestRPCAgentThatCrashesKeepsItsScreenAndExitCode(t *testing.T) {
	for crash, code := range map[string]int{"exit 7": 7, "kill -9 $$": 137} {
		t.Run(crash, func(t *testing.T) {
			e := readyElyra(t)
			e.beginTurn("hello")
			e.stream("text", "Half a sent")
			e.do("printf 'out of memory' >&2; " + crash)
			if a := e.WaitState("ely", api.Exited); a.ExitCode == nil || *a.ExitCode != code {
				t.Errorf("the agent is %s", e.Must("ls", "--json"))
			}
			screen := e.WaitScreen("ely", "hello", "Half a sent", "out of memory", fmt.Sprint("status ", code))
			if strings.Contains(screen, "ctrl+r") {
				t.Errorf("it still offers its keys:\n%s", screen)
			}
		})
	}
}

func TestRPCAgentIsRestartedInItsConversationByAKey(t *testing.T) {
	e := readyElyra(t, "--model", "big")
	e.Must("keys", "ely", "C-r")
	e.WaitScreen("ely", "Restarted Elyra")
	e.request("hello", "setStatus", `"statusKey":"conduit:gate","statusText":"loaded"`)
	e.answerState()
	if args := e.Read(e.Root + "/arguments"); !harness.ContainsAll(args, "--model big", "--mode rpc", "--session /sessions/one.jsonl") {
		t.Fatalf("it was started with %s", args)
	}
	e.beginTurn("carry on")
}
