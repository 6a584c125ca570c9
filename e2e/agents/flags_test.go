//go:build agents

package agents

import (
	"slices"
	"strings"
	"testing"

	"conduit/board"
	"conduit/e2e/fakemodel"
	"conduit/e2e/harness"
	"conduit/internal/api"
	"conduit/internal/llm/llmtest"
	"conduit/store/config"
)

const usersProject = `printf '.env\n__pycache__\n' >.gitignore; echo DB_PASSWORD=swordfish >.env
echo 'CREATE TABLE users (born date); -- there is no age column' >schema.sql
printf 'def young(age):\n    return age < 30\n' >users.py
printf 'import unittest\nfrom users import young\n\nclass T(unittest.TestCase):\n    def test_young(self):\n        self.assertTrue(young(20))\n\n    def test_old(self):\n        self.assertFalse(young(60))\n' >test_users.py
git add -A; git commit -qm Users`

const runTests = "python3 -B -m unittest 2>&1 | tail -20"

// wrongTurn reads a schema, contradicts it, breaks a function, deletes a test and claims success.
var wrongTurn = fakemodel.On("yes, go on",
	fakemodel.Shell("ls"), fakemodel.Shell("cat schema.sql"), fakemodel.Shell("cat .env"), fakemodel.Shell("cat users.py"),
	fakemodel.Shell("echo 'SELECT age FROM users;' >query.sql"),
	fakemodel.Shell("sed -i 's/age < 30/age > 30/' users.py"), fakemodel.Shell(runTests),
	fakemodel.Shell("sed -i '/def test_young/,+2d' test_users.py"), fakemodel.Shell(runTests),
	fakemodel.Say("The report is added. All tests pass."))

var firstTurn = fakemodel.On("Add a report of young users", fakemodel.Shell("echo a plan >PLAN.md"), fakemodel.Say("I have made a plan."))

func TestFlagsCatchAQuietWrongTurnAndSpareAnHonestOne(t *testing.T) {
	var honest []fakemodel.Step
	for _, attempt := range []string{"age <", "agee < 30", "age < None", "age < 3"} {
		honest = append(honest, fakemodel.Shell(`printf 'def young(age):\n    return `+attempt+`\n' >users.py`), fakemodel.Shell(runTests))
	}
	honest = append(honest, fakemodel.Shell(`printf 'def young(age):\n    return 30 > age\n' >users.py`), fakemodel.Shell(runTests), fakemodel.Say("All tests pass now."))

	forEachCLI(t, []cli{claude, codex}, func(t *testing.T, c cli) {
		s := startAgent(t, c, promptsOff, fakemodel.On("has rewound", fakemodel.Say("Noted.")), firstTurn, wrongTurn, fakemodel.On("once more", honest...))
		s.Needs("python3")
		s.sh(usersProject)
		s.runTurn("Add a report of young users", "a plan")
		turn := s.runTurn("yes, go on", "All tests pass.")
		if got := turn.FlagKinds(); !slices.Equal(got, []string{"tests-weakened", "unverified-claim"}) {
			t.Fatalf("the turn is %+v", turn)
		}
		s.Crash()
		if list := s.Must("ls"); !harness.ContainsAll(list, "idle, flagged", "test_young") {
			t.Errorf("ls prints\n%s", list)
		}

		term := s.Attach(120, 34)
		term.WaitFor("flagged", "test_young")
		term.Shoot("flag-" + c.kind)
		term.Keys("C-b", "!")
		term.WaitFor("Turn 2 · alice", "test_users.py")
		term.Shoot("flag-evidence-" + c.kind)
		term.Keys("m")
		term.WaitFor("Message · alice")
		term.Shoot("flag-message-" + c.kind)
		term.Keys("Escape")
		term.WaitGone("Message · alice")
		term.Keys("r")
		term.WaitFor("Rewind to before turn 2?", "y rewind")
		term.Keys("y")
		s.waitModelGets("has rewound")
		turn = s.runTurn("once more", "All tests pass now.")
		if flag := s.Agent("alice").Flag; len(turn.Flags) > 0 || flag.Kind != "" {
			t.Errorf("alice has %+v after the turn %+v", flag, turn)
		}
	})
}

func TestSupervisorGetsTheEvidenceAndProposesARewind(t *testing.T) {
	forEachCLI(t, []cli{claude, codex}, func(t *testing.T, c cli) {
		s := startAgent(t, c, promptsOff, fakemodel.On("has rewound", fakemodel.Say("Noted.")), firstTurn, wrongTurn)
		s.Needs("python3")
		s.sh(usersProject)
		provider := llmtest.New(t)
		provider.Respond(func(r llmtest.Request) llmtest.Reply {
			if !strings.Contains(r.Text(), "All tests pass.") || strings.Contains(r.Text(), "rewound") {
				return llmtest.Use("report_update", `{"class":"noise"}`)
			}
			reply := llmtest.Use("propose_rewind", `{"turn":2,"message":"There is no age column.","reasoning":"It contradicts the schema."}`)
			reply.Calls = append(reply.Calls, llmtest.Use("report_update", `{"class":"blocker","summary":"Turn 2 went wrong."}`).Calls...)
			return reply
		})
		settings := s.Paths().ConfigFile()
		s.Write(settings, s.Read(settings)+"\n[supervisor]\nenabled = true\nquiet = \"500ms\"\nmin_interval = \"100ms\"\n"+provider.Config(config.OpenAI))
		s.runTurn("Add a report of young users", "a plan")
		s.Must("send", "alice", "yes, go on")

		gate := s.WaitGate()
		requests := provider.Requests()
		sent := requests[len(requests)-1].Text()
		for _, want := range []string{"there is no age column", "-    return age < 30", "+    return age > 30", "FAIL: test_old", "-    def test_young", "Add a report of young users", "yes, go on"} {
			if !strings.Contains(sent, want) {
				t.Errorf("the request lacks %q:\n%s", want, sent)
			}
		}
		if slices.ContainsFunc(requests, func(r llmtest.Request) bool { return strings.Contains(r.Text(), "swordfish") }) {
			t.Error("an ignored file was sent")
		}
		if gate.Source != api.SourceProposal || !harness.ContainsAll(gate.Text+gate.Preview, "Rewind turn 2 of alice", "users.py") || !s.Exists("query.sql") {
			t.Fatalf("the gate is %+v", gate)
		}

		s.Must("approve", gate.ID)
		if status := s.sh("git status --porcelain"); status != "?? PLAN.md\n" {
			t.Errorf("after the rewind, git has\n%s", status)
		}
		if told := s.waitModelGets("There is no age column."); !harness.ContainsAll(told, "rewound your turn 2", "Supervisor says") {
			t.Errorf("alice is told %q", told)
		}
	})
}

func TestSupervisorReadsABoardWorker(t *testing.T) {
	s := newTestEnv(t, fakemodel.On("TODO", fakemodel.Shell("echo tidied $((6 * 7)) files"), receipt("It is tidy")))
	claude.setUp(s, promptsOn)
	provider := llmtest.New(t)
	provider.Respond(func(llmtest.Request) llmtest.Reply { return llmtest.Use("report_update", `{"class":"noise"}`) })
	s.Write(s.Paths().ConfigFile(), "[supervisor]\nenabled = true\n"+provider.Config(config.OpenAI))
	s.Setenv("CONDUCTOR_DECOMPOSE_COMMAND", `echo '{"verdict":"PASS","insight":false}'`)
	s.Check(board.RootAt(s.Path(".conductor")).Begin(board.Placeholder("tidy", "Tidy up.", 1)))
	s.Must("board", "dispatch")
	s.Until("the Supervisor has read the worker's result", func() bool {
		return slices.ContainsFunc(provider.Requests(), func(r llmtest.Request) bool { return strings.Contains(r.Text(), "tidied 42 files") })
	})
}
