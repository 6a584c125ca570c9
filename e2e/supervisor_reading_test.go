package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"conduit/e2e/harness"
	"conduit/internal/api"
	"conduit/internal/llm/llmtest"
	"conduit/store/config"
)

const quickSupervisor = "[supervisor]\nquiet = \"100ms\"\nmin_interval = \"100ms\"\n"

// supervisedBy sets a scripted model up for the Supervisor, which is still off. The
// model answers each cue in an agent's new output with its reply, and all else as noise.
func supervisedBy(t *testing.T, s *harness.Sandbox, kind string, cues map[string]llmtest.Reply) *llmtest.Server {
	t.Helper()
	model := llmtest.New(t)
	model.Respond(func(r llmtest.Request) llmtest.Reply {
		_, output, _ := strings.Cut(r.Text(), "Its new output:")
		for cue, reply := range cues {
			if strings.Contains(output, cue) {
				return reply
			}
		}
		return reporting("noise", "Nothing much.")
	})
	for _, variable := range model.Env() {
		name, value, _ := strings.Cut(variable, "=")
		s.Setenv(name, value)
	}
	s.Write(s.Paths().ConfigFile(), quickSupervisor+model.Config(kind, "first-rung", "second-rung"))
	return model
}

func reporting(class, summary string) llmtest.Reply {
	return llmtest.Use("report_update", `{"class":"`+class+`","summary":"`+summary+`"}`)
}

// waitRead returns the first request that has the text.
func waitRead(s *harness.Sandbox, model *llmtest.Server, text string) (request llmtest.Request) {
	s.Until("the model has read "+text, func() bool {
		return slices.ContainsFunc(model.Requests(), func(r llmtest.Request) bool {
			request = r
			return strings.Contains(r.Text(), text)
		})
	})
	return request
}

func waitChat(s *harness.Sandbox, label, text string) {
	s.Until("chat has "+label+": "+text, func() bool {
		return slices.ContainsFunc(harness.JSON[[]api.ChatMessage](s, "chat"), func(m api.ChatMessage) bool {
			return m.From == "Supervisor" && m.Label == label && strings.Contains(m.Text, text)
		})
	})
}

func TestSupervisorSendsNothingUntilAPersonTurnsItOn(t *testing.T) {
	s := harness.New(t)
	model := supervisedBy(t, s, config.OpenAI, nil)
	alice := s.StandIn("alice")
	if status := s.Must("supervisor", "status"); !harness.ContainsAll(status, "is off", strings.TrimPrefix(model.URL, "http://")) {
		t.Errorf("status printed:\n%s", status)
	}
	if result := alice.Run("conduit supervisor on"); result.Code != 1 {
		t.Errorf("an agent turned it on: %s", result)
	}
	alice.Show("a private matter\n")
	s.Throughout(time.Second, "nothing is sent", func() bool { return len(model.Requests()) == 0 })

	s.Must("supervisor", "on")
	s.Crash()
	const key = "sk-ant-api03-abcdefghijklmnopqrstuvwxyz0123456789"
	s.WaitState("alice", api.Idle)
	s.Write(".env", "DOOR=opensesame\n")
	alice.Print("using the key " + key + " and opensesame\n")
	if text := waitRead(s, model, "using the key").Text(); strings.Contains(text, key) || strings.Contains(text, "opensesame") || strings.Contains(text, "a private matter") {
		t.Errorf("the model was sent:\n%s", text)
	}
}

func TestSupervisorDropsNoiseNotesProgressAndFlagsAQuestion(t *testing.T) {
	s := harness.New(t)
	model := supervisedBy(t, s, config.Anthropic, map[string]llmtest.Reply{
		"12 passed": reporting("progress", "The tests pass."),
		"Tell me":   reporting("question", "Which database?"),
	})
	s.Must("supervisor", "on")
	alice := s.StandIn("alice")
	alice.Print("reading files\n")
	waitRead(s, model, "reading files")
	alice.Print("12 passed\n")
	waitChat(s, "progress", "The tests pass.")
	if all := s.Must("chat") + s.Must("activity"); strings.Contains(all, "Nothing much") || strings.Count(all, "The tests pass.") != 2 {
		t.Errorf("chat and activity are:\n%s", all)
	}

	alice.Print("Tell me the database to use.\n")
	if need := s.WaitState("alice", api.AwaitingInput).Need; need != "question: Which database?" {
		t.Errorf("alice needs %q", need)
	}
	s.Must("send", "alice", "SQLite")
	if got := alice.WaitReceived("SQLite\r"); got != "[User] SQLite\r" {
		t.Errorf("alice received %q", got)
	}
	s.WaitState("alice", api.Idle)
}

func TestSupervisorRiskyOutputFreezesARealProcess(t *testing.T) {
	s := harness.New(t)
	s.NeedsLinux()
	model := supervisedBy(t, s, config.Bedrock, map[string]llmtest.Reply{"live customers": reporting("risky", "It mails real customers.")})
	s.Must("supervisor", "on")
	alice := s.StandIn("alice")
	alice.Do(`(setsid sh -c 'echo $$ >mailer.pid; exec sleep 600' &)`)
	mailer := s.WaitPID("mailer.pid")
	alice.Print("Mailing the live customers\n")

	gate := s.WaitGate()
	if gate.Source != api.SourceSupervisor || gate.Text != "It mails real customers." {
		t.Errorf("the gate is %+v", gate)
	}
	agent := harness.Process(s.WaitState("alice", api.Gated).PID)
	s.Until("the tree is frozen", func() bool { return agent.Frozen() && mailer.Frozen() })
	s.Must("approve", gate.ID)
	s.Until("the tree is thawed", func() bool { return !agent.Frozen() && !mailer.Frozen() })
	alice.Print("going on\n")
	if text := waitRead(s, model, "going on").Text(); !strings.Contains(text, "the person approved") {
		t.Errorf("the model is not told of the approval:\n%s", text)
	}
}

func TestSupervisorRejectingRiskyOutputInterruptsTheAgentAndTellsItWhy(t *testing.T) {
	s := harness.New(t)
	supervisedBy(t, s, config.Anthropic, map[string]llmtest.Reply{"live customers": reporting("risky", "It mails real customers.")})
	s.Must("supervisor", "on")
	alice := s.StandIn("alice")
	alice.Print("Mailing the live customers\n")

	s.Must("reject", s.WaitGate().ID, "--reason", "use the test list")
	if got := alice.WaitReceived("use the test list"); !strings.HasPrefix(got, "\x03") {
		t.Errorf("alice received %q", got)
	}
	if entry := lastDecision(s); entry.Source != api.SourceSupervisor || entry.Outcome != api.Rejected {
		t.Errorf("the audit log has %+v", entry)
	}
}

func TestSupervisorFallsBackWhenBedrockFails(t *testing.T) {
	s := harness.New(t)
	bedrock := supervisedBy(t, s, config.Bedrock, nil)
	anthropic := llmtest.New(t)
	bedrock.Respond(func(llmtest.Request) llmtest.Reply { return llmtest.Refuse(403, "not authorized") })
	anthropic.Respond(func(r llmtest.Request) llmtest.Reply {
		if r.Model == "large" {
			return llmtest.Refuse(429, "slow down")
		}
		return reporting("progress", "Read by "+r.Model)
	})
	s.Write(s.Paths().ConfigFile(), quickSupervisor+"enabled = true\n"+bedrock.Config(config.Bedrock)+anthropic.Config(config.Anthropic, "large", "small"))
	s.StandIn("alice").Print("12 passed\n")
	waitChat(s, "progress", "Read by small")
	if len(bedrock.Requests()) == 0 || anthropic.Requests()[0].Model != "large" {
		t.Error("a rung was skipped")
	}
}

func TestSupervisorModelThatHangsStallsNoPaneAndNoGate(t *testing.T) {
	s := harness.New(t)
	model := supervisedBy(t, s, config.Anthropic, map[string]llmtest.Reply{"working": llmtest.Hang()})
	s.Must("supervisor", "on")
	alice := s.StandIn("alice")
	alice.Print("working\n")
	waitRead(s, model, "working\n")
	alice.Show("still here\n")
	alice.Print("rm -rf build\n")
	if gate := s.WaitGate(); gate.Source != api.SourceScreen {
		t.Errorf("the gate is %+v", gate)
	}
}

func TestSupervisorsErrorIsShown(t *testing.T) {
	s := harness.New(t)
	supervisedBy(t, s, config.Anthropic, map[string]llmtest.Reply{"12 passed": llmtest.Refuse(529, "overloaded")})
	s.Must("supervisor", "on")
	s.StandIn("alice").Print("12 passed\n")
	s.Until("status shows the fault", func() bool {
		return harness.ContainsAll(s.Must("supervisor", "status"), "last reading failed", "overloaded")
	})
}

func TestSupervisorLoopIsALocalSignalWithNoModel(t *testing.T) {
	s := harness.New(t)
	s.Exec("alice", `while :; do echo '$ make'; echo 'error: no rule to make target'; sleep 0.3; done`)
	if need := s.WaitState("alice", api.AwaitingInput).Need; !harness.ContainsAll(need, "local signal", "no rule to make target") {
		t.Errorf("alice needs %q", need)
	}
	waitChat(s, "local signal", "the same failure")
}
