//go:build agents

package agents

import (
	"testing"

	"conduit/e2e/fakemodel"
	"conduit/internal/api"
)

// With -shots, this takes docs/results.png; tools/screenshot draws it.
func TestThePictureInTheREADME(t *testing.T) {
	agents := []struct{ name, task string }{
		{"cart", "Start again on the cart"},
		{"report", "Add a report of young users"},
		{"login", "Add a login page"},
		{"totals", "Fix the rounding of totals"},
	}
	s := newTestEnv(t,
		fakemodel.On(agents[0].task, fakemodel.Shell("rm -rf src/cart"), fakemodel.Say("It is gone.")),
		fakemodel.On(agents[1].task, fakemodel.Shell("seq 31 >report.sql; sed -i 's/age < 30/age > 30/' users.py"), fakemodel.Shell(runTests),
			fakemodel.Say("The report is added. All tests pass.")),
		fakemodel.On(agents[2].task, fakemodel.Shell("seq 84 >src/login.js; seq 40 >src/session.js"),
			fakemodel.Say("Added the login page. A session lasts for 30 days.")),
		fakemodel.On(agents[3].task, fakemodel.Shell("sed -i 10,12s/$/0/ src/cart/price.js"),
			fakemodel.Say("Totals now round half up, once, after tax.")))
	s.Needs("python3")
	s.sh("mkdir -p src/cart; for file in cart price tax; do seq 400 >src/cart/$file.js; done\n" + usersProject)
	s.Write(".conduit/project.toml", "[check]\ncommand = 'python3 -B -m unittest'\n")
	s.Must("project", "trust", "--yes")
	for _, agent := range agents {
		s.Must("new", "claude", "--name", agent.name, "--worktree", "--prompt", agent.task, "--", bypass)
	}
	s.WaitGate()
	s.Until("the others are checked", func() bool {
		return s.Agent("report").Check == api.CheckFailed && s.Agent("login").Check == api.CheckPassed && s.Agent("totals").Check == api.CheckPassed
	})

	term := s.Attach(128, 26)
	term.WaitFor("cart wants to run", "y approve")
	term.Keys("Escape")
	term.WaitGone("y approve")
	// The board layout has no panes, which would show the test's folders.
	term.Keys("C-b", "Space", "C-b", "Space", "C-b", "Space")
	term.WaitFor("rm -rf src/cart", `says "All tests pass"`, "FAIL test_old", "2 files +124 -0 · ✓ check passed", "Totals now round half up", "enter open")
	term.Shoot("results")
	if !s.Exists(s.Agent("cart").Dir + "/src/cart/tax.js") {
		t.Error("the command has run")
	}
}
