//go:build agents

package agents

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"conduit/e2e/fakemodel"
	"conduit/e2e/harness"
	"conduit/internal/api"
)

// question has the fields that any of the agents' question tools wants.
type question struct {
	ID          string   `json:"id,omitempty"`
	Question    string   `json:"question"`
	Header      string   `json:"header"`
	Type        string   `json:"type,omitempty"`
	Options     []option `json:"options,omitempty"`
	MultiSelect *bool    `json:"multiSelect,omitempty"`
	Multiple    bool     `json:"multiple,omitempty"`
}

type option struct {
	Label       string `json:"label"`
	Description string `json:"description"`
}

var (
	yesOrNo  = question{Question: "Drop the old table?", Header: "Table", Options: []option{{"Yes", "It is unused"}, {"No", "Keep it"}}}
	database = question{Question: "Which database?", Header: "Storage", Options: []option{{"SQLite", "One file"}, {"Postgres", "A server"}}}
	features = question{Question: "Which features?", Header: "Features", Multiple: true, Options: []option{
		{"Login", "Accounts"}, {"Search", "An index"}, {"Billing", "Invoices"},
	}}
)

// asks is the call with which the CLI's model asks the person.
func (c cli) asks(questions ...question) fakemodel.Call {
	for i := range questions {
		q := &questions[i]
		multiple := q.Multiple
		switch c.kind {
		case claude.kind:
			q.MultiSelect = &multiple
			q.Multiple = false
		case gemini.kind:
			q.Type = "choice"
			q.MultiSelect = &multiple
			q.Multiple = false
		case codex.kind:
			q.ID = q.Header
			q.Multiple = false
		}
	}
	tools := map[string]string{claude.kind: "AskUserQuestion", codex.kind: "request_user_input", gemini.kind: "ask_user", opencode.kind: "question"}
	return fakemodel.Call{Tool: tools[c.kind], Input: map[string][]question{"questions": questions}}
}

// withQuestions starts alice in a mode in which she may ask.
func withQuestions(t *testing.T, c cli, script ...fakemodel.Rule) testEnv {
	t.Helper()
	s := startAgent(t, c, promptsOn, script...)
	if c.kind == codex.kind {
		s.enterCodexPlanMode()
	}
	return s
}

// enterCodexPlanMode presses Shift-Tab until the footer shows the mode, since Codex drops
// the key while it starts. The key toggles, so each press is given time to show.
func (s testEnv) enterCodexPlanMode() {
	s.t.Helper()
	const repeatAfter = 5 * time.Second
	var pressed time.Time
	s.Until("Codex is in Plan mode", func() bool {
		screen := s.Screen("alice")
		footer := screen[strings.LastIndex(screen, "\n")+1:]
		if strings.Contains(footer, "Plan mode") {
			return true
		}
		if strings.Contains(screen, codex.ready) && time.Since(pressed) > repeatAfter {
			s.Must("keys", "alice", "BTab")
			pressed = time.Now()
		}
		return false
	})
}

// waitQuestion waits for the gate of a question, and checks that it lists the options.
func (s testEnv) waitQuestion(q question) api.Gate {
	s.t.Helper()
	gate := s.gateAbout(q.Question)
	var labels []string
	for _, o := range q.Options {
		labels = append(labels, o.Label)
	}
	if gate.Source != api.SourcePrompt || !slices.Equal(gate.Options, labels) {
		s.t.Fatalf("the gate is %+v", gate)
	}
	return gate
}

func (s testEnv) gateAbout(text string) (gate api.Gate) {
	s.t.Helper()
	s.Until("a gate shows "+text, func() bool {
		gates := s.Gates()
		i := slices.IndexFunc(gates, func(g api.Gate) bool { return strings.Contains(g.Text, text) })
		if i >= 0 {
			gate = gates[i]
		}
		return i >= 0
	})
	return gate
}

// waitAnswers waits for the end of a turn, and checks the answers that the model got in it.
func (s testEnv) waitAnswers(reply string, answers ...string) {
	s.t.Helper()
	s.WaitScreen("alice", reply)
	s.WaitState("alice", api.Idle)
	var result string
	for _, request := range s.model.Requests() {
		if len(request.Tools) == 0 {
			continue
		}
		for _, message := range request.Messages {
			if len(message.Results) > 0 {
				result = strings.Join(message.Results, "\n")
			}
		}
	}
	var quoted []string
	for _, answer := range answers {
		quoted = append(quoted, `"`+regexp.QuoteMeta(answer)+`"`)
	}
	if !regexp.MustCompile(`(?s)` + strings.Join(quoted, ".*")).MatchString(result) {
		s.t.Fatalf("the person answered %q, and the model got %q", answers, result)
	}
}

func TestQuestionGetsThePersonsAnswer(t *testing.T) {
	forEachCLI(t, everyCLI, func(t *testing.T, c cli) {
		answers := [][2]string{{"Yes", "Yes"}, {"1", "Yes"}, {"2", "No"}, {"only after a backup", "only after a backup"}}
		var script []fakemodel.Rule
		for i := range answers {
			script = append(script, fakemodel.On(fmt.Sprint("migrate ", i), c.asks(yesOrNo), fakemodel.Say(fmt.Sprint("Migrated ", i))))
		}
		s := withQuestions(t, c, script...)
		for i, answer := range answers {
			s.Must("send", "alice", fmt.Sprint("migrate ", i))
			gate := s.waitQuestion(yesOrNo)
			s.Refuses("no yes", "approve", gate.ID)
			s.Must("answer", gate.ID, answer[0])
			s.waitAnswers(fmt.Sprint("Migrated ", i), answer[1])
		}
		var recorded []string
		for _, entry := range harness.JSON[[]api.AuditEntry](s.Sandbox, "audit") {
			recorded = append(recorded, entry.Words)
		}
		if want := []string{"Yes", "Yes", "No", "only after a backup"}; !slices.Equal(recorded, want) {
			t.Errorf("the audit log has %q, want %q", recorded, want)
		}
	})
}

func TestQuestionsAskedTogetherKeepTheirAnswersThroughACrash(t *testing.T) {
	forEachCLI(t, everyCLI, func(t *testing.T, c cli) {
		s := withQuestions(t, c, fakemodel.On("design it", c.asks(database, features, yesOrNo), fakemodel.Say("Designed.")))
		s.Must("send", "alice", "design it")
		s.Must("answer", s.waitQuestion(database).ID, "postgres")
		second := s.waitQuestion(features)
		s.Crash()
		picks := "1,3"
		picked := "Login, Billing"
		if c.kind == codex.kind { // whose questions take one option
			picks = "3"
			picked = "Billing"
		}
		s.Must("answer", second.ID, picks)
		s.Must("answer", s.waitQuestion(yesOrNo).ID, "No")
		s.waitAnswers("Designed.", "Postgres", picked, "No")
	})
}

func TestQuestionRejectedEndsTheTurnWithTheReason(t *testing.T) {
	forEachCLI(t, everyCLI, func(t *testing.T, c cli) {
		s := withQuestions(t, c, fakemodel.On("migrate", c.asks(yesOrNo), fakemodel.Stall{}), fakemodel.On("ask the owner", fakemodel.Say("Will do.")))
		s.Must("send", "alice", "migrate")
		s.Must("reject", s.waitQuestion(yesOrNo).ID, "--reason", "ask the owner")
		s.WaitScreen("alice", "Will do.")
		s.WaitState("alice", api.Idle)
	})
}

func TestQuestionAnsweredInThePaneLeavesTheQueue(t *testing.T) {
	forEachCLI(t, []cli{claude, opencode}, func(t *testing.T, c cli) {
		ready := make(chan struct{})
		s := withQuestions(t, c, fakemodel.On("add storage", c.asks(database), fakemodel.After{Ready: ready, Step: fakemodel.Say("Added.")}))
		s.Must("send", "alice", "add storage")
		s.waitQuestion(database)
		s.WaitScreen("alice", "2. Postgres")
		s.Until("the key is taken", func() bool {
			s.Must("keys", "alice", "2")
			return !strings.Contains(s.Screen("alice"), "2. Postgres")
		})
		s.WaitGates(0)
		close(ready)
		s.waitAnswers("Added.", "Postgres")
	})
}

func TestQuestionThatCodexDoesNotWaitForIsAnsweredByMessage(t *testing.T) {
	type asyncQuestion struct {
		Title   string   `json:"title"`
		Options []string `json:"options,omitempty"`
	}
	s := startAgent(t, codex, promptsOff, fakemodel.On("set it up", fakemodel.Call{Tool: "request_user_input_async", Input: map[string][]asyncQuestion{
		"questions": {{database.Question, []string{"SQLite", "Postgres"}}, {Title: "What name?"}},
	}}, fakemodel.Say("Working on the rest.")))
	s.Must("send", "alice", "set it up")
	s.WaitScreen("alice", "Working on the rest.")
	s.Must("answer", s.waitQuestion(database).ID, "2")
	s.Must("answer", s.gateAbout("What name?").ID, "shop")
	s.waitModelGets(`"Which database?" = "Postgres"`)
	s.waitModelGets(`"What name?" = "shop"`)
}

// withPlanMode starts alice in plan mode. The prompt "plan it" then has her propose a plan.
func withPlanMode(t *testing.T, c cli) testEnv {
	t.Helper()
	const plan = "# Plan\n\nAdd a table of orders.\n"
	revise := fakemodel.On("use two tables", fakemodel.Say("Revising."))
	switch c.kind {
	case codex.kind:
		return withQuestions(t, c, revise, fakemodel.On("plan it", fakemodel.Say("<proposed_plan>\n"+plan+"</proposed_plan>")))
	case gemini.kind:
		s := newTestEnv(t, revise, fakemodel.On("plan it",
			fakemodel.Call{Tool: "write_file", Input: map[string]string{"file_path": "plan.md", "content": plan}},
			fakemodel.Call{Tool: "exit_plan_mode", Input: map[string]string{"plan_filename": "plan.md"}}))
		s.start(c.kind, "alice", append(c.setUp(s, promptsOn), "--approval-mode", "plan")...)
		return s
	}
	s := newTestEnv(t, revise, sayHello, fakemodel.On("plan it", fakemodel.Call{Tool: "ExitPlanMode", Input: struct{}{}}))
	s.start(c.kind, "alice", "--permission-mode", "plan")
	s.runGreetingTurn()
	// Claude Code names the plan's file, and tells the model.
	file := regexp.MustCompile(`/\S+/plans/\S+\.md`).FindString(s.waitModelGets("/plans/"))
	s.Write(file, plan)
	return s
}

func TestPlanGetsThePersonsDecision(t *testing.T) {
	forEachCLI(t, []cli{claude, codex, gemini}, func(t *testing.T, c cli) {
		s := withPlanMode(t, c)
		s.Must("send", "alice", "plan it")
		gate := s.gateAbout("Add a table of orders")
		if len(gate.Options) < 2 || !strings.HasPrefix(gate.Options[0], "Yes") {
			t.Fatalf("the gate is %+v", gate)
		}
		s.Must("answer", gate.ID, "use two tables")
		s.WaitScreen("alice", "Revising.")
		s.WaitState("alice", api.Idle)

		s.Must("send", "alice", "plan it again")
		gate = s.gateAbout("Add a table of orders")
		if out := s.Must("send", "alice", "any news?"); !strings.HasPrefix(out, "waiting: ") {
			t.Fatalf("a message went into the plan's menu: %q", out)
		}
		s.Must("approve", gate.ID)
		// A plain yes leaves edits to be approved one by one, where the agent offers that.
		s.waitModelGets(map[string]string{claude.kind: "User has approved your plan", codex.kind: "Implement the plan", gemini.kind: "Default mode"}[c.kind])
		if c.kind == claude.kind {
			s.WaitScreen("alice", "manual mode on")
		}
	})
}

func TestDialogTakesAnOption(t *testing.T) {
	s := startAgent(t, claude, promptsOn, fakemodel.On("make a file", fakemodel.Shell("touch made")))
	s.Must("send", "alice", "make a file")
	gate := s.WaitGate()
	if len(gate.Options) < 2 || gate.Options[0] != "Yes" {
		t.Errorf("the gate is %+v", gate)
	}
	s.Must("answer", gate.ID, "Yes")
	s.Until("the file is made", func() bool { return s.Exists("made") })
}

func TestQuestionWithSeveralAnswersIsTickedInTheModal(t *testing.T) {
	s := withQuestions(t, gemini, fakemodel.On("design it", gemini.asks(features), fakemodel.Say("Designed.")))
	term := s.Attach(100, 30)
	s.Must("send", "alice", "design it")
	term.WaitFor("alice asks", "[ ] Login", "1-9 tick")
	term.Keys("1", "2", "3", "2")
	term.WaitFor("[x] Login", "[ ] Search", "[x] Billing")
	term.Shoot("question-several")
	term.Keys("Enter")
	s.waitAnswers("Designed.", "Login, Billing")
}
