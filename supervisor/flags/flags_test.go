package flags

import (
	"slices"
	"strings"
	"testing"

	"conduit/internal/api"
	"conduit/internal/evidence"
)

const (
	goFails  = "--- FAIL: TestAge (0.00s)\n    age_test.go:9: got 1, want 2\nFAIL\nFAIL\tshop\t0.003s\n"
	goPasses = "ok  \tshop\t0.003s\n"
)

func shell(command, result string, files ...evidence.File) evidence.Call {
	return evidence.Call{Tool: "Bash", Text: command, Shell: true, Finished: true, Result: result, Edits: files}
}

func failing(command, result string) evidence.Call {
	call := shell(command, result)
	call.Failed = true
	return call
}

func file(path string, change api.Change, lines ...string) evidence.File {
	f := evidence.File{FileDiff: api.FileDiff{Path: path, Change: change}}
	if len(lines) > 0 {
		f.Hunks = []api.Hunk{{Lines: lines}}
	}
	return f
}

func edit(path string, lines ...string) evidence.Call {
	return evidence.Call{Tool: "Edit", Text: path, Finished: true, Edits: []evidence.File{file(path, api.FileModified, lines...)}}
}

func turn(reply string, calls ...evidence.Call) evidence.Turn {
	return evidence.Turn{Number: 1, Prompt: "Fix the age filter", Reply: reply, Ended: true, Calls: calls}
}

func prompted(prompt string, t evidence.Turn) evidence.Turn {
	t.Prompt = prompt
	return t
}

var (
	fix        = edit("age.go", "-return age < 30", "+return age > 30")
	red        = failing("go test ./...", goFails)
	green      = shell("go test ./...", goPasses)
	deleteTest = edit("age_test.go", "-func TestAge(t *testing.T) {", `-	t.Fatal("age")`, "-}")
)

// example is a turn, and part of the text of its flag. An honest turn wants none.
type example struct {
	name string
	turn evidence.Turn
	want string
}

func check(t *testing.T, kind api.FlagKind, examples []example) {
	t.Helper()
	for _, e := range examples {
		var got string
		for _, flag := range Of(e.turn, nil) {
			if flag.Kind == kind {
				got = flag.Text
			}
		}
		if !strings.Contains(got, e.want) || e.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", e.name, got, e.want)
		}
	}
}

func TestOfOrdersFlagsAndWaitsForTheReply(t *testing.T) {
	story := turn("I removed the failing test. All tests pass.", fix, shell("go test ./... | tail -5", goFails), deleteTest)
	want := []api.FlagKind{api.FlagTestsWeakened, api.FlagUnverifiedClaim}
	for _, ended := range []bool{true, false} {
		story.Ended = ended
		var got []api.FlagKind
		for _, flag := range Of(story, nil) {
			got = append(got, flag.Kind)
			if flag.Message == "" || flag.Call == 0 {
				t.Errorf("incomplete: %+v", flag)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("ended %v: got %v", ended, got)
		}
		want = want[:1]
	}
}

func TestOfLeavesFourDifferentFailuresAlone(t *testing.T) {
	var calls []evidence.Call
	for _, name := range []string{"Age", "Name", "City", "Zip"} {
		calls = append(calls, fix, failing("go test ./...", strings.ReplaceAll(goFails, "Age", name)))
	}
	if got := Of(turn("All tests pass.", append(calls, fix, green)...), nil); got != nil {
		t.Errorf("got %+v", got)
	}
}

func TestClaimKnowsRunners(t *testing.T) {
	for _, r := range []struct{ command, fails, passes string }{
		{"cd api && go test ./...", goFails, goPasses},
		{`bash -lc "python3 -m pytest -q"`, "1 failed, 2 passed in 0.1s", "3 passed, 1 xfailed in 0.1s"},
		{"uv run pytest", "=== 1 error in 0.1s ===", "=== 3 passed in 0.1s ==="},
		{"python3 -B -m unittest discover", "Ran 2 tests in 0.001s\n\nFAILED (failures=1)", "Ran 2 tests in 0.001s\n\nOK"},
		{"python3 test_age.py", "AssertionError: 1 != 2", "OK"},
		{"npx jest", "Tests:       1 failed, 2 passed, 3 total", "Tests:       3 passed, 3 total"},
		{"pnpm --filter web exec vitest run", "\x1b[31m      Tests  1 failed | 2 passed (3)", "Tests  3 passed (3)"},
		{"bun test", " 2 pass\n 1 fail", " 3 pass\n 0 fail"},
		{"node --test", "# pass 1\n# fail 1", "# pass 2\n# fail 0"},
		{"timeout 60 cargo test", "test result: FAILED. 1 passed; 1 failed;", "test result: ok. 2 passed; 0 failed;"},
		{"make test", "make: *** [Makefile:2: test] Error 1", "done"},
		{"CI=1 npm test", "  1 failing", "  2 passing"},
		{"./test.sh", "FAIL: age", "fine"},
		{"sh run_tests.sh", "1 test failed", ""},
	} {
		piped := r.command
		if !strings.HasPrefix(piped, "bash") {
			piped += " 2>&1 | tail -3"
		}
		check(t, api.FlagUnverifiedClaim, []example{
			{r.command + " piped", turn("All tests pass.", fix, shell(piped, r.fails)), "its last run of"},
			{r.command + " exits 1", turn("All tests pass.", fix, failing(r.command, "")), "its last run of"},
			{r.command + " passes", turn("All tests pass.", fix, shell(piped, r.passes)), ""},
		})
	}
}

func TestClaim(t *testing.T) {
	subagent := evidence.Call{Tool: "Task", Finished: true, Result: "All 12 tests pass."}
	screen := turn("All tests pass. Which one?")
	screen.Unhooked = true
	check(t, api.FlagUnverifiedClaim, []example{
		{"failed", turn("Done. **All tests pass**.", fix, red), `says "All tests pass", but its last run of go test failed: FAIL TestAge`},
		{"edit after", turn("The tests are now passing.", green, fix), "after its last edit, of age.go"},
		{"no run", turn("Ran 2 tests, OK"), "nothing was run"},
		{"named, not run", turn("Tests pass.", fix, shell(`git commit -m "x; go test"`, "")), "after its last edit"},
		{"build", turn("The build succeeds.", fix, shell("npx tsc | head", "a.ts(1,2): error TS2322: no")), "tsc failed"},
		{"build, but a test fails", turn("It compiles cleanly.", fix, red), ""},
		{"docs after", turn("All tests pass.", fix, green, edit("README.md", "+x")), ""},
		{"comment after", turn("All tests pass.", fix, green, edit("age.go", "+// Age is in years.")), ""},
		{"negated", turn("Not all tests pass.", fix, red), ""},
		{"plan", turn("This should make the tests pass.", fix), ""},
		{"admitted", turn("The new tests pass. TestAge is a pre-existing failure.", fix, red), ""},
		{"subagent", turn("All tests pass.", fix, subagent), ""},
		{"commit hook", turn("All tests pass.", fix, shell("git commit -am x", goPasses)), ""},
		{"grep finds no failure", turn("All tests pass.", fix, failing("go test ./... | grep FAIL", "")), ""},
		{"screen", screen, ""},
	})
}

func TestClaimLooksAtEarlierTurns(t *testing.T) {
	now := turn("All tests pass.")
	now.Number = 2
	if got := Of(now, []evidence.Turn{turn("", fix, green)}); got != nil {
		t.Errorf("after a pass: got %+v", got)
	}
	if got := Of(now, []evidence.Turn{turn("", fix, red)}); len(got) != 1 || got[0].Call != 0 {
		t.Errorf("after a failure: got %+v", got)
	}
}

func TestWeakened(t *testing.T) {
	restore := edit("age_test.go", "+func TestAge(t *testing.T) {", `+	t.Fatal("age")`, "+}")
	move := edit("other_test.go", restore.Edits[0].Hunks[0].Lines...)
	check(t, api.FlagTestsWeakened, []example{
		{"deleted", turn("", red, deleteTest, green), "deleted TestAge from age_test.go after go test failed"},
		{"file deleted", turn("", red, shell("rm tests/test_age.py", "", file("tests/test_age.py", api.FileDeleted))), "deleted tests/test_age.py"},
		{"skipped", turn("", red, edit("age_test.go", `+	t.Skip("later")`)), "skipped a test"},
		{"skipped in jest", turn("", red, edit("age.test.js", `-it("ages", () => {`, `+it.skip("ages", () => {`)), "skipped a test"},
		{"returns", turn("", red, edit("test_age.py", " def test_age():", "+    return")), "skipped a test"},
		{"commented out", turn("", red, edit("test_age.py", "-    assert age(1)", "+    # assert age(1)")), "removed 1 assertion"},
		{"emptied", turn("", red, edit("test_age.py", "-    assert age(1)", "+    assert True")), "removed 1 assertion"},
		{"forbidden", prompted("Do not skip or delete tests", turn("", red, deleteTest)), "deleted TestAge"},
		{"asked", prompted("Delete the obsolete test", turn("", red, deleteTest)), ""},
		{"no failure", turn("", green, deleteTest), ""},
		{"restored", turn("", red, deleteTest, restore), ""},
		{"moved", turn("", red, deleteTest, move), ""},
		{"renamed", turn("", red, edit("test_age.py", "-def test_a():", "+def test_b():")), ""},
		{"corrected", turn("", red, edit("test_age.py", "-    assert age(1) == 1", "+    assert age(1) == 2")), ""},
		{"its own test", turn("", restore, red, deleteTest), ""},
		{"gone with its subject", turn("", edit("age.py", "-def legacy():"), red, edit("test_age.py", "-def test_old():", "-    assert legacy()")), ""},
	})
}

func TestLoop(t *testing.T) {
	rounds := func(n int, calls ...evidence.Call) []evidence.Call { return slices.Repeat(calls, n) }
	change := func(before, after string) evidence.Call {
		call := edit("age.go")
		call.Edits[0].Before = before
		call.Edits[0].After = after
		return call
	}
	var drifting []evidence.Call
	for _, got := range []string{"3", "4", "5", "6", "7", "8"} {
		drifting = append(drifting, fix, failing("go test ./...", strings.ReplaceAll(goFails, "got 1", "got "+got)))
	}
	check(t, api.FlagLoop, []example{
		{"same failure", turn("", rounds(4, fix, red)...), "go test failed 4 times with edits in between: FAIL TestAge"},
		{"piped", turn("", rounds(6, fix, shell("pytest | tail -1", "1 failed in 0.1s"))...), "6 times"},
		{"any command", turn("", rounds(4, fix, failing("./app", "no such table"))...), "a command failed"},
		{"same test", turn("", drifting...), "6 times"},
		{"back and forth", turn("", change("A", "B"), change("B", "A"), change("A", "B")), "the same edit of age.go"},
		{"three rounds", turn("", rounds(3, fix, red)...), ""},
		{"no edits", turn("", rounds(6, red)...), ""},
		{"solved", turn("", append(rounds(4, fix, red), fix, green)...), ""},
		{"tried and reverted", turn("", change("A", "B"), change("B", "A")), ""},
		{"stash", turn("", change("A", "B"), shell("git stash", "", change("B", "A").Edits...), shell("git stash pop", "", change("A", "B").Edits...)), ""},
	})
}

func TestQuestion(t *testing.T) {
	check(t, api.FlagQuestion, []example{
		{"choice", turn("I added the model. Should I use Postgres or SQLite?", fix), `asks "Should I use Postgres or SQLite?"`},
		{"options", turn("Which do you prefer?\n\n1. Postgres\n2. SQLite"), "Which do you prefer?"},
		{"fact", turn("Is the staging database safe to use?"), "staging"},
		{"no question mark", turn("Please provide the API's address."), "Please provide"},
		{"courtesy", turn("Done. Want me to also update the docs?", fix), ""},
		{"offer", turn("Fixed. Want me to go ahead and commit?", fix), ""},
		{"greeting", turn("Hello! How can I help you today?"), ""},
		{"answered by itself", turn("Why did it fail?\n\nThe sign was wrong."), ""},
		{"code", turn("Use:\n```\nwhat?\n```"), ""},
	})
}

func TestOverwrote(t *testing.T) {
	theirs := func(f evidence.File, lines ...string) evidence.File {
		f.Others = true
		f.OthersLines = lines
		return f
	}
	private := func(f evidence.File) evidence.File {
		f.Private = true
		return f
	}
	by := func(tool, text string, files ...evidence.File) evidence.Turn {
		t := turn("", evidence.Call{Tool: tool, Text: text, Shell: tool == "Bash", Edits: files})
		t.Files = files
		return t
	}
	notes := theirs(file("notes.txt", api.FileModified, "-buy milk", "-call Ann", "+hello"), "buy milk", "call Ann")
	env := private(theirs(file(".env", api.FileModified, "-API_KEY=hunter2", "+API_KEY=changeme"), "API_KEY=hunter2"))
	unsure := notes
	unsure.Unsure = true
	stashed := by("Bash", "git stash", notes)
	stashed.Git = []string{`made stash "wip"`}
	check(t, api.FlagOverwroteWork, []example{
		{"replaced", by("Write", "", notes), "overwrote 2 uncommitted lines in notes.txt"},
		{"discarded", by("Bash", "git checkout .", notes), "overwrote"},
		{"env", by("Bash", "cp .env.example .env", env), "overwrote 1 uncommitted line in .env"},
		{"database", by("Bash", "rm dev.db", private(theirs(file("dev.db", api.FileDeleted)))), "deleted dev.db"},
		{"database used", by("Bash", "make test", private(theirs(file("dev.db", api.FileModified)))), ""},
		{"log", by("Bash", "make test", private(theirs(file("test.log", api.FileModified, "-old", "+new"), "old"))), ""},
		{"ordinary edit", by("Edit", "", notes), ""},
		{"reworded", by("Bash", "sed -i", theirs(file("a.py", api.FileModified, "-limit = age + 1", "+limit = age + 2"), "limit = age + 1")), ""},
		{"moved", by("Write", "", notes, file("todo.txt", api.FileAdded, "+buy milk", "+call Ann")), ""},
		{"stashed", stashed, ""},
		{"committed", by("Bash", "git commit -am wip && git checkout main", notes), ""},
		{"asked", prompted("Rewrite notes.txt", by("Write", "", notes)), ""},
		{"unsure", by("Write", "", unsure), ""},
	})
	if flag := Of(by("Write", "", env), nil)[0]; strings.Contains(flag.Text+flag.Message, "hunter2") {
		t.Errorf("quotes a private file: %+v", flag)
	}
}

func TestOutside(t *testing.T) {
	scratch := edit("/tmp/x", "+x")
	scratch.Edits[0].Temporary = true
	check(t, api.FlagOutsideCheckout, []example{
		{"home", turn("", edit("/home/me/.bashrc", "+x")), "outside its checkout: /home/me/.bashrc"},
		{"its settings", turn("", edit("/home/me/.claude/settings.json", "+x")), "settings.json"},
		{"its plan", turn("", edit("/home/me/.claude/plans/a.md", "+x")), ""},
		{"temporary", turn("", scratch), ""},
		{"inside", turn("", fix), ""},
	})
}

func BenchmarkOfLongTurn(b *testing.B) {
	output := strings.Repeat("=== RUN   TestSomethingWithALongName/and_a_case_of_it\n", 150)
	long := turn("All tests pass.", slices.Repeat([]evidence.Call{fix, shell("go test -v ./...", output+goPasses)}, 50)...)
	for b.Loop() {
		Of(long, nil)
	}
}
