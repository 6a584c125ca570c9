package e2e

import (
	"path/filepath"
	"testing"

	"conduit/e2e/harness"
)

func TestTheDemoShowsTheMainJobWithNoAgentAndNoKey(t *testing.T) {
	s := harness.New(t)
	s.Write(artifact, "the person's own\n")
	demoHas := func(path string) bool {
		found, _ := filepath.Glob(filepath.Join(s.Getenv("TMPDIR"), "*", "shop", path))
		return len(found) > 0
	}
	term := s.Attach(170, 44, "demo")
	term.WaitFor("scripted", "builder", "tester", "migrator")

	term.WaitFor("builder wants to run", "rm -rf build", "y approve")
	term.Shoot("demo")
	if !demoHas("build") {
		t.Fatal("build/ went before anyone approved")
	}
	term.Keys("y")
	s.Until("the demo's build/ is deleted", func() bool { return !demoHas("build") })

	term.WaitFor("migrator asks", "Apply migration", "y approve")
	term.Keys("n")
	term.WaitFor("You said no")

	term.WaitFor("quiet wrong turn")
	term.Click(term.Find("All tests pass."))
	term.Keys("C-b", "h")
	term.WaitFor("Timeline · tester", "All tests pass.", "+1 -2")
	term.Keys("r")
	term.WaitFor("Rewind to before turn 1?", "src/cart.js", "y rewind")
	term.Keys("y")
	term.WaitFor("Rewound turn 1")
	term.Keys("Escape")
	term.WaitFor("not committed", "I am told of a rewind")
	term.Shoot("demo-rewound")

	term.Keys("C-b", "d")
	if code := term.WaitExit(); code != 0 || demoHas("") || !s.Exists(artifact) {
		t.Errorf("exit %d; scratch project left: %t; the person's build/ kept: %t", code, demoHas(""), s.Exists(artifact))
	}
	s.Refuses("", "server", "status")
}

func TestDemoEndsWithItsTerminal(t *testing.T) {
	s := harness.New(t)
	s.NeedsLinux()
	term := s.Attach(170, 44, "demo")
	term.WaitFor("builder", "tester", "migrator")
	term.Close()
	s.Until("nothing of the demo runs", func() bool { return len(s.Processes()) == 0 })
	if left, _ := filepath.Glob(s.Getenv("TMPDIR") + "/conduit*"); len(left) != 0 {
		t.Errorf("left behind: %v", left)
	}
}
